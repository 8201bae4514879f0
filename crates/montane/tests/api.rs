//! The Rust API, as a host uses it.

use std::process::Command;
use std::time::Duration;

use montane::types::Answer;
use montane::*;

const QUIET: PrintWriter = PrintWriter::Disabled;

fn program(code: &str) -> MontyRun {
    MontyRun::new(code, "main.py", [""; 0], ["tool"]).unwrap()
}

fn first_call(code: &str) -> FunctionCall {
    let RunProgress::FunctionCall(call) = program(code).start(vec![]).unwrap() else { panic!("no call") };
    call
}

/// Answers each call with its argument negated, through a dump.
fn negate_all(mut progress: RunProgress) -> MontyObject {
    while let RunProgress::FunctionCall(call) = progress {
        let answer = ExternalResult::Return((-call.args[0].as_int().unwrap()).into());
        progress = Snapshot::load(&call.snapshot.dump()).unwrap().run(answer, QUIET).unwrap();
    }
    progress.into_complete().unwrap()
}

#[test]
fn one_program_runs_on_many_threads() {
    let program = MontyRun::new("[n * i for i in range(3)][-1]", "main.py", ["n"], [""; 0]).unwrap();
    std::thread::scope(|threads| {
        for n in 0..4i64 {
            let program = &program;
            threads.spawn(move || assert_eq!(program.run_no_limits(vec![n.into()]), Ok((n * 2).into())));
        }
    });
    assert_eq!(program.run_no_limits(vec![]).unwrap_err().type_name, "TypeError");
}

#[test]
fn errors_say_where() {
    let error = MontyRun::new("x = (", "main.py", [""; 0], [""; 0]).unwrap_err();
    assert_eq!((error.type_name.as_str(), error.at_compile_time), ("SyntaxError", true));
    let error = program("def f():\n    1 / 0\nf()").run_no_limits(vec![]).unwrap_err();
    assert_eq!(error.frames.iter().map(|frame| frame.line).collect::<Vec<_>>(), [3, 2]);
}

#[test]
fn a_run_pauses_inside_builtins() {
    for (code, expected) in [
        ("sorted([1, 3, 2], key=tool)[0]", 3),
        ("sum(tool(n) for n in range(4))", -6),
        ("[a + b for a, b in zip(map(tool, [1, 2]), (tool(n) for n in [3, 4]))][1]", -6),
    ] {
        assert_eq!(negate_all(program(code).start(vec![]).unwrap()), expected.into(), "{code}");
    }
}

#[test]
fn the_host_can_raise_or_decline() {
    let call = first_call("try:\n    tool(1, k=2)\nexcept KeyError:\n    pass\nunknown");
    assert_eq!(call.kwargs, [("k".into(), 2.into())]);
    let next = call.snapshot.run(ExternalResult::Error(MontyException::new("KeyError", "k")), QUIET).unwrap();
    let RunProgress::NameLookup(lookup) = next else { panic!("no lookup") };
    assert_eq!(lookup.name, "unknown");
    assert_eq!(lookup.snapshot.run(ExternalResult::NotFound, QUIET).unwrap_err().type_name, "NameError");
}

#[test]
fn a_call_inside_a_hook_needs_a_blocking_callback() {
    let program = program("class A:\n    def __hash__(self): return tool()\nlen({(A(),)})");
    assert_eq!(program.start(vec![]).unwrap_err().type_name, "RuntimeError");
    let mut answer = |_: &types::Request| Answer::Return(7.into());
    let hooks = Hooks { print: PrintWriter::Disabled, blocking: Some(&mut answer) };
    assert_eq!(program.start_with(vec![], RunOptions::default(), hooks).unwrap().into_complete(), Some(1.into()));
}

#[test]
fn a_dump_finishes_in_another_process() {
    const DUMP: &str = "MONTANE_TEST_DUMP";
    if let Ok(path) = std::env::var(DUMP) {
        let progress = RunProgress::load(&std::fs::read(path).unwrap(), RunOptions::default()).unwrap();
        return println!("result {:?}", negate_all(progress));
    }
    let call = first_call("cycle = []\ncycle.append(cycle)\nbefore = id(cycle)\ntool(5) * (id(cycle[0]) == before)");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, call.snapshot.dump()).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["a_dump_finishes_in_another_process", "--nocapture"]).env(DUMP, file.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("result Int(-5)"));
}

#[test]
fn a_tiny_paused_program_is_small() {
    let size = first_call("tool(1) + 1").snapshot.dump().len();
    assert!(size < 500, "{size} bytes");
}

#[test]
fn bad_dumps_are_refused() {
    let (program, paused) = (program("tool(1)").dump(), first_call("tool(1)").snapshot.dump());
    for len in 0..paused.len() {
        assert!(<Snapshot>::load(&paused[..len]).is_err());
    }
    assert!(<Snapshot>::load(&program).is_err() && MontyRun::load(&paused).is_err());
    assert!(<FutureSnapshot>::load(&paused).is_err() && MontyRepl::load(&paused).is_err());
}

#[test]
fn snapshots_go_through_serde() {
    let bytes = postcard::to_allocvec(&first_call("tool() + 1").snapshot).unwrap();
    let snapshot: Snapshot = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(snapshot.run(ExternalResult::Return(1.into()), QUIET).unwrap().into_complete(), Some(2.into()));
}

/// Allows some number of budget checks, in all the processes that a run visits.
struct Checks(u8);

impl ResourceTracker for Checks {
    fn check(&mut self, _: &Usage) -> Result<(), MontyException> {
        self.0 = self.0.checked_sub(1).ok_or_else(|| MontyException::new("TimeoutError", "out of checks"))?;
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        vec![self.0]
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), MontyException> {
        self.0 = state.first().copied().unwrap_or(0);
        Ok(())
    }
}

#[test]
fn a_busy_program_moves_with_its_tracker() {
    let options = || RunOptions::default().slice(1000).tracker(Checks(20));
    let mut progress = program("while True: pass").start_with(vec![], options(), QUIET);
    for _ in 0..100 {
        let Ok(RunProgress::Preempted(busy)) = progress else { break };
        let Ok(RunProgress::Preempted(moved)) = RunProgress::load(&busy.dump(), options()) else {
            panic!("not preempted")
        };
        progress = moved.resume(QUIET);
    }
    assert_eq!(progress.unwrap_err().message, "out of checks");
}

#[test]
fn a_sleep_is_a_pending_future() {
    let progress = program("import asyncio\nawait asyncio.sleep(5, 'woke')").start(vec![]).unwrap();
    let RunProgress::ResolveFutures(waiting) = progress else { panic!("no futures") };
    let [(id, call)] = &waiting.pending_calls()[..] else { panic!("not one call") };
    assert_eq!(call.name, "system.async_sleep");
    assert_eq!(waiting.resume(vec![(*id, Ok(MontyObject::None))], QUIET).unwrap().into_complete(), Some("woke".into()));
}

#[test]
fn a_repl_outlives_its_limits() {
    let limits = ResourceLimits { max_feed_duration: Some(Duration::from_millis(50)), ..ResourceLimits::default() };
    let (mut repl, mut printed) = (MontyRepl::new(limits).unwrap(), String::new());
    assert_eq!(repl.feed_run("n = 1\nwhile True: pass", &[], QUIET).unwrap_err().type_name, "TimeoutError");
    repl.feed_run("print(n)", &[], PrintWriter::Collect(&mut printed)).unwrap();
    assert_eq!(printed, "1\n");
}

/// A host whose clock gains a millisecond at each reading.
struct Ticking(Duration);

impl types::Host for Ticking {
    fn print(&mut self, _: Stream, _: &str) -> Result<(), MontyException> {
        Ok(())
    }

    fn monotonic(&mut self) -> Duration {
        self.0 += Duration::from_millis(1);
        self.0
    }

    fn wall_clock(&mut self) -> Duration {
        self.0
    }

    fn entropy(&mut self, _: &mut [u8]) {}
}

#[test]
fn work_that_costs_no_steps_still_meets_the_clock() {
    let max_feed_duration = Some(Duration::from_millis(30));
    let limits = ResourceLimits { max_feed_duration, max_memory: Some(32 << 20), ..ResourceLimits::default() };
    let mut session = Session::new(SessionConfig { limits, ..SessionConfig::default() });
    let mut feed = |code: &str| session.feed(types::Feed::new(code), &mut Ticking(Duration::ZERO));
    feed("size = 1 << 20\ntext, table = 'a' * size, {'a' * size: 1}\nclass Named: pass\nNamed.__qualname__ = text");
    for work in ["table[text]", "'a'.encode('ascii', text)", "repr(Named)", "text * 31"] {
        let ending = feed(&format!("for count in range(200):\n try: {work}\n except MemoryError: pass"));
        assert!(matches!(ending, types::Progress::Failed(error) if error.type_name == "TimeoutError"), "{work}");
    }
}

#[test]
fn a_mount_table_answers_os_calls() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("note"), "text").unwrap();
    let mut mounts =
        MountTable::new(vec![MountSpec::new(directory.path(), "/in", MountMode::ReadOnly).unwrap()]).unwrap();
    let mut progress = program("open('/in/note').read()").start(vec![]).unwrap();
    while let RunProgress::OsCall(pause) = progress {
        progress = pause.snapshot.run(mounts.handle_os_call(&pause.call).unwrap(), QUIET).unwrap();
    }
    assert_eq!(progress.into_complete(), Some("text".into()));
}

#[test]
fn a_host_is_told_which_keyword_was_mistyped() {
    let source = format!("{}if n:\n    retrun n\n", "n = len('long enough')\n".repeat(60));
    let error = MontyRun::new(source, "main.py", [""; 0], [""; 0]).err().unwrap();
    assert_eq!(error.message, "invalid syntax. Did you mean 'return'? (main.py, line 62)");
    assert!(
        error.rendered.ends_with("    retrun n\n    ^^^^^^\nSyntaxError: invalid syntax. Did you mean 'return'?\n")
    );
}

//! What a session is like after it has met a limit.

use montane::types::{Answer, Feed, Progress};
use montane::*;

struct Repl {
    session: Session,
}

impl Repl {
    fn new(limits: ResourceLimits) -> Self {
        Self { session: Session::new(SessionConfig { limits, ..SessionConfig::default() }) }
    }

    fn with_few_steps() -> Self {
        Self::new(ResourceLimits { max_feed_steps: Some(50_000), ..ResourceLimits::default() })
    }

    fn with_megabytes(megabytes: u64) -> Self {
        Self::new(ResourceLimits { max_memory: Some(megabytes << 20), ..ResourceLimits::default() })
    }

    fn feed(&mut self, code: &str) -> Progress {
        self.session.feed(Feed::new(code), &mut Hooks::default())
    }

    #[track_caller]
    fn run(&mut self, code: &str) {
        let progress = self.feed(code);
        assert!(matches!(progress, Progress::Complete(_)), "{code}\n{progress:?}");
    }

    #[track_caller]
    fn fail(&mut self, code: &str, type_name: &str) -> String {
        match self.feed(code) {
            Progress::Failed(error) if error.type_name == type_name => error.message.clone(),
            other => panic!("{code}\n{other:?}"),
        }
    }
}

const DOWN: &str = "import sys\ndef down(n): return n and 1 + down(n - 1)";

#[test]
fn a_program_raises_its_own_recursion_limit() {
    let mut repl = Repl::new(ResourceLimits::default());
    repl.run(DOWN);
    assert_eq!(repl.fail("down(1100)", "RecursionError"), "maximum recursion depth exceeded");
    repl.run("sys.setrecursionlimit(100_000)\nassert down(90_000) == 90_000");
}

#[test]
fn a_cap_on_recursion_holds_and_is_named() {
    let mut repl = Repl::new(ResourceLimits { max_recursion_depth: 2000, ..ResourceLimits::default() });
    repl.run(DOWN);
    repl.run("down(1900)\nsys.setrecursionlimit(10**6)");
    assert!(repl.fail("down(2100)", "RecursionError").ends_with("max_recursion_depth is 2000"));
}

#[test]
fn memory_bounds_recursion_and_is_given_back() {
    let mut repl = Repl::with_megabytes(8);
    repl.run(DOWN);
    repl.fail("sys.setrecursionlimit(10**9)\ndown(10**8)", "MemoryError");
    repl.run("len('x' * 6_000_000)");
}

#[test]
fn deep_recursion_through_a_builtin_can_pause() {
    let mut repl = Repl::new(ResourceLimits::default());
    let code = "import functools, sys\nsys.setrecursionlimit(10**6)\n@functools.cache\n\
        def down(n): return 1 + down(n - 1) if n else tool()\nassert down(30_000) == 30_005";
    assert!(matches!(repl.feed(code), Progress::Paused(_)));
    let mut moved = Session::load(&repl.session.dump(), SessionConfig::default()).unwrap();
    assert!(matches!(moved.resume(Answer::Return(5.into()), &mut Hooks::default()), Progress::Complete(_)));
}

const NOTED: &str = "
import asyncio, contextlib, io, sys
log = []
def spin():
    while True: pass
class Noted:
    def __init__(self, name): self.name = name
    def __enter__(self): pass
    def __exit__(self, *error): return log.append(self.name) or True
    async def __aenter__(self): pass
    async def __aexit__(self, *error): log.append(self.name)
@contextlib.contextmanager
def noted(name):
    try: yield
    finally: log.append(name)
";

#[test]
fn a_limit_runs_clean_up_and_nothing_else() {
    for (code, log) in [
        ("with Noted(1), noted(2), Noted(3): spin()\nlog.append('after')", "[3, 2, 1]"),
        ("try: spin()\nexcept: log.append('caught')\nfinally: log.append(1)", "[1]"),
        ("try: spin()\nexcept BaseException as e: log.append('caught')\nfinally: log.append(1)", "[1]"),
        ("try: spin()\nexcept* BaseException: log.append('caught')\nfinally: log.append(1)", "[1]"),
        ("with Noted(1):\n try: 1 / 0\n except Exception as e: spin()", "[1]"),
        (
            "def f():\n with Noted(1):\n  try: spin()\n  finally: return log.append(2)\nf()\nlog.append('after')",
            "[2, 1]",
        ),
        ("for n in range(3):\n try: spin()\n finally:\n  log.append(n)\n  continue", "[0]"),
        ("with Noted(1):\n try: spin()\n finally:\n  while True: pass", "[1]"),
        ("with Noted(1):\n try: spin()\n finally: spin()", "[1]"),
        ("with Noted(1):\n try: spin()\n finally: 1 / 0", "[1]"),
        ("try: spin()\nfinally:\n try: tool()\n except RuntimeError: log.append('refused')", "['refused']"),
        ("try: spin()\nfinally:\n for n in (n for n in [1, 2]):\n  with noted(n): pass", "[1, 2]"),
        ("def g():\n try: yield spin()\n finally:\n  log.append(1)\n  yield\n  log.append(2)\nsorted(g())", "[1]"),
        ("async def main():\n async with Noted(1): spin()\nasyncio.run(main())", "[1]"),
        (
            "async def waits():\n with noted(1): await asyncio.Event().wait()\n\
             task = asyncio.create_task(waits())\nawait asyncio.sleep(0)\nspin()",
            "[1]",
        ),
        ("out = sys.stdout\nwith contextlib.redirect_stdout(io.StringIO()): spin()", "[] and sys.stdout is out"),
    ] {
        let mut repl = Repl::with_few_steps();
        repl.run(NOTED);
        repl.fail(code, "TimeoutError");
        repl.run(&format!("assert log == {log}, ({code:?}, log)"));
    }
}

#[test]
fn an_abort_by_the_host_runs_clean_up() {
    let mut repl = Repl::new(ResourceLimits::default());
    repl.run(NOTED);
    assert!(matches!(repl.feed("with Noted(1): tool()"), Progress::Paused(_)));
    let ending = repl.session.abort(MontyException::new("KeyboardInterrupt", ""), &mut Hooks::default());
    assert!(matches!(ending, Progress::Failed(error) if error.type_name == "KeyboardInterrupt"));
    repl.run("assert log == [1]");
}

#[test]
fn finalizers_end_with_the_feed_that_met_the_limit() {
    let mut repl = Repl::with_few_steps();
    repl.run(NOTED);
    repl.run("class Slow:\n def __del__(self): spin()\nclass Quick:\n def __del__(self): log.append(1)");
    repl.fail("def f(*held): spin()\nf(Slow(), Quick(), *[Slow() for _ in range(500)])", "TimeoutError");
    repl.run("assert log == [1]");
    assert!(repl.session.feed_steps() < 100);
}

#[test]
fn a_full_session_recovers_after_a_load() {
    let links = ["str(id(chain))", "[len(kept)]", "{'k': 1}", "eval('lambda: 0')", "kept * 50", "str(id(chain))"];
    for (link, megabytes) in links.into_iter().zip([3, 4].into_iter().cycle()) {
        let mut repl = Repl::with_megabytes(megabytes);
        repl.fail(&format!("kept, chain = 'kept', None\nwhile True: chain = (chain, {link})"), "MemoryError");
        for config in [SessionConfig::default(), repl.session.config().clone()] {
            let mut loaded = Repl { session: Session::load(&repl.session.dump(), config).expect(link) };
            loaded.run(&format!("last = {link}\ndel chain"));
            loaded.run("len(kept * 400_000)");
        }
    }
}

#[test]
fn names_that_eval_has_seen_are_freed() {
    for source in ["name + ' if 0 else 1'", "'repl.' + name"] {
        let mut repl = Repl::with_megabytes(4);
        repl.run("class Any:\n def __getattr__(self, name): pass\nrepl = Any()");
        repl.run(&format!("for n in range(600):\n name = 'x' * 10_000 + str(n)\n eval({source})"));
        repl.run("len('x' * 2_000_000)");
    }
}

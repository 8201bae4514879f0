//! Running a program for what it prints: here, and on the CPython 3.14 that `CPYTHON` names, if it is set.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use montane::types::{Answer, Feed, Progress};
use montane::{Hooks, PrintWriter, Session, SessionConfig, Stream};

use super::config;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Plain,
    /// Without fast paths.
    Portable,
    /// Dumped and loaded a few times, with frequent collections.
    Moving,
}

/// What the program prints, and then the name of the exception that ends it. `None` if it meets a limit.
pub fn printed(source: &str, way: Way) -> Option<String> {
    let mut config = SessionConfig { slice_steps: (way == Way::Moving).then_some(7), ..config() };
    config.limits.gc_interval = (way == Way::Moving).then_some(20);
    let (mut session, mut printed) = (Session::new(config.clone()), String::new());
    let mut print = |stream, text: &str| {
        printed += if stream == Stream::Stdout { text } else { "" };
        Ok(())
    };
    let hooks = &mut Hooks::from(PrintWriter::Callback(&mut print));
    session.set_fast_paths(way != Way::Portable);
    let mut progress = session.feed(Feed::new(source), hooks);
    let ending = loop {
        progress = match progress {
            Progress::Complete(_) => break String::new(),
            Progress::Failed(exception) => break exception.type_name.clone(),
            Progress::Paused(_) => session.resume(Answer::NotFound, hooks),
            Progress::Preempted => {
                config.slice_steps = config.slice_steps.map(|steps| 2 * steps);
                session = Session::load(&session.dump(), config.clone()).expect("a session's own dump loads");
                session.resume(Answer::Continue, hooks)
            }
        };
    };
    printed += &ending;
    let limits = ["TimeoutError", "MemoryError", "RecursionError"];
    (!limits.iter().any(|name| printed.contains(name))).then_some(printed)
}

static CPYTHON: LazyLock<Option<Mutex<Child>>> = LazyLock::new(|| {
    let mut command = Command::new(std::env::var_os("CPYTHON")?);
    command.args(["-I", "-c", include_str!("oracle.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    Some(Mutex::new(command.spawn().expect("CPYTHON names a program")))
});

/// Panics if CPython prints something else. It has no sandbox, so give it only programs that are made here.
pub fn compare(source: &str, printed: &str) {
    let Some(cpython) = CPYTHON.as_ref() else { return };
    let mut cpython = cpython.lock().unwrap();
    write!(cpython.stdin.as_ref().unwrap(), "{}\n{source}", source.len()).unwrap();
    let (mut reader, mut length, mut expected) =
        (BufReader::new(cpython.stdout.as_mut().unwrap()), String::new(), String::new());
    reader.read_line(&mut length).unwrap();
    reader.take(length.trim().parse().unwrap()).read_to_string(&mut expected).unwrap();
    drop(cpython);
    if !expected.contains("TimeoutError") && !expected.contains("MemoryError") {
        assert_same(source, ("CPython", &expected), printed);
    }
}

pub fn assert_same(source: &str, (name, expected): (&str, &str), printed: &str) {
    let lines = expected.lines().chain(["the end"]).zip(printed.lines().chain(["the end"]));
    if let Some((expected, printed)) = lines.into_iter().find(|(expected, printed)| expected != printed) {
        panic!("{source}\n{name:>8}: {expected}\n montane: {printed}");
    }
}

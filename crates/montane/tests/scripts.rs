//! Runs each `tests/scripts/AREA/NAME.py` in four ways, and compares what it prints with `NAME.out`.
//! All but the collecting way must also take the same steps. A test is named `AREA/NAME::WAY`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use libtest_mimic::{Arguments, Failed, Trial};
use montane::types::{Answer, Feed, Host, Packed, Progress, Request};
use montane::{Hooks, MontyException, MountMode, MountSpec, ResourceLimits, Session, SessionConfig, Stream};
use montane_compiler::{Mode, Options, compile};
use montane_driver::{Driver, Mounts};

/// Scripts whose work depends on the clock, on chance or on the depth of the native stack.
const STEPS_VARY: &[&str] =
    &["asyncio/waiting.py", "files/archives.py", "library/machine.py", "numbers/library.py", "objects/cycles.py"];
/// Scripts that fill other caches which a dump leaves out: those of `abc`, `struct`, `zlib` and open files.
const STEPS_VARY_AFTER_A_LOAD: &[&str] = &[
    "files/random_streams.py",
    "text/changing_wide_text.py",
    "text/compressed_streams.py",
    "text/memoryview.py",
    "text/seeded_zlib.py",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Plain,
    /// The collector runs at every allocation, or every few in a script that holds many objects.
    Collecting,
    /// The session is dumped and loaded at every pause, and is preempted every few steps.
    Moving,
    /// Without fast paths.
    Portable,
}

struct Recorder {
    driver: Driver,
    printed: String,
}

impl Host for Recorder {
    fn print(&mut self, stream: Stream, text: &str) -> Result<(), MontyException> {
        self.printed += if stream == Stream::Stdout { text } else { "" };
        Ok(())
    }

    fn answer_in_place(&mut self, request: &Request, _hook: &str) -> Option<Answer> {
        Some(self.driver.answer_alone(request))
    }

    fn monotonic(&mut self) -> Duration {
        Hooks::default().monotonic()
    }

    fn wall_clock(&mut self) -> Duration {
        Hooks::default().wall_clock()
    }

    fn entropy(&mut self, buffer: &mut [u8]) {
        Hooks::default().entropy(buffer);
    }
}

#[derive(Clone)]
struct Outcome {
    printed: String,
    steps: u64,
    /// A dump leaves out compiled patterns, and what they have learned while matching.
    uses_patterns: bool,
    /// At the end.
    dump_bytes: u64,
}

struct Script {
    path: PathBuf,
    /// The other ways are measured against it.
    plain: OnceLock<Result<Outcome, Failed>>,
}

impl Script {
    fn plain(&self) -> Result<Outcome, Failed> {
        self.plain.get_or_init(|| run(self, Way::Plain)).clone()
    }
}

fn run(script: &Script, way: Way) -> Result<Outcome, Failed> {
    // A collection takes time in proportion to the heap.
    let gc_interval =
        if way == Way::Collecting { Some(1 + (script.plain()?.dump_bytes / 20_000).pow(2)) } else { None };
    let limits = ResourceLimits { gc_interval, max_feed_suspensions: None, ..ResourceLimits::default() };
    let mut config =
        SessionConfig { limits, slice_steps: (way == Way::Moving).then_some(3), ..SessionConfig::default() };
    let (directory, mut host) =
        (tempfile::tempdir()?, Recorder { driver: Driver::new(limits), printed: String::new() });
    let mounts = Mounts::new(vec![MountSpec::new(directory.path(), "/data", MountMode::Overlay)?])?;
    host.driver.begin_feed(&mut Feed::default(), mounts)?;

    let unit =
        compile(&std::fs::read_to_string(&script.path)?, &script.path.to_string_lossy(), Options::new(Mode::Script))?;
    let mut session = Session::new(config.clone());
    session.set_fast_paths(way != Way::Portable);
    session.set_cwd("/data")?;
    let (mut progress, mut pauses, mut moves) = (session.run(&unit, &Packed::NONE, &mut host), 0u64, 0u64);
    loop {
        let answer = match &progress {
            Progress::Complete(_) => break,
            Progress::Failed(exception) => return Err(exception.into()),
            Progress::Paused(request) => host.driver.answer_alone(request),
            Progress::Preempted => Answer::Continue,
        };
        pauses += 1;
        // Moves grow rarer, so that a long script takes a few hundred of them.
        if way == Way::Moving && (progress == Progress::Preempted || pauses < 100 || pauses.is_multiple_of(pauses / 50))
        {
            moves += 1;
            config.slice_steps = Some(3 + moves.pow(3) / 1000);
            session = Session::load(&session.dump(), config.clone())?;
        }
        progress = session.resume(answer, &mut host);
    }
    let dump_bytes = session.dump().len() as u64;
    let steps = session.feed_steps();
    session.shutdown(&mut host);
    Ok(Outcome { printed: host.printed, steps, uses_patterns: session.has_imported("re"), dump_bytes })
}

fn check(script: &Script, way: Way) -> Result<(), Failed> {
    let Outcome { printed, steps, uses_patterns, .. } =
        if way == Way::Plain { script.plain() } else { run(script, way) }?;
    let expected = std::fs::read_to_string(script.path.with_extension("out"))?;
    let (mut expected, mut printed) = (expected.split('\n'), printed.split('\n'));
    for line in 1.. {
        match (expected.next(), printed.next()) {
            (None, None) => break,
            (wanted, found) if wanted == found => {}
            (wanted, found) => return Err(format!("line {line}\n expected {wanted:?}\n  printed {found:?}").into()),
        }
    }
    let is_among = |names: &[&str]| names.iter().any(|name| script.path.ends_with(name));
    let may_vary = match way {
        // A collection can run a finalizer that would otherwise wait for the end.
        Way::Collecting => true,
        Way::Moving if uses_patterns || is_among(STEPS_VARY_AFTER_A_LOAD) => true,
        _ => is_among(STEPS_VARY),
    };
    let plain_steps = script.plain()?.steps;
    if steps != plain_steps && !may_vary {
        return Err(format!("it took {steps} steps, and {plain_steps} the plain way: see STEPS_VARY").into());
    }
    Ok(())
}

fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path())
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/scripts").canonicalize().unwrap();
    let mut scripts: Vec<_> = entries(&root).flat_map(|area| entries(&area)).collect();
    scripts.retain(|path| path.extension().is_some_and(|extension| extension == "py"));
    scripts.sort();
    let mut trials = Vec::new();
    for path in scripts {
        let script = Arc::new(Script { path, plain: OnceLock::new() });
        for way in [Way::Plain, Way::Collecting, Way::Moving, Way::Portable] {
            let name = format!(
                "{}::{}",
                script.path.strip_prefix(&root).unwrap().with_extension("").display(),
                format!("{way:?}").to_lowercase()
            );
            let script = script.clone();
            trials.push(Trial::test(name, move || check(&script, way)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

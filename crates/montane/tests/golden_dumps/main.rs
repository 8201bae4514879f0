//! Dumps that earlier code made, which must load and finish for ever. `docs/dump-format.md` says how to add one.

mod coverage;
mod host;
mod names;
#[cfg(debug_assertions)]
mod schema;

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use host::Script;
use montane::types::{OsPolicy, Packed, RandomStart};
use montane::{MontyRun, Packages, PrintWriter, ResourceLimits, Session, Workspace};

fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/dumps")
}

/// The features that add saved types. Each has a folder of that name, with its dumps and the lines that mention it.
const FEATURES: &[&str] = if cfg!(feature = "sqlite") { &["sqlite"] } else { &[] };

fn directories() -> impl Iterator<Item = PathBuf> {
    FEATURES.iter().chain(&[""]).map(|feature| directory().join(feature))
}

/// The lines of `names.txt` or `schema.txt` that this build must honour.
fn read_record(name: &str) -> String {
    read_from(directories().chain(data_directory()), name)
}

fn read_from(directories: impl Iterator<Item = PathBuf>, name: &str) -> String {
    directories.map(|directory| fs::read_to_string(directory.join(name)).unwrap()).collect()
}

/// The lines that the data libraries add. Their dumps need the standard set, so the Python tests run those.
fn data_directory() -> Option<PathBuf> {
    cfg!(all(feature = "charts", feature = "pandas")).then(|| directory().join("data"))
}

fn write_record(name: &str, text: &str) {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    if let Some(data) = data_directory() {
        let others = read_from(directories(), name);
        let others: BTreeSet<_> = others.split_inclusive('\n').collect();
        lines.retain(|line| !others.contains(line));
        return fs::write(data.join(name), lines.concat()).unwrap();
    }
    for feature in FEATURES.iter().chain(&[""]) {
        let own: String = lines.extract_if(.., |line| line.contains(feature)).collect();
        fs::write(directory().join(feature).join(name), own).unwrap();
    }
}

fn files(extension: &str) -> Vec<PathBuf> {
    files_in(directories(), extension)
}

fn files_in(directories: impl IntoIterator<Item = PathBuf>, extension: &str) -> Vec<PathBuf> {
    let paths = directories
        .into_iter()
        .flat_map(|directory| fs::read_dir(directory).unwrap())
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// What the program of a dump prints, from there to its end.
fn finish(dump: &[u8]) -> String {
    let Ok(program) = MontyRun::load(dump) else {
        let mut script = Script::new(host::load(dump).unwrap());
        script.finish(|_| {});
        return script.printed();
    };
    let mut printed = String::new();
    program.run(vec![20.into()], ResourceLimits::default(), PrintWriter::Collect(&mut printed)).unwrap();
    printed
}

/// What the golden dumps hold between them.
fn covered() -> BTreeSet<String> {
    files("dump").iter().flat_map(|path| coverage::of(&fs::read(path).unwrap())).collect()
}

#[test]
fn each_loads_and_finishes() {
    for path in files("dump") {
        println!("{}", path.display());
        let expected = fs::read_to_string(path.with_extension("").with_extension("out")).unwrap();
        let dump = fs::read(&path).unwrap();
        assert_eq!(finish(&dump), expected);
        if let Ok(mut session) = host::load(&dump) {
            assert_eq!(finish(&session.dump()), expected, "after it was dumped again");
        }
    }
}

#[test]
#[cfg_attr(feature = "numpy", ignore = "needs the standard set, in the file that STANDARD_BUNDLE names")]
fn they_hold_every_type_opcode_and_pause() {
    let mut covered = covered();
    for path in files_in(data_directory(), "xz") {
        let mut dump = Vec::new();
        lzma_rust2::XzReader::new(fs::File::open(path).unwrap(), false).read_to_end(&mut dump).unwrap();
        let packages = Packages::open(Some(&[std::env::var_os("STANDARD_BUNDLE").unwrap().into()])).unwrap();
        covered.extend(coverage::types_of(&dump, packages));
    }
    let missing: Vec<_> = coverage::wanted().difference(&covered).cloned().collect();
    assert!(missing.is_empty(), "no golden dump holds {missing:#?}\ndocs/dump-format.md says how to add one");
}

#[test]
fn names_are_only_added() {
    let gone = names::gone(&read_record("names.txt"));
    assert!(gone.is_empty(), "older dumps may need {gone:#?}");
}

/// A program's first dump, and each later one that holds something new.
fn dumps_of(source: &str, name: &str, covered: &mut BTreeSet<String>) -> Vec<Vec<u8>> {
    let mut dumps = Vec::new();
    let mut offer = |dump: Vec<u8>| {
        let held = coverage::of(&dump);
        if dumps.is_empty() || !held.is_subset(covered) {
            covered.extend(held);
            dumps.push(dump);
        }
    };
    if name.starts_with("cached") {
        offer(MontyRun::new(source, "main.py", ["x"], ["pause"]).unwrap().dump());
    } else {
        let mut config = host::config();
        if name.starts_with("seeded") {
            config.os_policy =
                OsPolicy { random_start: RandomStart::Seed(Packed::build(|out| out.int(1))), ..OsPolicy::default() };
        }
        if name.starts_with("workspace") {
            let mut workspace = Workspace::new();
            workspace.add_file("given/notes.txt", "from the host").unwrap();
            workspace.set_variable("REGION", "north").unwrap();
            config.workspace = Some(workspace);
        }
        let mut script = Script::new(Session::with_packages(config, host::packages()));
        script.start(source, name.starts_with("preempted").then_some(500));
        script.finish(|session| offer(session.dump()));
    }
    dumps
}

#[test]
#[ignore = "writes files"]
fn record() {
    let mut covered = covered();
    for program in files("py").iter().filter(|program| !program.with_extension("out").exists()) {
        let name = program.file_stem().unwrap().to_str().unwrap();
        let dumps = dumps_of(&fs::read_to_string(program).unwrap(), name, &mut covered);
        fs::write(program.with_extension("out"), finish(&dumps[0])).unwrap();
        for (number, dump) in dumps.iter().enumerate() {
            fs::write(program.with_extension(format!("{number}.dump")), dump).unwrap();
        }
    }
    names_are_only_added();
    write_record("names.txt", &names::current());
}

//! Random operations on a mount or a workspace agree, result for result, with the same operations on a real directory.
#![cfg(target_os = "linux")]

mod support;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use montane_fs::{MountMode, SessionFiles};
use montane_types::MontyObject::{self, Bool, Bytes, Int, List};
use montane_types::{Workspace, changed_files_request};
use support::{Files, ask, mounted, path};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % bound
    }

    fn path(&mut self) -> String {
        let names: Vec<_> = (0..=self.below(3)).map(|_| ["a", "b", "c"][self.below(3) as usize]).collect();
        names.join("/")
    }
}

fn populate(root: &Path) {
    fs::create_dir_all(root.join("a/b")).unwrap();
    for file in ["a/a", "a/b/c", "b"] {
        fs::write(root.join(file), file).unwrap();
    }
}

fn contents(root: &Path) -> Vec<(String, Vec<u8>)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match fs::read(entry.path()) {
            Ok(data) => found.push((name, data)),
            Err(_) => {
                found.extend(contents(&entry.path()).into_iter().map(|(inner, data)| (format!("{name}/{inner}"), data)))
            }
        }
    }
    found.sort();
    found
}

fn listing(directory: &Path, relative: &str) -> io::Result<MontyObject> {
    let name =
        |entry: io::Result<fs::DirEntry>| format!("/workspace/{relative}/{}", entry.unwrap().file_name().display());
    let mut names: Vec<_> = fs::read_dir(directory)?.map(name).collect();
    names.sort();
    Ok(List(names.into_iter().map(MontyObject::String).collect()))
}

fn step(random: &mut Random, table: &mut impl Files, real: &Path) {
    let (relative, other, number) = (random.path(), random.path(), random.below(12));
    let (file, data) = (real.join(&relative), vec![b'0' + number as u8; 1 + random.below(6) as usize]);
    let (length, bytes, offset) = (Int(data.len() as i64), Bytes(data.clone()), Int(number as i64));
    let none = |()| MontyObject::None;
    let opened = |options: &mut OpenOptions| options.write(true).open(&file);
    let (name, mut args, expected) = match random.below(14) {
        0 => ("Path.write_bytes", vec![bytes], fs::write(&file, &data).map(|()| length)),
        1 => {
            let appended = opened(OpenOptions::new().append(true).create(true)).and_then(|mut f| f.write_all(&data));
            ("Path.append_bytes", vec![bytes], appended.map(|()| length))
        }
        2 => {
            let written = opened(&mut OpenOptions::new()).and_then(|f| f.write_all_at(&data, number));
            ("Path.write_bytes_at", vec![offset, bytes], written.map(|()| length))
        }
        3 => ("Path.truncate", vec![offset], opened(&mut OpenOptions::new()).and_then(|f| f.set_len(number)).map(none)),
        4 => ("Path.create_exclusive", vec!["x".into()], opened(OpenOptions::new().create_new(true)).map(|_| Int(0))),
        5 | 6 => ("Path.mkdir", vec![], fs::create_dir(&file).map(none)),
        7 => ("Path.unlink", vec![], fs::remove_file(&file).map(none)),
        8 => ("Path.rmdir", vec![], fs::remove_dir(&file).map(none)),
        9 | 10 => ("Path.rename", vec![path(&other)], fs::rename(&file, real.join(&other)).map(none)),
        11 => ("Path.read_bytes", vec![], fs::read(&file).map(Bytes)),
        12 => ("Path.iterdir", vec![], listing(&file, &relative)),
        _ => ("Path.is_dir", vec![], Ok(Bool(file.is_dir()))),
    };
    args.insert(0, path(&relative));
    let actual = ask(table, name, args).map_err(|error| error.os.as_ref().map(|os| os.errno));
    assert_eq!(actual, expected.map_err(|error| error.raw_os_error()), "{name} {relative} {other}");
}

#[test]
fn writable_mounts_behave_as_a_real_directory() {
    for mode in [MountMode::Overlay, MountMode::ReadWrite] {
        for seed in 0..60 {
            let (host, real) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            populate(host.path());
            populate(real.path());
            let before = contents(host.path());
            let (mut random, mut table) = (Random(seed), mounted(host.path(), mode));
            for _ in 0..10 {
                (0..30).for_each(|_| step(&mut random, &mut table, real.path()));
                let state = table.dump_state();
                table = mounted(host.path(), mode);
                table.load_state(&state).unwrap();
            }
            let expected = contents(real.path());
            for (file, data) in &expected {
                assert_eq!(ask(&mut table, "Path.read_bytes", vec![path(file)]), Ok(Bytes(data.clone())));
            }
            assert_eq!(contents(host.path()), if mode == MountMode::Overlay { before } else { expected });
        }
    }
}

fn populated_workspace(real: &Path) -> SessionFiles {
    populate(real);
    let mut workspace = Workspace::new();
    contents(real).into_iter().for_each(|(name, data)| workspace.add_file(&name, data).unwrap());
    SessionFiles::new(&workspace)
}

#[test]
fn workspace_behaves_as_a_real_directory_and_reports_each_change() {
    for seed in 0..60 {
        let real = tempfile::tempdir().unwrap();
        let (mut random, mut files) = (Random(seed), populated_workspace(real.path()));
        for _ in 0..10 {
            let before = contents(real.path());
            (0..30).for_each(|_| step(&mut random, &mut files, real.path()));
            let size = files.size();
            files = postcard::from_bytes(&postcard::to_allocvec(&files).unwrap()).unwrap();
            assert_eq!(files.size(), size);
            let changed = files.serve(&changed_files_request(), 1 << 20).ok().unwrap().to_object().unwrap();
            for file in contents(real.path()) {
                let (reported, content) = (changed.get(&file.0), Bytes(file.1.clone()));
                assert!(reported == Some(&content) || reported.is_none() && before.contains(&file), "{file:?}");
                assert_eq!(ask(&mut files, "Path.read_bytes", vec![path(&file.0)]), Ok(content));
            }
            assert!(!files.has_changed_files());
        }
    }
}

#[test]
fn damaged_workspace_is_refused_or_harmless() {
    let real = tempfile::tempdir().unwrap();
    let (mut random, mut files) = (Random(1), populated_workspace(real.path()));
    (0..200).for_each(|_| step(&mut random, &mut files, real.path()));
    let (state, mut loaded) = (postcard::to_allocvec(&files).unwrap(), 0);
    for position in 0..state.len() {
        let mut damaged = state.clone();
        damaged[position] ^= 1 << random.below(8);
        let Ok(mut files) = postcard::from_bytes::<SessionFiles>(&damaged) else { continue };
        for (name, args) in [("Path.scan", vec![path("")]), ("Path.rename", vec![path(&random.path()), path("c")])] {
            files.answer_call(&montane_types::Call::new(name, MontyObject::Tuple(args).pack()));
        }
        _ = files.serve(&changed_files_request(), 1 << 20);
        loaded += 1;
    }
    assert!(loaded > 0);
}

#[test]
fn damaged_state_is_refused_or_harmless() {
    let (host, real) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    populate(host.path());
    populate(real.path());
    let before = contents(host.path());
    let (mut random, mut table) = (Random(1), mounted(host.path(), MountMode::Overlay));
    (0..200).for_each(|_| step(&mut random, &mut table, real.path()));
    let state = table.dump_state();
    for position in 0..state.len() {
        let mut damaged = state.clone();
        damaged[position] ^= 1 << random.below(8);
        if table.load_state(&damaged).is_ok() {
            let _ = ask(&mut table, "Path.scan", vec![path("")]);
            let _ = ask(&mut table, "Path.append_bytes", vec![path(&random.path()), Bytes(vec![1])]);
            let _ = ask(&mut table, "Path.rename", vec![path(&random.path()), path(&random.path())]);
        }
    }
    assert_eq!(contents(host.path()), before);
}

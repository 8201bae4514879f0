//! A mount reaches nothing outside its directory, and keeps to its limits.
#![cfg(unix)]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};

use montane_fs::{MountMode, MountSpec, MountTable};
use montane_types::MontyObject::{Bool, Bytes, Int, List};
use support::{ask, ask_with, mounted, path};

const CANARY: &str = "the canary";

#[test]
fn directory_swapped_for_a_link_never_leads_outside() {
    for mode in [MountMode::ReadOnly, MountMode::ReadWrite, MountMode::Overlay] {
        let base = tempfile::tempdir().unwrap();
        let (host, outside) = (base.path().join("host"), base.path().join("outside"));
        fs::create_dir_all(host.join("real")).unwrap();
        fs::create_dir(&outside).unwrap();
        fs::write(host.join("real/file"), "inside").unwrap();
        fs::write(outside.join("file"), CANARY).unwrap();
        fs::write(outside.join("canary"), "").unwrap();
        symlink("../outside", host.join("relative")).unwrap();
        symlink(&outside, host.join("absolute")).unwrap();

        let stop = AtomicBool::new(false);
        let mut replies = Vec::new();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for name in ["real", "relative", "real", "absolute"]
                    .iter()
                    .cycle()
                    .take_while(|_| !stop.load(Ordering::Relaxed))
                {
                    fs::rename(host.join(name), host.join("box")).unwrap();
                    std::thread::yield_now();
                    fs::rename(host.join("box"), host.join(name)).unwrap();
                }
            });
            for _ in 0..500 {
                let mut table = mounted(&host, mode);
                for (name, args) in [
                    ("Path.read_text", vec![path("box/file")]),
                    ("Path.iterdir", vec![path("box")]),
                    ("Path.readlink", vec![path("box")]),
                    ("Path.append_text", vec![path("box/file"), "!".into()]),
                    ("Path.read_text", vec![path("box/file")]),
                    ("Path.mkdir", vec![path("box/made")]),
                    ("Path.unlink", vec![path("box/canary")]),
                    ("Path.rename", vec![path("box/canary"), path("taken")]),
                    ("Path.truncate", vec![path("box/file"), Int(3)]),
                ] {
                    replies.push(format!("{:?}", ask(&mut table, name, args)));
                }
                let scan = ask_with(&mut table, "Path.scan", vec![path("")], vec![("follow_symlinks", Bool(true))]);
                replies.push(format!("{scan:?}"));
            }
            stop.store(true, Ordering::Relaxed);
        });
        let leaks = |reply: &&String| reply.starts_with("Ok") && reply.contains("canary") || reply.contains("outside");
        assert_eq!(replies.iter().find(leaks), None);
        assert_eq!(fs::read_to_string(outside.join("file")).unwrap(), CANARY);
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 2);
    }
}

#[test]
fn limits_refuse_a_write_whole() {
    let host = tempfile::tempdir().unwrap();
    fs::write(host.path().join("f"), "alpha").unwrap();
    let mut disk = MountSpec::new(host.path(), "/workspace", MountMode::ReadWrite).unwrap();
    disk.write_bytes_limit = Some(1000);
    let mut memory = MountSpec::new(host.path(), "/workspace", MountMode::Overlay).unwrap();
    memory.memory_usage_limit = 1000;
    for (spec, class) in [(disk, "OSError"), (memory, "MemoryError")] {
        let mut table = MountTable::new(vec![spec]).unwrap();
        for (name, args) in [
            ("Path.write_bytes", vec![path("f"), Bytes(vec![0; 1001])]),
            ("Path.write_bytes_at", vec![path("f"), Int(i64::MAX), Bytes(vec![0])]),
            ("Path.truncate", vec![path("f"), Int(1 << 50)]),
        ] {
            assert_eq!(ask(&mut table, name, args).unwrap_err().type_name, class);
        }
        assert_eq!(ask(&mut table, "Path.read_text", vec![path("f")]), Ok("alpha".into()));
    }
}

#[test]
fn glob_finds_matches_and_survives_a_cycle_of_links() {
    let host = tempfile::tempdir().unwrap();
    fs::create_dir(host.path().join("d")).unwrap();
    for file in ["a.txt", "b.py", "d/c.txt"] {
        fs::write(host.path().join(file), "").unwrap();
    }
    for link in ["d/up", "d/again"] {
        symlink("..", host.path().join(link)).unwrap();
    }
    let mut spec = MountSpec::new(host.path(), "/workspace", MountMode::ReadOnly).unwrap();
    spec.memory_usage_limit = 100_000;
    let mut table = MountTable::new(vec![spec]).unwrap();
    let mut glob = |recurse| {
        let options = vec![("pattern", List(vec!["**".into(), "*.txt".into()])), ("recurse_symlinks", Bool(recurse))];
        ask_with(&mut table, "Path.scan", vec![path("")], options)
    };
    assert_eq!(glob(false).unwrap().get("matches"), Some(&List(vec!["a.txt".into(), "d/c.txt".into()])));
    assert_eq!(glob(true).unwrap_err().type_name, "MemoryError");
}

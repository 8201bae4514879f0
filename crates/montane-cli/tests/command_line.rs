//! The binary, as a user runs it.

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status, standard output and standard error.
fn montane(arguments: &[&str], input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_montane"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn runs_a_string_or_standard_input_with_arguments() {
    let program = "import sys; print(sys.argv)";
    assert_eq!(montane(&["-c", program, "a", "-i"], "").1, "['-c', 'a', '-i']\n");
    assert_eq!(montane(&[], program).1, "['-']\n");
}

#[test]
fn exit_statuses_are_cpythons() {
    for (program, status) in
        [("1", 0), ("exit()", 0), ("raise SystemExit(3)", 3), ("exit('no')", 1), ("1 / 0", 1), ("(", 1)]
    {
        assert_eq!(montane(&["-c", program], "").0, status, "{program}");
    }
    assert_eq!(montane(&["absent.py"], "").0, 2);
    assert_eq!(montane(&["--max-memory", "lots"], "").0, 2);
}

#[test]
fn limits_stop_a_program() {
    assert!(montane(&["--max-feed-duration", "0.05", "-c", "while True: pass"], "").2.contains("time limit exceeded"));
    assert!(montane(&["--max-memory", "1MB", "-c", "'a' * 10**7"], "").2.contains("memory limit exceeded"));
}

#[test]
fn a_mount_is_read_only_by_default() {
    let mount = format!("{}::/here", env!("CARGO_MANIFEST_DIR"));
    let (_, output, errors) = montane(&["-m", &mount, "-c", "print(open('Cargo.toml').read(9)); open('new', 'w')"], "");
    assert_eq!(output, "[package]\n");
    assert!(errors.contains("PermissionError"));
}

#[test]
fn the_repl_keeps_its_globals_through_errors() {
    let (status, output, errors) = montane(&["-i"], "def f(x):\n    return [x,\n\n 2]\n\n1 / 0\nf(1)\n_[1]\nexit(4)\n");
    assert_eq!((status, output.replace(">>> ", "").replace("... ", "").as_str()), (4, "[1, 2]\n2\n"));
    assert!(errors.contains("ZeroDivisionError"));
}

#[test]
fn exit_functions_run() {
    assert_eq!(montane(&["-c", "import atexit; atexit.register(print, 'bye')"], "").1, "bye\n");
}

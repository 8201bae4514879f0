//! The binary, as a user runs it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

fn run(arguments: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_montane"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

/// The exit status, standard output and standard error.
fn montane(arguments: &[&str], input: &str) -> (i32, String, String) {
    let output = run(arguments, input.as_bytes());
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
fn a_script_reads_standard_input() {
    let program = "import sys; print([input('? '), next(sys.stdin), sys.stdin.read()], sys.stdin is sys.__stdin__)";
    assert_eq!(montane(&["-c", program], "é\nb\r\nc\nd").1, "? ['é', 'b\\r\\n', 'c\\nd'] True\n");
    assert!(montane(&["-c", "input()"], "").2.contains("EOFError"));
    assert!(montane(&["-i"], "line = input()\nabc\nline * 2\n").1.contains("'abcabc'"));
}

#[test]
fn bytes_pass_through_unchanged() {
    let bytes: Vec<u8> = (0..=255).cycle().take(200_000).collect();
    for read in ["sys.stdin.buffer.read()", "os.read(0, 1) + open(0, 'rb').read()", "open('/dev/stdin', 'rb').read()"] {
        let program = format!(
            "import os, sys; data = {read}; print(end='<'); sys.stdout.buffer.write(data); os.write(2, data[:200])"
        );
        let output = run(&["-c", &program], &bytes);
        assert!(output.stdout == [b"<", &bytes[..]].concat() && output.stderr == bytes[..200], "{read}");
    }
}

#[test]
fn the_streams_take_other_encodings() {
    let program = "import sys
sys.stdin.reconfigure(encoding='cp1251')
sys.stdout.reconfigure(encoding='latin-1', errors='replace', newline='\\r\\n')
print('é', input(), sys.stdout.encoding, sys.stdout.isatty())";
    assert_eq!(run(&["-c", program], b"\xff\n").stdout, b"\xe9 ? latin-1 False\r\n");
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

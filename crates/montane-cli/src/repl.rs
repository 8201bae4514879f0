//! The interactive prompt.

use std::error::Error;
use std::sync::atomic::Ordering;

use montane_compiler::{Mode, Options, compile};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use crate::sandbox::{Sandbox, report};

/// Reads and runs statements until the input ends or one exits. Gives the exit status.
pub fn run(sandbox: &mut Sandbox) -> Result<u8, Box<dyn Error>> {
    let interrupted = sandbox.console.interrupted.clone();
    let mut editor = DefaultEditor::with_config(Config::builder().max_history_size(1000)?.build())?;
    // After the editor, which puts in a handler of its own.
    signal_hook::flag::register(signal_hook::consts::SIGINT, interrupted.clone())?;
    eprintln!("montane {} (Python 3.14). Ctrl-D exits.", env!("CARGO_PKG_VERSION"));
    for number in 0.. {
        let Some(source) = read_statement(&mut editor)? else { break };
        interrupted.store(false, Ordering::Relaxed);
        if let Err(error) = sandbox.run(source.as_bytes(), &format!("<python-input-{number}>"), Mode::Single) {
            let status = report(&error);
            if error.base == "SystemExit" {
                return Ok(status);
            }
        }
    }
    Ok(0)
}

/// A whole statement is one entry of the history, so it comes back to be edited as one.
fn read_statement(editor: &mut DefaultEditor) -> Result<Option<String>, ReadlineError> {
    let mut source = String::new();
    loop {
        match editor.readline(if source.is_empty() { ">>> " } else { "... " }) {
            Ok(line) if source.is_empty() && line.split('#').next().is_some_and(|code| code.trim().is_empty()) => {}
            Ok(line) => {
                source += &line;
                source.push('\n');
                if !is_unfinished(&source, line.trim().is_empty()) {
                    editor.add_history_entry(source.trim_end())?;
                    return Ok(Some(source));
                }
            }
            Err(ReadlineError::Interrupted) => source.clear(),
            Err(ReadlineError::Eof) => return Ok(Some(source).filter(|source| !source.is_empty())),
            Err(error) => return Err(error),
        }
    }
}

/// An open bracket or string goes on until it closes, and an indented block until a blank line.
fn is_unfinished(source: &str, ends_blank: bool) -> bool {
    let error = compile(source, "", Options::new(Mode::Feed)).err();
    let says =
        |parts: &[&str]| error.as_ref().is_some_and(|error| parts.iter().any(|part| error.message.contains(part)));
    let in_block = source.starts_with('@') || source.lines().next().is_some_and(opens_block);
    source.ends_with("\\\n") || says(&["was never closed", "unterminated triple"]) || (in_block && !ends_blank)
}

fn opens_block(line: &str) -> bool {
    let keyword = line.split(|character: char| !character.is_alphanumeric() && character != '_').next();
    matches!(keyword, Some("if" | "for" | "while" | "try" | "with" | "def" | "class" | "async"))
        || (keyword == Some("match") && line.trim_end().ends_with(':'))
}

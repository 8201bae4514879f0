//! Runs the parser within bounds on its stack and memory.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{ParseOptions, Parsed, lexer};
use ruff_text_size::{Ranged, TextRange};

use crate::error::{ErrorKind, Res, failure, syntax_error, too_deep};
use crate::{Mode, diagnose};

/// The longest source that compiles, in bytes.
pub const MAX_SOURCE_LEN: usize = 8 << 20;

/// Shorter source cannot nest deeply enough to matter, so it is lexed only once.
const SCREENED_LEN: usize = 4096;
const MAX_BRACKETS: usize = 200;
const MAX_INDENTS: usize = 100;
const MAX_PENDING_OPERATORS: usize = 10_000;

/// The parser grows its own stack as it descends, but not when it walks or drops a finished tree,
/// whose depth only the length of the source bounds. The pages are mapped, and rarely touched.
fn stack_for(text: &str) -> usize {
    let per_byte = if cfg!(debug_assertions) { 512 } else { 128 };
    let most = if cfg!(target_pointer_width = "64") { 1 << 30 } else { 16 << 20 };
    (text.len().saturating_mul(per_byte)).min(most) + (128 << 10)
}

pub(crate) fn parse<T>(text: &str, mode: Mode, then: impl FnOnce(&Mod) -> Res<T>) -> Res<T> {
    parse_leniently(text, mode, |parsed| {
        if parsed.has_syntax_errors() {
            return Err(diagnose::explain(parsed, text));
        }
        if let (Mode::Single, Mod::Module(module)) = (mode, parsed.syntax()) {
            require_single_statement(&module.body, text)?;
        }
        then(parsed.syntax())
    })
}

/// Lends the result of parsing to `then`, even if it has errors.
pub(crate) fn parse_leniently<T>(text: &str, mode: Mode, then: impl FnOnce(&Parsed<Mod>) -> Res<T>) -> Res<T> {
    if text.len() > MAX_SOURCE_LEN {
        return syntax_error(format!("source is longer than {MAX_SOURCE_LEN} bytes"), TextRange::default());
    }
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        return syntax_error("source code string cannot contain null bytes", TextRange::empty((at as u32).into()));
    }
    let grammar =
        if mode == Mode::Eval { ruff_python_parser::Mode::Expression } else { ruff_python_parser::Mode::Module };
    if text.len() > SCREENED_LEN {
        screen_nesting(text, grammar)?;
    }
    let stack = stack_for(text);
    stacker::maybe_grow(stack, stack, || {
        let options = ParseOptions::from(grammar).with_target_version(PythonVersion::PY314);
        then(&ruff_python_parser::parse_unchecked(text, options))
    })
}

fn require_single_statement(body: &[Stmt], text: &str) -> Res {
    match body.windows(2).find(|pair| text[TextRange::new(pair[0].end(), pair[1].start())].contains('\n')) {
        Some(pair) => syntax_error("multiple statements found while compiling a single statement", &pair[0]),
        None if body.is_empty() => syntax_error("invalid syntax", TextRange::default()),
        None => Ok(()),
    }
}

/// Refuses source on which the parser would spend kilobytes of stack for each byte.
fn screen_nesting(text: &str, grammar: ruff_python_parser::Mode) -> Res {
    use TokenKind::*;
    let start = TextRange::default();
    let mut tokens = lexer::lex(text, grammar);
    // How many operators were pending when each open bracket began.
    let mut brackets = Vec::new();
    let (mut operators, mut indents) = (0, 0usize);
    loop {
        match tokens.next_token() {
            Lpar | Lsqb | Lbrace => brackets.push(operators),
            Rpar | Rsqb | Rbrace => operators = brackets.pop().unwrap_or(operators),
            Comma | Newline | Semi => operators = brackets.last().copied().unwrap_or(0),
            Plus | Minus | Tilde | Star | DoubleStar | Not | Await | Yield | Else | Lambda => operators += 1,
            Indent => indents += 1,
            Dedent => indents = indents.saturating_sub(1),
            EndOfFile => return Ok(()),
            _ => continue,
        }
        if brackets.len() > MAX_BRACKETS {
            return syntax_error("too many nested parentheses", start);
        } else if indents >= MAX_INDENTS {
            return Err(failure(ErrorKind::IndentationError, "too many levels of indentation", start));
        } else if operators > MAX_PENDING_OPERATORS {
            return Err(too_deep(start));
        }
    }
}

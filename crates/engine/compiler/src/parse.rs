//! Runs the parser within bounds on its stack and memory.

use std::cmp::Ordering;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Mod, PythonVersion, Stmt};
use ruff_python_parser::{ParseOptions, Parsed, lexer};
use ruff_text_size::{Ranged, TextRange};

use crate::STACK_IS_FIXED;
use crate::error::{ErrorKind, Res, failure, syntax_error, too_deep};
use crate::{Mode, diagnose};

/// The longest source that compiles, in bytes.
pub const MAX_SOURCE_LEN: usize = 8 << 20;

/// Shorter source cannot nest deeply enough to matter, so it is lexed only once.
const SCREENED_LEN: usize = if STACK_IS_FIXED { 512 } else { 4096 };
const MAX_BRACKETS: usize = 200;
const MAX_INDENTS: usize = 100;
const MAX_PENDING_OPERATORS: usize = if STACK_IS_FIXED { 600 } else { 10_000 };

/// The parser grows its own stack as it descends, but not when it walks or drops a finished tree,
/// whose depth only the length of the source bounds. The pages are mapped, and rarely touched.
fn stack_for(text: &str) -> usize {
    let per_byte = if cfg!(debug_assertions) { 512 } else { 128 };
    let most = if cfg!(target_pointer_width = "64") { 1 << 30 } else { 16 << 20 };
    (text.len().saturating_mul(per_byte)).min(most) + (128 << 10)
}

pub(crate) fn parse<T>(text: &str, mode: Mode, then: impl FnOnce(&Parsed<Mod>) -> Res<T>) -> Res<T> {
    parse_leniently(text, mode, |parsed| {
        if text.contains('\t') {
            require_consistent_tabs(parsed, text)?;
        }
        if parsed.has_syntax_errors() {
            return Err(diagnose::explain(parsed, text));
        }
        if let (Mode::Single, Mod::Module(module)) = (mode, parsed.syntax()) {
            require_single_statement(&module.body, text)?;
        }
        then(parsed)
    })
}

/// Whether the text parses, or could with more lines. It may be indented as a whole.
pub fn could_continue(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t']);
    let verdict = parse_leniently(text, Mode::Module, |parsed| {
        Ok(parsed.errors().first().is_none_or(|first| {
            usize::from(first.location.start()) >= text.trim_end().len()
                && diagnose::explain(parsed, text).is_unfinished()
        }))
    });
    verdict.unwrap_or(false)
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
    if text.len() > SCREENED_LEN || memchr::memchr3_iter(b'(', b'[', b'{', text.as_bytes()).count() > MAX_BRACKETS {
        screen_nesting(text, grammar)?;
    }
    let stack = stack_for(text);
    stacker::maybe_grow(stack, stack, || {
        let options = ParseOptions::from(grammar).with_target_version(PythonVersion::PY314);
        then(&ruff_python_parser::parse_unchecked(text, options))
    })
}

/// Blocks must nest the same way whether a tab is one column wide or eight.
fn require_consistent_tabs(parsed: &Parsed<Mod>, text: &str) -> Res {
    let (mut blocks, mut starts_line) = (vec![(0, 0)], true);
    let is_layout = |kind: TokenKind| kind.is_trivia() || matches!(kind, TokenKind::Indent | TokenKind::Dedent);
    for token in parsed.tokens().iter().filter(|token| !is_layout(token.kind())) {
        if !std::mem::replace(&mut starts_line, token.kind() == TokenKind::Newline) {
            continue;
        }
        let line = text[..token.start().into()].rfind('\n').map_or(0, |end| end + 1);
        let indent = text[line..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
        let (wide, narrow) =
            (indent.clone().fold(0, |at, byte| if byte == b' ' { at + 1 } else { at / 8 * 8 + 8 }), indent.count());
        let ended = blocks.iter().rev().take_while(|&&(outer, _)| outer > wide).count();
        blocks.truncate(blocks.len() - ended);
        match blocks.last().map(|&(outer_wide, outer_narrow)| (wide.cmp(&outer_wide), narrow.cmp(&outer_narrow))) {
            // The parser reports a line that matches no outer block.
            Some((Ordering::Greater, _)) if ended > 0 => break,
            Some((Ordering::Greater, Ordering::Greater)) => blocks.push((wide, narrow)),
            Some((Ordering::Equal, Ordering::Equal)) => {}
            _ => return Err(failure(ErrorKind::TabError, "inconsistent use of tabs and spaces in indentation", token)),
        }
    }
    Ok(())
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
            Rpar | Rsqb | Rbrace => operators = brackets.pop().unwrap_or(operators) + usize::from(STACK_IS_FIXED),
            Comma | Newline | Semi => operators = brackets.last().copied().unwrap_or(0),
            Plus | Minus | Tilde | Star | DoubleStar | Not | Await | Yield | Else | Lambda => operators += 1,
            // A chain costs the parser no stack, but dropping its tree does.
            Dot | Slash | DoubleSlash | Percent | At | Amper | Vbar | CircumFlex | LeftShift | RightShift
                if STACK_IS_FIXED =>
            {
                operators += 1;
            }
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

//! The tokens of source, for Python's `tokenize`.

use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use crate::{CompileError, Mode, parse};

/// Each token's name in Python's `token` module, and its range of bytes. A mistake is an `ERRORTOKEN`.
pub fn tokenize(text: &str) -> Result<Vec<(&'static str, u32, u32)>, CompileError> {
    let tokens = parse::parse_leniently(text, Mode::Module, |parsed| {
        Ok(parsed.tokens().iter().map(|token| (name(token.kind()), token.start().into(), token.end().into())).collect())
    });
    tokens.map_err(|failure| failure.locate(text, "<string>"))
}

fn name(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Int | TokenKind::Float | TokenKind::Complex => "NUMBER",
        TokenKind::String => "STRING",
        TokenKind::FStringStart => "FSTRING_START",
        TokenKind::FStringMiddle => "FSTRING_MIDDLE",
        TokenKind::FStringEnd => "FSTRING_END",
        TokenKind::TStringStart => "TSTRING_START",
        TokenKind::TStringMiddle => "TSTRING_MIDDLE",
        TokenKind::TStringEnd => "TSTRING_END",
        TokenKind::Comment => "COMMENT",
        TokenKind::Newline => "NEWLINE",
        TokenKind::NonLogicalNewline => "NL",
        TokenKind::Indent => "INDENT",
        TokenKind::Dedent => "DEDENT",
        TokenKind::Unknown => "ERRORTOKEN",
        kind if kind == TokenKind::Name || kind.is_keyword() => "NAME",
        _ => "OP",
    }
}

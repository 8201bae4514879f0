//! CPython's special messages for mistakes that show in the tokens around an error.

use ruff_python_ast::token::Token;
use ruff_python_ast::token::TokenKind::{self, *};
use ruff_text_size::{Ranged, TextRange};

type Text = std::string::String;

/// The tokens around the one at which parsing failed.
struct Around<'a> {
    tokens: &'a [Token],
    at: usize,
    text: &'a str,
}

impl Around<'_> {
    fn token(&self, offset: isize) -> Option<&Token> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    fn kind(&self, offset: isize) -> TokenKind {
        self.token(offset).map_or(Newline, Token::kind)
    }

    fn written(&self, offset: isize) -> &str {
        self.token(offset).map_or("", |token| &self.text[token.range()])
    }

    /// The offset of the innermost bracket that is open, or else of the end of the previous statement.
    fn enclosing(&self) -> isize {
        let (mut offset, mut depth) = (0, 0);
        loop {
            offset -= 1;
            match self.kind(offset) {
                Newline | Indent | Dedent => return offset,
                Lpar | Lsqb | Lbrace if depth == 0 => return offset,
                Lpar | Lsqb | Lbrace => depth -= 1,
                Rpar | Rsqb | Rbrace => depth += 1,
                _ => {}
            }
        }
    }
}

/// What is open at a token.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// An f-string or t-string, by its prefix.
    Text(char),
    Field(char),
    FormatSpec(char),
    Bracket,
}

fn innermost(tokens: &[Token]) -> Option<Open> {
    let mut open = Vec::new();
    for token in tokens {
        match (token.kind(), open.last_mut()) {
            (FStringStart, _) => open.push(Open::Text('f')),
            (TStringStart, _) => open.push(Open::Text('t')),
            (Lbrace, Some(&mut (Open::Text(prefix) | Open::FormatSpec(prefix)))) => open.push(Open::Field(prefix)),
            (Lbrace | Lpar | Lsqb, _) => open.push(Open::Bracket),
            (Colon, Some(field @ &mut Open::Field(prefix))) => *field = Open::FormatSpec(prefix),
            (Rbrace | Rpar | Rsqb | FStringEnd | TStringEnd, _) => _ = open.pop(),
            _ => {}
        }
    }
    open.pop()
}

/// The message for an error directly inside a replacement field of an f-string or t-string.
pub fn in_field(tokens: &[Token], at: usize, text: &str) -> Option<Text> {
    let around = Around { tokens, at, text };
    let open @ (Open::Field(prefix) | Open::FormatSpec(prefix)) = innermost(&tokens[..at])? else {
        return Option::None;
    };
    let rest = &text[around.token(-1)?.end().into()..];
    let written = around.written(0);
    let is_unclosed = written.ends_with(['"', '\'']) != written.starts_with(['"', '\'']) || written.len() == 1;
    let start = around.enclosing();
    let has_lambda =
        (start..=0).any(|offset| around.kind(offset) == Lambda && matches!(around.kind(offset - 1), Lbrace | Comma));
    let message = match (around.kind(-1), around.kind(0)) {
        _ if has_lambda => "lambda expressions are not allowed without parentheses".into(),
        (_, Unknown | Newline) if !rest.trim_start().starts_with(['"', '\'', '$', '?']) && !rest.contains('}') => {
            return Some("'{' was never closed".into());
        }
        _ if rest.trim_start().starts_with('#') && !rest.trim_end().contains('\n') => {
            return Some("'{' was never closed".into());
        }
        (_, Unknown) if !written.is_ascii() || written.starts_with('\\') => return Option::None,
        (Lbrace, String | Unknown) if rest.trim_start().starts_with(['"', '\'']) && rest.len() > 2 => {
            return Option::None;
        }
        (_, FStringEnd | TStringEnd) if open == Open::FormatSpec(prefix) => "expecting '}', or format specs".into(),
        _ if open == Open::FormatSpec(prefix) => return Option::None,
        (Lbrace, Exclamation | Colon | Equal | Rbrace) => format!("valid expression required before '{written}'"),
        (_, Rpar | Rsqb) => format!("unmatched '{written}'"),
        (_, FStringEnd | TStringEnd) => "expecting '}'".into(),
        (_, String) if is_unclosed || written.contains('}') => "expecting '}'".into(),
        (Exclamation, Colon | Rbrace) => "missing conversion character".into(),
        (Exclamation, Name) if matches!(written, "s" | "r" | "a") => return Option::None,
        (Exclamation, Name) => format!("invalid conversion character '{written}': expected 's', 'r', or 'a'"),
        (Exclamation, _) => "invalid conversion character".into(),
        (Name, _) if around.kind(-2) == Exclamation => "expecting ':' or '}'".into(),
        (Equal, _) => "expecting '!', or ':', or '}'".into(),
        (Lbrace, Star) => return Option::None,
        (Lbrace, _) => "expecting a valid expression after '{'".into(),
        (Plus | Minus | Tilde | Star, _) if around.kind(-2) == Lbrace => {
            "expecting a valid expression after '{'".into()
        }
        (Name | Int | Float | Rpar | Rsqb, Name | Int | Float | String) => {
            return Some("invalid syntax. Perhaps you forgot a comma?".into());
        }
        _ => "expecting '=', or '!', or ':', or '}'".into(),
    };
    Some(format!("{prefix}-string: {message}"))
}

pub fn find(tokens: &[Token], at: usize, text: &str) -> Option<(Text, TextRange)> {
    let around = Around { tokens, at, text };
    let range = around.token(0)?.range();
    let open = around.enclosing();
    let (bracket, first) = (around.kind(open), around.kind(open + 1));
    let in_signature = bracket == Lpar && around.kind(open - 2) == Def;
    let touches = around.token(-1).is_some_and(|before| before.end() == range.start());
    let message = match (around.kind(-1), around.kind(0), around.kind(1)) {
        (Name, String, _) if touches && around.written(-1).len() <= 3 => {
            return Some((prefixes(around.written(-1))?, range));
        }
        (String, Name, _) if (1..8).map(|next| around.kind(next)).find(|&kind| kind != Name) == Some(String) => {
            "invalid syntax. Is this intended to be part of the string?"
        }
        (Name, From, _) if first == Import => "Did you mean to use 'from ... import ...' instead?",
        (Plus | Minus | Star | Slash | DoubleSlash | Percent | At | Tilde, Not, _) => {
            "'not' after an operator must be parenthesized"
        }
        (Equal, Comma | Rpar, _) if in_signature => "expected default value expression",
        (Equal, Comma | Rpar, _) if bracket == Lpar => "expected argument value expression",
        (Colon, Comma | Rbrace, _) if bracket == Lbrace => "expression expected after dictionary key and ':'",
        (Colon, Star, _) if bracket == Lbrace => "cannot use a starred expression in a dictionary value",
        (Lpar | Comma, Lpar, _) if in_signature => "Function parameters cannot be parenthesized",
        (Else, Pass | Return | Raise | Break | Continue, _) => {
            "expected expression after 'else', but statement is given"
        }
        (Name, For, _) if matches!(bracket, Lsqb | Lbrace) && around.kind(-2) == Comma => {
            "did you forget parentheses around the comprehension target?"
        }
        (Name, Equal, _) if matches!(bracket, Lsqb | Lbrace | Lpar) && around.kind(open - 1) != Name => {
            "invalid syntax. Maybe you meant '==' or ':=' instead of '='?"
        }
        (Name, Colon, next) if bracket == Lsqb && matches!(around.kind(-2), Star | DoubleStar) => {
            let what = if next == Lpar { "constraints" } else { "bound" };
            let param = if around.kind(-2) == Star { "TypeVarTuple" } else { "ParamSpec" };
            return Some((format!("cannot use {what} with {param}"), range));
        }
        (Lpar | Comma, True | False | None, Equal) if !in_signature => {
            return Some((format!("cannot assign to {}", around.written(0)), range));
        }
        _ => return Option::None,
    };
    Some((message.into(), range))
}

fn prefixes(written: &str) -> Option<Text> {
    let written = written.to_ascii_lowercase();
    let clashes = [('u', 'b'), ('u', 'r'), ('u', 'f'), ('u', 't'), ('b', 'f'), ('b', 't'), ('f', 't')];
    let (a, b) = clashes.into_iter().find(|&(a, b)| written.contains(a) && written.contains(b))?;
    written.chars().all(|letter| "ubrft".contains(letter)).then(|| format!("'{a}' and '{b}' prefixes are incompatible"))
}

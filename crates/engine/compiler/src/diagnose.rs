//! Words the parser's errors as CPython does.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Mod, Stmt};
use ruff_python_parser::{InterpolatedStringErrorType, LexicalErrorType, ParseError, ParseErrorType, Parsed};
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::error::{ErrorKind, Failure, failure};
use crate::source::Lines;
use crate::{deeper, hints};

const INVALID: &str = "invalid syntax";

/// The first error of a parse that failed.
#[cold]
pub fn explain(parsed: &Parsed<Mod>, text: &str) -> Box<Failure> {
    let Some(first) = parsed.errors().first() else {
        let at = parsed.unsupported_syntax_errors().first().map(Ranged::range).unwrap_or_default();
        return match text[at].as_bytes() {
            [b'*', b'*', ..] => plain("dict unpacking cannot be used in dict comprehension", at),
            [b'*', ..] => plain("iterable unpacking cannot be used in comprehension", at),
            _ => plain(INVALID, at),
        };
    };
    let is_trivia = |token: &&Token| token.kind().is_trivia();
    let tokens: Vec<Token> = parsed.tokens().iter().filter(|token| !is_trivia(token)).copied().collect();
    let at = tokens.partition_point(|token| token.start() < first.location.start());
    let context = Context { text, lines: Lines::new(text), tree: parsed.syntax(), tokens, at, range: first.location };
    // CPython's tokenizer speaks first, even about a later line.
    let lexical = parsed.errors().iter().find_map(|error| context.lexical(error));
    let hinted = || hints::find(&context.tokens, context.at, text).map(|(message, at)| plain(message, at));
    hints::in_field(&context.tokens, context.at, text)
        .map(|message| plain(message, context.range))
        .or_else(|| context.open_brackets(context.at + 1).err())
        .or(lexical)
        .or_else(|| context.unbalanced())
        .or_else(hinted)
        .unwrap_or_else(|| context.grammatical(&first.error))
}

fn plain(message: impl Into<String>, at: impl Ranged) -> Box<Failure> {
    failure(ErrorKind::SyntaxError, message, at)
}

struct Context<'a> {
    text: &'a str,
    lines: Lines,
    tree: &'a Mod,
    tokens: Vec<Token>,
    /// The token and the range of the first error.
    at: usize,
    range: TextRange,
}

impl Context<'_> {
    fn line(&self, offset: TextSize) -> u32 {
        self.lines.line(offset.into())
    }

    fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::EndOfFile, Token::kind)
    }

    fn lexical(&self, error: &ParseError) -> Option<Box<Failure>> {
        let ParseErrorType::Lexical(kind) = &error.error else { return None };
        let (range, is_first) = (error.location, error.location == self.range);
        let written = self.text.get(range.start().into()..)?;
        let detected = self.line(range.end().min(TextSize::of(self.text.trim_end_matches('\n'))));
        let message = match kind {
            LexicalErrorType::UnclosedStringError => {
                let quoted = written.trim_start_matches(char::is_alphabetic);
                let triple =
                    if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") { "triple-quoted " } else { "" };
                let message = format!("unterminated {triple}string literal (detected at line {detected})");
                return Some(plain(message, TextRange::empty(range.start())));
            }
            LexicalErrorType::UnrecognizedToken { tok } if !tok.is_ascii() || tok.is_control() => {
                if tok.is_control() || tok.is_whitespace() || ('\u{200b}'..='\u{200f}').contains(tok) {
                    format!("invalid non-printable character U+{:04X}", u32::from(*tok))
                } else {
                    format!("invalid character '{tok}' (U+{:04X})", u32::from(*tok))
                }
            }
            _ if !is_first => return None,
            LexicalErrorType::IndentationError => {
                return Some(failure(ErrorKind::IndentationError, kind.to_string(), TextRange::empty(range.end())));
            }
            LexicalErrorType::FStringError(error) => interpolation('f', error, detected),
            LexicalErrorType::TStringError(error) => interpolation('t', error, detected),
            LexicalErrorType::LineContinuationError => "unexpected character after line continuation character".into(),
            LexicalErrorType::InvalidByteLiteral => kind.to_string(),
            LexicalErrorType::UnicodeError
            | LexicalErrorType::MissingUnicodeLbrace
            | LexicalErrorType::MissingUnicodeRbrace => {
                return Some(self.bad_escape(kind, range));
            }
            LexicalErrorType::OtherError(message) if message.contains("decimal integer") => {
                "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers"
                    .into()
            }
            LexicalErrorType::OtherError(_) => invalid_number(written),
            _ => return None,
        };
        Some(plain(message, range))
    }

    fn bad_escape(&self, kind: &LexicalErrorType, range: TextRange) -> Box<Failure> {
        let before = &self.text[..range.start().into()];
        let backslash = before.rfind('\\').unwrap_or(0);
        let problem = match (kind, self.text[backslash..].chars().nth(1)) {
            (LexicalErrorType::UnicodeError, Some('N')) => "unknown Unicode character name",
            (_, Some('N')) => "malformed \\N character escape",
            (_, Some('x')) => "truncated \\xXX escape",
            (_, Some('u')) => "truncated \\uXXXX escape",
            _ if before.len() - backslash < 10 => "truncated \\UXXXXXXXX escape",
            _ => "illegal Unicode character",
        };
        let content = before[..backslash].rfind(['"', '\'', '}']).map_or(0, |opening| opening + 1);
        let (first, last) = (backslash - content, usize::from(range.end()).saturating_sub(content + 1));
        let last = if range.is_empty() || problem.starts_with("unknown") {
            last + usize::from(!range.is_empty())
        } else {
            last.saturating_sub(1)
        };
        plain(
            format!("(unicode error) 'unicodeescape' codec can't decode bytes in position {first}-{last}: {problem}"),
            range,
        )
    }

    /// The brackets that are open before token `end`, or the error of one that closes wrongly.
    fn open_brackets(&self, end: usize) -> Result<Vec<Token>, Box<Failure>> {
        let mut open: Vec<Token> = Vec::new();
        for token in self.tokens.iter().take(end) {
            let opener = match token.kind() {
                TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                    open.push(*token);
                    continue;
                }
                TokenKind::Rpar => TokenKind::Lpar,
                TokenKind::Rsqb => TokenKind::Lsqb,
                TokenKind::Rbrace => TokenKind::Lbrace,
                _ => continue,
            };
            let closing = &self.text[token.range()];
            let Some(last) = open.pop() else { return Err(plain(format!("unmatched '{closing}'"), token)) };
            if last.kind() != opener {
                let (opening, line) = (&self.text[last.range()], self.line(last.start()));
                let place = if line == self.line(token.start()) { String::new() } else { format!(" on line {line}") };
                let message =
                    format!("closing parenthesis '{closing}' does not match opening parenthesis '{opening}'{place}");
                return Err(plain(message, token));
            }
        }
        Ok(open)
    }

    fn unbalanced(&self) -> Option<Box<Failure>> {
        match self.open_brackets(self.tokens.len()) {
            Err(failure) => Some(failure),
            Ok(open) => {
                let last = open.last().filter(|last| last.start() < self.range.start())?;
                Some(plain(format!("'{}' was never closed", &self.text[last.range()]), last))
            }
        }
    }

    /// The index of the first token of the logical line that holds the token at `index`.
    fn statement_start(&self, index: usize) -> usize {
        let ends = |it: &Token| matches!(it.kind(), TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent);
        self.tokens[..index.min(self.tokens.len())].iter().rposition(ends).map_or(0, |end| end + 1)
    }

    fn grammatical(&self, error: &ParseErrorType) -> Box<Failure> {
        use ParseErrorType::*;
        let target = || describe(self.tree, self.range);
        let message: String = match error {
            UnexpectedIndentation => {
                return failure(ErrorKind::IndentationError, "unexpected indent", TextRange::empty(self.range.end()));
            }
            OtherError(message) if message.starts_with("Expected an indented block") => return self.missing_block(),
            OtherError(message) => match REWORDED.iter().find(|(start, _)| message.starts_with(start)) {
                Some((_, reworded)) => (*reworded).into(),
                None => return self.unexpected_token(None),
            },
            InvalidAssignmentTarget => {
                let (what, next) = (target(), self.tokens.partition_point(|it| it.start() < self.range.end()));
                let grouped = usize::from(
                    self.kind(self.at.wrapping_sub(1)) == TokenKind::Lpar && self.kind(next) == TokenKind::Rpar,
                );
                let first = self.at - grouped;
                let leads =
                    self.statement_start(first) == first || self.kind(first.wrapping_sub(1)) == TokenKind::Colon;
                let alone = leads && self.kind(next + grouped) == TokenKind::Equal;
                if what == "yield expression" && self.kind(next) == TokenKind::Equal {
                    "assignment to yield expression not possible".into()
                } else if alone
                    && !matches!(
                        what,
                        "lambda"
                            | "conditional expression"
                            | "True"
                            | "False"
                            | "None"
                            | "comparison"
                            | "generator expression"
                    )
                {
                    format!("cannot assign to {what} here. Maybe you meant '==' instead of '='?")
                } else {
                    format!("cannot assign to {what}")
                }
            }
            InvalidAugmentedAssignmentTarget => {
                format!("'{}' is an illegal expression for augmented assignment", target())
            }
            InvalidNamedAssignmentTarget => format!("cannot use assignment expressions with {}", target()),
            InvalidDeleteTarget => format!("cannot delete {}", target()),
            InvalidAnnotatedAssignmentTarget => "illegal target for annotation".into(),
            EmptyImportNames => "Expected one or more names after 'import'".into(),
            EmptyTypeParams => "Type parameter list cannot be empty".into(),
            UnparenthesizedGeneratorExpression => "Generator expression must be parenthesized".into(),
            InvalidStarredExpressionUsage => "cannot use starred expression here".into(),
            InvalidMatchPatternTarget => "cannot use '_' as a target".into(),
            ParamAfterVarKeywordParam => "arguments cannot follow var-keyword argument".into(),
            NonDefaultParamAfterDefaultParam => "parameter without a default follows parameter with a default".into(),
            VarParameterWithDefault => {
                let is_keyword =
                    self.tokens[..self.at].iter().rev().take(3).any(|it| it.kind() == TokenKind::DoubleStar);
                format!("var-{} argument cannot have default value", if is_keyword { "keyword" } else { "positional" })
            }
            PositionalAfterKeywordArgument => "positional argument follows keyword argument".into(),
            PositionalAfterKeywordUnpacking => "positional argument follows keyword argument unpacking".into(),
            InvalidArgumentUnpackingOrder => "iterable argument unpacking follows keyword argument unpacking".into(),
            IterableUnpackingInComprehension => "iterable unpacking cannot be used in comprehension".into(),
            ExpectedKeywordParam => "named arguments must follow bare *".into(),
            ExpectedRealNumber => "real number required in complex literal".into(),
            ExpectedImaginaryNumber => "imaginary number required in complex literal".into(),
            FStringError(error) => interpolation('f', error, self.line(self.range.end())),
            TStringError(error) => interpolation('t', error, self.line(self.range.end())),
            Lexical(LexicalErrorType::Eof) => "unexpected EOF while parsing".into(),
            ExpectedToken { expected, .. } => return self.unexpected_token(Some(*expected)),
            _ => return self.unexpected_token(None),
        };
        plain(message, self.range)
    }

    fn missing_block(&self) -> Box<Failure> {
        let colon = self.tokens[..self.at].iter().rposition(|it| it.kind() == TokenKind::Colon).unwrap_or(0);
        let start = self.statement_start(colon);
        let start = start + usize::from(self.kind(start) == TokenKind::Async);
        let header = self.tokens.get(start).map_or(self.range, Ranged::range);
        let what = match (self.kind(start), self.kind(start + 1)) {
            (TokenKind::Def, _) => "function definition".into(),
            (TokenKind::Class, _) => "class definition".into(),
            (TokenKind::Except, TokenKind::Star) => "'except*' statement".into(),
            _ => format!("'{}' statement", &self.text[header]),
        };
        let message = format!("expected an indented block after {what} on line {}", self.line(header.start()));
        failure(ErrorKind::IndentationError, message, self.range)
    }

    fn unexpected_token(&self, expected: Option<TokenKind>) -> Box<Failure> {
        use TokenKind::*;
        let (found, start) = (self.kind(self.at), self.statement_start(self.at));
        let before = self.tokens.get(self.at.wrapping_sub(1));
        let from_before = before.map_or(self.range, |before| before.range().cover(self.range));
        let bracket = self.open_brackets(self.at).ok().and_then(|open| open.last().map(Token::kind));
        let begins_value =
            matches!(found, Name | Int | Float | Complex | String | FStringStart | True | False | None | Lbrace);
        let first = self.tokens.get(start).map_or("", |first| &self.text[first.range()]);
        let touches_number = |it: &&Token| matches!(it.kind(), Int | Float | Complex) && it.end() == self.range.start();
        if let Some(number) = before.filter(touches_number).filter(|_| matches!(found, Name | Int)) {
            return plain(invalid_number(&self.text[number.start().into()..]), number);
        }
        let message = match (expected, found) {
            (_, Indent) => return self.grammatical(&ParseErrorType::UnexpectedIndentation),
            _ if self.at == start + 1 && begins_value && matches!(first, "print" | "exec") => {
                return plain(
                    format!("Missing parentheses in call to '{first}'. Did you mean {first}(...)?"),
                    from_before,
                );
            }
            (Some(Colon), Equal) if matches!(self.kind(start), If | Elif | While) => {
                return plain("invalid syntax. Maybe you meant '==' or ':=' instead of '='?", from_before);
            }
            (Some(Colon), _) if bracket == Some(Lbrace) => "':' expected after dictionary key",
            (Some(Colon), Newline) => "expected ':'",
            (Some(Colon), _) if bracket.is_none() && matches!(self.kind(start), Def | Try | Else | Finally) => {
                "expected ':'"
            }
            (Some(Lpar), _) if matches!(self.kind(start), Def | Async) => "expected '('",
            (Some(Else), _) if found != Colon => "expected 'else' after 'if' expression",
            (Some(Comma | Rpar | Rsqb | Rbrace), _) if begins_value && bracket.is_some() && self.kind(start) != Def => {
                return plain("invalid syntax. Perhaps you forgot a comma?", from_before);
            }
            _ => INVALID,
        };
        plain(message, self.range)
    }
}

/// The start of a message of the parser, and CPython's message for that mistake.
const REWORDED: &[(&str, &str)] = &[
    ("'/' parameter must appear", "/ must be ahead of *"),
    ("Bytes literal cannot be mixed", "cannot mix bytes and nonbytes literals"),
    ("Cannot have both 'except'", "cannot have both 'except' and 'except*' on the same 'try'"),
    ("Cannot mix t-string", "cannot mix t-string literals with string or bytes literals"),
    ("Expected `except` or `finally` after", "expected 'except' or 'finally' block"),
    ("Expected a parameter name", "expression cannot contain assignment, perhaps you meant \"==\"?"),
    ("Expected one or more exception types", "expected one or more exception types"),
    ("Keyword-only parameter separator", "* argument may appear only once"),
    ("Multiple exception types", "multiple exception types must be parenthesized when using 'as'"),
    ("Only one '*' ", "* argument may appear only once"),
    ("Only one '/' ", "/ may appear only once"),
    ("Only single target (not list)", "only single target (not list) can be annotated"),
    ("Only single target (not tuple)", "only single target (not tuple) can be annotated"),
    ("Position-only parameter separator", "at least one argument must precede /"),
    ("Positional patterns cannot", "positional patterns follow keyword patterns"),
    ("Trailing comma not allowed", "trailing comma not allowed without surrounding parentheses"),
];

pub fn invalid_number(written: &str) -> String {
    let base = match written.get(..2).map(str::to_ascii_lowercase).as_deref() {
        Some("0x") => "hexadecimal",
        Some("0o") => "octal",
        Some("0b") => "binary",
        _ => "decimal",
    };
    let radix = [("octal", 8), ("binary", 2)].into_iter().find(|(name, _)| *name == base).map(|(_, radix)| radix);
    let wrong = radix.and_then(|radix| written[2..].chars().find(|&digit| digit != '_' && !digit.is_digit(radix)));
    match wrong.filter(char::is_ascii_digit) {
        Some(digit) => format!("invalid digit '{digit}' in {base} literal"),
        None => format!("invalid {base} literal"),
    }
}

fn interpolation(prefix: char, error: &InterpolatedStringErrorType, line: u32) -> String {
    use InterpolatedStringErrorType::*;
    match error {
        UnterminatedString => format!("unterminated {prefix}-string literal (detected at line {line})"),
        UnterminatedTripleQuotedString => {
            format!("unterminated triple-quoted {prefix}-string literal (detected at line {line})")
        }
        NewlineInFormatSpec => {
            format!("{prefix}-string: newlines are not allowed in format specifiers for single quoted {prefix}-strings")
        }
        LambdaWithoutParentheses => format!("{prefix}-string: lambda expressions are not allowed without parentheses"),
        other => format!("{prefix}-string: {other}").replace('`', "'"),
    }
}

/// What CPython calls the expression at `range`.
fn describe(tree: &Mod, range: TextRange) -> &'static str {
    struct Finder(TextRange, &'static str);
    impl Visitor<'_> for Finder {
        fn visit_stmt(&mut self, stmt: &Stmt) {
            deeper(|| visitor::walk_stmt(self, stmt));
        }

        fn visit_expr(&mut self, expr: &Expr) {
            if expr.range() == self.0 { self.1 = noun(expr) } else { deeper(|| visitor::walk_expr(self, expr)) }
        }
    }
    let mut finder = Finder(range, "expression");
    match tree {
        Mod::Module(module) => finder.visit_body(&module.body),
        Mod::Expression(expression) => finder.visit_expr(&expression.body),
    }
    finder.1
}

pub fn noun(expr: &Expr) -> &'static str {
    match expr {
        Expr::Attribute(_) => "attribute",
        Expr::Subscript(_) => "subscript",
        Expr::Starred(_) => "starred",
        Expr::Name(_) => "name",
        Expr::List(_) => "list",
        Expr::Tuple(_) => "tuple",
        Expr::Lambda(_) => "lambda",
        Expr::Call(_) => "function call",
        Expr::Generator(_) => "generator expression",
        Expr::Yield(_) | Expr::YieldFrom(_) => "yield expression",
        Expr::Await(_) => "await expression",
        Expr::ListComp(_) => "list comprehension",
        Expr::SetComp(_) => "set comprehension",
        Expr::DictComp(_) => "dict comprehension",
        Expr::Dict(_) => "dict literal",
        Expr::Set(_) => "set display",
        Expr::FString(_) => "f-string expression",
        Expr::TString(_) => "t-string expression",
        Expr::NoneLiteral(_) => "None",
        Expr::BooleanLiteral(literal) if literal.value => "True",
        Expr::BooleanLiteral(_) => "False",
        Expr::EllipsisLiteral(_) => "ellipsis",
        Expr::StringLiteral(_) | Expr::BytesLiteral(_) | Expr::NumberLiteral(_) => "literal",
        Expr::Compare(_) => "comparison",
        Expr::If(_) => "conditional expression",
        Expr::Named(_) => "named expression",
        _ => "expression",
    }
}

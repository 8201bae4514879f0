//! CPython's `SyntaxWarning`s: code that compiles but is surely a mistake.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, Expr, Mod, Number, Stmt, StringFlags};
use ruff_python_parser::Parsed;
use ruff_text_size::{Ranged, TextRange, TextSize};

use crate::deeper;
use crate::error::{ErrorKind, Failure, failure};

/// Finding the position of each takes a pass over the source.
const MAX_WARNINGS: usize = 20;

pub fn find(parsed: &Parsed<Mod>, text: &str) -> Vec<Failure> {
    let mut lints = Lints(Vec::new());
    for token in parsed.tokens().iter() {
        let written = &text[token.range()];
        match token.kind() {
            TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle => {
                let prefix = token.unwrap_string_flags().prefix();
                if !token.unwrap_string_flags().is_raw_string() {
                    // A backslash at the end of a piece of an f-string comes before a brace.
                    let with_next = text.get(token.start().into()..usize::from(token.end()) + 1).unwrap_or(written);
                    let piece = if token.kind() == TokenKind::String { written } else { with_next };
                    lints.escapes(piece, token.start(), prefix.as_str().contains('b'));
                }
            }
            TokenKind::Int | TokenKind::Float | TokenKind::Complex
                if text[token.end().into()..].starts_with(char::is_alphabetic) =>
            {
                lints.warn(crate::diagnose::invalid_number(written), token);
            }
            _ => {}
        }
    }
    match parsed.syntax() {
        Mod::Module(module) => lints.visit_body(&module.body),
        Mod::Expression(expression) => lints.visit_expr(&expression.body),
    }
    lints.0
}

struct Lints(Vec<Failure>);

impl Lints {
    fn warn(&mut self, message: impl Into<String>, at: impl Ranged) {
        if self.0.len() < MAX_WARNINGS {
            self.0.push(*failure(ErrorKind::SyntaxError, message, at));
        }
    }

    fn escapes(&mut self, written: &str, start: TextSize, is_bytes: bool) {
        let mut characters = written.char_indices();
        while let Some((at, _)) = characters.find(|&(_, character)| character == '\\') {
            let Some((_, escape)) = characters.next() else { return };
            if !("\n\\'\"abfnrtvx01234567".contains(escape) || (!is_bytes && "uUN".contains(escape))) {
                let message = format!(
                    "\"\\{escape}\" is an invalid escape sequence. Such sequences will not work in the future. \
                     Did you mean \"\\\\{escape}\"? A raw string is also an option."
                );
                return self.warn(message, TextRange::at(start + TextSize::new(at as u32), 2.into()));
            }
        }
    }

    fn identity(&mut self, compare: &ast::ExprCompare) {
        let operands = [&*compare.left].into_iter().chain(&compare.comparators);
        for ((left, op), right) in operands.zip(&compare.ops).zip(&compare.comparators) {
            let is_value =
                |expr: &&Expr| is_constant(expr) && !matches!(type_of(expr), Some("bool" | "NoneType" | "ellipsis"));
            if let (CmpOp::Is | CmpOp::IsNot, Some(kind)) =
                (op, [left, right].into_iter().find(is_value).and_then(type_of))
            {
                let meant = if *op == CmpOp::Is { "==" } else { "!=" };
                return self.warn(format!("\"{op}\" with '{kind}' literal. Did you mean \"{meant}\"?"), compare);
            }
        }
    }

    fn subscript(&mut self, subscript: &ast::ExprSubscript) {
        match (type_of(&subscript.value), type_of(&subscript.slice)) {
            (None | Some("dict"), _) | (Some("str" | "bytes" | "tuple" | "list"), None | Some("int" | "bool")) => {}
            (Some(kind @ ("str" | "bytes" | "tuple" | "list")), Some(key)) => {
                self.warn(format!("{kind} indices must be integers or slices, not {key}; {MISSED_COMMA}"), subscript);
            }
            (Some(kind), _) => self.warn(format!("'{kind}' object is not subscriptable; {MISSED_COMMA}"), subscript),
        }
    }
}

const MISSED_COMMA: &str = "perhaps you missed a comma?";

fn is_constant(expr: &Expr) -> bool {
    expr.is_literal_expr() || expr.as_tuple_expr().is_some_and(|tuple| tuple.iter().all(Expr::is_literal_expr))
}

/// The type of an expression whose syntax decides it.
fn type_of(expr: &Expr) -> Option<&'static str> {
    Some(match expr {
        Expr::Tuple(_) => "tuple",
        Expr::List(_) | Expr::ListComp(_) => "list",
        Expr::Dict(_) | Expr::DictComp(_) => "dict",
        Expr::Set(_) | Expr::SetComp(_) => "set",
        Expr::Generator(_) => "generator",
        Expr::Lambda(_) => "function",
        Expr::StringLiteral(_) | Expr::FString(_) => "str",
        Expr::TString(_) => "string.templatelib.Template",
        Expr::BytesLiteral(_) => "bytes",
        Expr::NumberLiteral(number) => match number.value {
            Number::Int(_) => "int",
            Number::Float(_) => "float",
            Number::Complex { .. } => "complex",
        },
        Expr::BooleanLiteral(_) => "bool",
        Expr::NoneLiteral(_) => "NoneType",
        Expr::EllipsisLiteral(_) => "ellipsis",
        _ => return None,
    })
}

impl Visitor<'_> for Lints {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        if stmt.as_assert_stmt().and_then(|it| it.test.as_tuple_expr()).is_some_and(|tuple| !tuple.is_empty()) {
            self.warn("assertion is always true, perhaps remove parentheses?", stmt);
        }
        deeper(|| visitor::walk_stmt(self, stmt));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Compare(compare) => self.identity(compare),
            Expr::Subscript(subscript) if subscript.ctx.is_load() => self.subscript(subscript),
            Expr::Call(call) => {
                if let Some(kind) = type_of(&call.func).filter(|&kind| kind != "function") {
                    self.warn(format!("'{kind}' object is not callable; {MISSED_COMMA}"), &*call.func);
                }
            }
            _ => {}
        }
        deeper(|| visitor::walk_expr(self, expr));
    }
}

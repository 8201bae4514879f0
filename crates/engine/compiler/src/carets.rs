//! What a traceback needs to know of the syntax that it underlines.

use std::ops::Range;

use ruff_python_ast::{Expr, Mod, Stmt};
use ruff_text_size::Ranged;

use crate::Mode;
use crate::parse::parse_leniently;

fn inspect<T>(text: &str, mode: Mode, look: impl FnOnce(&Mod) -> Option<T>) -> Option<T> {
    parse_leniently(text, mode, |parsed| Ok(parsed.has_valid_syntax().then(|| look(parsed.syntax())).flatten())).ok()?
}

/// The first byte from `start` on that is not blank, a comment or a closing parenthesis.
fn next_token(text: &str, start: usize) -> Option<usize> {
    let mut in_comment = false;
    let found = text.bytes().skip(start).position(|byte| {
        in_comment = byte == b'#' || (in_comment && byte != b'\n');
        !(in_comment || byte.is_ascii_whitespace() || byte == b')' || byte == b'\\')
    });
    Some(start + found?)
}

/// The bytes of an expression that are marked `^` while the rest is marked `~`: its operator, or its brackets.
pub fn focus(expression: &str) -> Option<Range<usize>> {
    let text = format!("({expression}\n)");
    let range = inspect(&text, Mode::Eval, |tree| match &*tree.as_expression()?.body {
        Expr::BinOp(binary) => {
            let start = next_token(&text, binary.left.end().to_usize())?;
            // CPython takes a second character wherever it is neither blank nor part of the operand.
            let second = text.as_bytes().get(start + 1).filter(|_| start + 1 < binary.right.start().to_usize());
            Some(
                start
                    ..start
                        + 1
                        + usize::from(second.is_some_and(|it| !it.is_ascii_whitespace() && !b"\\#".contains(it))),
            )
        }
        Expr::Subscript(item) => Some(next_token(&text, item.value.end().to_usize())?..item.end().to_usize()),
        Expr::Call(call) => Some(call.arguments.start().to_usize()..call.end().to_usize()),
        _ => None,
    })?;
    Some(range.start - 1..range.end - 1)
}

/// Whether `part` is the call in `return f(...)` or `x = ...(...)`, which says nothing that the line does not.
pub fn is_whole_call(lines: &str, part: Range<usize>) -> bool {
    let call = inspect(lines, Mode::Module, |tree| match tree.as_module()?.body.first()? {
        Stmt::Return(it) => {
            it.value.as_ref()?.as_call_expr().filter(|call| call.func.is_name_expr()).map(Ranged::range)
        }
        Stmt::Assign(it) if matches!(it.targets[..], [Expr::Name(_)]) => it.value.as_call_expr().map(Ranged::range),
        _ => None,
    });
    call.is_some_and(|call| (call.start().to_usize()..call.end().to_usize()) == part)
}

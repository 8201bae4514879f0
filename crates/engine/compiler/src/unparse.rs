//! The strings that `from __future__ import annotations` stores.

use ruff_python_ast::{Expr, Operator};
use ruff_text_size::Ranged;

use crate::deeper;

/// The syntax of types is normalised as CPython does; any other expression is kept as written.
pub fn annotation(expr: &Expr, text: &str) -> String {
    let mut out = String::new();
    write(&mut out, expr, text);
    out
}

fn write(out: &mut String, expr: &Expr, text: &str) {
    let is_primary =
        |expr: &Expr| matches!(expr, Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_) | Expr::Call(_));
    let is_member = |expr: &Expr| is_primary(expr) || expr.is_literal_expr();
    let is_union = |expr: &Expr| matches!(expr, Expr::BinOp(it) if it.op == Operator::BitOr);
    deeper(|| match expr {
        Expr::Name(name) => out.push_str(&name.id),
        Expr::Attribute(it) if is_primary(&it.value) => {
            write(out, &it.value, text);
            out.extend([".", it.attr.as_str()]);
        }
        Expr::Subscript(it) if is_primary(&it.value) => {
            write(out, &it.value, text);
            match &*it.slice {
                Expr::Tuple(tuple) if !tuple.is_empty() => items(out, "[", &tuple.elts, true, "]", text),
                key => items(out, "[", std::slice::from_ref(key), false, "]", text),
            }
        }
        Expr::Call(it) if is_primary(&it.func) && !it.arguments.args.iter().any(Expr::is_generator_expr) => {
            write(out, &it.func, text);
            items(out, "(", &it.arguments.args, false, "", text);
            for (index, keyword) in it.arguments.keywords.iter().enumerate() {
                out.push_str(if index + it.arguments.args.len() > 0 { ", " } else { "" });
                out.extend(keyword.arg.as_ref().map_or(["**", ""], |name| [name.as_str(), "="]));
                write(out, &keyword.value, text);
            }
            out.push(')');
        }
        Expr::BinOp(it) if is_union(expr) && (is_member(&it.left) || is_union(&it.left)) && is_member(&it.right) => {
            write(out, &it.left, text);
            out.push_str(" | ");
            write(out, &it.right, text);
        }
        Expr::Starred(it) if is_primary(&it.value) => items(out, "*", std::slice::from_ref(&it.value), false, "", text),
        Expr::List(list) => items(out, "[", &list.elts, false, "]", text),
        Expr::Tuple(tuple) => items(out, "(", &tuple.elts, true, ")", text),
        Expr::StringLiteral(it)
            if !it.value.chars().any(|c| c.is_control() || matches!(c, '\'' | '\\' | '\u{fffd}')) =>
        {
            out.extend(["'", it.value.to_str(), "'"]);
        }
        _ => out.push_str(&text[expr.range()]),
    })
}

fn items(out: &mut String, open: &str, items: &[Expr], is_tuple: bool, close: &str, text: &str) {
    out.push_str(open);
    for (index, item) in items.iter().enumerate() {
        out.push_str(if index > 0 { ", " } else { "" });
        write(out, item, text);
    }
    out.extend([if is_tuple && items.len() == 1 { "," } else { "" }, close]);
}

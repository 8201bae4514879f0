//! Compiles a tree of `ast` nodes, by way of text that means the same.

use std::sync::Arc;

use montane_bytecode::{Const, Source, Span, Verified};
use montane_compiler::Options;

use super::compile::compile;
use crate::prelude::*;

/// Before the hexadecimal UTF-8 of a name that no text could spell. `_ast_source.py` writes it.
const ESCAPE: &str = "\u{1c2}name\u{1c2}";

pub fn compile_tree(vm: &mut Vm, tree: &Value, filename: &str, mode: &str, options: Options) -> PyResult<Verified> {
    let write = vm.import_attr("_ast_source", s!("source"))?;
    let written = vm.call(&write, &[tree.clone(), mode.into()])?;
    let [text, lines] = &vm.collect(&written)?[..] else { return Err(system_error!("a tree gave no source")) };
    let lines: Vec<u32> = (vm.collect(lines)?.iter())
        .map(|line| line.as_small_int().and_then(|line| line.try_into().ok()).unwrap_or(0))
        .collect();
    let text = vm.str(text)?;
    let mut unit = compile(vm, text.to_str()?, filename, options)?.into_unit();
    restore(&mut unit.code, &lines);
    // The text is not what the tree was parsed from, so none of it may be shown. No text at all would mean library code.
    unit.source = Arc::new(Source { filename: filename.into(), text: "\n".into(), hidden: false });
    Verified::module(unit).map_err(|error| system_error!("{error}"))
}

/// Gives code the tree's names, and for each line of the text the tree's line.
fn restore(code: &mut Arc<montane_bytecode::Code>, lines: &[u32]) {
    let code = Arc::make_mut(code);
    let original = |line: u32| lines.get(line.saturating_sub(1) as usize).copied().unwrap_or(line);
    code.first_line = original(code.first_line);
    code.spans.iter_mut().for_each(|span| *span = Span { line: original(span.line), ..Span::default() });
    let names = code.names.iter_mut().chain(&mut code.free_names).chain(code.locals.iter_mut().map(|it| &mut it.name));
    for name in names {
        if let Some(spelled) = unescaped(name) {
            *name = spelled.into();
        }
    }
    // A store to a namespace has the name as a constant.
    for constant in &mut code.consts {
        if let Const::Str(text) = constant
            && let Some(spelled) = str::from_utf8(text).ok().and_then(unescaped)
        {
            *text = spelled.into_bytes().into();
        }
    }
    code.children.iter_mut().for_each(|child| restore(child, lines));
}

fn unescaped(name: &str) -> Option<String> {
    let pairs = name.strip_prefix(ESCAPE)?.as_bytes().chunks(2);
    let bytes = pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}

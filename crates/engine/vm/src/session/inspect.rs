//! A look at a session's variables that runs none of its code.

use super::Session;
use crate::builtins::set::Set;
use crate::prelude::*;

const MAX_CHARS: usize = 200;
const MAX_DEPTH: usize = 3;

impl Session {
    /// Each global with a short `repr`, then each variable of the innermost frame if a feed is paused.
    pub fn variables(&mut self) -> Vec<(String, String)> {
        self.enter(|vm| {
            let globals = vm
                .roots
                .main
                .dict
                .table()
                .iter()
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect::<Vec<_>>();
            let locals = vm.frames().next().map(|frame| frame.variables()).unwrap_or_default();
            let named = globals.into_iter().filter_map(|(name, value)| Some((name.into_ref::<Str>().ok()?, value)));
            let is_visible = |(name, _): &(Ref<Str>, Value)| {
                !(name.as_bytes().starts_with(b"__") && name.as_bytes().ends_with(b"__"))
            };
            named.chain(locals).filter(is_visible).map(|(name, value)| (name.to_string(), short_repr(&value))).collect()
        })
    }
}

fn short_repr(value: &Value) -> String {
    let mut out = String::new();
    describe(&mut out, value, 0);
    if let Some((cut, _)) = out.char_indices().nth(MAX_CHARS) {
        out.replace_range(cut.., "...");
    }
    out
}

fn describe(out: &mut String, value: &Value, depth: usize) {
    let mut list = |brackets: [&str; 2], items: &mut dyn Iterator<Item = (Option<Value>, Value)>| {
        out.push_str(brackets[0]);
        for (index, (key, item)) in items.enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            if depth >= MAX_DEPTH || out.len() > 4 * MAX_CHARS {
                out.push_str("...");
                break;
            }
            if let Some(key) = key {
                describe(out, &key, depth + 1);
                out.push_str(": ");
            }
            describe(out, &item, depth + 1);
        }
        out.push_str(brackets[1]);
    };
    if let Some(items) = value.exact::<List>() {
        list(["[", "]"], &mut items.items().iter().map(|item| (None, item.clone())));
    } else if let Some(items) = value.exact::<Tuple>() {
        list(["(", if items.len() == 1 { ",)" } else { ")" }], &mut items.iter().map(|item| (None, item.clone())));
    } else if let Some(dict) = value.exact::<Dict>() {
        list(["{", "}"], &mut dict.table().iter().map(|(key, item)| (Some(key.clone()), item.clone())));
    } else if let Some(set) = value.exact::<Set>().filter(|set| !set.is_empty()) {
        list(["{", "}"], &mut set.table().keys().map(|item| (None, item.clone())));
    } else {
        out.push_str(&describe_atom(value));
    }
}

fn describe_atom(value: &Value) -> String {
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let mut out = Vec::new();
    if let Some(truth) = value.as_bool() {
        if truth { "True" } else { "False" }.to_owned()
    } else if let Some(int) = value.as_i64() {
        int.to_string()
    } else if let Some(float) = value.as_float() {
        montane_text::float::write_repr(&mut out, float);
        text(out)
    } else if let Some(string) = value.exact::<Str>() {
        montane_text::escape::write_str_repr(&mut out, &string.as_bytes()[..string.byte_offset(MAX_CHARS)]);
        text(out)
    } else if let Some(class) = value.downcast::<Type>() {
        format!("<class '{}'>", class.message_name())
    } else if let Some(function) = value.exact::<Function>() {
        format!("<function {}>", function.code().bytecode.qualname)
    } else if value.is_none() {
        "None".to_owned()
    } else {
        format!("<{} object>", value.type_name())
    }
}

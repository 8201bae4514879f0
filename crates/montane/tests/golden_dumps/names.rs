//! Everything that a dump can refer to by name or by number. Each line is a heading, a tab, and names.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use montane::types::OsFunction;
use montane_bytecode::{
    AwaitSource, BinaryOp, CodeKind, CompareOp, Const, ContextMethod, Conversion, FunctionPart, Instr, Scope, UnaryOp,
};
use montane_vm::__private::{ClassEntry, Embedded, MemberTable, Owner, inventory};
use montane_vm::prelude::{Class, ModuleDef};
use serde::de::DeserializeOwned;

pub fn classes() -> impl Iterator<Item = &'static Class> {
    inventory::iter::<ClassEntry>().map(|entry| entry.0)
}

pub fn variant_name(value: &impl Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

/// The variants of an enum, in the order of their numbers.
pub fn variants<T: DeserializeOwned + Debug>() -> impl Iterator<Item = String> {
    let decode = |number| postcard::from_bytes::<T>(&[&[number][..], &[0; 64]].concat()).ok();
    (0..0x80).map_while(decode).map(|variant| variant_name(&variant))
}

fn class_heading(class: &Class) -> String {
    let (name, payload) = (class.builtin_name().unwrap(), class.payload_class().builtin_name().unwrap());
    format!("class {name}: {payload}, {} members{}", class.member_count(), if class.has_dict() { ", dict" } else { "" })
}

fn declared() -> BTreeMap<String, BTreeSet<String>> {
    let mut lines: BTreeMap<_, _> = classes().map(|class| (class_heading(class), BTreeSet::new())).collect();
    for table in inventory::iter::<MemberTable>() {
        if let Owner::Class(class) = table.owner {
            let members = table.members.iter().map(|member| member.def.name.to_owned());
            lines.entry(class_heading(class)).or_default().extend(members);
        }
    }
    let mut add =
        |heading: String, names: &mut dyn Iterator<Item = String>| lines.entry(heading).or_default().extend(names);
    ModuleDef::all().for_each(|module| add(format!("module {}", module.name), &mut module.names().map(String::from)));
    for table in inventory::iter::<MemberTable>() {
        if let Owner::Module(module) = table.owner {
            let members = &mut table.members.iter().map(|member| member.def.name.to_owned());
            add(format!("natives of {}", module.name), members);
        }
    }
    let modules = Embedded::all().map(|module| module.name).chain(ModuleDef::all().map(|module| module.name));
    for module in modules {
        let feature = crate::FEATURES.iter().find(|feature| module.contains(*feature));
        let heading = feature.map_or("importable".to_owned(), |feature| format!("importable with {feature}"));
        add(heading, &mut std::iter::once(module.to_owned()));
    }
    macro_rules! enums {
        ($($name:ident),*) => {$(
            let numbered = &mut variants::<$name>().enumerate().map(|(number, name)| format!("{name}={number}"));
            add(format!("enum {}", stringify!($name)), numbered);
        )*};
    }
    enums!(AwaitSource, BinaryOp, CodeKind, CompareOp, Const, ContextMethod, Conversion, FunctionPart, Instr);
    enums!(OsFunction, Scope, UnaryOp);
    lines
}

pub fn current() -> String {
    let line = |(heading, names): (String, BTreeSet<String>)| {
        format!("{heading}\t{}", Vec::from_iter(names).join(" ")).trim_end().to_owned() + "\n"
    };
    declared().into_iter().map(line).collect()
}

/// What the text has and this build lacks.
pub fn gone(frozen: &str) -> Vec<String> {
    let declared = declared();
    let gone = |line: &str| {
        let (heading, names) = line.split_once('\t').unwrap_or((line, ""));
        let Some(known) = declared.get(heading) else { return vec![heading.to_owned()] };
        names
            .split_whitespace()
            .filter(|name| !known.contains(*name))
            .map(|name| format!("{heading}: {name}"))
            .collect()
    };
    frozen.lines().flat_map(gone).collect()
}

//! The types, opcodes and kinds of pause: those that there are, and those that a dump holds.

use std::collections::BTreeSet;

use montane::types::RequestKind;
use montane::{MontyRun, Packages, Session};
use montane_bytecode::Instr;
use montane_vm::prelude::Class;

use crate::names::{classes, variant_name, variants};

const PAUSES: [&str; 11] = [
    "with the code of a package",
    "cached program",
    "idle",
    "preempted",
    "function",
    "method",
    "os",
    "name",
    "attribute",
    "futures",
    "timed futures",
];

fn pause(session: &Session) -> &'static str {
    match session.pending_request().map(|request| &request.kind) {
        None if session.is_idle() => "idle",
        None => "preempted",
        Some(RequestKind::Function(call)) => call.object.map_or("function", |_| "method"),
        Some(RequestKind::Os(_)) => "os",
        Some(RequestKind::Lookup { object, .. }) => object.map_or("name", |_| "attribute"),
        Some(RequestKind::Futures { timeout, .. }) => timeout.map_or("futures", |_| "timed futures"),
    }
}

fn payload(class: &Class) -> &'static str {
    class.payload_class().builtin_name().unwrap()
}

fn labels<'a>(
    payloads: impl Iterator<Item = &'a str>,
    opcodes: impl Iterator<Item = String>,
    pauses: &[&str],
) -> BTreeSet<String> {
    let payloads = payloads.map(|name| format!("type {name}"));
    let opcodes = opcodes.map(|name| format!("opcode {name}"));
    payloads.chain(opcodes).chain(pauses.iter().map(|name| format!("pause {name}"))).collect()
}

pub fn wanted() -> BTreeSet<String> {
    labels(classes().map(payload), variants::<Instr>(), &PAUSES)
}

pub fn types_of(dump: &[u8], packages: Packages) -> BTreeSet<String> {
    labels(Session::contents(dump, packages).unwrap().classes.into_iter().map(payload), [].into_iter(), &[])
}

pub fn of(dump: &[u8]) -> BTreeSet<String> {
    if MontyRun::load(dump).is_ok() {
        return labels([].into_iter(), [].into_iter(), &["cached program"]);
    }
    let (contents, session) =
        (Session::contents(dump, crate::host::packages()).unwrap(), crate::host::load(dump).unwrap());
    let opcodes = contents.codes.iter().flat_map(|unit| &unit.code.instrs).map(variant_name);
    let needs_packages = Session::load(dump, crate::host::config()).is_err();
    let pauses: Vec<_> = [pause(&session)].into_iter().chain(needs_packages.then_some(PAUSES[0])).collect();
    labels(contents.classes.into_iter().map(payload), opcodes, &pauses)
}

//! `modules.txt` against what is linked.

use std::collections::BTreeSet;

use montane_stdlib as _;
use montane_vm::__private::Embedded;
use montane_vm::prelude::ModuleDef;

#[test]
fn the_native_modules_are_those_declared() {
    let lines = include_str!("../modules.txt").lines().filter_map(|line| line.split_once(' '));
    let declared = lines.filter(|(name, how)| *name != "#" && how.trim_start().starts_with("native"));
    let declared: BTreeSet<_> = declared.map(|(name, _)| name).collect();
    let linked: BTreeSet<_> = ModuleDef::all().map(|module| module.name).collect();
    assert_eq!(Vec::from_iter(declared.symmetric_difference(&linked)), [&""; 0]);
}

#[test]
fn every_embedded_module_is_found_and_valid() {
    assert!(Embedded::all().any(|module| module.name == "textwrap"));
    for module in Embedded::all() {
        assert!(montane_vm::is_bundled(module.name), "{}", module.name);
        assert_eq!(montane_bytecode::verify(module.unit()).err(), None, "{}", module.name);
    }
}

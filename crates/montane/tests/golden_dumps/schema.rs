//! `schema.txt` holds the layout of every version of every saved type. Lines are only ever added.

use std::collections::BTreeSet;

use montane_vm::__private::Schema;

fn current() -> BTreeSet<String> {
    let mut schema = Schema::of_sessions();
    schema.plain::<montane_driver::HostState>();
    schema.into_lines()
}

/// The lines that are not in the file yet. Those of the file must all still hold.
fn unrecorded() -> Vec<String> {
    let text = crate::read_record("schema.txt");
    let (recorded, current): (BTreeSet<_>, _) = (text.lines().map(String::from).collect(), current());
    let gone: Vec<_> = recorded.difference(&current).collect();
    let new: Vec<_> = current.difference(&recorded).cloned().collect();
    assert!(gone.is_empty(), "older dumps hold {gone:#?}\nbut this build has {new:#?}\nGive each type a new version.");
    new
}

#[test]
fn every_layout_is_recorded_and_none_has_changed() {
    let new = unrecorded();
    assert!(new.is_empty(), "schema.txt lacks {new:#?}\nRun `cargo test --test golden_dumps -- --ignored record`.");
}

#[test]
#[ignore = "writes a file"]
fn record() {
    if !unrecorded().is_empty() {
        let text: String = current().into_iter().map(|line| line + "\n").collect();
        crate::write_record("schema.txt", &text);
    }
}

//! A saved type can change, and older dumps of it still load.
//!
//! Three releases of one class stand side by side, under names of one length. To load a dump in another release, a
//! test renames the class in it.

use montane::types::{Feed, Progress};
use montane::{Hooks, LoadError, Session, SessionConfig};
use montane_vm::prelude::*;

#[derive(State)]
struct First {
    label: Value,
    cents: u32,
    obsolete: bool,
}

#[derive(State)]
#[state(version = 2, name = "Till-2")]
struct Second {
    label: Value,
    cents: u32,
    obsolete: bool,
    #[state(since = 2, default = 7)]
    drawer: u8,
}

#[derive(State)]
#[state(version = 3, name = "Till-3", refuse = Self::why_not)]
struct Third {
    label: Value,
    #[state(since = 3, was = u32)]
    cents: i64,
    #[state(until = 2)]
    obsolete: bool,
    #[state(since = 2, default = 7)]
    drawer: u8,
    #[state(since = 3)]
    notes: Vec<Value>,
}

impl Third {
    fn why_not(&self) -> Option<&str> {
        (self.drawer == 0).then_some("a till is open; close it first")
    }
}

module!(TILLS = ModuleDef::new("tills"));
class!(FIRST: First = ClassDef::new("Till-1"));
class!(SECOND: Second = ClassDef::new("Till-2"));
class!(THIRD: Third = ClassDef::new("Till-3"));

#[members(TILLS)]
impl Functions {
    fn first(label: Value) -> Ref<First> {
        Ref::new(First { label, cents: 300, obsolete: true })
    }

    fn second(label: Value) -> Ref<Second> {
        Ref::new(Second { label, cents: 400, obsolete: true, drawer: 2 })
    }

    fn third(label: Value, drawer: i32) -> Ref<Third> {
        Ref::new(Third { notes: vec![label.clone()], label, cents: -5, obsolete: true, drawer: drawer as u8 })
    }

    fn fields(till: &Ref<Third>) -> Ref<Tuple> {
        tuple![till.label.clone(), till.cents, till.obsolete, till.drawer, till.notes.clone()]
    }
}

fn feed(session: &mut Session, code: &str) -> String {
    match session.feed(Feed::new(code), &mut Hooks::default()) {
        Progress::Complete(value) => value.to_object().unwrap().as_str().unwrap_or_default().to_owned(),
        other => panic!("{other:?}"),
    }
}

fn session_with(till: &str) -> Session {
    let mut session = Session::new(SessionConfig::default());
    feed(&mut session, &format!("import tills\ntill = tills.{till}"));
    session
}

fn load_in_release(release: u8, till: &str) -> Result<Session, LoadError> {
    let mut dump = session_with(till).dump();
    for at in 0..dump.len() {
        if dump[at..].starts_with(b"Till-") {
            dump[at + 5] = b'0' + release;
        }
    }
    montane_vm::envelope::reseal(&mut dump);
    Session::load(&dump, SessionConfig::default())
}

#[test]
fn each_earlier_version_loads_with_its_fields_added_converted_and_retired() {
    for (till, loaded) in [
        ("first('a')", "('a', 300, True, 7, [])"),
        ("second('b')", "('b', 400, True, 2, [])"),
        ("third('c', 4)", "('c', -5, False, 4, ['c'])"),
    ] {
        let mut session = load_in_release(3, till).unwrap();
        assert_eq!(feed(&mut session, "repr(tills.fields(till))"), loaded);
        let mut again = Session::load(&session.dump(), SessionConfig::default()).unwrap();
        assert_eq!(feed(&mut again, "repr(tills.fields(till))"), loaded.replace("True", "False"));
    }
}

#[test]
fn a_later_version_is_refused_by_name() {
    for release in [1, 2] {
        let error = load_in_release(release, "third('c', 4)").err().unwrap().to_string();
        assert_eq!(error, format!("the dump holds version 3 of Till-{release}, which needs a newer montane"));
    }
}

#[test]
fn a_dump_gives_a_version_once_and_only_for_a_type_that_it_holds() {
    let dump = session_with("second(tills.second(tills.second(0)))").dump();
    let count = |entry: &[u8]| dump.windows(entry.len()).filter(|bytes| *bytes == entry).count();
    assert_eq!((count(b"Till-2\x02"), count(b"Till-3")), (1, 0));
}

#[test]
fn an_object_can_refuse_a_dump_and_the_session_goes_on() {
    let mut session = session_with("third('c', 0)");
    assert_eq!(
        session.try_dump().unwrap_err().to_string(),
        "the session cannot be dumped: a till is open; close it first"
    );
    feed(&mut session, "del till");
    assert!(session.try_dump().is_ok());
}

//! Dumps that try to slip something past the loader.

use montane::types::{Answer, Feed, Packed, Progress};
use montane::{Hooks, LoadError, ResourceLimits, Session, SessionConfig};
use montane_vm::envelope::reseal;

fn dump_of(code: &str) -> Vec<u8> {
    let mut session = Session::new(SessionConfig::default());
    assert!(!matches!(session.feed(Feed::new(code), &mut Hooks::default()), Progress::Failed(_)));
    session.dump()
}

/// Loads the dump of `code`, after `edit` has had the place where it names `class`.
fn forge(code: &str, class: &str, edit: impl FnOnce(&mut Vec<u8>, usize)) -> Result<Session, LoadError> {
    let (mut dump, shape) = (dump_of(code), [&[class.len() as u8], class.as_bytes(), &[0, 0]].concat());
    let at = dump.windows(shape.len()).position(|bytes| bytes == shape).unwrap();
    edit(&mut dump, at);
    reseal(&mut dump);
    Session::load(&dump, SessionConfig::default())
}

#[test]
fn an_object_that_the_collector_ignores_has_no_finalizer() {
    let loaded = forge("kept = [1j * len('a')]", "complex", |dump, at| dump[at + 1 + "complex".len()] = 2);
    assert_eq!(loaded.err(), Some(LoadError::Invalid("an object cannot have a finalizer".into())));
}

#[test]
fn a_paused_builtin_that_can_be_found_again_is_not_taken_apart() {
    let with_id = |dump: &mut Vec<u8>, at: usize| drop(dump.splice(at - 2..at - 2, [15, 16]));
    let mut session = forge("pause()", "@host.call", with_id).unwrap();
    let Progress::Failed(error) = session.resume(Answer::Return(Packed::NONE), &mut Hooks::default()) else { panic!() };
    assert_eq!(error.summary(), "SystemError: a paused operation is shared");
}

#[test]
fn what_libraries_hold_counts_against_the_loaders_limit() {
    let limits = ResourceLimits { max_memory: Some(1 << 20), ..ResourceLimits::default() };
    for code in [
        "import decimal\nbig = decimal.Decimal('7' * 9000)\nkept = [big.copy_negate() for _ in range(600)]",
        "import random\nkept = [random.Random(1) for _ in range(1000)]",
        "import csv\nkept = [csv.reader([], lineterminator='x' * 9999) for _ in range(300)]",
        "import _xml_events\nkept = _xml_events.Events(None)\nkept.feed('<a' + ' ' * 3_000_000, False, False)",
    ] {
        let loaded = Session::load(&dump_of(code), SessionConfig { limits, ..SessionConfig::default() });
        assert_eq!(loaded.err(), Some(LoadError::TooLarge), "{code}");
    }
}

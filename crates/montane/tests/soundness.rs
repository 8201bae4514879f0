//! What a module can do in safe Rust does not corrupt memory. A debug build poisons what it frees, so a stale read fails.
//! What must not compile is among the doctests of the prelude.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::Path;

use montane::types::{Feed, Progress};
use montane::{Hooks, MontyObject, Session, SessionConfig};
use montane_vm::builtins::exception::Exception;
use montane_vm::prelude::*;

thread_local! {
    static KEPT: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
    static BUFFER: RefCell<HeapVec<u64>> = const { RefCell::new(HeapVec::new()) };
    /// What the last `Drop` or `charge` below found in its peer.
    static SEEN: Cell<usize> = const { Cell::new(0) };
}

#[derive(State)]
struct Weighed {
    items: Ref<List>,
    #[state(charge = |this: &Self| { SEEN.set(this.items.len()); this.items.len() })]
    _memory: Charge,
}

#[derive(State)]
struct Scales(Vec<Weighed>);

/// Hides its list from the collector, and so may implement `Drop`.
#[derive(State)]
struct Peeker(#[state(skip)] Option<Ref<List>>);

impl Drop for Peeker {
    fn drop(&mut self) {
        SEEN.set(self.0.as_ref().map_or(0, |list| list.len()));
    }
}

module!(CARELESS = ModuleDef::new("careless"));
class!(SCALES: Scales = ClassDef::new("careless.Scales"));
// By the path that the first release's guide shows.
class!(SLIP(exc::VALUE_ERROR): Exception = exc::exception("careless.Slip"));
class!(PEEKER: Peeker = ClassDef::new("careless.Peeker"));

#[members(CARELESS)]
impl Functions {
    fn keep(#[rest] values: &[Value]) {
        KEPT.with_borrow_mut(|kept| kept.extend_from_slice(values));
    }

    fn keep_buffer() {
        BUFFER.set(HeapVec::with_capacity(4));
    }

    fn forget() {
        KEPT.take();
    }

    fn weigh(items: &Ref<List>) -> Ref<Scales> {
        Ref::new(Scales(vec![Weighed { items: items.clone(), _memory: Charge::default() }]))
    }

    fn peek(items: &Ref<List>) -> Ref<Peeker> {
        Ref::new(Peeker(Some(items.clone())))
    }
}

fn feed(session: &mut Session, code: &str) -> MontyObject {
    match session.feed(Feed::new(code), &mut Hooks::default()) {
        Progress::Complete(value) => value.to_object().unwrap(),
        other => panic!("{other:?}"),
    }
}

fn session_after(code: &str) -> Session {
    let mut session = Session::new(SessionConfig::default());
    feed(&mut session, &format!("from careless import *\n{code}"));
    session
}

const KEEP_ALL_KINDS: &str = "
import weakref
class Thing:
    def __del__(self): pass
thing, ring = Thing(), [1, 2, 3]
ring.append(ring)
keep('a' * 30, ring, 'b' * 3000, tuple(range(500)), thing, weakref.ref(thing), 7 ** 200, [[[str(n)] for n in range(99)]])
del thing, ring
";

/// Takes over whatever memory was given back.
const CHURN: &str =
    "import gc\nrows = [[str(n) * 9, (n, [n])] for n in range(3000)]\ngc.collect()\nsum(len(row[0]) for row in rows)";

#[test]
#[should_panic(expected = "only while its session runs")]
fn no_value_is_made_outside_a_session() {
    let _idle = session_after("");
    Str::new("made too late");
}

#[test]
#[should_panic(expected = "only while its session runs")]
fn no_buffer_is_made_outside_a_session() {
    HeapVec::<u8>::with_capacity(8);
}

#[test]
fn a_kept_value_outlives_its_session() {
    drop(session_after(KEEP_ALL_KINDS));
    drop(session_after(CHURN));
    let kept = KEPT.take();
    assert_eq!(kept[0].downcast::<Str>().unwrap().as_str(), Some(&*"a".repeat(30)));
    assert_eq!(kept[1].downcast::<List>().unwrap().get(2).unwrap().as_small_int(), Some(3));
    assert_eq!(kept[3].downcast::<Tuple>().unwrap()[499].as_small_int(), Some(499));
}

#[test]
fn a_kept_buffer_outlives_its_session() {
    drop(session_after("keep_buffer()"));
    BUFFER.with_borrow_mut(|buffer| buffer.extend([1, 2, 3, 4]));
    drop(session_after(CHURN));
    assert_eq!(BUFFER.take()[..], [1, 2, 3, 4]);
}

#[test]
fn a_kept_value_goes_back_to_its_own_session() {
    let expected = feed(&mut session_after(""), CHURN);
    let mut owner = session_after(KEEP_ALL_KINDS);
    let mut other = session_after("forget()");
    assert_eq!(feed(&mut other, CHURN), expected);
    drop(other);
    feed(&mut owner, KEEP_ALL_KINDS);
    KEPT.take();
    assert_eq!(feed(&mut owner, CHURN), expected);
}

#[test]
fn a_session_moves_between_threads() {
    let mut session = session_after("rows = [[n] for n in range(100)]");
    let moved = std::thread::spawn(move || (feed(&mut session, "rows.pop()[0]"), session));
    let (last, mut session) = moved.join().unwrap();
    assert_eq!((last, feed(&mut session, "len(rows)")), (99.into(), 99.into()));
}

#[test]
fn a_charge_sees_loaded_objects() {
    let dump = session_after("scales = weigh([0] * 41)").dump();
    Session::load(&dump, SessionConfig::default()).unwrap();
    assert_eq!(SEEN.get(), 41);
}

#[test]
fn drop_sees_a_whole_peer_when_the_session_ends() {
    drop(session_after("items = [0] * 17\nring = [peek(items)]\nring.append(ring)"));
    assert_eq!(SEEN.get(), 17);
}

/// The visibility of the VM's modules leaves only what is there for macros and for older modules.
#[test]
fn the_library_uses_the_prelude_alone() {
    fn check(path: &Path) {
        if path.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| check(&entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(path).unwrap().replace("montane_vm::prelude", "");
            assert!(!source.contains("montane_vm::"), "{} reaches past the prelude", path.display());
        }
    }
    let crates = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../library")).unwrap();
    crates.for_each(|entry| check(&entry.unwrap().path().join("src")));
}

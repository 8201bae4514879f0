//! What the connections of one session share.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use montane_vm::prelude::*;

use super::memory::Meter;
use super::vfs::Registered;
use super::{BlobHandle, Database, Run};
use crate::vfs::Files;

/// What an object held when it died. That can happen in the middle of a call to SQLite, so it may have to wait.
pub(super) enum Remains {
    Connection,
    Run(Rc<Run>),
    Blob(Rc<BlobHandle>),
}

#[derive(Default, State)]
#[state(name = "sqlite3.Engine")]
pub struct Engine {
    /// The state of SQL's `random()`, once it is seeded.
    random: Cell<Option<u64>>,
    /// The Unix time in milliseconds that a statement last saw.
    pub(super) last_time: Cell<i64>,
    #[state(skip)]
    pub(super) meter: Meter,
    #[state(skip)]
    pub(super) files: Files,
    #[state(skip)]
    pub(super) vfs: OnceCell<Registered>,
    /// How many frames are on the stack.
    #[state(skip)]
    pub(super) depth: Cell<u32>,
    /// The frozen connections that held locks, which they take again before any other runs.
    #[state(skip)]
    pub(super) lock_holders: RefCell<Vec<Weak<Database>>>,
    #[state(skip)]
    unreleased: RefCell<Vec<(Rc<Database>, Remains)>>,
}

impl Engine {
    pub fn seed(&self, vm: &mut Vm) {
        if self.random.get().is_none() {
            let mut seed = [0; 8];
            vm.host().entropy(&mut seed);
            self.random.set(Some(u64::from_le_bytes(seed)));
        }
    }

    /// SplitMix64
    pub(super) fn random(&self) -> u64 {
        let state = self.random.get().unwrap_or_default().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.random.set(Some(state));
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub(super) fn release(&self, database: Rc<Database>, remains: Remains) {
        self.unreleased.borrow_mut().push((database, remains));
        self.release_what_can_be();
    }

    pub(super) fn release_what_can_be(&self) {
        let next = || {
            let mut waiting = self.unreleased.borrow_mut();
            let is_free = |(database, _): &(Rc<Database>, _)| {
                database.can_be_entered() && (!database.shares_cache.get() || self.depth.get() == 0)
            };
            waiting.iter().rposition(is_free).map(|at| waiting.swap_remove(at))
        };
        while let Some((database, remains)) = next() {
            database.enter_without_host(|frame| match remains {
                Remains::Connection => frame.close(),
                Remains::Run(run) => run.finish(frame),
                Remains::Blob(blob) => drop(blob.close(frame)),
            });
        }
    }
}

//! Following a connection's transaction and savepoints.
//!
//! After a dump the databases hold what the transaction had made of them, beneath a new and empty transaction with the
//! same savepoints. To commit that is right as it is. To roll back to before the dump, each level also has patches that
//! undo what SQLite no longer knows of.

use montane_vm::prelude::*;

use super::Frame;
use crate::vfs::patch::Patch;

/// The statements that end a level or begin one with a name.
pub(super) enum Control {
    Commit,
    Savepoint(String),
    Release(String),
    RollbackTo(String),
}

/// For each database that needs it, by name: what turns SQLite's idea of a level's start into the true one.
#[derive(Clone, Default, State)]
#[state(name = "sqlite3.Undo")]
pub(super) struct Undo(pub Vec<(String, Patch)>);

impl Undo {
    pub fn apply(&self, schema: &str, image: &mut Vec<u8>) {
        self.0.iter().filter(|(name, _)| name == schema).for_each(|(_, patch)| patch.apply(image));
    }
}

#[derive(Default, State)]
#[state(name = "sqlite3.Level")]
pub(super) struct Level {
    /// That of the savepoint. The first level is the transaction itself.
    pub name: String,
    pub undo: Undo,
    #[state(charge = Self::bytes)]
    pub memory: Charge,
}

impl Level {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), undo: Undo::default(), memory: Charge::new(name.len() + size_of::<Self>()) }
    }

    pub fn bytes(&self) -> usize {
        self.name.len() + self.undo.0.iter().map(|(_, patch)| patch.bytes()).sum::<usize>()
    }
}

#[derive(Default, State)]
#[state(name = "sqlite3.Transaction")]
pub(super) struct Transaction {
    pub levels: Vec<Level>,
    /// A savepoint began it, and so releasing that one commits.
    pub is_implicit: bool,
}

impl Transaction {
    fn find(&self, name: &str) -> Option<usize> {
        self.levels.iter().rposition(|level| level.name.eq_ignore_ascii_case(name)).filter(|&at| at > 0)
    }
}

impl Frame<'_> {
    /// Takes the first step of a statement, and notes what it does to the transaction.
    pub(super) fn controlling(&self, control: Option<&Control>, step: impl FnOnce() -> PyResult<()>) -> PyResult<()> {
        let Some(control) = control else { return step() };
        self.is_committing.set(matches!(control, Control::Commit | Control::Release(_)));
        let stepped = step();
        self.is_committing.set(false);
        stepped?;
        let transaction = &mut *self.db.transaction.borrow_mut();
        match control {
            _ if self.db.is_autocommit() => transaction.levels.clear(),
            Control::Commit => {}
            Control::Savepoint(name) => {
                if transaction.levels.is_empty() {
                    *transaction = Transaction { levels: vec![Level::default()], is_implicit: true };
                }
                transaction.levels.push(Level::named(name));
            }
            Control::Release(name) => transaction.find(name).into_iter().for_each(|at| transaction.levels.truncate(at)),
            Control::RollbackTo(name) => transaction.find(name).into_iter().for_each(|at| {
                transaction.levels.truncate(at + 1);
                self.note_rollback(transaction.levels[at].undo.clone());
            }),
        }
        Ok(())
    }

    fn note_rollback(&self, undo: Undo) {
        self.db.writes.set(self.db.writes.get().wrapping_add(1));
        if !undo.0.is_empty() {
            self.db.unfinished_rollback.replace(Some(undo));
        }
    }

    /// Notes a transaction that has begun, or has ended without a commit, whatever the cause.
    pub(super) fn settle_transaction(&self) -> PyResult<()> {
        let has_levels = !self.db.transaction.borrow().levels.is_empty();
        match (self.db.is_autocommit(), has_levels) {
            (false, false) => {
                drop(self.db.transaction.replace(Transaction { levels: vec![Level::default()], is_implicit: false }))
            }
            (true, true) => self.note_rollback(self.db.transaction.take().levels.swap_remove(0).undo),
            _ => {}
        }
        let undo = self.db.unfinished_rollback.borrow_mut().take_if(|_| self.db.depth.get() == 1);
        undo.map_or(Ok(()), |undo| self.complete_rollback(&undo))
    }
}

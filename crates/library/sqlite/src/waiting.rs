//! Waiting for a lock that another thread holds. SQLite gives up at once, and the work is tried again after a sleep.

use std::time::Duration;

use montane_vm::prelude::*;

use crate::connection::Connection;
use crate::cursor::Cursor;
use crate::errors;

const NAP: Duration = Duration::from_millis(5);

#[derive(Default, State)]
#[state(name = "sqlite3.Patience")]
pub struct Patience {
    naps: u32,
    is_napping: bool,
}

impl Patience {
    /// Call it before each attempt.
    pub fn nap(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<()> {
        if self.is_napping {
            cx.wait(vm, |vm| vm.start_thread_sleep(NAP, false))?;
            self.is_napping = false;
        }
        Ok(())
    }

    /// Whether to try again. With one thread, nothing could release the lock meanwhile.
    pub fn persists(&mut self, vm: &Vm, connection: &Connection, outcome: &PyResult<()>) -> bool {
        self.is_napping = outcome.as_ref().is_err_and(|error| errors::code_of(error) == libsqlite3_sys::SQLITE_BUSY)
            && vm.has_other_threads()
            && (NAP * self.naps).as_secs_f64() < connection.timeout.get();
        self.naps = if self.is_napping { self.naps.saturating_add(1) } else { 0 };
        self.is_napping
    }
}

#[derive(State)]
#[state(name = "sqlite3.Work")]
pub enum Work {
    Statement {
        cursor: Ref<Cursor>,
        sql: Ref<Str>,
        parameters: Option<Value>,
    },
    Script {
        cursor: Ref<Cursor>,
        script: Ref<Str>,
        bytes_done: usize,
    },
    Commit,
    /// The commit at the end of a `with` block.
    Exit,
}

#[derive(State)]
#[state(name = "sqlite3.Attempts")]
struct Attempts {
    connection: Ref<Connection>,
    work: Work,
    patience: Patience,
}

resumable!(Attempts, "sqlite3.attempts");

impl Work {
    pub fn start(self, vm: &mut Vm, connection: Ref<Connection>) -> Step {
        vm.run(Attempts { connection, work: self, patience: Patience::default() })
    }

    fn attempt(&mut self, vm: &mut Vm, connection: &Connection) -> PyResult<()> {
        match self {
            Self::Statement { cursor, sql, parameters } => cursor.execute(vm, sql, parameters.as_ref()),
            Self::Script { cursor, script, bytes_done } => cursor.execute_script(vm, script.to_str()?, bytes_done),
            Self::Commit | Self::Exit => connection.end_transaction(vm, "COMMIT"),
        }
    }
}

impl Routine for Attempts {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let outcome = loop {
            self.patience.nap(vm, cx)?;
            let outcome = self.work.attempt(vm, &self.connection);
            if !self.patience.persists(vm, &self.connection, &outcome) {
                break outcome;
            }
        };
        if let (Work::Exit, Err(failure)) = (&self.work, &outcome) {
            let rolled_back = self.connection.end_transaction(vm, "ROLLBACK");
            rolled_back.inspect_err(|error| error.exception().context.set(Some(failure.exception().clone())))?;
        }
        outcome?;
        Ok(match &self.work {
            Work::Statement { cursor, .. } | Work::Script { cursor, .. } => cursor.into(),
            Work::Commit => Value::none(),
            Work::Exit => false.into(),
        })
    }
}

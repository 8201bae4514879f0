//! `_sqlite3`, on SQLite itself. `docs/sqlite.md` says what a program can count on.
//!
//! The classes are in this folder. `native` is the only code that calls SQLite, and `vfs` turns its files into OS
//! calls.

mod arguments;
mod blob;
mod connection;
mod constants;
mod convert;
mod cursor;
mod datum;
mod errors;
mod hooks;
mod native;
mod row;
mod vfs;
mod waiting;

use std::cell::Cell;
use std::rc::Rc;

use montane_vm::prelude::*;

embedded_python!();

module!(SQLITE = ModuleDef::new("_sqlite3").doc("The native part of sqlite3."));

/// The module's state in one session.
#[derive(State)]
#[state(name = "sqlite3.Settings")]
struct Settings {
    engine: Rc<native::Engine>,
    adapters: Ref<Dict>,
    converters: Ref<Dict>,
    /// A type that SQLite takes as it is has an adapter.
    adapts_plain_types: Cell<bool>,
    reports_callback_errors: Cell<bool>,
}

class!(SETTINGS: Settings = ClassDef::new("_sqlite3.Settings").hidden());

impl Default for Settings {
    fn default() -> Self {
        Self {
            engine: Rc::default(),
            adapters: Dict::empty(),
            converters: Dict::empty(),
            adapts_plain_types: Cell::new(false),
            reports_callback_errors: Cell::new(false),
        }
    }
}

#[members(SQLITE)]
impl Functions {
    /// Open a connection to the SQLite database file 'database', or to one in memory for ':memory:'.
    fn connect(vm: &mut Vm, args: Args<'_>) -> Step {
        arguments::warn_of_positional(vm, "sqlite3.connect", args)?;
        let factory = args.positional().get(5).or_else(|| args.keywords().get("factory"));
        vm.start_call_with(factory.unwrap_or(connection::CONNECTION.as_value()), args)
    }

    /// Checks if a string contains a complete SQL statement.
    fn complete_statement(vm: &mut Vm, #[named] statement: arguments::Name<'_>) -> PyResult<bool> {
        vm.charge_items(statement.0.len()).map(|()| native::is_complete(statement.0))
    }

    /// Enable or disable callback functions throwing errors to stderr.
    fn enable_callback_tracebacks(vm: &mut Vm, enable: i32) {
        vm.state::<Settings>().reports_callback_errors.set(enable != 0);
    }

    #[constant]
    fn sqlite_version() -> String {
        native::version()
    }

    /// Threads may share connections and cursors.
    #[constant]
    fn threadsafety() -> i64 {
        3
    }
}

//! `sqlite3.Connection`: opening, closing and transactions. Its functions and hooks are in `hooks`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use montane_vm::prelude::*;

use crate::arguments::{Name, bind, warn_of_positional};
use crate::constants::LEGACY_TRANSACTION_CONTROL;
use crate::convert::to_int;
use crate::cursor::{CURSOR, Cursor};
use crate::errors::{self, NOT_SUPPORTED_ERROR, OPERATIONAL_ERROR, PROGRAMMING_ERROR};
use crate::native::{Callbacks, Database, Frame, Link, Rows};
use crate::waiting::Work;
use crate::{SQLITE, Settings};

const ISOLATION_LEVELS: [&str; 4] = ["", "DEFERRED", "IMMEDIATE", "EXCLUSIVE"];

#[derive(State)]
#[state(name = "sqlite3.Connection", check = Self::rejoin, refuse = Self::freeze)]
pub struct Connection {
    /// `None` until `__init__` has succeeded.
    link: RefCell<Option<Link>>,
    pub settings: Ref<Settings>,
    pub callbacks: Callbacks,
    /// An index of [`ISOLATION_LEVELS`].
    isolation_level: Cell<Option<u8>>,
    /// `None` leaves transactions to the isolation level.
    autocommit: Cell<Option<bool>>,
    pub detect_types: Cell<i32>,
    /// The only thread that may use it.
    owner: Cell<Option<u64>>,
    /// How many seconds it waits for another thread's lock.
    pub timeout: Cell<f64>,
    row_factory: Slot,
    pub text_factory: Slot,
}

class!(pub CONNECTION: Connection = ClassDef::new("sqlite3.Connection").hidden().subclassable());

class!(STATEMENT(OBJECT): Object = ClassDef::new("sqlite3.Statement").hidden());

/// The value of an attribute that cannot be deleted.
pub fn kept(value: Given<Value>, name: &str) -> PyResult<Value> {
    value.0.ok_or_else(|| attribute_error!("cannot delete {name} attribute"))
}

fn isolation_level_of(value: &Value) -> PyResult<Option<u8>> {
    if value.is_none() {
        return Ok(None);
    }
    let text = value.downcast::<Str>().ok_or_else(|| type_error!("isolation_level must be str or None"))?.to_str()?;
    match ISOLATION_LEVELS.iter().position(|level| level.eq_ignore_ascii_case(text)) {
        Some(index) => Ok(Some(index as u8)),
        None if text.contains('\0') => Err(value_error!("embedded null character")),
        None => Err(value_error!("isolation_level string must be '', 'DEFERRED', 'IMMEDIATE', or 'EXCLUSIVE'")),
    }
}

fn autocommit_of(value: &Value) -> PyResult<Option<bool>> {
    if value.as_bool().is_none() && value.as_small_int() != Some(LEGACY_TRANSACTION_CONTROL) {
        return Err(value_error!("autocommit must be True, False, or sqlite3.LEGACY_TRANSACTION_CONTROL"));
    }
    Ok(value.as_bool())
}

fn file_name(vm: &mut Vm, path: &Value) -> PyResult<Vec<u8>> {
    let name = match path.exact::<Str>().and_then(|text| text.as_str()) {
        Some(text) => text.as_bytes().to_vec(),
        None => {
            let encode = vm.import_attr("os", s!("fsencode"))?;
            let encoded = vm.call(&encode, std::slice::from_ref(path))?;
            Buffer::require(vm, &encoded)?.to_vec()
        }
    };
    vm.charge_items(name.len())?;
    if name.contains(&0) { Err(value_error!("embedded null byte")) } else { Ok(name) }
}

impl Connection {
    fn link(&self) -> Option<Rc<Database>> {
        self.link.borrow().as_ref().map(|link| link.0.clone())
    }

    pub fn rejoined(&self) -> Option<Rc<Database>> {
        self.link().inspect(|db| db.join(&self.settings.engine))
    }

    fn rejoin(&self) -> bool {
        self.rejoined();
        self.isolation_level.get().is_none_or(|index| usize::from(index) < ISOLATION_LEVELS.len())
    }

    pub fn freeze(&self) -> Option<&'static str> {
        self.link()?.freeze()
    }

    pub fn check_thread(&self, vm: &mut Vm) -> PyResult<()> {
        match (self.owner.get(), vm.thread_ident()) {
            (Some(owner), current) if owner != current => Err(error!(
                PROGRAMMING_ERROR,
                "SQLite objects created in a thread can only be used in that same thread. The object was created in thread \
                 id {owner} and this is thread id {current}."
            )),
            _ => Ok(()),
        }
    }

    fn initialised(&self) -> PyResult<Rc<Database>> {
        self.link().ok_or_else(|| error!(PROGRAMMING_ERROR, "Base Connection.__init__ not called."))
    }

    fn open_database(&self) -> PyResult<Rc<Database>> {
        self.initialised().and_then(|db| if db.is_open() { Ok(db) } else { Err(errors::closed()) })
    }

    /// The connection, if it is open and this thread may use it.
    pub fn database(&self, vm: &mut Vm) -> PyResult<Rc<Database>> {
        self.check_thread(vm).and_then(|()| self.open_database())
    }

    pub fn enter<T>(&self, vm: &mut Vm, action: impl FnOnce(&Frame<'_>) -> PyResult<T>) -> PyResult<T> {
        let db = self.database(vm)?;
        if db.is_idle() {
            self.callbacks.sweep();
        }
        db.enter(vm, Some(&self.callbacks), action)
    }

    pub fn enter_as_it_is<T>(&self, vm: &mut Vm, action: impl FnOnce(&Frame<'_>) -> PyResult<T>) -> PyResult<T> {
        self.initialised()?.enter_as_it_is(vm, Some(&self.callbacks), action)
    }

    pub fn begin_implicitly(&self, frame: &Frame<'_>) -> PyResult<()> {
        match (self.autocommit.get(), self.isolation_level.get()) {
            (None, Some(level)) if frame.db.is_autocommit() => {
                frame.execute(&format!("BEGIN {}", ISOLATION_LEVELS[usize::from(level)]))
            }
            _ => Ok(()),
        }
    }

    pub fn commit_implicitly(&self, frame: &Frame<'_>) -> PyResult<()> {
        if self.autocommit.get().is_none() && !frame.db.is_autocommit() { frame.execute("COMMIT") } else { Ok(()) }
    }

    /// `sql` is `COMMIT` or `ROLLBACK`.
    pub fn end_transaction(&self, vm: &mut Vm, sql: &str) -> PyResult<()> {
        match (self.database(vm)?.is_autocommit(), self.autocommit.get()) {
            (false, None) => self.enter(vm, |frame| frame.execute(sql)),
            (_, Some(false)) => self.enter(vm, |frame| frame.execute(sql).and_then(|()| frame.execute("BEGIN"))),
            _ => Ok(()),
        }
    }

    fn close(&self, vm: &mut Vm) -> PyResult<()> {
        let Some(db) = self.link().filter(|db| db.is_open()) else { return Ok(()) };
        if db.is_running() {
            return Err(error!(
                PROGRAMMING_ERROR,
                "Cannot close the database connection from within a callback function."
            ));
        }
        let rolled_back = match self.autocommit.get() == Some(false) && !self.callbacks.trace.get().is_none() {
            // Closing rolls back in any case, but CPython's trace shows it.
            true if !db.is_autocommit() => self.enter(vm, |frame| frame.execute("ROLLBACK")),
            _ => Ok(()),
        };
        self.enter_as_it_is(vm, |frame| {
            frame.close();
            Ok(())
        })?;
        self.callbacks.clear();
        rolled_back
    }

    fn open(&self, vm: &mut Vm, name: &[u8]) -> PyResult<()> {
        self.close(vm)?;
        self.link.take();
        self.settings.engine.start(vm)?;
        vm.charge(2000)?;
        let link = Link(Database::new(&self.settings.engine));
        link.0.enter_as_it_is(vm, None, |frame| frame.open(name))?;
        self.link.replace(Some(link));
        Ok(())
    }

    fn new_cursor(this: &Ref<Self>, vm: &mut Vm, factory: Option<&Value>) -> PyResult<Ref<Cursor>> {
        this.database(vm)?;
        let cursor = match factory.filter(|factory| !factory.is(CURSOR.as_value())) {
            None => Cursor::of(this),
            Some(factory) => (vm.call(factory, &[this.into()])?.into_ref())
                .map_err(|made| type_error!("factory must return a cursor, not {}", made.type_name()))?,
        };
        if !this.row_factory.get().is_none() {
            cursor.row_factory.set(this.row_factory.get());
        }
        Ok(cursor)
    }
}

#[members(SQLITE)]
impl Exported {
    #[constant]
    fn Connection() -> &'static Class {
        &CONNECTION
    }
}

#[members(CONNECTION)]
impl ConnectionMembers {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Connection>> {
        let connection = Connection {
            link: RefCell::default(),
            settings: vm.state(),
            callbacks: Callbacks::default(),
            isolation_level: Cell::default(),
            autocommit: Cell::default(),
            detect_types: Cell::default(),
            owner: Cell::default(),
            timeout: Cell::default(),
            row_factory: Slot::default(),
            text_factory: Slot::default(),
        };
        Ref::with_class(cls, connection).inspect(|this| this.as_value().set_needs_finalizing(true))
    }

    fn __init__(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<()> {
        warn_of_positional(vm, "_sqlite3.Connection", args)?;
        let names = [
            "database",
            "timeout",
            "detect_types",
            "isolation_level",
            "check_same_thread",
            "factory",
            "cached_statements",
            "uri",
            "autocommit",
        ];
        let [database, timeout, detect_types, level, same_thread, _, cached, _, autocommit] =
            bind("Connection", args, names, 1, 8)?;
        let name = file_name(vm, &database.cloned().unwrap_or_default())?;
        let timeout = timeout.map_or(Ok(5.0), |timeout| vm.to_f64(timeout))?;
        let detect_types = detect_types.map_or(Ok(0), |kinds| to_int(vm, kinds))?;
        let (level, autocommit) =
            (level.map_or(Ok(Some(0)), isolation_level_of)?, autocommit.map_or(Ok(None), autocommit_of)?);
        let is_confined = same_thread.map_or(Ok(true), |flag| vm.truth(flag))?;
        cached.map(|count| to_int(vm, count)).transpose()?;
        this.open(vm, &name)?;
        this.isolation_level.set(level);
        this.autocommit.set(autocommit);
        this.detect_types.set(detect_types);
        this.timeout.set(timeout);
        this.owner.set(is_confined.then(|| vm.thread_ident()));
        this.row_factory.set(Value::none());
        this.text_factory.set(STR.to_value());
        if autocommit == Some(false) { this.enter(vm, |frame| frame.execute("BEGIN")) } else { Ok(()) }
    }

    fn __del__(vm: &mut Vm, this: &Ref<Connection>) -> PyResult<()> {
        if this.open_database().is_err() {
            return Ok(());
        }
        this.owner.set(None);
        this.close(vm)?;
        // The warning is ignored unless a filter says otherwise, and there is none before this import.
        if vm.modules().get_name(s!("warnings")).is_some() {
            let message = format!("unclosed database in {}", vm.repr(this.as_value())?);
            vm.warn(&exc::RESOURCE_WARNING, &message)?;
        }
        Ok(())
    }

    /// Close the database connection. Any pending transaction is not committed implicitly.
    fn close(vm: &mut Vm, this: &Ref<Connection>) -> PyResult<()> {
        this.check_thread(vm).and_then(|()| this.initialised()).and_then(|_| this.close(vm))
    }

    /// Return a cursor for the connection.
    fn cursor(vm: &mut Vm, this: &Ref<Connection>, #[named] factory: Given<&Value>) -> PyResult<Ref<Cursor>> {
        Connection::new_cursor(this, vm, factory.0)
    }

    /// Executes an SQL statement.
    fn execute(vm: &mut Vm, this: &Ref<Connection>, sql: &Ref<Str>, parameters: Given<Value>) -> Step {
        let cursor = Connection::new_cursor(this, vm, None)?;
        Work::Statement { cursor, sql: sql.clone(), parameters: parameters.0 }.start(vm, this.clone())
    }

    /// Repeatedly executes an SQL statement.
    fn executemany(vm: &mut Vm, this: &Ref<Connection>, sql: &Ref<Str>, parameters: &Value) -> Step {
        let cursor = Connection::new_cursor(this, vm, None)?;
        Cursor::start_many(vm, &cursor, sql, parameters)
    }

    /// Executes multiple SQL statements at once.
    fn executescript(vm: &mut Vm, this: &Ref<Connection>, sql_script: &Ref<Str>) -> Step {
        let cursor = Connection::new_cursor(this, vm, None)?;
        Work::Script { cursor, script: sql_script.clone(), bytes_done: 0 }.start(vm, this.clone())
    }

    /// Checks that an SQL statement compiles.
    fn __call__(vm: &mut Vm, this: &Ref<Connection>, args: Args<'_>) -> PyResult<Ref<Object>> {
        this.database(vm)?;
        let sql = args.values().first().and_then(Value::downcast::<Str>).filter(|_| args.values().len() == 1);
        let sql =
            sql.ok_or_else(|| type_error!("sqlite3.Connection() takes one argument, which must be str"))?.to_str()?;
        this.enter(vm, |frame| Rows::default().0.prepare(frame, sql))?;
        Ref::with_class(&STATEMENT, Object)
    }

    /// Commit any pending transaction to the database.
    fn commit(vm: &mut Vm, this: &Ref<Connection>) -> Step {
        Work::Commit.start(vm, this.clone())
    }

    /// Roll back to the start of any pending transaction.
    fn rollback(vm: &mut Vm, this: &Ref<Connection>) -> PyResult<()> {
        this.end_transaction(vm, "ROLLBACK")
    }

    fn __enter__(this: &Ref<Connection>) -> PyResult<Value> {
        this.open_database().map(|_| this.into())
    }

    /// Commits, or rolls back after an exception or a commit that fails.
    fn __exit__(vm: &mut Vm, this: &Ref<Connection>, r#type: &Value, value: &Value, traceback: &Value) -> Step {
        if r#type.is_none() && value.is_none() && traceback.is_none() {
            return Work::Exit.start(vm, this.clone());
        }
        this.end_transaction(vm, "ROLLBACK").map(|()| Flow::ready(false))
    }

    /// Abort any pending database operation.
    fn interrupt(this: &Ref<Connection>) -> PyResult<()> {
        this.open_database().map(|db| db.interrupt())
    }

    /// Returns iterator to the dump of the database in an SQL text format.
    fn iterdump(vm: &mut Vm, this: &Ref<Connection>, #[keyword] filter: Option<Value>) -> Step {
        this.open_database()?;
        let dump = vm.import_attr("sqlite3.dump", s!("_iterdump"))?;
        vm.start_call_with(
            &dump,
            Args::with_keywords(&[this.into(), filter.into()], std::slice::from_ref(s!("filter"))),
        )
    }

    /// Makes a backup of the database.
    fn backup(
        vm: &mut Vm,
        this: &Ref<Connection>,
        #[named] target: &Ref<Connection>,
        #[keyword]
        #[default(-1)]
        pages: i32,
        #[keyword] progress: Option<&Value>,
        #[keyword]
        #[default(Name("main"))]
        name: Name<'_>,
        #[keyword]
        #[default(0.25)]
        _sleep: f64,
    ) -> PyResult<()> {
        let destination = this.database(vm).and_then(|_| target.open_database())?;
        if this.is(target) {
            return Err(value_error!("target cannot be the same connection instance"));
        }
        if progress.is_some_and(|progress| !vm.is_callable(progress)) {
            return Err(type_error!("progress argument must be a callable"));
        }
        if !destination.is_autocommit() {
            return Err(error!(OPERATIONAL_ERROR, "destination database is in use"));
        }
        let report = |vm: &mut Vm, step: [i32; 3]| {
            progress.iter().try_for_each(|it| vm.call(it, &step.map(Value::from)).map(drop))
        };
        this.enter(vm, |frame| frame.back_up(name.0, &destination, if pages == 0 { -1 } else { pages }, report))
    }

    /// Serialize a database into a byte string.
    fn serialize(
        vm: &mut Vm,
        this: &Ref<Connection>,
        #[keyword]
        #[default(Name("main"))]
        name: Name<'_>,
    ) -> PyResult<Ref<Bytes>> {
        this.enter(vm, |frame| frame.serialize(name.0, Bytes::new))
    }

    /// Load a serialized database, in memory, in the place of the database 'name'.
    fn deserialize(
        vm: &mut Vm,
        this: &Ref<Connection>,
        data: Buffer<'_>,
        #[keyword]
        #[default(Name("main"))]
        name: Name<'_>,
    ) -> PyResult<()> {
        vm.charge_bytes(data.len())?;
        this.enter(vm, |frame| frame.deserialize(name.0, &data))
    }

    /// Set connection run-time limits, and return the one before.
    fn setlimit(vm: &mut Vm, this: &Ref<Connection>, category: i32, limit: i32) -> PyResult<i32> {
        this.enter(vm, |frame| frame.limit(category, limit))
    }

    /// Get connection run-time limits.
    fn getlimit(vm: &mut Vm, this: &Ref<Connection>, category: i32) -> PyResult<i32> {
        Self::setlimit(vm, this, category, -1)
    }

    /// Set a boolean connection configuration option.
    fn setconfig(vm: &mut Vm, this: &Ref<Connection>, op: i32, #[default(true)] enable: bool) -> PyResult<()> {
        this.enter(vm, |frame| frame.configure(op, Some(enable))).map(drop)
    }

    /// Query a boolean connection configuration option.
    fn getconfig(vm: &mut Vm, this: &Ref<Connection>, op: i32) -> PyResult<bool> {
        this.enter(vm, |frame| frame.configure(op, None))
    }

    /// Extensions cannot be loaded in this sandbox.
    fn enable_load_extension(vm: &mut Vm, this: &Ref<Connection>, enable: bool) -> PyResult<()> {
        Self::setconfig(vm, this, libsqlite3_sys::SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, enable)
    }

    /// Extensions cannot be loaded in this sandbox.
    fn load_extension(_this: &Ref<Connection>, _args: Args<'_>) -> PyResult<()> {
        Err(error!(NOT_SUPPORTED_ERROR, "SQLite extensions cannot be loaded in this sandbox"))
    }

    #[getter]
    fn total_changes(this: &Ref<Connection>) -> PyResult<i64> {
        this.open_database().map(|db| db.total_changes())
    }

    #[getter]
    fn in_transaction(this: &Ref<Connection>) -> PyResult<bool> {
        this.open_database().map(|db| !db.is_autocommit())
    }

    #[getter]
    fn isolation_level(this: &Ref<Connection>) -> PyResult<Option<&'static str>> {
        this.open_database().map(|_| this.isolation_level.get().map(|index| ISOLATION_LEVELS[usize::from(index)]))
    }

    #[setter]
    fn set_isolation_level(vm: &mut Vm, this: &Ref<Connection>, value: Given<Value>) -> PyResult<()> {
        let level = isolation_level_of(&value.0.ok_or_else(|| attribute_error!("cannot delete attribute"))?)?;
        this.isolation_level.set(level);
        if level.is_none() { this.end_transaction(vm, "COMMIT") } else { Ok(()) }
    }

    #[getter]
    fn autocommit(vm: &mut Vm, this: &Ref<Connection>) -> PyResult<Value> {
        this.database(vm).map(|_| this.autocommit.get().map_or(LEGACY_TRANSACTION_CONTROL.into(), Value::from))
    }

    #[setter]
    fn set_autocommit(vm: &mut Vm, this: &Ref<Connection>, value: Given<Value>) -> PyResult<()> {
        let autocommit = autocommit_of(&kept(value, "autocommit")?)?;
        this.autocommit.set(autocommit);
        match (autocommit, this.database(vm)?.is_autocommit()) {
            (Some(true), false) => this.enter(vm, |frame| frame.execute("COMMIT")),
            (Some(false), true) => this.enter(vm, |frame| frame.execute("BEGIN")),
            _ => Ok(()),
        }
    }

    #[getter]
    fn row_factory(this: &Ref<Connection>) -> Value {
        this.row_factory.get()
    }

    #[setter]
    fn set_row_factory(this: &Ref<Connection>, value: Given<Value>) -> PyResult<()> {
        kept(value, "row_factory").map(|value| this.row_factory.set(value))
    }

    #[getter]
    fn text_factory(this: &Ref<Connection>) -> Value {
        this.text_factory.get()
    }

    #[setter]
    fn set_text_factory(this: &Ref<Connection>, value: Given<Value>) -> PyResult<()> {
        kept(value, "text_factory").map(|value| this.text_factory.set(value))
    }
}

//! A connection: SQLite's handle while it is in use, and plain data after a dump.

use std::cell::{Cell, OnceCell, RefCell};
use std::ptr;
use std::rc::Rc;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::engine::Remains;
use super::freeze::Frozen;
use super::statement::Cache;
use super::transaction::{Transaction, Undo};
use super::vfs::Registered;
use super::{BlobHandle, Definition, Engine, Frame, Run, c_string};
use crate::errors::{self, NOT_SUPPORTED_ERROR, OPERATIONAL_ERROR, PROGRAMMING_ERROR};

/// The options that `setconfig` takes, all of which are flags.
pub(super) const OPTIONS: std::ops::RangeInclusive<i32> =
    ffi::SQLITE_DBCONFIG_ENABLE_FKEY..=ffi::SQLITE_DBCONFIG_TRUSTED_SCHEMA;
const OPTIONS_THAT_LOAD_CODE: [i32; 2] =
    [ffi::SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, ffi::SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION];
const DEFAULT_PATTERN_LIMIT: i32 = 50_000;

#[derive(Default, State)]
#[state(name = "sqlite3.Database")]
pub struct Database {
    /// All of its state while `raw` is null. With neither, it is closed.
    pub(super) frozen: RefCell<Option<Frozen>>,
    pub(super) transaction: RefCell<Transaction>,
    /// The program's functions and collations. Their callables are at the same places in its `Callbacks`.
    pub(super) definitions: RefCell<Vec<Definition>>,
    /// The name that it was opened with, if that shares a database in memory with other connections.
    pub(super) shared_name: RefCell<Option<String>>,
    pub(super) shares_cache: Cell<bool>,
    /// The argument of the last `PRAGMA case_sensitive_like`, which cannot be read back.
    pub(super) like_pragma: RefCell<Option<String>>,
    /// What `total_changes` had reached when it was last frozen, and `changes()` until the next write.
    pub(super) earlier_changes: Cell<(i64, Option<i64>)>,
    /// Counts what may have changed the result of a query.
    pub(super) writes: Cell<u64>,
    pub(super) runs_started: Cell<u64>,
    /// How many instructions lie between calls of the program's progress handler, or 0.
    pub(super) progress_every: Cell<usize>,
    is_traced: Cell<bool>,
    pub(super) pattern_limit: Cell<i32>,
    #[state(skip)]
    pub(super) raw: Raw,
    #[state(skip)]
    engine: OnceCell<Rc<Engine>>,
    #[state(skip)]
    pub(super) statements: RefCell<Cache>,
    /// The runs that hold a statement, or that did when it was frozen.
    #[state(skip)]
    pub(super) runs: RefCell<Vec<Rc<Run>>>,
    #[state(skip)]
    pub(super) blobs: RefCell<Vec<Rc<BlobHandle>>>,
    /// A rollback that reaches to before a dump, and has yet to be completed.
    #[state(skip)]
    pub(super) unfinished_rollback: RefCell<Option<Undo>>,
    /// How many frames it has on the stack, and whether the innermost is calling an SQL function.
    #[state(skip)]
    pub(super) depth: Cell<u32>,
    #[state(skip)]
    pub(super) is_in_function: Cell<bool>,
    /// The instructions between two looks at the limits, and the size of value for which that was chosen.
    #[state(skip)]
    pub(super) pace: Cell<usize>,
    #[state(skip)]
    pub(super) paced_for: Cell<usize>,
    #[state(skip)]
    pub(super) unreported_instructions: Cell<usize>,
}

pub(super) type Raw = Cell<*mut ffi::sqlite3>;

/// The owner of a connection, which closes it.
#[derive(State)]
#[state(name = "sqlite3.Link")]
pub struct Link(pub Rc<Database>);

impl Drop for Link {
    fn drop(&mut self) {
        match self.0.engine.get() {
            Some(engine) if !self.0.raw.get().is_null() => engine.release(self.0.clone(), Remains::Connection),
            _ => {}
        }
    }
}

impl Database {
    pub fn new(engine: &Rc<Engine>) -> Rc<Self> {
        let this = Rc::new(Self { pattern_limit: Cell::new(DEFAULT_PATTERN_LIMIT), ..Self::default() });
        this.join(engine);
        this
    }

    /// Makes a new or loaded connection part of its session.
    pub fn join(self: &Rc<Self>, engine: &Rc<Engine>) {
        if self.engine.set(engine.clone()).is_ok() && self.frozen.borrow().as_ref().is_some_and(|it| it.holds_locks) {
            engine.lock_holders.borrow_mut().push(Rc::downgrade(self));
        }
    }

    pub(super) fn engine(&self) -> &Rc<Engine> {
        self.engine.get().expect("a connection joins its engine when it is made or loaded")
    }

    pub fn is_open(&self) -> bool {
        !self.raw.get().is_null() || self.frozen.borrow().is_some()
    }

    pub fn is_running(&self) -> bool {
        self.depth.get() > 0
    }

    pub fn is_idle(&self) -> bool {
        self.runs.borrow().is_empty() && !self.is_running()
    }

    pub fn is_autocommit(&self) -> bool {
        match self.raw.get() {
            raw if raw.is_null() => self.transaction.borrow().levels.is_empty(),
            // SAFETY: the connection is open, and the call only reads it.
            raw => unsafe { ffi::sqlite3_get_autocommit(raw) != 0 },
        }
    }

    /// Whether a dump could find a transaction or a cursor that the write which is starting has touched.
    pub(super) fn outlasts_statement(&self) -> bool {
        !self.is_autocommit() || self.runs.borrow().len() + self.blobs.borrow().len() > 1
    }

    pub fn total_changes(&self) -> i64 {
        let raw = self.raw.get();
        // SAFETY: the connection is open, and the call only reads it.
        let recent = if raw.is_null() { 0 } else { unsafe { ffi::sqlite3_total_changes64(raw) } };
        self.earlier_changes.get().0.wrapping_add(recent)
    }

    pub fn interrupt(&self) {
        if !self.raw.get().is_null() {
            // SAFETY: the connection is open, and the call only sets a flag.
            unsafe { ffi::sqlite3_interrupt(self.raw.get()) };
        }
    }

    /// The hooks can be changed from within themselves, so these need no frame.
    pub fn set_progress_interval(&self, instructions: usize) {
        self.progress_every.set(instructions);
        self.unreported_instructions.set(0);
        self.paced_for.set(usize::MAX);
    }

    pub fn set_traced(&self, is_traced: bool) {
        self.is_traced.set(is_traced);
        if !self.raw.get().is_null() {
            let mask = if is_traced { ffi::SQLITE_TRACE_STMT } else { 0 };
            // SAFETY: the connection is open, and the call only stores its arguments.
            unsafe { ffi::sqlite3_trace_v2(self.raw.get(), mask, Some(super::callbacks::on_trace), ptr::null_mut()) };
        }
    }

    /// Has each statement authorized again before it next runs.
    pub fn reauthorize(&self) {
        if !self.raw.get().is_null() {
            // SAFETY: the connection is open, and the call only stores its arguments and marks statements.
            unsafe {
                ffi::sqlite3_set_authorizer(self.raw.get(), Some(super::callbacks::on_authorize), ptr::null_mut())
            };
        }
    }
}

impl Frame<'_> {
    /// A handle with none of our hooks, which the caller must close.
    pub(super) fn open_handle(&self, name: &[u8], flags: i32) -> PyResult<*mut ffi::sqlite3> {
        let (vfs, mut raw) = (self.engine.vfs.get().map(|vfs| vfs.1.as_ptr()), ptr::null_mut());
        let flags = flags | ffi::SQLITE_OPEN_NOMUTEX | ffi::SQLITE_OPEN_URI;
        let vfs = vfs.ok_or_else(|| system_error!("SQLite has not been started"))?;
        // SAFETY: the strings outlive the call, and a handle that failed to open is still closed.
        unsafe {
            match ffi::sqlite3_open_v2(c_string(name).as_ptr(), &mut raw, flags, vfs) {
                ffi::SQLITE_OK => Ok(raw),
                code => Err(self.error_of(raw, code)).inspect_err(|_| _ = ffi::sqlite3_close(raw)),
            }
        }
    }

    pub fn open(&self, name: &[u8]) -> PyResult<()> {
        if name.starts_with(b"file:") && memchr::memmem::find(name, b"cache=shared").is_some() {
            self.db.shares_cache.set(true);
            self.db.shared_name.replace(Some(String::from_utf8_lossy(name).into_owned()));
        }
        self.open_with(name, ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE)
    }

    pub(super) fn open_with(&self, name: &[u8], flags: i32) -> PyResult<()> {
        self.db.raw.set(self.open_handle(name, flags)?);
        self.db.reauthorize();
        self.db.set_traced(self.db.is_traced.get());
        self.pace();
        // The bundled build turns the first on, as CPython's does not.
        let off = [ffi::SQLITE_DBCONFIG_ENABLE_FKEY].into_iter().chain(OPTIONS_THAT_LOAD_CODE);
        let ready = off.into_iter().try_for_each(|option| self.configure(option, Some(false)).map(drop));
        ready.and_then(|()| self.define_builtins()).inspect_err(|_| self.close_handle())
    }

    pub(super) fn require_open(&self) -> PyResult<()> {
        if self.db.unfinished_rollback.borrow().is_some() {
            return Err(error!(OPERATIONAL_ERROR, "cannot use the connection until the running statement has ended"));
        }
        match (self.raw().is_null(), self.db.is_open()) {
            (false, _) => Ok(()),
            (true, true) => self.thaw(),
            (true, false) => Err(errors::closed()),
        }
    }

    /// Rolls back, and releases all that SQLite holds. Runs that have noted their place keep it.
    pub(super) fn close_handle(&self) {
        if self.raw().is_null() {
            return;
        }
        self.db.runs.borrow().iter().for_each(|run| run.drop_statement());
        self.db.blobs.take().iter().for_each(|blob| drop(blob.release_handle(self)));
        self.db.statements.take();
        // SAFETY: nothing on the stack uses the handle, and it is forgotten first.
        self.quietly(|| unsafe { ffi::sqlite3_close(self.db.raw.replace(ptr::null_mut())) });
    }

    pub fn close(&self) {
        self.db.blobs.borrow().iter().for_each(|blob| blob.is_closed.set(true));
        self.close_handle();
        self.db.runs.take().iter().for_each(|run| run.finish(self));
        self.db.frozen.take();
        self.db.transaction.take();
    }

    pub fn last_insert_rowid(&self) -> i64 {
        // SAFETY: the connection is open.
        unsafe { ffi::sqlite3_last_insert_rowid(self.raw()) }
    }

    pub(super) fn changes(&self) -> i64 {
        // SAFETY: the connection is open.
        self.db.earlier_changes.get().1.unwrap_or_else(|| unsafe { ffi::sqlite3_changes64(self.raw()) })
    }

    /// Gives a limit, and sets it unless `limit` is negative.
    pub fn limit(&self, category: i32, limit: i32) -> PyResult<i32> {
        let limit = if category == ffi::SQLITE_LIMIT_WORKER_THREADS { -1 } else { limit };
        if category == ffi::SQLITE_LIMIT_LIKE_PATTERN_LENGTH {
            let old = self.db.pattern_limit.get();
            self.db.pattern_limit.set(if limit < 0 { old } else { limit.min(DEFAULT_PATTERN_LIMIT) });
            self.pace();
            return Ok(old);
        }
        // SAFETY: the connection is open.
        let old = unsafe { ffi::sqlite3_limit(self.raw(), category, limit) };
        if old < 0 { Err(error!(PROGRAMMING_ERROR, "'category' is out of bounds")) } else { Ok(old) }
    }

    /// Sets an option if `enable` is given, and gives its value.
    pub fn configure(&self, option: i32, enable: Option<bool>) -> PyResult<bool> {
        if !OPTIONS.contains(&option) {
            return Err(value_error!("unknown config 'op': {option}"));
        }
        if enable == Some(true) && OPTIONS_THAT_LOAD_CODE.contains(&option) {
            return Err(error!(NOT_SUPPORTED_ERROR, "SQLite extensions cannot be loaded in this sandbox"));
        }
        let mut value = 0;
        // SAFETY: each of these options takes an int and a pointer to one.
        self.check(unsafe {
            ffi::sqlite3_db_config(self.raw(), option, enable.map_or(-1, i32::from), &raw mut value)
        })?;
        Ok(value != 0)
    }

    /// Copies a database of another handle over one of this connection, `pages` at a time. `between` is told how
    /// each step went, and how many pages are left of how many.
    pub(super) fn copy_from(
        &self,
        (source, name): (*mut ffi::sqlite3, &str),
        schema: &str,
        pages: i32,
        mut between: impl FnMut(i32, i32, i32) -> PyResult<()>,
    ) -> PyResult<()> {
        self.db.writes.set(self.db.writes.get().wrapping_add(1));
        // SAFETY: both handles are open, and stay so until the backup is finished.
        unsafe {
            let backup =
                ffi::sqlite3_backup_init(self.raw(), c_string(schema).as_ptr(), source, c_string(name).as_ptr());
            if backup.is_null() {
                return self.check(ffi::sqlite3_errcode(self.raw()).max(ffi::SQLITE_ERROR));
            }
            let (mut code, mut reported) = (ffi::SQLITE_OK, Ok(()));
            while code == ffi::SQLITE_OK && reported.is_ok() {
                code = ffi::sqlite3_backup_step(backup, pages);
                reported = between(code, ffi::sqlite3_backup_remaining(backup), ffi::sqlite3_backup_pagecount(backup));
            }
            let finished = ffi::sqlite3_backup_finish(backup);
            reported?;
            self.check(if code == ffi::SQLITE_DONE { finished } else { code })
        }
    }

    /// Copies a database of this connection over the main one of `target`.
    pub fn back_up(
        &self,
        name: &str,
        target: &Rc<Database>,
        pages: i32,
        mut report: impl FnMut(&mut Vm, [i32; 3]) -> PyResult<()>,
    ) -> PyResult<()> {
        let between = |frame: &Frame<'_>, step| {
            self.as_function(|| frame.with_vm(|vm| vm.charge(100).and_then(|()| report(vm, step))))
        };
        let mut between = between;
        self.with_vm(|vm| {
            target.enter(vm, None, |frame| {
                frame.copy_from((self.raw(), name), "main", pages, |code, left, all| between(frame, [code, left, all]))
            })
        })
    }
}

impl Engine {
    pub fn start(&self, vm: &mut Vm) -> PyResult<()> {
        if self.vfs.get().is_none() {
            self.seed(vm);
            let _ = self.vfs.set(Registered::new()?);
        }
        Ok(())
    }
}

//! One call into SQLite, as its callbacks see it.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;
use std::time::Duration;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::statement::Notes;
use super::{Callbacks, Database, Engine, Run, string_of};
use crate::errors::{self, PROGRAMMING_ERROR};

/// The stack that a call is given, and what must be left of it at each allocation.
const STACK_BYTES: usize = 512 << 10;
const RED_ZONE_BYTES: usize = 192 << 10;
/// How many of SQLite's instructions run between two looks at the limits, while no value is large.
const PACE: usize = 100;
/// The most bytes that SQLite should work on without such a look.
const UNWATCHED_BYTES: usize = 1 << 28;

thread_local! {
    static CURRENT: Cell<*const ()> = const { Cell::new(ptr::null()) };
}

pub struct Frame<'a> {
    pub db: &'a Rc<Database>,
    pub(super) engine: &'a Engine,
    /// It is taken out while a callback uses it.
    vm: Cell<Option<&'a mut Vm>>,
    /// Whether there is a VM at all. There is none in a dump or a `Drop`.
    pub(super) has_host: bool,
    pub(super) callbacks: Option<&'a Callbacks>,
    stack_floor: usize,
    /// The program's hooks do not see what the module does for itself.
    pub(super) is_quiet: Cell<bool>,
    /// What a callback could not tell SQLite. It takes the place of SQLite's own error.
    failure: RefCell<Option<PyErr>>,
    /// Why a file failed, for a note on the exception.
    pub(super) explanation: RefCell<Option<String>>,
    /// The statement that is stepping.
    pub(super) run: RefCell<Option<Rc<Run>>>,
    /// What the authorizer has learnt of the statement being prepared.
    pub(super) notes: RefCell<Option<Notes>>,
    /// The statement that is stepping is a `COMMIT` or a `RELEASE`.
    pub(super) is_committing: Cell<bool>,
    /// The bytes of the database that a scratch connection reads.
    pub(super) image: RefCell<Vec<u8>>,
    /// Without a host there is no clock, so instructions are counted.
    pub(super) instructions_left: Cell<usize>,
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

/// Undoes the entering of a frame, in a panic too.
struct Entered<'a> {
    db: &'a Database,
    outer: *const (),
    was_in_function: bool,
}

impl Drop for Entered<'_> {
    fn drop(&mut self) {
        let engine = self.db.engine();
        CURRENT.set(self.outer);
        self.db.is_in_function.set(self.was_in_function);
        self.db.depth.set(self.db.depth.get() - 1);
        engine.depth.set(engine.depth.get() - 1);
        engine.meter.settle();
    }
}

impl Database {
    pub(super) fn can_be_entered(&self) -> bool {
        self.depth.get() == 0 || self.is_in_function.get()
    }

    /// Runs `action` on the open connection.
    pub fn enter<T>(
        self: &Rc<Self>,
        vm: &mut Vm,
        callbacks: Option<&Callbacks>,
        action: impl FnOnce(&Frame<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        self.engine().thaw_lock_holders(vm)?;
        self.enter_as_it_is(vm, callbacks, |frame| {
            frame.require_open()?;
            let result = action(frame);
            frame.settle_transaction().and(result)
        })
    }

    /// As [`Self::enter`], for a connection that may be frozen or closed.
    pub fn enter_as_it_is<T>(
        self: &Rc<Self>,
        vm: &mut Vm,
        callbacks: Option<&Callbacks>,
        action: impl FnOnce(&Frame<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        if !self.can_be_entered() {
            return Err(error!(PROGRAMMING_ERROR, "Cannot use the connection from within this callback."));
        }
        let result = vm.with_stack(STACK_BYTES, |vm, available| {
            self.in_frame(Some(vm), callbacks, available, |frame| {
                let result = action(frame);
                frame.failure.take().map_or(result, Err)
            })
        });
        self.engine().release_what_can_be();
        result
    }

    /// The caller has checked [`Self::can_be_entered`].
    pub(super) fn enter_without_host<T>(self: &Rc<Self>, action: impl FnOnce(&Frame<'_>) -> T) -> T {
        stacker::maybe_grow(STACK_BYTES, 8 * STACK_BYTES, || {
            self.in_frame(None, None, stacker::remaining_stack().unwrap_or(STACK_BYTES), action)
        })
    }

    fn in_frame<'a, T>(
        self: &'a Rc<Self>,
        vm: Option<&'a mut Vm>,
        callbacks: Option<&'a Callbacks>,
        available: usize,
        action: impl FnOnce(&Frame<'_>) -> T,
    ) -> T {
        let frame = Frame {
            db: self,
            engine: self.engine(),
            has_host: vm.is_some(),
            is_quiet: Cell::new(vm.is_none()),
            vm: Cell::new(vm),
            callbacks,
            stack_floor: stack_position().saturating_sub(available) + RED_ZONE_BYTES,
            failure: RefCell::default(),
            explanation: RefCell::default(),
            run: RefCell::default(),
            notes: RefCell::default(),
            is_committing: Cell::new(false),
            image: RefCell::default(),
            instructions_left: Cell::new(usize::MAX),
        };
        self.depth.set(self.depth.get() + 1);
        frame.engine.depth.set(frame.engine.depth.get() + 1);
        let outer = CURRENT.replace(ptr::from_ref(&frame).cast());
        let _entered = Entered { db: self, outer, was_in_function: self.is_in_function.replace(false) };
        if self.paced_for.get() != frame.engine.meter.largest.get() {
            frame.pace();
        }
        action(&frame)
    }
}

impl Frame<'_> {
    /// The innermost frame of this thread.
    #[inline]
    pub(super) fn current<T>(action: impl FnOnce(&Frame<'_>) -> T) -> Option<T> {
        // SAFETY: the pointer is set only while its frame lives, and `action` cannot keep the reference.
        unsafe { CURRENT.get().cast::<Frame<'_>>().as_ref() }.map(action)
    }

    pub(super) fn raw(&self) -> *mut ffi::sqlite3 {
        self.db.raw.get()
    }

    /// Lends out the VM, or `None` if there is none to be had.
    pub(super) fn with_host<T>(&self, action: impl FnOnce(&mut Option<&mut Vm>) -> T) -> T {
        let mut vm = self.vm.take();
        let result = action(&mut vm.as_deref_mut());
        self.vm.set(vm);
        result
    }

    pub fn with_vm<T>(&self, action: impl FnOnce(&mut Vm) -> PyResult<T>) -> PyResult<T> {
        self.with_host(|vm| {
            vm.as_deref_mut().map_or_else(|| Err(errors::of_code(ffi::SQLITE_INTERRUPT, "interrupted")), action)
        })
    }

    /// As [`Self::with_vm`], in a callback: an error ends the statement. `None` if it fails, or one has before.
    pub(super) fn attempt<T>(&self, action: impl FnOnce(&mut Vm) -> PyResult<T>) -> Option<T> {
        (self.has_host && !self.has_failed()).then(|| self.with_vm(action).map_err(|error| self.fail(error)).ok())?
    }

    pub(super) fn fail(&self, error: PyErr) {
        self.failure.borrow_mut().get_or_insert(error);
    }

    pub(super) fn failure_or(&self, otherwise: impl FnOnce() -> PyErr) -> PyErr {
        self.failure.take().unwrap_or_else(otherwise)
    }

    /// Runs what must not be stopped halfway by a limit, or touch a file.
    pub(super) fn without_host<T>(&self, action: impl FnOnce(&Frame<'_>) -> T) -> T {
        self.db.enter_without_host(action)
    }

    /// Runs the program's code, which may use the connection.
    pub(super) fn as_function<T>(&self, action: impl FnOnce() -> T) -> T {
        let was_in_function = self.db.is_in_function.replace(true);
        let result = action();
        self.db.is_in_function.set(was_in_function);
        result
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    pub(super) fn quietly<T>(&self, action: impl FnOnce() -> T) -> T {
        let was_quiet = self.is_quiet.replace(true);
        let result = action();
        self.is_quiet.set(was_quiet);
        result
    }

    /// The exception for a result code, with the message of `connection`.
    pub(super) fn error_of(&self, connection: *mut ffi::sqlite3, code: i32) -> PyErr {
        self.failure_or(|| {
            // SAFETY: the connection is open or null, and the message is copied at once.
            let (last, message) =
                unsafe { (ffi::sqlite3_extended_errcode(connection), ffi::sqlite3_errmsg(connection)) };
            let (code, message) =
                if last & 0xff == code & 0xff { (last, message) } else { (code, unsafe { ffi::sqlite3_errstr(code) }) };
            let error = errors::of_code(code, &unsafe { string_of(message) }.unwrap_or_default());
            self.explanation.take().into_iter().fold(error, errors::with_note)
        })
    }

    pub(super) fn check(&self, code: i32) -> PyResult<()> {
        if code == ffi::SQLITE_OK { Ok(()) } else { Err(self.error_of(self.raw(), code)) }
    }

    #[inline]
    pub(super) fn is_out_of_stack(&self) -> bool {
        #[cold]
        fn refuse(frame: &Frame<'_>) -> bool {
            frame.fail(error!(exc::RECURSION_ERROR, "the SQL statement is nested too deeply"));
            true
        }
        stack_position() < self.stack_floor && refuse(self)
    }

    /// With no host nothing may be collected, and a dump has to go past the limit, but not without bound.
    pub(super) fn has_room_for(&self, bytes: usize) -> bool {
        if self.has_host {
            return reserve(bytes).map_err(|error| self.fail(error)).is_ok();
        }
        self.instructions_left.set(self.instructions_left.get().saturating_sub(bytes / 16));
        self.instructions_left.get() > 0
    }

    /// One instruction can take as long as the largest value is, so the larger that is, the sooner the limits are
    /// looked at, and the shorter a pattern that is matched against it must be.
    pub(super) fn pace(&self) {
        let (db, largest) = (self.db, self.engine.meter.largest.get());
        if self.raw().is_null() {
            return;
        }
        let within = |most: usize| (UNWATCHED_BYTES / largest.max(1)).clamp(1, most.max(1));
        let pace = within(PACE.min(db.progress_every.get().checked_sub(1).map_or(PACE, |less| less + 1)));
        db.pace.set(pace);
        db.paced_for.set(largest);
        let pattern = (8 * (UNWATCHED_BYTES as u64) / largest.max(1) as u64).min(db.pattern_limit.get() as u64);
        // SAFETY: the connection is open, and both calls only store their arguments.
        unsafe {
            ffi::sqlite3_progress_handler(
                self.raw(),
                pace as i32,
                Some(super::callbacks::on_progress),
                ptr::null_mut(),
            );
            ffi::sqlite3_limit(self.raw(), ffi::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, pattern as i32);
        }
    }

    /// Pays for a run of instructions. False stops the statement.
    pub(super) fn pay_for_instructions(&self, count: usize) -> bool {
        self.instructions_left.set(self.instructions_left.get().saturating_sub(count));
        let has_large = self.engine.meter.largest.get() >= 1 << 20;
        let pay = |vm: &mut Vm| if has_large { vm.charge_ahead(count, Duration::ZERO) } else { vm.charge(count) };
        self.instructions_left.get() > 0 && (!self.has_host || self.attempt(pay).is_some())
    }
}

//! One execution of a statement, and the rows that it has yet to give.
//!
//! A dump cannot hold a half-run statement. It reads the remaining rows ahead if it can. Otherwise it notes how many
//! were taken, and the statement is later run again up to there. So that this gives the same rows and repeats no
//! effect, a query keeps a tape of whatever did not come from the database: the results of the program's functions, the
//! time, random numbers.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::engine::Remains;
use super::statement::{RawStatement, Statement};
use super::{Columns, Database, Frame, Shape, c_string};
use crate::datum::{Data, Datum};
use crate::errors::{self, OPERATIONAL_ERROR};

const MAX_TAPE_BYTES: usize = 8 << 20;
/// How much a dump reads ahead, in bytes and in instructions, of a query that it could also run again, and of any
/// other.
const LITTLE: (usize, usize) = (64 << 10, 200_000);
const MUCH: (usize, usize) = (16 << 20, 50_000_000);

#[derive(Clone, Copy, Default, PartialEq, State)]
#[state(name = "sqlite3.Phase")]
enum Phase {
    /// No rows are left but those read ahead.
    #[default]
    Ended,
    OnRow,
    /// The row that the statement is on has been read ahead.
    AfterRow,
}

#[derive(Default, State)]
#[state(name = "sqlite3.Run")]
pub struct Run {
    /// Unique within its connection.
    pub(super) id: Cell<u64>,
    phase: Cell<Phase>,
    pub columns: RefCell<Rc<Columns>>,
    /// The columns that are read as bytes, for converters.
    pub converted: RefCell<Vec<bool>>,
    ahead: RefCell<Data>,
    read_up_to: Cell<usize>,
    /// The error that follows the rows read ahead.
    failure: RefCell<Option<(i32, String)>>,
    /// Only while it is frozen.
    sql: RefCell<String>,
    /// The statement points into these.
    parameters: RefCell<Data>,
    rows_taken: Cell<u64>,
    /// Of the last row that was read ahead.
    checksum: Cell<i64>,
    /// The connection's count of writes when it started, unless the tape is incomplete.
    repeatable_at: Cell<Option<u64>>,
    tape: RefCell<Data>,
    /// How many of the program's aggregates it has begun.
    pub(super) aggregates_begun: Cell<u64>,
    /// While it is being run again, the place on the tape.
    #[state(skip)]
    replayed_up_to: Cell<Option<usize>>,
    #[state(skip)]
    statement: RefCell<Option<Box<Statement>>>,
    #[state(skip)]
    db: RefCell<Weak<Database>>,
}

/// The owner of a run, which ends it.
#[derive(Default, State)]
#[state(name = "sqlite3.Rows")]
pub struct Rows(pub Rc<Run>);

impl Drop for Rows {
    fn drop(&mut self) {
        let db = self.0.db.borrow().upgrade();
        if let Some(db) = db {
            db.engine().release(db.clone(), Remains::Run(self.0.clone()));
        }
    }
}

impl Run {
    /// Tells the connection of a run that was loaded halfway.
    pub fn rejoin(self: &Rc<Self>, db: &Rc<Database>) {
        if self.phase.get() != Phase::Ended {
            self.phase.set(Phase::AfterRow);
            self.enlist(db);
        }
    }

    fn enlist(self: &Rc<Self>, db: &Rc<Database>) {
        if self.db.replace(Rc::downgrade(db)).strong_count() == 0 {
            db.runs.borrow_mut().push(self.clone());
        }
    }

    pub fn has_rows(&self) -> bool {
        self.phase.get() != Phase::Ended || self.has_rows_ahead() || self.failure.borrow().is_some()
    }

    fn has_rows_ahead(&self) -> bool {
        self.read_up_to.get() < self.ahead.borrow().len()
    }

    pub fn is_active(&self) -> bool {
        self.db.borrow().strong_count() > 0
    }

    pub(super) fn drop_statement(&self) {
        self.statement.take();
    }

    /// Gives the statement back. The rows that were read ahead stay.
    pub fn finish(&self, frame: &Frame<'_>) {
        if let Some(mut statement) = self.statement.take() {
            // Resetting it finalizes the aggregates that it has begun, of which the program need not hear.
            frame.quietly(|| statement.reset());
            frame.db.statements.borrow_mut().put(statement);
        }
        self.phase.set(Phase::Ended);
        self.tape.borrow_mut().clear();
        self.parameters.borrow_mut().clear();
        if self.db.take().strong_count() > 0 {
            let runs = &mut *frame.db.runs.borrow_mut();
            runs.iter().rposition(|run| std::ptr::eq(&**run, self)).map(|at| runs.swap_remove(at));
        }
    }

    pub fn discard_rows(&self) {
        self.ahead.borrow_mut().clear();
        self.read_up_to.set(0);
        self.failure.take();
    }

    fn hold(self: &Rc<Self>, frame: &Frame<'_>, statement: Option<Box<Statement>>) -> Option<Rc<Shape>> {
        let shape = statement.as_ref()?.shape.clone();
        self.statement.replace(statement);
        self.enlist(frame.db);
        Some(shape)
    }

    /// Ends what it was running, and takes the statement of `sql`. `None` if that is only comments.
    pub fn prepare(self: &Rc<Self>, frame: &Frame<'_>, sql: &str) -> PyResult<Option<Rc<Shape>>> {
        self.finish(frame);
        self.discard_rows();
        frame.prepare(sql).map(|statement| self.hold(frame, statement))
    }

    /// A buffer for the parameters of a statement that has not started.
    pub fn spare_parameters(&self) -> Data {
        if self.phase.get() == Phase::Ended { self.parameters.take() } else { Data::default() }
    }

    fn raw(&self) -> PyResult<(RawStatement, Rc<Shape>)> {
        self.statement.borrow().as_ref().map(|it| (it.raw(), it.shape.clone())).ok_or_else(errors::closed)
    }

    /// Runs the prepared statement up to its first row. Call [`Self::settle`] next.
    pub fn start(self: &Rc<Self>, frame: &Frame<'_>, parameters: Data) -> PyResult<()> {
        let ((raw, shape), db) = (self.raw()?, frame.db);
        self.id.set(db.runs_started.replace(db.runs_started.get().wrapping_add(1)));
        self.rows_taken.set(0);
        self.aggregates_begun.set(0);
        self.repeatable_at.set(shape.is_read_only.then(|| db.writes.get()));
        if !shape.is_read_only {
            db.writes.set(db.writes.get().wrapping_add(1));
        }
        self.phase.set(Phase::AfterRow);
        self.parameters.replace(parameters);
        // SAFETY: the run holds the statement, and leaves the parameters alone until it has reset it.
        let bound = unsafe { raw.bind(frame, &self.parameters.borrow()) };
        bound.inspect_err(|_| self.finish(frame))?;
        frame.controlling(shape.notes.control.as_ref(), || self.step(frame, raw))?;
        if shape.is_dml {
            db.earlier_changes.set((db.earlier_changes.get().0, None));
        }
        self.statement.borrow_mut().iter_mut().for_each(|statement| drop(self.columns.replace(statement.columns())));
        Ok(())
    }

    /// Gives back a statement that has no rows. One that writes is run to its end, so that it has committed.
    /// Returns how many rows it has changed.
    pub fn settle(self: &Rc<Self>, frame: &Frame<'_>, keeps_rows: bool) -> PyResult<i64> {
        let (raw, shape) = self.raw()?;
        while self.phase.get() == Phase::OnRow && !(shape.is_read_only && keeps_rows) {
            if keeps_rows {
                self.read_ahead(raw);
            }
            self.step(frame, raw)?;
        }
        if self.phase.get() == Phase::Ended {
            self.finish(frame);
        }
        Ok(if shape.is_dml { frame.changes() } else { 0 })
    }

    fn step(self: &Rc<Self>, frame: &Frame<'_>, raw: RawStatement) -> PyResult<()> {
        let outer = frame.run.replace(Some(self.clone()));
        // SAFETY: the run holds the statement. Its cursor is locked, and the connection is not closed from within a
        // frame.
        let has_row = unsafe { raw.step(frame) };
        frame.run.replace(outer);
        self.phase.set(if has_row.inspect_err(|_| self.finish(frame))? { Phase::OnRow } else { Phase::Ended });
        Ok(())
    }

    /// Shows each column of the row that the statement is on. `visit` must not run Python code.
    fn visit_row(&self, raw: RawStatement, mut visit: impl FnMut(Datum<'_>) -> PyResult<()>) -> PyResult<()> {
        let converted = self.converted.borrow();
        self.rows_taken.set(self.rows_taken.get().wrapping_add(1));
        self.phase.set(Phase::AfterRow);
        // SAFETY: the statement is on a row, and each datum is used before the next is read.
        unsafe { (0..raw.width()).try_for_each(|index| visit(raw.column(index, converted.get(index) == Some(&true)))) }
    }

    fn read_ahead(&self, raw: RawStatement) {
        let ahead = &mut *self.ahead.borrow_mut();
        self.checksum.set(self.copy_row(raw, ahead));
    }

    /// Appends the row that the statement is on, and gives its checksum.
    fn copy_row(&self, raw: RawStatement, out: &mut Data) -> i64 {
        let start = out.len();
        let _never_fails = self.visit_row(raw, |datum| {
            out.push(datum);
            Ok(())
        });
        text::hash_text(&out.as_bytes()[start..])
    }

    fn advance(self: &Rc<Self>, frame: &Frame<'_>, raw: RawStatement) -> PyResult<()> {
        self.step(frame, raw)?;
        if self.phase.get() == Phase::Ended {
            self.finish(frame);
        }
        Ok(())
    }

    /// Shows each column of the next row, or gives false. `visit` must not run Python code.
    pub fn fetch(
        self: &Rc<Self>,
        frame: &Frame<'_>,
        mut visit: impl FnMut(Datum<'_>) -> PyResult<()>,
    ) -> PyResult<bool> {
        if self.has_rows_ahead() {
            let (ahead, mut at) = (self.ahead.borrow(), self.read_up_to.get());
            let width = self.columns.borrow().names.len().max(1);
            let visited = (0..width).try_for_each(|_| visit(ahead.next(&mut at).unwrap_or(Datum::Null)));
            self.read_up_to.set(if visited.is_ok() && at > self.read_up_to.get() { at } else { ahead.len() });
            drop(ahead);
            visited?;
            // Like CPython, it keeps one step ahead of the program.
            if self.phase.get() == Phase::AfterRow && !self.has_rows_ahead() {
                self.advance(frame, self.raw()?.0)?;
            }
            return Ok(true);
        }
        if let Some((code, message)) = self.failure.take() {
            return Err(errors::of_code(code, &message));
        }
        if self.phase.get() == Phase::AfterRow {
            self.advance(frame, self.raw()?.0)?;
        }
        if self.phase.get() != Phase::OnRow {
            return Ok(false);
        }
        let (raw, _) = self.raw()?;
        self.visit_row(raw, visit).and_then(|()| self.advance(frame, raw)).map(|()| true)
    }

    /// Runs each statement of a script from `bytes_done` on, and drops their rows.
    pub fn run_script(self: &Rc<Self>, frame: &Frame<'_>, script: &str, bytes_done: &mut usize) -> PyResult<()> {
        let text = c_string(script);
        while let Some(rest) = text.as_bytes_with_nul().get(*bytes_done..).filter(|rest| rest.len() > 1) {
            frame.require_open()?;
            let (statement, len) = frame.compile(rest)?;
            if self.hold(frame, statement).is_some() {
                self.start(frame, Data::default()).and_then(|()| self.settle(frame, false))?;
            }
            frame.settle_transaction()?;
            *bytes_done += len.max(1);
        }
        Ok(())
    }

    fn end_with(&self, frame: &Frame<'_>, code: i32, message: &str) {
        self.finish(frame);
        self.failure.replace(Some((code, message.to_owned())));
    }

    pub(super) fn is_repeatable(&self, frame: &Frame<'_>) -> bool {
        self.repeatable_at.get() == Some(frame.db.writes.get())
    }

    /// Reads ahead for a dump. False if it has not reached the end and could not be run again either.
    pub(super) fn prepare_to_freeze(self: &Rc<Self>, frame: &Frame<'_>, files_are_resident: bool) -> bool {
        let Some((raw, shape)) = self.raw().ok().filter(|_| self.phase.get() != Phase::Ended) else {
            self.finish(frame);
            return true;
        };
        self.sql.replace(
            self.statement.borrow().as_ref().and_then(|it| it.sql()).map_or_else(String::new, |sql| sql.to_string()),
        );
        if self.phase.get() == Phase::OnRow {
            self.read_ahead(raw);
        }
        if files_are_resident && !shape.notes.needs_vm {
            self.read_the_rest(frame, raw);
        }
        self.phase.get() == Phase::Ended || self.is_repeatable(frame)
    }

    fn read_the_rest(self: &Rc<Self>, frame: &Frame<'_>, raw: RawStatement) {
        let (bytes, instructions) = if self.is_repeatable(frame) { LITTLE } else { MUCH };
        // The first half of the instructions is for stopping between rows, which spares the statement.
        frame.instructions_left.set(2 * instructions);
        while self.ahead.borrow().len() - self.read_up_to.get() < bytes && frame.instructions_left.get() > instructions
        {
            let outer = frame.run.replace(Some(self.clone()));
            // SAFETY: as in `step`.
            let stepped = unsafe { raw.step(frame) };
            frame.run.replace(outer);
            match stepped {
                Ok(true) => self.read_ahead(raw),
                Ok(false) => self.finish(frame),
                Err(_) if self.is_repeatable(frame) => {
                    self.drop_statement();
                    break;
                }
                Err(error) => self.end_with(frame, errors::code_of(&error), &errors::message_of(&error)),
            }
            if self.phase.get() == Phase::Ended {
                break;
            }
        }
        frame.instructions_left.set(usize::MAX);
    }

    /// Whether a dump has taken its statement, so that it can only go on by being run again.
    pub(super) fn has_lost_statement(&self) -> bool {
        self.phase.get() != Phase::Ended && self.statement.borrow().is_none()
    }

    pub(super) fn abandon(&self, frame: &Frame<'_>) {
        self.end_with(frame, ffi::SQLITE_ABORT_ROLLBACK, "abort due to ROLLBACK");
    }

    /// Runs the statement again, up to the row that it was on. If that is another row now, the cursor fails there.
    pub(super) fn replay(self: &Rc<Self>, frame: &Frame<'_>) -> PyResult<()> {
        let sql = self.sql.borrow().clone();
        let was_quiet = frame.is_quiet.replace(false);
        let prepared = frame.prepare(&sql);
        frame.is_quiet.set(was_quiet);
        self.replayed_up_to.set(Some(0));
        self.aggregates_begun.set(0);
        let outcome = prepared.and_then(|statement| self.repeat(frame, statement));
        self.replayed_up_to.set(None);
        match outcome {
            Ok(true) => {}
            Err(error) if !error.is(&errors::ERROR) => return Err(error),
            _ => self.end_with(frame, ffi::SQLITE_ABORT, "the database has changed since this query was dumped"),
        }
        Ok(())
    }

    fn repeat(self: &Rc<Self>, frame: &Frame<'_>, statement: Option<Box<Statement>>) -> PyResult<bool> {
        let is_query = |shape: &Rc<Shape>| shape.is_read_only && shape.notes.control.is_none();
        self.hold(frame, statement).filter(is_query).ok_or_else(|| error!(OPERATIONAL_ERROR, "it is no query"))?;
        let ((raw, _), outer) = (self.raw()?, frame.run.replace(Some(self.clone())));
        // SAFETY: as in `start` and `step`.
        let reached = unsafe {
            let step = |has_row: bool, _| {
                if has_row { raw.step(frame) } else { Err(error!(OPERATIONAL_ERROR, "it is shorter")) }
            };
            raw.bind(frame, &self.parameters.borrow()).and_then(|()| (0..self.rows_taken.get()).try_fold(true, step))
        };
        frame.run.replace(outer);
        // That row has been counted already.
        self.rows_taken.update(|taken| taken.wrapping_sub(u64::from(matches!(reached, Ok(true)))));
        Ok(reached? && self.copy_row(raw, &mut Data::default()) == self.checksum.get())
    }
}

impl Frame<'_> {
    pub(super) fn is_replaying(&self) -> bool {
        self.run.borrow().as_ref().is_some_and(|run| run.replayed_up_to.get().is_some())
    }

    /// Gives `consume` the one datum that `produce` pushes, or that it pushed when the statement first ran.
    pub(super) fn taped<T>(
        &self,
        produce: impl FnOnce(&mut Data) -> Option<()>,
        consume: impl FnOnce(Datum<'_>) -> T,
    ) -> Option<T> {
        let run = self.run.borrow().clone().unwrap_or_default();
        if let Some(mut at) = run.replayed_up_to.get() {
            let result = run.tape.borrow().next(&mut at).map(consume);
            run.replayed_up_to.set(Some(at));
            return result;
        }
        let mut tape = run.tape.take();
        let mut at = tape.len();
        let (start, result) = (at, produce(&mut tape).and_then(|()| tape.next(&mut at)).map(consume));
        if result.is_none() {
            tape.truncate(start);
        } else if run.repeatable_at.get().is_none() || tape.len() > MAX_TAPE_BYTES {
            run.repeatable_at.set(None);
            tape.clear();
        }
        run.tape.replace(tape);
        result
    }

    pub(super) fn taped_integer(&self, produce: impl FnOnce() -> Option<i64>) -> Option<i64> {
        let push = |tape: &mut Data| produce().map(|number| tape.push(Datum::Integer(number)));
        self.taped(push, |datum| if let Datum::Integer(number) = datum { Some(number) } else { None })?
    }

    /// Runs a statement such as `BEGIN` on the program's behalf, so that its hooks see it.
    pub fn execute(&self, sql: &str) -> PyResult<()> {
        let run = Rc::<Run>::default();
        self.require_open()?;
        run.prepare(self, sql)?;
        let outcome = run.start(self, Data::default()).and_then(|()| run.settle(self, false));
        self.settle_transaction().and(outcome.map(drop))
    }
}

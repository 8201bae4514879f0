//! Prepared statements, and a cache of them.

use std::ffi::c_int;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;
use rustc_hash::FxHashMap;

use super::transaction::Control;
use super::{Frame, c_string, slice_of, string_of};
use crate::datum::{Data, Datum};
use crate::errors::{DATA_ERROR, PROGRAMMING_ERROR};

const CACHED_STATEMENTS: usize = 128;

/// What the authorizer is told of a statement as it is compiled.
#[derive(Default)]
pub(super) struct Notes {
    pub control: Option<Control>,
    /// It may call the program's own code, which a dump cannot.
    pub needs_vm: bool,
    pub is_journal_mode: bool,
}

/// What is known of a statement before it runs.
pub struct Shape {
    /// The name of each parameter with its sigil, if it has one.
    pub parameters: Vec<Option<String>>,
    /// `INSERT`, `UPDATE`, `DELETE` or `REPLACE`
    pub is_dml: bool,
    pub is_read_only: bool,
    pub(super) notes: Notes,
}

#[derive(Default, State)]
#[state(name = "sqlite3.Columns")]
pub struct Columns {
    pub names: Vec<String>,
    pub declared_types: Vec<Option<String>>,
}

/// It is dropped within a frame, and before its connection is closed.
pub(super) struct Statement {
    raw: NonNull<ffi::sqlite3_stmt>,
    pub shape: Rc<Shape>,
    /// With how often SQLite had compiled it again by then.
    columns: Option<(c_int, Rc<Columns>)>,
    /// Its key in the cache, if it may go there.
    sql: Option<Rc<str>>,
    last_used: u64,
    _memory: Charge,
}

impl Drop for Statement {
    fn drop(&mut self) {
        // SAFETY: the statement is owned, and is not stepping.
        unsafe { ffi::sqlite3_finalize(self.raw.as_ptr()) };
    }
}

/// The statements that are not in use.
#[derive(Default)]
pub(super) struct Cache {
    statements: FxHashMap<Rc<str>, Box<Statement>>,
    clock: u64,
}

impl Cache {
    pub fn put(&mut self, mut statement: Box<Statement>) {
        let Some(sql) = statement.sql.clone() else { return };
        if self.statements.len() >= CACHED_STATEMENTS {
            let recent = self.clock.saturating_sub(CACHED_STATEMENTS as u64 / 2);
            self.statements.retain(|_, statement| statement.last_used >= recent);
        }
        self.clock += 1;
        statement.last_used = self.clock;
        self.statements.insert(sql, statement);
    }
}

/// What follows any blanks and comments.
fn skip_blanks(mut sql: &[u8]) -> &[u8] {
    let after = |rest: &[u8], end: &[u8]| memchr::memmem::find(rest, end).map_or(rest.len(), |at| at + end.len());
    loop {
        sql = match sql.trim_ascii_start() {
            [b'-', b'-', rest @ ..] => &rest[after(rest, b"\n")..],
            [b'/', b'*', rest @ ..] => &rest[after(rest, b"*/")..],
            rest => return rest,
        }
    }
}

fn starts_with_any(sql: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| sql.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes())))
}

impl Frame<'_> {
    /// Refuses SQL that SQLite would not read whole.
    pub fn check_length(&self, sql: &str) -> PyResult<()> {
        if sql.len() > self.limit(ffi::SQLITE_LIMIT_SQL_LENGTH, -1)? as usize {
            return Err(error!(DATA_ERROR, "query string is too large"));
        }
        Ok(())
    }

    /// The one statement of `sql`, or `None` if it has only comments.
    pub(super) fn prepare(&self, sql: &str) -> PyResult<Option<Box<Statement>>> {
        if let Some(cached) = self.db.statements.borrow_mut().statements.remove(sql) {
            return Ok(Some(cached));
        }
        self.check_length(sql)?;
        if sql.contains('\0') {
            return Err(error!(PROGRAMMING_ERROR, "the query contains a null character"));
        }
        let text = c_string(sql);
        let (mut statement, len) = self.compile(text.as_bytes_with_nul())?;
        if !skip_blanks(&sql.as_bytes()[len..]).is_empty() {
            return Err(error!(PROGRAMMING_ERROR, "You can only execute one statement at a time."));
        }
        if let Some(statement) = statement.as_mut().filter(|_| !self.is_quiet.get()) {
            (statement.sql, statement._memory) = (Some(sql.into()), Charge::new(sql.len()));
        }
        Ok(statement)
    }

    /// The first statement of text that ends with a zero, and its length.
    pub(super) fn compile(&self, sql: &[u8]) -> PyResult<(Option<Box<Statement>>, usize)> {
        let (mut raw, mut tail) = (ptr::null_mut(), sql.as_ptr().cast());
        self.notes.replace(Some(Notes::default()));
        // SAFETY: the connection is open, and SQLite reads no further than the length.
        let code = unsafe {
            ffi::sqlite3_prepare_v2(
                self.raw(),
                sql.as_ptr().cast(),
                sql.len().min(i32::MAX as usize) as c_int,
                &mut raw,
                &mut tail,
            )
        };
        let mut notes = self.notes.take().unwrap_or_default();
        self.check(code)?;
        let len = (tail.addr() - sql.as_ptr().addr()).min(sql.len() - 1);
        let Some(raw) = NonNull::new(raw) else { return Ok((None, len)) };
        let start = skip_blanks(&sql[..len]);
        notes.control = notes.control.filter(|_| !starts_with_any(start, &["explain"]));
        notes.needs_vm |= start.windows(9).any(|word| word.eq_ignore_ascii_case(b"localtime"));
        // SAFETY: the statement is new, and each name is copied at once.
        let shape = unsafe {
            let name = |number| string_of(ffi::sqlite3_bind_parameter_name(raw.as_ptr(), number));
            let count = ffi::sqlite3_bind_parameter_count(raw.as_ptr());
            Shape {
                parameters: (1..=count).map(name).collect(),
                is_dml: starts_with_any(start, &["insert", "update", "delete", "replace"]),
                is_read_only: ffi::sqlite3_stmt_readonly(raw.as_ptr()) != 0,
                notes,
            }
        };
        let shape = Rc::new(shape);
        let statement =
            Box::new(Statement { raw, shape, columns: None, sql: None, last_used: 0, _memory: Charge::default() });
        if self.has_host {
            self.with_vm(|vm| vm.charge(len))?;
        }
        Ok((Some(statement), len))
    }

    /// Runs a statement for the module itself, and gives the first column of its first row.
    pub(super) fn query(&self, sql: &str, parameters: &[Datum<'_>]) -> PyResult<Option<String>> {
        self.quietly(|| {
            let Some(statement) = self.compile(c_string(sql).as_bytes_with_nul())?.0 else { return Ok(None) };
            let mut data = Data::default();
            parameters.iter().for_each(|&datum| data.push(datum));
            // SAFETY: the statement is dropped before `data`, and is on a row when that is read.
            let answer = unsafe {
                let raw = statement.raw();
                let has_row = raw.bind(self, &data).and_then(|()| raw.step(self));
                has_row.map(|has_row| has_row.then(|| string_of(ffi::sqlite3_column_text(raw.0, 0).cast())).flatten())
            };
            drop(statement);
            answer
        })
    }
}

impl Statement {
    pub fn raw(&self) -> RawStatement {
        RawStatement(self.raw.as_ptr())
    }

    pub fn sql(&self) -> Option<&Rc<str>> {
        self.sql.as_ref()
    }

    pub fn reset(&mut self) {
        // SAFETY: the statement is not stepping.
        unsafe {
            ffi::sqlite3_reset(self.raw.as_ptr());
            ffi::sqlite3_clear_bindings(self.raw.as_ptr());
        }
    }

    pub fn columns(&mut self) -> Rc<Columns> {
        let raw = self.raw.as_ptr();
        // SAFETY: the statement is not stepping, and each name is copied at once.
        let compiled = unsafe { ffi::sqlite3_stmt_status(raw, ffi::SQLITE_STMTSTATUS_REPREPARE, 0) };
        self.columns.take_if(|(then, _)| *then != compiled);
        let describe = || unsafe {
            let indices = 0..ffi::sqlite3_column_count(raw);
            let name = |index| match self.shape.notes.is_journal_mode {
                true => "journal_mode".to_owned(),
                false => string_of(ffi::sqlite3_column_name(raw, index)).unwrap_or_default(),
            };
            let declared_types =
                indices.clone().map(|index| string_of(ffi::sqlite3_column_decltype(raw, index))).collect();
            (compiled, Rc::new(Columns { names: indices.map(name).collect(), declared_types }))
        };
        self.columns.get_or_insert_with(describe).1.clone()
    }
}

/// A statement that is used without being borrowed, since callbacks may look at its owner.
///
/// # Safety
/// For each method: the statement has not been dropped, and is not stepping.
#[derive(Clone, Copy)]
pub(super) struct RawStatement(*mut ffi::sqlite3_stmt);

impl RawStatement {
    /// `parameters` must not change until the statement is reset.
    pub unsafe fn bind(self, frame: &Frame<'_>, parameters: &Data) -> PyResult<()> {
        let (raw, borrowed) = (self.0, ffi::SQLITE_STATIC());
        (1..).zip(parameters.iter()).try_for_each(|(number, datum)| {
            // SAFETY: as the caller promises.
            frame.check(unsafe {
                match datum {
                    Datum::Null => ffi::sqlite3_bind_null(raw, number),
                    Datum::Integer(value) => ffi::sqlite3_bind_int64(raw, number, value),
                    Datum::Real(value) => ffi::sqlite3_bind_double(raw, number, value),
                    Datum::Text(text) => ffi::sqlite3_bind_text64(
                        raw,
                        number,
                        text.as_ptr().cast(),
                        text.len() as u64,
                        borrowed,
                        ffi::SQLITE_UTF8 as u8,
                    ),
                    Datum::Blob(bytes) => {
                        ffi::sqlite3_bind_blob64(raw, number, bytes.as_ptr().cast(), bytes.len() as u64, borrowed)
                    }
                }
            })
        })
    }

    /// Whether it has reached a row.
    pub unsafe fn step(self, frame: &Frame<'_>) -> PyResult<bool> {
        // SAFETY: as the caller promises.
        match unsafe { ffi::sqlite3_step(self.0) } {
            ffi::SQLITE_ROW => Ok(true),
            ffi::SQLITE_DONE => Ok(false),
            code => Err(frame.error_of(frame.raw(), code)),
        }
    }

    pub unsafe fn width(self) -> usize {
        // SAFETY: as the caller promises.
        unsafe { ffi::sqlite3_data_count(self.0) as usize }
    }

    /// A column of the current row, until the next step.
    pub unsafe fn column<'a>(self, index: usize, as_bytes: bool) -> Datum<'a> {
        // SAFETY: as the caller promises. Only this thread uses the connection, so its values need no protection.
        unsafe {
            let value = ffi::sqlite3_column_value(self.0, index as c_int);
            if as_bytes { Datum::Blob(bytes_of_value(value)) } else { datum_of(value) }
        }
    }
}

/// # Safety
/// The result is not used after `value` has changed or been converted.
pub(super) unsafe fn bytes_of_value<'a>(value: *mut ffi::sqlite3_value) -> &'a [u8] {
    // SAFETY: as the caller promises.
    unsafe {
        match ffi::sqlite3_value_type(value) {
            ffi::SQLITE_BLOB => slice_of(ffi::sqlite3_value_blob(value).cast(), ffi::sqlite3_value_bytes(value)),
            _ => text_of_value(value),
        }
    }
}

/// # Safety
/// As for [`bytes_of_value`].
pub(super) unsafe fn text_of_value<'a>(value: *mut ffi::sqlite3_value) -> &'a [u8] {
    // SAFETY: as the caller promises.
    unsafe { slice_of(ffi::sqlite3_value_text(value), ffi::sqlite3_value_bytes(value)) }
}

/// # Safety
/// As for [`bytes_of_value`].
pub(super) unsafe fn datum_of<'a>(value: *mut ffi::sqlite3_value) -> Datum<'a> {
    // SAFETY: as the caller promises.
    unsafe {
        match ffi::sqlite3_value_type(value) {
            ffi::SQLITE_INTEGER => Datum::Integer(ffi::sqlite3_value_int64(value)),
            ffi::SQLITE_FLOAT => Datum::Real(ffi::sqlite3_value_double(value)),
            ffi::SQLITE_TEXT => Datum::Text(text_of_value(value)),
            ffi::SQLITE_BLOB => Datum::Blob(bytes_of_value(value)),
            _ => Datum::Null,
        }
    }
}

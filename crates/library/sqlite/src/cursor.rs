//! `sqlite3.Cursor`

use std::cell::Cell;
use std::rc::Rc;

use montane_vm::prelude::*;

use crate::SQLITE;
use crate::connection::Connection;
use crate::convert::{column_name, converters, push_parameters, value_of};
use crate::datum::Datum;
use crate::errors::{OPERATIONAL_ERROR, PROGRAMMING_ERROR};
use crate::native::{Frame, Rows, Run, Shape};
use crate::row::{ROW, Row};
use crate::waiting::{Patience, Work};

#[derive(Default, State)]
#[state(name = "sqlite3.Cursor", check = Self::rejoin, refuse = Self::freeze)]
pub struct Cursor {
    rows: Rows,
    connection: Slot<Option<Ref<Connection>>>,
    pub row_factory: Slot,
    /// It is made when it is first asked for.
    description: Slot<Option<Ref<Tuple>>>,
    has_columns: Cell<bool>,
    /// For each column, if any has one.
    converters: Slot<Option<Ref<Tuple>>>,
    arraysize: Cell<u32>,
    lastrowid: Cell<Option<i64>>,
    rowcount: Cell<i64>,
    is_closed: Cell<bool>,
    /// `executemany` is waiting for its iterator.
    is_batching: Cell<bool>,
    #[state(skip)]
    is_in_use: Cell<bool>,
}

class!(pub CURSOR: Cursor = ClassDef::new("sqlite3.Cursor").hidden().subclassable().weak());

fn recursive_use() -> PyErr {
    error!(PROGRAMMING_ERROR, "Recursive use of cursors not allowed.")
}

impl Cursor {
    pub fn of(connection: &Ref<Connection>) -> Ref<Self> {
        let this = Self::default();
        this.attach(connection);
        Ref::new(this)
    }

    fn attach(&self, connection: &Ref<Connection>) {
        self.connection.set(Some(connection.clone()));
        self.row_factory.set(Value::none());
        self.forget_columns();
        self.arraysize.set(1);
        self.lastrowid.set(None);
        self.rowcount.set(-1);
    }

    fn forget_columns(&self) {
        self.description.set(None);
        self.has_columns.set(false);
    }

    fn run(&self) -> &Rc<Run> {
        &self.rows.0
    }

    fn rejoin(&self) -> bool {
        self.connection.get().and_then(|connection| connection.rejoined()).inspect(|db| self.run().rejoin(db));
        true
    }

    /// Its rows are saved with it, so they must be ready even if it is saved before its connection.
    fn freeze(&self) -> Option<&'static str> {
        self.connection.get()?.freeze()
    }

    fn initialised(&self) -> PyResult<Ref<Connection>> {
        self.connection.get().ok_or_else(|| error!(PROGRAMMING_ERROR, "Base Cursor.__init__ not called."))
    }

    fn checked(&self, vm: &mut Vm) -> PyResult<Ref<Connection>> {
        let connection = self.initialised()?;
        if self.is_closed.get() {
            return Err(error!(PROGRAMMING_ERROR, "Cannot operate on a closed cursor."));
        }
        connection.database(vm)?;
        if self.is_batching.get() { Err(recursive_use()) } else { Ok(connection) }
    }

    /// No callback may touch a run while it steps.
    fn locked<T>(&self, action: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        if self.is_in_use.replace(true) {
            return Err(recursive_use());
        }
        let result = action();
        self.is_in_use.set(false);
        result
    }

    /// Ends the run, if it has a statement or rows.
    fn stop(&self, vm: &mut Vm, connection: &Connection) -> PyResult<()> {
        self.run().discard_rows();
        if self.run().is_active() {
            connection.enter_as_it_is(vm, |frame| {
                self.run().finish(frame);
                Ok(())
            })
        } else {
            Ok(())
        }
    }

    pub fn description(&self) -> PyResult<Option<Ref<Tuple>>> {
        if self.has_columns.get() && self.description.get().is_none() {
            let detect_types = self.connection.get().map_or(0, |connection| connection.detect_types.get());
            let describe = |name: &String| tuple![column_name(name, detect_types), (), (), (), (), (), ()];
            let columns = self.run().columns.borrow().clone();
            self.description.set(Some(Tuple::from_items(columns.names.iter().map(describe))?));
        }
        Ok(self.description.get())
    }

    /// Takes the statement, and begins a transaction for it if that is the connection's way.
    fn begin(&self, vm: &mut Vm, connection: &Connection, sql: &str, is_many: bool) -> PyResult<Option<Rc<Shape>>> {
        vm.charge(8 + sql.len() / 64)?;
        self.forget_columns();
        self.rowcount.set(-1);
        connection.enter(vm, |frame| {
            let shape = self.run().prepare(frame, sql)?;
            if is_many && shape.as_ref().is_none_or(|shape| shape.is_read_only) {
                return Err(error!(PROGRAMMING_ERROR, "executemany() can only execute DML statements."));
            }
            if shape.as_ref().is_some_and(|shape| shape.is_dml) {
                connection.begin_implicitly(frame)?;
                self.rowcount.set(0);
            }
            Ok(shape)
        })
    }

    /// Runs the statement of `sql`, which it has taken unless it has run it before.
    fn run_with(
        &self,
        vm: &mut Vm,
        connection: &Connection,
        shape: &Shape,
        sql: &str,
        given: &Value,
        is_many: bool,
    ) -> PyResult<()> {
        let mut parameters = self.run().spare_parameters();
        push_parameters(vm, &connection.settings, &mut parameters, shape, given)?;
        connection.enter(vm, |frame| {
            if !self.run().is_active() {
                self.run().prepare(frame, sql)?;
            }
            self.run().start(frame, parameters)?;
            self.note_columns(connection)?;
            let changes = self.run().settle(frame, !is_many)?;
            self.rowcount.set(self.rowcount.get().saturating_add(changes));
            self.note_rowid(frame, is_many);
            Ok(())
        })
    }

    fn note_rowid(&self, frame: &Frame<'_>, is_many: bool) {
        if !is_many {
            self.lastrowid.set(Some(frame.last_insert_rowid()));
        }
    }

    fn note_columns(&self, connection: &Connection) -> PyResult<()> {
        let (columns, detect_types) = (self.run().columns.borrow(), connection.detect_types.get());
        self.has_columns.set(!columns.names.is_empty());
        let found =
            if detect_types == 0 { Vec::new() } else { converters(&connection.settings, &columns, detect_types) };
        self.run().converted.replace(found.iter().map(|converter| !converter.is_none()).collect());
        let has_any = found.iter().any(|converter| !converter.is_none());
        self.converters.set(has_any.then(|| Tuple::from_items(found)).transpose()?);
        Ok(())
    }

    fn fail(&self, vm: &mut Vm, connection: &Connection, error: PyErr) -> PyErr {
        self.rowcount.set(-1);
        self.stop(vm, connection).err().filter(|_| !vm.is_aborting()).unwrap_or(error)
    }

    pub fn execute(&self, vm: &mut Vm, sql: &Str, parameters: Option<&Value>) -> PyResult<()> {
        let (connection, sql, none) = (self.checked(vm)?, sql.to_str()?, Tuple::empty().into());
        self.locked(|| {
            let outcome = self.begin(vm, &connection, sql, false).and_then(|shape| {
                shape.map_or(Ok(()), |shape| {
                    self.run_with(vm, &connection, &shape, sql, parameters.unwrap_or(&none), false)
                })
            });
            outcome.map_err(|error| self.fail(vm, &connection, error))
        })
    }

    pub fn start_many(vm: &mut Vm, this: &Ref<Self>, sql: &Ref<Str>, parameters: &Value) -> Step {
        let (connection, iterator) = (this.checked(vm)?, vm.iter(parameters)?);
        let begin =
            |vm: &mut Vm| this.begin(vm, &connection, sql.to_str()?, true).and_then(|_| this.stop(vm, &connection));
        this.locked(|| begin(vm).map_err(|error| this.fail(vm, &connection, error)))?;
        this.is_batching.set(true);
        vm.run(Batch {
            cursor: this.clone(),
            connection,
            sql: sql.clone(),
            iterator,
            row: None,
            patience: Patience::default(),
            shape: None,
        })
    }

    pub fn execute_script(&self, vm: &mut Vm, script: &str, bytes_done: &mut usize) -> PyResult<()> {
        let connection = self.checked(vm)?;
        vm.charge_bytes(script.len())?;
        if script.contains('\0') {
            return Err(value_error!("embedded null character"));
        }
        self.locked(|| {
            self.stop(vm, &connection)?;
            connection.enter(vm, |frame| {
                frame.check_length(script)?;
                if *bytes_done == 0 {
                    connection.commit_implicitly(frame)?;
                }
                Rows::default().0.run_script(frame, script, bytes_done)
            })
        })
    }

    /// The next row, before the row factory.
    fn next_items(&self, vm: &mut Vm, connection: &Connection) -> PyResult<Option<Ref<Tuple>>> {
        let (text_factory, converters) = (connection.text_factory.get(), self.converters.get());
        let is_str = text_factory.is(STR.as_value());
        let (mut items, mut later, mut bytes) =
            (HeapVec::with_capacity(self.run().columns.borrow().names.len()), Vec::new(), 0);
        let visit = |datum: Datum<'_>| {
            let converter = converters.as_ref().and_then(|all| all.get(items.len())).filter(|it| !it.is_none());
            let (datum, function) = match (datum, converter) {
                (Datum::Blob([]), Some(_)) => (Datum::Null, None),
                (Datum::Text(text), None) if !is_str => (Datum::Blob(text), Some(&text_factory)),
                other => other,
            };
            bytes += if let Datum::Text(data) | Datum::Blob(data) = datum { 64 + data.len() } else { 64 };
            later.extend(function.map(|function| (items.len(), function.clone())));
            value_of(datum).map(|value| items.push(value)).map_err(|error| self.undecodable(error, items.len(), datum))
        };
        if !connection.enter(vm, |frame| self.run().fetch(frame, visit))? {
            return Ok(None);
        }
        vm.charge_bytes(bytes)?;
        for (at, function) in later {
            items[at] = vm.call(&function, std::slice::from_ref(&items[at]))?;
        }
        Tuple::from_items(items).map(Some)
    }

    #[cold]
    fn undecodable(&self, error: PyErr, column: usize, datum: Datum<'_>) -> PyErr {
        let (true, Datum::Text(text)) = (error.is(&exc::UNICODE_DECODE_ERROR), datum) else { return error };
        let name = self.run().columns.borrow().names.get(column).cloned().unwrap_or_default();
        let shown: String =
            text.iter().take(150).map(|&byte| if byte.is_ascii() { byte.into() } else { '\u{fffd}' }).collect();
        error!(OPERATIONAL_ERROR, "Could not decode to UTF-8 column '{name}' with text '{shown}'")
    }

    fn start_next(vm: &mut Vm, this: &Ref<Self>) -> Step {
        let connection = this.checked(vm)?;
        let items = this.locked(|| if this.run().has_rows() { this.next_items(vm, &connection) } else { Ok(None) })?;
        let Some(items) = items else { return Ok(Flow::exhausted()) };
        match this.row_factory.get() {
            factory if factory.is_none() => Ok(Flow::ready(items)),
            factory if factory.is(ROW.as_value()) => {
                Ok(Flow::ready(Ref::new(Row { items, description: this.description()? })))
            }
            factory => vm.start_call(&factory, &[this.into(), items.into()]),
        }
    }
}

/// `executemany`, which can pause in its iterator.
#[derive(State)]
#[state(name = "sqlite3.Batch")]
struct Batch {
    cursor: Ref<Cursor>,
    connection: Ref<Connection>,
    sql: Ref<Str>,
    iterator: Value,
    /// The parameters that are to be tried, or tried again.
    row: Option<Value>,
    patience: Patience,
    #[state(skip)]
    shape: Option<Rc<Shape>>,
}

resumable!(Batch, "sqlite3.executemany");

impl Batch {
    fn run_row(&mut self, vm: &mut Vm, parameters: &Value) -> PyResult<()> {
        let (cursor, connection, sql) = (&self.cursor, &self.connection, self.sql.to_str()?);
        if self.shape.is_none() {
            self.shape = connection.enter(vm, |frame| cursor.run().prepare(frame, sql))?;
        }
        vm.charge(8)?;
        self.shape.iter().try_for_each(|shape| cursor.run_with(vm, connection, shape, sql, parameters, true))
    }
}

impl Routine for Batch {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let cursor = self.cursor.clone();
        let outcome = loop {
            if self.row.is_none() {
                match cx.attempt_next(vm, &self.iterator)?.map(Flow::item) {
                    Ok(Some(row)) => self.row = Some(row),
                    end => break end.map(drop),
                }
            }
            match self.patience.nap(vm, cx) {
                Err(Stop::Error(error)) => break Err(error),
                napped => napped?,
            }
            let row = self.row.take().unwrap_or_default();
            let outcome = cursor.locked(|| self.run_row(vm, &row));
            if self.patience.persists(vm, &self.connection, &outcome) {
                self.row = Some(row);
            } else if outcome.is_err() {
                break outcome;
            }
        };
        cursor.is_batching.set(false);
        cursor.locked(|| outcome.map_err(|error| cursor.fail(vm, &self.connection, error)))?;
        Ok(cursor.into())
    }
}

/// `fetchall` and `fetchmany`, which can pause in a row factory.
#[derive(State)]
#[state(name = "sqlite3.Fetch")]
struct Fetch {
    cursor: Ref<Cursor>,
    rows: HeapVec<Value>,
    most: usize,
}

resumable!(Fetch, "sqlite3.fetch");

impl Routine for Fetch {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while self.rows.len() < self.most {
            let Some(row) = cx.attempt(vm, |vm| Cursor::start_next(vm, &self.cursor))??.item() else { break };
            self.rows.add(row)?;
        }
        Ok(std::mem::take(&mut self.rows).into())
    }
}

fn to_size(vm: &mut Vm, value: &Value) -> PyResult<u32> {
    match vm.to_clamped_i64(value)? {
        ..0 => Err(value_error!("value must be positive")),
        size => size.try_into().map_err(|_| overflow_error!("Python int too large to convert to C uint32_t")),
    }
}

#[members(SQLITE)]
impl Exported {
    #[constant]
    fn Cursor() -> &'static Class {
        &CURSOR
    }
}

#[members(CURSOR)]
impl CursorMembers {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Cursor>> {
        Ref::with_class(cls, Cursor::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<Cursor>, connection: &Ref<Connection>) -> PyResult<()> {
        this.locked(|| {
            this.connection.get().iter().try_for_each(|old| this.stop(vm, old))?;
            this.attach(connection);
            connection.check_thread(vm)
        })
    }

    /// Executes an SQL statement.
    fn execute(vm: &mut Vm, this: &Ref<Cursor>, sql: &Ref<Str>, parameters: Given<Value>) -> Step {
        Work::Statement { cursor: this.clone(), sql: sql.clone(), parameters: parameters.0 }
            .start(vm, this.initialised()?)
    }

    /// Repeatedly executes an SQL statement.
    fn executemany(vm: &mut Vm, this: &Ref<Cursor>, sql: &Ref<Str>, seq_of_parameters: &Value) -> Step {
        Cursor::start_many(vm, this, sql, seq_of_parameters)
    }

    /// Executes multiple SQL statements at once.
    fn executescript(vm: &mut Vm, this: &Ref<Cursor>, sql_script: &Ref<Str>) -> Step {
        Work::Script { cursor: this.clone(), script: sql_script.clone(), bytes_done: 0 }.start(vm, this.initialised()?)
    }

    fn __iter__(this: &Ref<Cursor>) -> Value {
        this.into()
    }

    fn __next__(vm: &mut Vm, this: &Ref<Cursor>) -> Step {
        Cursor::start_next(vm, this)
    }

    /// Fetches one row from the resultset.
    fn fetchone(vm: &mut Vm, this: &Ref<Cursor>) -> Step {
        Cursor::start_next(vm, this).map(|flow| if flow.is_exhausted() { Flow::ready(()) } else { flow })
    }

    /// Fetches several rows from the resultset.
    fn fetchmany(vm: &mut Vm, this: &Ref<Cursor>, #[named] size: Given<&Value>) -> Step {
        let most = size.0.map_or(Ok(this.arraysize.get()), |size| to_size(vm, size))? as usize;
        vm.run(Fetch { cursor: this.clone(), rows: HeapVec::new(), most })
    }

    /// Fetches all rows from the resultset.
    fn fetchall(vm: &mut Vm, this: &Ref<Cursor>) -> Step {
        vm.run(Fetch { cursor: this.clone(), rows: HeapVec::new(), most: usize::MAX })
    }

    /// Closes the cursor.
    fn close(vm: &mut Vm, this: &Ref<Cursor>) -> PyResult<()> {
        let connection = this.initialised()?;
        connection.database(vm)?;
        if this.is_batching.get() {
            return Err(recursive_use());
        }
        this.locked(|| this.stop(vm, &connection)).map(|()| this.is_closed.set(true))
    }

    /// Required by DB-API. Does nothing in sqlite3.
    fn setinputsizes(_this: &Ref<Cursor>, _sizes: &Value) {}

    /// Required by DB-API. Does nothing in sqlite3.
    fn setoutputsize(_this: &Ref<Cursor>, _size: &Value, _column: Option<&Value>) {}

    #[getter]
    fn connection(this: &Ref<Cursor>) -> Option<Ref<Connection>> {
        this.connection.get()
    }

    #[getter]
    fn description(this: &Ref<Cursor>) -> PyResult<Option<Ref<Tuple>>> {
        this.description()
    }

    #[getter]
    fn lastrowid(this: &Ref<Cursor>) -> Option<i64> {
        this.lastrowid.get()
    }

    #[getter]
    fn rowcount(this: &Ref<Cursor>) -> i64 {
        this.rowcount.get()
    }

    #[getter]
    fn arraysize(this: &Ref<Cursor>) -> u32 {
        this.arraysize.get()
    }

    #[setter]
    fn set_arraysize(vm: &mut Vm, this: &Ref<Cursor>, value: Given<&Value>) -> PyResult<()> {
        let value = value
            .0
            .ok_or_else(|| attribute_error!("attribute 'arraysize' of 'sqlite3.Cursor' objects cannot be deleted"))?;
        to_size(vm, value).map(|size| this.arraysize.set(size))
    }

    #[getter]
    fn row_factory(this: &Ref<Cursor>) -> Value {
        this.row_factory.get()
    }

    #[setter]
    fn set_row_factory(this: &Ref<Cursor>, value: Given<Value>) -> PyResult<()> {
        crate::connection::kept(value, "row_factory").map(|value| this.row_factory.set(value))
    }
}

//! The native part of `pandas._libs.parsers`: a table that splits bytes into rows and converts their columns.
//!
//! It calls no Python. The reader that feeds it and runs converters is Python, so a program can be dumped there.

mod columns;

use std::cell::{self, RefCell};

use montane_frames::csv::{self, Dialect};
use montane_numpy::prelude::*;
use montane_vm::prelude::text::decode;

module!(pub CSV = ModuleDef::new("pandas._libs._csv"));

#[derive(State)]
#[state(name = "pandas.CsvTable")]
pub struct CsvTable {
    #[state(serde)]
    table: RefCell<csv::Table>,
    #[state(charge = |this: &Self| this.table.borrow().memory())]
    charge: Charge,
}

class!(pub TABLE: CsvTable = ClassDef::new("pandas._libs._csv.Table"));

fn in_use() -> PyErr {
    runtime_error!("the CSV reader is in use")
}

impl CsvTable {
    /// A codec's error handler can run Python while this is held.
    fn read(&self) -> PyResult<cell::Ref<'_, csv::Table>> {
        self.table.try_borrow().map_err(|_| in_use())
    }

    fn change<R>(&self, change: impl FnOnce(&mut csv::Table) -> R) -> PyResult<R> {
        let mut table = self.table.try_borrow_mut().map_err(|_| in_use())?;
        let result = change(&mut table);
        self.charge.resize(table.memory());
        Ok(result)
    }

    /// Runs a step that goes through pending input, and pays for what it did.
    fn advance<R>(&self, vm: &mut Vm, step: impl FnOnce(&mut csv::Table) -> R) -> PyResult<R> {
        let before = self.read()?.pending();
        let result = self.change(step)?;
        vm.charge_items(before - self.read()?.pending()).map(|()| result)
    }
}

/// A parameter that is one byte, or `None`.
fn byte(given: Option<i64>) -> Option<u8> {
    given.map(|byte| byte as u8)
}

fn count(given: i64) -> usize {
    usize::try_from(given.max(0)).unwrap_or(usize::MAX)
}

#[inline]
fn text_of(vm: &mut Vm, field: &[u8], errors: &str) -> PyResult<Ref<Str>> {
    if field.is_ascii() && field.len() < 4096 {
        return Ok(Str::from_counted(field, field.len()));
    }
    decode(vm, field, None, Some(errors))
}

#[members(TABLE)]
#[expect(clippy::too_many_arguments)]
impl TableMethods {
    fn __new__(
        cls: &Ref<Type>,
        delimiter: Option<i64>,
        quote: Option<i64>,
        escape: Option<i64>,
        comment: Option<i64>,
        terminator: Option<i64>,
        double_quote: bool,
        skip_initial_space: bool,
        skip_blank_lines: bool,
    ) -> PyResult<Ref<CsvTable>> {
        let [delimiter, quote, escape, comment, terminator] = [delimiter, quote, escape, comment, terminator].map(byte);
        let dialect = Dialect {
            delimiter,
            quote,
            double_quote,
            escape,
            comment,
            terminator,
            skip_initial_space,
            skip_blank_lines,
        };
        Ref::with_class(cls, CsvTable { table: RefCell::new(csv::Table::new(dialect)), charge: Charge::new(0) })
    }

    /// No bytes mean that there are no more.
    fn feed(vm: &mut Vm, this: &Ref<CsvTable>, bytes: Buffer<'_>) -> PyResult<()> {
        // Each byte could end a field and a row.
        reserve(bytes.len().saturating_mul(13))?;
        vm.charge_bytes(bytes.len() + this.read()?.pending())?;
        this.change(|table| table.feed(&bytes))?.map_err(|_| {
            error!(exc::MEMORY_ERROR, "cannot parse over 2 GB of CSV at once: pass low_memory=True or a chunksize")
        })
    }

    /// Gives what is wrong, if anything: a message, or the width of a row that had more than `widest` fields.
    fn split(vm: &mut Vm, this: &Ref<CsvTable>, rows: i64, lines: i64, widest: i64) -> PyResult<Value> {
        Ok(match this.advance(vm, |table| table.split(count(rows), lines.cast_unsigned(), count(widest)))? {
            Ok(()) => Value::none(),
            Err(csv::Error::TooWide(width)) => width.into(),
            Err(csv::Error::EndAfterEscape) => "EOF following escape character".into(),
            Err(_) => format!("EOF inside string starting at row {}", this.read()?.lines).into(),
        })
    }

    fn skip(vm: &mut Vm, this: &Ref<CsvTable>, lines: i64) -> PyResult<()> {
        this.advance(vm, |table| table.skip(lines.cast_unsigned()))
    }

    fn drop_rows(this: &Ref<CsvTable>, rows: i64) -> PyResult<()> {
        this.change(|table| table.drop_rows(count(rows)))
    }

    #[getter]
    fn rows(this: &Ref<CsvTable>) -> PyResult<usize> {
        Ok(this.read()?.rows())
    }

    #[getter]
    fn lines(this: &Ref<CsvTable>) -> PyResult<i64> {
        Ok(this.read()?.lines.cast_signed())
    }

    #[getter]
    fn pending(this: &Ref<CsvTable>) -> PyResult<usize> {
        Ok(this.read()?.pending())
    }

    /// Of the widest of the rows from `start` to `end`.
    fn width(vm: &mut Vm, this: &Ref<CsvTable>, start: i64, end: i64) -> PyResult<usize> {
        let table = this.read()?;
        let rows = count(start)..count(end).min(table.rows());
        vm.charge_items(rows.len())?;
        Ok(rows.map(|row| table.width(row)).max().unwrap_or(0))
    }

    fn row(vm: &mut Vm, this: &Ref<CsvTable>, row: i64, errors: &str) -> PyResult<Ref<List>> {
        let (table, mut texts) = (this.read()?, HeapVec::new());
        for column in 0..table.width(count(row)) {
            vm.charge(1)?;
            texts.add(text_of(vm, table.field(count(row), column), errors)?.into())?;
        }
        Ok(List::from_vec(texts))
    }
}

//! Converting a column of the table.
//!
//! Each method takes the column's index, the count of rows, and the texts that mark a missing value. Those that can
//! fail give `None` at the first field that is not of their type.

use montane_frames::csv::Column;
use montane_frames::csv::cells::{self, Integer, Notation, Words};
use montane_frames::interner::Interner;
use montane_frames::time::pattern::Pattern;
use montane_frames::time::{NAT, Reso, parse};
use montane_numpy::prelude::*;

use super::{CsvTable, TABLE, byte, count, text_of};

/// A parameter that is a tuple of `bytes`.
struct WordList(Words);

impl FromValue<'_> for WordList {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let words = value.downcast::<Tuple>().ok_or_else(|| site.wrong_type("tuple", value))?;
        vm.charge(words.len())?;
        let copy = |word: &Value| word.downcast::<Bytes>().map(|word| reserve(word.len()).map(|()| word.to_vec()));
        Ok(Self(Words::new(words.iter().filter_map(copy).collect::<PyResult<_>>()?)))
    }
}

/// Visits the fields in order until `visit` gives false, and says whether it never did.
#[inline]
fn each_cell<'a>(
    vm: &mut Vm,
    column: Column<'a>,
    mut visit: impl FnMut(&mut Vm, usize, &'a [u8]) -> PyResult<bool>,
) -> PyResult<bool> {
    const PIECE: usize = 1024;
    for start in (0..column.rows).step_by(PIECE) {
        let rows = start..column.rows.min(start + PIECE);
        vm.charge(rows.len() / 4)?;
        for row in rows {
            if !visit(vm, row, column.cell(row))? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The values, with `filler` for those that are missing, and a mask of those if there are any.
#[inline]
fn convert<T: Element>(
    vm: &mut Vm,
    column: Column<'_>,
    (missing, filler): (&Words, T),
    mut read: impl FnMut(&[u8]) -> Option<T>,
) -> PyResult<Option<(Array, Option<Array>)>> {
    // Most columns that fail do so at once, so nothing is allocated until one field has passed.
    if column.rows > 0 && !missing.contains(column.cell(0)) && read(column.cell(0)).is_none() {
        return Ok(None);
    }
    let (mut mask, mut succeeded) = (Vec::new(), false);
    reserve(column.rows)?;
    let values = Array::build(&[column.rows], |out: &mut [T]| {
        succeeded = each_cell(vm, column, |_, row, cell| {
            if missing.contains(cell) {
                mask.resize(column.rows, Bool(0));
                (out[row], mask[row]) = (filler, Bool(1));
                return Ok(true);
            }
            Ok(read(cell).map(|value| out[row] = value).is_some())
        })?;
        Ok(())
    })?;
    let mask = (succeeded && !mask.is_empty()).then(|| Array::from_slice(&mask)).transpose()?;
    Ok(succeeded.then_some((values, mask)))
}

/// Equal fields share one string, until so few repeat that looking them up costs more than it saves.
struct Strings<'a> {
    interner: Option<Interner<'a>>,
    distinct: HeapVec<Value>,
}

impl<'a> Strings<'a> {
    fn new() -> Self {
        Self { interner: Some(Interner::default()), distinct: HeapVec::new() }
    }

    /// The position of a field in `distinct`.
    #[inline]
    fn number(&mut self, vm: &mut Vm, cell: &'a [u8], errors: &str) -> PyResult<Option<usize>> {
        let number = self.interner.as_mut().map(|interner| interner.number(cell));
        if number == Some(self.distinct.len()) {
            reserve(Interner::ENTRY_BYTES)?;
            self.distinct.add(text_of(vm, cell, errors)?.into())?;
        }
        Ok(number)
    }

    #[inline]
    fn get(&mut self, vm: &mut Vm, row: usize, cell: &'a [u8], errors: &str) -> PyResult<Value> {
        if row == 8192 && self.distinct.len() > 8000 {
            self.interner = None;
        }
        match self.number(vm, cell, errors)? {
            Some(number) => Ok(self.distinct[number].clone()),
            None => text_of(vm, cell, errors).map(Value::from),
        }
    }
}

#[members(TABLE)]
impl ColumnMethods {
    /// The values and the mask, or `"large"` if the first field that is no `int64` is still an integer.
    fn integers(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        thousands: Option<i64>,
    ) -> PyResult<Value> {
        let (table, notation, mut last) = (this.read()?, Notation { decimal: b'.', thousands: byte(thousands) }, None);
        let converted = convert(vm, table.column(count(index), count(rows)), (&missing.0, i64::MIN), |cell| {
            match notation.integer(cell) {
                Some(Integer::Signed(number)) => Some(number),
                other => {
                    last = other;
                    None
                }
            }
        })?;
        Ok(if last.is_some() { "large".into() } else { converted.into() })
    }

    /// The values and the mask.
    fn unsigned(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        thousands: Option<i64>,
    ) -> PyResult<Option<(Array, Option<Array>)>> {
        let (table, notation) = (this.read()?, Notation { decimal: b'.', thousands: byte(thousands) });
        convert(vm, table.column(count(index), count(rows)), (&missing.0, 0), |cell| match notation.integer(cell)? {
            Integer::Signed(number) => u64::try_from(number).ok(),
            Integer::Unsigned(number) => Some(number),
            Integer::Huge => None,
        })
    }

    /// The values and the mask.
    fn floats(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        thousands: Option<i64>,
        decimal: i64,
    ) -> PyResult<Option<(Array, Option<Array>)>> {
        let (table, mut scratch) = (this.read()?, Vec::new());
        let notation = Notation { decimal: decimal as u8, thousands: byte(thousands) };
        let column = table.column(count(index), count(rows));
        convert(vm, column, (&missing.0, f64::NAN), |cell| notation.float(cell, &mut scratch))
    }

    /// The values and the mask.
    fn booleans(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        trues: WordList,
        falses: WordList,
    ) -> PyResult<Option<(Array, Option<Array>)>> {
        let table = this.read()?;
        convert(vm, table.column(count(index), count(rows)), (&missing.0, Bool(0)), |cell| {
            cells::boolean(cell, &trues.0, &falses.0).map(|truth| Bool(truth.into()))
        })
    }

    /// Microseconds, if all are naive dates in an ISO format or, without one, in any. With them come the fields that are
    /// not missing, each ended by a newline, in case they are wanted as text after all.
    fn moments(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        format: Option<&Ref<Str>>,
    ) -> PyResult<Option<(Array, Ref<Bytes>)>> {
        let table = this.read()?;
        let (column, mut texts) = (table.column(count(index), count(rows)), HeapVec::new());
        let pattern = format.map(|format| Pattern { format: format.as_bytes(), exact: true, is_iso: true });
        let converted = convert(vm, column, (&missing.0, NAT), |cell| {
            let parsed = pattern.as_ref().map_or_else(|| parse::iso(cell), |pattern| pattern.read(cell))?;
            let is_plain = parsed.offset.is_none() && parsed.precision.reso() == Reso::Micro && !cell.contains(&b'\n');
            Reso::Micro.join(parsed.wall).filter(|_| is_plain)
        })?;
        let Some((counts, _)) = converted else { return Ok(None) };
        each_cell(vm, column, |_, _, cell| {
            if !missing.0.contains(cell) {
                texts.add_all(cell).and_then(|()| texts.add(b'\n'))?;
            }
            Ok(true)
        })?;
        Ok(Some((counts, Bytes::from_vec(texts))))
    }

    /// Objects, with `filler` for those that are missing, and the count of those.
    fn strings(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        errors: &str,
        filler: &Value,
    ) -> PyResult<(Array, usize)> {
        let table = this.read()?;
        let (column, mut strings) = (table.column(count(index), count(rows)), Strings::new());
        let (mut objects, mut gaps) = (HeapVec::new(), 0);
        objects.grow(column.rows)?;
        each_cell(vm, column, |vm, row, cell| {
            let is_missing = missing.0.contains(cell);
            gaps += usize::from(is_missing);
            objects.push(if is_missing { filler.clone() } else { strings.get(vm, row, cell, errors)? });
            Ok(true)
        })?;
        Ok((Array::from_objects(objects), gaps))
    }

    /// The codes, with -1 for what is missing, and the distinct texts in the order that they came.
    fn categories(
        vm: &mut Vm,
        this: &Ref<CsvTable>,
        index: i64,
        rows: i64,
        missing: WordList,
        errors: &str,
    ) -> PyResult<(Array, Array)> {
        let table = this.read()?;
        let (column, mut strings) = (table.column(count(index), count(rows)), Strings::new());
        let codes = Array::build(&[column.rows], |codes: &mut [i64]| {
            each_cell(vm, column, |vm, row, cell| {
                let number = if missing.0.contains(cell) { None } else { strings.number(vm, cell, errors)? };
                codes[row] = number.map_or(-1, |number| number as i64);
                Ok(true)
            })
            .map(drop)
        })?;
        Ok((codes, Array::from_objects(strings.distinct)))
    }
}

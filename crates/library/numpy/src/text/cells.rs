//! Converting the fields of rows: the loop under `_numpy_loadtxt`.

use super::rows::{Row, Syntax, is_space};
use crate::prelude::*;
use crate::python::SUPPORT;

/// The number in a field, as the bits of an `f64`, an `i64` or a `u64`.
#[inline]
fn number(field: &str, kind: Kind) -> Option<u64> {
    let (field, bits) = (field.trim_matches(is_space), 8 * kind.size() as u32);
    match kind.family() {
        b'f' => fast_float2::parse(field).ok().map(f64::to_bits),
        b'u' => field.parse().ok().filter(|&number: &u64| number.leading_zeros() >= 64 - bits),
        b'i' => {
            field.parse().ok().filter(|&number: &i64| matches!(number >> (bits - 1), 0 | -1)).map(i64::cast_unsigned)
        }
        _ => field.parse().ok().map(i64::cast_unsigned),
    }
}

/// The cells of some rows.
struct Table {
    /// For each column, the type of its numbers, or `None` if its text is kept.
    columns: Vec<Option<DType>>,
    /// The field of each column, counted from the end if it is negative.
    fields: Option<Vec<i64>>,
    is_structured: bool,
    /// The number of the next row in the whole input.
    row: usize,
    numbers: HeapVec<u64>,
    texts: HeapVec<Value>,
}

impl Table {
    fn add(&mut self, vm: &mut Vm, row: &Row) -> PyResult<()> {
        let width = row.width();
        if self.fields.is_none() && width != self.columns.len() {
            return Err(self.ragged(width));
        }
        vm.charge(self.columns.len())?;
        for (column, dtype) in self.columns.iter().enumerate() {
            let wanted =
                self.fields.as_ref().and_then(|fields| fields.get(column)).map_or(column as i64, |&field| field);
            let index = sequence::position(wanted, width).ok_or_else(|| {
                value_error!("invalid column index {wanted} at row {} with {width} columns", self.row + 1)
            })?;
            let field = row.field(index);
            let Some(dtype) = dtype else {
                self.texts.add(field.into())?;
                continue;
            };
            let Some(bits) = number(field, dtype.kind()) else {
                let shown: String = vm.repr(&field.into())?.to_str_lossy().chars().take(100).collect();
                let (dtype, row, column) = (dtype.text(vm)?, self.row, index + 1);
                return Err(value_error!("could not convert string {shown} to {dtype} at row {row}, column {column}."));
            };
            self.numbers.add(bits)?;
        }
        self.row += 1;
        Ok(())
    }

    fn ragged(&self, found: usize) -> PyErr {
        let (wanted, row) = (self.columns.len(), self.row + 1);
        let fault = match self.is_structured {
            true => format!("the dtype passed requires {wanted} columns but {found} were found"),
            false => format!("the number of columns changed from {wanted} to {found}"),
        };
        value_error!("{fault} at row {row}; use `usecols` to select a subset and avoid this error")
    }
}

#[members(SUPPORT)]
#[expect(clippy::too_many_arguments, reason = "it keeps no state between calls")]
impl Loading {
    /// How many fields the first row has, or None if no row ends in these lines.
    fn first_width(vm: &mut Vm, lines: Items, syntax: Syntax, are_last: bool) -> PyResult<Option<usize>> {
        let (mut row, mut line) = (Row::new(syntax), 0);
        while let Some(next) = row.read(vm, &lines.0, line, are_last)? {
            if row.width() > 0 {
                return Ok(Some(row.width()));
            }
            line = next;
        }
        Ok(None)
    }

    /// Convert the rows that end in these lines. Return how many lines and rows that was, the bits of their numbers and
    /// their texts, both row by row.
    fn read_rows(
        vm: &mut Vm,
        lines: Items,
        syntax: Syntax,
        are_last: bool,
        columns: Items,
        fields: Option<Array>,
        is_structured: bool,
        first_row: i64,
    ) -> PyResult<Ref<Tuple>> {
        let is_plain = |dtype: &DType| dtype.kind().is_number() && !dtype.kind().is_complex();
        reserve(columns.0.len() * 32)?;
        let columns = columns.0.iter().map(|dtype| DType::of_object(dtype).filter(is_plain)).collect();
        let fields = fields.map(|fields| fields.elements::<i64>(vm).map(|fields| fields.to_vec())).transpose()?;
        let first_row = first_row.clamp(0, isize::MAX as i64 / 2) as usize;
        let (numbers, texts) = (HeapVec::new(), HeapVec::new());
        let mut table = Table { columns, fields, is_structured, row: first_row, numbers, texts };
        let (mut row, mut line) = (Row::new(syntax), 0);
        while let Some(next) = row.read(vm, &lines.0, line, are_last)? {
            if row.width() > 0 {
                table.add(vm, &row)?;
            }
            line = next;
        }
        Ok(tuple![line, table.row - first_row, Array::from_slice(&table.numbers)?, List::from_vec(table.texts)])
    }
}

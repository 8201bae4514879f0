//! `ujson_dumps`
//!
//! Python's own values and whole columns are written here. A function `describe`, in Python, says what anything else is:
//!
//! | It gives | To have written |
//! |---|---|
//! | `(value,)` | That value |
//! | `(None, text)` | The text as it is |
//! | `(describe, column, keys)` | One column |
//! | `(describe, columns, row keys, column keys, by rows)` | A table |
//!
//! A column is an array and whether its moments are in UTC. Keys are a column too, or `None` for a JSON array. The
//! objects within are described by the new function.

use montane_formats::json::ESCAPE_GROWTH;
use montane_frames::json::write;
use montane_frames::time::{Instant, NAT, Reso};
use montane_numpy::prelude::*;
use montane_stdlib::datetime::Moment;
use montane_vm::prelude::text::encode;

use super::{JSON, MAX_DEPTH};
use crate::tslibs::{Span, Stamp, is_nat, wall_of};

enum Cells {
    Floats(Elements<f64>),
    Signed(Elements<i64>),
    Unsigned(Elements<u64>),
    Booleans(Elements<Bool>),
    Times(Elements<i64>, Reso, Time),
    Objects(HeapVec<Value>),
}

#[derive(Clone, Copy)]
enum Time {
    Naive,
    Utc,
    Duration,
}

fn malformed() -> PyErr {
    system_error!("an object was wrongly described to the JSON encoder")
}

impl Cells {
    fn new(vm: &mut Vm, column: &Value) -> PyResult<(Self, usize)> {
        let [array, is_utc] = &column.downcast::<Tuple>().ok_or_else(malformed)?[..] else { return Err(malformed()) };
        let array = montane_numpy::coerce::array(vm, array, None)?;
        let cells = match array.kind().family() {
            b'f' => Self::Floats(array.elements(vm)?),
            b'i' => Self::Signed(array.elements(vm)?),
            b'u' => Self::Unsigned(array.elements(vm)?),
            b'b' => Self::Booleans(array.elements(vm)?),
            family @ (b'M' | b'm') => {
                let base = array.dtype().unit().base;
                let reso = Reso::from_code(7 + i64::from(base.decimals() / 3)).ok_or_else(malformed)?;
                let moment = if vm.truth(is_utc)? { Time::Utc } else { Time::Naive };
                Self::Times(array.elements(vm)?, reso, if family == b'M' { moment } else { Time::Duration })
            }
            _ => Self::Objects(array.objects(vm)?),
        };
        Ok((cells, array.len()))
    }

    fn of_length(vm: &mut Vm, column: &Value, length: usize) -> PyResult<Self> {
        let (cells, found) = Self::new(vm, column)?;
        if found == length {
            Ok(cells)
        } else {
            Err(value_error!("Label array sizes do not match corresponding data shape"))
        }
    }

    fn keys(vm: &mut Vm, column: &Value, length: usize) -> PyResult<Option<Self>> {
        (!column.is_none()).then(|| Self::of_length(vm, column, length)).transpose()
    }
}

/// The instant of a `date`, a `datetime` or a `timedelta`.
fn time_of(vm: &mut Vm, value: &Value) -> PyResult<Option<(Instant, Time)>> {
    if let Some(span) = Span::of_any(value) {
        return Ok(Some((span.instant, Time::Duration)));
    }
    let Some(moment) = value.downcast::<Moment>() else { return Ok(None) };
    Ok(Some(match Stamp::of_any(vm, value)? {
        Some((stamp, is_aware)) => (stamp.instant, if is_aware { Time::Utc } else { Time::Naive }),
        None => (wall_of(moment), Time::Naive),
    }))
}

struct Encoder {
    out: Vec<u8>,
    charge: Charge,
    ensure_ascii: bool,
    hide_html: bool,
    decimals: u32,
    indent: usize,
    unit: Reso,
    iso_dates: bool,
    /// Of arrays and objects.
    level: usize,
    /// As `level`, with descriptions too.
    depth: usize,
}

impl Encoder {
    /// Makes room for so many bytes and any one number or time.
    #[inline]
    fn make_room(&mut self, bytes: usize) -> PyResult<()> {
        let wanted = bytes.saturating_add(128);
        if self.out.capacity() - self.out.len() < wanted {
            self.out.grow(wanted)?;
            self.charge.resize(self.out.capacity());
        }
        Ok(())
    }

    fn raw(&mut self, text: &[u8]) -> PyResult<()> {
        self.make_room(text.len()).map(|()| self.out.extend_from_slice(text))
    }

    #[inline]
    fn new_line(&mut self) -> PyResult<()> {
        let spaces = self.indent.saturating_mul(self.level);
        self.make_room(spaces)?;
        if self.indent > 0 {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + spaces, b' ');
        }
        Ok(())
    }

    fn nested(&mut self, vm: &mut Vm, write: impl FnOnce(&mut Self, &mut Vm) -> PyResult<()>) -> PyResult<()> {
        if self.depth >= MAX_DEPTH {
            return Err(overflow_error!("Maximum recursion level reached"));
        }
        self.depth += 1;
        vm.guard_stack(|vm| write(self, vm))?;
        self.depth -= 1;
        Ok(())
    }

    /// An array, or an object if `item` writes keys too.
    #[inline]
    fn sequence(
        &mut self,
        vm: &mut Vm,
        is_object: bool,
        length: usize,
        mut item: impl FnMut(&mut Self, &mut Vm, usize) -> PyResult<()>,
    ) -> PyResult<()> {
        self.nested(vm, |this, vm| {
            this.out.push(if is_object { b'{' } else { b'[' });
            this.level += 1;
            for index in 0..length {
                vm.charge(1)?;
                this.out.extend((index > 0).then_some(b','));
                this.new_line()?;
                item(this, vm, index)?;
            }
            this.out.extend((length == 0 && this.indent > 0).then_some(b'\n'));
            this.level -= 1;
            this.new_line().map(|()| this.out.push(if is_object { b'}' } else { b']' }))
        })
    }

    #[inline]
    fn string(&mut self, vm: &mut Vm, text: &Ref<Str>) -> PyResult<()> {
        if !text.is_ascii() && text.as_str().is_none() {
            encode(vm, text, None, None)?;
        }
        vm.charge_bytes(text.byte_len())?;
        self.make_room(text.byte_len().saturating_mul(ESCAPE_GROWTH))?;
        write::string(&mut self.out, text.as_bytes(), self.ensure_ascii, self.hide_html);
        Ok(())
    }

    fn time(&mut self, instant: Instant, kind: Time, is_key: bool) -> PyResult<()> {
        let quote = (is_key || self.iso_dates).then_some(b'"');
        self.out.extend(quote);
        match kind {
            _ if !self.iso_dates => {
                let count = self.unit.join(instant);
                let overflow = || overflow_error!("Datetime value is out of bounds for the requested date_unit");
                write::integer(&mut self.out, count.ok_or_else(overflow)?);
            }
            Time::Duration => write::iso_duration(&mut self.out, instant),
            _ => write::iso_moment(&mut self.out, instant, self.unit, matches!(kind, Time::Utc)),
        }
        self.out.extend(quote);
        Ok(())
    }

    /// Unlike a column's, the count of an object is cut towards zero.
    fn time_object(&mut self, (instant, kind): (Instant, Time), is_key: bool) -> PyResult<()> {
        self.time(if self.iso_dates { instant } else { write::towards_zero(instant, self.unit) }, kind, is_key)
    }

    /// The label of a row or a column, with its colon.
    #[inline]
    fn key(&mut self, vm: &mut Vm, keys: Option<&Cells>, index: usize) -> PyResult<()> {
        match keys {
            None => return Ok(()),
            Some(Cells::Signed(numbers)) => {
                self.out.push(b'"');
                write::integer(&mut self.out, numbers[index]);
                self.out.push(b'"');
            }
            Some(Cells::Times(counts, ..)) if counts[index] == NAT => self.raw(b"\"null\"")?,
            Some(Cells::Times(counts, reso, kind)) => self.time(reso.split(counts[index]), *kind, true)?,
            Some(Cells::Objects(labels)) => match &labels[index] {
                label if let Some(text) = label.exact::<Str>() => self.string(vm, text)?,
                label if is_nat(label) => self.raw(b"\"null\"")?,
                label => match time_of(vm, label)? {
                    Some(time) => self.time_object(time, true)?,
                    None => vm.str(label).and_then(|text| self.string(vm, &text))?,
                },
            },
            Some(_) => return Err(malformed()),
        }
        self.raw(b":")
    }

    #[inline]
    fn cell(&mut self, vm: &mut Vm, cells: &Cells, index: usize, describe: &Value) -> PyResult<()> {
        match cells {
            Cells::Floats(numbers) => write::float(&mut self.out, numbers[index], self.decimals),
            Cells::Signed(numbers) => write::integer(&mut self.out, numbers[index]),
            Cells::Unsigned(numbers) => write::digits(&mut self.out, numbers[index], 1),
            Cells::Booleans(truths) => self.raw(if truths[index].get() { b"true" } else { b"false" })?,
            Cells::Times(counts, ..) if counts[index] == NAT => self.raw(b"null")?,
            Cells::Times(counts, reso, kind) => self.time(reso.split(counts[index]), *kind, false)?,
            Cells::Objects(objects) => self.value(vm, &objects[index], describe)?,
        }
        Ok(())
    }

    fn value(&mut self, vm: &mut Vm, value: &Value, describe: &Value) -> PyResult<()> {
        if let Some(text) = value.downcast::<Str>() {
            self.string(vm, text)
        } else if let Some(truth) = value.as_bool() {
            self.raw(if truth { b"true" } else { b"false" })
        } else if let Some(number) = value.as_i64() {
            self.make_room(0).map(|()| write::integer(&mut self.out, number))
        } else if let Some(number) = value.as_float() {
            self.make_room(0).map(|()| write::float(&mut self.out, number, self.decimals))
        } else if value.is_none() || is_nat(value) {
            self.raw(b"null")
        } else if let Some(dict) = value.downcast::<Dict>() {
            self.dict(vm, dict, describe)
        } else if value.downcast::<List>().is_some() || value.downcast::<Tuple>().is_some() {
            let items = vm.collect(value)?;
            self.sequence(vm, false, items.len(), |this, vm, index| this.value(vm, &items[index], describe))
        } else if let Some(time) = time_of(vm, value)? {
            self.time_object(time, false)
        } else {
            let description = vm.call(describe, std::slice::from_ref(value))?;
            self.described(vm, description.downcast::<Tuple>().ok_or_else(malformed)?, describe)
        }
    }

    fn dict(&mut self, vm: &mut Vm, dict: &Dict, describe: &Value) -> PyResult<()> {
        let mut pairs = HeapVec::new();
        pairs.grow(2 * dict.len())?;
        pairs.extend(dict.table().iter().flat_map(|(key, value)| [key.clone(), value.clone()]));
        self.sequence(vm, true, pairs.len() / 2, |this, vm, index| {
            let key = &pairs[2 * index];
            let key =
                if key.downcast::<Bytes>().is_some() { vm.call_method(key, s!("decode"), &[])? } else { key.clone() };
            let key = key.into_ref::<Str>().or_else(|key| vm.str(&key))?;
            this.string(vm, &key)?;
            this.raw(b":").and_then(|()| this.value(vm, &pairs[2 * index + 1], describe))
        })
    }

    fn described(&mut self, vm: &mut Vm, description: &[Value], describe: &Value) -> PyResult<()> {
        match description {
            [value] => self.nested(vm, |this, vm| this.value(vm, value, describe)),
            [_, text] => self.raw(text.downcast::<Str>().ok_or_else(malformed)?.as_bytes()),
            [describe, column, keys] => {
                let (cells, length) = Cells::new(vm, column)?;
                let keys = Cells::keys(vm, keys, length)?;
                self.column(vm, &cells, length, keys.as_ref(), describe)
            }
            [describe, columns, row_keys, column_keys, by_rows] => {
                let columns = vm.collect(columns)?;
                self.table(vm, &columns, [row_keys, column_keys], by_rows.as_bool() == Some(true), describe)
            }
            _ => Err(malformed()),
        }
    }

    fn column(
        &mut self,
        vm: &mut Vm,
        cells: &Cells,
        length: usize,
        keys: Option<&Cells>,
        describe: &Value,
    ) -> PyResult<()> {
        self.sequence(vm, keys.is_some(), length, |this, vm, row| {
            this.key(vm, keys, row).and_then(|()| this.cell(vm, cells, row, describe))
        })
    }

    fn table(
        &mut self,
        vm: &mut Vm,
        columns: &[Value],
        keys: [&Value; 2],
        by_rows: bool,
        describe: &Value,
    ) -> PyResult<()> {
        let Some(first) = columns.first() else {
            return self.sequence(vm, !keys[usize::from(!by_rows)].is_none(), 0, |_, _, _| Ok(()));
        };
        let rows = Cells::new(vm, first)?.1;
        let columns = columns.iter().map(|it| Cells::of_length(vm, it, rows)).collect::<PyResult<Vec<_>>>()?;
        let (row_keys, column_keys) = (Cells::keys(vm, keys[0], rows)?, Cells::keys(vm, keys[1], columns.len())?);
        let (row_keys, column_keys) = (row_keys.as_ref(), column_keys.as_ref());
        if !by_rows {
            return self.sequence(vm, column_keys.is_some(), columns.len(), |this, vm, index| {
                this.key(vm, column_keys, index)
                    .and_then(|()| this.column(vm, &columns[index], rows, row_keys, describe))
            });
        }
        self.sequence(vm, row_keys.is_some(), rows, |this, vm, row| {
            this.key(vm, row_keys, row)?;
            this.sequence(vm, column_keys.is_some(), columns.len(), |this, vm, index| {
                this.key(vm, column_keys, index).and_then(|()| this.cell(vm, &columns[index], row, describe))
            })
        })
    }
}

#[members(JSON)]
#[expect(clippy::too_many_arguments)]
impl EncodeFunction {
    fn encode(
        vm: &mut Vm,
        value: &Value,
        describe: &Value,
        ensure_ascii: bool,
        hide_html: bool,
        decimals: i64,
        indent: i64,
        unit: i64,
        iso_dates: bool,
    ) -> PyResult<Ref<Str>> {
        let limit = write::MAX_DECIMALS;
        let decimals = u32::try_from(decimals).ok().filter(|decimals| *decimals <= limit).ok_or_else(|| {
            value_error!("Invalid value '{decimals}' for option 'double_precision', max is '{limit}'")
        })?;
        let (unit, indent) = (Reso::from_code(unit).ok_or_else(malformed)?, usize::try_from(indent).unwrap_or(0));
        let (out, charge) = (Vec::new(), Charge::new(0));
        let mut encoder =
            Encoder { out, charge, ensure_ascii, hide_html, decimals, indent, unit, iso_dates, level: 0, depth: 0 };
        encoder.value(vm, value, describe)?;
        new_str(&encoder.out)
    }
}

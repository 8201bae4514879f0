//! Reading columns of objects as moments or durations.
//!
//! Which unit and zone a column has, and which mixtures are errors, is decided in Python. So the first item of each
//! [`Sort`] is left to it, with all that is not understood here, and the rest are read like the first.

use montane_frames::time::parse::{self, Parsed};
use montane_frames::time::pattern::{self, Pattern};
use montane_frames::time::{Instant, NAT, Reso};
use montane_numpy::prelude::*;
use montane_stdlib::datetime::{DATE, Moment};

use super::stamp::wall_of;
use super::{PIECE, Span, Stamp, TIME, Unit, is_nat};

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Text {
        offset: Option<i64>,
    },
    Date,
    /// A `datetime` or a `timedelta`.
    Object {
        is_aware: bool,
    },
}

/// Items of one sort have the same effect on their column.
type Sort = (Source, Reso);

const MAX_SORTS: usize = 64;

enum Reading {
    Missing,
    Known(Instant, Sort),
    Unknown,
}

fn is_missing(item: &Value) -> bool {
    item.is_none()
        || item.as_float().is_some_and(f64::is_nan)
        || is_nat(item)
        || item
            .downcast::<Str>()
            .is_some_and(|text| matches!(text.as_bytes(), b"" | b"NaT" | b"nat" | b"NAT" | b"nan" | b"NaN" | b"NAN"))
}

fn unknown_or_missing(item: &Value) -> Reading {
    if is_missing(item) { Reading::Missing } else { Reading::Unknown }
}

/// Gives the seconds (or NaT), the nanoseconds and the awareness of each item, and the positions that are left.
fn read_column(
    vm: &mut Vm,
    items: &Array,
    read: &mut dyn FnMut(&mut Vm, &Value) -> PyResult<Reading>,
) -> PyResult<Ref<Tuple>> {
    let (length, mut left, mut sorts) = (items.len(), HeapVec::new(), Vec::new());
    let (mut nanos, mut aware) = (HeapVec::<u32>::new(), HeapVec::<Bool>::new());
    nanos.grow(length)?;
    aware.grow(length)?;
    let items = items.flattened(vm)?;
    let seconds = Array::build(&[length], |seconds: &mut [i64]| {
        for (start, seconds) in (0..).step_by(PIECE).zip(seconds.chunks_mut(PIECE)) {
            vm.charge(seconds.len())?;
            let piece = items.clone().sliced(0, start, 1, seconds.len()).objects(vm)?;
            for ((position, seconds), item) in (start..).zip(seconds).zip(piece.iter()) {
                let (instant, source) = match read(vm, item)? {
                    Reading::Known(instant, sort) if sorts.contains(&sort) => (instant, sort.0),
                    Reading::Missing => (Instant { seconds: NAT, nanos: 0 }, Source::Date),
                    other => {
                        if let Reading::Known(_, sort) = other
                            && sorts.len() < MAX_SORTS
                        {
                            sorts.push(sort);
                        }
                        left.add(Value::from(position))?;
                        (Instant { seconds: NAT, nanos: 0 }, Source::Date)
                    }
                };
                *seconds = instant.seconds;
                nanos.push(instant.nanos);
                aware.push(Bool(
                    matches!(source, Source::Text { offset: Some(_) } | Source::Object { is_aware: true }).into(),
                ));
            }
        }
        Ok(())
    })?;
    Ok(tuple![seconds, Array::from_slice(&nanos)?, Array::from_slice(&aware)?, List::from_vec(left)])
}

/// Reads the moments of one column.
struct MomentReader<'a> {
    text: &'a dyn Fn(&[u8]) -> Option<Parsed>,
    /// Whether zones may be mixed.
    any_zone: bool,
    /// That of the first `datetime`. One in another zone may be refused, so each is left to Python.
    zone: Option<Value>,
}

impl MomentReader<'_> {
    #[inline]
    fn read(&mut self, vm: &mut Vm, item: &Value) -> PyResult<Reading> {
        if let Some(text) = item.downcast::<Str>() {
            vm.charge_bytes(text.byte_len())?;
            let Some(Parsed { wall, offset, precision }) = (self.text)(text.as_bytes()) else {
                return Ok(unknown_or_missing(item));
            };
            let source = Source::Text { offset: offset.map(|offset| if self.any_zone { 0 } else { offset }) };
            return Ok(Reading::Known(wall.plus_seconds(-offset.unwrap_or(0)), (source, precision.reso())));
        }
        let Some(moment) = item.downcast::<Moment>() else { return Ok(unknown_or_missing(item)) };
        if item.has_class(&DATE) {
            return Ok(Reading::Known(wall_of(moment), (Source::Date, Reso::Second)));
        }
        let Some((stamp, is_aware)) = Stamp::of_any(vm, item)? else { return Ok(unknown_or_missing(item)) };
        let is_usual = self.any_zone || self.zone.get_or_insert_with(|| moment.tzinfo.clone()).is(&moment.tzinfo);
        // Another library's subclass may have nanoseconds of its own.
        let is_plain = item.has_class(&montane_stdlib::datetime::DATETIME) || Stamp::of(item).is_some();
        let sort = (Source::Object { is_aware }, stamp.reso);
        Ok(if is_usual && is_plain { Reading::Known(stamp.instant, sort) } else { Reading::Unknown })
    }
}

fn read_moments(
    vm: &mut Vm,
    items: &Array,
    any_zone: bool,
    text: &dyn Fn(&[u8]) -> Option<Parsed>,
) -> PyResult<Ref<Tuple>> {
    let mut reader = MomentReader { text, any_zone, zone: None };
    read_column(vm, items, &mut |vm, item| reader.read(vm, item))
}

/// The wall time in seconds and nanoseconds, the offset and the number of the `Resolution`.
fn described(vm: &mut Vm, text: &Str, read: impl FnOnce(&[u8]) -> Option<Parsed>) -> PyResult<Option<Ref<Tuple>>> {
    vm.charge_bytes(text.byte_len())?;
    Ok(read(text.as_bytes())
        .map(|it| tuple![it.wall.seconds, i64::from(it.wall.nanos), it.offset, it.precision as i64]))
}

#[members(TIME)]
impl ParseFunctions {
    fn read_moments(vm: &mut Vm, items: Array, any_zone: bool, day_first: bool) -> PyResult<Ref<Tuple>> {
        read_moments(vm, &items, any_zone, &|text| parse::any(text, day_first))
    }

    fn read_iso_moments(vm: &mut Vm, items: Array, any_zone: bool) -> PyResult<Ref<Tuple>> {
        read_moments(vm, &items, any_zone, &parse::iso)
    }

    fn read_formatted_moments(
        vm: &mut Vm,
        items: Array,
        any_zone: bool,
        format: &Ref<Str>,
        exact: bool,
        is_iso: bool,
    ) -> PyResult<Ref<Tuple>> {
        let pattern = Pattern { format: format.as_bytes(), exact, is_iso };
        read_moments(vm, &items, any_zone, &|text| pattern.read(text))
    }

    fn read_durations(vm: &mut Vm, items: Array) -> PyResult<Ref<Tuple>> {
        read_column(vm, &items, &mut |_, item| {
            let printed = || parse::duration(item.downcast::<Str>()?.as_bytes());
            Ok(match (Span::of_any(item), printed()) {
                (Some(span), _) => Reading::Known(span.instant, (Source::Object { is_aware: false }, span.reso)),
                (_, Some((nanos, reso))) => {
                    Reading::Known(Reso::Nano.split(nanos), (Source::Text { offset: None }, reso))
                }
                _ => unknown_or_missing(item),
            })
        })
    }

    /// Turns `seconds` into counts of a unit, with NaT where they overflow, and gives the first position that does.
    fn join(vm: &mut Vm, seconds: Array, nanos: Array, reso: Unit) -> PyResult<Option<usize>> {
        let (nanos, mut failed) = (nanos.elements::<u32>(vm)?, None);
        seconds.modify::<i64, _>(vm, |vm, counts| {
            for (position, (count, &nanos)) in counts.iter_mut().zip(nanos.iter()).enumerate() {
                if position % PIECE == 0 {
                    vm.charge_items(PIECE)?;
                }
                if *count != NAT {
                    *count = reso.0.join(Instant { seconds: *count, nanos }).unwrap_or_else(|| {
                        failed.get_or_insert(position);
                        NAT
                    });
                }
            }
            Ok(())
        })?;
        Ok(failed)
    }

    fn read_iso(vm: &mut Vm, text: &Ref<Str>) -> PyResult<Option<Ref<Tuple>>> {
        described(vm, text, parse::iso)
    }

    fn read_formatted(
        vm: &mut Vm,
        text: &Ref<Str>,
        format: &Ref<Str>,
        exact: bool,
        is_iso: bool,
    ) -> PyResult<Option<Ref<Tuple>>> {
        described(vm, text, |text| Pattern { format: format.as_bytes(), exact, is_iso }.read(text))
    }

    /// The year, month and day, which may be out of range, and the number of the `Resolution`.
    fn read_delimited(text: &Ref<Str>, day_first: bool) -> Option<Ref<Tuple>> {
        parse::delimited(text.as_bytes(), day_first).map(|([year, month, day], it)| tuple![year, month, day, it as i64])
    }

    fn is_plain_format(vm: &mut Vm, format: &Ref<Str>) -> PyResult<bool> {
        vm.charge_bytes(format.byte_len()).map(|()| pattern::is_plain(format.as_bytes()))
    }

    /// Whether any item of an array of objects is a `str`.
    fn contains_str(vm: &mut Vm, items: Array) -> PyResult<bool> {
        vm.charge_items(items.len())?;
        items.with_objects(vm, |_, items| Ok(items.iter().any(|item| item.downcast::<Str>().is_some())))
    }
}

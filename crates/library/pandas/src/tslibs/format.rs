//! Moments and periods as text.

use montane_frames::time::Instant;
use montane_frames::time::format::Formatter;
use montane_frames::time::period::Frequency;
use montane_numpy::prelude::*;
use montane_time::strftime::length_bound;

use super::calendar::{Code, period_overflow};
use super::zone::Clock;
use super::{TIME, Unit, box_counts};

/// Writes one text after another.
struct Printer<'a> {
    formatter: Formatter<'a>,
    text: Vec<u8>,
}

impl<'a> Printer<'a> {
    fn new(format: &'a Str, frequency: Option<Frequency>) -> PyResult<Self> {
        reserve(length_bound(format.as_bytes(), b""))?;
        Ok(Self { formatter: Formatter { format: format.as_bytes(), frequency }, text: Vec::new() })
    }

    #[inline]
    fn finish(&mut self, vm: &mut Vm) -> PyResult<Value> {
        vm.charge_bytes(self.text.len())?;
        let text = new_str(&self.text);
        self.text.clear();
        text.map(Value::from)
    }

    /// A week without a format is its first and last days.
    fn period(&mut self, vm: &mut Vm, ordinal: i64, frequency: Frequency, as_range: bool) -> PyResult<Value> {
        if as_range {
            self.formatter.write(&mut self.text, frequency.start(ordinal).ok_or_else(period_overflow)?, None);
            self.text.push(b'/');
        }
        self.formatter.write(&mut self.text, frequency.moment(ordinal).ok_or_else(period_overflow)?, None);
        self.finish(vm)
    }
}

#[members(TIME)]
impl FormatFunctions {
    /// `%Z` gives nothing, and `%L` milliseconds.
    fn format_moments(
        vm: &mut Vm,
        counts: Array,
        reso: Unit,
        tzinfo: &Value,
        format: &Ref<Str>,
        missing: &Value,
    ) -> PyResult<Array> {
        let (mut printer, mut clock) = (Printer::new(format, None)?, Clock::new(vm, tzinfo, counts.len())?);
        box_counts(vm, &counts, missing, |vm, count| {
            let instant = reso.0.split(count);
            let offset = clock.offset_at(vm, instant.seconds)?;
            let shown_offset = (!tzinfo.is_none()).then_some(offset);
            printer.formatter.write(&mut printer.text, instant.plus_seconds(offset), shown_offset);
            printer.finish(vm)
        })
    }

    /// Of a naive moment.
    fn format_moment(vm: &mut Vm, seconds: i64, format: &Ref<Str>) -> PyResult<Value> {
        let mut printer = Printer::new(format, None)?;
        printer.formatter.write(&mut printer.text, Instant { seconds, nanos: 0 }, None);
        printer.finish(vm)
    }

    fn format_periods(
        vm: &mut Vm,
        ordinals: Array,
        code: Code,
        format: &Ref<Str>,
        as_range: bool,
        missing: &Value,
    ) -> PyResult<Array> {
        let mut printer = Printer::new(format, Some(code.0))?;
        box_counts(vm, &ordinals, missing, |vm, ordinal| printer.period(vm, ordinal, code.0, as_range))
    }

    fn format_period(vm: &mut Vm, ordinal: i64, code: Code, format: &Ref<Str>, as_range: bool) -> PyResult<Value> {
        Printer::new(format, Some(code.0))?.period(vm, ordinal, code.0, as_range)
    }
}

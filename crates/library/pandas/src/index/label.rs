//! What a label that is looked up is in terms of an index's values.

use montane_frames::time::{Instant, NAT, Reso};
use montane_numpy::prelude::*;

use crate::column::Family;
use crate::hashtable::{as_complex, key_of};
use crate::missing::is_na;
use crate::scalars::{Sorts, is_missing};
use crate::tslibs::{Span, Stamp, is_nat};

/// Which labels an engine takes.
#[derive(Clone, State)]
#[state(name = "pandas.EngineFlavour")]
pub enum Flavour {
    Plain,
    /// With the one object that stands for all missing values.
    Strings(Value),
    /// With the ticks in a second.
    Datetimes(i64),
    Timedeltas(i64),
    Periods,
}

pub enum Label {
    Key(i64),
    Object(Value),
    Masked,
}

fn ticks(instant: Instant, per_second: i64) -> Option<i64> {
    let reso =
        [Reso::Second, Reso::Milli, Reso::Micro, Reso::Nano].into_iter().find(|it| it.per_second() == per_second)?;
    reso.join(instant).filter(|&count| reso.split(count) == instant)
}

impl Flavour {
    pub fn of(values: &Array, is_period: bool, na_value: Option<Value>) -> Self {
        let per_second = || match values.dtype().type_string().split_once('[').unwrap_or_default().1 {
            "s]" => 1,
            "ms]" => 1_000,
            "us]" => 1_000_000,
            _ => 1_000_000_000,
        };
        match values.kind() {
            Kind::Datetime => Self::Datetimes(per_second()),
            Kind::Timedelta => Self::Timedeltas(per_second()),
            _ if is_period => Self::Periods,
            _ => na_value.map_or(Self::Plain, Self::Strings),
        }
    }

    pub fn is_time(&self) -> bool {
        !matches!(self, Self::Plain | Self::Strings(_))
    }

    /// Whether it is a mistake even to ask for `label`.
    pub fn refuses(&self, label: &Value) -> bool {
        match self {
            Self::Datetimes(_) => Stamp::of(label).is_none() && !is_nat(label),
            Self::Timedeltas(_) => Span::of(label).is_none() && !is_nat(label),
            _ => false,
        }
    }

    /// `None` if values of `kind` cannot have it.
    #[inline]
    pub fn label(&self, vm: &mut Vm, kind: Kind, is_masked: bool, label: &Value) -> PyResult<Option<Label>> {
        let sort = Sorts::of(label);
        let is_number = sort.meets(Sorts::INT | Sorts::FLOAT | Sorts::NAN);
        let key = match self {
            Self::Strings(_) if sort == Sorts::STR => return Ok(Some(Label::Object(label.clone()))),
            Self::Strings(na) => return Ok(is_missing(vm, label)?.then(|| Label::Object(na.clone()))),
            _ if self.is_time() && sort == Sorts::NAT => Some(NAT),
            Self::Datetimes(unit) => Stamp::of(label).and_then(|stamp| ticks(stamp.instant, *unit)),
            Self::Timedeltas(unit) => Span::of(label).and_then(|span| ticks(span.instant, *unit)),
            Self::Periods if sort == Sorts::PERIOD => vm.get_attr(label, s!("ordinal"))?.as_i64(),
            _ if is_masked && is_na(label) => return Ok(Some(Label::Masked)),
            _ if kind.is_complex() => {
                return Ok(as_complex(kind, label).filter(|_| sort != Sorts::BOOL).map(Label::Object));
            }
            _ if Family::of(kind) == Family::Object => return Ok(Some(Label::Object(label.clone()))),
            _ if kind == Kind::Bool => key_of(kind, label).filter(|_| sort == Sorts::BOOL),
            _ => key_of(kind, label).filter(|_| is_number),
        };
        Ok(key.map(Label::Key))
    }
}

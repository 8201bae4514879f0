//! `datetime64` and `timedelta64`: to and from Python's objects and text, their ranges, and business days.

mod busday;
mod objects;
mod range;
mod strings;
mod units;

use montane_arrays::datetime::Error;
pub use montane_arrays::datetime::{Base, Moment, NAT, Rescale, Unit};
pub use objects::{count_of, to_object, unit_for};
pub use range::arange;
pub use strings::{Parser, text, write_text};
pub use units::{check_unit_cast, common_unit, pickled_unit, rescaled, unit_of};

use crate::prelude::*;

#[cold]
pub fn error(error: Error) -> PyErr {
    match error {
        Error::Type(message) => PyErr::new(&exc::TYPE_ERROR, message),
        Error::Value(message) => PyErr::new(&exc::VALUE_ERROR, message),
        Error::Overflow(message) => PyErr::new(&exc::OVERFLOW_ERROR, message),
    }
}

/// Warns that a value has been made without a unit.
pub fn warn_generic(vm: &mut Vm) -> PyResult<()> {
    vm.warn(
        &exc::DEPRECATION_WARNING,
        "The 'generic' unit for NumPy timedelta is deprecated, and will raise an error in the future. This includes \
         implicit conversion of bare integers (e.g. `+ 1`). Please use a specific unit instead.",
    )
}

fn warn_zone(vm: &mut Vm) -> PyResult<()> {
    vm.warn(&exc::USER_WARNING, "no explicit representation of timezones available for np.datetime64")
}

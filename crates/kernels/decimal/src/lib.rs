//! General Decimal Arithmetic, with the results and signals of CPython's `decimal` module.
//!
//! Operations are methods of a [`Calculator`], which holds the context, collects the signals and pays the budget.
//! Coefficients of up to 38 digits never touch the heap.

mod arithmetic;
mod compare;
mod context;
mod decimal;
mod digits;
mod display;
mod elementary;
mod power;
mod rounding;
mod text;

pub use context::{Calculator, Context, MAX_EMAX, MAX_PREC, MIN_EMIN, MIN_ETINY, Rounding, Signals};
pub use decimal::{Decimal, Kind};
pub use display::{Displayed, Notation};

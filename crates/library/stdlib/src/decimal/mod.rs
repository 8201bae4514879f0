//! `decimal`. The signal classes need multiple inheritance, so they are Python, and load when first named or raised.

mod context;
mod convert;
mod format;
mod methods;
mod operations;
mod operators;
mod signals;

use montane_decimal::{Decimal, MAX_EMAX, MAX_PREC, MIN_EMIN, MIN_ETINY, Rounding};
use montane_vm::prelude::*;

const SIGNAL_CLASSES: &[&str] = &[
    "DecimalException",
    "Clamped",
    "InvalidOperation",
    "ConversionSyntax",
    "DivisionImpossible",
    "DivisionUndefined",
    "InvalidContext",
    "DivisionByZero",
    "Inexact",
    "Rounded",
    "Subnormal",
    "Overflow",
    "Underflow",
    "FloatOperation",
];

module!(
    pub MODULE = ModuleDef::new("decimal")
        .doc("Decimal fixed-point and floating-point arithmetic.")
        .lazy(&[("_decimal_signals", SIGNAL_CLASSES), ("_decimal_collections", &["DecimalTuple"])])
);

#[derive(State)]
pub struct Number {
    #[state(serde)]
    value: Decimal,
    #[state(charge = Self::digit_bytes)]
    _digits: Charge,
}

class!(pub DECIMAL: Number = ClassDef::new("decimal.Decimal").subclassable().doc("A decimal floating-point number."));

impl Number {
    #[inline]
    fn new(value: Decimal) -> Self {
        let mut this = Self { value, _digits: Charge::default() };
        this._digits = Charge::new(this.digit_bytes());
        this
    }

    #[inline]
    fn digit_bytes(&self) -> usize {
        let bytes = self.value.digit_count() as usize * 5 / 12;
        if bytes > 16 { bytes } else { 0 }
    }
}

#[inline]
fn number(value: Decimal) -> Value {
    Ref::new(Number::new(value)).into()
}

macro_rules! constants {
    ($($name:ident: $type:ty = $value:expr;)*) => {
        #[members(MODULE)]
        impl Constants {
            $(
                #[constant]
                fn $name() -> $type {
                    $value
                }
            )*
        }
    };
}

constants! {
    ROUND_UP: Value = context::rounding_name(Rounding::Up);
    ROUND_DOWN: Value = context::rounding_name(Rounding::Down);
    ROUND_CEILING: Value = context::rounding_name(Rounding::Ceiling);
    ROUND_FLOOR: Value = context::rounding_name(Rounding::Floor);
    ROUND_HALF_UP: Value = context::rounding_name(Rounding::HalfUp);
    ROUND_HALF_DOWN: Value = context::rounding_name(Rounding::HalfDown);
    ROUND_HALF_EVEN: Value = context::rounding_name(Rounding::HalfEven);
    ROUND_05UP: Value = context::rounding_name(Rounding::ZeroFiveUp);
    MAX_PREC: i64 = MAX_PREC;
    MAX_EMAX: i64 = MAX_EMAX;
    MIN_EMIN: i64 = MIN_EMIN;
    MIN_ETINY: i64 = MIN_ETINY;
    IEEE_CONTEXT_MAX_BITS: i64 = context::IEEE_MAX_BITS;
    HAVE_THREADS: bool = true;
    HAVE_CONTEXTVAR: bool = true;
    __version__: &'static str = "1.70";
}

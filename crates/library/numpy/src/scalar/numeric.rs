//! The methods of numeric scalars, other than operators.

use montane_num::{IBig, float, hash};

use super::generic::forward;
use super::*;

fn hash_of(vm: &mut Vm, this: &Value, number: Number) -> PyResult<i64> {
    if let Some(integer) = number.to_i128() {
        return i64::try_from(integer).map_or_else(|_| vm.hash(&number.item()), |it| Ok(mapping::hash_int(it)));
    }
    match (hash::of_f64(number.to_f64()), hash::of_f64(number.imaginary())) {
        (Some(re), Some(im)) => Ok(hash::of_parts(re, im)),
        // A NaN equals nothing, so it hashes by identity.
        _ => Ok(this.id().rotate_right(4) as i64),
    }
}

/// `this.round(...)`
pub(super) fn round(vm: &mut Vm, this: &Value, args: Args<'_>) -> PyResult<Value> {
    if let ([places], false, true) = (args.values(), args.has_keywords(), this.has_class(&FLOAT64))
        && let (Some(float), Some(places @ 0..=22)) = (this.as_float(), places.as_small_int())
    {
        let scale = (0..places).fold(1.0, |scale, _| scale * 10.0);
        let rounded = (float * scale).round_ties_even() / scale;
        if rounded.is_finite() {
            return Number::new(rounded).value(vm);
        }
    }
    forward(vm, this, s!("round"), args)
}

fn round_builtin(vm: &mut Vm, this: &Value, places: Option<&Value>) -> PyResult<Value> {
    match (places, Number::of(this)) {
        (Some(places), _) => round(vm, this, Args::new(std::slice::from_ref(places))),
        (None, Some(number)) if number.kind().is_float() => Int::truncate(number.to_f64().round_ties_even()),
        (None, _) => vm.to_int(this),
    }
}

macro_rules! hashed {
    ($($class:ident)*) => {$(
        const _: () = {
            #[members($class)]
            impl Hashed {
                fn __hash__(vm: &mut Vm, this: &Value) -> PyResult<i64> {
                    hash_of(vm, this, Number::of(this).ok_or_else(|| not_concrete(this))?)
                }

                fn __str__(vm: &mut Vm, this: Number) -> PyResult<String> {
                    this.text(vm)
                }

                fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<String> {
                    crate::printing::number_repr(vm, this, Number::of(this).ok_or_else(|| not_concrete(this))?)
                }
            }
        };
    )*};
}

hashed!(BOOL_ NUMBER);

// `timedelta64` is an integer too, but no index.
macro_rules! indices {
    ($($class:ident)*) => {$(
        const _: () = {
            #[members($class)]
            impl Index {
                fn __index__(this: Number) -> Value {
                    this.item()
                }

                /// Count the ones in the binary form of the absolute value.
                fn bit_count(this: Number) -> u32 {
                    this.to_i128().unwrap_or(0).unsigned_abs().count_ones()
                }
            }
        };
    )*};
}

indices!(INT8 INT16 INT32 INT64 LONG_LONG UINT8 UINT16 UINT32 UINT64 ULONG_LONG);

#[members(BOOL_)]
impl BoolMethods {
    fn __bool__(this: &Ref<Number>) -> bool {
        this.get::<Bool>().get()
    }
}

#[members(INTEGER)]
impl IntegerMethods {
    #[getter]
    fn numerator(this: &Value) -> Value {
        this.clone()
    }

    #[getter]
    fn denominator(_this: &Value) -> i64 {
        1
    }

    fn is_integer(_this: &Value) -> bool {
        true
    }

    fn __round__(vm: &mut Vm, this: &Value, #[named] ndigits: Option<&Value>) -> PyResult<Value> {
        round_builtin(vm, this, ndigits)
    }
}

#[members(FLOATING)]
impl FloatMethods {
    fn is_integer(this: Number) -> bool {
        this.to_f64().fract() == 0.0
    }

    fn as_integer_ratio(this: Number) -> PyResult<(IBig, IBig)> {
        Ok(float::as_integer_ratio(this.to_f64())?)
    }

    fn __round__(vm: &mut Vm, this: &Value, #[named] ndigits: Option<&Value>) -> PyResult<Value> {
        round_builtin(vm, this, ndigits)
    }
}

#[members(COMPLEX_FLOATING)]
impl ComplexMethods {
    fn __complex__(this: Number) -> Value {
        this.item()
    }
}

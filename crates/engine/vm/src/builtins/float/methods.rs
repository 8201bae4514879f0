//! The constructors and named methods of `float`.

use montane_num::{IBig, float, hash};
use montane_text::float::{parse, repr, to_ascii_number};

use super::FLOAT;
use crate::builtins::bytes::Buffer;
use crate::prelude::*;

impl Vm {
    /// `float(x)`
    pub fn to_float(&mut self, x: &Value) -> PyResult<f64> {
        if let Some(known) = x.as_inline_float().or_else(|| x.as_small_int().map(|small| small as f64)) {
            return Ok(known);
        }
        if x.exact::<Str>().is_none() && self.is_real_number(x) {
            return self.float_by_calling(x);
        }
        let parsed = if let Some(text) = x.downcast::<Str>() {
            self.charge_bytes(text.byte_len())?;
            parse(&to_ascii_number(text.as_bytes()))
        } else if let Some(text) = Buffer::of(self, x)? {
            self.charge_bytes(text.len())?;
            parse(&text)
        } else {
            return Err(type_error!("float() argument must be a string or a real number, not '{}'", x.type_name()));
        };
        parsed.map_or_else(|| Err(value_error!("could not convert string to float: {}", self.repr(x)?)), Ok)
    }
}

/// The hash of a float, or of one part of `owner`. A NaN equals nothing, so it hashes by identity.
pub(crate) fn hash_part(part: f64, owner: &Value) -> i64 {
    hash::of_f64(part).unwrap_or_else(|| crate::ops::hash_identity(owner))
}

/// `float(number)`
pub(super) fn convert(vm: &mut Vm, number: &Value) -> Step {
    match number.as_small_int() {
        Some(int) => Ok(Flow::ready(int as f64)),
        None if number.has_class(&FLOAT) => Ok(Flow::ready(number)),
        None => vm.to_float(number).map(Flow::ready),
    }
}

#[members(FLOAT)]
impl FloatMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, x: Given<&Value>, #[kwargs] kwargs: Keywords<'_>) -> PyResult<Value> {
        if !kwargs.is_empty() && !cls.overrides(&FLOAT, s!("__init__")) {
            return Err(type_error!("float() takes no keyword arguments"));
        }
        let number = match x.0 {
            Some(x) if cls.is(&FLOAT) => return convert(vm, x).map(Flow::value),
            Some(x) => vm.to_float(x)?,
            None => 0.0,
        };
        if cls.is(&FLOAT) { Ok(number.into()) } else { Ref::with_class(cls, Float(number)).map(Value::from) }
    }

    /// Convert a real number to a floating-point number.
    fn from_number(vm: &mut Vm, cls: &Ref<Type>, number: &Value) -> Step {
        let number = if number.has_class(&FLOAT) { number.clone() } else { vm.to_f64(number)?.into() };
        vm.convert_to_subclass(cls, &FLOAT, number)
    }

    /// Create a floating-point number from a hexadecimal string.
    fn fromhex(vm: &mut Vm, cls: &Ref<Type>, string: &str) -> Step {
        vm.charge_items(string.len())?;
        vm.convert_to_subclass(cls, &FLOAT, float::from_hex(string)?.into())
    }

    /// Return a hexadecimal representation of a floating-point number.
    fn hex(this: f64) -> String {
        float::to_hex(this)
    }

    fn __repr__(this: f64) -> String {
        repr(this)
    }

    fn __hash__(this: &Value) -> i64 {
        hash_part(this.as_float().unwrap_or_default(), this)
    }

    fn __bool__(this: f64) -> bool {
        this != 0.0
    }

    /// Return the float itself.
    #[alias("__pos__")]
    #[alias("conjugate")]
    fn __float__(this: &Value) -> Value {
        if this.has_class(&FLOAT) { this.clone() } else { this.as_float().into() }
    }

    /// Return the integer closest to x between 0 and x.
    #[alias("__int__")]
    fn __trunc__(this: f64) -> PyResult<Value> {
        Int::truncate(this)
    }

    /// Return the floor as an integer.
    fn __floor__(this: f64) -> PyResult<Value> {
        Int::truncate(this.floor())
    }

    /// Return the ceiling as an integer.
    fn __ceil__(this: f64) -> PyResult<Value> {
        Int::truncate(this.ceil())
    }

    /// Round to the nearest integer, or to a number of decimal places, with ties to even.
    fn __round__(vm: &mut Vm, this: f64, ndigits: Option<&Value>) -> PyResult<Value> {
        match ndigits {
            None => Int::truncate(this.round_ties_even()),
            Some(places) => Ok(float::round(this, vm.to_clamped_i64(places)?)?.into()),
        }
    }

    /// Return True if the float is an integer.
    fn is_integer(this: f64) -> bool {
        this.fract() == 0.0
    }

    /// Return a pair of integers in lowest terms whose ratio is exactly the float.
    fn as_integer_ratio(this: f64) -> PyResult<(IBig, IBig)> {
        Ok(float::as_integer_ratio(this)?)
    }

    #[getter]
    fn real(this: &Value) -> Value {
        Self::__float__(this)
    }

    #[getter]
    fn imag(_this: &Value) -> f64 {
        0.0
    }

    fn __getnewargs__(this: f64) -> (f64,) {
        (this,)
    }

    /// Return how floats are stored.
    fn __getformat__(_cls: &Ref<Type>, typestr: &str) -> PyResult<&'static str> {
        match typestr {
            "double" | "float" => Ok("IEEE, little-endian"),
            _ => Err(value_error!("__getformat__() argument 1 must be 'double' or 'float'")),
        }
    }
}

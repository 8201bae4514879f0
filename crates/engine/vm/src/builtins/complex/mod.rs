//! `complex`

mod operators;

use montane_num::{Complex as Number, hash};
use montane_text::float::{parse_complex, to_ascii_number, write_complex_repr};

use crate::builtins::float::hash_part;
use crate::native::{FromValue, Site};
use crate::prelude::*;

/// The payload of `complex`.
#[derive(State)]
pub struct Complex {
    /// The real part.
    pub re: f64,
    /// The imaginary part.
    pub im: f64,
}

class!(
    /// The class `complex`.
    pub COMPLEX: Complex = ClassDef::new("complex").subclassable()
);

impl Complex {
    /// An exact `complex` with these parts.
    pub fn value_of(re: f64, im: f64) -> Value {
        Ref::new(Self { re, im }).into()
    }

    /// The number in the form that [`montane_num`] computes with.
    #[inline]
    pub fn number(&self) -> Number {
        Number::new(self.re, self.im)
    }
}

impl From<Number> for Value {
    #[inline]
    fn from(Number { re, im }: Number) -> Self {
        Complex::value_of(re, im)
    }
}

/// Any number, as the functions of `cmath` take it.
impl FromValue<'_> for Number {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        to_number(vm, value)
    }
}

fn to_number(vm: &mut Vm, value: &Value) -> PyResult<Number> {
    if let Some(complex) = value.downcast::<Complex>() {
        return Ok(complex.number());
    }
    ask_for_complex(vm, value)?.map_or_else(|| Ok(Number::new(vm.to_f64(value)?, 0.0)), Ok)
}

/// What the value's `__complex__` gives, if it has one.
fn ask_for_complex(vm: &mut Vm, value: &Value) -> PyResult<Option<Number>> {
    let Some(result) = vm.call_special(value, s!("__complex__"), &[])? else { return Ok(None) };
    let Some(complex) = result.downcast::<Complex>() else {
        return Err(type_error!("__complex__ returned non-complex (type {})", result.type_name()));
    };
    vm.warn_unless_exact(&result, &COMPLEX, || "__complex__".to_owned())?;
    Ok(Some(complex.number()))
}

fn from_one_argument(vm: &mut Vm, value: &Value) -> PyResult<Number> {
    if let Some(text) = value.downcast::<Str>() {
        vm.charge_bytes(text.byte_len())?;
        return match parse_complex(&to_ascii_number(text.as_bytes())) {
            Some((re, im)) => Ok(Number::new(re, im)),
            None if text.as_bytes().contains(&b'_') => {
                Err(value_error!("could not convert string to complex: {}", vm.repr(value)?))
            }
            None => Err(value_error!("complex() arg is a malformed string")),
        };
    }
    match ask_for_complex(vm, value)? {
        Some(number) => Ok(number),
        None if vm.is_real_number(value) => Ok(Number::new(vm.to_f64(value)?, 0.0)),
        None => Err(type_error!("complex() argument must be a string or a number, not {}", value.type_name())),
    }
}

/// The argument `name` of `complex(real, imag)`, with its imaginary part if it has one, which is deprecated.
fn part(vm: &mut Vm, name: &str, value: Option<&Value>) -> PyResult<(f64, Option<f64>)> {
    let Some(value) = value else { return Ok((0.0, None)) };
    let complaint = || format!("complex() argument '{name}' must be a real number, not {}", value.type_name());
    let complex = match name {
        "real" if value.as_float().is_none() => ask_for_complex(vm, value)?,
        _ => value.downcast::<Complex>().map(|complex| complex.number()),
    };
    match complex {
        Some(Number { re, im }) if name == "real" && vm.is_real_number(value) => Ok((re, Some(im))),
        Some(Number { re, im }) => vm.warn(&exc::DEPRECATION_WARNING, &complaint()).map(|()| (re, Some(im))),
        None if vm.is_real_number(value) => Ok((vm.to_float(value)?, None)),
        None => Err(PyErr::new(&exc::TYPE_ERROR, complaint())),
    }
}

fn from_parts(vm: &mut Vm, real: Option<&Value>, imag: Option<&Value>) -> PyResult<Number> {
    let ((re, real_im), (im, imag_im)) = (part(vm, "real", real)?, part(vm, "imag", imag)?);
    let im = real_im.map_or(im, |extra| if imag.is_some() { im + extra } else { extra });
    Ok(Number::new(imag_im.map_or(re, |extra| re - extra), im))
}

#[members(COMPLEX)]
impl ComplexMethods {
    /// A lone positional argument is converted, and is not the same as `real=`.
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        first: Given<&Value>,
        second: Given<&Value>,
        #[keyword] real: Given<&Value>,
        #[keyword] imag: Given<&Value>,
    ) -> PyResult<Value> {
        let twice =
            |name, position| type_error!("argument for complex() given by name ('{name}') and position ({position})");
        let Number { re, im } = match (first.0, second.0, real.0, imag.0) {
            (Some(only), None, None, None) if cls.is(&COMPLEX) && only.has_class(&COMPLEX) => return Ok(only.clone()),
            (Some(only), None, None, None) => from_one_argument(vm, only)?,
            (Some(_), _, Some(_), _) => return Err(twice("real", 1)),
            (_, Some(_), _, Some(_)) => return Err(twice("imag", 2)),
            (first, second, real, imag) => from_parts(vm, first.or(real), second.or(imag))?,
        };
        Ref::with_class(cls, Complex { re, im }).map(Value::from)
    }

    /// Convert a number to a complex floating-point number.
    fn from_number(vm: &mut Vm, cls: &Ref<Type>, number: &Value) -> Step {
        let number = if number.has_class(&COMPLEX) { number.clone() } else { to_number(vm, number)?.into() };
        vm.convert_to_subclass(cls, &COMPLEX, number)
    }

    fn __repr__(this: Number) -> Ref<Str> {
        let mut text = Vec::with_capacity(56);
        write_complex_repr(&mut text, this.re, this.im);
        Str::from_text(&text)
    }

    fn __hash__(this: &Ref<Complex>) -> i64 {
        hash::of_parts(hash_part(this.re, this.as_value()), hash_part(this.im, this.as_value()))
    }

    fn __bool__(this: Number) -> bool {
        !this.is_zero()
    }

    /// Convert this value to exact type complex.
    #[alias("__pos__")]
    fn __complex__(this: &Ref<Complex>) -> Value {
        if this.as_value().has_class(&COMPLEX) { this.into() } else { this.number().into() }
    }

    /// Return the complex conjugate.
    fn conjugate(this: Number) -> Number {
        this.conjugate()
    }

    #[getter]
    fn real(this: Number) -> f64 {
        this.re
    }

    #[getter]
    fn imag(this: Number) -> f64 {
        this.im
    }

    fn __getnewargs__(this: Number) -> (f64, f64) {
        (this.re, this.im)
    }
}

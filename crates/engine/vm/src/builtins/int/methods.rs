//! The constructors and named methods of `int` and `bool`.

use montane_binary::layout::Kind;
use montane_num::{hash, int};

use super::operators::linear;
use super::{BOOL, INT};
use crate::builtins::bytearray::BYTEARRAY;
use crate::builtins::bytes::{BYTES, Buffer, Bytes};
use crate::builtins::memoryview::Scalar;
use crate::prelude::*;

impl Vm {
    /// `int(x)`
    pub fn to_int(&mut self, x: &Value) -> PyResult<Value> {
        if let Some(text) = x.exact::<Str>() {
            return self.int_from_str(text, 10);
        }
        if let Some(float) = x.as_inline_float() {
            return Int::truncate(float);
        }
        if let Some(result) = self.call_special(x, s!("__int__"), &[])? {
            if !result.is_int() {
                return Err(type_error!("__int__ returned non-int (type {})", result.type_name()));
            }
            self.warn_unless_exact(&result, &INT, || "__int__".to_owned())?;
            return self.index(&result);
        }
        if self.has_index(x) {
            return self.index(x);
        }
        self.int_from_any_text(x, 10)?.ok_or_else(|| {
            type_error!(
                "int() argument must be a string, a bytes-like object or a real number, not '{}'",
                x.type_name()
            )
        })
    }

    /// `None` unless `x` is a str or bytes-like.
    fn int_from_any_text(&mut self, x: &Value, base: u32) -> PyResult<Option<Value>> {
        if let Some(text) = x.downcast::<Str>() {
            return self.int_from_str(text, base).map(Some);
        }
        let Some(text) = Buffer::of(self, x)? else { return Ok(None) };
        let parsed = self.parse_int(&text, base)?;
        if parsed.is_none() {
            return Err(self.invalid_literal(Bytes::new(&text[..text.len().min(200)])?.as_value(), base));
        }
        Ok(parsed)
    }
}

fn is_big_endian(byteorder: &Str) -> PyResult<bool> {
    match byteorder.as_bytes() {
        b"big" => Ok(true),
        b"little" => Ok(false),
        _ => Err(value_error!("byteorder must be either 'little' or 'big'")),
    }
}

#[members(INT)]
impl IntMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, x: Given<&Value>, #[named] base: Given<&Value>) -> PyResult<Value> {
        let number = match (x.0, base.0) {
            (None, None) => Value::int(0),
            (None, Some(_)) => return Err(type_error!("int() missing string argument")),
            (Some(x), None) => vm.to_int(x)?,
            (Some(x), Some(base)) => {
                let base @ (0 | 2..=36) = vm.to_clamped_i64(base)? else {
                    return Err(value_error!("int() base must be >= 2 and <= 36, or 0"));
                };
                let is_text = x.downcast::<Str>().is_some() || x.is_instance(&BYTES) || x.is_instance(&BYTEARRAY);
                let parsed = if is_text { vm.int_from_any_text(x, base as u32)? } else { None };
                parsed.ok_or_else(|| type_error!("int() can't convert non-string with explicit base"))?
            }
        };
        if cls.is(&INT) {
            Ok(number)
        } else if cls.is(&BOOL) {
            Err(type_error!("int.__new__(bool) is not safe, use bool.__new__()"))
        } else {
            Ref::with_class(cls, Int::new(linear(vm, &number, Clone::clone)?)).map(Value::from)
        }
    }

    fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Str>> {
        match this.as_i64() {
            Some(small) => Ok(Str::new(itoa::Buffer::new().format(small))),
            None => Ok(Str::new(&vm.int_to_decimal(&this.as_big().unwrap_or_default())?)),
        }
    }

    fn __hash__(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        linear(vm, this, hash::of_int)
    }

    fn __bool__(this: &Value) -> bool {
        this.as_i64() != Some(0)
    }

    /// Return the int itself.
    #[alias("__index__")]
    #[alias("__pos__")]
    #[alias("__trunc__")]
    #[alias("__floor__")]
    #[alias("__ceil__")]
    #[alias("conjugate")]
    fn __int__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        vm.index(this)
    }

    fn __float__(this: &Value) -> PyResult<f64> {
        Ok(int::to_f64(&this.as_big().unwrap_or_default())?)
    }

    /// Round to a multiple of a power of ten, with ties to even.
    fn __round__(vm: &mut Vm, this: &Value, ndigits: Option<&Value>) -> PyResult<Value> {
        match ndigits.map(|places| vm.to_clamped_i64(places)).transpose()? {
            Some(places @ ..0) => {
                let number = this.as_big().unwrap_or_default();
                vm.metered(|budget| int::round_to_tens(&number, places.unsigned_abs(), budget)).map(Value::from)
            }
            _ => vm.index(this),
        }
    }

    fn __getnewargs__(vm: &mut Vm, this: &Value) -> PyResult<(Value,)> {
        Ok((vm.index(this)?,))
    }

    /// Return the size that the int has in CPython, in bytes.
    fn __sizeof__(this: &Value) -> u64 {
        24 + 4 * Self::bit_length(this).div_ceil(30).max(1)
    }

    #[getter]
    #[alias("numerator")]
    fn real(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        vm.index(this)
    }

    #[getter]
    fn imag(_this: &Value) -> i64 {
        0
    }

    #[getter]
    fn denominator(_this: &Value) -> i64 {
        1
    }

    /// Return the number of bits necessary to represent the absolute value in binary.
    fn bit_length(this: &Value) -> u64 {
        int::bit_length(&this.as_big().unwrap_or_default())
    }

    /// Return the number of ones in the binary representation of the absolute value.
    fn bit_count(vm: &mut Vm, this: &Value) -> PyResult<u64> {
        linear(vm, this, int::bit_count)
    }

    /// Return the pair (self, 1).
    fn as_integer_ratio(vm: &mut Vm, this: &Value) -> PyResult<(Value, i64)> {
        Ok((vm.index(this)?, 1))
    }

    /// Return True.
    fn is_integer(_this: &Value) -> bool {
        true
    }

    /// Return an array of bytes representing an integer.
    fn to_bytes(
        vm: &mut Vm,
        this: &Value,
        #[named]
        #[default(1)]
        length: i64,
        #[named]
        #[default(s!("big"))]
        byteorder: &Ref<Str>,
        #[keyword]
        #[default(false)]
        signed: bool,
    ) -> PyResult<Value> {
        let big_endian = is_big_endian(byteorder)?;
        let length = usize::try_from(length).map_err(|_| value_error!("length argument must be non-negative"))?;
        if let Some(small @ 0..) = this.as_small_int()
            && length <= 8
            && u32::from(signed) + 64 - small.leading_zeros() <= 8 * length as u32
        {
            let (big, little) = (small.to_be_bytes(), small.to_le_bytes());
            return Bytes::new(if big_endian { &big[8 - length..] } else { &little[..length] }).map(Value::from);
        }
        let mut bytes =
            vm.metered(|budget| int::to_bytes(&this.as_big().unwrap_or_default(), length, signed, budget))?;
        if big_endian {
            bytes.reverse();
        }
        Bytes::new(&bytes).map(Value::from)
    }

    /// Return the integer represented by the given array of bytes.
    fn from_bytes(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] bytes: &Value,
        #[named]
        #[default(s!("big"))]
        byteorder: &Ref<Str>,
        #[keyword]
        #[default(false)]
        signed: bool,
    ) -> Step {
        let big_endian = is_big_endian(byteorder)?;
        if let Some(short) = bytes.exact::<Bytes>().filter(|bytes| bytes.len() <= 8 && !bytes.is_empty()) {
            let kind = if signed { Kind::Signed } else { Kind::Unsigned };
            return vm.convert_to_subclass(cls, &INT, Scalar { kind, big_endian }.read(short)?);
        }
        // `bytes()` would take an int as a length, and asks for an encoding with a str.
        if (bytes.is_int() || bytes.downcast::<Str>().is_some()) && bytes.class().lookup(s!("__bytes__")).is_none() {
            return Err(type_error!("cannot convert '{}' object to bytes", bytes.type_name()));
        }
        let converted = vm.call(BYTES.as_value(), std::slice::from_ref(bytes))?;
        let mut bytes = Buffer::require(vm, &converted)?.to_vec();
        if big_endian {
            bytes.reverse();
        }
        let number = vm.metered(|budget| int::from_bytes(&bytes, signed, budget))?;
        vm.convert_to_subclass(cls, &INT, number.into())
    }
}

#[members(BOOL)]
impl BoolMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, object: Option<&Value>) -> Step {
        object.map_or(Ok(Flow::ready(false)), |object| vm.start_truth(object))
    }

    fn __repr__(this: bool) -> &'static Ref<Str> {
        if this { s!("True") } else { s!("False") }
    }

    fn __invert__(vm: &mut Vm, this: bool) -> PyResult<i64> {
        let message = "Bitwise inversion '~' on bool is deprecated and will be removed in Python 3.16. This returns the \
                       bitwise inversion of the underlying int object and is usually not what you expect from negating \
                       a bool. Use the 'not' operator for boolean negation or ~int(x) if you really want the bitwise \
                       inversion of the underlying int.";
        vm.warn(&exc::DEPRECATION_WARNING, message).map(|()| !i64::from(this))
    }
}

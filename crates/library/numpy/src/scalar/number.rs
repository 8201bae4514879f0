//! A bool, integer, float or complex scalar, by value.

use bytemuck::Pod;

use super::{BOOL_, COMPLEX128, FLOAT64, class_of};
use crate::prelude::*;

/// Also the payload of the numeric classes, but for `float64` and `complex128`, which have Python's own.
#[derive(Clone, Copy, State)]
#[state(name = "numpy.Number", check = Self::is_valid)]
pub struct Number {
    kind: Kind,
    /// The bytes of the item, and then zeros.
    #[state(serde)]
    bits: [u64; 2],
}

/// `np.False_` and `np.True_`
#[derive(State)]
#[state(name = "numpy.Truths")]
struct Truths(Value, Value);

class!(TRUTHS: Truths = ClassDef::new("numpy._Truths").hidden());

impl Default for Truths {
    fn default() -> Self {
        let make = |truth| Ref::with_class(&BOOL_, Number::new(Bool(truth))).ok().into();
        Self(make(0), make(1))
    }
}

/// `np.True_` or `np.False_`
#[inline]
pub fn boolean(vm: &mut Vm, truth: bool) -> Value {
    let truths = vm.state::<Truths>();
    if truth { truths.1.clone() } else { truths.0.clone() }
}

impl Number {
    fn is_valid(&self) -> bool {
        self.kind.is_number()
    }

    #[inline(always)]
    pub fn new<T: Element>(item: T) -> Self {
        Self::with_kind(T::KIND, item)
    }

    /// `kind` is numeric, and its items are `T`s.
    #[inline(always)]
    pub fn with_kind<T: Pod>(kind: Kind, item: T) -> Self {
        let mut bits = [0; 2];
        bytemuck::bytes_of_mut(&mut bits)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&item));
        Self { kind, bits }
    }

    /// `None` for all but numpy's numeric scalars.
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Self> {
        if let Some(number) = value.downcast::<Self>() {
            return Some(**number);
        }
        if let Some(float) = value.downcast::<Float>() {
            return (value.has_class(&FLOAT64) || value.is_instance(&FLOAT64)).then(|| Self::new(float.0));
        }
        let complex = value.downcast::<Complex>().filter(|_| value.is_instance(&COMPLEX128))?;
        Some(Self::new(Complex64::new(complex.re, complex.im)))
    }

    /// The item at `offset` of a numeric array.
    #[inline(always)]
    pub fn read(array: &Array, offset: usize) -> PyResult<Self> {
        let kind = array.kind();
        let number = match kind.size() {
            8 => Self::with_kind(kind, array.read_at::<u64>(offset)?),
            4 => Self::with_kind(kind, array.read_at::<u32>(offset)?),
            2 => Self::with_kind(kind, array.read_at::<u16>(offset)?),
            1 => Self::with_kind(kind, array.read_at::<u8>(offset)?),
            _ => Self::with_kind(kind, array.read_at::<[u64; 2]>(offset)?),
        };
        Ok(if array.dtype().is_swapped() { number.swapped() } else { number })
    }

    /// Stores it in an array whose items are of its kind.
    #[inline(always)]
    pub fn write(self, array: &Array, offset: usize) -> PyResult<()> {
        let number = if array.dtype().is_swapped() { self.swapped() } else { self };
        match self.kind.size() {
            8 => array.write_at(offset, number.get::<u64>()),
            4 => array.write_at(offset, number.get::<u32>()),
            2 => array.write_at(offset, number.get::<u16>()),
            1 => array.write_at(offset, number.get::<u8>()),
            _ => array.write_at(offset, number.bits),
        }
    }

    #[cold]
    fn swapped(mut self) -> Self {
        let (size, part) = (self.kind.size(), self.kind.alignment());
        bytemuck::bytes_of_mut(&mut self.bits)[..size].chunks_mut(part).for_each(<[u8]>::reverse);
        self
    }

    /// An integer of `kind` with the low bits of `integer`.
    #[inline]
    pub fn wrapping(kind: Kind, integer: i128) -> Self {
        Self { kind, bits: [integer as u64 & u64::MAX >> (64 - 8 * kind.size().min(8)), 0] }
    }

    /// The nearest number of a float or complex kind. It may be infinite.
    #[inline]
    pub fn nearest(kind: Kind, re: f64, im: f64) -> Self {
        match kind.canonical() {
            Kind::Float64 => Self::with_kind(kind, re),
            Kind::Float32 => Self::new(re as f32),
            Kind::Float16 => Self::new(montane_arrays::cast::nearest_half(re)),
            Kind::Complex64 => Self::new(Complex32::new(re as f32, im as f32)),
            _ => Self::with_kind(kind, Complex64::new(re, im)),
        }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// Its bytes as a `T`.
    #[inline(always)]
    pub fn get<T: Pod>(self) -> T {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&self.bits)[..size_of::<T>()])
    }

    /// `None` for a float or a complex number.
    #[inline(always)]
    pub fn to_i128(self) -> Option<i128> {
        let spare = 64 - 8 * self.kind.size().min(8);
        match self.kind.family() {
            b'i' => Some((((self.bits[0] << spare) as i64) >> spare).into()),
            b'u' => Some(self.bits[0].into()),
            b'b' => Some(self.get::<Bool>().get().into()),
            _ => None,
        }
    }

    /// The real part.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.kind.canonical() {
            Kind::Float64 | Kind::Complex128 => self.get(),
            Kind::Float32 | Kind::Complex64 => self.get::<f32>().into(),
            Kind::Float16 => self.get::<f16>().into(),
            Kind::UInt64 => self.bits[0] as f64,
            _ => self.to_i128().unwrap_or(0) as i64 as f64,
        }
    }

    #[inline]
    pub fn imaginary(self) -> f64 {
        match self.kind.canonical() {
            Kind::Complex64 => self.get::<Complex32>().im.into(),
            Kind::Complex128 => self.get::<Complex64>().im,
            _ => 0.0,
        }
    }

    #[inline]
    pub fn is_true(self) -> bool {
        self.to_i128().map_or_else(|| self.to_f64() != 0.0 || self.imaginary() != 0.0, |integer| integer != 0)
    }

    /// The same number as one of `kind`, to which it can be cast safely.
    #[inline]
    pub fn widened(self, kind: Kind) -> Self {
        match self.to_i128() {
            _ if self.kind.canonical() == kind.canonical() => Self { kind, ..self },
            Some(integer) if kind.is_integer() => Self::wrapping(kind, integer),
            _ => Self::nearest(kind, self.to_f64(), self.imaginary()),
        }
    }

    /// The numpy scalar.
    #[inline(always)]
    pub fn value(self, vm: &mut Vm) -> PyResult<Value> {
        match self.kind {
            Kind::Int64 => Ok(Ref::new(self).into()),
            Kind::Float64 => Ref::with_class(&FLOAT64, Float(self.get())).map(Value::from),
            Kind::Bool => Ok(boolean(vm, self.is_true())),
            kind => self.instance_of(class_of(kind)),
        }
    }

    /// An instance of its class, or of a subclass.
    pub(super) fn instance_of(self, class: &Ref<Type>) -> PyResult<Value> {
        match self.kind {
            Kind::Float64 => Ref::with_class(class, Float(self.get())).map(Value::from),
            Kind::Complex128 => {
                Ref::with_class(class, Complex { re: self.to_f64(), im: self.imaginary() }).map(Value::from)
            }
            _ => Ref::with_class(class, self).map(Value::from),
        }
    }

    /// Python's `bool`, `int`, `float` or `complex`.
    #[inline]
    pub fn item(self) -> Value {
        match self.kind.family() {
            b'f' => self.to_f64().into(),
            b'i' => Value::int(self.to_i128().unwrap_or(0) as i64),
            b'u' => self.bits[0].into(),
            b'b' => self.is_true().into(),
            _ => Complex::value_of(self.to_f64(), self.imaginary()),
        }
    }

    /// An array of no dimensions.
    pub fn to_array(self) -> PyResult<Array> {
        let array = Array::zeros(&[], self.kind)?;
        self.write(&array, 0).map(|()| array)
    }
}

impl FromValue<'_> for Number {
    #[inline]
    fn from_value(_: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(value).ok_or_else(|| super::not_concrete(value))
    }
}

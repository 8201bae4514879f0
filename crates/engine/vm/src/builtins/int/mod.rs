//! `int` and `bool`

mod methods;
mod operators;
mod text;

pub use operators::linear;
pub(crate) use operators::{operate, quick_operate};

use std::borrow::Cow;

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use crate::dump::{LoadResult, Loader, Saver};
use crate::object::Kind;
use crate::prelude::*;

/// An int too big to be inline, or an instance of a subclass. Up to 128 bits need no further allocation.
pub struct Int {
    value: IBig,
    _digits: Charge,
}

class!(
    /// The class `int`.
    pub INT: Int = ClassDef::new("int").kind(Kind::Int).blank(|| Value::int(0)).convert(|vm, number| vm.to_int(number).map(Flow::ready)).subclassable().matches_self()
);
class!(
    /// The class `bool`.
    pub BOOL(INT): Int = ClassDef::new("bool").convert(Vm::start_truth).matches_self()
);

impl Int {
    /// The payload for an instance of a subclass.
    pub fn new(value: IBig) -> Self {
        let bytes = value.bit_len() / 8;
        Self { value, _digits: Charge::new(if bytes > 16 { bytes } else { 0 }) }
    }

    #[cold]
    pub(crate) fn boxed(number: i64) -> Value {
        Ref::new(Self::new(number.into())).into()
    }

    /// An exact int, inline if it fits.
    pub fn value_of(number: IBig) -> Value {
        i64::try_from(&number).map_or_else(|_| Ref::new(Self::new(number)).into(), Value::int)
    }

    /// An exact int, from a machine integer.
    #[inline(always)]
    pub(crate) fn of_wide<T: Copy + TryInto<i64> + Into<IBig>>(number: T) -> Value {
        let boxed = |_| Ref::new(Self { value: number.into(), _digits: Charge::default() }).into();
        number.try_into().map_or_else(boxed, Value::int)
    }

    /// `int(float)`
    #[inline]
    pub fn truncate(float: f64) -> PyResult<Value> {
        Ok(if float.abs() < 9e18 { Value::int(float as i64) } else { montane_num::int::from_f64(float)?.into() })
    }

    /// The number, whatever its size.
    #[inline]
    pub fn big(&self) -> &IBig {
        &self.value
    }
}

impl Value {
    /// Whether this is an `int`, a `bool` or an instance of another subclass.
    #[inline]
    pub fn is_int(&self) -> bool {
        self.as_small_int().is_some() || self.as_bool().is_some() || self.downcast::<Int>().is_some()
    }

    /// `Some` for any kind of int that fits.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        let boxed = || self.downcast::<Int>().and_then(|int| i64::try_from(int.big()).ok());
        self.as_small_int().or_else(|| self.as_bool().map(i64::from)).or_else(boxed)
    }

    /// `Some` for any kind of int.
    pub fn to_big_int(&self) -> Option<IBig> {
        self.as_big().map(Cow::into_owned)
    }

    /// `Some` for any kind of int, without copying its digits.
    #[inline]
    pub fn as_big(&self) -> Option<Cow<'_, IBig>> {
        self.downcast::<Int>().map(|int| Cow::Borrowed(int.big())).or_else(|| Some(Cow::Owned(self.as_i64()?.into())))
    }
}

// SAFETY: it holds no value.
#[allow(unsafe_code)]
unsafe impl State for Int {
    const TRACED: bool = false;

    fn save(&self, out: &mut Saver) {
        out.bytes(&self.value.to_le_bytes());
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        Ok(Self::new(IBig::from_le_bytes(input.bytes()?)))
    }
}

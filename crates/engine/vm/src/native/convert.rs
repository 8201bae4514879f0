//! Rust types as the parameters and results of native functions.

use dashu_int::IBig;

use super::{Args, Def, Member, OwnedArgs};
use crate::builtins::int::linear;
use crate::object::Payload;
use crate::prelude::*;

/// Which parameter is being converted, for messages.
#[derive(Clone, Copy)]
pub struct Site {
    def: &'static Def,
    index: usize,
}

impl Site {
    #[doc(hidden)]
    #[inline(always)]
    pub fn parameter(def: &'static Def, index: usize) -> Self {
        Self { def, index }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn receiver(def: &'static Def) -> Self {
        Self { def, index: usize::MAX }
    }

    /// `f() argument 1 must be str, not int`
    #[cold]
    pub fn wrong_type(self, expected: &str, given: &Value) -> PyErr {
        let signature = &self.def.signature;
        let Some(param) = signature.params.get(self.index) else { return self.def.wrong_receiver(Some(given)) };
        let which = match signature.params {
            _ if self.index >= signature.positional_only.into() => format!(" '{}'", param.name),
            [only] if only.required => String::new(),
            _ => format!(" {}", self.index + 1),
        };
        let given = if given.is_none() { "None".to_owned() } else { given.type_name() };
        type_error!("{}() argument{which} must be {expected}, not {given}", self.def.short_name())
    }
}

/// A type that a native function can take as a parameter.
pub trait FromValue<'a>: Sized {
    /// Converts an argument. `site` words the error for one of the wrong type.
    fn from_value(vm: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self>;

    /// What an omitted argument becomes.
    fn missing(site: Site) -> PyResult<Self> {
        Err(type_error!("{}() is missing an argument", site.def.short_name()))
    }
}

/// An argument that may be omitted, where `None` is a value like any other.
pub struct Given<T>(pub Option<T>);

impl<'a, T: FromValue<'a>> FromValue<'a> for Given<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        T::from_value(vm, value, site).map(|value| Self(Some(value)))
    }

    #[inline]
    fn missing(_: Site) -> PyResult<Self> {
        Ok(Self(None))
    }
}

/// An argument that may be omitted or `None`.
impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        if value.is_none() { Ok(None) } else { T::from_value(vm, value, site).map(Some) }
    }

    #[inline]
    fn missing(_: Site) -> PyResult<Self> {
        Ok(None)
    }
}

impl<'a, T: Payload> FromValue<'a> for &'a Ref<T> {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        value.downcast().ok_or_else(|| site.wrong_type(T::class().def().map_or("", |def| def.name), value))
    }
}

macro_rules! from_value {
    ($($ty:ty: |$vm:tt, $value:ident, $site:tt| $body:expr;)*) => {$(
        impl<'a> FromValue<'a> for $ty {
            #[inline]
            fn from_value($vm: &mut Vm, $value: &'a Value, $site: Site) -> PyResult<Self> {
                $body
            }
        }
    )*};
}

from_value! {
    &'a Value: |_, value, _| Ok(value);
    Value: |_, value, _| Ok(value.clone());
    bool: |vm, value, _| vm.truth(value);
    f64: |vm, value, _| vm.to_f64(value);
    i64: |vm, value, _| vm.to_i64(value);
    IBig: |vm, value, _| match value.as_small_int() {
        Some(small) => Ok(small.into()),
        None => vm.index(value).and_then(|int| linear(vm, &int, IBig::clone)),
    };
    i32: |vm, value, _| vm.index(value)?.as_small_int().and_then(|number| number.try_into().ok())
        .ok_or_else(|| overflow_error!("Python int too large to convert to C int"));
    &'a str: |vm, value, site| <&Ref<Str>>::from_value(vm, value, site)?.to_str();
    Items: |_, value, _| Items::of_sequence(value);
}

/// The items of any iterable, gathered before the function is called. The program can pause meanwhile.
pub struct Items(pub HeapVec<Value>);

impl Items {
    pub(crate) fn of_sequence(value: &Value) -> PyResult<Self> {
        let mut items = HeapVec::new();
        match (value.exact::<List>(), value.exact::<Tuple>()) {
            (Some(list), _) => items.add_all(&list.items())?,
            (_, Some(tuple)) => items.add_all(tuple)?,
            _ => return Err(type_error!("'{}' object is not iterable", value.type_name())),
        }
        Ok(Self(items))
    }

    #[doc(hidden)]
    #[inline]
    pub fn must_collect(value: &Value) -> bool {
        value.exact::<List>().is_none() && value.exact::<Tuple>().is_none() && !value.is_none()
    }

    #[doc(hidden)]
    pub fn collect_and_retry(vm: &mut Vm, def: &'static Def, all: Args<'_>, iterable: &Value) -> Step {
        let index = all.values().iter().position(|value| std::ptr::eq(value, iterable)).unwrap_or_default();
        let retry = Retry { function: Member::of(def).to_value(), args: OwnedArgs::new(all)?, index };
        let step = vm.start_collect(iterable);
        vm.then(step, retry)
    }
}

#[derive(State)]
struct Retry {
    function: Value,
    args: OwnedArgs,
    index: usize,
}

resumable!(Retry, "retry_with_items");

impl Sequel for Retry {
    fn resume(mut self, vm: &mut Vm, items: Step) -> Step {
        if let Some(argument) = self.args.values.get_mut(self.index) {
            *argument = items?.value();
        }
        vm.start_call_with(&self.function, self.args.args())
    }
}

/// A type that a native function can return.
#[doc(hidden)]
pub trait IntoStep {
    fn into_step(self) -> Step;
}

impl<T: Into<Value>> IntoStep for T {
    #[inline(always)]
    fn into_step(self) -> Step {
        Ok(Flow::ready(self))
    }
}

impl<T: Into<Value>> IntoStep for PyResult<T> {
    #[inline(always)]
    fn into_step(self) -> Step {
        self.map(Flow::ready)
    }
}

impl IntoStep for Step {
    #[inline(always)]
    fn into_step(self) -> Step {
        self
    }
}

/// A type that `__next__` can return: `None` is the end.
#[doc(hidden)]
pub trait IntoNext {
    fn into_next(self) -> Step;
}

impl<T: Into<Value>> IntoNext for Option<T> {
    #[inline(always)]
    fn into_next(self) -> Step {
        Ok(Flow::next(self.map(Into::into)))
    }
}

impl<T: Into<Value>> IntoNext for PyResult<Option<T>> {
    #[inline(always)]
    fn into_next(self) -> Step {
        self?.into_next()
    }
}

impl IntoNext for Step {
    #[inline(always)]
    fn into_next(self) -> Step {
        self
    }
}

macro_rules! into_value {
    (@each $generics:tt |$from:pat_param| $body:expr; $($ty:ty),+) => {$(
        into_value!(@one $generics |$from| $body; $ty);
    )+};
    (@one [$($generics:tt)*] |$from:pat_param| $body:expr; $ty:ty) => {
        impl<$($generics)*> From<$ty> for Value {
            #[inline]
            fn from($from: $ty) -> Self {
                $body
            }
        }
    };
    ($($generics:tt $($ty:ty),+: |$from:pat_param| $body:expr;)*) => {$(
        into_value!(@each $generics |$from| $body; $($ty),+);
    )*};
}

into_value! {
    [] (): |()| Self::none();
    [] &Value: |value| value.clone();
    [] bool: |truth| Self::bool(truth);
    [] i64: |number| Self::int(number);
    [] u8, u16, u32, i8, i16, i32: |number| Self::int(number.into());
    [] usize, isize, u64, i128, u128: |number| Int::of_wide(number);
    [] IBig: |number| Int::value_of(number);
    [] f64: |number| Self::float(number);
    [] &str: |text| Str::new(text).into();
    [] String: |text| Str::new(&text).into();
    [] &'static Class: |class| class.to_value();
    [] PyErr: |error| error.exception().into();
    [] HeapVec<Value>: |items| List::from_vec(items).into();
    [T: Into<Value>] Vec<T>: |items| List::from_vec(items.into_iter().map(Into::into).collect()).into();
    [T: Into<Value>] Option<T>: |option| option.map_or_else(Self::none, Into::into);
    [A: Into<Value>] (A,): |(a,)| tuple![a].into();
    [A: Into<Value>, B: Into<Value>] (A, B): |(a, b)| tuple![a, b].into();
    [A: Into<Value>, B: Into<Value>, C: Into<Value>] (A, B, C): |(a, b, c)| tuple![a, b, c].into();
}

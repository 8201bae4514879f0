//! What the collector and dumps need from each piece of data, from one definition: `#[derive(State)]`.

use std::cell::{Cell, OnceCell, RefCell, UnsafeCell};
use std::collections::{BTreeMap, VecDeque};
use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use super::Payload;
use crate::dump::{LoadResult, Loader, Saver, Schema};
use crate::heap::Tracer;
use crate::prelude::*;

/// Data that can be part of an object.
///
/// # Safety
/// `trace` shows a value only if `self` owns that reference, at most once, and runs no other code.
/// `load` does not read the payload of a value that it loads, which may not exist yet.
pub unsafe trait State: Sized {
    /// Whether it can hold values.
    const TRACED: bool;

    /// Shows the collector each value that it owns.
    fn trace(&self, _tracer: &mut Tracer) {}
    /// Writes it to a dump.
    fn save(&self, out: &mut Saver);
    /// Reads what `save` wrote, from bytes that may be forged.
    fn load(input: &mut Loader) -> LoadResult<Self>;

    /// What the schema calls this type. It adds the lines of the types that it is made of.
    fn describe(schema: &mut Schema) -> String {
        schema.by_hand::<Self>(|_| String::new())
    }

    /// Called on a payload once a whole dump is loaded. False refuses the dump.
    fn link(&self) -> bool {
        true
    }
}

/// A type that holds values, and may still implement `Drop`.
///
/// # Safety
/// `drop` does nothing with a value but release it.
#[doc(hidden)]
pub unsafe trait DropsAlone {}

/// Tells `derive(State)` about `T`'s `Drop`: an inherent constant, where its bound holds, hides that of the trait.
#[doc(hidden)]
pub struct DropOf<T>(PhantomData<T>);

#[doc(hidden)]
pub trait WithoutDrop {
    const EXISTS: bool = false;
    const IS_VOUCHED_FOR: bool = false;
}

impl<T> WithoutDrop for DropOf<T> {}

#[expect(drop_bounds, reason = "only a `Drop` that is written by hand matters here")]
impl<T: Drop> DropOf<T> {
    pub const EXISTS: bool = true;
}

impl<T: DropsAlone> DropOf<T> {
    pub const IS_VOUCHED_FOR: bool = true;
}

/// A mutable place for a reference, which is never borrowed and so never in the way of Python code.
#[derive(Default)]
#[repr(transparent)]
pub struct Slot<T = Value>(UnsafeCell<T>);

/// Types whose `clone` runs no other code. No other crate can name it, and so none can add one.
pub trait Shared: Clone {}
impl Shared for Value {}
impl<T> Shared for Ref<T> {}
impl<T: Shared> Shared for Option<T> {}

impl<T: Shared> Slot<T> {
    /// A slot that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    /// The slot is not written while the result is used.
    #[inline(always)]
    pub(crate) unsafe fn peek(&self) -> &T {
        // SAFETY: as the caller promises.
        unsafe { &*self.0.get() }
    }

    /// A new reference to the contents.
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: cloning runs no other code.
        unsafe { self.peek() }.clone()
    }

    /// Stores `value`, and gives what was there.
    #[inline]
    pub fn replace(&self, value: T) -> T {
        // SAFETY: no borrow of the contents outlives a method.
        unsafe { self.0.get().replace(value) }
    }

    /// Stores `value`, and releases what was there.
    #[inline]
    pub fn set(&self, value: T) {
        drop(self.replace(value));
    }

    /// Moves the contents out, leaving the default.
    #[inline]
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }
}

impl<T: Shared> Clone for Slot<T> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

impl Slot {
    pub(crate) fn wrap_all(values: HeapVec<Value>) -> HeapVec<Self> {
        let (first, len, capacity, allocator) = values.0.into_raw_parts_with_alloc();
        // SAFETY: a slot has the representation of its value.
        HeapVec(unsafe { allocator_api2::vec::Vec::from_raw_parts_in(first.cast(), len, capacity, allocator) })
    }
}

/// How the schema writes a type that is made of others, in the same way as data that is saved through serde.
fn composed(name: &str, parts: &[String]) -> String {
    match (name, parts) {
        (_, []) => name.to_owned(),
        ("", [only]) => only.clone(),
        _ => format!("{name}({})", parts.join(", ")),
    }
}

/// Implements `State` for a wrapper. Each `trace` passes on what the wrapper owns, once.
macro_rules! state {
    ([$($generics:tt)*] $ty:ty => $name:tt($($part:ty),*), $traced:expr, |$this:ident, $tracer:tt, $out:ident, $input:ident|
     $trace:expr, $save:expr, $load:expr) => {
        // SAFETY: see above.
        unsafe impl<$($generics)*> State for $ty {
            const TRACED: bool = $traced;

            #[inline]
            fn trace(&self, $tracer: &mut Tracer) {
                let $this = self;
                if Self::TRACED {
                    $trace
                }
            }

            #[inline]
            fn save(&self, $out: &mut Saver) {
                let $this = self;
                $save
            }

            #[inline]
            fn load($input: &mut Loader) -> LoadResult<Self> {
                $load
            }

            fn describe(_schema: &mut Schema) -> String {
                composed(&$name, &[$(<$part>::describe(_schema)),*])
            }
        }
    };
}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        // SAFETY: it holds no value.
        unsafe impl State for $ty {
            const TRACED: bool = false;

            #[inline]
            fn save(&self, out: &mut Saver) {
                out.serde(self);
            }

            #[inline]
            fn load(input: &mut Loader) -> LoadResult<Self> {
                input.serde()
            }

            fn describe(schema: &mut Schema) -> String {
                schema.plain::<Self>()
            }
        }
    )*};
}

plain!((), bool, char, u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, isize, f32, f64);
plain!(String, Box<str>, Duration);

// SAFETY: it holds no value.
/// The greatest size means "no end" on every target, and so does one that this target cannot hold.
unsafe impl State for usize {
    const TRACED: bool = false;

    #[inline]
    fn save(&self, out: &mut Saver) {
        out.serde(&if *self == Self::MAX { u64::MAX } else { *self as u64 });
    }

    #[inline]
    fn load(input: &mut Loader) -> LoadResult<Self> {
        u64::load(input).map(|size| size.try_into().unwrap_or(Self::MAX))
    }

    fn describe(schema: &mut Schema) -> String {
        u64::describe(schema)
    }
}

state!([] Value => "Value"(), true, |this, tracer, out, input| tracer.visit(this), out.value(this), input.value());
state!([T: Payload] Ref<T> => (T::layout().class.builtin_name().unwrap_or_default())(), true, |this, tracer, out, input|
    tracer.visit(this.as_value()),
    out.value(this.as_value()),
    input.value()?.into_ref().map_err(|_| input.invalid("a reference has the wrong type")));
state!([] PyErr => "BaseException"(), true, |this, tracer, out, input|
    this.exception().trace(tracer), this.exception().save(out), Ref::load(input).map(Self::from));
state!([T: State + Shared] Slot<T> => ""(T), T::TRACED, |this, tracer, out, input|
    // SAFETY: tracing writes to no slot.
    unsafe { this.peek() }.trace(tracer), this.get().save(out), T::load(input).map(Self::new));
state!([T: State + Copy] Cell<T> => ""(T), false, |_this, _, out, input| {}, _this.get().save(out), T::load(input).map(Self::new));
// While a `RefCell` is being written, what it holds counts as held from outside.
state!([T: State] RefCell<T> => ""(T), T::TRACED, |this, tracer, out, input|
    if let Ok(inner) = this.try_borrow() { inner.trace(tracer) },
    this.borrow().save(out),
    T::load(input).map(Self::new));
state!([T: State] OnceCell<T> => "Option"(T), T::TRACED, |this, tracer, out, input|
    if let Some(inner) = this.get() { inner.trace(tracer) },
    save_option(this.get(), out),
    Ok(Option::<T>::load(input)?.map_or_else(Self::new, Self::from)));
state!([T: State] Box<T> => ""(T), T::TRACED, |this, tracer, out, input|
    T::trace(this, tracer), T::save(this, out), input.nested(T::load).map(Self::new));
// Each owner saves its own copy, and holds no values, as the collector could not tell whose they are.
state!([T: State] Rc<T> => ""(T), { assert!(!T::TRACED, "an `Rc` cannot hold values"); false }, |_this, _, out, input|
    {}, T::save(_this, out), input.nested(T::load).map(Self::new));
state!([T: State] Option<T> => "Option"(T), T::TRACED, |this, tracer, out, input|
    if let Some(inner) = this { inner.trace(tracer) },
    save_option(this.as_ref(), out),
    if bool::load(input)? { T::load(input).map(Some) } else { Ok(None) });
state!([T: State, E: State] Result<T, E> => "Result"(T, E), T::TRACED || E::TRACED, |this, tracer, out, input|
    match this { Ok(ok) => ok.trace(tracer), Err(error) => error.trace(tracer) },
    { this.is_ok().save(out); match this { Ok(ok) => ok.save(out), Err(error) => error.save(out) } },
    if bool::load(input)? { T::load(input).map(Ok) } else { E::load(input).map(Err) });
state!([T: State] HeapVec<T> => "Seq"(T), T::TRACED, |this, tracer, out, input|
this.iter().for_each(|item| item.trace(tracer)),
save_all(this.iter(), out),
{
    let len = input.count(size_of::<T>())?;
    let mut items = HeapVec::with_capacity(len);
    (0..len).try_for_each(|_| T::load(input).map(|item| items.push(item))).map(|()| items)
});
state!([T: State, const N: usize] [T; N] => (format!("Seq{N}"))(T), T::TRACED, |this, tracer, out, input|
    this.iter().for_each(|item| item.trace(tracer)),
    save_all(this.iter(), out),
    load_all::<T, Vec<T>>(input)?.try_into().map_err(|_| input.invalid("an array has the wrong length")));
state!([K: State + Ord, V: State] BTreeMap<K, V> => "Map"(K, V), V::TRACED, |this, tracer, out, input|
this.values().for_each(|value| value.trace(tracer)),
{ this.len().save(out); this.iter().for_each(|(key, value)| { key.save(out); value.save(out) }) },
{
    const { assert!(!K::TRACED, "comparing keys that hold values would read objects that are not loaded yet") };
    load_all::<(K, V), _>(input)
});

macro_rules! sequences {
    ($($ty:ty),*) => {$(
        state!([T: State] $ty => "Seq"(T), T::TRACED, |this, tracer, out, input|
            this.iter().for_each(|item| item.trace(tracer)), save_all(this.iter(), out), load_all::<T, _>(input));
    )*};
}

sequences!(Vec<T>, VecDeque<T>, Box<[T]>);

macro_rules! tuples {
    ($(($($item:ident $index:tt),*)),*) => {$(
        state!([$($item: State),*] ($($item,)*) => ""($($item),*), false $(|| $item::TRACED)*, |this, tracer, out, input|
            { $(this.$index.trace(tracer);)* }, { $(this.$index.save(out);)* }, Ok(($($item::load(input)?,)*)));
    )*};
}

tuples!((A 0, B 1), (A 0, B 1, C 2), (A 0, B 1, C 2, D 3));

fn save_option<T: State>(item: Option<&T>, out: &mut Saver) {
    item.is_some().save(out);
    item.into_iter().for_each(|item| item.save(out));
}

fn save_all<'a, T: State + 'a>(items: impl ExactSizeIterator<Item = &'a T>, out: &mut Saver) {
    items.len().save(out);
    items.for_each(|item| item.save(out));
}

fn load_all<T: State, C: FromIterator<T>>(input: &mut Loader) -> LoadResult<C> {
    (0..input.count(size_of::<T>())?).map(|_| input.nested(T::load)).collect()
}

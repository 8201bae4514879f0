//! How a `tuple` is stored: its items are the object's trailer.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Deref;

use crate::dump::{LoadResult, Loader, Saver};
use crate::heap::Tracer;
use crate::object::{Header, Kind, Static, fields_offset};
use crate::prelude::*;

/// It dereferences to `[Value]`.
#[repr(C)]
pub struct Tuple {
    len: usize,
    /// Zero until it is known.
    hash: Cell<i64>,
}

class!(
    /// The class `tuple`.
    pub TUPLE: Tuple = ClassDef::new("tuple").doc("An immutable sequence, empty or with the items of an iterable.").kind(Kind::Tuple).convert(|vm, items| Tuple::start_new(vm, &TUPLE, items)).subclassable().sequence().matches_self()
);

// SAFETY: the tuple is told its own address.
static EMPTY: Static<Tuple> = unsafe { Static::new(&raw const EMPTY, &TUPLE, Kind::Tuple, Tuple::of_length(0)) };

/// `tuple![a, b]`: a `Ref<Tuple>` of anything that converts to values.
#[macro_export]
macro_rules! tuple {
    ($($item:expr),* $(,)?) => { $crate::__private::Tuple::from_array([$(::std::convert::Into::<$crate::__private::Value>::into($item)),*]) };
}

impl Tuple {
    #[inline(always)]
    const fn of_length(len: usize) -> Self {
        Self { len, hash: Cell::new(0) }
    }

    #[inline(always)]
    pub(crate) fn known_hash(&self) -> Option<i64> {
        Some(self.hash.get()).filter(|&hash| hash != 0)
    }

    #[inline(always)]
    pub(crate) fn keep_hash(&self, hash: i64) {
        // The empty tuple is static.
        if self.len > 0 {
            self.hash.set(hash);
        }
    }

    /// `()`, which is static.
    #[inline]
    pub fn empty() -> Ref<Self> {
        EMPTY.clone()
    }

    /// A tuple of these items. [`tuple!`](crate::tuple) also converts them.
    #[inline(always)]
    pub fn from_array<const N: usize>(items: [Value; N]) -> Ref<Self> {
        if N == 0 {
            return Self::empty();
        }
        // SAFETY: the trailer is filled at once.
        unsafe {
            let this = Ref::exact_with_trailer(Self::of_length(N), 8 * N);
            this.header().at::<[Value; N]>(fields_offset::<Self>()).write(items);
            this
        }
    }

    /// A tuple of `len` items, which `item` gives by index. Checks the memory limit.
    #[inline]
    pub fn from_fn(len: usize, item: impl FnMut(usize) -> Value) -> PyResult<Ref<Self>> {
        reserve(len.saturating_mul(8)).map(|()| Self::small(len, item))
    }

    /// As [`Self::from_fn`], for a length that no program chooses.
    #[inline(always)]
    pub(crate) fn small(len: usize, item: impl FnMut(usize) -> Value) -> Ref<Self> {
        if len == 0 {
            return Self::empty();
        }
        // SAFETY: the tuple is empty until `fill` has written each item.
        unsafe { Self::fill(Ref::exact_with_trailer(Self::of_length(0), 8 * len), len, item) }
    }

    /// `item` may start a collection, so the length covers only what is written.
    #[inline(always)]
    unsafe fn fill(this: Ref<Self>, len: usize, mut item: impl FnMut(usize) -> Value) -> Ref<Self> {
        let (items, length) = (this.items(), this.header().at::<usize>(size_of::<Header>()));
        // SAFETY: the trailer has room, and nothing else refers to the tuple.
        unsafe {
            (0..len).for_each(|index| items.add(index).write(item(index)));
            length.write(len);
        }
        this
    }

    /// A tuple of the same objects. Checks the memory limit.
    #[inline]
    pub fn from_slice(items: &[Value]) -> PyResult<Ref<Self>> {
        Self::from_fn(items.len(), |index| items[index].clone())
    }

    /// A tuple of the items of an iterator that knows its length, such as a vector's.
    #[inline]
    pub fn from_items(items: impl IntoIterator<Item: Into<Value>, IntoIter: ExactSizeIterator>) -> PyResult<Ref<Self>> {
        let mut items = items.into_iter();
        Self::from_fn(items.len(), |_| items.next().map_or_else(Value::none, Into::into))
    }

    /// An instance of a subclass of `tuple`, or of `tuple` itself.
    pub fn with_class(class: &Ref<Type>, items: &[Value]) -> PyResult<Ref<Self>> {
        if class.is(&TUPLE) {
            return Self::from_slice(items);
        }
        Ref::<Self>::check_class(class)?;
        reserve(size_of_val(items))?;
        // SAFETY: the class was checked, and the tuple is empty until `fill` has written each item.
        unsafe {
            let this = Ref::with_trailer(class, Self::of_length(0), size_of_val(items));
            Ok(Self::fill(this, items.len(), |index| items[index].clone()))
        }
    }

    /// The items of an exact tuple that is not the empty one. It has no fields to skip.
    #[inline(always)]
    pub(crate) fn items_if_counted(value: &Value) -> Option<&[Value]> {
        let header = value.counted_header().filter(|header| header.kind == Kind::Tuple)?;
        // SAFETY: the kind proves the layout.
        Some(unsafe { std::slice::from_raw_parts(header.at(fields_offset::<Self>()), *header.at(size_of::<Header>())) })
    }

    #[inline(always)]
    fn items(&self) -> *mut Value {
        // SAFETY: a `Tuple` exists only as the payload of an object.
        let header = unsafe { Header::of(self) };
        header.at(fields_offset::<Self>() + 8 * usize::from(header.fields))
    }
}

impl Deref for Tuple {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        // SAFETY: the trailer holds that many items.
        unsafe { std::slice::from_raw_parts(self.items(), self.len) }
    }
}

impl Drop for Tuple {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the items are owned, and payloads are dropped in place.
        unsafe { std::ptr::slice_from_raw_parts_mut(self.items(), self.len).drop_in_place() };
    }
}

// SAFETY: each item is owned, and traced once.
unsafe impl State for Tuple {
    const TRACED: bool = true;

    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| tracer.visit(item));
    }

    fn save(&self, out: &mut Saver) {
        self.iter().for_each(|item| out.value(item));
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let len = input.trailer_bytes() / 8;
        let items = input.trailer::<Self>(8 * len)?.cast::<Value>();
        for index in 0..len {
            // SAFETY: the trailer has room; on failure the items that were written are dropped here.
            match input.value() {
                Ok(item) => unsafe { items.add(index).write(item) },
                Err(error) => {
                    unsafe { std::ptr::slice_from_raw_parts_mut(items, index).drop_in_place() };
                    return Err(error);
                }
            }
        }
        Ok(Self::of_length(len))
    }
}

//! A Python value in eight bytes.
//!
//! | Low bits | Meaning |
//! |---|---|
//! | `xx1` | an int of 63 bits |
//! | `010` | a float, biased and rotated so that three bits of its exponent are the tag |
//! | `110` | `None`, `False`, `True`, `...`, `NotImplemented`, and the VM's markers |
//! | `000` | the address of a counted object |
//! | `100` | the address of a static object, plus four |
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem;
use std::num::NonZeroU64;
use std::ptr::{self, NonNull};

use crate::builtins::{float, int, singletons};
use crate::heap::{heap, release};
use crate::object::{ClassDef, Header, Hooks, Kind, Payload, flag};
use crate::{Float, Int, Ref, Type};

const TAG: u64 = 0b111;
const FLOAT_TAG: u64 = 0b010;
pub(crate) const STATIC_TAG: u64 = 0b100;
/// Leaves zero, infinities, NaN and about 1e-19 to 1e19 unboxed.
const FLOAT_BIAS: u64 = (1 + 2 * FLOAT_TAG) << 58;
const FLOAT_ROTATION: u32 = 5;

/// The bits of the values that are neither numbers nor objects.
pub(crate) mod bits {
    const fn special(index: u64) -> u64 {
        index << 3 | 0b110
    }
    pub const FALSE: u64 = special(0);
    pub const TRUE: u64 = special(1);
    pub const NONE: u64 = special(2);
    pub const ELLIPSIS: u64 = special(3);
    pub const NOT_IMPLEMENTED: u64 = special(4);
    /// An unbound register, field or cell.
    pub const EMPTY: u64 = special(5);
    pub const EXHAUSTED: u64 = special(6);
    pub const PAUSED: u64 = special(7);
}

/// A counted reference to any Python object.
#[repr(transparent)]
pub struct Value(NonZeroU64, PhantomData<*const ()>);

const _: () = assert!(size_of::<Value>() == 8 && size_of::<Option<Value>>() == 8);

impl Value {
    /// The greatest int that needs no allocation.
    pub const SMALL_MAX: i64 = i64::MAX >> 1;

    /// # Safety
    /// `bits` are those of a value, whose count, if it has one, passes to the result.
    #[inline(always)]
    pub(crate) const unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: no value is zero.
        Self(unsafe { NonZeroU64::new_unchecked(bits) }, PhantomData)
    }

    #[inline(always)]
    pub(crate) const fn special(bits: u64) -> Self {
        assert!(bits & TAG == 0b110);
        // SAFETY: the tag says that nothing is pointed at.
        unsafe { Self::from_bits(bits) }
    }

    /// A key that equals another just when `is` holds, while both values live. Unlike [`Self::id`] it costs nothing, but
    /// it is an address: never save it, show it to a program, or let it decide an order.
    #[inline(always)]
    pub fn identity(&self) -> u64 {
        self.bits()
    }

    #[inline(always)]
    pub(crate) const fn bits(&self) -> u64 {
        self.0.get()
    }

    /// `None`
    #[inline(always)]
    pub const fn none() -> Self {
        Self::special(bits::NONE)
    }

    /// `...`
    #[inline(always)]
    pub const fn ellipsis() -> Self {
        Self::special(bits::ELLIPSIS)
    }

    /// `NotImplemented`, which a binary method returns for an operand that it does not know.
    #[inline(always)]
    pub const fn not_implemented() -> Self {
        Self::special(bits::NOT_IMPLEMENTED)
    }

    #[inline(always)]
    pub(crate) const fn empty() -> Self {
        Self::special(bits::EMPTY)
    }

    /// `True` or `False`.
    #[inline(always)]
    pub const fn bool(truth: bool) -> Self {
        Self::special(bits::FALSE | (truth as u64) << 3)
    }

    /// An exact `int`. It allocates only beyond 63 bits.
    #[inline(always)]
    pub fn int(number: i64) -> Self {
        match number.checked_add(number) {
            Some(doubled) => Self::tagged_int(doubled),
            None => Int::boxed(number),
        }
    }

    /// The int `doubled >> 1`.
    #[inline(always)]
    pub(crate) fn tagged_int(doubled: i64) -> Self {
        // SAFETY: the low bit makes it an int.
        unsafe { Self::from_bits(doubled as u64 | 1) }
    }

    /// A NaN gets an identity of its own, since containers take that for equality.
    #[inline(always)]
    pub fn float(number: f64) -> Self {
        if number.is_nan() { Float::boxed(number) } else { Self::plain_float(number) }
    }

    /// As [`Self::float`], where every NaN is the same one. Arithmetic on inline floats does not stop to look for it.
    #[inline(always)]
    pub fn plain_float(number: f64) -> Self {
        Self::inline_float(number).unwrap_or_else(|| Float::boxed(number))
    }

    /// The float, unless it needs a box.
    #[inline(always)]
    pub(crate) fn inline_float(number: f64) -> Option<Self> {
        let bits = number.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(FLOAT_ROTATION);
        // SAFETY: the tag makes it a float.
        (bits & TAG == FLOAT_TAG).then(|| unsafe { Self::from_bits(bits) })
    }

    /// A new reference to the object.
    #[inline]
    pub(crate) fn from_header(header: &Header) -> Self {
        let address = ptr::from_ref(header).expose_provenance() as u64;
        // SAFETY: a counted object gains the count that the result owns.
        unsafe {
            if header.has(flag::STATIC) {
                return Self::from_bits(address | STATIC_TAG);
            }
            header.count.set(header.count.get() + 1);
            Self::from_bits(address)
        }
    }

    /// Python's `is`.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// `self is None`
    #[inline(always)]
    pub fn is_none(&self) -> bool {
        self.bits() == bits::NONE
    }

    /// `self is NotImplemented`
    #[inline(always)]
    pub fn is_not_implemented(&self) -> bool {
        self.bits() == bits::NOT_IMPLEMENTED
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.bits() == bits::EMPTY
    }

    /// A new reference, unless this is the mark of something unbound.
    #[inline(always)]
    pub(crate) fn bound(&self) -> Option<Self> {
        (!self.is_empty()).then(|| self.clone())
    }

    /// Moves the value out, leaving it unbound.
    #[inline(always)]
    pub(crate) fn vacate(&mut self) -> Self {
        mem::replace(self, Self::empty())
    }

    /// `Some` for `True` and `False` alone.
    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        (self.bits() & !8 == bits::FALSE).then_some(self.bits() == bits::TRUE)
    }

    /// `Some` for an exact `int` that fits 63 bits. Bools and subclasses are not.
    #[inline(always)]
    pub fn as_small_int(&self) -> Option<i64> {
        (self.bits() & 1 == 1).then_some(self.bits() as i64 >> 1)
    }

    #[inline(always)]
    pub(crate) fn as_inline_float(&self) -> Option<f64> {
        (self.bits() & TAG == FLOAT_TAG)
            .then(|| f64::from_bits(self.bits().rotate_right(FLOAT_ROTATION).wrapping_sub(FLOAT_BIAS)))
    }

    /// `Some` for a `float` or an instance of a subclass.
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        self.as_inline_float().or_else(|| self.downcast::<Float>().map(|float| float.0))
    }

    /// True for a value that is no object: a small int, most floats, `None` and its like.
    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        self.header().is_none()
    }

    #[inline(always)]
    pub(crate) fn is_counted(&self) -> bool {
        self.bits() & TAG == 0
    }

    #[inline(always)]
    pub(crate) fn address(&self) -> *mut Header {
        ptr::with_exposed_provenance_mut((self.bits() & !TAG) as usize)
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> Option<&Header> {
        if self.bits() & 0b11 != 0 {
            return None;
        }
        // SAFETY: both of these tags point at an object, which this value keeps alive.
        unsafe {
            std::hint::assert_unchecked(!self.address().is_null());
            Some(&*self.address())
        }
    }

    #[inline(always)]
    pub(crate) fn counted_header(&self) -> Option<&Header> {
        // SAFETY: the value keeps its object alive.
        self.is_counted().then(|| unsafe { &*ptr::with_exposed_provenance(self.bits() as usize) })
    }

    /// How many references it has, unless it is never freed.
    pub fn reference_count(&self) -> Option<u32> {
        self.counted_header().map(|header| header.count.get())
    }

    #[inline(always)]
    pub(crate) fn kind(&self) -> Kind {
        self.header().map_or(Kind::Other, |header| header.kind)
    }

    /// Whether the cycle collector looks at the object.
    pub fn is_tracked(&self) -> bool {
        self.counted_header().is_some_and(|header| header.has(flag::TRACKED))
    }

    /// True if no other reference to this counted object exists, so that it may be reused in place.
    #[inline]
    pub fn is_unique(&self) -> bool {
        self.counted_header().is_some_and(|header| header.count.get() == 1 && !header.has(flag::SIDE))
    }

    /// The object's type, borrowed until some Python code assigns its `__class__`.
    #[inline(always)]
    pub(crate) unsafe fn class_ref(&self) -> &Ref<Type> {
        match self.header() {
            // SAFETY: passed on to the caller.
            Some(header) => unsafe { header.class_ref() },
            None if self.bits() & 1 == 1 => &int::INT,
            None if self.bits() & TAG == FLOAT_TAG => &float::FLOAT,
            None => match self.bits() {
                bits::FALSE | bits::TRUE => &int::BOOL,
                bits::ELLIPSIS => &singletons::ELLIPSIS_TYPE,
                bits::NOT_IMPLEMENTED => &singletons::NOT_IMPLEMENTED_TYPE,
                _ => &singletons::NONE_TYPE,
            },
        }
    }

    /// `type(self)`
    #[inline]
    pub fn class(&self) -> Ref<Type> {
        // SAFETY: cloned at once.
        unsafe { self.class_ref() }.clone()
    }

    #[inline(always)]
    pub(crate) fn hooks(&self) -> Hooks {
        // SAFETY: no Python code runs.
        unsafe { self.class_ref() }.hooks()
    }

    /// What the class of an object was declared with, if it is a builtin one.
    #[inline(always)]
    pub(crate) fn builtin_class(&self) -> Option<&ClassDef> {
        // SAFETY: only a static class has a definition, and that is never freed.
        unsafe { self.header()?.class_ref() }.def()
    }

    /// `type(self) is class`
    #[inline]
    pub fn has_class(&self, class: &Ref<Type>) -> bool {
        // SAFETY: no Python code runs.
        unsafe { self.class_ref() }.is(class)
    }

    #[inline]
    pub(crate) fn has_class_of(&self, other: &Self) -> bool {
        // SAFETY: no Python code runs.
        self.has_class(unsafe { other.class_ref() })
    }

    /// Whether the type is `class` or derives from it. No `__instancecheck__` is asked.
    #[inline]
    pub fn is_instance(&self, class: &Ref<Type>) -> bool {
        // SAFETY: no Python code runs.
        unsafe { self.class_ref() }.is_subclass(class)
    }

    /// The name of the type, as CPython's error messages spell it.
    pub fn type_name(&self) -> String {
        self.class().message_name()
    }

    /// The value as an object with payload `T`: of `T`'s class or a subclass.
    #[inline(always)]
    pub fn downcast<T: Payload>(&self) -> Option<&Ref<T>> {
        let header = self.header()?;
        let matches = (T::KIND != Kind::Other && header.kind == T::KIND) || ptr::eq(header.layout(), T::layout());
        // SAFETY: the kind or the layout proves the payload.
        matches.then(|| unsafe { Ref::cast(self) })
    }

    /// The value as an object of exactly `T`'s class.
    #[inline(always)]
    pub fn exact<T: Payload>(&self) -> Option<&Ref<T>> {
        let header = if const { T::KIND.is_always_counted() } { self.counted_header()? } else { self.header()? };
        // SAFETY: the class is only compared, and the kind or the class proves the payload.
        unsafe {
            let matches =
                if T::KIND == Kind::Other { header.class_ref().is(T::class()) } else { header.kind == T::KIND };
            matches.then(|| Ref::cast(self))
        }
    }

    /// Gives up this reference, and returns the object if it was the last. That is then for the caller to release.
    #[inline(always)]
    pub(crate) fn let_go(self) -> Option<NonNull<Header>> {
        mem::ManuallyDrop::new(self).decrement()
    }

    #[inline(always)]
    fn decrement(&self) -> Option<NonNull<Header>> {
        let count = &self.counted_header()?.count;
        count.set(count.get() - 1);
        // SAFETY: a counted value is an address.
        (count.get() == 0)
            .then(|| unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(self.bits() as usize)) })
    }

    /// What `id()` gives: a number that survives dumps and is never an address.
    pub fn id(&self) -> u64 {
        match self.header() {
            None => self.bits(),
            Some(header) if header.has(flag::STATIC) => crate::dump::static_id(self),
            Some(header) => heap().side.id_of(header),
        }
    }

    /// As [`Self::id`], unless the number has yet to be issued.
    pub(crate) fn issued_id(&self) -> Option<u64> {
        Some(self.counted_header().map_or_else(|| self.id(), |header| heap().side.issued_id(header)))
            .filter(|&id| id != 0)
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        let copy = Self(self.0, PhantomData);
        if let Some(header) = copy.counted_header() {
            header.count.set(header.count.get() + 1);
        }
        copy
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(dead) = self.decrement() {
            std::hint::cold_path();
            // SAFETY: that was the last reference.
            unsafe { release(dead) };
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::none()
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "<{}>", self.type_name())
    }
}

//! Typed references, and allocating the objects that they point at.

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use super::{Header, Kind, Payload, fields_offset, flag};
use crate::heap::heap;
use crate::prelude::*;

/// A [`Value`] whose payload is known to be a `T`.
#[repr(transparent)]
pub struct Ref<T>(Value, PhantomData<T>);

impl<T> Ref<T> {
    /// # Safety
    /// `value` is an object with payload `T`.
    #[inline(always)]
    pub(crate) unsafe fn cast(value: &Value) -> &Self {
        // SAFETY: the types have one representation.
        unsafe { &*ptr::from_ref(value).cast() }
    }

    /// # Safety
    /// `payload` is the payload of an object.
    #[inline(always)]
    pub(crate) unsafe fn of(payload: &T) -> Self {
        // SAFETY: as the caller promises.
        Self(Value::from_header(unsafe { Header::of(payload) }), PhantomData)
    }

    /// The same reference, untyped.
    #[inline(always)]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    /// A new reference to the object, untyped.
    #[inline(always)]
    pub fn to_value(&self) -> Value {
        self.0.clone()
    }

    /// Python's `is`.
    #[inline(always)]
    pub fn is<U>(&self, other: &Ref<U>) -> bool {
        self.0.is(&other.0)
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> &Header {
        // SAFETY: a `Ref` always points at an object.
        unsafe { &*self.0.address() }
    }

    /// The same references, untyped.
    pub fn as_values(references: &[Self]) -> &[Value] {
        // SAFETY: the types have one representation.
        unsafe { std::slice::from_raw_parts(references.as_ptr().cast(), references.len()) }
    }
}

impl<T: Payload> Ref<T> {
    /// A new object of exactly `T`'s class.
    #[inline(always)]
    pub fn new(payload: T) -> Self {
        // SAFETY: there is no trailer to fill.
        unsafe { Self::exact_with_trailer(payload, 0) }
    }

    /// As [`Self::new`], of another builtin class whose instances have the same payload and fields.
    #[inline(always)]
    pub(crate) fn of_sibling(class: &'static Class, payload: T) -> Self {
        assert!(class.has_payload::<T>() && class.instance_fields.get() == T::FIELDS);
        let tracked = T::TRACED || T::FIELDS > 0;
        // SAFETY: the layout was checked, and there is no trailer to fill.
        unsafe { Self::allocate(Ref::clone(class), class.instance_kind, T::FIELDS, tracked, 0, payload, 0) }
    }

    /// A new object of `class`, which must have `T` as its payload.
    #[inline]
    pub fn with_class(class: &Ref<Type>, payload: T) -> PyResult<Self> {
        Self::check_class(class)?;
        // SAFETY: the layout was checked, and there is no trailer to fill.
        Ok(unsafe { Self::with_trailer(class, payload, 0) })
    }

    #[inline]
    pub(crate) fn check_class(class: &Ref<Type>) -> PyResult<()> {
        if class.has_payload::<T>() {
            return Ok(());
        }
        let (base, name) = (T::class().message_name(), class.message_name());
        Err(type_error!("{base}.__new__({name}) is not safe, use {}.__new__()", class.layout.class.message_name()))
    }

    /// # Safety
    /// The caller fills the trailer before anything can read it.
    #[inline(always)]
    pub(crate) unsafe fn exact_with_trailer(payload: T, trailer: usize) -> Self {
        let tracked = T::TRACED || T::FIELDS > 0;
        // SAFETY: `Payload` promises that these describe the class.
        unsafe { Self::allocate(T::class().clone(), T::KIND, T::FIELDS, tracked, 0, payload, trailer) }
    }

    /// # Safety
    /// `class` has `T`'s layout, and the caller fills the trailer before anything can read it.
    #[inline(always)]
    pub(crate) unsafe fn with_trailer(class: &Ref<Type>, payload: T, trailer: usize) -> Self {
        let (fields, in_heap) = (class.instance_fields.get(), class.as_value().is_counted());
        let flags = if in_heap && class.hooks().finalizer { flag::FINALIZE } else { 0 };
        let tracked = T::TRACED || fields > 0 || in_heap;
        // SAFETY: as the caller promises.
        unsafe { Self::allocate(class.clone(), class.instance_kind, fields, tracked, flags, payload, trailer) }
    }

    #[inline(always)]
    unsafe fn allocate(
        class: Ref<Type>,
        kind: Kind,
        fields: u8,
        tracked: bool,
        flags: u8,
        payload: T,
        trailer: usize,
    ) -> Self {
        let offset = const { fields_offset::<T>() };
        let (object, placement) = heap().alloc_object(offset + 8 * usize::from(fields) + trailer, tracked);
        // SAFETY: the allocation has room for all three parts.
        unsafe {
            object.write(Header::new(class, kind, flags | placement, fields));
            Header::payload::<T>(object).write(payload);
            for index in 0..usize::from(fields) {
                object.byte_add(offset).cast::<Value>().add(index).write(Value::empty());
            }
            Self(Value::from_bits(object.as_ptr().expose_provenance() as u64), PhantomData)
        }
    }

    /// Moves the payload out of an object that nothing else refers to.
    pub(crate) fn into_payload(self) -> Option<T> {
        let header = self.header();
        if !self.0.is_unique() || header.fields > 0 || !self.0.has_class(T::class()) {
            return None;
        }
        // Only a forged dump gives such an object an `id()` or a weak reference.
        if header.has(flag::SIDE) {
            return None;
        }
        let object = NonNull::from(header);
        std::mem::forget(self);
        // SAFETY: the payload was all that the object owned, and this was its only reference.
        unsafe {
            let payload = Header::payload::<T>(object).read();
            heap().free_object(object);
            Some(payload)
        }
    }
}

impl Value {
    /// The same reference, typed; or the value back if its payload is not a `T`.
    #[inline]
    pub fn into_ref<T: Payload>(self) -> Result<Ref<T>, Self> {
        if self.downcast::<T>().is_some() { Ok(Ref(self, PhantomData)) } else { Err(self) }
    }

    /// Assigns `__class__`. False unless both classes are Python's and lay out their instances alike.
    pub fn set_class(&self, class: &Ref<Type>) -> bool {
        let old = self.class();
        let Some(header) = self.counted_header() else { return false };
        let is_module = self.downcast::<crate::Module>().is_some();
        let mutable = |class: &Ref<Type>| class.heap().is_some();
        if !(is_module || mutable(&old) && mutable(class)) || !old.lays_out_like(class) {
            return false;
        }
        if old.has_dict() {
            // Inline attributes are named by the class that is being left.
            self.instance_dict();
        }
        // SAFETY: the layouts are the same.
        drop(unsafe { header.replace_class(class.clone()) });
        true
    }

    /// Whether `__del__` is called when the object dies.
    pub fn set_needs_finalizing(&self, needed: bool) {
        match self.counted_header() {
            Some(header) if needed => header.set(flag::FINALIZE),
            Some(header) => header.unset(flag::FINALIZE),
            None => {}
        }
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the payload is a `T`, which this reference keeps alive.
        unsafe { &*self.0.address().add(1).cast() }
    }
}

impl<T> Clone for Ref<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> From<Ref<T>> for Value {
    #[inline(always)]
    fn from(reference: Ref<T>) -> Self {
        reference.0
    }
}

impl<T> From<&Ref<T>> for Value {
    #[inline(always)]
    fn from(reference: &Ref<T>) -> Self {
        reference.0.clone()
    }
}

impl<T: std::fmt::Display> std::fmt::Display for Ref<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        T::fmt(self, out)
    }
}

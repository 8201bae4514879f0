//! How objects lie in memory.
//!
//! An object is a [`Header`], its payload, its fields, and for strings and tuples a trailer of text or
//! items. Field 0 holds the `__dict__` once there is one; `__slots__` members follow, then the
//! attributes that are stored inline. A subclass keeps its base's payload and adds fields.
#![allow(unsafe_code)]

mod attributes;
mod class;
mod declare;
mod hooks;
mod reference;
mod state;

use std::cell::{Cell, UnsafeCell};
use std::ptr::{self, NonNull};

pub(crate) use class::NativeNext;
pub use class::{Traits, Type};
pub use declare::{Class, ClassDef, ClassEntry, Static};
pub(crate) use hooks::{Getter, Hooks, Provider};
pub use reference::Ref;
pub use state::{DropOf, DropsAlone, Slot, State, WithoutDrop};

use crate::dump::{LoadResult, Loader, Saver};
use crate::heap::Tracer;
use crate::value::STATIC_TAG;
use crate::{Sequel, Step, Value, Vm};

/// The exact classes that fast paths test with one byte. Subclasses are `Other`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[doc(hidden)]
pub enum Kind {
    /// Not an object: a free cell.
    Free,
    Other,
    /// An instance of a Python class with no builtin base but `object`.
    Instance,
    Str,
    Int,
    Float,
    Bytes,
    Tuple,
    List,
    Dict,
    Set,
    Type,
    Function,
    Native,
    Method,
    Cell,
    Generator,
    Coroutine,
    Module,
    Range,
    RangeIter,
    ListIter,
    TupleIter,
}

impl Kind {
    /// Whether it is of one builtin class whose base is `object`. A module can be given another class.
    #[inline(always)]
    pub(crate) const fn is_core(self) -> bool {
        !matches!(self, Self::Other | Self::Instance | Self::Module)
    }

    /// Whether no static object is of this kind.
    pub(crate) const fn is_always_counted(self) -> bool {
        !matches!(self, Self::Other | Self::Str | Self::Tuple | Self::Type | Self::Native)
    }
}

pub(crate) mod flag {
    /// Never counted, written or freed.
    pub const STATIC: u8 = 1;
    /// Can hold references, so the collector looks at it.
    pub const TRACKED: u8 = 2;
    pub const LARGE: u8 = 4;
    pub const MARKED: u8 = 8;
    /// Its `__del__` has yet to run.
    pub const FINALIZE: u8 = 16;
    /// Has an entry in the side table.
    pub const SIDE: u8 = 32;
    /// A string in the session's table of names.
    pub const INTERNED: u8 = 64;
}

/// `Header::filled` of an object whose attributes have moved to a dict.
pub(crate) const IN_DICT: u8 = u8::MAX;
pub const MAX_FIELDS: usize = 250;

/// The bits of a value that refers to a static object, in a form that constants can compute.
#[repr(C, align(8))]
pub(crate) struct StaticBits {
    tagged: *const u8,
    #[cfg(target_pointer_width = "32")]
    high: u32,
}

const _: () = assert!(size_of::<StaticBits>() == 8 && cfg!(target_endian = "little"));

impl StaticBits {
    const fn to<T>(object: *const Static<T>) -> Self {
        Self {
            tagged: object.cast::<u8>().wrapping_add(size_of::<Self>() + STATIC_TAG as usize),
            #[cfg(target_pointer_width = "32")]
            high: 0,
        }
    }
}

#[repr(C, align(8))]
pub(crate) struct Header {
    pub count: Cell<u32>,
    pub kind: Kind,
    flags: Cell<u8>,
    pub fields: u8,
    /// The first inline field that may be set in the present run (see [`attributes`]), or [`IN_DICT`].
    pub filled: Cell<u8>,
    /// A `Ref<Type>`.
    class: UnsafeCell<StaticBits>,
}

const _: () = assert!(size_of::<Header>() == 16);

impl Header {
    #[inline(always)]
    pub fn new(class: Ref<Type>, kind: Kind, flags: u8, fields: u8) -> Self {
        // SAFETY: both are eight bytes, and `drop_class` releases the reference.
        let class = UnsafeCell::new(unsafe { std::mem::transmute::<Ref<Type>, StaticBits>(class) });
        Self { count: Cell::new(1), kind, flags: Cell::new(flags), fields, filled: Cell::new(0), class }
    }

    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    /// Never called on a static object.
    #[inline(always)]
    pub fn set(&self, flags: u8) {
        debug_assert!(!self.has(flag::STATIC));
        self.flags.set(self.flags.get() | flags);
    }

    #[inline(always)]
    pub fn unset(&self, flags: u8) {
        self.flags.set(self.flags.get() & !flags);
    }

    /// # Safety
    /// The result is not used after Python code, which can assign `__class__`, has run.
    #[inline(always)]
    pub unsafe fn class_ref(&self) -> &Ref<Type> {
        // SAFETY: the word holds a `Ref<Type>`.
        unsafe { &*self.class.get().cast() }
    }

    /// # Safety
    /// The object is counted, and `class` has its layout.
    pub unsafe fn replace_class(&self, class: Ref<Type>) -> Ref<Type> {
        // SAFETY: the word holds a `Ref<Type>`.
        unsafe { self.class.get().cast::<Ref<Type>>().replace(class) }
    }

    /// # Safety
    /// The object is being destroyed.
    #[inline(always)]
    pub unsafe fn drop_class(&self) {
        // SAFETY: the word holds a `Ref<Type>`.
        unsafe { self.class.get().cast::<Ref<Type>>().drop_in_place() };
    }

    #[inline(always)]
    pub fn layout(&self) -> &'static Layout {
        // SAFETY: no Python code runs.
        unsafe { self.class_ref() }.layout
    }

    #[inline(always)]
    pub fn payload<T>(object: NonNull<Self>) -> *mut T {
        object.as_ptr().wrapping_add(1).cast()
    }

    /// # Safety
    /// `payload` is the payload of an object.
    #[inline(always)]
    pub unsafe fn of<T>(payload: &T) -> &Self {
        // SAFETY: the header precedes the payload, in an allocation whose provenance is exposed.
        unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(payload).addr() - size_of::<Self>()) }
    }

    /// The address `offset` bytes into the object.
    #[inline(always)]
    pub fn at<T>(&self, offset: usize) -> *mut T {
        ptr::with_exposed_provenance_mut(ptr::from_ref(self).addr() + offset)
    }

    /// A field of an object that has no payload.
    #[inline(always)]
    pub fn plain_field(&self, index: u16) -> *mut Value {
        self.at(size_of::<Self>() + size_of::<Value>() * usize::from(index))
    }

    /// Whether the field, which holds `current`, may be written without upsetting the order of the attributes.
    #[inline(always)]
    pub fn accepts(&self, field: u8, current: &Value, is_member: bool) -> bool {
        !current.is_empty() || is_member || field >= self.filled.get()
    }

    /// As [`Self::accepts`], when the field is about to be written.
    #[inline(always)]
    pub fn admit(&self, field: u8, current: &Value, is_member: bool) -> bool {
        let accepted = self.accepts(field, current, is_member);
        if accepted && current.is_empty() && !is_member {
            self.filled.set(field + 1);
        }
        accepted
    }

    #[inline(always)]
    pub fn field_cells(&self) -> &[Cell<Value>] {
        // SAFETY: that many initialised values follow the payload.
        unsafe { std::slice::from_raw_parts(self.at(self.layout().fields_offset), self.fields.into()) }
    }
}

/// The Rust data of a class's instances. `class!` implements this.
///
/// # Safety
/// `layout()` describes `Self` and no other type, and `class()` has that layout, `KIND` and `FIELDS`.
pub unsafe trait Payload: State + 'static {
    #[doc(hidden)]
    const KIND: Kind;
    #[doc(hidden)]
    const FIELDS: u8;
    #[doc(hidden)]
    fn layout() -> &'static Layout;
    /// The class that introduces the payload, of which [`Ref::new`] makes instances.
    fn class() -> &'static Ref<Type>;
}

/// What the heap and dumps need to know about a payload type.
#[doc(hidden)]
pub struct Layout {
    /// The class that introduces the payload, whose name stands for it in dumps.
    pub(crate) class: &'static Class,
    pub(crate) fields_offset: usize,
    pub(crate) traced: bool,
    pub(crate) drop: unsafe fn(NonNull<Header>),
    pub(crate) trace: unsafe fn(NonNull<Header>, &mut Tracer),
    pub(crate) save: unsafe fn(NonNull<Header>, &mut Saver),
    pub(crate) load: unsafe fn(NonNull<Header>, &mut Loader) -> LoadResult<()>,
    pub(crate) link: unsafe fn(NonNull<Header>) -> bool,
    #[cfg(debug_assertions)]
    pub(crate) describe: fn(&mut crate::dump::Schema) -> String,
    pub(crate) resume: Option<fn(Value, &mut Vm, Step) -> Step>,
}

pub(crate) const fn fields_offset<T>() -> usize {
    assert!(align_of::<T>() <= 8, "box a payload that needs more than 8-byte alignment");
    size_of::<Header>() + size_of::<T>().next_multiple_of(8)
}

impl Layout {
    #[doc(hidden)]
    pub const fn of<T: State>(class: &'static Class) -> Self {
        // SAFETY (each closure): it is called only on objects of this layout.
        Self {
            class,
            fields_offset: fields_offset::<T>(),
            traced: T::TRACED,
            drop: |object| unsafe { Header::payload::<T>(object).drop_in_place() },
            trace: |object, tracer| unsafe { &*Header::payload::<T>(object) }.trace(tracer),
            save: |object, out| unsafe { &*Header::payload::<T>(object) }.save(out),
            load: |object, input| T::load(input).map(|payload| unsafe { Header::payload::<T>(object).write(payload) }),
            link: |object| unsafe { &*Header::payload::<T>(object) }.link(),
            #[cfg(debug_assertions)]
            describe: T::describe,
            resume: None,
        }
    }

    #[doc(hidden)]
    pub const fn resumable<T: Sequel>(class: &'static Class) -> Self {
        Self { resume: Some(crate::flow::resume_saved::<T>), ..Self::of::<T>(class) }
    }
}

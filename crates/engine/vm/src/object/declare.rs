//! Declaring builtin classes, which are static: a new session constructs none of them.

use std::cell::{Cell, UnsafeCell};
use std::ops::Deref;
use std::ptr;

use super::{Header, Kind, Layout, Ref, StaticBits, Traits, Type, flag};
use crate::builtins::class::TYPE;
use crate::native::Owner;
use crate::ops::step::{Cursor, Steps, steps_of};

/// An object in static memory, shared by every session and never written.
#[repr(C)]
pub struct Static<T> {
    this: StaticBits,
    header: Header,
    pub(crate) payload: T,
}

// SAFETY: the `STATIC` tag and flag keep every write away, and static payloads hold no counted value.
unsafe impl<T> Sync for Static<T> {}

impl<T> Static<T> {
    /// # Safety
    /// The result initialises the static at `this`, and `class` has the layout of `T`.
    pub(crate) const unsafe fn new(this: *const Self, class: *const Class, kind: Kind, payload: T) -> Self {
        let header = Header {
            count: Cell::new(u32::MAX),
            kind,
            flags: Cell::new(flag::STATIC),
            fields: 0,
            filled: Cell::new(0),
            class: UnsafeCell::new(StaticBits::to(class)),
        };
        Self { this: StaticBits::to(this), header, payload }
    }
}

impl<T> Deref for Static<T> {
    type Target = Ref<T>;

    #[inline(always)]
    fn deref(&self) -> &Ref<T> {
        // SAFETY: `this` has the bits of a reference to this object.
        unsafe { &*ptr::from_ref(&self.this).cast() }
    }
}

/// A builtin class. It dereferences to `Ref<Type>`.
pub type Class = Static<Type>;

impl Class {
    /// # Safety
    /// The result initialises the static at `this`.
    #[doc(hidden)]
    pub const unsafe fn declare(
        this: *const Self,
        def: ClassDef,
        base: Option<&'static Self>,
        layout: &'static Layout,
    ) -> Self {
        let (class, kind) = match def.metaclass {
            Some(metaclass) => (ptr::from_ref(metaclass), Kind::Other),
            None => (&raw const TYPE, Kind::Type),
        };
        // SAFETY: as the caller promises. A metaclass derives from `type`, and so has its layout.
        unsafe { Self::new(this, class, kind, Type::declared(def, base, layout)) }
    }

    #[doc(hidden)]
    pub const fn owner(&'static self) -> Owner {
        Owner::Class(self)
    }
}

#[doc(hidden)]
pub struct ClassEntry(pub &'static Class);

inventory::collect!(ClassEntry);

type Bulk = fn(&mut crate::Vm, &crate::Value, &mut crate::HeapVec<crate::Value>, usize) -> crate::PyResult<()>;

type Item = fn(&crate::Value, i64) -> Option<crate::Value>;

type Store = fn(&crate::Value, i64, &crate::Value) -> Option<()>;

type Convert = fn(&mut crate::Vm, &crate::Value) -> crate::Step;

/// What [`class!`](crate::class) is told about a builtin class. Nothing is inherited from the base.
#[derive(Clone, Copy)]
pub struct ClassDef {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) kind: Kind,
    pub(crate) members: u8,
    pub(crate) traits: Traits,
    pub(crate) exported: bool,
    pub(crate) lends_members: bool,
    pub(crate) bare_name: bool,
    pub(crate) length: Option<fn(&crate::Value) -> Option<usize>>,
    pub(crate) item: Option<Item>,
    pub(crate) store: Option<Store>,
    pub(crate) bulk: Option<Bulk>,
    pub(crate) steps: Option<Steps>,
    pub(crate) blank: Option<fn() -> crate::Value>,
    pub(crate) convert: Option<Convert>,
    pub(crate) second_base: Option<&'static Class>,
    pub(crate) metaclass: Option<&'static Class>,
    pub(crate) keyed: bool,
}

impl ClassDef {
    /// `name` is `module.Class`, or a bare name for `builtins`. It identifies the class in dumps, and
    /// the class is an attribute of that module unless it is [`hidden`](Self::hidden).
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            doc: "",
            kind: Kind::Other,
            members: 0,
            traits: Traits::NONE,
            exported: true,
            lends_members: false,
            bare_name: false,
            length: None,
            item: None,
            store: None,
            bulk: None,
            steps: None,
            blank: None,
            convert: None,
            second_base: None,
            metaclass: None,
            keyed: false,
        }
    }

    /// Sets `__doc__`.
    pub const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    /// Leaves the class out of its module's attributes.
    pub const fn hidden(self) -> Self {
        Self { exported: false, ..self }
    }

    /// The class has no instances: its methods accept any object, and are there for other classes to take.
    pub const fn lends_members(self) -> Self {
        Self { lends_members: true, exported: false, ..self }
    }

    /// Messages name the class without its module, as they do one that CPython writes in Python.
    pub const fn bare_name(self) -> Self {
        Self { bare_name: true, ..self }
    }

    /// A shortcut to `__len__` of the class's own instances, which also decides their truth.
    pub const fn length(self, length: fn(&crate::Value) -> Option<usize>) -> Self {
        Self { length: Some(length), ..self }
    }

    /// A shortcut to `__getitem__` of the class's own instances, for an int. It gives `None` to leave a case to that
    /// method, which must charge no step for the others.
    pub const fn item(self, item: Item) -> Self {
        Self { item: Some(item), ..self }
    }

    /// As [`Self::item`], for `__setitem__`.
    pub const fn store(self, store: Store) -> Self {
        Self { store: Some(store), ..self }
    }

    /// A shortcut to `__next__` of the class's own instances: it appends the next items, at most as many as its last
    /// argument says. It runs no Python code, may stop at any item, and leaves errors and the end to `__next__`.
    pub const fn bulk(self, bulk: Bulk) -> Self {
        Self { bulk: Some(bulk), ..self }
    }

    /// The class's own instances are iterators that `C` can step.
    pub(crate) const fn cursor<C: Cursor>(self) -> Self {
        Self { steps: Some(steps_of::<C>()), ..self }
    }

    /// A shortcut to calling the class itself with no argument.
    pub const fn blank(self, blank: fn() -> crate::Value) -> Self {
        Self { blank: Some(blank), ..self }
    }

    /// A shortcut to calling the class itself with one positional argument.
    pub const fn convert(self, convert: Convert) -> Self {
        Self { convert: Some(convert), ..self }
    }

    /// Python classes may derive from it.
    pub const fn subclassable(self) -> Self {
        self.with(Traits::SUBCLASSABLE)
    }

    /// Instances have a `__dict__`.
    pub const fn dict(self) -> Self {
        self.with(Traits::DICT)
    }

    /// Instances can be weakly referenced.
    pub const fn weak(self) -> Self {
        self.with(Traits::WEAK)
    }

    /// Instances match sequence patterns.
    pub const fn sequence(self) -> Self {
        self.with(Traits::SEQUENCE)
    }

    /// Instances match mapping patterns.
    pub const fn mapping(self) -> Self {
        self.with(Traits::MAPPING)
    }

    /// A class pattern's one positional subpattern gets the subject itself.
    pub const fn matches_self(self) -> Self {
        self.with(Traits::MATCHES_SELF)
    }

    /// Instances have this many members, those of the bases included: see [`Value::member`](crate::Value::member).
    pub const fn members(self, members: u8) -> Self {
        Self { members, ..self }
    }

    /// One more base. It and its ancestors end the method resolution order.
    pub const fn second_base(self, class: &'static Class) -> Self {
        Self { second_base: Some(class), ..self }
    }

    /// The class of the class, which is declared as `class!(META(TYPE): Type = …)`.
    pub const fn metaclass(self, class: &'static Class) -> Self {
        Self { metaclass: Some(class), ..self }
    }

    /// Its `__getitem__` does not make it iterable.
    pub const fn keyed(self) -> Self {
        Self { keyed: true, ..self }
    }

    pub(crate) const fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.or(traits), ..self }
    }

    #[doc(hidden)]
    pub const fn instance_shape(&self) -> (Kind, u8) {
        (self.kind, if self.members > 0 || self.traits.has(Traits::DICT) { 1 + self.members } else { 0 })
    }
}

/// Declares a builtin class.
///
/// `class!(pub DEQUE: Deque = def)` introduces the payload `Deque`, on the base `object`.
/// `class!(pub DEFAULT_DICT(DICT): Dict = def)` names a base, and reuses a payload that another class introduced.
#[macro_export]
macro_rules! class {
    ($(#[$doc:meta])* $vis:vis $name:ident: $payload:ty = $def:expr) => {
        $crate::class!($(#[$doc])* $vis $name($crate::__private::OBJECT): new $payload = $def);
    };
    ($(#[$doc:meta])* $vis:vis $name:ident($base:path): new $payload:ty = $def:expr) => {
        $crate::class!(@class $(#[$doc])* $vis $name, Some(&$base), $payload, $def);
        $crate::class!(@payload $name, $payload, $def, of);
    };
    ($(#[$doc:meta])* $vis:vis $name:ident($base:path): $payload:ty = $def:expr) => {
        $crate::class!(@class $(#[$doc])* $vis $name, Some(&$base), $payload, $def);
    };
    (@class $(#[$doc:meta])* $vis:vis $name:ident, $base:expr, $payload:ty, $def:expr) => {
        $(#[$doc])*
        #[allow(unsafe_code)]
        $vis static $name: $crate::__private::Class = {
            const DEF: $crate::__private::ClassDef = $def;
            let (base, layout) = ($base, <$payload>::static_layout());
            // SAFETY: the class is told its own address.
            unsafe { $crate::__private::Class::declare(&raw const $name, DEF, base, layout) }
        };
        $crate::__private::inventory::submit!($crate::__private::ClassEntry(&$name));
    };
    (@payload $name:ident, $payload:ty, $def:expr, $layout:ident) => {
        const _: () = {
            static LAYOUT: $crate::__private::Layout = $crate::__private::Layout::$layout::<$payload>(&$name);

            impl $payload {
                #[doc(hidden)]
                pub const fn static_layout() -> &'static $crate::__private::Layout {
                    &LAYOUT
                }
            }

            // SAFETY: the layout and the class are made from this type and this definition.
            #[allow(unsafe_code)]
            unsafe impl $crate::__private::Payload for $payload {
                const KIND: $crate::__private::Kind = $def.instance_shape().0;
                const FIELDS: u8 = $def.instance_shape().1;

                #[inline(always)]
                fn layout() -> &'static $crate::__private::Layout {
                    &LAYOUT
                }

                #[inline(always)]
                fn class() -> &'static $crate::__private::Ref<$crate::__private::Type> {
                    &$name
                }
            }
        };
    };
}

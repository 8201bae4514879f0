//! Functions written in Rust, as [`members`](crate::members) declares them.

mod args;
mod bind;
mod borrowed;
mod convert;
mod index;

pub use args::{Args, Keywords, OwnedArgs};
pub(crate) use bind::plural;
pub use bind::{Param, Signature};
pub(crate) use borrowed::{Borrowed, side_by_side};
pub use convert::{FromValue, Given, IntoNext, IntoStep, Items, Site};
pub(crate) use index::MemberIndex;
pub use index::MemberTable;

use crate::builtins::function::natives::{
    BUILTIN_FUNCTION, CLASSMETHOD_DESCRIPTOR, GETSET_DESCRIPTOR, METHOD_DESCRIPTOR, METHOD_WRAPPER, WRAPPER_DESCRIPTOR,
};
use crate::dump::{LoadResult, Loader, Saver};
use crate::heap::Tracer;
use crate::object::{Kind, Static};
use crate::prelude::*;

#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Owner {
    Class(&'static Class),
    Module(&'static ModuleDef),
}

impl Owner {
    /// The dotted name of the class or module.
    pub fn name(self) -> &'static str {
        match self {
            Self::Class(class) => class.def().map_or("", |def| def.name),
            Self::Module(module) => module.name,
        }
    }

    fn address(self) -> *const () {
        match self {
            Self::Class(class) => std::ptr::from_ref(class).cast(),
            Self::Module(module) => std::ptr::from_ref(module).cast(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Role {
    /// A module's function, or a static method.
    Function,
    Method,
    ClassMethod,
    /// `__new__`: a static method whose first argument is a subclass of its owner.
    New,
    Getter,
    Setter,
    /// A value that each session computes on first use.
    Constant,
}

/// A native function whose common case the dispatch loop handles itself.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Shortcut {
    None,
    Len,
    IsInstance,
    Next,
    Append,
    Send,
    Get,
    Add,
    Pop,
    Abs,
    Min,
    Max,
    Ord,
    Chr,
    IsAlpha,
    IsAlnum,
    IsDigit,
    IsSpace,
}

/// Everything that is known about a native function.
#[doc(hidden)]
pub struct Def {
    pub name: &'static str,
    pub doc: &'static str,
    pub role: Role,
    pub shortcut: Shortcut,
    pub owner: Owner,
    pub signature: Signature,
    pub call: fn(&mut Vm, &'static Def, Args<'_>) -> Step,
    /// For `__next__`: the same function, reporting the end without an exception.
    pub next: Option<fn(&mut Vm, &Value) -> Step>,
    pub setter: Option<&'static Member>,
}

impl Def {
    const fn is_dunder(&self) -> bool {
        matches!(self.name.as_bytes(), [b'_', b'_', .., b'_', b'_'])
    }

    /// `__qualname__`, such as `list.append`.
    pub fn qualname(&self) -> String {
        match self.owner {
            Owner::Class(class) => format!("{}.{}", class.name(), self.name),
            Owner::Module(_) => self.name.to_owned(),
        }
    }
}

/// The payload of native functions, of their descriptors, and of native methods bound to a receiver.
pub struct Native {
    /// Its declaration.
    pub def: &'static Def,
    /// `__self__`, if it is a bound method.
    pub receiver: Option<Value>,
}

impl Native {
    /// The method bound to an instance, or to a class.
    pub fn bound(def: &'static Def, receiver: Value) -> PyResult<Value> {
        let class = if def.role == Role::Method && def.is_dunder() { &METHOD_WRAPPER } else { &BUILTIN_FUNCTION };
        Ok(Ref::with_class(class, Self { def, receiver: Some(receiver) })?.into())
    }

    /// Whether this is the unbound member `name` of `class`.
    pub fn is_member(value: &Value, class: &Class, name: &str) -> bool {
        value.exact::<Self>().is_some_and(|native| {
            native.def.owner.address() == std::ptr::from_ref(class).cast() && native.def.name == name
        })
    }
}

/// A native function in static memory. It dereferences to `Ref<Native>`.
#[repr(C)]
#[doc(hidden)]
pub struct Member {
    object: Static<Native>,
    pub def: Def,
}

#[allow(unsafe_code)]
impl Member {
    /// # Safety
    /// The result initialises the static `this`.
    #[doc(hidden)]
    pub const unsafe fn declare(this: &'static Self, def: Def) -> Self {
        let class = match def.role {
            Role::Function | Role::New => &BUILTIN_FUNCTION,
            Role::Method if def.is_dunder() => &WRAPPER_DESCRIPTOR,
            Role::Method => &METHOD_DESCRIPTOR,
            Role::ClassMethod => &CLASSMETHOD_DESCRIPTOR,
            Role::Getter | Role::Setter | Role::Constant => &GETSET_DESCRIPTOR,
        };
        let payload = Native { def: &this.def, receiver: None };
        // SAFETY: all of those classes have the payload `Native`.
        Self { object: unsafe { Static::new(&this.object, class, Kind::Native, payload) }, def }
    }

    fn of(def: &'static Def) -> &'static Self {
        let address = std::ptr::from_ref(def).addr() - std::mem::offset_of!(Self, def);
        // SAFETY: a `Def` is only ever made for `declare`.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }
}

impl std::ops::Deref for Member {
    type Target = Ref<Native>;

    #[inline(always)]
    fn deref(&self) -> &Ref<Native> {
        &self.object
    }
}

// SAFETY: the receiver is the only reference owned, and only a static object's payload is read in `load`.
#[allow(unsafe_code)]
unsafe impl State for Native {
    const TRACED: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        self.receiver.trace(tracer);
    }

    fn save(&self, out: &mut Saver) {
        out.value(Member::of(self.def).as_value());
        self.receiver.save(out);
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let (unbound, receiver) = (Ref::<Self>::load(input)?, State::load(input)?);
        input.require(!unbound.as_value().is_counted(), "a bound method has no native function")?;
        Ok(Self { def: unbound.def, receiver })
    }
}

/// `__next__` called as a method, which raises at the end.
#[doc(hidden)]
pub fn call_next(vm: &mut Vm, next: fn(&mut Vm, &Value) -> Step, this: &Value) -> Step {
    vm.returned = Value::none();
    let step = next(vm, this);
    vm.raise_at_end(step)
}

//! The descriptors that attribute access and its caches know by their payloads.

use crate::prelude::*;

#[derive(Default, State)]
pub struct Property {
    pub getter: Slot<Option<Value>>,
    pub setter: Slot<Option<Value>>,
    pub deleter: Slot<Option<Value>>,
    pub doc: Slot<Option<Value>>,
    pub name: Slot<Option<Value>>,
    /// The docstring is the getter's.
    pub inherits_doc: std::cell::Cell<bool>,
}

class!(pub PROPERTY: Property = ClassDef::new("property").subclassable());

/// The payload of `classmethod` and `staticmethod`.
#[derive(Default, State)]
pub struct Wrapper {
    pub function: Slot,
}

class!(pub CLASS_METHOD: Wrapper = ClassDef::new("classmethod").subclassable().dict());
class!(pub STATIC_METHOD(super::object::OBJECT): Wrapper = ClassDef::new("staticmethod").subclassable().dict());

/// The descriptor of a `__slots__` entry.
#[derive(State)]
pub struct MemberDescriptor {
    pub owner: Ref<Type>,
    pub name: Ref<Str>,
    /// For [`Value::member`].
    pub index: u8,
}

class!(pub MEMBER_DESCRIPTOR: MemberDescriptor = ClassDef::new("member_descriptor").hidden());

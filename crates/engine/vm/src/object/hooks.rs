//! What a class's special methods imply, worked out once for each change to it.

use std::ptr;

use super::Kind;
use crate::builtins::bytes::BYTES;
use crate::builtins::class::TYPE;
use crate::builtins::dict::DICT;
use crate::builtins::int::INT;
use crate::builtins::list::LIST;
use crate::builtins::module::MODULE;
use crate::builtins::object::OBJECT;
use crate::builtins::set::{FROZEN_SET, SET};
use crate::builtins::str::STR;
use crate::builtins::tuple::TUPLE;
use crate::heap::WEAK_REFERENCE;
use crate::native::{Native, Owner};
use crate::prelude::*;

/// Which `__getattribute__` a class has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Getter {
    Object,
    Type,
    Module,
    Custom,
}

/// The builtin class that a class leaves some special methods to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provider {
    Object,
    Int,
    Str,
    Bytes,
    Tuple,
    Weak,
    Custom,
}

/// The special methods that every attribute access or allocation would otherwise look up.
#[derive(Clone, Copy)]
pub(crate) struct Hooks {
    pub getter: Getter,
    /// Of `__eq__` and `__ne__`.
    pub equality: Provider,
    pub hash: Provider,
    pub fallback_getter: bool,
    pub plain_setter: bool,
    pub descriptor: bool,
    pub data_descriptor: bool,
    pub finalizer: bool,
    /// There is neither `__bool__` nor `__len__`.
    pub always_true: bool,
    /// An instance's `__class__` may be other than its type.
    pub can_disguise: bool,
    /// It leaves `__getitem__`, `__setitem__` and `__contains__` to `dict`.
    pub plain_entries: bool,
    /// It leaves `__getitem__` and `__iter__` to `tuple`.
    pub plain_items: bool,
    /// It leaves the same two to `list`.
    pub plain_list: bool,
    /// The container that it leaves `__len__` to, if it has no `__bool__`. Otherwise `Other`.
    pub length: Kind,
}

impl Hooks {
    pub(super) fn find(lookup: impl Fn(&Ref<Str>) -> Option<Value>) -> Self {
        let owner = |name| match lookup(name)?.exact::<Native>()?.def.owner {
            Owner::Class(class) => Some(class),
            Owner::Module(_) => None,
        };
        let owned_by = |name, class: &Class| owner(name).is_some_and(|owner| ptr::eq(owner, class));
        let getters = [(&OBJECT, Getter::Object), (&TYPE, Getter::Type), (&MODULE, Getter::Module)];
        let getter = getters.into_iter().find(|(class, _)| owned_by(s!("__getattribute__"), class));
        let providers = [
            (&OBJECT, Provider::Object),
            (&INT, Provider::Int),
            (&STR, Provider::Str),
            (&BYTES, Provider::Bytes),
            (&TUPLE, Provider::Tuple),
            (&WEAK_REFERENCE, Provider::Weak),
        ];
        let provider_of = |name| {
            let owner = owner(name);
            let found = providers.into_iter().find(|(class, _)| owner.is_some_and(|owner| ptr::eq(owner, *class)));
            found.map_or(Provider::Custom, |(_, provider)| provider)
        };
        let equality = provider_of(s!("__eq__"));
        let (subscripts, has_bool) = (owner(s!("__getitem__")), lookup(s!("__bool__")).is_some());
        let leaves = |others: &[&'static Ref<Str>], class: &Class| {
            subscripts.is_some_and(|owner| ptr::eq(owner, class)) && others.iter().all(|name| owned_by(name, class))
        };
        let length = match owner(s!("__len__")).filter(|_| !has_bool) {
            Some(owner) if owner.is(&FROZEN_SET) => Kind::Set,
            Some(owner) if [&LIST, &TUPLE, &DICT, &SET, &STR].iter().any(|it| owner.is(it)) => owner.instance_kind,
            _ => Kind::Other,
        };
        Self {
            // `object.__ne__` gives the opposite of any `__eq__`.
            equality: if [equality, Provider::Object].contains(&provider_of(s!("__ne__"))) {
                equality
            } else {
                Provider::Custom
            },
            hash: provider_of(s!("__hash__")),
            getter: getter.map_or(Getter::Custom, |(_, getter)| getter),
            fallback_getter: lookup(s!("__getattr__")).is_some(),
            plain_setter: owned_by(s!("__setattr__"), &OBJECT),
            descriptor: lookup(s!("__get__")).is_some(),
            data_descriptor: lookup(s!("__set__")).is_some() || lookup(s!("__delete__")).is_some(),
            can_disguise: getter.is_none() || !owned_by(s!("__class__"), &OBJECT),
            always_true: !has_bool && lookup(s!("__len__")).is_none(),
            plain_entries: leaves(&[s!("__setitem__"), s!("__contains__")], &DICT),
            plain_items: leaves(&[s!("__iter__")], &TUPLE),
            plain_list: leaves(&[s!("__iter__")], &LIST),
            length,
            finalizer: lookup(s!("__del__")).is_some(),
        }
    }
}

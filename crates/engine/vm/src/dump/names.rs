//! The names by which dumps refer to static objects.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::builtins::str::hash_text;
use crate::native::{Native, Owner};
use crate::object::ClassEntry;
use crate::prelude::*;

const EMPTY_TUPLE: &str = "()";
const CLASS_MEMBER: char = ':';
const MODULE_MEMBER: char = '/';

/// `class`, `class:member`, `module/member` or `()`.
pub(super) fn name_of(object: &Value) -> Cow<'static, str> {
    if let Some(native) = object.exact::<Native>() {
        let separator = if matches!(native.def.owner, Owner::Class(_)) { CLASS_MEMBER } else { MODULE_MEMBER };
        return format!("{}{separator}{}", native.def.owner.name(), native.def.name).into();
    }
    object.downcast::<Type>().and_then(|class| class.def()).map_or(EMPTY_TUPLE, |def| def.name).into()
}

pub(super) fn class_named(name: &str) -> Option<&'static Class> {
    static CLASSES: OnceLock<FxHashMap<&str, &Class>> = OnceLock::new();
    let index = || {
        let mut classes = FxHashMap::default();
        for &ClassEntry(class) in inventory::iter::<ClassEntry>() {
            let name = class.def().map_or("", |def| def.name);
            let repeated = classes.insert(name, class).is_some();
            assert!(!repeated, "two classes are named {name}");
        }
        classes
    };
    CLASSES.get_or_init(index).get(name).copied()
}

pub(super) fn object_named(name: &str) -> Option<Value> {
    match (name.split_once(CLASS_MEMBER), name.split_once(MODULE_MEMBER)) {
        _ if name == EMPTY_TUPLE => Some(Tuple::empty().into()),
        _ if let Some(class) = class_named(name) => Some(class.into()),
        (Some((class, member)), _) => class_named(class)?.own(&Str::new(member)),
        (_, Some((module, member))) => Some(ModuleDef::find(module)?.member(&Str::new(member))?.to_value()),
        _ => None,
    }
}

/// The `id()` of a static object, which is the same in every process.
pub(crate) fn static_id(object: &Value) -> u64 {
    let hash = object.exact::<Str>().map_or_else(|| !hash_text(name_of(object).as_bytes()), |text| text.hash());
    (hash as u64 >> 20 | 1 << 44) << 4
}

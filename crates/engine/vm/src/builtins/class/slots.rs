//! `__slots__`: what the instances of a new class have room for.

use montane_text::{unicode, utf8};

use super::TYPE;
use crate::builtins::bytes::BYTES;
use crate::builtins::int::INT;
use crate::builtins::tuple::TUPLE;
use crate::prelude::*;

/// What a class adds to the instances of its base.
pub(super) struct Additions {
    pub members: Vec<Ref<Str>>,
    pub dict: bool,
    pub weak: bool,
}

/// CPython keeps the contents of these where it would keep slots.
pub(super) fn has_variable_size(class: &Type) -> bool {
    [&INT, &TUPLE, &BYTES, &TYPE].iter().any(|builtin| class.is_subclass(builtin))
}

fn mangle(class: &Str, name: &Ref<Str>) -> Ref<Str> {
    let (text, class) = (name.as_bytes(), class.as_bytes());
    let class = &class[class.iter().take_while(|&&byte| byte == b'_').count()..];
    if !text.starts_with(b"__") || text.ends_with(b"__") || class.is_empty() {
        return name.clone();
    }
    Str::from_text(&[b"_", class, text].concat())
}

pub(super) fn additions(
    vm: &mut Vm,
    name: &Str,
    base: &Ref<Type>,
    bases: &[Value],
    namespace: &Table,
) -> PyResult<Additions> {
    let may_add_dict = !(base.has_dict() || base.has_payload::<Type>() || base.has_payload::<Module>());
    let may_add_weak = !base.allows_weak_references() && !has_variable_size(base);
    let Some(slots) = namespace.get_name(s!("__slots__")) else {
        return Ok(Additions { members: Vec::new(), dict: may_add_dict, weak: may_add_weak });
    };
    let slots =
        if slots.downcast::<Str>().is_some() { [slots.clone()].into_iter().collect() } else { vm.collect(slots)? };
    if !slots.is_empty() && has_variable_size(base) {
        return Err(type_error!("nonempty __slots__ not supported for subtype of '{}'", base.message_name()));
    }
    let mut added = Additions { members: Vec::new(), dict: false, weak: false };
    for slot in &slots {
        let slot = slot
            .downcast::<Str>()
            .ok_or_else(|| type_error!("__slots__ items must be strings, not '{}'", slot.type_name()))?;
        vm.charge_bytes(slot.byte_len())?;
        if !unicode::is_identifier(slot.as_bytes()) || utf8::find_surrogate(slot.as_bytes()).is_some() {
            return Err(type_error!("__slots__ must be identifiers"));
        }
        if **slot == *"__dict__" {
            if !may_add_dict || std::mem::replace(&mut added.dict, true) {
                return Err(type_error!("__dict__ slot disallowed: we already got one"));
            }
        } else if **slot == *"__weakref__" {
            if !may_add_weak || std::mem::replace(&mut added.weak, true) {
                return Err(type_error!("__weakref__ slot disallowed: we already got one"));
            }
        } else {
            let member = vm.intern(mangle(name, slot));
            let is_transient = ["__qualname__", "__classcell__", "__classdictcell__"].iter().any(|it| *member == **it);
            if !is_transient && namespace.get_name(&member).is_some() {
                return Err(value_error!("'{member}' in __slots__ conflicts with class variable"));
            }
            added.members.push(member);
        }
    }
    added.members.sort_by(|a, b| a.as_bytes().cmp(b.as_bytes()));
    for other in bases.iter().filter_map(Value::downcast::<Type>) {
        added.dict |= may_add_dict && other.has_dict();
        added.weak |= may_add_weak && other.allows_weak_references();
    }
    Ok(added)
}

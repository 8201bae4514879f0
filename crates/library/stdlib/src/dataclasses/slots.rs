//! `slots=True`, which takes a new class.

use montane_vm::prelude::objects::{ClosureCell, MemberDescriptor, Property, Wrapper};
use montane_vm::prelude::*;

use super::field::{Field, Members};
use super::methods::shared;
use super::process::supply;
use super::{DATACLASSES, Params, own};

fn free_cell(function: &Function, name: &str) -> Option<Ref<ClosureCell>> {
    let position = function.code().bytecode.free_names.iter().position(|free| **free == *name)?;
    function.closure.as_ref()?.get(position)?.exact().cloned()
}

/// The cell through which a method's `super()` knows its class.
fn class_cell(vm: &mut Vm, attribute: &Value) -> PyResult<Option<Ref<ClosureCell>>> {
    let inner = if let Some(function) = attribute.exact::<Function>() {
        match free_cell(function, "__class__") {
            Some(cell) => return Ok(Some(cell)),
            None => [attribute.instance_attr(s!("__wrapped__")), None, None],
        }
    } else if let Some(property) = attribute.downcast::<Property>() {
        [property.getter.get(), property.setter.get(), property.deleter.get()]
    } else {
        [
            attribute
                .downcast::<Wrapper>()
                .map(|it| it.function.get())
                .or_else(|| attribute.instance_attr(s!("__wrapped__"))),
            None,
            None,
        ]
    };
    vm.charge(1)?;
    vm.guard_stack(|vm| inner.iter().flatten().find_map(|inner| class_cell(vm, inner).transpose()).transpose())
}

pub fn with_slots(vm: &mut Vm, class: &Ref<Type>, fields: &[Field], params: &Params) -> PyResult<Ref<Type>> {
    if class.own(s!("__slots__")).is_some() {
        return Err(type_error!("{} already specifies __slots__", class.name()));
    }
    let (namespace, docs, ancestors) = (Dict::empty(), Dict::empty(), class.mro().split_off(1));
    class.own_items().into_iter().try_for_each(|(name, value)| namespace.set(vm, &name, value))?;
    for name in fields.iter().map(Field::name).chain([s!("__dict__").clone(), s!("__weakref__").clone()]) {
        namespace.table_mut().remove_name(&name);
    }
    let is_inherited = |name: &Ref<Str>| {
        ancestors.iter().any(|base| base.own(name).is_some_and(|it| it.exact::<MemberDescriptor>().is_some()))
    };
    for field in fields.iter().filter(|field| !is_inherited(&field.name())) {
        docs.set_name(&field.name(), field.given(Members::DOC))?;
    }
    if params.weakref_slot && !ancestors.iter().any(|base| base.allows_weak_references()) {
        docs.set_name(s!("__weakref__"), ())?;
    }
    let has_docs = docs.table().iter().any(|(_, doc)| !doc.is_none());
    let slots = if has_docs { docs.to_value() } else { Tuple::from_items(vm.collect(docs.as_value())?)?.into() };
    namespace.set_name(s!("__slots__"), slots)?;
    namespace.set_name(s!("__qualname__"), class.qualname())?;
    let bases = vm.get_attr(class.as_value(), s!("__bases__"))?;
    let new = vm.call(class.as_value().class().as_value(), &[class.name().into(), bases, namespace.into()])?;
    let new: Ref<Type> =
        new.into_ref().map_err(|other| type_error!("the metaclass returned a '{}'", other.type_name()))?;
    if params.frozen {
        supply(vm, &new, s!("__getstate__"), |vm| own(vm, s!("_dataclass_getstate")))?;
        supply(vm, &new, s!("__setstate__"), |vm| own(vm, s!("_dataclass_setstate")))?;
    }
    for (_, attribute) in new.own_items() {
        let cell = class_cell(vm, &attribute)?.filter(|cell| cell.get().is_some_and(|old| old.is(class.as_value())));
        cell.inspect(|cell| cell.set(Some(new.to_value())));
    }
    // Annotations look names up in the class too, and would keep the old one alive.
    if let Some(cell) =
        new.own(s!("__annotate_func__")).and_then(|annotate| free_cell(annotate.exact::<Function>()?, "__classdict__"))
    {
        cell.set(Some(vm.get_attr(new.as_value(), s!("__dict__"))?));
    }
    Ok(new)
}

#[members(DATACLASSES)]
impl FrozenState {
    #[constant]
    fn _dataclass_getstate() -> PyResult<Ref<Function>> {
        shared("_dataclass_getstate", &["self"], false, "dataclass_state")
    }

    #[constant]
    fn _dataclass_setstate() -> PyResult<Ref<Function>> {
        shared("_dataclass_setstate", &["self", "state"], false, "dataclass_restore")
    }
}

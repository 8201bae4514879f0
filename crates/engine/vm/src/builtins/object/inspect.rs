//! The builtin functions that look at any object: `getattr`, `dir`, `vars` and their like.

use super::OBJECT;
use crate::builtins::BUILTINS;
use crate::builtins::class::TYPE;
use crate::ops::attribute_name;
use crate::prelude::*;

/// Sorts names, natively if all are strings.
pub fn sorted_names(vm: &mut Vm, mut names: HeapVec<Value>) -> PyResult<Ref<List>> {
    vm.charge(names.len())?;
    let all_text = names.iter().all(|name| name.exact::<Str>().is_some());
    if all_text {
        names.sort_by(|a, b| a.exact::<Str>().map(|a| a.as_bytes()).cmp(&b.exact::<Str>().map(|b| b.as_bytes())));
    }
    let names = List::from_vec(names);
    if !all_text {
        vm.call_method(names.as_value(), s!("sort"), &[])?;
    }
    Ok(names)
}

fn add_class_names(vm: &mut Vm, names: &Dict, class: &Ref<Type>) -> PyResult<()> {
    for ancestor in class.mro() {
        let items = ancestor.own_items();
        vm.charge(items.len())?;
        items.iter().try_for_each(|(name, _)| names.set(vm, name, Value::none()))?;
    }
    if class.has_dict() { names.set_name(s!("__dict__"), ()) } else { Ok(()) }
}

fn keys(names: &Dict) -> HeapVec<Value> {
    names.table().iter().map(|(name, _)| name.clone()).collect()
}

fn caller_locals(vm: &mut Vm) -> PyResult<Value> {
    let locals = vm.frames().next().map(|frame| frame.locals());
    locals.unwrap_or_else(|| Ok(vm.globals().into()))
}

#[members(OBJECT)]
impl ObjectNames {
    /// Default dir() implementation.
    fn __dir__(vm: &mut Vm, this: &Value) -> PyResult<HeapVec<Value>> {
        let names = Dict::empty();
        if this.class().has_dict() {
            this.instance_attrs().iter().try_for_each(|(name, _)| names.set(vm, name, Value::none()))?;
        } else if let Some(own) = vm.find_attr(this, s!("__dict__"))?.and_then(|own| own.into_ref::<Dict>().ok()) {
            names.merge(vm, &own)?;
        }
        if let Some(class) = vm.find_attr(this, s!("__class__"))?.and_then(|class| class.into_ref().ok()) {
            add_class_names(vm, &names, &class)?;
        }
        Ok(keys(&names))
    }
}

#[members(TYPE)]
impl ClassNames {
    /// Specialized __dir__ implementation for types.
    fn __dir__(vm: &mut Vm, this: &Ref<Type>) -> PyResult<HeapVec<Value>> {
        let names = Dict::empty();
        add_class_names(vm, &names, this)?;
        Ok(keys(&names))
    }
}

/// What becomes of an attribute that may be missing.
#[derive(State)]
enum Found {
    OrElse(Value),
    Whether,
    Ignored,
}

resumable!(Found, "attribute_found");

impl Sequel for Found {
    #[inline]
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let attribute = outcome?.item();
        Ok(match self {
            Self::OrElse(default) => Flow::ready(attribute.unwrap_or(default)),
            Self::Whether => Flow::ready(attribute.is_some()),
            Self::Ignored => Flow::ready(()),
        })
    }
}

#[members(BUILTINS)]
impl Inspection {
    /// Get a named attribute from an object; getattr(x, 'y') is equivalent to x.y.
    fn getattr(vm: &mut Vm, object: &Value, name: &Value, default: Given<Value>) -> Step {
        let name = attribute_name(name)?;
        let Some(default) = default.0 else { return vm.start_get_attr(object, name) };
        let step = vm.start_find_attr(object, name);
        vm.then(step, Found::OrElse(default))
    }

    /// Return whether the object has an attribute with the given name.
    fn hasattr(vm: &mut Vm, obj: &Value, name: &Value) -> Step {
        let step = vm.start_find_attr(obj, attribute_name(name)?);
        vm.then(step, Found::Whether)
    }

    /// Sets the named attribute on the given object to the specified value.
    fn setattr(vm: &mut Vm, obj: &Value, name: &Value, value: Value) -> Step {
        let step = vm.start_set_attr(obj, attribute_name(name)?, Some(value));
        vm.then(step, Found::Ignored)
    }

    /// Deletes the named attribute from the given object.
    fn delattr(vm: &mut Vm, obj: &Value, name: &Value) -> Step {
        let step = vm.start_set_attr(obj, attribute_name(name)?, None);
        vm.then(step, Found::Ignored)
    }

    /// Return whether the object is callable (i.e., some kind of function).
    fn callable(vm: &mut Vm, obj: &Value) -> bool {
        vm.is_callable(obj)
    }

    /// Return the identity of an object.
    fn id(obj: &Value) -> u64 {
        obj.id()
    }

    /// Return the sorted names of an object's attributes, or those of the current scope.
    fn dir(vm: &mut Vm, object: Given<&Value>) -> PyResult<Ref<List>> {
        let names = match object.0 {
            Some(object) => vm
                .call_special(object, s!("__dir__"), &[])?
                .ok_or_else(|| type_error!("object does not provide __dir__"))?,
            None => caller_locals(vm).and_then(|locals| vm.call_method(&locals, s!("keys"), &[]))?,
        };
        let names = vm.collect(&names)?;
        sorted_names(vm, names)
    }

    /// Return object.__dict__, or without an argument locals().
    fn vars(vm: &mut Vm, object: Given<&Value>) -> PyResult<Value> {
        let Some(object) = object.0 else { return caller_locals(vm) };
        vm.find_attr(object, s!("__dict__"))?.ok_or_else(|| type_error!("vars() argument must have __dict__ attribute"))
    }
}

//! Generic types: `list[int]`, `int | str`, and the syntax of type parameters, whose classes are in `_typing.py`.

mod alias;
mod union;

pub use alias::GenericAlias;
pub use union::{UNION, Union};

use super::INTRINSICS;
use super::singletons::NONE_TYPE;
use crate::prelude::*;

/// Gives a builtin class a `__class_getitem__`: `class_getitem!(LIST, ListSubscript);`
#[macro_export]
macro_rules! class_getitem {
    ($class:path, $block:ident) => {
        #[$crate::__private::members($class)]
        impl $block {
            /// See PEP 585
            fn __class_getitem__(
                cls: $crate::__private::Value,
                item: &$crate::__private::Value,
            ) -> $crate::__private::Value {
                $crate::prelude::objects::GenericAlias::of(cls, item)
            }
        }
    };
}

/// What stands between the brackets of a subscript.
pub fn arguments_of(item: &Value) -> Ref<Tuple> {
    item.downcast::<Tuple>().cloned().unwrap_or_else(|| tuple![item])
}

/// A type as an annotation spells it.
pub fn type_repr(vm: &mut Vm, value: &Value) -> PyResult<String> {
    if value.is(&Value::ellipsis()) {
        return Ok("...".into());
    }
    if value.is(NONE_TYPE.as_value()) {
        return Ok("None".into());
    }
    let is_alias = vm.find_attr(value, s!("__origin__"))?.is_some() && vm.find_attr(value, s!("__args__"))?.is_some();
    if !is_alias
        && let Some(name) = vm.find_attr(value, s!("__qualname__"))?
        && let Some(module) = vm.find_attr(value, s!("__module__"))?.filter(|module| !module.is_none())
    {
        let (name, module) = (vm.str(&name)?, vm.str(&module)?);
        return Ok(if *module == *"builtins" { name.to_string() } else { format!("{module}.{name}") });
    }
    Ok(vm.repr(value)?.to_string())
}

fn join(
    vm: &mut Vm,
    items: &[Value],
    separator: &str,
    show: fn(&mut Vm, &Value) -> PyResult<String>,
) -> PyResult<String> {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        let shown = show(vm, item)?;
        vm.charge_bytes(shown.len())?;
        reserve(text.len() + shown.len())?;
        text.extend([if index > 0 { separator } else { "" }, &shown]);
    }
    Ok(text)
}

/// Adds the type variables in `args` to `found`, in order and each once.
fn find_parameters(vm: &mut Vm, args: &[Value], found: &mut Vec<Value>) -> PyResult<()> {
    for arg in args.iter().filter(|arg| arg.downcast::<Type>().is_none()) {
        vm.charge(1 + found.len())?;
        let inside = if vm.find_attr(arg, s!("__typing_subst__"))?.is_some() {
            tuple![arg]
        } else if let Some(parameters) = vm.find_attr(arg, s!("__parameters__"))? {
            parameters.into_ref().unwrap_or_else(|_| Tuple::empty())
        } else {
            if arg.downcast::<Tuple>().is_some() || arg.downcast::<List>().is_some() {
                let items = vm.collect(arg)?;
                vm.guard_stack(|vm| find_parameters(vm, &items, found))?;
            }
            continue;
        };
        for parameter in inside.iter() {
            if !found.iter().any(|known| known.is(parameter)) {
                found.add(parameter.clone())?;
            }
        }
    }
    Ok(())
}

fn parameters_in(vm: &mut Vm, args: &[Value]) -> PyResult<Ref<Tuple>> {
    let mut found = Vec::new();
    find_parameters(vm, args, &mut found)?;
    Tuple::from_items(found)
}

fn start_helper(vm: &mut Vm, name: &Ref<Str>, args: &[Value]) -> Step {
    let helper = vm.import_attr("_typing", name)?;
    vm.start_call(&helper, args)
}

/// The `args` of `alias`, with `item` put in place of their type variables.
fn substitute(vm: &mut Vm, alias: &Value, args: &Ref<Tuple>, item: &Value) -> PyResult<Value> {
    let parameters = parameters_in(vm, args)?;
    let step = start_helper(vm, s!("substitute"), &[alias.clone(), args.into(), parameters.into(), item.clone()]);
    vm.finish(step)
}

macro_rules! written_in_python {
    ($($name:ident $text:literal),*) => {
        #[members(INTRINSICS)]
        impl TypeSyntax {
            fn generic_alias(origin: Value, args: &Value) -> Value {
                GenericAlias::of(origin, args)
            }

            $(fn $name(vm: &mut Vm, #[rest] args: &[Value]) -> Step {
                start_helper(vm, s!($text), args)
            })*
        }
    };
}

written_in_python!(
    type_var "type_var", type_var_with_bound "type_var_with_bound", type_var_with_constraints "type_var_with_constraints",
    param_spec "param_spec", type_var_tuple "type_var_tuple", set_type_param_default "set_type_param_default",
    subscript_generic "subscript_generic", type_alias "type_alias"
);

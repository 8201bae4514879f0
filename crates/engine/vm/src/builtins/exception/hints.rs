//! "Did you mean": what a traceback adds to the message of a misspelt name.

use super::details::detail;
use super::{Exception, report};
use crate::builtins::BUILTINS;
use crate::builtins::object::sorted_names;
use crate::prelude::*;
use crate::suggest::closest;

fn texts<'a>(names: impl Iterator<Item = &'a Value>) -> Vec<String> {
    names.filter_map(Value::downcast::<Str>).map(ToString::to_string).collect()
}

fn attribute_names(vm: &mut Vm, object: &Value, with_private: bool) -> PyResult<Vec<String>> {
    let names = vm.call_special(object, s!("__dir__"), &[])?.unwrap_or_default();
    let mut names = vm.collect(&names)?;
    names.retain(|name| name.downcast::<Str>().is_some_and(|name| with_private || !name.as_bytes().starts_with(b"_")));
    Ok(texts(sorted_names(vm, names)?.items().iter()))
}

/// The class of which `code` is a method. Tracebacks keep no `self`, so it is found by the method's name.
fn class_of_method(code: &Code) -> Option<Ref<Type>> {
    code.bytecode.locals.first().filter(|first| &*first.name == "self")?;
    let mut path = code.bytecode.qualname.rsplit_once('.')?.0.split('.').map(Str::new);
    let outermost = code.globals().get_name(&path.next()?)?.into_ref::<Type>().ok()?;
    path.try_fold(outermost, |class, name| class.own(&name)?.into_ref().ok())
}

fn instances_have(class: &Type, name: &Ref<Str>) -> bool {
    class.lookup(name).is_some() || class.inline_field(name).is_some()
}

fn similar_variable(code: &Code, name: &Ref<Str>) -> Option<String> {
    if class_of_method(code).is_some_and(|class| instances_have(&class, name)) {
        return Some(format!("self.{name}"));
    }
    let locals = code.bytecode.locals.iter().map(|local| &local.name).chain(&code.bytecode.free_names);
    let mut names: Vec<String> = locals.map(ToString::to_string).collect();
    names.extend(texts(code.globals().table().iter().map(|(name, _)| name)));
    names.extend(BUILTINS.names().map(String::from));
    closest(&name.to_str_lossy(), names)
}

/// What follows the message, if anything.
pub(super) fn hint(vm: &mut Vm, exception: &Ref<Exception>) -> Option<String> {
    let (value, code) = (exception.as_value(), report::entries(exception).last().map(|entry| entry.code.clone()));
    let is = |class: &Class| value.is_instance(class);
    let member = if is(&exc::IMPORT_ERROR) { exc::NAME_FROM } else { exc::NAME };
    let name = [&exc::NAME_ERROR, &exc::ATTRIBUTE_ERROR, &exc::IMPORT_ERROR]
        .into_iter()
        .any(is)
        .then(|| detail(value, member))?;
    let name = name.downcast::<Str>()?;
    let similar = if is(&exc::NAME_ERROR) {
        code.and_then(|code| similar_variable(&code, name))
    } else {
        let object = match is(&exc::IMPORT_ERROR) {
            true => vm.modules().get_name(detail(value, exc::NAME).downcast()?)?,
            false => value.member(exc::OBJ)?,
        };
        let is_own = code.and_then(|code| class_of_method(&code)).is_some_and(|class| object.is_instance(&class));
        closest(&name.to_str_lossy(), attribute_names(vm, &object, is_own || name.as_bytes().starts_with(b"_")).ok()?)
    };
    let is_module = is(&exc::NAME_ERROR) && crate::import::bundled_names().iter().any(|module| **name == **module);
    match (similar, is_module) {
        (Some(similar), true) => Some(format!(". Did you mean: '{similar}'? Or did you forget to import '{name}'?")),
        (Some(similar), false) => Some(format!(". Did you mean: '{similar}'?")),
        (None, true) => Some(format!(". Did you forget to import '{name}'?")),
        (None, false) => None,
    }
}

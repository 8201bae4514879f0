//! The attributes of classes.

use super::TYPE;
use crate::builtins::annotations;
use crate::builtins::dict::proxy::MappingProxy;
use crate::builtins::object::{dotted_name, sorted_names};
use crate::native::{Native, Role};
use crate::object::Traits;
use crate::ops::missing_attribute;
use crate::prelude::*;

pub(super) fn check_name(name: &Str) -> PyResult<()> {
    if name.to_str()?.contains('\0') { Err(value_error!("type name must not contain null characters")) } else { Ok(()) }
}

/// The new value of an attribute that every class must have.
pub(super) fn assigned<'a>(class: &Type, name: &Ref<Str>, value: Given<&'a Value>) -> PyResult<&'a Value> {
    class.mutable(name)?;
    value.0.ok_or_else(|| type_error!("cannot delete '{name}' attribute of immutable type '{}'", class.message_name()))
}

fn assigned_text(class: &Type, name: &Ref<Str>, value: Given<&Value>) -> PyResult<Ref<Str>> {
    assigned(class, name, value)?.clone().into_ref().map_err(|other| {
        type_error!("can only assign string to {}.{name}, not '{}'", class.message_name(), other.type_name())
    })
}

/// An entry of the namespace of a Python class.
fn stored(class: &Type, name: &Ref<Str>) -> Option<Value> {
    class.heap().and_then(|_| class.own(name))
}

fn start_as_class_attribute(vm: &mut Vm, class: &Ref<Type>, entry: Value) -> Step {
    vm.start_descriptor_get(entry, None, class)
}

fn remove_all(class: &Type, names: &[&Ref<Str>]) -> PyResult<()> {
    names.iter().filter(|name| class.own(name).is_some()).try_for_each(|name| class.remove(name).map(drop))
}

pub(crate) fn sorted_abstract_methods(vm: &mut Vm, class: &Type) -> PyResult<Vec<String>> {
    let names = vm.collect(&stored(class, s!("__abstractmethods__")).unwrap_or_default())?;
    let names = sorted_names(vm, names)?.items().clone();
    names.iter().map(|name| Ok(vm.str(name)?.to_string())).collect()
}

pub(crate) fn basic_size(class: &Type) -> usize {
    class.layout.fields_offset + size_of::<Value>() * class.member_count()
}

#[members(TYPE)]
impl ClassDescription {
    fn __repr__(this: &Ref<Type>) -> String {
        format!("<class '{}'>", dotted_name(this))
    }

    #[getter]
    fn __name__(this: &Ref<Type>) -> Ref<Str> {
        this.name()
    }

    #[setter]
    fn set___name__(this: &Ref<Type>, name: Given<&Value>) -> PyResult<()> {
        let name = assigned_text(this, s!("__name__"), name)?;
        check_name(&name)?;
        this.mutable(s!("__name__")).map(|class| class.name.set(name))
    }

    #[getter]
    fn __qualname__(this: &Ref<Type>) -> Ref<Str> {
        this.qualname()
    }

    #[setter]
    fn set___qualname__(this: &Ref<Type>, name: Given<&Value>) -> PyResult<()> {
        let name = assigned_text(this, s!("__qualname__"), name)?;
        this.mutable(s!("__qualname__")).map(|class| class.qualname.set(name))
    }

    #[getter]
    fn __module__(this: &Ref<Type>) -> PyResult<Value> {
        this.module().ok_or_else(|| attribute_error!("__module__"))
    }

    #[setter]
    fn set___module__(this: &Ref<Type>, module: Given<&Value>) -> PyResult<()> {
        this.set(s!("__module__"), assigned(this, s!("__module__"), module)?.clone())?;
        remove_all(this, &[s!("__firstlineno__")])
    }

    #[getter]
    fn __doc__(vm: &mut Vm, this: &Ref<Type>) -> Step {
        match stored(this, s!("__doc__")) {
            Some(doc) => start_as_class_attribute(vm, this, doc),
            None if let Some(doc) = vm.assigned_to_builtin(this.as_value(), "__doc__") => Ok(Flow::ready(doc)),
            None => Ok(Flow::ready(this.builtin_doc())),
        }
    }

    #[setter]
    fn set___doc__(this: &Ref<Type>, doc: Given<&Value>) -> PyResult<()> {
        this.set(s!("__doc__"), assigned(this, s!("__doc__"), doc)?.clone())
    }

    #[getter]
    fn __text_signature__(vm: &mut Vm, this: &Ref<Type>) -> Option<Value> {
        if let Some(assigned) = vm.assigned_to_builtin(this.as_value(), "__text_signature__") {
            return Some(assigned);
        }
        if this.is(&crate::builtins::object::OBJECT) {
            return Some("()".into());
        }
        let own = |name| this.own(name).filter(|_| this.heap().is_none());
        let constructor = own(s!("__init__")).or_else(|| own(s!("__new__")))?;
        let def = constructor.exact::<Native>().map(|native| native.def).filter(|def| def.role != Role::Constant)?;
        (!(def.signature.rest && def.signature.params.is_empty())).then(|| def.signature.text(None).into())
    }

    #[getter]
    fn __dict__(this: &Ref<Type>) -> Value {
        MappingProxy::new(this.into()).into()
    }

    #[getter]
    fn __abstractmethods__(this: &Ref<Type>) -> PyResult<Value> {
        stored(this, s!("__abstractmethods__")).ok_or_else(|| attribute_error!("__abstractmethods__"))
    }

    #[setter]
    fn set___abstractmethods__(vm: &mut Vm, this: &Ref<Type>, names: Given<Value>) -> PyResult<()> {
        let (key, is_abstract) = (s!("__abstractmethods__"), names.0.as_ref().map_or(Ok(false), |it| vm.truth(it))?);
        match names.0 {
            Some(names) => this.set(key, names)?,
            None => drop(this.remove(key)?.ok_or_else(|| attribute_error!("{key}"))?),
        }
        let concrete = this.traits().without(Traits::ABSTRACT);
        this.set_traits(if is_abstract { concrete.or(Traits::ABSTRACT) } else { concrete });
        Ok(())
    }

    #[getter]
    fn __type_params__(this: &Ref<Type>) -> Value {
        stored(this, s!("__type_params__")).unwrap_or_else(|| Tuple::empty().into())
    }

    #[setter]
    fn set___type_params__(this: &Ref<Type>, params: Given<&Value>) -> PyResult<()> {
        this.set(s!("__type_params__"), assigned(this, s!("__type_params__"), params)?.clone())
    }

    #[getter]
    fn __annotate__(vm: &mut Vm, this: &Ref<Type>) -> Step {
        this.heap().ok_or_else(|| missing_attribute(this.as_value(), s!("__annotate__")))?;
        let annotate = this.own(s!("__annotate__")).or_else(|| this.own(s!("__annotate_func__")));
        start_as_class_attribute(vm, this, annotate.unwrap_or_default())
    }

    #[setter]
    fn set___annotate__(vm: &mut Vm, this: &Ref<Type>, annotate: Given<Value>) -> PyResult<()> {
        let annotate = annotations::assigned_annotate(vm, annotate, "cannot delete __annotate__ attribute")?;
        if annotate.is_some() {
            remove_all(this, &[s!("__annotations_cache__")])?;
        }
        this.set(s!("__annotate_func__"), annotate.into())
    }

    #[getter]
    fn __annotations__(vm: &mut Vm, this: &Ref<Type>) -> Step {
        this.heap().ok_or_else(|| missing_attribute(this.as_value(), s!("__annotations__")))?;
        if let Some(known) = this.own(s!("__annotations__")).or_else(|| this.own(s!("__annotations_cache__"))) {
            return start_as_class_attribute(vm, this, known);
        }
        annotations::start_evaluate(vm, this.as_value())
    }

    #[setter]
    fn set___annotations__(this: &Ref<Type>, annotations: Given<Value>) -> PyResult<()> {
        let (explicit, cache) = (s!("__annotations__"), s!("__annotations_cache__"));
        let key = if stored(this, explicit).is_some() { explicit } else { cache };
        this.mutable(explicit)?;
        match annotations.0 {
            Some(annotations) => this.set(key, annotations)?,
            None => drop(this.remove(key)?.ok_or_else(|| attribute_error!("{explicit}"))?),
        }
        remove_all(this, &[s!("__annotate_func__"), s!("__annotate__")])
    }

    /// The bits that Python code looks at, by CPython's numbers.
    #[getter]
    fn __flags__(this: &Ref<Type>) -> u32 {
        const IMMUTABLE: u32 = 8;
        const HEAP: u32 = 9;
        let traits = [(Traits::SEQUENCE, 5), (Traits::MAPPING, 6), (Traits::SUBCLASSABLE, 10), (Traits::ABSTRACT, 20)];
        let bits = traits.into_iter().filter(|(it, _)| this.traits().has(*it)).map(|(_, bit)| 1 << bit);
        bits.sum::<u32>() | 1 << if this.heap().is_some() { HEAP } else { IMMUTABLE }
    }

    #[getter]
    fn __basicsize__(this: &Ref<Type>) -> usize {
        basic_size(this)
    }

    #[getter]
    fn __itemsize__(this: &Ref<Type>) -> usize {
        if super::slots::has_variable_size(this) { size_of::<Value>() } else { 0 }
    }

    #[getter]
    fn __dictoffset__(this: &Ref<Type>) -> i64 {
        -i64::from(this.has_dict())
    }

    #[getter]
    fn __weakrefoffset__(this: &Ref<Type>) -> i64 {
        -i64::from(this.allows_weak_references())
    }
}

//! `types.SimpleNamespace`

use super::object::{OBJECT, Object};
use crate::prelude::*;

class!(pub NAMESPACE(OBJECT): Object = ClassDef::new("types.SimpleNamespace").subclassable().dict().doc("A simple attribute-based namespace."));

fn attributes(namespace: &Value) -> Ref<Dict> {
    namespace.instance_dict().unwrap_or_else(Dict::empty)
}

fn update(namespace: &Value, keywords: Keywords<'_>) -> PyResult<()> {
    let attributes = attributes(namespace);
    let mut table = attributes.table_mut();
    if table.is_empty() {
        table.make_room(keywords.iter().count())?;
    }
    keywords.iter().try_for_each(|(name, value)| table.set_name(name, value.clone()))
}

#[members(NAMESPACE)]
impl NamespaceMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Object>> {
        Ref::with_class(cls, Object)
    }

    fn __init__(
        vm: &mut Vm,
        this: &Value,
        mapping_or_iterable: Given<Value>,
        #[kwargs] kwargs: Keywords<'_>,
    ) -> PyResult<()> {
        if let Some(source) = mapping_or_iterable.0
            && let Ok(entries) = vm.call(super::dict::DICT.as_value(), &[source])?.into_ref::<Dict>()
        {
            if entries.table().iter().any(|(name, _)| name.downcast::<Str>().is_none()) {
                return Err(type_error!("keywords must be strings"));
            }
            attributes(this).merge(vm, &entries)?;
        }
        update(this, kwargs)
    }

    fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Str>> {
        let name = if this.has_class(&NAMESPACE) { "namespace".into() } else { this.type_name() };
        let mut text = format!("{name}(").into_bytes();
        let shown = vm.unless_cyclic(this, |vm| {
            let named = this
                .instance_attrs()
                .into_iter()
                .filter_map(|(name, value)| Some((name.into_ref::<Str>().ok()?, value)));
            for (index, (name, value)) in named.filter(|(name, _)| !name.is_empty()).enumerate() {
                let separator: &[u8] = if index > 0 { b", " } else { b"" };
                [separator, name.as_bytes(), b"=", vm.repr(&value)?.as_bytes()]
                    .iter()
                    .try_for_each(|part| text.add_all(part))?;
            }
            Ok(())
        })?;
        text.add_all(if shown.is_some() { b")" } else { b"...)" })?;
        Ok(Str::from_text(&text))
    }

    fn __eq__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        if !other.is_instance(&NAMESPACE) {
            return Ok(Flow::ready(Value::not_implemented()));
        }
        vm.start_compare(CompareOp::Eq, attributes(this).as_value(), attributes(other).as_value())
    }

    #[constant]
    fn __hash__() {}

    /// Return state information for pickling
    fn __reduce__(this: &Value) -> Value {
        (this.class(), Tuple::empty(), attributes(this)).into()
    }

    /// Return the same type of object with the given attributes replaced.
    fn __replace__(vm: &mut Vm, this: &Value, #[kwargs] changes: Keywords<'_>) -> PyResult<Value> {
        let copy = vm.call(this.class().as_value(), &[])?;
        attributes(&copy).merge(vm, &attributes(this))?;
        update(&copy, changes).map(|()| copy)
    }
}

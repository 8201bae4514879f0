//! `_enum`: the methods of CPython's `enum` that programs call in their loops.

use montane_vm::prelude::objects::{Method, Property};
use montane_vm::prelude::*;

module!(ENUM = ModuleDef::new("_enum"));
class!(METHODS(OBJECT): Object = ClassDef::new("enum.Enum").lends_members());

#[members(METHODS)]
impl Methods {
    fn __hash__(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        let name = this.instance_attr(s!("_name_")).map_or_else(|| vm.get_attr(this, s!("_name_")), Ok)?;
        vm.hash(&name)
    }

    /// Either returns an existing member, or creates a new enum class.
    fn __call__(vm: &mut Vm, this: &Ref<Type>, args: Args<'_>) -> Step {
        if let ([value], false) = (args.values(), args.has_keywords())
            && (value.as_small_int().is_some() || value.exact::<Str>().is_some())
            && let Some(members) = this.own(s!("_value2member_map_"))
            && let Some(members) = members.exact::<Dict>()
            && let Some(member) = members.get(vm, value)?
        {
            return Ok(Flow::ready(member));
        }
        let step = vm.start_special_with(this.as_value(), s!("_call_"), args);
        step.unwrap_or_else(|| Err(type_error!("'{}' is not an enum", this.name())))
    }
}

#[members(ENUM)]
impl Exports {
    /// A builtin property, which attribute caches know, that does what an `enum.property` does.
    fn cacheable(vm: &mut Vm, original: &Value) -> PyResult<Ref<Property>> {
        let class_getter = Some(vm.get_attr(original, s!("__get__"))?);
        let mut part = |name| vm.get_attr(original, name).map(|part| Slot::new(Some(part)));
        let (getter, setter, deleter) = (part(s!("fget"))?, part(s!("__set__"))?, part(s!("__delete__"))?);
        Ok(Ref::new(Property {
            getter,
            setter,
            deleter,
            doc: part(s!("__doc__"))?,
            class_getter,
            ..Property::default()
        }))
    }

    /// The `enum.property` that a cacheable one stands for; any other attribute itself.
    fn original(attribute: &Value) -> Value {
        let getter = attribute.exact::<Property>().and_then(|property| property.class_getter.as_ref());
        getter.and_then(Value::exact::<Method>).map_or(attribute, |getter| &getter.receiver).clone()
    }

    #[constant]
    fn hash_by_name() -> Option<Value> {
        METHODS.own(s!("__hash__"))
    }

    #[constant]
    fn find_or_call() -> Option<Value> {
        METHODS.own(s!("__call__"))
    }
}

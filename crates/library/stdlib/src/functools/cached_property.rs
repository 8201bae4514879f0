//! `cached_property`

use montane_vm::prelude::*;

class!(CACHED_PROPERTY(OBJECT): Object = ClassDef::new("functools.cached_property").bare_name().subclassable().dict().weak());
class_getitem!(CACHED_PROPERTY, CachedPropertyAlias);

#[derive(State)]
struct Store {
    instance: Value,
    name: Ref<Str>,
}

resumable!(Store, "functools.store_property");

impl Sequel for Store {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let (value, Self { instance, name }) = (outcome?.value(), self);
        if instance.downcast::<Type>().is_none() && instance.set_instance_attr(&name, value.clone())? {
            return Ok(Flow::ready(value));
        }
        Err(type_error!(
            "The '__dict__' attribute on '{}' instance does not support item assignment for caching '{name}' property.",
            instance.class().name()
        ))
    }
}

#[members(CACHED_PROPERTY)]
impl CachedPropertyMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Object>> {
        Ref::with_class(cls, Object)
    }

    fn __init__(vm: &mut Vm, this: &Value, #[named] func: &Value) -> PyResult<()> {
        vm.set_attr(this, s!("func"), func)?;
        vm.set_attr(this, s!("attrname"), ())?;
        [s!("__doc__"), s!("__module__")].into_iter().try_for_each(|name| {
            let value = vm.get_attr(func, name)?;
            this.set_instance_attr(name, value).map(drop)
        })
    }

    fn __set_name__(vm: &mut Vm, this: &Value, #[named] _owner: &Value, #[named] name: &Value) -> PyResult<()> {
        let known = vm.get_attr(this, s!("attrname"))?;
        if known.is_none() {
            return vm.set_attr(this, s!("attrname"), name);
        }
        if vm.eq(name, &known)? {
            return Ok(());
        }
        let (known, name) = (vm.repr(&known)?, vm.repr(name)?);
        Err(type_error!("Cannot assign the same cached_property to two different names ({known} and {name})."))
    }

    fn __get__(vm: &mut Vm, this: &Value, #[named] instance: Option<Value>, #[named] _owner: Option<&Value>) -> Step {
        let Some(instance) = instance else { return Ok(Flow::ready(this)) };
        let Ok(name) = vm.get_attr(this, s!("attrname"))?.into_ref::<Str>() else {
            return Err(type_error!("Cannot use cached_property instance without calling __set_name__ on it."));
        };
        if !instance.class().has_dict() && instance.downcast::<Type>().is_none() {
            let class = instance.class().name();
            return Err(type_error!("No '__dict__' attribute on '{class}' instance to cache '{name}' property."));
        }
        if let Some(value) = instance.instance_attr(&name) {
            return Ok(Flow::ready(value));
        }
        let function = vm.get_attr(this, s!("func"))?;
        let step = vm.start_call(&function, std::slice::from_ref(&instance));
        vm.then(step, Store { instance, name })
    }
}

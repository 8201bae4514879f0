//! `property`, `classmethod`, `staticmethod` and slots: the descriptors that attribute access knows by their payloads.

use super::function::Method;
use super::generic::GenericAlias;
use crate::prelude::*;

/// The payload of `property`.
#[derive(Default, State)]
pub struct Property {
    /// `fget`
    pub getter: Slot<Option<Value>>,
    /// `fset`
    pub setter: Slot<Option<Value>>,
    /// `fdel`
    pub deleter: Slot<Option<Value>>,
    /// `__doc__`
    pub doc: Slot<Option<Value>>,
    /// What `__set_name__` was told, for error messages.
    pub name: Slot<Option<Value>>,
    /// The docstring is the getter's.
    pub inherits_doc: std::cell::Cell<bool>,
    /// A `__get__` that answers when the property is read through a class.
    pub class_getter: Option<Value>,
}

class!(pub PROPERTY: Property = ClassDef::new("property").subclassable());

/// The payload of `classmethod` and `staticmethod`.
#[derive(Default, State)]
pub struct Wrapper {
    /// `__func__`
    pub function: Slot,
}

class!(
    /// The class `classmethod`.
    pub CLASS_METHOD: Wrapper = ClassDef::new("classmethod").subclassable().dict()
);
class!(pub STATIC_METHOD(super::object::OBJECT): Wrapper = ClassDef::new("staticmethod").subclassable().dict());

/// The descriptor of a `__slots__` entry.
#[derive(State)]
pub struct MemberDescriptor {
    /// The class that declared the slot. Only its instances have it.
    pub owner: Ref<Type>,
    /// The name in `__slots__`.
    pub name: Ref<Str>,
    /// For [`Value::member`].
    pub index: u8,
}

class!(
    /// The class `member_descriptor`.
    pub MEMBER_DESCRIPTOR: MemberDescriptor = ClassDef::new("member_descriptor").hidden()
);

/// The `__get__` of a descriptor that attribute access knows without asking.
pub(crate) fn start_get(vm: &mut Vm, descriptor: &Value, instance: Option<&Value>, owner: Option<&Value>) -> Step {
    vm.start_descriptor_get(descriptor.clone(), instance, &owner_class(instance, owner)?)
}

fn owner_class(instance: Option<&Value>, owner: Option<&Value>) -> PyResult<Ref<Type>> {
    match (owner.and_then(Value::downcast::<Type>), instance.or(owner)) {
        (Some(owner), _) => Ok(owner.clone()),
        (None, Some(instance)) => Ok(instance.class()),
        (None, None) => Err(type_error!("__get__(None, None) is invalid")),
    }
}

/// Whether `abstractmethod` has marked the object.
pub fn is_abstract(vm: &mut Vm, object: &Value) -> PyResult<bool> {
    vm.find_attr(object, s!("__isabstractmethod__"))?.map_or(Ok(false), |mark| vm.truth(&mark))
}

impl Property {
    fn name(&self, vm: &mut Vm) -> PyResult<Option<Value>> {
        match (self.name.get(), self.getter.get()) {
            (None, Some(getter)) => vm.find_attr(&getter, s!("__name__")),
            (name, _) => Ok(name),
        }
    }

    fn start_accessor(&self, vm: &mut Vm, accessor: &Slot<Option<Value>>, role: &str, args: &[Value]) -> Step {
        if let Some(accessor) = accessor.get() {
            return vm.start_call(&accessor, args);
        }
        let name = self.name(vm)?.map(|name| vm.repr(&name)).transpose()?;
        let (name, class) = (name.map(|name| format!("{name} ")).unwrap_or_default(), args[0].class().qualname());
        Err(attribute_error!("property {name}of '{class}' object has no {role}"))
    }

    /// A copy with one of the three accessors replaced.
    fn copy_with(vm: &mut Vm, this: &Ref<Self>, position: usize, accessor: Option<Value>) -> PyResult<Value> {
        let doc = this.doc.get().filter(|_| !this.inherits_doc.get());
        let mut args = [this.getter.get(), this.setter.get(), this.deleter.get(), doc];
        args[position] = accessor.or(args[position].take());
        let copy = vm.call(this.as_value().class().as_value(), &args.map(Value::from))?;
        copy.downcast::<Self>().inspect(|copy| copy.name.set(this.name.get()));
        Ok(copy)
    }
}

#[members(PROPERTY)]
impl PropertyMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Property>> {
        Ref::with_class(cls, Property::default())
    }

    fn __init__(
        vm: &mut Vm,
        this: &Ref<Property>,
        #[named] fget: Option<Value>,
        #[named] fset: Option<Value>,
        #[named] fdel: Option<Value>,
        #[named] doc: Option<Value>,
    ) -> PyResult<()> {
        let inherited = match fget.as_ref().filter(|_| doc.is_none()) {
            Some(getter) => vm.find_attr(getter, s!("__doc__"))?.filter(|doc| !doc.is_none()),
            None => None,
        };
        this.inherits_doc.set(inherited.is_some());
        this.getter.set(fget);
        this.setter.set(fset);
        this.deleter.set(fdel);
        this.name.set(None);
        if this.as_value().has_class(&PROPERTY) {
            this.doc.set(doc.or(inherited));
            return Ok(());
        }
        // The docstring of the subclass would hide the one in the payload.
        match vm.set_attr(this.as_value(), s!("__doc__"), doc.or(inherited)) {
            Err(error) if error.is(&exc::ATTRIBUTE_ERROR) && !this.inherits_doc.get() => Ok(()),
            result => result,
        }
    }

    fn __get__(vm: &mut Vm, this: &Ref<Property>, instance: Option<Value>, owner: Option<Value>) -> Step {
        match (instance, &this.class_getter) {
            (Some(instance), _) => this.start_accessor(vm, &this.getter, "getter", &[instance]),
            (None, Some(getter)) => vm.start_call(getter, &[Value::none(), owner.into()]),
            (None, None) => Ok(Flow::ready(this)),
        }
    }

    fn __set__(vm: &mut Vm, this: &Ref<Property>, instance: Value, value: Value) -> Step {
        this.start_accessor(vm, &this.setter, "setter", &[instance, value])
    }

    fn __delete__(vm: &mut Vm, this: &Ref<Property>, instance: Value) -> Step {
        this.start_accessor(vm, &this.deleter, "deleter", &[instance])
    }

    /// Method to set name of a property.
    fn __set_name__(this: &Ref<Property>, #[rest] args: &[Value]) -> PyResult<()> {
        let [_, name] = args else {
            return Err(type_error!("__set_name__() takes 2 positional arguments but {} were given", args.len()));
        };
        this.name.set(Some(name.clone()));
        Ok(())
    }

    /// Descriptor to obtain a copy of the property with a different getter.
    fn getter(vm: &mut Vm, this: &Ref<Property>, object: &Value) -> PyResult<Value> {
        Property::copy_with(vm, this, 0, Some(object.clone()).filter(|it| !it.is_none()))
    }

    /// Descriptor to obtain a copy of the property with a different setter.
    fn setter(vm: &mut Vm, this: &Ref<Property>, object: &Value) -> PyResult<Value> {
        Property::copy_with(vm, this, 1, Some(object.clone()).filter(|it| !it.is_none()))
    }

    /// Descriptor to obtain a copy of the property with a different deleter.
    fn deleter(vm: &mut Vm, this: &Ref<Property>, object: &Value) -> PyResult<Value> {
        Property::copy_with(vm, this, 2, Some(object.clone()).filter(|it| !it.is_none()))
    }

    #[getter]
    fn fget(this: &Ref<Property>) -> Option<Value> {
        this.getter.get()
    }

    #[getter]
    fn fset(this: &Ref<Property>) -> Option<Value> {
        this.setter.get()
    }

    #[getter]
    fn fdel(this: &Ref<Property>) -> Option<Value> {
        this.deleter.get()
    }

    #[getter]
    fn __doc__(this: &Ref<Property>) -> Option<Value> {
        this.doc.get()
    }

    #[setter]
    fn set___doc__(this: &Ref<Property>, doc: Given<Value>) {
        this.doc.set(doc.0);
    }

    #[getter]
    fn __name__(vm: &mut Vm, this: &Ref<Property>) -> PyResult<Value> {
        this.name(vm)?.ok_or_else(|| attribute_error!("'property' object has no attribute '__name__'"))
    }

    #[setter]
    fn set___name__(this: &Ref<Property>, name: Given<Value>) {
        this.name.set(name.0);
    }

    #[getter]
    fn __isabstractmethod__(vm: &mut Vm, this: &Ref<Property>) -> PyResult<bool> {
        let mut accessors = [&this.getter, &this.setter, &this.deleter].into_iter().filter_map(Slot::get);
        accessors.try_fold(false, |found, accessor| Ok(found || is_abstract(vm, &accessor)?))
    }
}

impl Wrapper {
    /// Wraps `function` in `class`, which is `classmethod`, `staticmethod` or a subclass.
    pub fn new(class: &Ref<Type>, function: Value) -> PyResult<Ref<Self>> {
        Ref::with_class(class, Self { function: Slot::new(function) })
    }

    /// An attribute of the function, unless the wrapper was given its own.
    fn forwarded(vm: &mut Vm, this: &Ref<Self>, name: &Ref<Str>) -> PyResult<Value> {
        if let Some(own) = this.as_value().instance_attr(name) {
            return Ok(own);
        }
        let function = this.function.get();
        let found = vm.guard_stack(|vm| vm.find_attr(&function, name))?;
        found.ok_or_else(|| crate::ops::missing_attribute(this.as_value(), name))
    }

    fn assign(this: &Ref<Self>, name: &Ref<Str>, value: Given<Value>) -> PyResult<()> {
        let done = match value.0 {
            Some(value) => this.as_value().set_instance_attr(name, value)?,
            None => this.as_value().remove_instance_attr(name).is_some(),
        };
        if done { Ok(()) } else { Err(crate::ops::missing_attribute(this.as_value(), name)) }
    }
}

/// What `classmethod` and `staticmethod` have in common. They show their function's attributes rather than copy them.
macro_rules! wrapper_members {
    ($block:ident, $class:ident, $title:literal: $($get:ident $set:ident $name:literal),*) => {
        #[members($class)]
        impl $block {
            fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Wrapper>> {
                Wrapper::new(cls, Value::none())
            }

            fn __init__(this: &Ref<Wrapper>, function: Value) {
                this.function.set(function);
            }

            fn __repr__(vm: &mut Vm, this: &Ref<Wrapper>) -> PyResult<String> {
                Ok(format!("<{}({})>", $title, vm.repr(&this.function.get())?))
            }

            #[getter]
            #[alias("__wrapped__")]
            fn __func__(this: &Ref<Wrapper>) -> Value {
                this.function.get()
            }

            #[getter]
            fn __isabstractmethod__(vm: &mut Vm, this: &Ref<Wrapper>) -> PyResult<bool> {
                is_abstract(vm, &this.function.get())
            }

            fn __class_getitem__(cls: Value, item: &Value) -> Value {
                GenericAlias::of(cls, item)
            }

            $(
                #[getter]
                #[name($name)]
                fn $get(vm: &mut Vm, this: &Ref<Wrapper>) -> PyResult<Value> {
                    Wrapper::forwarded(vm, this, s!($name))
                }

                #[setter]
                #[name($name)]
                fn $set(this: &Ref<Wrapper>, value: Given<Value>) -> PyResult<()> {
                    Wrapper::assign(this, s!($name), value)
                }
            )*
        }
    };
    ($block:ident, $class:ident, $title:literal) => {
        wrapper_members!($block, $class, $title:
            module set_module "__module__", name set_name "__name__", qualname set_qualname "__qualname__",
            doc set_doc "__doc__", annotations set_annotations "__annotations__", annotate set_annotate "__annotate__");
    };
}

wrapper_members!(ClassMethodAttributes, CLASS_METHOD, "classmethod");
wrapper_members!(StaticMethodAttributes, STATIC_METHOD, "staticmethod");

#[members(CLASS_METHOD)]
impl ClassMethodBinding {
    fn __get__(this: &Ref<Wrapper>, instance: Option<&Value>, owner: Option<&Value>) -> PyResult<Value> {
        let owner = owner.map_or_else(|| owner_class(instance, None).map(Value::from), |owner| Ok(owner.clone()))?;
        Ok(Method::bind(this.function.get(), owner))
    }
}

#[members(STATIC_METHOD)]
impl StaticMethodBinding {
    fn __get__(this: &Ref<Wrapper>, _instance: &Value, _owner: Option<&Value>) -> Value {
        this.function.get()
    }

    fn __call__(vm: &mut Vm, this: &Ref<Wrapper>, args: Args<'_>) -> Step {
        vm.start_call_with(&this.function.get(), args)
    }
}

#[members(MEMBER_DESCRIPTOR)]
impl MemberMethods {
    fn __get__(this: &Ref<MemberDescriptor>, instance: Option<&Value>, _owner: Option<&Value>) -> PyResult<Value> {
        instance.map_or(Ok(this.into()), |instance| this.get(instance))
    }

    fn __set__(this: &Ref<MemberDescriptor>, instance: &Value, value: Value) -> PyResult<()> {
        this.set(instance, Some(value))
    }

    fn __delete__(this: &Ref<MemberDescriptor>, instance: &Value) -> PyResult<()> {
        this.set(instance, None)
    }

    fn __repr__(this: &Ref<MemberDescriptor>) -> String {
        format!("<member '{}' of '{}' objects>", this.name, this.owner.message_name())
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<MemberDescriptor>) -> PyResult<Value> {
        reduce_to_getattr(vm, this.owner.to_value(), this.name.to_value())
    }

    #[getter]
    fn __name__(this: &Ref<MemberDescriptor>) -> Ref<Str> {
        this.name.clone()
    }

    #[getter]
    fn __qualname__(this: &Ref<MemberDescriptor>) -> String {
        format!("{}.{}", this.owner.qualname(), this.name)
    }

    #[getter]
    fn __objclass__(this: &Ref<MemberDescriptor>) -> Ref<Type> {
        this.owner.clone()
    }
}

/// The `__reduce__` of something that is found again as an attribute.
pub(crate) fn reduce_to_getattr(vm: &mut Vm, owner: Value, name: Value) -> PyResult<Value> {
    Ok((super::BUILTINS.resolve(vm, s!("getattr"))?, (owner, name)).into())
}

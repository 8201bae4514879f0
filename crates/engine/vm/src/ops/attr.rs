//! Getting, setting and deleting attributes.

use crate::builtins::class::TYPE;
use crate::builtins::descriptor::{CLASS_METHOD, MemberDescriptor, Property, STATIC_METHOD, Wrapper};
use crate::builtins::function::Method;
use crate::builtins::module::MODULE;
use crate::builtins::object::OBJECT;
use crate::native::{Given, Native, Role};
use crate::object::{Getter, Kind};
use crate::prelude::*;

/// The name of an attribute, as `getattr` checks it.
pub fn attribute_name(name: &Value) -> PyResult<&Ref<Str>> {
    name.downcast().ok_or_else(|| type_error!("attribute name must be string, not '{}'", name.type_name()))
}

/// The `AttributeError` for a name that `object` lacks.
#[cold]
pub fn missing_attribute(object: &Value, name: &Ref<Str>) -> PyErr {
    let error = if let Some(class) = object.downcast::<Type>() {
        attribute_error!("type object '{}' has no attribute '{name}'", class.message_name())
    } else if let Some(module) = object.downcast::<Module>() {
        match module.dict.get_name(s!("__name__")).and_then(|name| name.into_ref::<Str>().ok()) {
            Some(module) => attribute_error!("module '{module}' has no attribute '{name}'"),
            None => attribute_error!("module has no attribute '{name}'"),
        }
    } else {
        attribute_error!("'{}' object has no attribute '{name}'", object.type_name())
    };
    error.with_member(exc::NAME, name).with_member(exc::OBJ, object)
}

fn or_missing(step: Step, object: &Value, name: &Ref<Str>) -> Step {
    step.and_then(|flow| if flow.is_exhausted() { Err(missing_attribute(object, name)) } else { Ok(flow) })
}

fn is_data_descriptor(attr: &Value) -> bool {
    match attr.kind() {
        Kind::Function => false,
        Kind::Native => attr.exact::<Native>().is_some_and(|native| native.def.role == Role::Getter),
        _ => attr.hooks().data_descriptor,
    }
}

/// Whether the class attribute is read in preference to the instance's own.
pub(crate) fn overrides_instance(attr: &Value) -> bool {
    is_data_descriptor(attr) && (attr.kind() == Kind::Native || attr.hooks().descriptor)
}

/// Whether calling `attr` with an instance first does what binding it to the instance would.
#[inline]
pub(crate) fn is_plain_method(attr: &Value) -> bool {
    attr.kind() == Kind::Function
        || attr.exact::<Native>().is_some_and(|native| native.def.role == Role::Method && native.receiver.is_none())
}

impl Vm {
    /// `object.name`
    pub fn get_attr(&mut self, object: &Value, name: &Ref<Str>) -> PyResult<Value> {
        let step = self.start_get_attr(object, name);
        self.finish(step)
    }

    /// The pausable form of [`Self::get_attr`].
    pub fn start_get_attr(&mut self, object: &Value, name: &Ref<Str>) -> Step {
        or_missing(self.start_lookup(object, name), object, name)
    }

    /// As [`Self::start_get_attr`], once the cache has failed to tell.
    pub(crate) fn start_uncached_attr(&mut self, object: &Value, name: &Ref<Str>) -> Step {
        or_missing(self.start_by_hooks(object, name), object, name)
    }

    /// As [`Self::start_get_attr`], for an attribute that neither the object nor its class has.
    pub(crate) fn start_absent_attr(&mut self, object: &Value, name: &Ref<Str>) -> Step {
        let step = self.start_special(object, s!("__getattr__"), std::slice::from_ref(name.as_value()));
        step.unwrap_or_else(|| Err(missing_attribute(object, name)))
    }

    /// `object.name`, or `None` in place of an `AttributeError`.
    pub fn find_attr(&mut self, object: &Value, name: &Ref<Str>) -> PyResult<Option<Value>> {
        let step = self.start_find_attr(object, name);
        self.finish_flow(step).map(Flow::item)
    }

    /// Exhausted if there is no such attribute.
    pub fn start_find_attr(&mut self, object: &Value, name: &Ref<Str>) -> Step {
        let step = self.start_lookup(object, name);
        self.then(step, IgnoreMissing)
    }

    /// Exhausted if the attribute is plainly absent; descriptors and hooks raise instead.
    fn start_lookup(&mut self, object: &Value, name: &Ref<Str>) -> Step {
        self.plain_attr(object, name).map_or_else(|| self.start_by_hooks(object, name), Ok)
    }

    fn start_by_hooks(&mut self, object: &Value, name: &Ref<Str>) -> Step {
        let class = object.class();
        let hooks = class.hooks();
        let step = match hooks.getter {
            Getter::Object => self.start_object_attr(object, &class, name),
            Getter::Type => self.start_class_attr(object, &class, name),
            Getter::Module => self.start_module_attr(object, &class, name),
            Getter::Custom => {
                self.start_special(object, s!("__getattribute__"), &[name.into()]).unwrap_or(Ok(Flow::exhausted()))
            }
        };
        if hooks.fallback_getter {
            self.then(step, Fallback { object: object.clone(), name: name.clone() })
        } else {
            step
        }
    }

    /// `object.__getattribute__(object, name)`, exhausted if there is no such attribute.
    pub(crate) fn start_object_attr(&mut self, object: &Value, class: &Ref<Type>, name: &Ref<Str>) -> Step {
        let attr = class.lookup(name);
        if !attr.as_ref().is_some_and(overrides_instance)
            && let Some(own) = object.instance_attr(name)
        {
            return Ok(Flow::ready(own));
        }
        attr.map_or(Ok(Flow::exhausted()), |attr| self.start_descriptor_get(attr, Some(object), class))
    }

    fn start_class_attr(&mut self, object: &Value, metaclass: &Ref<Type>, name: &Ref<Str>) -> Step {
        let meta_attr = metaclass.lookup(name);
        if !meta_attr.as_ref().is_some_and(overrides_instance)
            && let Some(class) = object.downcast::<Type>()
            && let Some(attr) = class.lookup(name)
        {
            return self.start_descriptor_get(attr, None, class);
        }
        meta_attr.map_or(Ok(Flow::exhausted()), |attr| self.start_descriptor_get(attr, Some(object), metaclass))
    }

    fn start_module_attr(&mut self, object: &Value, class: &Ref<Type>, name: &Ref<Str>) -> Step {
        let (attr, module) = (class.lookup(name), object.downcast::<Module>());
        if !attr.as_ref().is_some_and(overrides_instance)
            && let Some(module) = module
            && let Some(own) = module.get(self, name)?
        {
            return Ok(Flow::ready(own));
        }
        match (attr, module.map(|module| module.get(self, s!("__getattr__"))).transpose()?.flatten()) {
            (Some(attr), _) => self.start_descriptor_get(attr, Some(object), class),
            (None, Some(fallback)) => self.start_call(&fallback, &[name.into()]),
            (None, None) => Ok(Flow::exhausted()),
        }
    }

    /// What a class attribute gives when it is read through `instance`, or through `owner` itself.
    pub fn start_descriptor_get(&mut self, attr: Value, instance: Option<&Value>, owner: &Ref<Type>) -> Step {
        if attr.kind() == Kind::Function {
            return Ok(Flow::ready(instance.map_or_else(|| attr.clone(), |it| Method::bind(attr.clone(), it.clone()))));
        }
        if let Some(native) = attr.exact::<Native>() {
            let def = native.def;
            return match (def.role, instance) {
                _ if native.receiver.is_some() => Ok(Flow::ready(attr)),
                (Role::Method, Some(instance)) => Native::bound(def, instance.clone()).map(Flow::ready),
                (Role::ClassMethod, _) => Native::bound(def, owner.into()).map(Flow::ready),
                (Role::Getter, Some(instance)) => self.start_call(&attr, std::slice::from_ref(instance)),
                (Role::Constant, _) => self.constant(native).map(Flow::ready),
                _ => Ok(Flow::ready(attr)),
            };
        }
        if let Some(instance) = instance {
            if let Some(getter) = attr.exact::<Property>().and_then(|property| property.getter.get()) {
                return self.start_call(&getter, std::slice::from_ref(instance));
            }
            if let Some(member) = attr.exact::<MemberDescriptor>() {
                return member.get(instance).map(Flow::ready);
            }
        }
        let class = attr.class();
        match attr.downcast::<Wrapper>().map(|wrapper| wrapper.function.get()) {
            Some(function) if class.is(&STATIC_METHOD) => return Ok(Flow::ready(function)),
            Some(function) if class.is(&CLASS_METHOD) => return Ok(Flow::ready(Method::bind(function, owner.into()))),
            _ => {}
        }
        match class.hooks().descriptor.then(|| self.lookup_in(&class, s!("__get__"))).flatten() {
            Some(get) => self.start_call(&get, &[attr, instance.into(), owner.into()]),
            None => Ok(Flow::ready(attr)),
        }
    }

    /// Sets, or with `None` deletes, through a data descriptor.
    pub(crate) fn start_descriptor_set(&mut self, attr: &Value, object: &Value, value: Option<Value>) -> Step {
        if let Some(member) = attr.exact::<MemberDescriptor>() {
            return member.set(object, value).map(Flow::ready);
        }
        let setter = attr.exact::<Property>().and_then(|property| property.setter.get()).filter(|_| value.is_some());
        let (name, args) =
            (if value.is_some() { s!("__set__") } else { s!("__delete__") }, 1 + usize::from(value.is_some()));
        let args = &[object.clone(), value.unwrap_or_default()][..args];
        if let Some(native) = attr.exact::<Native>() {
            let (name, owner) = (native.def.name, native.def.owner.name());
            let setter = native
                .def
                .setter
                .ok_or_else(|| attribute_error!("attribute '{name}' of '{owner}' objects is not writable"))?;
            return self.start_call(setter.as_value(), args);
        }
        match setter {
            Some(setter) => self.start_call(&setter, args),
            None => {
                self.start_special(attr, name, args).unwrap_or_else(|| Err(PyErr::new(&exc::ATTRIBUTE_ERROR, name)))
            }
        }
    }

    /// `object.name = value`
    pub fn set_attr(&mut self, object: &Value, name: &Ref<Str>, value: impl Into<Value>) -> PyResult<()> {
        let step = self.start_set_attr(object, name, Some(value.into()));
        self.finish(step).map(drop)
    }

    /// Sets, or with `None` deletes.
    pub fn start_set_attr(&mut self, object: &Value, name: &Ref<Str>, value: Option<Value>) -> Step {
        let step = match value {
            Some(_) if object.hooks().plain_setter => return self.start_object_set_attr(object, name, value),
            Some(value) => self.start_special(object, s!("__setattr__"), &[name.into(), value]),
            None => self.start_special(object, s!("__delattr__"), &[name.into()]),
        };
        step.unwrap_or_else(|| Err(missing_attribute(object, name)))
    }

    /// `object.__setattr__`, or with `None` `object.__delattr__`.
    pub fn start_object_set_attr(&mut self, object: &Value, name: &Ref<Str>, value: Option<Value>) -> Step {
        let value = match value.map(|value| self.store_in_field(object, name, value)) {
            Some(None) => return Ok(Flow::ready(())),
            refused => refused.flatten(),
        };
        let class = object.class();
        let attr = class.lookup(name);
        if let Some(attr) = attr.as_ref().filter(|attr| is_data_descriptor(attr)) {
            return self.start_descriptor_set(attr, object, value);
        }
        let (own_class, module) = (object.downcast::<Type>(), object.downcast::<Module>());
        let done = match (value, own_class, module) {
            (Some(value), Some(class), _) => class.set(name, value).map(|()| true)?,
            (Some(value), _, Some(module)) => module.dict.set_name(name, value).map(|()| true)?,
            (Some(value), ..) => object.set_instance_attr(name, value)?,
            (None, Some(class), _) => class.remove(name)?.is_some(),
            (None, _, Some(module)) => module.full_dict(self)?.table_mut().remove_name(name).is_some(),
            (None, ..) => object.remove_instance_attr(name).is_some(),
        };
        let class_name = || class.message_name();
        match attr {
            _ if done => Ok(Flow::ready(())),
            _ if class.has_dict() || own_class.is_some() || module.is_some() => Err(missing_attribute(object, name)),
            Some(_) => Err(attribute_error!("'{}' object attribute '{name}' is read-only", class_name())),
            None if !class.hooks().plain_setter => Err(missing_attribute(object, name)),
            None => {
                let problem = "and no __dict__ for setting new attributes";
                let error = attribute_error!("'{}' object has no attribute '{name}' {problem}", class_name());
                Err(error.with_member(exc::NAME, name).with_member(exc::OBJ, object))
            }
        }
    }

    /// A method that can be called with `object` first, sparing the bound method.
    pub(crate) fn plain_method(object: &Value, name: &Ref<Str>) -> Option<Value> {
        let class = object.class();
        let method = class.lookup(name).filter(is_plain_method)?;
        (class.hooks().getter == Getter::Object && object.instance_attr(name).is_none()).then_some(method)
    }
}

impl MemberDescriptor {
    fn check(&self, instance: &Value) -> PyResult<usize> {
        if instance.is_instance(&self.owner) {
            return Ok(self.index.into());
        }
        let (name, owner, given) = (&self.name, self.owner.message_name(), instance.type_name());
        Err(type_error!("descriptor '{name}' for '{owner}' objects doesn't apply to a '{given}' object"))
    }

    /// The slot's value in `instance`, or the `AttributeError` of one that is unset.
    pub fn get(&self, instance: &Value) -> PyResult<Value> {
        instance.member(self.check(instance)?).ok_or_else(|| missing_attribute(instance, &self.name))
    }

    /// Sets, or with `None` deletes.
    pub fn set(&self, instance: &Value, value: Option<Value>) -> PyResult<()> {
        let deleting = value.is_none();
        let old = instance.set_member(self.check(instance)?, value);
        if deleting && old.is_none() { Err(PyErr::new(&exc::ATTRIBUTE_ERROR, &self.name)) } else { Ok(()) }
    }
}

#[derive(State)]
struct IgnoreMissing;

resumable!(IgnoreMissing, "ignore_missing_attribute");

impl Sequel for IgnoreMissing {
    #[inline]
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        outcome.or_else(|error| if error.is(&exc::ATTRIBUTE_ERROR) { Ok(Flow::exhausted()) } else { Err(error) })
    }
}

/// Asks `__getattr__` for what `__getattribute__` did not find.
#[derive(State)]
struct Fallback {
    object: Value,
    name: Ref<Str>,
}

resumable!(Fallback, "getattr_fallback");

impl Sequel for Fallback {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let flow = IgnoreMissing.resume(vm, outcome)?;
        if flow.is_exhausted() { vm.start_absent_attr(&self.object, &self.name) } else { Ok(flow) }
    }
}

/// `object.__setattr__` must not get around the one of a class.
fn refuse_classes(this: &Value, method: &str) -> PyResult<()> {
    this.downcast::<Type>()
        .map_or(Ok(()), |_| Err(type_error!("can't apply this {method} to {} object", this.type_name())))
}

#[members(OBJECT)]
impl ObjectAttributes {
    fn __getattribute__(vm: &mut Vm, this: &Value, name: &Value) -> Step {
        let name = attribute_name(name)?;
        or_missing(vm.start_object_attr(this, &this.class(), name), this, name)
    }

    fn __setattr__(vm: &mut Vm, this: &Value, name: &Value, value: Value) -> Step {
        refuse_classes(this, "__setattr__")?;
        vm.start_object_set_attr(this, attribute_name(name)?, Some(value))
    }

    fn __delattr__(vm: &mut Vm, this: &Value, name: &Value) -> Step {
        refuse_classes(this, "__delattr__")?;
        vm.start_object_set_attr(this, attribute_name(name)?, None)
    }
}

#[members(TYPE)]
impl ClassAttributes {
    fn __getattribute__(vm: &mut Vm, this: &Value, name: &Value) -> Step {
        let name = attribute_name(name)?;
        or_missing(vm.start_class_attr(this, &this.class(), name), this, name)
    }

    #[alias("__delattr__")]
    fn __setattr__(vm: &mut Vm, this: &Ref<Type>, name: &Value, value: Given<Value>) -> Step {
        let name = attribute_name(name)?;
        this.mutable(name)?;
        vm.start_object_set_attr(this.as_value(), name, value.0)
    }
}

#[members(MODULE)]
impl ModuleAttributes {
    fn __getattribute__(vm: &mut Vm, this: &Value, name: &Value) -> Step {
        let name = attribute_name(name)?;
        or_missing(vm.start_module_attr(this, &this.class(), name), this, name)
    }
}

//! What stands in the sandbox for an object, a class or a module of the host.

use montane_types::{Kind, ObjectId, OsFunction};

use super::calls::{self, HostFunction};
use super::records::Shape;
use super::{Boundary, empty_subclass, stand_in};
use crate::builtins::bytes::Bytes;
use crate::builtins::class::TYPE;
use crate::builtins::object::OBJECT;
use crate::ops::{attribute_name, missing_attribute};
use crate::prelude::*;

/// What the host has shown of an instance or a class. The stand-in for a class keeps one in its namespace.
#[derive(State)]
struct HostObject {
    #[state(serde)]
    id: ObjectId,
    attributes: Ref<Dict>,
    methods: Ref<Tuple>,
    is_dataclass: bool,
    /// False for a copy of an instance of some sandbox, of which the host knows nothing more.
    lives_on_host: bool,
}

class!(HOST_OBJECT: HostObject = ClassDef::new("host_object").hidden().weak());
class!(HOST_TYPE(TYPE): Type = ClassDef::new("host_type").hidden().weak());

fn shown_of(class: &Ref<Type>) -> Option<Ref<HostObject>> {
    class.own(s!(".shown"))?.into_ref().ok()
}

impl HostObject {
    fn start_attr(&self, vm: &mut Vm, this: &Value, name: &Ref<Str>) -> Step {
        if let Some(value) = self.attributes.get_name(name) {
            return Ok(Flow::ready(value));
        }
        if self.methods.iter().filter_map(Value::downcast::<Str>).any(|method| method.equals(name)) {
            return Ok(Flow::ready(HostFunction::new(name, Some(self.id))));
        }
        // The interpreter and the library probe for special names, and those are never the host's to answer.
        if !self.lives_on_host || name.as_bytes().starts_with(b"__") {
            return Err(missing_attribute(this, name));
        }
        calls::start_lookup(vm, name, Some((this, self.id)))
    }

    /// The values by which it compares, if not by identity.
    fn compared_fields(&self) -> Option<Vec<Value>> {
        let values = || self.attributes.table().iter().map(|(_, value)| value.clone()).collect();
        (self.is_dataclass && !self.attributes.is_empty()).then(values)
    }

    fn names(&self) -> Vec<Value> {
        self.attributes.table().iter().map(|(name, _)| name).chain(self.methods.iter()).cloned().collect()
    }
}

fn read_only(name: &Value) -> PyResult<()> {
    Err(attribute_error!("cannot change attribute '{}' of a host object", attribute_name(name)?))
}

#[members(HOST_OBJECT)]
impl HostObjectMethods {
    fn __getattr__(vm: &mut Vm, this: &Ref<HostObject>, name: &Ref<Str>) -> Step {
        let of_class = || shown_of(&this.as_value().class())?.attributes.get_name(name);
        match this.attributes.get_name(name).or_else(of_class) {
            Some(value) => Ok(Flow::ready(value)),
            None => this.start_attr(vm, this.as_value(), name),
        }
    }

    fn __setattr__(this: &Value, name: &Value, _value: &Value) -> PyResult<()> {
        _ = this;
        read_only(name)
    }

    fn __delattr__(this: &Value, name: &Value) -> PyResult<()> {
        _ = this;
        read_only(name)
    }

    #[getter]
    fn __dict__(this: &Ref<HostObject>) -> PyResult<Ref<Dict>> {
        this.attributes.table().try_clone().map(Dict::from_table)
    }

    fn __dir__(this: &Ref<HostObject>) -> Vec<Value> {
        this.names()
    }

    fn __repr__(vm: &mut Vm, this: &Ref<HostObject>) -> PyResult<String> {
        let name = this.as_value().class().name();
        if !this.is_dataclass {
            return Ok(format!("<{name} object>"));
        }
        let fields: Vec<_> =
            this.attributes.table().iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let show = |vm: &mut Vm| {
            let mut text = Vec::new();
            for (index, (name, value)) in fields.iter().enumerate() {
                text.add_all(
                    format!("{}{}={}", if index > 0 { ", " } else { "" }, vm.str(name)?, vm.repr(value)?).as_bytes(),
                )?;
            }
            Ok(format!("{name}({})", String::from_utf8_lossy(&text)))
        };
        Ok(vm.unless_cyclic(this.as_value(), show)?.unwrap_or_else(|| "...".to_owned()))
    }

    fn __eq__(vm: &mut Vm, this: &Ref<HostObject>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.downcast::<HostObject>().filter(|_| other.has_class(&this.as_value().class())) else {
            return Ok(Value::not_implemented());
        };
        if this.compared_fields().is_none() && other.compared_fields().is_none() {
            return Ok((this.id == other.id).into());
        }
        vm.eq(this.attributes.as_value(), other.attributes.as_value()).map(Value::from)
    }

    fn __hash__(vm: &mut Vm, this: &Ref<HostObject>) -> PyResult<i64> {
        match this.compared_fields() {
            Some(fields) => vm.hash(Tuple::from_items(fields)?.as_value()),
            None => vm.hash(Bytes::new(&this.id)?.as_value()),
        }
    }
}

#[members(HOST_TYPE)]
impl HostTypeMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Value> {
        _ = cls;
        Err(type_error!("a class of the host cannot be subclassed"))
    }

    fn __call__(vm: &mut Vm, this: &Ref<Type>, args: Args<'_>) -> Step {
        match shown_of(this) {
            Some(shown) => calls::start_host_call(vm, s!("__call__"), Some(shown.id), args),
            None => Err(type_error!("cannot create '{}' instances", this.name())),
        }
    }

    fn __getattr__(vm: &mut Vm, this: &Ref<Type>, name: &Ref<Str>) -> Step {
        shown_of(this).ok_or_else(|| missing_attribute(this.as_value(), name))?.start_attr(vm, this.as_value(), name)
    }

    fn __setattr__(this: &Value, name: &Value, _value: &Value) -> PyResult<()> {
        _ = this;
        read_only(name)
    }

    fn __delattr__(this: &Value, name: &Value) -> PyResult<()> {
        _ = this;
        read_only(name)
    }

    #[getter]
    fn __doc__(vm: &mut Vm, this: &Value) -> Step {
        start_describing(vm, s!("doc"), this)
    }

    #[getter]
    fn __signature__(vm: &mut Vm, this: &Value) -> Step {
        start_describing(vm, s!("signature"), this)
    }

    fn __dir__(this: &Ref<Type>) -> Vec<Value> {
        shown_of(this).map(|shown| shown.names()).unwrap_or_default()
    }
}

#[members(crate::builtins::runtime::RUNTIME)]
impl Hints {
    /// The annotations of a function or a class of the host, as text. `None` for anything else.
    /// Raises `StopIteration` if the host declines.
    fn host_type_hints(vm: &mut Vm, value: &Value) -> Step {
        start_asking_about(vm, OsFunction::TypeHints, value)
    }

    /// As `host_type_hints`, for its docstring and parameters.
    fn host_description(vm: &mut Vm, value: &Value) -> Step {
        start_asking_about(vm, OsFunction::Describe, value)
    }

    /// The names of the methods of an object or a class of the host. `None` for anything else.
    fn host_methods(value: &Value) -> Option<Ref<Tuple>> {
        let shown = value.downcast::<HostObject>().cloned().or_else(|| shown_of(value.downcast()?))?;
        Some(shown.methods.clone())
    }
}

fn start_asking_about(vm: &mut Vm, question: OsFunction, value: &Value) -> Step {
    let (kind, name, object) = if let Some(function) = value.downcast::<HostFunction>() {
        (s!("function"), function.name.clone(), function.owner)
    } else if let Some((class, shown)) = value.downcast::<Type>().and_then(|class| Some((class, shown_of(class)?))) {
        (s!("class"), class.name(), Some(shown.id))
    } else {
        return Ok(Flow::ready(Value::none()));
    };
    vm.start_os_call_about(object, question, Args::new(&[kind.into(), name.into()]))
}

/// The `doc` or the `signature` of a function or a class of the host.
pub(super) fn start_describing(vm: &mut Vm, part: &Ref<Str>, value: &Value) -> Step {
    let describe = vm.import_attr("_host_descriptions", part)?;
    vm.start_call(&describe, std::slice::from_ref(value))
}

fn id_value(id: ObjectId) -> PyResult<Value> {
    Bytes::new(&id).map(Value::from)
}

pub(super) fn export(vm: &mut Vm, value: &Value) -> PyResult<Option<Shape>> {
    let (kind, fields) = if let Some(function) = value.downcast::<HostFunction>() {
        (Kind::HostFunction, vec![function.name.to_value(), function.owner.map(id_value).transpose()?.into()])
    } else if let Some(object) = value.downcast::<HostObject>() {
        let (id, class, attributes) = (id_value(object.id)?, value.class(), object.attributes.to_value());
        match object.lives_on_host {
            true => (Kind::HostInstance, vec![id, class.into(), attributes, Tuple::empty().into()]),
            false => (Kind::Instance, vec![id, class.name().into(), object.is_dataclass.into(), attributes]),
        }
    } else if let Some((class, shown)) = value.downcast::<Type>().and_then(|class| Some((class, shown_of(class)?))) {
        let (id, attributes) = (id_value(shown.id)?, shown.attributes.to_value());
        (Kind::HostClass, vec![id, class.name().into(), shown.is_dataclass.into(), attributes, Tuple::empty().into()])
    } else if let Some(id) = module_id(vm, value)? {
        (Kind::HostModule, vec![id, Dict::empty().into()])
    } else {
        return Ok(None);
    };
    Ok(Some(Shape::Record(kind, fields)))
}

fn module_id(vm: &mut Vm, value: &Value) -> PyResult<Option<Value>> {
    let boundary = value.exact::<Module>().and_then(|_| vm.existing_state::<Boundary>());
    boundary.map_or(Ok(None), |boundary| boundary.module_ids.get(vm, value))
}

fn stand_in_class(vm: &mut Vm, key: Ref<Tuple>, name: &Ref<Str>) -> PyResult<Option<Ref<Type>>> {
    Ok(stand_in(vm, key, |_| empty_subclass(&HOST_TYPE, name, &HOST_OBJECT).map(Value::from))?.into_ref().ok())
}

/// Makes `dataclasses.fields` and `asdict` see every attribute that an instance of the class has shown.
fn declare_fields(vm: &mut Vm, class: &Ref<Type>, attributes: &Dict) -> PyResult<()> {
    let declared = class.own(s!("__dataclass_fields__")).and_then(|fields| fields.into_ref::<Dict>().ok());
    let is_declared =
        |name: &Value| declared.as_ref().zip(name.exact()).is_some_and(|(d, name)| d.get_name(name).is_some());
    if attributes.table().iter().all(|(name, _)| is_declared(name)) {
        return Ok(());
    }
    let (annotations, model) = (Dict::empty(), empty_subclass(&TYPE, &class.name(), &OBJECT)?);
    for names in declared.as_deref().into_iter().chain([attributes]) {
        names.table().iter().try_for_each(|(name, _)| annotations.set_name(attribute_name(name)?, s!("object")))?;
    }
    vm.set_attr(model.as_value(), s!("__annotations__"), annotations)?;
    let decorator = vm.import_attr("dataclasses", s!("dataclass"))?;
    let (args, without) = ([model.to_value(), false.into(), false.into()], [s!("init").clone(), s!("repr").clone()]);
    vm.call_with(&decorator, Args::with_keywords(&args, &without))?;
    class.set(s!("__dataclass_fields__"), vm.get_attr(model.as_value(), s!("__dataclass_fields__"))?)
}

fn instance(vm: &mut Vm, class: &Ref<Type>, object: HostObject) -> PyResult<Value> {
    if object.is_dataclass {
        declare_fields(vm, class, &object.attributes)?;
    }
    Ref::with_class(class, object).map(Value::from)
}

/// `None` if the fields are not those of `kind`.
pub(super) fn import(vm: &mut Vm, kind: Kind, fields: &[Value]) -> PyResult<Option<Value>> {
    let object_id = |id: &Value| ObjectId::try_from(&id.downcast::<Bytes>()?[..]).ok();
    let shown = |id: &Value, attributes: &Value, methods: &Value, is_dataclass| {
        let (attributes, methods) = (attributes.exact::<Dict>()?.clone(), methods.exact::<Tuple>()?.clone());
        Some(HostObject {
            id: object_id(id)?,
            attributes,
            methods,
            is_dataclass,
            lives_on_host: kind != Kind::Instance,
        })
    };
    Ok(Some(match (kind, fields) {
        (Kind::HostFunction, [name, owner]) if let Some(name) = name.exact() => {
            HostFunction::new(name, object_id(owner)).into()
        }
        (Kind::HostInstance, [id, class, attributes, methods])
            if let Some(class) = class.downcast::<Type>()
                && let Some(object) =
                    shown_of(class).and_then(|of| shown(id, attributes, methods, of.is_dataclass)) =>
        {
            instance(vm, class, object)?
        }
        (Kind::Instance, [id, name, is_dataclass, attributes])
            if let Some(object) =
                shown(id, attributes, Tuple::empty().as_value(), is_dataclass.as_bool() == Some(true))
                && let Some(name) = name.exact()
                && let Some(class) = stand_in_class(vm, tuple!["instance", name], name)? =>
        {
            instance(vm, &class, object)?
        }
        (Kind::HostClass, [id, name, is_dataclass, attributes, methods])
            if let Some(object) = shown(id, attributes, methods, is_dataclass.as_bool() == Some(true))
                && let Some(name) = name.exact()
                && let Some(class) = stand_in_class(vm, tuple!["class", id], name)? =>
        {
            // An instance brings its class along with nothing shown, which takes nothing away.
            if !object.names().is_empty() || shown_of(&class).is_none() {
                class.set(s!(".shown"), Ref::new(object).into())?;
            }
            class.into()
        }
        (Kind::HostModule, [id, attributes]) if let Some(attributes) = attributes.exact::<Dict>() => {
            stand_in(vm, tuple!["module", id], |vm| {
                let module = Module::named(unnamed())?;
                module.dict.merge(vm, attributes)?;
                vm.state::<Boundary>().module_ids.set(vm, module.as_value(), id.clone()).map(|()| module.into())
            })?
        }
        _ => return Ok(None),
    }))
}

/// Gives a host module the name under which it is first imported. Any other module is left alone.
pub fn name_host_module(module: &Value, name: &Ref<Str>) -> PyResult<()> {
    let is_unnamed = |module: &&Ref<Module>| {
        module
            .dict
            .get_name(s!("__name__"))
            .is_some_and(|old| old.exact::<Str>().is_some_and(|old| old.equals(unnamed())))
    };
    module.exact().filter(is_unnamed).map_or(Ok(()), |module| module.dict.set_name(s!("__name__"), name))
}

fn unnamed() -> &'static Ref<Str> {
    s!("<host>")
}

//! `object`, and the builtins that work on any object. Its attribute access is in `ops::attr`.

mod inspect;
mod reduce;

pub use inspect::sorted_names;
pub use reduce::state_of;

use super::class::sorted_abstract_methods;
use crate::native::Native;
use crate::object::Traits;
use crate::prelude::*;

/// The empty payload of `object`, and of classes that keep everything in members or a `__dict__`.
#[derive(State)]
pub struct Object;

const OBJECT_DEF: ClassDef = ClassDef::new("object").subclassable().doc("The base class of the class hierarchy.");
class!(@class #[doc = "The class `object`."] pub OBJECT, None, Object, OBJECT_DEF);
class!(@payload OBJECT, Object, OBJECT_DEF, of);

class!(
    /// Owns the descriptor that a class gets when it gives its instances a `__dict__`.
    pub INSTANCE(OBJECT): Object = ClassDef::new("instance").lends_members()
);
class!(
    /// The same, for `__weakref__`.
    pub WEAK_INSTANCE(OBJECT): Object = ClassDef::new("weak_instance").lends_members()
);

/// Whether `class` leaves the method to `object`.
pub fn inherits(class: &Type, name: &Ref<Str>) -> bool {
    class.lookup(name).is_some_and(|method| Native::is_member(&method, &OBJECT, name.as_str().unwrap_or_default()))
}

/// The class's qualified name, after its module unless that is `builtins`.
pub fn dotted_name(class: &Type) -> String {
    match class.module().and_then(|module| module.into_ref::<Str>().ok()) {
        Some(module) if *module != *"builtins" => format!("{module}.{}", class.qualname()),
        _ => class.message_name(),
    }
}

#[cold]
fn abstract_error(vm: &mut Vm, class: &Ref<Type>) -> PyResult<PyErr> {
    let names = sorted_abstract_methods(vm, class)?;
    Ok(type_error!(
        "Can't instantiate abstract class {} without an implementation for abstract method{} '{}'",
        class.message_name(),
        crate::native::plural(names.len()),
        names.join("', '")
    ))
}

#[members(OBJECT)]
impl ObjectMethods {
    /// Create and return a new object.  See help(type) for accurate signature.
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Object>> {
        if !args.values().is_empty() {
            if !inherits(cls, s!("__new__")) {
                return Err(type_error!("object.__new__() takes exactly one argument (the type to instantiate)"));
            }
            if inherits(cls, s!("__init__")) {
                return Err(type_error!("{}() takes no arguments", cls.message_name()));
            }
        }
        if cls.traits().has(Traits::ABSTRACT) {
            return Err(abstract_error(vm, cls)?);
        }
        if cls.heap().is_none() && !cls.is(&OBJECT) {
            return Err(type_error!("object.__new__({0}) is not safe, use {0}.__new__()", cls.message_name()));
        }
        Ref::with_class(cls, Object)
    }

    /// Initialize self.  See help(type(self)) for accurate signature.
    fn __init__(this: &Value, args: Args<'_>) -> PyResult<()> {
        const ONE_ARGUMENT: &str = "__init__() takes exactly one argument (the instance to initialize)";
        let class = this.class();
        match () {
            () if args.values().is_empty() => Ok(()),
            () if !inherits(&class, s!("__init__")) => Err(type_error!("object.{ONE_ARGUMENT}")),
            () if inherits(&class, s!("__new__")) => Err(type_error!("{}.{ONE_ARGUMENT}", class.message_name())),
            () => Ok(()),
        }
    }

    #[getter]
    fn __class__(this: &Value) -> Ref<Type> {
        this.class()
    }

    #[setter]
    fn set___class__(this: &Value, class: Given<&Value>) -> PyResult<()> {
        let class = class.0.ok_or_else(|| type_error!("can't delete __class__ attribute"))?;
        let not_class = || type_error!("__class__ must be set to a class, not '{}' object", class.type_name());
        let (new, old) = (class.downcast::<Type>().ok_or_else(not_class)?, this.class());
        if this.set_class(new) {
            this.set_needs_finalizing(new.hooks().finalizer);
            Ok(())
        } else if new.heap().is_none() || old.heap().is_none() {
            Err(type_error!("__class__ assignment only supported for mutable types or ModuleType subclasses"))
        } else {
            let (new, old) = (new.message_name(), old.message_name());
            Err(type_error!("__class__ assignment: '{new}' object layout differs from '{old}'"))
        }
    }

    #[constant]
    fn __doc__() {}

    /// Return self==value.
    fn __eq__(this: &Value, value: &Value) -> Value {
        if this.is(value) { true.into() } else { Value::not_implemented() }
    }

    /// Return self!=value.
    fn __ne__(vm: &mut Vm, this: &Value, value: &Value) -> Step {
        let step = vm.start_special(this, s!("__eq__"), std::slice::from_ref(value));
        vm.then(step.unwrap_or(Ok(Flow::ready(Value::not_implemented()))), InvertEquality)
    }

    #[alias("__le__")]
    #[alias("__gt__")]
    #[alias("__ge__")]
    fn __lt__(_this: &Value, _value: &Value) -> Value {
        Value::not_implemented()
    }

    /// Return repr(self).
    fn __repr__(this: &Value) -> String {
        format!("<{} object at {:#x}>", dotted_name(&this.class()), this.id())
    }

    /// Return str(self).
    fn __str__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_repr(this)
    }

    /// Default object formatter.
    fn __format__(vm: &mut Vm, this: &Value, format_spec: &Ref<Str>) -> Step {
        if format_spec.is_empty() {
            return vm.start_str(this);
        }
        Err(type_error!("unsupported format string passed to {}.__format__", this.type_name()))
    }

    /// This method is called when a class is subclassed.
    fn __init_subclass__(cls: &Ref<Type>, args: Args<'_>) -> PyResult<()> {
        match args.values().len() {
            0 => Ok(()),
            _ if args.has_keywords() => {
                Err(type_error!("{}.__init_subclass__() takes no keyword arguments", cls.qualname()))
            }
            given => Err(type_error!("{}.__init_subclass__() takes no arguments ({given} given)", cls.qualname())),
        }
    }

    /// Abstract classes can override this to customize issubclass().
    fn __subclasshook__(_cls: &Value, _object: &Value) -> Value {
        Value::not_implemented()
    }

    /// Size of object in memory, in bytes.
    fn __sizeof__(this: &Value) -> usize {
        super::class::basic_size(&this.class())
    }
}

#[derive(State)]
struct InvertEquality;

resumable!(InvertEquality, "invert_equality");

impl Sequel for InvertEquality {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let equal = outcome?.value();
        Ok(if equal.is_not_implemented() { Flow::ready(equal) } else { Flow::ready(!vm.truth(&equal)?) })
    }
}

#[members(INSTANCE)]
impl InstanceAttributes {
    /// dictionary for instance variables
    #[getter]
    fn __dict__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Dict>> {
        match this.downcast::<Module>() {
            Some(module) => module.full_dict(vm),
            None => this.instance_dict().ok_or_else(|| attribute_error!("This object has no __dict__")),
        }
    }

    #[setter]
    fn set___dict__(this: &Value, dict: Given<Value>) -> PyResult<()> {
        let not_dict =
            |given: Value| type_error!("__dict__ must be set to a dictionary, not a '{}'", given.type_name());
        let dict = dict.0.map_or_else(|| Ok(Dict::empty()), |dict| dict.into_ref().map_err(not_dict))?;
        if this.set_instance_dict(dict) { Ok(()) } else { Err(attribute_error!("This object has no __dict__")) }
    }
}

#[members(WEAK_INSTANCE)]
impl WeakInstanceAttributes {
    /// list of weak references to the object
    #[getter]
    fn __weakref__(this: &Value) -> Option<Value> {
        crate::heap::Weak::all_to(this).into_iter().next()
    }
}

//! `dataclasses`. The methods of a dataclass are ordinary functions, assembled as bytecode rather than from source.

mod assemble;
mod convert;
mod field;
mod methods;
mod process;
mod slots;

use montane_vm::prelude::objects::Method;
use montane_vm::prelude::*;

use self::field::{Field, Role};

const LIBRARY: &str = "_library_dataclasses";

module!(DATACLASSES = ModuleDef::new("dataclasses").lazy(&[(LIBRARY, &["make_dataclass"])]));
class!(FROZEN_INSTANCE_ERROR(exc::ATTRIBUTE_ERROR): Exception = exc::exception("dataclasses.FrozenInstanceError").members(2));
class!(MISSING_TYPE(OBJECT): Object = ClassDef::new("dataclasses._MISSING_TYPE"));
class!(KW_ONLY_TYPE(OBJECT): Object = ClassDef::new("dataclasses._KW_ONLY_TYPE"));

/// A value that stands for something, and shows as that.
#[derive(State)]
struct Marker(String);

class!(MARKER: Marker = ClassDef::new("dataclasses._Marker"));

#[members(MARKER)]
impl MarkerMethods {
    fn __repr__(this: &Ref<Marker>) -> String {
        this.0.clone()
    }
}

/// An attribute of this module, whatever the program has assigned to it.
fn own(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Value> {
    DATACLASSES.resolve(vm, name).map(Option::unwrap_or_default)
}

/// The arguments of the decorator.
#[derive(Clone, Copy, State)]
struct Params {
    init: bool,
    repr: bool,
    eq: bool,
    order: bool,
    unsafe_hash: bool,
    frozen: bool,
    match_args: bool,
    kw_only: bool,
    slots: bool,
    weakref_slot: bool,
}

class!(PARAMS: Params = ClassDef::new("dataclasses._DataclassParams"));

macro_rules! params {
    ($($name:ident = $default:literal),*) => {
        #[members(PARAMS)]
        impl ParamsMethods {
            $(#[getter] fn $name(this: &Ref<Params>) -> bool { this.$name })*

            fn __repr__(this: &Ref<Params>) -> String {
                let shown = [$(format!("{}={}", stringify!($name), if this.$name { "True" } else { "False" })),*];
                format!("_DataclassParams({})", shown.join(","))
            }
        }

        #[members(DATACLASSES)]
        impl Decorator {
            /// Add dunder methods based on the fields defined in the class.
            #[allow(clippy::too_many_arguments)]
            fn dataclass(vm: &mut Vm, decorated: Option<&Ref<Type>>, $(#[keyword] #[default($default)] $name: bool),*) -> PyResult<Value> {
                let params = Ref::new(Params { $($name),* });
                match decorated {
                    Some(class) => Self::_process_class(vm, &params, class),
                    None => Ok(Method::bind(own(vm, s!("_process_class"))?, params.into())),
                }
            }

            fn _process_class(vm: &mut Vm, params: &Ref<Params>, class: &Ref<Type>) -> PyResult<Value> {
                process::process(vm, class, params).map(Value::from)
            }
        }
    };
}

params!(
    init = true,
    repr = true,
    eq = true,
    order = false,
    unsafe_hash = false,
    frozen = false,
    match_args = true,
    kw_only = false,
    slots = false,
    weakref_slot = false
);

/// Every entry of `__dataclass_fields__`, if the class has that.
fn all_fields(class: &Type) -> Option<Vec<Field>> {
    let fields = class.lookup(s!("__dataclass_fields__"))?.into_ref::<Dict>().ok()?;
    Some(fields.table().iter().filter_map(|(_, field)| Field::of(field)).collect())
}

/// The fields that instances have.
fn real_fields(class: &Type) -> Option<Vec<Field>> {
    let mut fields = all_fields(class)?;
    fields.retain(|field| field.role() == Role::Field);
    Some(fields)
}

fn class_of(class_or_instance: &Value) -> Ref<Type> {
    class_or_instance.downcast().cloned().unwrap_or_else(|| class_or_instance.class())
}

#[members(DATACLASSES)]
impl Functions {
    /// Return a tuple describing the fields of this dataclass.
    fn fields(vm: &mut Vm, #[named] class_or_instance: &Value) -> PyResult<Ref<Tuple>> {
        let wrong = || type_error!("must be called with a dataclass type or instance");
        let origin = class_or_instance.downcast::<objects::GenericAlias>().map(|alias| &alias.origin);
        let fields = real_fields(&class_of(origin.unwrap_or(class_or_instance))).ok_or_else(wrong)?;
        vm.charge_items(fields.len())?;
        Tuple::from_items(fields.into_iter().map(|field| field.0))
    }

    /// Returns True if obj is a dataclass or an instance of a dataclass.
    fn is_dataclass(#[named] obj: &Value) -> bool {
        class_of(obj).lookup(s!("__dataclass_fields__")).is_some()
    }

    #[constant]
    fn MISSING() -> PyResult<Ref<Object>> {
        Ref::with_class(&MISSING_TYPE, Object)
    }

    #[constant]
    fn KW_ONLY() -> PyResult<Ref<Object>> {
        Ref::with_class(&KW_ONLY_TYPE, Object)
    }

    #[constant]
    fn _HAS_DEFAULT_FACTORY() -> Ref<Marker> {
        Ref::new(Marker("<factory>".into()))
    }

    #[constant]
    fn _FIELD() -> Ref<Marker> {
        Ref::new(Marker("_FIELD".into()))
    }

    #[constant]
    fn _FIELD_CLASSVAR() -> Ref<Marker> {
        Ref::new(Marker("_FIELD_CLASSVAR".into()))
    }

    #[constant]
    fn _FIELD_INITVAR() -> Ref<Marker> {
        Ref::new(Marker("_FIELD_INITVAR".into()))
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        DATACLASSES.names().filter(|name| !name.starts_with('_')).collect()
    }
}

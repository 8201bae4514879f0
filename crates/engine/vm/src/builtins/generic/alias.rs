//! `types.GenericAlias`

use super::{Union, arguments_of, join, parameters_in, substitute, type_repr};
use crate::ops::{attribute_name, missing_attribute};
use crate::prelude::*;

/// The payload of a subscripted class, such as `list[int]`.
#[derive(State)]
pub struct GenericAlias {
    /// `__origin__`: the class.
    pub origin: Value,
    /// `__args__`: what is between the brackets.
    pub args: Ref<Tuple>,
    /// Written with a star, as in `*tuple[int]`.
    unpacked: bool,
}

class!(pub GENERIC_ALIAS: GenericAlias = ClassDef::new("types.GenericAlias").subclassable().weak());

/// The attributes that are not those of the origin.
const OWN: &[&str] = &[
    "__class__",
    "__origin__",
    "__args__",
    "__unpacked__",
    "__parameters__",
    "__typing_unpacked_tuple_args__",
    "__mro_entries__",
    "__reduce_ex__",
    "__reduce__",
];
const WITHHELD: &[&str] = &["__bases__", "__copy__", "__deepcopy__"];

impl GenericAlias {
    /// `origin[item]`
    pub fn of(origin: Value, item: &Value) -> Value {
        Ref::new(Self { origin, args: arguments_of(item), unpacked: false }).into()
    }

    fn with_star(&self, unpacked: bool) -> Ref<Self> {
        Ref::new(Self { origin: self.origin.clone(), args: self.args.clone(), unpacked })
    }
}

fn argument_repr(vm: &mut Vm, arg: &Value) -> PyResult<String> {
    let Some(items) = arg.exact::<List>().map(|list| list.items().clone()) else { return type_repr(vm, arg) };
    Ok(format!("[{}]", join(vm, &items, ", ", type_repr)?))
}

/// Tells a new instance which alias made it.
#[derive(State)]
struct MarkInstance(Value);

resumable!(MarkInstance, "mark_generic_instance");

impl Sequel for MarkInstance {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let instance = outcome?.value();
        match vm.set_attr(&instance, s!("__orig_class__"), self.0) {
            Err(error) if !error.is(&exc::ATTRIBUTE_ERROR) && !error.is(&exc::TYPE_ERROR) => Err(error),
            _ => Ok(Flow::ready(instance)),
        }
    }
}

#[members(GENERIC_ALIAS)]
impl AliasMethods {
    fn __new__(cls: &Ref<Type>, origin: Value, args: &Value) -> PyResult<Ref<GenericAlias>> {
        Ref::with_class(cls, GenericAlias { origin, args: arguments_of(args), unpacked: false })
    }

    fn __repr__(vm: &mut Vm, this: &Ref<GenericAlias>) -> PyResult<String> {
        let args = if this.args.is_empty() { "()".into() } else { join(vm, &this.args, ", ", argument_repr)? };
        Ok(format!("{}{}[{args}]", if this.unpacked { "*" } else { "" }, type_repr(vm, &this.origin)?))
    }

    fn __getattribute__(vm: &mut Vm, this: &Ref<GenericAlias>, name: &Value) -> Step {
        let name = attribute_name(name)?;
        if !OWN.iter().chain(WITHHELD).any(|own| **name == **own) {
            return vm.start_get_attr(&this.origin, name);
        }
        let flow = vm.start_object_attr(this.as_value(), &this.as_value().class(), name)?;
        if flow.is_exhausted() { Err(missing_attribute(this.as_value(), name)) } else { Ok(flow) }
    }

    fn __dir__(vm: &mut Vm, this: &Ref<GenericAlias>) -> PyResult<HeapVec<Value>> {
        let names = vm.call_special(&this.origin, s!("__dir__"), &[])?.unwrap_or_default();
        let mut names = vm.collect(&names)?;
        names.retain(|name| {
            !name.downcast::<Str>().is_some_and(|name| OWN.iter().chain(WITHHELD).any(|it| **name == **it))
        });
        names.extend(OWN.iter().map(|&name| Value::from(name)));
        Ok(names)
    }

    fn __call__(vm: &mut Vm, this: &Ref<GenericAlias>, args: Args<'_>) -> Step {
        let step = vm.start_call_with(&this.origin, args);
        vm.then(step, MarkInstance(this.into()))
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<GenericAlias>, item: &Value) -> PyResult<Ref<GenericAlias>> {
        let args = arguments_of(&substitute(vm, this.as_value(), &this.args, item)?);
        Ok(Ref::new(GenericAlias { origin: this.origin.clone(), args, unpacked: this.unpacked }))
    }

    fn __iter__(vm: &mut Vm, this: &Ref<GenericAlias>) -> Step {
        vm.start_iter(tuple![this.with_star(true)].as_value())
    }

    fn __eq__(vm: &mut Vm, this: &Ref<GenericAlias>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.downcast::<GenericAlias>() else { return Ok(Value::not_implemented()) };
        let alike = this.unpacked == other.unpacked && vm.eq(&this.origin, &other.origin)?;
        Ok((alike && vm.eq(this.args.as_value(), other.args.as_value())?).into())
    }

    fn __hash__(vm: &mut Vm, this: &Ref<GenericAlias>) -> PyResult<i64> {
        Ok(vm.hash(&this.origin)? ^ vm.hash(this.args.as_value())?)
    }

    fn __or__(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Value> {
        Union::of_operands(vm, this, other)
    }

    fn __ror__(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Value> {
        Union::of_operands(vm, other, this)
    }

    fn __mro_entries__(this: &Ref<GenericAlias>, _bases: &Value) -> Ref<Tuple> {
        tuple![&this.origin]
    }

    fn __instancecheck__(_this: &Value, _instance: &Value) -> PyResult<()> {
        Err(type_error!("isinstance() argument 2 cannot be a parameterized generic"))
    }

    fn __subclasscheck__(_this: &Value, _subclass: &Value) -> PyResult<()> {
        Err(type_error!("issubclass() argument 2 cannot be a parameterized generic"))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<GenericAlias>) -> PyResult<Value> {
        if this.unpacked {
            let next = crate::builtins::BUILTINS.resolve(vm, s!("next"))?;
            return Ok((next, (vm.iter(this.with_star(false).as_value())?,)).into());
        }
        Ok((this.as_value().class(), (&this.origin, &this.args)).into())
    }

    #[getter]
    fn __origin__(this: &Ref<GenericAlias>) -> Value {
        this.origin.clone()
    }

    #[getter]
    fn __args__(this: &Ref<GenericAlias>) -> Ref<Tuple> {
        this.args.clone()
    }

    #[getter]
    fn __unpacked__(this: &Ref<GenericAlias>) -> bool {
        this.unpacked
    }

    #[getter]
    fn __parameters__(vm: &mut Vm, this: &Ref<GenericAlias>) -> PyResult<Ref<Tuple>> {
        parameters_in(vm, &this.args)
    }

    #[getter]
    fn __typing_unpacked_tuple_args__(this: &Ref<GenericAlias>) -> Option<Ref<Tuple>> {
        (this.unpacked && this.origin.is(crate::builtins::tuple::TUPLE.as_value())).then(|| this.args.clone())
    }
}

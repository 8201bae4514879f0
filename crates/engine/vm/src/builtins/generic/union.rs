//! `typing.Union`, which `X | Y` makes.

use super::{GenericAlias, arguments_of, join, parameters_in, substitute, type_repr};
use crate::builtins::class::TYPE;
use crate::builtins::singletons::NONE_TYPE;
use crate::prelude::*;

/// The payload of `int | str` and its like.
#[derive(State)]
pub struct Union {
    /// `__args__`: the alternatives, without repeats.
    pub args: Ref<Tuple>,
}

class!(
    /// The class `typing.Union`.
    pub UNION: Union = ClassDef::new("typing.Union").weak().doc("Represent a union type\n\nE.g. for int | str")
);

fn is_plain_operand(value: &Value) -> bool {
    value.is_none()
        || value.downcast::<Type>().is_some()
        || value.downcast::<GenericAlias>().is_some()
        || value.exact::<Union>().is_some()
}

/// The argument as `typing` would have it. Its special forms cannot be among them until it is loaded.
fn checked(vm: &mut Vm, arg: &Value) -> PyResult<Value> {
    const LIBRARY: &str = "_library_typing";
    let is_literal = arg.downcast::<Str>().is_some() || arg.downcast::<Tuple>().is_some();
    if is_plain_operand(arg) || !(is_literal || vm.loaded_module(&Str::new(LIBRARY)).is_some()) {
        return Ok(arg.clone());
    }
    let check = vm.import_attr(LIBRARY, s!("_type_check"))?;
    vm.call(&check, &[arg.clone(), "Union[arg, ...]: each arg must be a type.".into()])
}

fn includes(vm: &mut Vm, members: &[Value], wanted: &Value) -> PyResult<bool> {
    vm.charge_items(members.len())?;
    let differ_plainly = |other: &Value| other.exact::<Type>().is_some() && wanted.exact::<Type>().is_some();
    members.iter().try_fold(false, |found, other| {
        Ok(found || other.is(wanted) || (!differ_plainly(other) && vm.eq(other, wanted)?))
    })
}

impl Union {
    /// `Union[*args]`: the one type itself, if there are no others.
    pub fn of(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
        let mut members = Vec::new();
        for arg in args {
            let arg = if arg.is_none() { NONE_TYPE.to_value() } else { checked(vm, arg)? };
            for member in arg.exact::<Self>().map_or(std::slice::from_ref(&arg), |union| &union.args) {
                if !includes(vm, &members, member)? {
                    members.add(member.clone())?;
                }
            }
        }
        match &members[..] {
            [] => Err(type_error!("Cannot take a Union of no types.")),
            [only] => Ok(only.clone()),
            _ => Ok(Ref::new(Self { args: Tuple::from_items(members)? }).into()),
        }
    }

    /// `left | right`
    pub(super) fn of_operands(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<Value> {
        if !is_plain_operand(left) || !is_plain_operand(right) {
            return Ok(Value::not_implemented());
        }
        Self::of(vm, &[left.clone(), right.clone()])
    }
}

#[members(TYPE)]
impl ClassUnions {
    fn __or__(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Value> {
        Union::of_operands(vm, this, other)
    }

    fn __ror__(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Value> {
        Union::of_operands(vm, other, this)
    }
}

#[members(UNION)]
impl UnionMethods {
    fn __class_getitem__(vm: &mut Vm, _cls: &Value, item: &Value) -> PyResult<Value> {
        Union::of(vm, &arguments_of(item))
    }

    fn __or__(vm: &mut Vm, this: Value, other: Value) -> PyResult<Value> {
        Union::of(vm, &[this, other])
    }

    fn __ror__(vm: &mut Vm, this: Value, other: Value) -> PyResult<Value> {
        Union::of(vm, &[other, this])
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Union>, item: &Value) -> PyResult<Value> {
        let args = substitute(vm, this.as_value(), &this.args, item)?;
        Union::of(vm, &arguments_of(&args))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Union>) -> PyResult<String> {
        join(vm, &this.args, " | ", type_repr)
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Union>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.exact::<Union>() else { return Ok(Value::not_implemented()) };
        let same_size = this.args.len() == other.args.len();
        Ok(this
            .args
            .iter()
            .try_fold(same_size, |same, arg| PyResult::Ok(same && includes(vm, &other.args, arg)?))?
            .into())
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Union>) -> PyResult<i64> {
        this.args.iter().try_fold(0i64, |sum, arg| Ok(sum.wrapping_add(vm.hash(arg)?)))
    }

    fn __instancecheck__(vm: &mut Vm, this: &Ref<Union>, instance: &Value) -> PyResult<bool> {
        vm.is_instance(instance, this.args.as_value())
    }

    fn __subclasscheck__(vm: &mut Vm, this: &Ref<Union>, subclass: &Value) -> PyResult<bool> {
        vm.is_subclass(subclass, this.args.as_value())
    }

    fn __mro_entries__(vm: &mut Vm, this: &Value, _bases: &Value) -> PyResult<()> {
        Err(type_error!("Cannot subclass {}", vm.repr(this)?))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Union>) -> PyResult<Value> {
        Ok((vm.import_attr("operator", s!("getitem"))?, (&UNION, &this.args)).into())
    }

    #[getter]
    fn __args__(this: &Ref<Union>) -> Ref<Tuple> {
        this.args.clone()
    }

    #[getter]
    fn __parameters__(vm: &mut Vm, this: &Ref<Union>) -> PyResult<Ref<Tuple>> {
        parameters_in(vm, &this.args)
    }

    #[getter]
    fn __origin__(_this: &Value) -> &'static Class {
        &UNION
    }

    #[getter]
    #[alias("__qualname__")]
    fn __name__(_this: &Value) -> &'static str {
        "Union"
    }

    #[getter]
    fn __module__(_this: &Value) -> &'static str {
        "typing"
    }
}

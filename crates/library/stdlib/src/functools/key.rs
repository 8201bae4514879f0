//! `cmp_to_key`

use montane_vm::prelude::*;

use super::FUNCTOOLS;

#[derive(State)]
struct KeyWrapper {
    compare: Value,
    /// `None` in the wrapper that makes the others.
    object: Slot<Option<Value>>,
}

class!(KEY_WRAPPER: KeyWrapper = ClassDef::new("functools.KeyWrapper").hidden());

#[derive(State)]
struct AgainstZero(#[state(serde)] CompareOp);

resumable!(AgainstZero, "functools.against_zero");

impl Sequel for AgainstZero {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        vm.start_compare(self.0, &outcome?.value(), &Value::int(0))
    }
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<KeyWrapper>, other: &Value) -> Step {
    let other = other.exact::<KeyWrapper>().ok_or_else(|| type_error!("other argument must be K instance"))?;
    let operands = this.object.get().zip(other.object.get()).ok_or_else(|| attribute_error!("object"))?;
    let step = vm.start_call(&this.compare, &<[Value; 2]>::from(operands));
    vm.then(step, AgainstZero(op))
}

rich_comparisons!(KEY_WRAPPER, KeyComparisons, &Ref<KeyWrapper>, compare);

#[members(KEY_WRAPPER)]
impl KeyMethods {
    fn __call__(this: &Ref<KeyWrapper>, #[named] obj: Value) -> Ref<KeyWrapper> {
        Ref::new(KeyWrapper { compare: this.compare.clone(), object: Slot::new(Some(obj)) })
    }

    #[constant]
    fn __hash__() {}

    #[getter]
    fn obj(this: &Ref<KeyWrapper>) -> Option<Value> {
        this.object.get()
    }

    #[setter]
    fn set_obj(this: &Ref<KeyWrapper>, value: Given<Value>) {
        this.object.set(value.0);
    }
}

#[members(FUNCTOOLS)]
impl KeyFunction {
    /// A key function for sorting, from a function that compares two items and returns a number.
    fn cmp_to_key(#[named] mycmp: Value) -> Ref<KeyWrapper> {
        Ref::new(KeyWrapper { compare: mycmp, object: Slot::default() })
    }
}

//! `enumerate`

use super::quick_next;
use crate::prelude::*;

#[derive(State)]
pub(super) struct Enumerate {
    iterator: Value,
    count: Slot,
}

class!(ENUMERATE: Enumerate = ClassDef::new("enumerate").doc("Pairs each item of an iterable with a count.").subclassable());
crate::iterator!(ENUMERATE, EnumerateItself);
crate::class_getitem!(ENUMERATE, EnumerateAlias);

impl Enumerate {
    #[inline(always)]
    pub fn quick_pair(&self) -> Option<(Value, Value)> {
        let (count, item) = (self.count.get().as_small_int()?, quick_next(&self.iterator)?);
        Some((self.count.replace(Value::int(count + 1)), item))
    }
}

#[derive(State)]
struct Number(Ref<Enumerate>);

resumable!(Number, "enumerate.next");

impl Sequel for Number {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let Some(item) = outcome?.item() else { return Ok(Flow::exhausted()) };
        let next = vm.binary(BinaryOp::Add, &self.0.count.get(), &Value::int(1))?;
        Ok(Flow::ready((self.0.count.replace(next), item)))
    }
}

#[members(ENUMERATE)]
impl EnumerateMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] iterable: &Value,
        #[named] start: Given<&Value>,
    ) -> PyResult<Ref<Enumerate>> {
        let count = Slot::new(start.0.map_or(Ok(Value::int(0)), |start| vm.index(start))?);
        Ref::with_class(cls, Enumerate { iterator: vm.iter(iterable)?, count })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Enumerate>) -> Step {
        if let Some(pair) = this.quick_pair() {
            return Ok(Flow::ready(pair));
        }
        let step = vm.start_next(&this.iterator);
        vm.then(step, Number(this.clone()))
    }

    fn __reduce__(this: &Ref<Enumerate>) -> Ref<Tuple> {
        tuple![this.as_value().class(), (&this.iterator, this.count.get())]
    }
}

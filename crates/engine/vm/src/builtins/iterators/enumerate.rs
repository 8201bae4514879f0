//! `enumerate`

use crate::ops::step::{AnyCursor, Enumerated, PairCursor};
use crate::prelude::*;

#[derive(State)]
pub(crate) struct Enumerate {
    pub iterator: Value,
    pub count: Slot,
}

class!(ENUMERATE: Enumerate = ClassDef::new("enumerate").doc("Pairs each item of an iterable with a count.").convert(Enumerate::from_zero).subclassable());
crate::iterator!(ENUMERATE, EnumerateItself);
crate::class_getitem!(ENUMERATE, EnumerateAlias);

impl Enumerate {
    fn from_zero(vm: &mut Vm, iterable: &Value) -> Step {
        Ok(Flow::ready(Ref::new(Self { iterator: vm.iter(iterable)?, count: Slot::new(Value::int(0)) })))
    }
}

#[derive(State)]
struct Number(Ref<Enumerate>);

resumable!(Number, "enumerate.next");

impl Sequel for Number {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let Some(item) = outcome?.item() else { return Ok(Flow::exhausted()) };
        let count = self.0.count.get();
        let next = match count.as_small_int() {
            Some(count) => Value::int(count + 1),
            None => vm.binary(BinaryOp::Add, &count, &Value::int(1))?,
        };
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
        if let Some(pair) = Enumerated::<AnyCursor>::quick_pair(this.as_value()) {
            return Ok(Flow::ready(pair));
        }
        let step = vm.start_next(&this.iterator);
        vm.then(step, Number(this.clone()))
    }

    fn __reduce__(this: &Ref<Enumerate>) -> Ref<Tuple> {
        tuple![this.as_value().class(), (&this.iterator, this.count.get())]
    }
}

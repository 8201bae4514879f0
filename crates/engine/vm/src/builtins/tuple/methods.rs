//! The methods and operators of `tuple`.

use super::{TUPLE, TupleIter};
use crate::builtins::sequence::{self, Subscript, declined};
use crate::builtins::slice::Bounds;
use crate::ops::position;
use crate::prelude::*;

impl Tuple {
    /// `this[a:b:c]`
    pub fn slice(vm: &mut Vm, this: &Ref<Self>, bounds: Bounds) -> PyResult<Ref<Self>> {
        let span = bounds.adjust(this.len());
        if span.step == 1 && span.len == this.len() && this.as_value().has_class(&TUPLE) {
            return Ok(this.clone());
        }
        vm.charge_items(span.len)?;
        Self::from_fn(span.len, |nth| this[span.position(nth)].clone())
    }

    /// `tuple(iterable)`, as an instance of `class`.
    pub fn start_new(vm: &mut Vm, class: &Ref<Type>, iterable: &Value) -> Step {
        if let Some(tuple) = iterable.exact::<Self>() {
            return if class.is(&TUPLE) { Ok(Flow::ready(tuple)) } else { freeze(vm, class, tuple) };
        }
        if let Some(list) = iterable.exact::<List>() {
            return freeze(vm, class, &list.items());
        }
        let items = vm.start_collect(iterable);
        vm.then(items, Freeze(class.clone()))
    }

    /// `left + right`
    pub(crate) fn concat(vm: &mut Vm, left: &Value, right: &Value) -> Step {
        let (Some(left), Some(right)) = (left.downcast::<Self>(), right.downcast::<Self>()) else { return declined() };
        let (first, second): (&[Value], &[Value]) = (left, right);
        let len = first.len() + second.len();
        if let Some(whole) = [left, right].iter().find(|part| part.len() == len && part.as_value().has_class(&TUPLE)) {
            return Ok(Flow::ready(*whole));
        }
        vm.charge_items(len)?;
        Self::from_fn(len, |index| first.get(index).unwrap_or_else(|| &second[index - first.len()]).clone())
            .map(Flow::ready)
    }
}

fn freeze(vm: &mut Vm, class: &Ref<Type>, items: &[Value]) -> Step {
    vm.charge_items(items.len())?;
    Tuple::with_class(class, items).map(Flow::ready)
}

#[derive(State)]
struct Freeze(Ref<Type>);

resumable!(Freeze, "tuple.freeze");

impl Sequel for Freeze {
    fn resume(self, vm: &mut Vm, items: Step) -> Step {
        freeze(vm, &self.0, &items?.value().exact::<List>().map(|list| list.items.take()).unwrap_or_default())
    }
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<Tuple>, other: &Value) -> Step {
    other.downcast::<Tuple>().map_or_else(declined, |other| sequence::compare::<[Value]>(vm, op, this, other))
}

crate::rich_comparisons!(TUPLE, TupleComparisons, &Ref<Tuple>, compare);
crate::class_getitem!(TUPLE, TupleAlias);

#[members(TUPLE)]
impl TupleMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, iterable: Given<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        sequence::refuse_keywords(cls, &TUPLE, s!("__init__"), kwargs)?;
        match iterable.0 {
            Some(iterable) => Tuple::start_new(vm, cls, iterable),
            None => freeze(vm, cls, &[]),
        }
    }

    fn __len__(this: &Ref<Tuple>) -> usize {
        this.len()
    }

    fn __iter__(this: &Ref<Tuple>) -> Ref<TupleIter> {
        TupleIter::new(this.clone())
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Tuple>) -> PyResult<Ref<Str>> {
        let closing = if this.len() == 1 { ",)" } else { ")" };
        vm.show(this.as_value(), ["(", closing, "(...)"], |vm, shown| shown.items::<[Value]>(vm, this))
    }

    fn __sizeof__(this: &Ref<Tuple>) -> usize {
        32 + this.len() * size_of::<Value>()
    }

    fn __getnewargs__(vm: &mut Vm, this: &Ref<Tuple>) -> PyResult<Ref<Tuple>> {
        Ok(tuple![Tuple::slice(vm, this, Bounds { start: 0, stop: i64::MAX, step: 1 })?])
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Tuple>, key: &Value) -> PyResult<bool> {
        Ok(sequence::find::<[Value]>(vm, this, key, 0, usize::MAX)?.is_some())
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Tuple>, key: &Value) -> PyResult<Value> {
        match Subscript::of(vm, key, "tuple")? {
            Subscript::Index(index) => {
                this.get(position(index, this.len())).cloned().ok_or_else(|| index_error!("tuple index out of range"))
            }
            Subscript::Slice(bounds) => Tuple::slice(vm, this, bounds).map(Value::from),
        }
    }

    fn __add__(vm: &mut Vm, this: &Ref<Tuple>, value: &Value) -> Step {
        Tuple::concat(vm, this.as_value(), value)
    }

    #[alias("__rmul__")]
    fn __mul__(vm: &mut Vm, this: &Ref<Tuple>, value: &Value) -> Step {
        let times = sequence::repetitions(vm, value)?;
        if times == 1 && this.as_value().has_class(&TUPLE) {
            return Ok(Flow::ready(this));
        }
        let mut items = this.iter().cycle();
        let repeated = Tuple::from_fn(this.len().saturating_mul(times), |_| items.next().cloned().unwrap_or_default())?;
        vm.charge_items(repeated.len())?;
        Ok(Flow::ready(repeated))
    }

    /// The position of the first item that equals the value.
    fn index(
        vm: &mut Vm,
        this: &Ref<Tuple>,
        value: &Value,
        start: Given<&Value>,
        stop: Given<&Value>,
    ) -> PyResult<usize> {
        let found = sequence::index::<[Value]>(vm, this, value, [start, stop])?;
        found.ok_or_else(|| value_error!("tuple.index(x): x not in tuple"))
    }

    /// How many items equal the value.
    fn count(vm: &mut Vm, this: &Ref<Tuple>, value: &Value) -> PyResult<usize> {
        sequence::count::<[Value]>(vm, this, value)
    }
}

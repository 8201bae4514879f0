//! `tee`. The items that some branch has yet to see form a linked list, which is freed behind the last branch.

use std::cell::Cell;

use montane_vm::prelude::*;

use super::ITERTOOLS;

#[derive(State)]
struct Link {
    /// Both are set when the item has been read.
    item: Slot,
    next: Slot<Option<Ref<Link>>>,
    is_being_read: Cell<bool>,
}

class!(LINK: Link = ClassDef::new("itertools._tee_dataobject"));

impl Link {
    fn unread() -> Ref<Self> {
        Ref::new(Self { item: Slot::default(), next: Slot::default(), is_being_read: Cell::new(false) })
    }
}

#[derive(Clone, State)]
struct Tee {
    iterator: Value,
    position: Slot<Ref<Link>>,
}

class!(TEE: Tee = ClassDef::new("itertools._tee").weak());
iterator!(TEE, TeeItself);

#[derive(State)]
struct Record(Ref<Tee>, Ref<Link>);

resumable!(Record, "itertools.tee.next");

impl Sequel for Record {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let Self(tee, link) = self;
        link.is_being_read.set(false);
        let Some(item) = outcome?.item() else { return Ok(Flow::exhausted()) };
        tee.position.set(Link::unread());
        link.item.set(item.clone());
        link.next.set(Some(tee.position.get()));
        Ok(Flow::ready(item))
    }
}

#[members(TEE)]
impl TeeMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, iterable: &Value) -> PyResult<Ref<Tee>> {
        let iterator = vm.iter(iterable)?;
        let branch = iterator.exact::<Tee>().map(Self::__copy__);
        Ok(branch.unwrap_or_else(|| Ref::new(Tee { iterator, position: Slot::new(Link::unread()) })))
    }

    fn __next__(vm: &mut Vm, this: &Ref<Tee>) -> Step {
        let link = this.position.get();
        if let Some(next) = link.next.get() {
            this.position.set(next);
            return Ok(Flow::ready(link.item.get()));
        }
        if link.is_being_read.replace(true) {
            return Err(runtime_error!("cannot re-enter the tee iterator"));
        }
        let step = vm.start_next(&this.iterator);
        vm.then(step, Record(this.clone(), link))
    }

    fn __copy__(this: &Ref<Tee>) -> Ref<Tee> {
        Ref::new(Tee::clone(this))
    }
}

#[members(ITERTOOLS)]
impl TeeFunction {
    /// `n` independent iterators over the items of one iterable.
    fn tee(vm: &mut Vm, iterable: &Value, #[default(2)] n: i64) -> PyResult<Ref<Tuple>> {
        let count = usize::try_from(n).map_err(|_| value_error!("n must be >= 0"))?;
        if count == 0 {
            return Ok(Tuple::empty());
        }
        reserve(count.saturating_mul(64))?;
        vm.charge(count)?;
        let first = TeeMethods::__new__(vm, &TEE, iterable)?;
        Tuple::from_fn(count, |_| TeeMethods::__copy__(&first).into())
    }
}

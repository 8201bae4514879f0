//! The iterator of a set.

use std::cell::Cell;

use super::Set;
use crate::builtins::iterators::reduce_to_list;
use crate::prelude::*;

#[derive(Clone, State)]
pub(crate) struct SetIter {
    pub set: Slot<Option<Ref<Set>>>,
    pub position: Cell<usize>,
    /// The set's size at the start; `None` once it was seen to differ.
    pub size: Cell<Option<usize>>,
    pub remaining: Cell<usize>,
}

class!(SET_ITER: SetIter = ClassDef::new("set_iterator").cursor::<SetIter>().hidden());
crate::iterator!(SET_ITER, SetIterItself);

impl SetIter {
    pub fn new(set: &Ref<Set>) -> Ref<Self> {
        let (size, remaining) = (Cell::new(Some(set.len())), Cell::new(set.len()));
        Ref::new(Self { set: Slot::new(Some(set.clone())), position: Cell::new(0), size, remaining })
    }
}

#[members(SET_ITER)]
impl SetIterMethods {
    fn __next__(vm: &mut Vm, this: &Ref<SetIter>) -> PyResult<Option<Value>> {
        let Some(set) = this.set.get() else { return Ok(None) };
        if this.size.get() != Some(set.len()) {
            this.size.set(None);
            return Err(runtime_error!("Set changed size during iteration"));
        }
        let mut position = this.position.get();
        let key = set.next_entry(&mut position).map(|(key, _)| key);
        // The gaps that a cursor crosses are free.
        vm.charge_items((position - this.position.replace(position)).saturating_sub(super::table::NEAR_SLOTS))?;
        this.remaining.set(this.remaining.get().saturating_sub(1));
        if key.is_none() {
            this.set.set(None);
        }
        Ok(key)
    }

    fn __length_hint__(this: &Ref<SetIter>) -> usize {
        this.set.get().filter(|set| this.size.get() == Some(set.len())).map_or(0, |_| this.remaining.get())
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<SetIter>) -> PyResult<Value> {
        reduce_to_list(vm, Ref::new(SetIter::clone(this)).as_value())
    }
}

//! `BlockValuesRefs`: the blocks and indexes that share one array, by which copy-on-write knows when to copy.

use std::cell::Cell;

use montane_numpy::prelude::objects::{WEAK_REFERENCE, Weak};
use montane_numpy::prelude::*;

/// The fewest references among which the dead are looked for unasked.
const LEAST_SWEEP: usize = 500;

#[derive(State)]
#[state(name = "pandas.Sharers")]
struct Sharers {
    /// Weak references. pandas changes the list too.
    references: Slot<Ref<List>>,
    next_sweep: Cell<usize>,
}

class!(SHARERS: Sharers = ClassDef::new("pandas._libs.internals.BlockValuesRefs"));

fn is_alive(reference: &Value) -> bool {
    reference.downcast::<Weak>().is_some_and(|weak| weak.get().is_some())
}

impl Sharers {
    fn sweep(&self, vm: &mut Vm) -> PyResult<()> {
        let references = self.references.get();
        vm.charge_items(references.len())?;
        references.items_mut().retain(is_alive);
        let (left, limit) = (references.len(), self.next_sweep.get());
        if left < limit / 2 {
            self.next_sweep.set((limit / 2).max(LEAST_SWEEP));
        } else if left > limit {
            self.next_sweep.set(limit.saturating_mul(2).max(left));
        }
        Ok(())
    }

    fn add(&self, vm: &mut Vm, sharer: &Value) -> PyResult<()> {
        if self.references.get().len() > self.next_sweep.get() {
            self.sweep(vm)?;
        }
        self.references.get().push(Weak::new_in(&WEAK_REFERENCE, sharer, None)?.into())
    }
}

#[members(SHARERS)]
impl Methods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, blk: Option<&Value>) -> PyResult<Ref<Sharers>> {
        let this = Sharers { references: Slot::new(List::empty()), next_sweep: Cell::new(LEAST_SWEEP) };
        blk.map_or(Ok(()), |blk| this.add(vm, blk)).map(|()| Ref::new(this))
    }

    #[alias("add_index_reference")]
    fn add_reference(vm: &mut Vm, this: &Ref<Sharers>, blk: &Value) -> PyResult<()> {
        this.add(vm, blk)
    }

    /// Whether anything but the asker shares the array.
    fn has_reference(vm: &mut Vm, this: &Ref<Sharers>) -> PyResult<bool> {
        this.sweep(vm).map(|()| this.references.get().len() > 1)
    }

    #[getter]
    fn referenced_blocks(this: &Ref<Sharers>) -> Ref<List> {
        this.references.get()
    }

    #[setter]
    fn set_referenced_blocks(this: &Ref<Sharers>, value: &Ref<List>) {
        this.references.set(value.clone());
    }

    #[getter]
    fn clear_counter(this: &Ref<Sharers>) -> usize {
        this.next_sweep.get()
    }
}

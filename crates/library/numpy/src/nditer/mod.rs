//! `np.nditer`, `np.nested_iters` and `np.broadcast`.

mod broadcast;
mod buffers;
mod members;
mod operands;
mod options;
mod setup;
mod walk;

use std::cell::RefCell;

use walk::Walk;

use crate::prelude::*;

#[derive(Default, State)]
#[state(name = "numpy.NdIter", check = Self::is_valid)]
pub struct NdIter {
    /// `None` once it is closed. It is taken out while it moves, since a cast may run Python code.
    walk: RefCell<Option<Walk>>,
    /// The next of a set of nested iterators, which starts again wherever this one goes.
    inner: Slot<Option<Ref<NdIter>>>,
}

class!(NDITER: NdIter = ClassDef::new("numpy.nditer").subclassable());

#[cold]
fn invalid() -> PyErr {
    value_error!("Iterator is invalid")
}

impl NdIter {
    fn is_valid(&self) -> bool {
        self.walk.borrow().as_ref().is_none_or(Walk::is_valid)
    }

    /// `read` runs no Python code.
    #[inline]
    fn read<R>(&self, read: impl FnOnce(&Walk) -> PyResult<R>) -> PyResult<R> {
        self.walk.borrow().as_ref().map_or_else(|| Err(invalid()), read)
    }

    #[inline]
    fn change<R>(&self, change: impl FnOnce(&mut Walk) -> PyResult<R>) -> PyResult<R> {
        let mut walk = self.walk.take().ok_or_else(invalid)?;
        let result = change(&mut walk);
        self.walk.replace(Some(walk));
        result
    }

    /// As [`Self::change`], and the nested iterators follow.
    #[inline]
    fn go<R>(&self, vm: &mut Vm, go: impl FnOnce(&mut Vm, &mut Walk) -> PyResult<R>) -> PyResult<R> {
        let result = self.change(|walk| go(vm, walk))?;
        if let Some(inner) = self.inner.get().filter(|inner| inner.walk.borrow().is_some())
            && let Some(origins) = self.read(|walk| Ok(walk.origins()))?
        {
            vm.guard_stack(|vm| inner.restart(vm, &origins))?;
        }
        Ok(result)
    }

    fn restart(&self, vm: &mut Vm, origins: &[usize]) -> PyResult<()> {
        self.go(vm, |vm, walk| walk.restart(vm, origins))
    }
}

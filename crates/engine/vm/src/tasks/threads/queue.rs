//! `_queue`. It is native so that a finalizer can put an item while its own thread is putting another.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::waiting::{self, Goal, Waiters};
use crate::builtins::exception::Exception;
use crate::prelude::*;

module!(QUEUE = ModuleDef::new("_queue").doc("The native half of queue."));

class!(pub(super) EMPTY(exc::EXCEPTION): Exception = exc::exception("_queue.Empty"));

#[derive(Default, State)]
pub(super) struct SimpleQueue {
    items: RefCell<HeapVec<Value>>,
    /// How many at the start have been taken.
    taken: Cell<usize>,
    pub waiters: Waiters,
}

class!(
    SIMPLE_QUEUE: SimpleQueue =
        ClassDef::new("_queue.SimpleQueue").subclassable().weak().doc("Simple, unbounded, reentrant FIFO queue.")
);
class_getitem!(SIMPLE_QUEUE, SimpleQueueSubscript);

impl SimpleQueue {
    pub fn take(&self) -> Option<Value> {
        let mut items = self.items.borrow_mut();
        let item = std::mem::take(items.get_mut(self.taken.get())?);
        self.taken.set(self.taken.get() + 1);
        if self.taken.get() > items.len() / 2 {
            items.drain(..self.taken.take());
        }
        Some(item)
    }

    fn len(&self) -> usize {
        self.items.borrow().len().saturating_sub(self.taken.get())
    }
}

#[members(SIMPLE_QUEUE)]
impl Methods {
    fn __new__(cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<SimpleQueue>> {
        if cls.is(&SIMPLE_QUEUE) && !args.values().is_empty() {
            return Err(type_error!("SimpleQueue() takes no arguments"));
        }
        Ref::with_class(cls, SimpleQueue::default())
    }

    /// Put the item on the queue. This never waits, so the other arguments are ignored.
    fn put(
        vm: &mut Vm,
        this: &Ref<SimpleQueue>,
        #[named] item: Value,
        #[named] block: Option<&Value>,
        #[named] timeout: Option<&Value>,
    ) -> PyResult<()> {
        _ = (block, timeout);
        Self::put_nowait(vm, this, item)
    }

    fn put_nowait(vm: &mut Vm, this: &Ref<SimpleQueue>, #[named] item: Value) -> PyResult<()> {
        this.items.borrow_mut().add(item)?;
        this.waiters.wake_one(vm);
        Ok(())
    }

    /// Remove and return an item, or raise Empty if none comes in time.
    fn get(
        vm: &mut Vm,
        this: &Ref<SimpleQueue>,
        #[named]
        #[default(true)]
        block: bool,
        #[named] timeout: Option<f64>,
    ) -> Step {
        let timeout = match timeout {
            _ if !block => Some(Duration::ZERO),
            Some(..0.0) => return Err(value_error!("'timeout' must be a non-negative number")),
            seconds => seconds.map(waiting::timeout).transpose()?,
        };
        Goal::Item(this.clone()).pursue(vm, timeout)
    }

    fn get_nowait(vm: &mut Vm, this: &Ref<SimpleQueue>) -> Step {
        Self::get(vm, this, false, None)
    }

    fn empty(this: &Ref<SimpleQueue>) -> bool {
        this.len() == 0
    }

    fn qsize(this: &Ref<SimpleQueue>) -> usize {
        this.len()
    }
}

//! `asyncio.gather`

use rustc_hash::FxHashMap;

use super::future::{FUTURE, Future, Role};
use super::scheduler::{Job, Scheduler};
use super::{CANCELLED_ERROR, NATIVE};
use crate::prelude::*;

class!(GATHERING(FUTURE): Future = ClassDef::new("asyncio.tasks._GatheringFuture").hidden().dict().weak());

impl Future {
    /// The futures of a gather, in the order of its results.
    pub fn children(&self) -> Ref<Tuple> {
        self.work.get().into_ref().unwrap_or_else(|_| Tuple::empty())
    }

    /// What a gather lists for this future.
    fn gathered(&self) -> Value {
        if self.is_cancelled() {
            let message = self.cancel_message.get();
            return PyErr::new(&CANCELLED_ERROR, if message.is_none() { Str::empty().into() } else { message }).into();
        }
        self.result().unwrap_or_else(Value::from)
    }
}

impl Scheduler {
    pub fn gather(&self, vm: &mut Vm, awaitables: &[Value], return_exceptions: bool) -> PyResult<Ref<Future>> {
        vm.charge(awaitables.len())?;
        reserve(awaitables.len().saturating_mul(size_of::<Future>()))?;
        let mut places = FxHashMap::with_capacity_and_hasher(awaitables.len(), Default::default());
        let mut children = HeapVec::<Ref<Future>>::with_capacity(awaitables.len());
        let outer = Future::create(&GATHERING, Role::Plain)?;
        let mut already_done = Vec::new();
        for (index, awaitable) in awaitables.iter().enumerate() {
            let first = *places.entry(awaitable.bits()).or_insert(index);
            let child = match children.get(first).cloned() {
                Some(repeated) => repeated,
                None => {
                    let child = self.ensure_future(vm, awaitable)?;
                    if child.is_done() {
                        already_done.push(child.clone());
                    } else {
                        child.when_done(self, Job::Gathered { outer: outer.clone(), child: child.clone() })?;
                    }
                    child
                }
            };
            children.push(child);
        }
        outer.role.set(Role::Gather { unfinished: places.len(), return_exceptions });
        outer.work.set(Tuple::from_slice(Ref::as_values(&children))?.into());
        if children.is_empty() {
            Future::settle(&outer, self, Ok(List::empty().into()))?;
        }
        already_done.iter().try_for_each(|child| self.child_is_done(&outer, child))?;
        Ok(outer)
    }

    pub fn child_is_done(&self, outer: &Ref<Future>, child: &Future) -> PyResult<()> {
        let error = child.error();
        let Role::Gather { unfinished, return_exceptions } = outer.role.get() else { return Ok(()) };
        outer.role.set(Role::Gather { unfinished: unfinished.saturating_sub(1), return_exceptions });
        let result = match error {
            _ if outer.is_done() => return Ok(()),
            Some(error) if !return_exceptions => Err(error),
            None if !return_exceptions && child.is_cancelled() => Err(child.cancelled_error()),
            _ if unfinished > 1 => return Ok(()),
            _ if outer.must_cancel.get() => Err(child.cancelled_error()),
            _ => {
                let children = outer.children();
                let results = children.iter().filter_map(Value::downcast::<Future>).map(|child| child.gathered());
                Ok(results.collect::<HeapVec<_>>().into())
            }
        };
        Future::settle(outer, self, result)
    }
}

#[members(NATIVE)]
impl GatherFunction {
    /// Return a future of the list of the results of the awaitables, which run concurrently.
    fn gather(
        vm: &mut Vm,
        #[rest] coros_or_futures: &[Value],
        #[keyword]
        #[default(false)]
        return_exceptions: bool,
    ) -> PyResult<Ref<Future>> {
        vm.state::<Scheduler>().gather(vm, coros_or_futures, return_exceptions)
    }
}

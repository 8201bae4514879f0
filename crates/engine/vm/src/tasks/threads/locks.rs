//! `_thread.lock` and `_thread.RLock`.

use std::cell::Cell;
use std::time::Duration;

use super::waiting::{Goal, Waiters, timeout};
use crate::builtins::object::OBJECT;
use crate::prelude::*;

/// The identity of no thread.
const NOBODY: u64 = 0;

/// A thread that releases a lock may take it again before a waiter has run, since handing it over each time would
/// cost a switch for each use. But a waiter that has been passed over once gets it next.
#[derive(Default, State)]
pub(super) struct Lock {
    holder: Cell<u64>,
    depth: Cell<u64>,
    promised_to: Cell<u64>,
    pub waiters: Waiters,
}

class!(pub(super) LOCK: Lock = ClassDef::new("_thread.lock").weak().doc("A lock that any thread may release."));
class!(
    RLOCK(OBJECT): Lock =
        ClassDef::new("_thread.RLock").subclassable().weak().doc("A lock that its holder may acquire again.")
);

impl Lock {
    #[inline]
    fn is_held(&self) -> bool {
        self.holder.get() != NOBODY
    }

    #[inline]
    pub fn take(&self, ident: u64, depth: u64) -> bool {
        let is_free = !self.is_held() && [NOBODY, ident].contains(&self.promised_to.get());
        if is_free {
            self.holder.set(ident);
            self.depth.set(depth);
            self.promised_to.set(NOBODY);
        }
        is_free
    }

    #[inline]
    fn free(&self, vm: &Vm) {
        self.holder.set(NOBODY);
        self.depth.set(0);
        self.promised_to.set(self.waiters.wake_one(vm).unwrap_or(NOBODY));
    }

    /// For a waiter that leaves with an error, and may have been the one that was woken.
    pub fn give_up(&self, vm: &Vm, ident: u64) {
        if !self.is_held() && [NOBODY, ident].contains(&self.promised_to.get()) {
            self.free(vm);
        }
    }

    fn state(&self) -> &'static str {
        if self.is_held() { "locked" } else { "unlocked" }
    }

    fn require_holder(&self, vm: &Vm) -> PyResult<()> {
        let is_holder = self.holder.get() == vm.thread_ident();
        if is_holder { Ok(()) } else { Err(runtime_error!("cannot release un-acquired lock")) }
    }
}

/// How long `acquire` may wait.
#[inline]
fn patience(blocking: bool, seconds: f64) -> PyResult<Option<Duration>> {
    match (blocking, seconds) {
        (true, -1.0) => Ok(None),
        (false, -1.0) => Ok(Some(Duration::ZERO)),
        (false, _) => Err(value_error!("can't specify a timeout for a non-blocking call")),
        (true, ..0.0) => Err(value_error!("timeout value must be a non-negative number")),
        (true, _) => timeout(seconds).map(Some),
    }
}

#[members(LOCK)]
impl LockMethods {
    fn __new__(_cls: &Ref<Type>) -> Ref<Lock> {
        Ref::new(Lock::default())
    }

    /// Take the lock, waiting for it if need be, and return whether that succeeded.
    #[alias("__enter__")]
    #[alias("acquire_lock")]
    fn acquire(
        vm: &mut Vm,
        this: &Ref<Lock>,
        #[named]
        #[default(true)]
        blocking: bool,
        #[named]
        #[default(-1.0)]
        timeout: f64,
    ) -> Step {
        Goal::Lock(this.clone(), 1).pursue(vm, patience(blocking, timeout)?)
    }

    /// Release the lock, which any thread may have taken.
    #[alias("release_lock")]
    fn release(vm: &mut Vm, this: &Ref<Lock>) -> PyResult<()> {
        this.is_held().then(|| this.free(vm)).ok_or_else(|| runtime_error!("release unlocked lock"))
    }

    fn __exit__(vm: &mut Vm, this: &Ref<Lock>, #[rest] _exception: &[Value]) -> PyResult<()> {
        Self::release(vm, this)
    }

    fn _at_fork_reinit(vm: &mut Vm, this: &Ref<Lock>) {
        this.free(vm);
    }

    #[alias("locked_lock")]
    fn locked(this: &Ref<Lock>) -> bool {
        this.is_held()
    }

    fn __repr__(this: &Ref<Lock>) -> String {
        format!("<{} _thread.lock object at {:#x}>", this.state(), this.as_value().id())
    }
}

#[members(RLOCK)]
impl ReentrantMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Lock>> {
        Ref::with_class(cls, Lock::default())
    }

    /// Take the lock, or take it once more, and return whether that succeeded.
    #[alias("__enter__")]
    fn acquire(
        vm: &mut Vm,
        this: &Ref<Lock>,
        #[named]
        #[default(true)]
        blocking: bool,
        #[named]
        #[default(-1.0)]
        timeout: f64,
    ) -> Step {
        let patience = patience(blocking, timeout)?;
        if this.holder.get() != vm.thread_ident() {
            return Goal::Lock(this.clone(), 1).pursue(vm, patience);
        }
        this.depth
            .set(this.depth.get().checked_add(1).ok_or_else(|| overflow_error!("Internal lock count overflowed"))?);
        Ok(Flow::ready(true))
    }

    /// Undo one call of acquire by this thread.
    fn release(vm: &mut Vm, this: &Ref<Lock>) -> PyResult<()> {
        this.require_holder(vm)?;
        match this.depth.get() {
            ..=1 => this.free(vm),
            depth => this.depth.set(depth - 1),
        }
        Ok(())
    }

    fn __exit__(vm: &mut Vm, this: &Ref<Lock>, #[rest] _exception: &[Value]) -> PyResult<()> {
        Self::release(vm, this)
    }

    fn locked(this: &Ref<Lock>) -> bool {
        this.is_held()
    }

    fn _at_fork_reinit(vm: &mut Vm, this: &Ref<Lock>) {
        this.free(vm);
    }

    fn _is_owned(vm: &mut Vm, this: &Ref<Lock>) -> bool {
        this.holder.get() == vm.thread_ident()
    }

    fn _recursion_count(vm: &mut Vm, this: &Ref<Lock>) -> u64 {
        if Self::_is_owned(vm, this) { this.depth.get() } else { 0 }
    }

    fn _release_save(vm: &mut Vm, this: &Ref<Lock>) -> PyResult<(u64, u64)> {
        this.require_holder(vm)?;
        let saved = (this.depth.get(), this.holder.get());
        this.free(vm);
        Ok(saved)
    }

    fn _acquire_restore(vm: &mut Vm, this: &Ref<Lock>, saved: &Ref<Tuple>) -> Step {
        let depth = saved.first().and_then(Value::as_i64).and_then(|depth| depth.try_into().ok());
        let depth = depth.ok_or_else(|| type_error!("_acquire_restore() takes what _release_save() gave"))?;
        Goal::Lock(this.clone(), depth).pursue(vm, None)
    }

    fn __repr__(this: &Ref<Lock>) -> String {
        let (class, id) = (this.as_value().class().message_name(), this.as_value().id());
        format!("<{} {class} object owner={} count={} at {id:#x}>", this.state(), this.holder.get(), this.depth.get())
    }
}

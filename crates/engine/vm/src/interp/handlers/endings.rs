//! The ways in which a handler ends. Each has the contract of [`At`], for an operation of the top frame.
//!
//! The Rust stack cannot grow while handlers run, given only that the last call of a light handler compiles to a
//! jump: nothing makes a [`Heavy`] of a [`Light`], so no heavy handler can end by calling a light one.

use std::hint::cold_path;
use std::mem::{self, ManuallyDrop};
use std::ptr::{self, NonNull};

use super::at::MANY;
use super::prelude::*;
use crate::flow::is_paused;
use crate::heap::release;
use crate::interp::op::Operand;
use crate::interp::views::{Branch, Jumps, Lists};
use crate::object::Header;

/// The end of a handler that may call anything, and returns the next operation to [`Vm::dispatch`].
#[must_use]
#[repr(transparent)]
pub(crate) struct Heavy(At);

/// The end of a handler that calls nothing, and so saves no machine registers. It jumps to the next operation's
/// handler, or to a heavy one. Where `build.rs` cannot count on that jump, it returns as a heavy one does.
#[must_use]
#[repr(transparent)]
pub(crate) struct Light(At);

/// # Safety
/// The type is a transparent wrapper of [`At`].
pub(crate) unsafe trait Ending {}

// SAFETY: see above.
unsafe impl Ending for Heavy {}
// SAFETY: see above.
unsafe impl Ending for Light {}

impl From<Heavy> for Light {
    #[inline(always)]
    fn from(heavy: Heavy) -> Self {
        Self(heavy.0)
    }
}

impl Light {
    /// `None` if a handler has stopped, and left its outcome in the interpreter.
    #[inline(always)]
    pub(super) fn next(self) -> Option<At> {
        (!self.0.ip().is_null()).then_some(self.0)
    }

    /// As [`Heavy::stop`], and drops a value.
    #[inline(always)]
    pub unsafe fn stop(vm: &mut Vm, outcome: Step, spent: Value) -> Self {
        Heavy::stop(vm, outcome).0.light_return_dropping([spent])
    }
}

impl Heavy {
    /// Makes `dispatch` return `outcome`.
    #[inline(always)]
    pub fn stop(vm: &mut Vm, outcome: Step) -> Self {
        vm.outcome.write(outcome);
        Self(At::new(ptr::null(), ptr::null_mut()))
    }

    /// Goes on after something that may have changed the top frame.
    ///
    /// # Safety
    /// If the step is [`Vm::go_on`], the top frame is a Python frame whose `ip` is up to date.
    #[inline(always)]
    pub unsafe fn after(vm: &mut Vm, step: Step) -> Self {
        if is_paused(&step) && vm.pause.is_none() {
            mem::forget(step);
            return Self(At::top(vm));
        }
        Self::stop(vm, step)
    }
}

/// What a light handler passes when it has nothing to drop.
pub(super) const NOTHING: [Value; 2] = [Value::none(), Value::none()];

/// Going on with this operation.
impl At {
    #[inline(always)]
    pub unsafe fn light_run(self, vm: &mut Vm) -> Light {
        if cfg!(tail_calls) { (self.op().handler.0)(self, vm) } else { Light(self) }
    }

    #[inline(always)]
    pub unsafe fn light_run_dropping<const N: usize>(self, vm: &mut Vm, spent: [Value; N]) -> Light {
        self.dropping(
            spent,
            #[inline(always)]
            || self.light_run(vm),
        )
    }

    /// Goes by way of `dispatch`, for a handler that is light in only some of its variants.
    #[inline(always)]
    pub unsafe fn light_return_dropping<const N: usize>(self, spent: [Value; N]) -> Light {
        self.dropping(spent, || Light(self))
    }

    /// A jump costs a step.
    #[inline(always)]
    pub unsafe fn light_jump_here(self, vm: &mut Vm, [first, second]: [Value; 2]) -> Light {
        if vm.burn() {
            cold_path();
            return refuel(self, vm, first, second).into();
        }
        self.light_run_dropping(vm, [first, second])
    }

    #[inline(always)]
    pub fn heavy_run(self) -> Heavy {
        Heavy(self)
    }

    /// A jump costs a step.
    #[inline(always)]
    pub unsafe fn heavy_jump_here(self, vm: &mut Vm) -> Heavy {
        if vm.burn() { refuel(self, vm, Value::none(), Value::none()) } else { Heavy(self) }
    }

    /// Drops up to three values and then does `rest`, with no call unless one of them dies.
    #[inline(always)]
    unsafe fn dropping<const N: usize>(self, spent: [Value; N], rest: impl FnOnce() -> Light) -> Light {
        const { assert!(N <= 3) };
        let spent = ManuallyDrop::new(spent);
        // SAFETY: each is read once, and the array is never dropped.
        let take = |index: usize| spent.get(index).map_or_else(Value::none, |value| ptr::read(value));
        for index in 0..N {
            if let Some(dead) = take(index).let_go() {
                return if index + 1 == N {
                    bury(self, dead).into()
                } else {
                    bury_all(self, dead, take(index + 1), take(index + 2)).into()
                };
            }
        }
        rest()
    }
}

/// Ending this operation.
impl<V: View> At<V> {
    #[inline(always)]
    pub unsafe fn light_store(self, vm: &mut Vm, result: Value) -> Light {
        self.next().light_run_dropping(vm, [self.store(result)])
    }

    /// For a result that was read from `b`, whose mode is `OBJECT`.
    #[inline(always)]
    pub unsafe fn light_store_from<const OBJECT: u8>(self, vm: &mut Vm, result: Value) -> Light {
        self.next().light_run_dropping(vm, [self.spend::<OBJECT>(B), self.store(result)])
    }

    #[inline(always)]
    pub unsafe fn heavy_store(self, result: Value) -> Heavy {
        drop(self.store(result));
        Heavy(self.next())
    }

    /// For a result that was made from `b` and `c`.
    #[inline(always)]
    pub unsafe fn heavy_store_from(self, result: Value) -> Heavy {
        self.release_sources();
        self.heavy_store(result)
    }

    /// Stores the result of a step, unless that has pushed a frame, paused or raised.
    ///
    /// # Safety
    /// The operation was saved before the step began.
    #[inline(always)]
    pub unsafe fn heavy_store_step(self, vm: &mut Vm, step: Step) -> Heavy {
        match step {
            Ok(flow) if !flow.is_paused() => self.heavy_store(flow.value()),
            step => Heavy::after(vm, step),
        }
    }

    /// As [`Self::heavy_store_step`], for an instruction that has no result.
    #[inline(always)]
    pub unsafe fn heavy_end_step(self, vm: &mut Vm, step: Step) -> Heavy {
        match step {
            Ok(flow) if !flow.is_paused() => Heavy(self.next()),
            step => Heavy::after(vm, step),
        }
    }

    /// The whole of a handler that can raise or run Python code.
    #[inline(always)]
    pub unsafe fn heavy_calling(self, vm: &mut Vm, rest: impl FnOnce(&mut Vm) -> Heavy) -> Heavy {
        if vm.is_out_of_fuel() {
            return portable(self, vm);
        }
        self.save(vm);
        rest(vm)
    }

    /// As [`Self::heavy_calling`], to apply a protocol to `b` and `c`.
    ///
    /// # Safety
    /// `start` reads them itself, and captures no borrow of them, as for the other closures here.
    #[inline(always)]
    pub unsafe fn heavy_apply(self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Heavy {
        self.heavy_calling(vm, |vm| {
            let step = start(vm);
            self.release_sources();
            self.heavy_store_step(vm, step)
        })
    }

    /// As [`Self::heavy_apply`], for an instruction that has no result, and may read `a` too.
    #[inline(always)]
    pub unsafe fn heavy_perform(self, vm: &mut Vm, start: impl FnOnce(&mut Vm) -> Step) -> Heavy {
        self.heavy_calling(vm, |vm| {
            let step = start(vm);
            drop(self.spend::<ANY>(A));
            self.release_sources();
            self.heavy_end_step(vm, step)
        })
    }
}

impl<V: Lists> At<V> {
    /// As [`Self::heavy_apply`], for the operands.
    #[inline(always)]
    pub unsafe fn heavy_gather(self, vm: &mut Vm, start: impl FnOnce(&mut Vm, &[Operand]) -> Step) -> Heavy {
        self.heavy_calling(vm, |vm| {
            let step = start(vm, self.operands::<MANY>());
            self.release(self.operands::<MANY>());
            self.heavy_store_step(vm, step)
        })
    }
}

/// Ending a test, which stands for `length` instructions.
impl<V: Jumps> At<V> {
    #[inline(always)]
    pub unsafe fn light_branch(self, vm: &mut Vm, jumps: bool, length: usize, spent: [Value; 2]) -> Light {
        if jumps { self.target().light_jump_here(vm, spent) } else { self.skip(length).light_run_dropping(vm, spent) }
    }

    /// Releases `b` and `c`.
    #[inline(always)]
    pub unsafe fn heavy_branch(self, vm: &mut Vm, jumps: bool, length: usize) -> Heavy {
        self.release_sources();
        if jumps { self.target().heavy_jump_here(vm) } else { Heavy(self.skip(length)) }
    }
}

impl At<Branch> {
    /// As [`Self::heavy_apply`], for a test that stands for `length` instructions.
    #[inline(always)]
    pub unsafe fn heavy_test(self, vm: &mut Vm, length: usize, start: impl FnOnce(&mut Vm) -> Step) -> Heavy {
        self.heavy_calling(vm, |vm| match start(vm) {
            Ok(flow) if !flow.is_paused() => {
                self.heavy_branch(vm, flow.value().as_bool() == Some(self.view().jumps_when), length)
            }
            step => {
                self.release_sources();
                Heavy::after(vm, step)
            }
        })
    }
}

/// # Safety
/// The count of `dead` has just reached zero.
#[cold]
#[inline(never)]
unsafe fn bury(at: At, dead: NonNull<Header>) -> Heavy {
    release(dead);
    Heavy(at)
}

/// # Safety
/// As for [`bury`].
#[cold]
#[inline(never)]
unsafe fn bury_all(at: At, dead: NonNull<Header>, second: Value, third: Value) -> Heavy {
    release(dead);
    drop((second, third));
    Heavy(at)
}

#[cold]
#[inline(never)]
unsafe fn refuel(at: At, vm: &mut Vm, first: Value, second: Value) -> Heavy {
    drop((first, second));
    at.save(vm);
    let step = vm.safe_point();
    Heavy::after(vm, step)
}

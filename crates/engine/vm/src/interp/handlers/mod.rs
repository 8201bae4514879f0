//! What each specialised operation does.
//!
//! An operation names its handler, which either does all that the instruction would, charging the same steps, or has
//! no effect and passes it to a more general handler. The last of those is [`portable`]. A handler that learns what
//! its operation meets installs a better one. Its type says which view it reads, and whether it is [`Light`] or [`Heavy`].
//!
//! Every handler has the contract that [`Handler`] states. One that needs more says so, and whatever installs it sees
//! to that.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

/// The instance of a handler whose constant parameters are these values. The last option of each takes all others.
macro_rules! variant {
    ($handler:ident [$($fixed:tt)*]) => { handler($handler::<$($fixed)*>) };
    ($handler:ident [$($fixed:tt)*], $value:expr => [$last:tt] $($rest:tt)*) => {
        variant!($handler [$($fixed)* $last,] $($rest)*)
    };
    ($handler:ident [$($fixed:tt)*], $value:expr => [$first:tt $($others:tt)+] $($rest:tt)*) => {
        match $value {
            $first => variant!($handler [$($fixed)* $first,] $($rest)*),
            _ => variant!($handler [$($fixed)*], $value => [$($others)+] $($rest)*),
        }
    };
    ($handler:ident, $($rest:tt)*) => { variant!($handler [], $($rest)*) };
}

mod at;
pub(super) mod attributes;
pub(super) mod branches;
pub(super) mod calls;
pub(super) mod displays;
mod endings;
pub(super) mod generators;
pub(super) mod items;
pub(super) mod loops;
pub(super) mod methods;
pub(super) mod operators;
pub(super) mod patterns;
mod plans;
mod pure;
pub(super) mod returns;
mod sequences;
mod shortcuts;
mod targets;
pub(super) mod variables;

use std::marker::PhantomData;

pub(super) use at::At;
pub(super) use endings::{Ending, Heavy, Light};

mod prelude {
    pub(super) use super::{At, Handler, Heavy, Light, handler, portable};
    pub(super) use crate::interp::Link;
    pub(super) use crate::interp::op::Field::{A, B, C};
    pub(super) use crate::interp::op::mode::*;
    pub(super) use crate::interp::op::{Op, View};
    pub(super) use crate::object::Kind;
    pub(super) use crate::prelude::*;
}

use prelude::*;

/// The function that runs an operation whose view is `V`.
///
/// # Safety
/// It is called on an operation of the top frame that was made for it, from verified code: every register, constant
/// and jump target is within that code, whose last instruction does not fall through. In return it trusts the type of
/// no register, brings the frame's `ip` up to date before anything that can look at it, and uses nothing that it has
/// borrowed from a class once Python code has run.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Handler<V>(unsafe fn(At, &mut Vm) -> Light, PhantomData<V>);

#[inline(always)]
pub(super) fn handler<V: View, E: Ending>(function: unsafe fn(At<V>, &mut Vm) -> E) -> Handler<V> {
    type Typed<V, E> = unsafe fn(At<V>, &mut Vm) -> E;
    // SAFETY: every `At` and both endings are transparent wrappers of one type, so all are passed alike.
    Handler(unsafe { std::mem::transmute::<Typed<V, E>, unsafe fn(At, &mut Vm) -> Light>(function) }, PhantomData)
}

impl Vm {
    /// Runs the top frame, and those that it calls, until `drive` has an outcome to pass on.
    #[inline(always)]
    pub(super) fn dispatch(&mut self) -> Step {
        // SAFETY: the top frame is at one of its operations.
        unsafe { self.dispatch_from(At::top(self)) }
    }

    /// # Safety
    /// `at` is an operation of the top frame.
    #[inline(always)]
    pub(super) unsafe fn dispatch_from(&mut self, mut at: At) -> Step {
        loop {
            debug_assert!((*(*self.stack.frames.top()).body).specialised.ops.as_ptr_range().contains(&at.ip().cast()));
            match (at.op().handler.0)(at, self).next() {
                Some(next) => at = next,
                None => return self.outcome.assume_init_read(),
            }
        }
    }

    /// # Safety
    /// `ending` has just been made, so it names an operation of the top frame or has left an outcome.
    #[inline(always)]
    pub(super) unsafe fn dispatch_after(&mut self, ending: Heavy) -> Step {
        match Light::from(ending).next() {
            Some(at) => self.dispatch_from(at),
            None => self.outcome.assume_init_read(),
        }
    }
}

/// Leaves the instruction to `execute`.
#[inline(always)]
pub(super) unsafe fn portable<V: View>(at: At<V>, vm: &mut Vm) -> Heavy {
    execute(at.cast(), vm)
}

#[inline(never)]
pub(super) unsafe fn execute(at: At, vm: &mut Vm) -> Heavy {
    at.save(vm);
    if vm.is_out_of_fuel() {
        let step = vm.safe_point();
        if step.is_err() || vm.pause.is_some() {
            return Heavy::stop(vm, step);
        }
    }
    let step = vm.execute(Link::Store);
    Heavy::after(vm, step)
}

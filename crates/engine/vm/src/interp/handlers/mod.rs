//! What each specialised operation does.
//!
//! An operation names its handler, which either does all that the instruction would, charging the same steps, or has
//! no effect and passes it to a more general handler. The last of those is [`portable`]. A handler that learns what
//! its operation meets installs a better one.
//!
//! A handler is *light* or *heavy*. A light one calls nothing, so it saves no registers, and ends by jumping to the
//! next handler ([`At::go`]) or to a heavy one. A heavy one returns the next operation to [`Vm::dispatch`], and never
//! calls a light one. So the Rust stack cannot grow, given only that the last call of a light handler compiles to a
//! jump. Where `build.rs` cannot count on that, light handlers return too.
//!
//! # Safety
//! The verifier has checked every register, constant and jump target against the code, and that the last
//! instruction does not fall through; a debug build checks registers again at each use. No handler trusts the
//! type of a register. Each is called on an operation of the top frame that was made for it, and brings that frame's
//! `ip` up to date before anything that can look at it. A borrowed class is not used after Python code has run.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

/// The instance of a handler whose constant parameters are these values. The last option of each takes all others.
macro_rules! variant {
    ($handler:ident [$($fixed:tt)*]) => { $handler::<$($fixed)*> as Handler };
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

pub(super) use at::At;

mod prelude {
    pub(super) use super::{At, Handler, portable};
    pub(super) use crate::interp::Link;
    pub(super) use crate::interp::op::Field::{A, B, C};
    pub(super) use crate::interp::op::mode::*;
    pub(super) use crate::interp::op::{Op, flag};
    pub(super) use crate::object::Kind;
    pub(super) use crate::prelude::*;
}

use prelude::*;

pub(super) type Handler = unsafe fn(At, &mut Vm) -> At;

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
            debug_assert!((*(*self.stack.frames.top()).body).specialised.ops.as_ptr_range().contains(&at.ip.cast()));
            at = (at.op().handler)(at, self);
            if at.is_stop() {
                return self.outcome.assume_init_read();
            }
        }
    }
}

/// Leaves the instruction to `execute`.
#[inline(never)]
pub(super) unsafe fn portable(at: At, vm: &mut Vm) -> At {
    at.save(vm);
    if vm.is_out_of_fuel() {
        let step = vm.safe_point();
        if step.is_err() || vm.pause.is_some() {
            return At::stop(vm, step);
        }
    }
    let step = vm.execute(Link::Store);
    At::after(vm, step)
}

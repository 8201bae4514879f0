//! Exceptions and their tracebacks.

mod base;
mod details;
pub(crate) mod excerpt;
pub(crate) mod group;
pub mod hierarchy;
mod hints;
mod hooks;
pub(crate) mod os;
pub(crate) mod report;

use std::cell::Cell;

pub(crate) use base::add_note;

use crate::prelude::*;

/// The payload of every exception. What a subclass adds, such as `errno`, is in its members.
#[derive(State)]
pub struct Exception {
    pub args: Slot<Ref<Tuple>>,
    pub traceback: Slot<Option<Ref<Traceback>>>,
    pub context: Slot<Option<Ref<Exception>>>,
    pub cause: Slot<Option<Ref<Exception>>>,
    pub suppress_context: Cell<bool>,
}

impl Exception {
    #[inline]
    pub fn new(args: Ref<Tuple>) -> Self {
        Self {
            args: Slot::new(args),
            traceback: Slot::default(),
            context: Slot::default(),
            cause: Slot::default(),
            suppress_context: Cell::new(false),
        }
    }
}

/// A frame that an exception passed through; `next` is the one that it had called. Locals are not kept.
#[derive(State)]
pub struct Traceback {
    pub next: Slot<Option<Ref<Traceback>>>,
    pub code: Ref<Code>,
    /// The index of the instruction, for [`Code::span`].
    pub position: u32,
}

class!(pub TRACEBACK: Traceback = ClassDef::new("traceback").hidden());

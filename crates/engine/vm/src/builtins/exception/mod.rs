//! Exceptions and their tracebacks.

mod base;
mod details;
pub(crate) mod excerpt;
pub(crate) mod group;
pub mod hierarchy;
mod hints;
pub(crate) mod os;
pub(crate) mod report;
pub(crate) mod typos;
pub(crate) mod unraisable;

use std::cell::Cell;

pub(crate) use base::add_note;
pub(crate) use details::SOURCE_SO_FAR;

use crate::prelude::*;

/// The payload of every exception. What a subclass adds, such as `errno`, is in its members.
#[derive(State)]
pub struct Exception {
    /// `args`
    pub args: Slot<Ref<Tuple>>,
    /// `__traceback__`
    pub traceback: Slot<Option<Ref<Traceback>>>,
    /// `__context__`: what was being handled when it was raised.
    pub context: Slot<Option<Ref<Exception>>>,
    /// `__cause__`: what followed `from`.
    pub cause: Slot<Option<Ref<Exception>>>,
    /// `__suppress_context__`
    pub suppress_context: Cell<bool>,
}

impl Exception {
    /// The payload of an exception that has not been raised. [`PyErr::new`] makes a whole one.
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

/// A frame that an exception passed through; `next` is the one that it had called.
#[derive(State)]
#[state(version = 2)]
pub struct Traceback {
    /// `tb_next`
    pub next: Slot<Option<Ref<Traceback>>>,
    /// What the frame was running.
    pub code: Ref<Code>,
    /// The index of the instruction, for [`Code::span`].
    pub position: u32,
    /// The function that the frame ran, once the exception has ended the frame.
    #[state(since = 2)]
    pub(crate) function: Slot<Option<Ref<Function>>>,
    /// What the registers of its variables then held.
    #[state(since = 2)]
    pub(crate) variables: std::cell::RefCell<HeapVec<Option<Value>>>,
}

impl Traceback {
    pub(crate) fn new(next: Option<Ref<Self>>, code: Ref<Code>, position: u32) -> Ref<Self> {
        Ref::new(Self {
            next: Slot::new(next),
            code,
            position,
            function: Slot::default(),
            variables: Default::default(),
        })
    }
}

class!(
    /// The class `traceback`.
    pub TRACEBACK: Traceback = ClassDef::new("traceback").hidden()
);

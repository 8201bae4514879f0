//! One call that is under way, and the vector of them.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr;

use montane_bytecode::{CellRef, Handler, Instr, Label};

use super::code::Body;
use super::op::Op;
use crate::builtins::function::ClosureCell;
use crate::builtins::generator::Generator;
use crate::prelude::*;

/// How a frame hands over its result. Each shortcut does what `Driver` would, so dumps keep none.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Link {
    /// Through `Vm::drive`.
    Driver,
    /// Into the destination of the caller's operation.
    Store,
    /// As `Store`, but the instance that the frame holds takes the place of `None`.
    Init,
    /// A generator, to the caller's `ForIter`.
    Iterate,
    /// A generator, to the sink of the builtin that runs it, or else as `Driver`.
    Sink,
    /// A generator, through the generator beneath, which delegates to it.
    Delegate,
}

#[repr(C)]
pub(crate) struct Frame {
    pub registers: *mut Value,
    /// The operation that is running or, if the frame was preempted, about to.
    pub ip: *const Op,
    /// Kept alive by the owner. Null for a native frame.
    pub body: *const Body,
    /// The function, the generator, or the state of a paused native operation.
    pub owner: Value,
    /// The instance that `__init__` was called for, or unbound.
    pub held: Value,
    pub link: Link,
    /// The registers belong to the owner.
    pub is_generator: bool,
    /// The registers are the first of their chunk.
    pub starts_chunk: bool,
    /// No frame beneath this one is handling an exception.
    pub nothing_handled_beneath: bool,
}

/// The entry of a sorted table of ranges that covers `position`.
pub(super) fn covering<T>(table: &[T], position: usize, range: impl Fn(&T) -> (Label, Label)) -> Option<&T> {
    let entry = table.get(table.partition_point(|entry| range(entry).1.0 as usize <= position))?;
    (range(entry).0.0 as usize <= position).then_some(entry)
}

impl Frame {
    #[inline(always)]
    pub(super) fn blank(owner: Value) -> Self {
        Self {
            registers: ptr::null_mut(),
            ip: ptr::null(),
            body: ptr::null(),
            owner,
            held: Value::empty(),
            link: Link::Driver,
            is_generator: false,
            starts_chunk: false,
            nothing_handled_beneath: false,
        }
    }

    #[inline(always)]
    pub fn new(owner: Value, body: &Body, registers: *mut Value, link: Link) -> Self {
        Self { registers, ip: body.specialised.ops.as_ptr().cast(), body, link, ..Self::blank(owner) }
    }

    #[inline(always)]
    pub fn body(&self) -> Option<&Body> {
        // SAFETY: the owner keeps the body alive.
        unsafe { self.body.as_ref() }
    }

    /// The index of the current instruction.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.body().map_or(0, |body| (self.ip.addr() - body.specialised.ops.as_ptr().addr()) / size_of::<Op>())
    }

    #[inline(always)]
    pub fn jump(&mut self, position: usize) {
        self.ip = self.body().map_or(ptr::null(), |body| body.specialised.ops[position].as_ptr());
    }

    #[inline(always)]
    pub fn registers(&self) -> &[Cell<Value>] {
        // SAFETY: the frame has that many, which nothing else refers to.
        self.body().map_or(&[], |body| unsafe { std::slice::from_raw_parts(self.registers.cast(), body.registers) })
    }

    /// Where an exception of the current instruction goes.
    #[inline]
    pub fn handler(&self) -> Option<Handler> {
        covering(&self.body()?.bytecode.handlers, self.position(), |it| (it.start, it.end)).copied()
    }

    #[inline]
    pub fn enter_handler(&mut self, handler: Handler, error: PyErr) {
        let released = &self.registers()[handler.exception.0 as usize..];
        released.iter().for_each(|register| register.set(Value::empty()));
        released[0].set(error.into_exception().into());
        self.jump(handler.target.0 as usize);
    }

    /// A new reference to what a register holds, unless it is unbound.
    #[inline(always)]
    pub fn read(&self, register: usize) -> Option<Value> {
        // SAFETY: cloning a value runs no other code.
        unsafe { &*self.registers().get(register)?.as_ptr() }.bound()
    }

    #[inline(always)]
    pub fn free_cell(&self, index: usize) -> Option<&Ref<ClosureCell>> {
        // SAFETY: a Python frame's owner is its generator or its function.
        let function =
            self.generator().map_or_else(|| unsafe { Ref::<Function>::cast(&self.owner) }, |it| &it.function);
        function.closure.as_ref()?.get(index)?.exact()
    }

    /// What a `MakeFunction` of this frame makes.
    pub fn make_function(&self, instr: &Instr) -> Option<Value> {
        let Instr::MakeFunction { code, closure, .. } = instr else { return None };
        let cell = |at: usize| match closure[at] {
            CellRef::Own(register) => self.read(register.0 as usize).unwrap_or_default(),
            CellRef::Free(index) => self.free_cell(index as usize).into(),
        };
        let cells = (!closure.is_empty()).then(|| Tuple::small(closure.len(), cell));
        Some(Function::new(self.body()?.children.get(code.0 as usize)?.clone(), cells).into())
    }

    #[inline]
    pub fn generator(&self) -> Option<&Ref<Generator>> {
        // SAFETY: the flag is set for this owner alone.
        self.is_generator.then(|| unsafe { Ref::cast(&self.owner) })
    }

    #[inline(always)]
    pub fn function(&self) -> Option<&Ref<Function>> {
        self.generator().map_or_else(|| self.owner.exact(), |generator| Some(&generator.function))
    }
}

/// A vector of frames that keeps its length as a pointer, since the loop wants the last frame far more often.
#[repr(C)]
pub(crate) struct Frames {
    next: *mut Frame,
    /// Up to here frames fit both the storage and the recursion limit.
    room_end: *mut Frame,
    storage: HeapVec<MaybeUninit<Frame>>,
}

impl Default for Frames {
    fn default() -> Self {
        Self { next: ptr::dangling_mut(), room_end: ptr::dangling_mut(), storage: HeapVec::new() }
    }
}

impl Frames {
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.next < self.room_end
    }

    pub(super) fn set_room(&mut self, depth: usize) {
        self.room_end = self.storage.0.as_mut_ptr().wrapping_add(depth.min(self.storage.0.len())).cast();
    }

    /// Makes the storage hold one more frame. There is no room until it is set again.
    fn grow_unchecked(&mut self) {
        let len = self.len();
        if len == self.storage.len() {
            self.storage.resize_with(len + (len / 2).max(5), MaybeUninit::uninit);
            self.next = self.storage.as_mut_ptr().wrapping_add(len).cast();
        }
        self.set_room(0);
    }

    pub(super) fn grow(&mut self) -> PyResult<()> {
        reserve(if self.len() == self.storage.len() { size_of_val(&**self) } else { 0 }).map(|()| self.grow_unchecked())
    }

    /// Gives back most of what a deep recursion took. There is then no room until it is set again.
    pub(super) fn shrink(&mut self) {
        const KEPT: usize = 2048;
        let len = self.len();
        if self.storage.len() > KEPT.max(4 * len) {
            self.storage.truncate(2 * len);
            self.storage.shrink_to_fit();
            self.next = self.storage.as_mut_ptr().wrapping_add(len).cast();
            self.set_room(0);
        }
    }

    /// # Safety
    /// There is room.
    #[inline(always)]
    pub unsafe fn push(&mut self, frame: Frame) {
        debug_assert!(self.len() < self.storage.len());
        // SAFETY: the room is within the storage.
        unsafe {
            self.next.write(frame);
            self.next = self.next.add(1);
        }
    }

    /// # Safety
    /// There is a frame, whose fields the caller takes over before the next push.
    #[inline(always)]
    pub unsafe fn pop(&mut self) -> *mut Frame {
        self.next = self.top();
        self.next
    }

    #[inline(always)]
    pub fn top(&self) -> *mut Frame {
        debug_assert!(!self.is_empty());
        self.next.wrapping_sub(1)
    }

    pub(super) fn insert(&mut self, position: usize, frame: Frame) {
        if !self.has_room() {
            self.grow_unchecked();
        }
        // SAFETY: the storage has room.
        unsafe { self.push(frame) };
        if position + 1 < self.len() {
            self[position..].rotate_right(1);
        }
    }
}

impl std::ops::Deref for Frames {
    type Target = [Frame];

    #[inline(always)]
    fn deref(&self) -> &[Frame] {
        let first = self.storage.as_ptr().cast::<Frame>();
        // SAFETY: the frames up to `next` are initialised.
        unsafe { std::slice::from_raw_parts(first, self.next.offset_from_unsigned(first)) }
    }
}

impl std::ops::DerefMut for Frames {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Frame] {
        // SAFETY: the frames up to `next` are initialised.
        unsafe { std::slice::from_raw_parts_mut(self.storage.0.as_mut_ptr().cast(), self.len()) }
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: the frames are not used again.
        unsafe { ptr::drop_in_place::<[Frame]>(&mut **self) };
    }
}

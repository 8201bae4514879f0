//! The frames of a session, and their registers. Neither lives on the Rust stack.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

use super::op::Op;
use montane_bytecode::{CellRef, Instr, Name, Reg, Src};

use super::code::Body;
use crate::builtins::function::ClosureCell;
use crate::builtins::generator::Generator;
use crate::prelude::*;

/// A call that crosses from one chunk to the next is slow, so they are large, and are initialised as they fill.
const FIRST_CHUNK_REGISTERS: usize = 2048;
const CHUNK_REGISTERS: usize = 16384;
const REGISTERS_INITIALISED_AT_ONCE: usize = 32;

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

impl Frame {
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

    fn set_room(&mut self, depth: usize) {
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

    fn grow(&mut self) -> PyResult<()> {
        reserve(if self.len() == self.storage.len() { size_of_val(&**self) } else { 0 }).map(|()| self.grow_unchecked())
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

    fn insert(&mut self, position: usize, frame: Frame) {
        self.grow_unchecked();
        // SAFETY: the storage has just been made to hold it.
        unsafe { self.push(frame) };
        self[position..].rotate_right(1);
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

struct Chunk {
    registers: HeapVec<Value>,
    /// Where the previous chunk's top was.
    previous_top: *mut Value,
}

/// Every register at or above `top` is unbound, so a new frame has nothing to initialise.
#[repr(C)]
pub(crate) struct Stack {
    pub top: *mut Value,
    pub end: *mut Value,
    pub frames: Frames,
    chunks: Vec<Chunk>,
    chunks_in_use: usize,
    recursion_limit: usize,
    native_frames: usize,
    /// Where the frames of the operation that has just paused begin.
    pub paused_at: usize,
}

impl Stack {
    pub fn new(recursion_limit: u32) -> Self {
        Self {
            top: ptr::dangling_mut(),
            end: ptr::dangling_mut(),
            frames: Frames::default(),
            chunks: Vec::new(),
            chunks_in_use: 0,
            recursion_limit: recursion_limit as usize,
            native_frames: 0,
            paused_at: 0,
        }
    }

    pub fn set_recursion_limit(&mut self, limit: u32) {
        self.recursion_limit = limit as usize;
        self.frames.set_room(0);
    }

    /// How many Python frames there are.
    pub fn depth(&self) -> usize {
        self.frames.len() - self.native_frames
    }

    /// Makes room for one more frame, or raises `RecursionError`.
    #[inline(always)]
    fn make_room(&mut self) -> PyResult<()> {
        if self.frames.has_room() { Ok(()) } else { self.grow() }
    }

    #[cold]
    fn grow(&mut self) -> PyResult<()> {
        if self.depth() >= self.recursion_limit {
            return Err(error!(exc::RECURSION_ERROR, "maximum recursion depth exceeded"));
        }
        self.frames.grow()?;
        self.frames.set_room(self.recursion_limit.saturating_add(self.native_frames));
        Ok(())
    }

    /// Makes room above `top`, and returns whether that took another chunk.
    #[cold]
    fn make_registers(&mut self, count: usize) -> PyResult<bool> {
        let has_room = |chunk: &Chunk| {
            self.top.addr() + count * size_of::<Value>()
                <= chunk.registers.as_ptr().addr() + chunk.registers.capacity() * size_of::<Value>()
        };
        let starts_chunk = !self.chunks[..self.chunks_in_use].last().is_some_and(has_room);
        if starts_chunk {
            if self.chunks.get(self.chunks_in_use).is_none_or(|spare| spare.registers.capacity() < count) {
                self.chunks.truncate(self.chunks_in_use);
                let mut registers = HeapVec::new();
                registers.grow(count.max(if self.chunks.is_empty() {
                    FIRST_CHUNK_REGISTERS
                } else {
                    CHUNK_REGISTERS
                }))?;
                self.chunks.push(Chunk { registers, previous_top: self.top });
            }
            let chunk = &mut self.chunks[self.chunks_in_use];
            chunk.previous_top = std::mem::replace(&mut self.top, chunk.registers.as_mut_ptr());
            self.chunks_in_use += 1;
        }
        let registers = &mut self.chunks[self.chunks_in_use - 1].registers.0;
        let wanted = (self.top.addr() - registers.as_ptr().addr()) / size_of::<Value>() + count;
        registers.resize_with(
            (wanted + REGISTERS_INITIALISED_AT_ONCE).clamp(registers.len(), registers.capacity()),
            Value::empty,
        );
        self.end = registers.as_mut_ptr().wrapping_add(registers.len());
        Ok(starts_chunk)
    }

    #[cold]
    fn previous_chunk(&mut self) {
        self.chunks.truncate(self.chunks_in_use);
        self.chunks_in_use -= 1;
        self.top = self.chunks[self.chunks_in_use].previous_top;
        let previous = self.chunks_in_use.checked_sub(1);
        self.end = previous.map_or(self.top, |index| self.chunks[index].registers.as_mut_ptr_range().end);
    }

    /// Pushes a frame whose registers are unbound. `function` must keep `body` alive.
    #[inline(always)]
    pub fn push_function(&mut self, function: Ref<Function>, body: &Body, link: Link) -> PyResult<&mut [Value]> {
        self.make_room()?;
        let is_full = (self.end.addr() - self.top.addr()) / size_of::<Value>() < body.registers;
        let starts_chunk = is_full && self.make_registers(body.registers)?;
        let registers = self.top;
        // SAFETY: there is room for the frame and for its registers.
        unsafe {
            self.top = registers.add(body.registers);
            self.frames.push(Frame { starts_chunk, ..Frame::new(function.into(), body, registers, link) });
            Ok(std::slice::from_raw_parts_mut(registers, body.registers))
        }
    }

    /// Pushes the frame of a generator that is not running, at the place where it stopped.
    #[inline(always)]
    pub fn push_generator(&mut self, generator: &Ref<Generator>, body: &Body, link: Link) -> PyResult<&mut Frame> {
        self.make_room()?;
        let mut frame = Frame { is_generator: true, ..Frame::new(generator.into(), body, generator.registers(), link) };
        frame.jump(generator.position() as usize);
        // SAFETY: there is room for the frame.
        unsafe { self.frames.push(frame) };
        Ok(self.frame_mut())
    }

    /// Puts the state of a paused native operation beneath the frames that it waits for.
    pub fn insert_native(&mut self, position: usize, state: Value) {
        self.frames.insert(position, Frame { body: ptr::null(), ip: ptr::null(), ..Frame::blank(state) });
        self.native_frames += 1;
    }

    /// Pops the top frame, releases its registers unless a generator owns them, and returns its owner.
    #[inline(always)]
    pub fn pop(&mut self) -> Value {
        assert!(!self.frames.is_empty(), "a frame is running");
        // SAFETY: there is a frame, which is read once.
        let frame = unsafe { self.frames.pop().read() };
        if frame.body.is_null() {
            self.native_frames -= 1;
            self.frames.set_room(0);
        } else if !frame.is_generator {
            frame.registers().iter().for_each(|register| register.set(Value::empty()));
            self.top = frame.registers;
            if frame.starts_chunk {
                self.previous_chunk();
            }
        }
        frame.owner
    }

    #[inline(always)]
    pub fn frame(&self) -> &Frame {
        self.frames.last().expect("a frame is running")
    }

    #[inline(always)]
    pub fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a frame is running")
    }
}

impl Frame {
    #[inline(always)]
    fn blank(owner: Value) -> Self {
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
}

const BORROWED_INLINE: usize = 8;

/// Copies of values that are owned elsewhere, laid side by side to be passed as arguments.
pub(crate) struct Borrowed<'a> {
    len: usize,
    inline: [MaybeUninit<Value>; BORROWED_INLINE],
    spilled: Vec<ManuallyDrop<Value>>,
    owners: std::marker::PhantomData<&'a Value>,
}

impl<'a> Borrowed<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            len: 0,
            inline: [const { MaybeUninit::uninit() }; BORROWED_INLINE],
            spilled: Vec::new(),
            owners: std::marker::PhantomData,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, value: &'a Value) {
        // SAFETY: the copy is never dropped, and does not outlive the original.
        let copy = unsafe { ptr::read(value) };
        match self.inline.get_mut(self.len) {
            Some(slot) => _ = slot.write(copy),
            None => self.spill(ManuallyDrop::new(copy)),
        }
        self.len += 1;
    }

    /// Holds `first` and then `rest`, where it held nothing.
    #[inline(always)]
    pub fn prepend(&mut self, first: &'a Value, rest: &'a [Value]) -> &[Value] {
        self.push(first);
        match rest {
            [] => {}
            [second] => self.push(second),
            [second, third] => [second, third].into_iter().for_each(|value| self.push(value)),
            _ => rest.iter().for_each(|value| self.push(value)),
        }
        self
    }

    #[cold]
    fn spill(&mut self, copy: ManuallyDrop<Value>) {
        if self.spilled.is_empty() {
            // SAFETY: all of them are written, and the copies are never dropped.
            self.spilled.extend(self.inline.iter().map(|value| ManuallyDrop::new(unsafe { value.assume_init_read() })));
        }
        self.spilled.push(copy);
    }
}

impl std::ops::Deref for Borrowed<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        let first =
            if self.len <= BORROWED_INLINE { self.inline.as_ptr().cast() } else { self.spilled.as_ptr().cast() };
        // SAFETY: that many are written there.
        unsafe { std::slice::from_raw_parts(first, self.len) }
    }
}

/// The top frame, as an instruction sees it. It stays good while the frames above come and go.
pub(super) struct Running<'a> {
    pub body: &'a Body,
    pub instr: &'a Instr,
    pub position: usize,
    function: &'a Function,
    registers: &'a [Cell<Value>],
}

impl Stack {
    /// The result must not be used once the frame is popped. Only `execute` and `complete` ask, and
    /// popping is the last thing that either does.
    #[inline(always)]
    pub(super) fn running<'a>(&self) -> Running<'a> {
        let frame = self.frame();
        let (position, function) = (frame.position(), frame.function().expect("a Python frame has a function"));
        // SAFETY: none of these lives in the frame itself, and its owner keeps them all alive.
        unsafe {
            let body = &*frame.body;
            let (function, registers) = (&*ptr::from_ref(&**function), &*ptr::from_ref(frame.registers()));
            Running { body, instr: &body.bytecode.instrs[position], position, function, registers }
        }
    }
}

impl<'a> Running<'a> {
    #[inline(always)]
    pub fn get(&self, register: Reg) -> Value {
        // SAFETY: cloning a value runs no other code.
        unsafe { &*self.registers[register.0 as usize].as_ptr() }.clone()
    }

    #[inline(always)]
    pub fn take(&self, register: Reg) -> Value {
        self.registers[register.0 as usize].replace(Value::empty())
    }

    #[inline(always)]
    pub fn set(&self, register: Reg, value: impl Into<Value>) {
        self.registers[register.0 as usize].set(value.into());
    }

    #[inline(always)]
    pub fn read(&self, source: Src) -> Value {
        match source {
            Src::Keep(register) => self.get(register),
            Src::Take(register) => self.take(register),
            Src::Const(index) => self.body.consts[index as usize].clone(),
        }
    }

    #[inline(always)]
    pub fn name(&self, name: Name) -> &'a Ref<Str> {
        &self.body.names[name.0 as usize]
    }

    #[inline]
    pub fn cell(&self, cell: CellRef) -> PyResult<Ref<ClosureCell>> {
        let value = match cell {
            CellRef::Own(register) => Some(self.get(register)),
            CellRef::Free(index) => self.function.closure.as_ref().and_then(|cells| cells.get(index as usize).cloned()),
        };
        value.and_then(|value| value.into_ref().ok()).ok_or_else(|| system_error!("a closure has no such cell"))
    }
}

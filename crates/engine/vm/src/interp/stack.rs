//! The frames of a session, and their registers. Neither lives on the Rust stack.
#![allow(unsafe_code)]

use std::ptr;

use super::code::Body;
use super::frame::{Frame, Frames, Link};
use crate::builtins::generator::Generator;
use crate::prelude::*;

/// A call that crosses from one chunk to the next is slow, so they are large, and are initialised as they fill.
const FIRST_CHUNK_REGISTERS: usize = 2048;
const CHUNK_REGISTERS: usize = 16384;
const REGISTERS_INITIALISED_AT_ONCE: usize = 32;
const MAX_FRAMES_MOVED: usize = 32;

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
    /// The limit is the host's cap, which the program cannot raise.
    is_capped: bool,
    native_frames: usize,
    /// Native frames and their positions, topmost first, that wait for [`Self::place_natives`].
    unplaced: Vec<(usize, Value)>,
    /// Where the frames of the operation that has just paused begin.
    pub paused_at: usize,
}

impl Stack {
    pub fn new(recursion_limit: u32, cap: u32) -> Self {
        Self {
            top: ptr::dangling_mut(),
            end: ptr::dangling_mut(),
            frames: Frames::default(),
            chunks: Vec::new(),
            chunks_in_use: 0,
            recursion_limit: recursion_limit.min(cap) as usize,
            is_capped: cap <= recursion_limit,
            native_frames: 0,
            unplaced: Vec::new(),
            paused_at: 0,
        }
    }

    pub fn set_recursion_limit(&mut self, limit: u32, cap: u32) {
        (self.recursion_limit, self.is_capped) = (limit.min(cap) as usize, cap <= limit);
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
            let cap = self.is_capped.then(|| format!(": the host's max_recursion_depth is {}", self.recursion_limit));
            return Err(error!(exc::RECURSION_ERROR, "maximum recursion depth exceeded{}", cap.unwrap_or_default()));
        }
        self.frames.grow()?;
        self.fit_room();
        Ok(())
    }

    #[inline]
    fn fit_room(&mut self) {
        self.frames.set_room(self.recursion_limit.saturating_add(self.native_frames));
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
        self.frames.shrink();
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
    /// One that lies deep waits, so that a pause beneath many builtins moves each frame once.
    pub fn insert_native(&mut self, position: usize, state: Value) {
        if self.frames.len() - position > MAX_FRAMES_MOVED {
            return self.unplaced.push((position, state));
        }
        self.frames.insert(position, Frame::blank(state));
        self.native_frames += 1;
    }

    /// Follows the last [`Self::insert_native`] of a pause.
    #[inline]
    pub fn place_natives(&mut self) {
        if !self.unplaced.is_empty() {
            self.merge_unplaced();
        }
    }

    #[cold]
    fn merge_unplaced(&mut self) {
        let (unplaced, mut unmoved) = (std::mem::take(&mut self.unplaced), self.frames.len());
        unplaced.iter().for_each(|_| self.insert_native(self.frames.len(), Value::none()));
        // The blank frames sink as one gap, which leaves one behind at each position.
        for (gap, (position, state)) in (1..=unplaced.len()).rev().zip(unplaced) {
            (position..unmoved).rev().for_each(|index| self.frames.swap(index, index + gap));
            self.frames[position + gap - 1].owner = state;
            unmoved = position;
        }
    }

    /// Gives back what a deep recursion took.
    pub fn shrink(&mut self) {
        self.frames.shrink();
    }

    /// Pops the top frame, releases its registers unless a generator owns them, and returns its owner.
    #[inline(always)]
    pub fn pop(&mut self) -> Value {
        assert!(!self.frames.is_empty(), "a frame is running");
        // SAFETY: there is a frame, which is read once.
        let frame = unsafe { self.frames.pop().read() };
        if frame.body.is_null() {
            self.native_frames -= 1;
            self.fit_room();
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

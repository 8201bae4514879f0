//! The limit on recursion in native code, which is counted in bytes of stack.

use crate::prelude::*;

/// Unoptimised frames are many times larger.
const STACK_SCALE: usize = if cfg!(debug_assertions) { 8 } else { 1 };
/// The most stack that native code uses between two checks.
const RED_ZONE_BYTES: usize = STACK_SCALE * (64 << 10);
/// What the host's thread is trusted to have left beyond the red zone, so that most runs never ask.
const ASSUMED_STACK_BYTES: usize = 24 << 10;
const SEGMENT_BYTES: usize = STACK_SCALE << 20;
/// These are not counted as memory, and are all that recursion with no Python calls in it gets.
const FREE_SEGMENTS: u32 = 8;
/// Recursion through builtins earns one more segment for this many Python frames.
const FRAMES_PER_SEGMENT: usize = 256;

/// In WebAssembly, how far the stack in memory may grow before the host is asked about the engine's own.
const WASM_STRIDE_BYTES: usize = 8 << 10;
/// These fit the megabyte that the linker gives that stack.
const MAX_WASM_STRIDES: u32 = 96;

#[derive(Default)]
pub(super) struct NativeStack {
    /// The stack may grow down to here without a closer look.
    floor: usize,
    is_measured: bool,
    segments: u32,
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

fn too_deep() -> PyErr {
    error!(exc::RECURSION_ERROR, "maximum recursion depth exceeded")
}

/// The floor of a stack that has this many bytes left.
#[inline(always)]
fn floor_for(remaining: usize) -> usize {
    stack_position().saturating_sub(remaining).saturating_add(RED_ZONE_BYTES)
}

impl Vm {
    #[inline(always)]
    pub(crate) fn reset_stack_floor(&mut self) {
        self.budget.stack.floor = stack_position().saturating_sub(ASSUMED_STACK_BYTES);
        self.budget.stack.is_measured = false;
    }

    /// Runs native code that may recurse, on more stack if need be, or raises `RecursionError`.
    #[inline(always)]
    pub fn guard_stack<T>(&mut self, action: impl FnOnce(&mut Self) -> PyResult<T>) -> PyResult<T> {
        if self.has_stack() { action(self) } else { self.on_more_stack(action) }
    }

    /// Runs a library that recurses without asking, on at least `bytes` of stack. `action` is told how many there are.
    pub fn with_stack<T>(&mut self, bytes: usize, action: impl FnOnce(&mut Self, usize) -> PyResult<T>) -> PyResult<T> {
        let usual = if cfg!(target_family = "wasm") { Some(bytes) } else { stacker::remaining_stack() };
        if let Some(remaining) = usual.filter(|&remaining| remaining >= bytes) {
            return action(self, remaining);
        }
        let size = SEGMENT_BYTES.max(4 * bytes);
        self.on_new_segment(size, |vm| action(vm, size)).unwrap_or_else(|| Err(too_deep()))
    }

    #[inline(always)]
    pub(crate) fn has_stack(&self) -> bool {
        stack_position() > self.budget.stack.floor
    }

    #[cold]
    #[inline(never)]
    fn on_more_stack<T>(&mut self, action: impl FnOnce(&mut Self) -> PyResult<T>) -> PyResult<T> {
        let (mut action, mut result) = (Some(action), None);
        self.with_more_stack(&mut |vm| result = action.take().map(|action| action(vm)));
        result.unwrap_or_else(|| Err(too_deep()))
    }

    #[cold]
    fn with_more_stack(&mut self, action: &mut dyn FnMut(&mut Self)) {
        if cfg!(target_family = "wasm") {
            return self.with_another_stride(action);
        }
        if !std::mem::replace(&mut self.budget.stack.is_measured, true)
            && let Some(remaining) = stacker::remaining_stack().filter(|&remaining| remaining > 2 * RED_ZONE_BYTES)
        {
            self.budget.stack.floor = floor_for(remaining.min(SEGMENT_BYTES));
            return action(self);
        }
        self.on_new_segment(SEGMENT_BYTES, action);
    }

    /// `None` if there may be no more.
    #[cold]
    fn on_new_segment<T>(&mut self, bytes: usize, action: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let (_counted, floor) = (self.allow_segment()?, self.budget.stack.floor);
        self.budget.stack.segments += 1;
        let result = stacker::grow(bytes, || {
            self.budget.stack.floor = floor_for(bytes);
            action(self)
        });
        self.budget.stack.segments -= 1;
        self.budget.stack.floor = floor;
        Some(result)
    }

    /// What one more segment counts against the memory limit, if there may be one.
    fn allow_segment(&self) -> Option<Charge> {
        let Some(earned) = self.budget.stack.segments.checked_sub(FREE_SEGMENTS) else {
            return Some(Charge::default());
        };
        let is_allowed = (earned as usize) < self.stack.depth() / FRAMES_PER_SEGMENT && reserve(SEGMENT_BYTES).is_ok();
        is_allowed.then(|| Charge::new(SEGMENT_BYTES))
    }

    /// A WebAssembly engine keeps calls on a stack that no program can measure or replace.
    fn with_another_stride(&mut self, action: &mut dyn FnMut(&mut Self)) {
        if self.budget.stack.segments < MAX_WASM_STRIDES && (self.host.is_none() || self.host().has_call_stack()) {
            let lower = stack_position().saturating_sub(WASM_STRIDE_BYTES);
            let floor = std::mem::replace(&mut self.budget.stack.floor, lower);
            self.budget.stack.segments += 1;
            action(self);
            self.budget.stack.segments -= 1;
            self.budget.stack.floor = floor;
        }
    }
}

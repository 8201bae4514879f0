//! Arguments put together without counting them.
#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

use crate::prelude::*;

const INLINE: usize = 8;

/// Copies of values that are owned elsewhere, laid side by side to be passed as arguments.
pub(crate) struct Borrowed<'a> {
    len: usize,
    inline: [MaybeUninit<Value>; INLINE],
    spilled: Vec<ManuallyDrop<Value>>,
    owners: std::marker::PhantomData<&'a Value>,
}

impl<'a> Borrowed<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            len: 0,
            inline: [const { MaybeUninit::uninit() }; INLINE],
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
        let first = if self.len <= INLINE { self.inline.as_ptr().cast() } else { self.spilled.as_ptr().cast() };
        // SAFETY: that many are written there.
        unsafe { std::slice::from_raw_parts(first, self.len) }
    }
}

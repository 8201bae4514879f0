//! Arguments put together without counting them.
#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr;

const INLINE: usize = 16;

/// Copies of values that are owned elsewhere, laid side by side to be passed as arguments.
pub(crate) struct Borrowed<'a, T> {
    len: usize,
    inline: [MaybeUninit<T>; INLINE],
    spilled: Vec<ManuallyDrop<T>>,
    owners: std::marker::PhantomData<&'a T>,
}

impl<'a, T> Borrowed<'a, T> {
    /// More than this many are kept on the heap.
    pub const INLINE: usize = INLINE;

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
    pub fn push(&mut self, value: &'a T) {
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
    pub fn prepend(&mut self, first: &'a T, rest: &'a [T]) -> &[T] {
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
    fn spill(&mut self, copy: ManuallyDrop<T>) {
        if self.spilled.is_empty() {
            // SAFETY: all of them are written, and the copies are never dropped.
            self.spilled.extend(self.inline.iter().map(|value| ManuallyDrop::new(unsafe { value.assume_init_read() })));
        }
        self.spilled.push(copy);
    }
}

impl<T> std::ops::Deref for Borrowed<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        let first = if self.len <= INLINE { self.inline.as_ptr().cast() } else { self.spilled.as_ptr().cast() };
        // SAFETY: that many are written there.
        unsafe { std::slice::from_raw_parts(first, self.len) }
    }
}

/// As [`Borrowed`], for a count that is known.
#[inline(always)]
pub(crate) fn side_by_side<T, const N: usize>(values: [&T; N]) -> impl std::ops::Deref<Target = [T; N]> {
    // SAFETY: the copies are never dropped, and the result captures the lifetime of the originals.
    ManuallyDrop::new(values.map(|value| unsafe { ptr::read(value) }))
}

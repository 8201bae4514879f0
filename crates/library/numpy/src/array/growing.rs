//! The bytes of a new array, written from the first to the last.

use montane_arrays::loops::vectorized;

use super::count;
use crate::prelude::*;

/// Each block is cleared just before it is written, so that a faulty kernel cannot show stale memory.
pub struct Growing(HeapVec<u8>);

impl Growing {
    /// With room for the items of `shape`.
    #[inline]
    pub fn new(shape: &[usize], item_size: usize) -> PyResult<Self> {
        let len = count(shape, item_size)? * item_size;
        reserve(len).map(|()| Self(HeapVec::with_capacity(len)))
    }

    /// `len` more bytes.
    #[inline]
    pub fn next(&mut self, len: usize) -> &mut [u8] {
        let start = self.0.len();
        if len >= 1024 {
            self.clear_by_vectors(len);
        }
        self.0.resize(start + len, 0);
        &mut self.0[start..]
    }

    /// `memset` would clear this much with a string instruction, which the writes that follow have to wait for.
    fn clear_by_vectors(&mut self, len: usize) {
        vectorized(
            #[inline(always)]
            || {
                let zeros = std::hint::black_box([0; 256]);
                (0..len / zeros.len()).for_each(|_| self.0.extend_from_slice(&zeros));
            },
        );
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[inline]
    pub fn into_memory(self) -> Memory {
        Memory::of_bytes(self.0)
    }

    /// The array in C order, of the shape that it was made for. The dtype has no objects and no subarray.
    #[inline]
    pub fn finish(self, shape: &[usize], dtype: DType) -> Array {
        Array::packed(self.into_memory(), shape, dtype)
    }
}

impl AsRef<[u8]> for Growing {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

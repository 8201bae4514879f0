//! Appending a few bytes at a time.

use crate::utf8;

const ROOM: usize = 256;

/// A vector stores its length and reloads its address for every append, since bytes might alias them. This gathers them
/// on the stack, where the position stays in a register.
pub struct Sink<'a> {
    out: &'a mut Vec<u8>,
    buffer: &'a mut [u8; ROOM + 16],
    len: usize,
}

impl Sink<'_> {
    /// Appends to `out` what `write` puts in the sink.
    #[inline(always)]
    pub fn over<R>(out: &mut Vec<u8>, write: impl FnOnce(&mut Sink<'_>) -> R) -> R {
        let mut sink = Sink { out, buffer: &mut [0; _], len: 0 };
        let result = write(&mut sink);
        sink.out.extend_from_slice(&sink.buffer[..sink.len]);
        result
    }

    /// Appends the first `count` of the bytes.
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: [u8; N], count: usize) {
        if self.len >= ROOM {
            self.out.extend_from_slice(&self.buffer[..self.len]);
            self.len = 0;
        }
        self.buffer[self.len..][..N].copy_from_slice(&bytes);
        self.len += count;
    }

    #[inline(always)]
    pub fn put_char(&mut self, point: u32) {
        let mut encoded = [0; 4];
        let count = utf8::encode(point, &mut encoded).len();
        self.put(encoded, count);
    }
}

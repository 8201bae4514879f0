//! Writing text whose size was computed first, straight into the object that will hold it.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use montane_text::short;

use crate::prelude::*;

pub struct Filler<'a> {
    /// The first `at` bytes are written.
    room: &'a mut [MaybeUninit<u8>],
    at: usize,
}

impl Filler<'_> {
    /// Leaves all of `room` initialised: with zeros, where `fill` has not written.
    #[inline(always)]
    pub(crate) fn fill(room: &mut [MaybeUninit<u8>], fill: impl FnOnce(&mut Filler<'_>)) {
        let mut filler = Filler { room, at: 0 };
        fill(&mut filler);
        if filler.at < filler.room.len() {
            filler.room[filler.at..].fill(MaybeUninit::new(0));
        }
    }

    /// A vector of `len` bytes. Checks the memory limit.
    #[inline(always)]
    pub(crate) fn vector(len: usize, fill: impl FnOnce(&mut Filler<'_>)) -> PyResult<HeapVec<u8>> {
        reserve(len)?;
        let mut data = HeapVec::with_capacity(len);
        Self::fill(&mut data.spare_capacity_mut()[..len], fill);
        // SAFETY: `fill` has initialised that many.
        unsafe { data.set_len(len) };
        Ok(data)
    }

    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        let room = &mut self.room[self.at..][..bytes.len()];
        short::in_blocks(
            bytes.len(),
            #[inline(always)]
            |at, count| _ = room[at..at + count].write_copy_of_slice(&bytes[at..at + count]),
        );
        self.at += bytes.len();
    }

    #[inline(always)]
    pub fn put_each(&mut self, bytes: impl Iterator<Item = u8>) {
        let mut count = 0;
        for (to, byte) in self.room[self.at..].iter_mut().zip(bytes) {
            to.write(byte);
            count += 1;
        }
        self.at += count;
    }

    #[inline]
    pub fn repeat(&mut self, bytes: &[u8], times: usize) {
        let (start, end) = (self.at, self.at + bytes.len() * times);
        if let [byte] = bytes {
            let room = &mut self.room[start..end];
            short::in_blocks(
                times,
                #[inline(always)]
                |at, count| room[at..at + count].fill(MaybeUninit::new(*byte)),
            );
        } else if times > 0 {
            self.put(bytes);
            while self.at < end {
                let count = (self.at - start).min(end - self.at);
                self.room.copy_within(start..start + count, self.at);
                self.at += count;
            }
        }
        self.at = end;
    }

    /// What has been written so far.
    #[inline(always)]
    pub fn written(&mut self) -> &mut [u8] {
        // SAFETY: each method writes what it moves `at` past.
        unsafe { self.room[..self.at].assume_init_mut() }
    }
}

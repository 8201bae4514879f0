//! `bytes`, and access to anything that is like it.

mod binary;
mod buffer;
mod construct;
mod methods;

use std::cell::Cell;
use std::ops::Deref;

pub use binary::hex_of;
pub use buffer::{Buffer, Writable};
pub(crate) use construct::{byte_value, bytes_by_protocol, start_gather};

use super::str::hash_text;
use crate::object::Kind;
use crate::ops::position;
use crate::prelude::*;
use crate::text::Filler;

/// The payload of `bytes`. To accept any bytes-like argument, take a [`Buffer`].
#[derive(State)]
pub struct Bytes {
    data: HeapVec<u8>,
    /// Zero until it is computed.
    #[state(skip)]
    hash: Cell<i64>,
}

class!(
    /// The class `bytes`.
    pub BYTES: Bytes = ClassDef::new("bytes").kind(Kind::Bytes).item(Bytes::item).subclassable().matches_self()
);

/// A copy of `data` that counts against the memory limit.
#[inline(always)]
pub(crate) fn copy_of(data: &[u8]) -> PyResult<HeapVec<u8>> {
    Filler::vector(data.len(), |out| out.put(data))
}

impl Bytes {
    /// A copy of `data`. Checks the memory limit.
    pub fn new(data: &[u8]) -> PyResult<Ref<Self>> {
        copy_of(data).map(Self::from_vec)
    }

    /// An instance of a subclass, which takes over `data`.
    pub fn with_class(class: &Ref<Type>, data: HeapVec<u8>) -> PyResult<Ref<Self>> {
        Ref::with_class(class, Self { data, hash: Cell::new(0) })
    }

    fn item(this: &Value, index: i64) -> Option<Value> {
        let bytes = this.exact::<Self>()?;
        bytes.get(position(index, bytes.len())).map(|&byte| byte.into())
    }

    /// Python's hash of it, which is computed once. That costs no step, since making the bytes took as long.
    #[inline]
    pub(crate) fn hash(&self) -> i64 {
        if self.hash.get() == 0 {
            crate::heap::heap().note_work(self.len());
            self.hash.set(hash_text(self));
        }
        self.hash.get()
    }

    /// Takes over `data` without copying it.
    #[inline]
    pub fn from_vec(data: HeapVec<u8>) -> Ref<Self> {
        Ref::new(Self { data, hash: Cell::new(0) })
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.data
    }
}

//! `bytearray`

mod methods;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::bytes::{Buffer, copy_of};
use crate::ops::position;
use crate::prelude::*;

/// The payload of `bytearray`. A reader shares its storage, and a later write copies it, so a [`Buffer`] never changes.
#[derive(Default, State)]
#[state(check = Self::is_valid)]
pub struct ByteArray {
    #[state(serde)]
    data: Storage,
    /// Deleting from the front only moves this, so a `bytearray` can be a queue.
    start: Cell<usize>,
    /// Each view holds a clone, and the size is fixed while one does.
    #[state(skip)]
    pins: OnceCell<Rc<()>>,
}

class!(
    /// The class `bytearray`.
    pub BYTEARRAY: ByteArray = ClassDef::new("bytearray")
        .length(|this| Some(this.exact::<ByteArray>()?.len()))
        .item(ByteArray::item)
        .store(ByteArray::store)
        .subclassable()
        .matches_self()
);

/// Shared with each [`Buffer`] that is reading it, and copied if it must change while one is.
#[derive(Default)]
struct Storage(RefCell<Rc<HeapVec<u8>>>);

impl Serialize for Storage {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&self.0.borrow())
    }
}

impl<'de> Deserialize<'de> for Storage {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let data = copy_of(<&[u8]>::deserialize(input)?).map_err(|_| serde::de::Error::custom("too large"))?;
        Ok(Self(RefCell::new(Rc::new(data))))
    }
}

impl ByteArray {
    /// A copy of `data`. Checks the memory limit.
    pub fn new(data: &[u8]) -> PyResult<Ref<Self>> {
        copy_of(data).map(Self::from_vec)
    }

    /// Takes over `data` without copying it.
    pub fn from_vec(data: HeapVec<u8>) -> Ref<Self> {
        Ref::new(Self { data: Storage(RefCell::new(Rc::new(data))), start: Cell::new(0), pins: OnceCell::new() })
    }

    fn is_valid(&self) -> bool {
        self.start.get() <= self.data.0.borrow().len()
    }

    /// The count of bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.data.0.borrow().len().saturating_sub(self.start.get())
    }

    /// Whether it holds no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The byte at `index`, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<u8> {
        self.data.0.borrow().get(self.start.get().checked_add(index)?).copied()
    }

    /// The bytes of the item with a Python index, where each has `N`.
    #[inline(always)]
    pub fn packed_item<const N: usize>(&self, index: i64) -> Option<[u8; N]> {
        let data = self.data.0.borrow();
        let items = data.get(self.start.get()..)?.as_chunks().0;
        items.get(position(index, items.len())).copied()
    }

    /// Replaces what [`Self::packed_item`] gives. `None` if there is no such item, or no memory for a copy that is due.
    #[inline(always)]
    pub fn set_packed_item<const N: usize>(&self, index: i64, item: [u8; N]) -> Option<()> {
        let set = |bytes: &mut [u8]| {
            let (at, items) = (position(index, bytes.len() / N), bytes.as_chunks_mut().0);
            items.get_mut(at).map(|place| *place = item)
        };
        self.modify(set).ok()?
    }

    fn item(this: &Value, index: i64) -> Option<Value> {
        this.exact::<Self>()?.packed_item(index).map(|[byte]| byte.into())
    }

    fn store(this: &Value, index: i64, byte: &Value) -> Option<()> {
        this.exact::<Self>()?.set_packed_item(index, [byte.as_small_int()?.try_into().ok()?])
    }

    /// The bytes as they are now. The result may be held while Python code runs.
    #[inline]
    pub fn read(&self) -> Buffer<'static> {
        let data = self.data.0.borrow().clone();
        let range = self.start.get().min(data.len())..data.len();
        Buffer::shared(data, range)
    }

    /// Whether a call of [`Self::modify`] is under way, during which the bytes cannot be reached in any other way.
    #[inline]
    pub fn is_being_modified(&self) -> bool {
        self.data.0.try_borrow().is_err()
    }

    /// Forbids resizing while the result lives.
    pub(crate) fn pin(&self) -> Rc<()> {
        self.pins.get_or_init(Rc::default).clone()
    }

    /// Whether a `memoryview` of it exists, which forbids resizing.
    #[inline]
    pub fn is_pinned(&self) -> bool {
        self.pins.get().is_some_and(|pins| Rc::strong_count(pins) > 1)
    }

    /// Raises `BufferError` while a `memoryview` of it exists.
    pub fn check_resizable(&self) -> PyResult<()> {
        if self.is_pinned() {
            return Err(error!(exc::BUFFER_ERROR, "Existing exports of data: object cannot be re-sized"));
        }
        Ok(())
    }

    #[inline]
    fn with_storage<R>(&self, change: impl FnOnce(&mut HeapVec<u8>) -> R) -> PyResult<R> {
        let mut data = self.data.0.borrow_mut();
        if Rc::strong_count(&data) > 1 {
            Self::unshare(&mut data)?;
        }
        Ok(change(Rc::make_mut(&mut data)))
    }

    #[cold]
    fn unshare(data: &mut Rc<HeapVec<u8>>) -> PyResult<()> {
        copy_of(data).map(|copy| *data = Rc::new(copy))
    }

    /// Changes the bytes in place. `change` runs no Python code.
    #[inline]
    pub fn modify<R>(&self, change: impl FnOnce(&mut [u8]) -> R) -> PyResult<R> {
        self.with_storage(|data| change(&mut data[self.start.get()..]))
    }

    /// Appends bytes. Fails if it is pinned or they pass the memory limit.
    #[inline]
    pub fn extend(&self, more: &[u8]) -> PyResult<()> {
        if !more.is_empty() {
            self.check_resizable()?;
        }
        self.with_storage(|data| data.add_all(more))?
    }

    /// Cuts to `len` bytes, or fills with zeros up to it.
    pub fn resize(&self, vm: &mut Vm, len: usize) -> PyResult<()> {
        let Some(more) = len.checked_sub(self.len()).filter(|&more| more > 0) else {
            return self.splice(vm, len..usize::MAX, &[]);
        };
        self.check_resizable()?;
        self.with_storage(|data| data.grow(more).map(|()| data.resize(self.start.get() + len, 0)))??;
        vm.charge_bytes(more)
    }

    /// Replaces the bytes in `range`, which is cut to fit.
    pub fn splice(&self, vm: &mut Vm, range: Range<usize>, new: &[u8]) -> PyResult<()> {
        let len = self.len();
        let from = range.start.min(len);
        let to = range.end.clamp(from, len);
        if to - from != new.len() {
            self.check_resizable()?;
        }
        let moved = self.with_storage(|data| -> PyResult<usize> {
            let (start, end, mut moved) = (self.start.get(), data.len(), 0);
            if from == 0 && new.len() <= to {
                self.start.set(start + to - new.len());
            } else if to - from != new.len() {
                let new_end = end - (to - from) + new.len();
                data.grow(new_end.saturating_sub(end))?;
                data.resize(new_end.max(end), 0);
                data.copy_within(start + to..end, start + from + new.len());
                data.truncate(new_end);
                moved = len - to;
            }
            let start = self.start.get();
            data[start + from..][..new.len()].copy_from_slice(new);
            if data.len() - start < data.capacity() / 4 {
                data.drain(..self.start.take());
                data.shrink_to_fit();
            }
            Ok(moved)
        })??;
        vm.charge_bytes(moved + new.len())
    }
}

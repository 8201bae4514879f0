//! Memory that counts against the session's limit without being an object.

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use allocator_api2::alloc::{AllocError, Allocator, Global};

use super::pages::MAX_CELL_BYTES;
use super::{Heap, entered_heap, heap};
use crate::{PyErr, PyResult, Value, exc};

/// The allocator of the entered session. It never refuses: growth past the limit raises at the next
/// charge, so call [`reserve`] before anything whose size a program chooses.
#[derive(Clone, Copy, Default)]
pub struct Metered(NotSend);

/// Keeps what lies in a session's memory on the thread that runs the session.
type NotSend = PhantomData<*const ()>;

impl Metered {
    pub(crate) const ENTERED: Self = Self(PhantomData);
}

type MeteredVec<T> = allocator_api2::vec::Vec<T, Metered>;

/// A vector that counts against the memory limit. It dereferences to one with all of `Vec`'s methods.
#[derive(Clone, PartialEq, Eq)]
#[repr(transparent)]
pub struct HeapVec<T>(pub MeteredVec<T>);

impl<T> HeapVec<T> {
    /// An empty vector, which allocates nothing yet.
    #[inline]
    pub const fn new() -> Self {
        Self(MeteredVec::new_in(Metered::ENTERED))
    }

    /// For a capacity that is small, or reserved.
    #[inline(always)]
    pub fn with_capacity(capacity: usize) -> Self {
        Self(MeteredVec::with_capacity_in(capacity, Metered::ENTERED))
    }

    // What follows hides methods of the inner vector, which check its capacity and store its length for every item.

    /// For a count that is small, or reserved.
    #[inline(always)]
    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) {
        let mut items = items.into_iter();
        let (least, most) = items.size_hint();
        self.make_room(least);
        if most == Some(least) {
            return self.fill_spare(items);
        }
        self.fill_spare(&mut items);
        items.for_each(|item| self.push(item));
    }

    /// For a count that is small, or reserved.
    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Clone,
    {
        self.make_room(items.len());
        let len = self.len() + items.len();
        self.spare_capacity_mut()[..items.len()].write_clone_of_slice(items);
        // SAFETY: that has written them all.
        unsafe { self.set_len(len) };
    }

    /// For a length that is small, or reserved.
    #[inline]
    pub fn resize(&mut self, len: usize, item: T)
    where
        T: Clone,
    {
        match len.checked_sub(self.len()) {
            Some(more) => self.extend((0..more).map(|_| item.clone())),
            None => self.truncate(len),
        }
    }

    /// Appends the items, after checking the memory limit for as many as they are sure to be.
    #[inline(always)]
    pub fn add_each(&mut self, items: impl Iterator<Item = T>) -> PyResult<()> {
        self.grow(items.size_hint().0).map(|()| self.extend(items))
    }

    /// Empties the vector without dropping its items, for one whose items own nothing any more.
    pub(crate) fn forget_items(&mut self) {
        // SAFETY: no item has to be initialised, and leaking is safe.
        unsafe { self.set_len(0) };
    }

    #[inline(always)]
    fn make_room(&mut self, additional: usize) {
        if additional > self.capacity() - self.len() {
            self.enlarge(additional.max(self.len() / 2));
        }
    }

    #[inline(never)]
    fn enlarge(&mut self, additional: usize) {
        self.reserve_exact(additional);
    }

    /// Appends as many of the items as there is room for.
    #[inline(always)]
    fn fill_spare(&mut self, items: impl Iterator<Item = T>) {
        let mut len = self.len();
        for (slot, item) in self.spare_capacity_mut().iter_mut().zip(items) {
            slot.write(item);
            len += 1;
        }
        // SAFETY: the loop has written that many.
        unsafe { self.set_len(len) };
    }
}

impl HeapVec<u8> {
    /// `len` zeros. Checks the memory limit. The pages of a large vector cost nothing until they are touched.
    #[inline]
    pub fn zeroed(len: usize) -> PyResult<Self> {
        reserve(len)?;
        let block = Layout::array::<u8>(len).ok().and_then(|layout| Metered::ENTERED.allocate_zeroed(layout).ok());
        let first = block.ok_or_else(|| heap().out_of_memory(len))?.as_ptr().cast();
        // SAFETY: the block has that layout, comes from that allocator, and is initialised.
        Ok(Self(unsafe { MeteredVec::from_raw_parts_in(first, len, len, Metered::ENTERED) }))
    }
}

impl HeapVec<Value> {
    /// Registers, as many as a verified code object asks for.
    #[inline(always)]
    pub(crate) fn unbound(count: usize) -> Self {
        let mut registers = Self::with_capacity(count);
        // SAFETY: there is room for that many, and all are written.
        unsafe {
            (0..count).for_each(|index| registers.as_mut_ptr().add(index).write(Value::empty()));
            registers.set_len(count);
        }
        registers
    }
}

impl<T> Default for HeapVec<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for HeapVec<T> {
    type Target = MeteredVec<T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for HeapVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T> FromIterator<T> for HeapVec<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let mut all = Self::with_capacity(items.size_hint().0);
        all.extend(items);
        all
    }
}

impl<T> IntoIterator for HeapVec<T> {
    type Item = T;
    type IntoIter = allocator_api2::vec::IntoIter<T, Metered>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a HeapVec<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[inline(always)]
fn fits_cell(layout: Layout) -> bool {
    layout.size() <= MAX_CELL_BYTES && layout.align() <= 8
}

#[inline(never)]
fn allocate_outside(layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
    Global.allocate(layout).inspect(|_| heap().add_outside(layout.size()))
}

/// Bytes that are freed outside any session stay counted in the one that had them.
#[inline]
fn uncount(bytes: usize) {
    if let Some(heap) = entered_heap() {
        heap.remove_outside(bytes);
    }
}

// SAFETY: a block's layout decides, the same way each time, whether it is a cell or `Global`'s.
unsafe impl Allocator for Metered {
    #[inline(always)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        if layout.size() == 0 {
            return Global.allocate(layout);
        }
        if fits_cell(layout) {
            let cell = heap().alloc_cell(layout.size(), false);
            // SAFETY: a cell has at least two words. The first must not go on marking it as free.
            unsafe { cell.cast::<u64>().write(0) };
            return Ok(NonNull::slice_from_raw_parts(cell, layout.size()));
        }
        allocate_outside(layout)
    }

    #[inline]
    fn allocate_zeroed(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        if !fits_cell(layout) {
            return Global.allocate_zeroed(layout).inspect(|_| heap().add_outside(layout.size()));
        }
        // SAFETY: the block has that size.
        self.allocate(layout).inspect(|block| unsafe { block.cast::<u8>().write_bytes(0, layout.size()) })
    }

    #[inline]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        if layout.size() == 0 {
            return;
        }
        // SAFETY: `allocate` made the same choice for this layout.
        unsafe {
            if fits_cell(layout) {
                Heap::free_cell(block);
            } else {
                uncount(layout.size());
                Global.deallocate(block, layout);
            }
        }
    }

    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        // SAFETY: the caller passes a block of layout `old`, and `new` is no smaller.
        unsafe {
            if !fits_cell(old) {
                return Global.grow(block, old, new).inspect(|_| heap().add_outside(new.size() - old.size()));
            }
            let grown = self.allocate(new)?;
            ptr::copy_nonoverlapping(block.as_ptr(), grown.as_ptr().cast(), old.size());
            self.deallocate(block, old);
            Ok(grown)
        }
    }
}

impl Heap {
    pub(super) fn add_outside(&self, bytes: usize) {
        self.outside.set(self.outside.get() + bytes);
        self.note_work(bytes);
        self.note_growth();
    }

    pub(super) fn remove_outside(&self, bytes: usize) {
        self.outside.set(self.outside.get().saturating_sub(bytes));
    }

    pub(crate) fn out_of_memory(&self, wanted: usize) -> PyErr {
        let (needed, limit) = (self.used().saturating_add(wanted), self.limit.get());
        PyErr::new(&exc::MEMORY_ERROR, format!("memory limit exceeded: {needed} bytes > {limit} bytes"))
    }

    fn make_room(&self, bytes: usize) -> PyResult<()> {
        // Strings and tables count in 32 bits.
        let fits = || bytes < u32::MAX as usize && self.used().saturating_add(bytes) <= self.limit.get();
        if !fits() && bytes <= self.limit.get() {
            self.collect();
        }
        if fits() { Ok(()) } else { Err(self.out_of_memory(bytes)) }
    }
}

/// Raises `MemoryError` unless `bytes` more would fit the limit, collecting cycles first if need be.
#[inline]
pub fn reserve(bytes: usize) -> PyResult<()> {
    const NEGLIGIBLE: usize = 4096;
    if bytes <= NEGLIGIBLE { Ok(()) } else { heap().make_room(bytes) }
}

/// Growth that checks the memory limit first.
pub trait Grow<T> {
    /// Makes room for `additional` more items.
    fn grow(&mut self, additional: usize) -> PyResult<()>;
    /// Appends an item.
    fn add(&mut self, item: T) -> PyResult<()>;
    /// Appends copies of `items`.
    fn add_all(&mut self, items: &[T]) -> PyResult<()>
    where
        T: Clone;
}

/// The capacity that holds `additional` more items: double while that is cheap, then by a half.
#[inline]
fn next_capacity<T>(len: usize, capacity: usize, additional: usize, counted: usize) -> PyResult<usize> {
    let step = if capacity < 1 << 16 { capacity.max(4) } else { capacity / 2 };
    let wanted = len.saturating_add(additional).max(capacity + step);
    reserve((wanted - counted).saturating_mul(size_of::<T>()))?;
    Ok(wanted)
}

macro_rules! grow {
    ($vec:ty, $counted:expr) => {
        impl<T> Grow<T> for $vec {
            #[inline(always)]
            fn grow(&mut self, additional: usize) -> PyResult<()> {
                #[inline(never)]
                fn enlarge<T>(this: &mut $vec, additional: usize) -> PyResult<()> {
                    let counted = if $counted { this.capacity() } else { 0 };
                    let capacity = next_capacity::<T>(this.len(), this.capacity(), additional, counted)?;
                    if this.capacity() == 0 {
                        *this = <$vec>::with_capacity(capacity);
                    } else {
                        let more = capacity - this.len();
                        this.reserve_exact(more);
                    }
                    Ok(())
                }
                if additional > self.capacity() - self.len() { enlarge(self, additional) } else { Ok(()) }
            }

            #[inline(always)]
            fn add(&mut self, item: T) -> PyResult<()> {
                self.grow(1)?;
                let len = self.len();
                // SAFETY: `grow` made room for it.
                unsafe {
                    self.as_mut_ptr().add(len).write(item);
                    self.set_len(len + 1);
                }
                Ok(())
            }

            #[inline]
            fn add_all(&mut self, items: &[T]) -> PyResult<()>
            where
                T: Clone,
            {
                self.grow(items.len()).map(|()| self.extend_from_slice(items))
            }
        }
    };
}

grow!(HeapVec<T>, true);
// A scratch `Vec` is not counted, so all of it must fit beside the heap.
grow!(Vec<T>, false);

/// Counts memory that a library allocated, such as a big int's digits, for as long as this lives.
#[derive(Default)]
pub struct Charge(Cell<usize>, NotSend);

impl Charge {
    /// Counts `bytes` without checking the limit: [`reserve`] does that.
    pub fn new(bytes: usize) -> Self {
        if bytes > 0 {
            heap().add_outside(bytes);
        }
        Self(Cell::new(bytes), PhantomData)
    }

    /// Counts `bytes` in place of what it did. Only the growth counts as allocation.
    pub fn resize(&self, bytes: usize) {
        match self.0.replace(bytes) {
            before if before < bytes => heap().add_outside(bytes - before),
            before => uncount(before - bytes),
        }
    }

    /// Hands some of the count to another owner.
    pub(crate) fn split_off(&mut self, bytes: usize) -> Self {
        let bytes = bytes.min(self.0.get());
        *self.0.get_mut() -= bytes;
        Self(Cell::new(bytes), PhantomData)
    }
}

impl Drop for Charge {
    #[inline]
    fn drop(&mut self) {
        if self.0.get() > 0 {
            uncount(self.0.get());
        }
    }
}

/// A field that `#[state(charge = …)]` can mark.
#[doc(hidden)]
pub trait Recharge {
    fn recharge(&self, bytes: usize);
}

impl Recharge for Charge {
    fn recharge(&self, bytes: usize) {
        self.resize(bytes);
    }
}

impl Recharge for Cell<Charge> {
    fn recharge(&self, bytes: usize) {
        self.set(Charge::new(bytes));
    }
}

impl Recharge for RefCell<Charge> {
    fn recharge(&self, bytes: usize) {
        self.borrow().resize(bytes);
    }
}

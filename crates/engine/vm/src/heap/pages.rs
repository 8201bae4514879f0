//! Size-class free lists over pages that belong to one session.
//!
//! Objects that can hold references get pages of their own, so the collector finds them by walking
//! pages and an allocation links nothing.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use super::Heap;
use crate::object::{Header, Kind, flag};

const PAGE_BYTES: usize = 4 << 10;
/// A small heap grows in small chunks. mimalloc rounds those up by a quarter, and hardly rounds the large ones.
const SMALL_HEAP_BYTES: usize = 1 << 20;
const SMALL_CHUNK_PAGES: usize = 15;
const LARGE_CHUNK_PAGES: usize = 62;
const LARGEST_CELL_BYTES: usize = 256;
/// Without pages, a memory checker sees each object and buffer as a block of its own.
pub(super) const MAX_CELL_BYTES: usize = if cfg!(feature = "no-pages") { 0 } else { LARGEST_CELL_BYTES };
const WORD: usize = 8;
const SIZES: usize = LARGEST_CELL_BYTES / WORD + 1;
/// The free list of a page that is in no use.
const SPARE: u16 = 0;
const POISON: u8 = 0xd8;

#[repr(C, align(8))]
struct Page {
    list: u16,
    /// Scratch for the sweep.
    free_cells: u16,
    link: Link,
}

union Link {
    /// While the page is in use.
    owner: *const Heap,
    next_spare: *mut Page,
}

/// Reads as a header of [`Kind::Free`], and is unlikely as the start of a buffer.
const FREE: u64 = 0x7ee5_ce11;

#[repr(C)]
struct FreeCell {
    /// [`FREE`]
    mark: u64,
    next: *mut FreeCell,
}

/// What precedes an object too big for a page.
#[repr(C, align(8))]
struct Large {
    bytes: usize,
    /// Its place in `Pages::large`, if it is tracked.
    index: usize,
    owner: *const Heap,
}

#[repr(C)]
pub(super) struct Pages {
    /// By size in words: first for leaves and buffers, then for tracked objects.
    free: [Cell<*mut FreeCell>; 2 * SIZES],
    spare: Cell<*mut Page>,
    occupied: Cell<usize>,
    /// Pages at the end of the newest chunk that have never been touched.
    untouched: Cell<usize>,
    chunks: RefCell<Vec<Chunk>>,
    /// The bytes of all chunks.
    reserved: Cell<usize>,
    /// The large objects that are tracked.
    large: RefCell<Vec<NonNull<Header>>>,
    /// How many large objects there are, tracked or not.
    large_count: Cell<usize>,
}

#[inline(always)]
fn list_for(bytes: usize, tracked: bool) -> usize {
    bytes.div_ceil(WORD).max(2) + if tracked { SIZES } else { 0 }
}

fn cell_bytes(list: usize) -> usize {
    list % SIZES * WORD
}

#[inline(always)]
fn page_of<T>(cell: *mut T) -> *mut Page {
    cell.map_addr(|address| address & !(PAGE_BYTES - 1)).cast()
}

fn cells_per_page(list: usize) -> usize {
    (PAGE_BYTES - size_of::<Page>()) / cell_bytes(list)
}

fn cells(page: *mut Page, list: usize) -> impl DoubleEndedIterator<Item = *mut u8> {
    let (first, bytes) = (page.wrapping_add(1).cast::<u8>(), cell_bytes(list));
    (0..cells_per_page(list)).map(move |index| first.wrapping_add(index * bytes))
}

fn large_layout(bytes: usize) -> Layout {
    Layout::from_size_align(size_of::<Large>() + bytes, WORD).expect("sizes are reserved before they are allocated")
}

fn or_abort(memory: *mut u8, layout: Layout) -> NonNull<u8> {
    NonNull::new(memory).unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

impl Pages {
    pub fn new() -> Self {
        Self {
            free: [const { Cell::new(ptr::null_mut()) }; 2 * SIZES],
            spare: Cell::new(ptr::null_mut()),
            occupied: Cell::new(0),
            untouched: Cell::new(0),
            chunks: RefCell::default(),
            reserved: Cell::new(0),
            large: RefCell::default(),
            large_count: Cell::new(0),
        }
    }

    pub fn reserved(&self) -> usize {
        self.reserved.get()
    }

    pub fn occupied(&self) -> usize {
        self.occupied.get()
    }

    fn take_page(&self) -> *mut Page {
        self.occupied.set(self.occupied.get() + PAGE_BYTES);
        let spare = self.spare.get();
        if !spare.is_null() {
            // SAFETY: the spare list links initialised pages of live chunks.
            self.spare.set(unsafe { (*spare).link.next_spare });
            return spare;
        }
        let mut chunks = self.chunks.borrow_mut();
        if self.untouched.get() == 0 {
            let pages = if self.reserved() < SMALL_HEAP_BYTES { SMALL_CHUNK_PAGES } else { LARGE_CHUNK_PAGES };
            chunks.push(Chunk::new(pages));
            self.reserved.set(self.reserved() + pages * PAGE_BYTES);
            self.untouched.set(pages);
        }
        let newest = &chunks[chunks.len() - 1];
        newest.page(newest.pages - self.untouched.replace(self.untouched.get() - 1))
    }

    fn each_page(&self, mut visit: impl FnMut(*mut Page)) {
        let chunks = self.chunks.borrow();
        let touched = self.reserved() / PAGE_BYTES - self.untouched.get();
        chunks.iter().flat_map(Chunk::each_page).take(touched).for_each(&mut visit);
    }

    /// Visits every live object that can hold references. `visit` must neither allocate nor free one.
    pub fn each_tracked(&self, mut visit: impl FnMut(NonNull<Header>)) {
        self.each_page(|page| {
            // SAFETY: a tracked page holds nothing but objects and free cells, and both start with a kind.
            unsafe {
                let list = usize::from((*page).list);
                if list >= SIZES {
                    cells(page, list)
                        .map(<*mut u8>::cast::<Header>)
                        .filter(|&object| (*object).kind != Kind::Free)
                        .for_each(|object| visit(NonNull::new_unchecked(object)));
                }
            }
        });
        self.large.borrow().iter().copied().for_each(visit);
    }

    /// Whether nothing is allocated.
    pub fn is_vacant(&self) -> bool {
        let mut vacant = self.large_count.get() == 0;
        self.each_page(|page| {
            // SAFETY: the page is initialised. So is the first word of a cell, by the free list if by nothing else, but
            // for padding that a buffer's items brought with them: hence the volatile read.
            unsafe {
                let list = usize::from((*page).list);
                vacant &= list == usize::from(SPARE)
                    || cells(page, list).all(|cell| cell.cast::<u64>().read_volatile() == FREE);
            }
        });
        vacant
    }

    /// Lets any size reuse the pages that are empty, and returns empty chunks to the allocator.
    pub fn sweep(&self) {
        // SAFETY: free lists link cells of initialised pages, and a page leaves its list before it is reused.
        unsafe {
            self.each_page(|page| (*page).free_cells = 0);
            for (list, head) in self.free.iter().enumerate().filter(|(_, head)| !head.get().is_null()) {
                let mut cell = head.get();
                while !cell.is_null() {
                    (*page_of(cell)).free_cells += 1;
                    cell = (*cell).next;
                }
                let full = cells_per_page(list);
                let mut link = head.as_ptr();
                while !(*link).is_null() {
                    let page = page_of(*link);
                    if usize::from((*page).free_cells) == full {
                        (*page).list = SPARE;
                        *link = (**link).next;
                    } else {
                        link = &raw mut (**link).next;
                    }
                }
            }
            let newest = self.chunks.borrow().last().map(|chunk| chunk.start);
            let is_used =
                |chunk: &Chunk| Some(chunk.start) == newest || chunk.each_page().any(|page| (*page).list != SPARE);
            self.chunks.borrow_mut().retain(is_used);
            self.reserved.set(self.chunks.borrow().iter().map(|chunk| chunk.pages * PAGE_BYTES).sum());
            self.spare.set(ptr::null_mut());
            self.occupied.set(0);
            self.each_page(|page| match (*page).list {
                SPARE => (*page).link.next_spare = self.spare.replace(page),
                _ => self.occupied.set(self.occupied.get() + PAGE_BYTES),
            });
        }
    }
}

/// Pages that were allocated together. It is dropped only once no object lives in them.
struct Chunk {
    start: NonNull<u8>,
    pages: usize,
}

impl Chunk {
    fn layout(pages: usize) -> Layout {
        Layout::from_size_align(pages * PAGE_BYTES, PAGE_BYTES).expect("a page is a power of two")
    }

    fn new(pages: usize) -> Self {
        // SAFETY: the layout is not empty.
        Self { start: or_abort(unsafe { alloc::alloc(Self::layout(pages)) }, Self::layout(pages)), pages }
    }

    fn page(&self, index: usize) -> *mut Page {
        self.start.as_ptr().wrapping_add(index * PAGE_BYTES).cast()
    }

    fn each_page(&self) -> impl Iterator<Item = *mut Page> {
        (0..self.pages).map(|index| self.page(index))
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), Self::layout(self.pages)) };
    }
}

impl Heap {
    /// An uninitialised cell of at most [`MAX_CELL_BYTES`].
    #[inline(always)]
    pub(super) fn alloc_cell(&self, bytes: usize, tracked: bool) -> NonNull<u8> {
        let list = list_for(bytes, tracked);
        let head = &self.pages.free[list];
        let cell = NonNull::new(head.get()).unwrap_or_else(|| self.refill(list));
        // SAFETY: the list links free cells.
        head.set(unsafe { cell.as_ref().next });
        cell.cast()
    }

    #[cold]
    fn refill(&self, list: usize) -> NonNull<FreeCell> {
        let page = self.pages.take_page();
        self.note_growth();
        // SAFETY: the page is unused, and holds at least one cell of any size.
        unsafe {
            page.write(Page { list: list as u16, free_cells: 0, link: Link { owner: self } });
            NonNull::new_unchecked(cells(page, list).rfold(ptr::null_mut(), |next, cell| {
                cell.cast::<FreeCell>().write(FreeCell { mark: FREE, next });
                cell.cast()
            }))
        }
    }

    /// Gives a cell back to the heap that it came from, whichever is entered.
    ///
    /// # Safety
    /// `cell` came from [`Self::alloc_cell`] and is no longer used.
    #[inline(always)]
    pub(super) unsafe fn free_cell(cell: NonNull<u8>) {
        let cell = cell.as_ptr().cast::<FreeCell>();
        // SAFETY: a cell lies in a page, whose `list` is an index of `free`, and whose heap outlives its cells.
        unsafe {
            let page = &*page_of(cell);
            let head = (*page.link.owner).pages.free.get_unchecked(usize::from(page.list));
            if cfg!(debug_assertions) {
                // What is read from a freed cell is then a wild pointer, which cannot go unnoticed.
                cell.cast::<u8>().write_bytes(POISON, cell_bytes(usize::from((*page_of(cell)).list)));
            }
            cell.write(FreeCell { mark: FREE, next: head.replace(cell) });
        }
    }

    /// Room for an object, and the flags that its header must carry.
    #[inline(always)]
    pub(crate) fn alloc_object(&self, bytes: usize, tracked: bool) -> (NonNull<Header>, u8) {
        let mut flags = 0;
        if tracked {
            flags = flag::TRACKED;
            self.until_collection.set(self.until_collection.get() - 1);
            if self.until_collection.get() == 0 {
                self.interval_elapsed();
            }
        }
        if bytes <= MAX_CELL_BYTES {
            (self.alloc_cell(bytes, tracked).cast(), flags)
        } else {
            (self.alloc_large(bytes, tracked), flags | flag::LARGE)
        }
    }

    #[cold]
    fn interval_elapsed(&self) {
        self.until_collection.set(self.gc_interval.get());
        if self.gc_enabled.get() {
            self.grew.set(true);
            self.request_checkpoint();
        }
    }

    fn alloc_large(&self, bytes: usize, tracked: bool) -> NonNull<Header> {
        let layout = large_layout(bytes);
        self.add_outside(layout.size());
        self.pages.large_count.set(self.pages.large_count.get() + 1);
        let mut large = self.pages.large.borrow_mut();
        // SAFETY: the layout has room for the prefix and the object.
        unsafe {
            let prefix = or_abort(alloc::alloc(layout), layout).cast::<Large>();
            prefix.write(Large { bytes, index: large.len(), owner: self });
            let object = prefix.add(1).cast();
            if tracked {
                large.push(object);
            }
            object
        }
    }

    /// The heap that an object lies in.
    ///
    /// # Safety
    /// `object` is counted, and not freed yet.
    #[inline(always)]
    pub(super) unsafe fn owning<'a>(object: NonNull<Header>) -> &'a Self {
        // SAFETY: the flag says which of the two precedes the object, and a heap outlives its objects.
        unsafe {
            if object.as_ref().has(flag::LARGE) {
                &*object.cast::<Large>().sub(1).as_ref().owner
            } else {
                &*(*page_of(object.as_ptr())).link.owner
            }
        }
    }

    /// How many bytes the object may use, which can be more than it asked for.
    ///
    /// # Safety
    /// `object` is a live object of this heap.
    pub(crate) unsafe fn capacity_of(&self, object: NonNull<Header>) -> usize {
        // SAFETY: the flag says which of the two precedes the object.
        unsafe {
            if object.as_ref().has(flag::LARGE) {
                object.cast::<Large>().sub(1).as_ref().bytes
            } else {
                cell_bytes(usize::from((*page_of(object.as_ptr())).list))
            }
        }
    }

    /// # Safety
    /// `object` came from [`Self::alloc_object`] on this heap, still has its flags, and is no longer used.
    #[inline(always)]
    pub(crate) unsafe fn free_object(&self, object: NonNull<Header>) {
        // SAFETY: as the caller promises.
        unsafe {
            if object.as_ref().has(flag::LARGE) { self.free_large(object) } else { Self::free_cell(object.cast()) }
        }
    }

    #[inline(never)]
    unsafe fn free_large(&self, object: NonNull<Header>) {
        // SAFETY: a large object follows its prefix, and a tracked one is listed at its index.
        unsafe {
            let prefix = object.cast::<Large>().sub(1);
            let Large { bytes, index, .. } = prefix.read();
            if object.as_ref().has(flag::TRACKED) {
                let mut large = self.pages.large.borrow_mut();
                large.swap_remove(index);
                if let Some(moved) = large.get(index) {
                    moved.cast::<Large>().sub(1).as_mut().index = index;
                }
            }
            let layout = large_layout(bytes);
            self.remove_outside(layout.size());
            self.pages.large_count.set(self.pages.large_count.get() - 1);
            alloc::dealloc(prefix.as_ptr().cast(), layout);
        }
    }
}

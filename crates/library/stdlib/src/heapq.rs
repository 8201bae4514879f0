//! `heapq`

use montane_vm::prelude::*;

const NATIVE: &[&str] = &[
    "heapify",
    "heapify_max",
    "heappop",
    "heappop_max",
    "heappush",
    "heappush_max",
    "heappushpop",
    "heappushpop_max",
    "heapreplace",
    "heapreplace_max",
];

module!(
    HEAPQ = ModuleDef::new("heapq")
        .doc("Priority queues kept in lists.")
        .lazy(&[("_library_heapq", &["merge", "nlargest", "nsmallest"])])
);
module!(ACCELERATOR = ModuleDef::new("_heapq").lazy(&[("heapq", NATIVE)]));

/// A list as a heap whose top is its least item, or with `MAX` its greatest.
struct Heap<'a, const MAX: bool>(&'a List);

fn out_of_range() -> PyErr {
    index_error!("index out of range")
}

fn levels_between(upper: usize, lower: usize) -> usize {
    ((lower + 1).ilog2() - (upper + 1).ilog2()) as usize
}

impl<const MAX: bool> Heap<'_, MAX> {
    #[inline(always)]
    fn outranks(vm: &mut Vm, a: &Value, b: &Value) -> PyResult<bool> {
        if MAX { vm.ordered(CompareOp::Lt, b, a) } else { vm.ordered(CompareOp::Lt, a, b) }
    }

    #[inline(always)]
    fn quick_outranks(a: &Value, b: &Value) -> Option<bool> {
        if MAX { quick_less(b, a) } else { quick_less(a, b) }
    }

    /// Compares two items. The list has the same length afterwards.
    #[inline(always)]
    fn belongs_above(&self, vm: &mut Vm, a: usize, b: usize) -> PyResult<bool> {
        let items = self.0.items();
        let known = items.get(a).zip(items.get(b)).and_then(|(a, b)| Self::quick_outranks(a, b));
        drop(items);
        vm.charge(1)?;
        known.map_or_else(|| self.compare_by_calling(vm, a, b), Ok)
    }

    #[inline(never)]
    fn compare_by_calling(&self, vm: &mut Vm, a: usize, b: usize) -> PyResult<bool> {
        let (len, a, b) =
            (self.0.len(), self.0.get(a).ok_or_else(out_of_range)?, self.0.get(b).ok_or_else(out_of_range)?);
        let result = Self::outranks(vm, &a, &b)?;
        if self.0.len() == len { Ok(result) } else { Err(runtime_error!("list changed size during iteration")) }
    }

    fn rise(&self, vm: &mut Vm, top: usize, mut position: usize) -> PyResult<()> {
        let (mut borrowed, start) = (self.0.items_mut(), position);
        let (items, mut known) = (&mut borrowed[..], Some(true));
        while position > top && position < items.len() && known == Some(true) {
            known = Self::quick_outranks(&items[position], &items[(position - 1) / 2]);
            if known == Some(true) {
                items.swap(position, (position - 1) / 2);
                position = (position - 1) / 2;
            }
        }
        drop(borrowed);
        vm.charge(1 + levels_between(position, start))?;
        while known != Some(false) && position > top && self.belongs_above(vm, position, (position - 1) / 2)? {
            self.0.items_mut().swap(position, (position - 1) / 2);
            position = (position - 1) / 2;
        }
        Ok(())
    }

    /// Going all the way down and then back up takes fewer comparisons than stopping on the way.
    fn sink(&self, vm: &mut Vm, top: usize) -> PyResult<()> {
        let (mut borrowed, mut position) = (self.0.items_mut(), top);
        let (len, items) = (borrowed.len(), &mut borrowed[..]);
        while let Some([left, right]) = items.get(2 * position + 1..2 * position + 3)
            && let Some(is_left) = Self::quick_outranks(left, right)
        {
            let child = 2 * position + 2 - usize::from(is_left);
            items.swap(position, child);
            position = child;
        }
        drop(borrowed);
        vm.charge(levels_between(top, position))?;
        while position < len / 2 {
            let left = 2 * position + 1;
            let child = left + usize::from(left + 1 < len && !self.belongs_above(vm, left, left + 1)?);
            self.0.items_mut().swap(position, child);
            position = child;
        }
        self.rise(vm, top, position)
    }

    fn push(&self, vm: &mut Vm, item: Value) -> PyResult<()> {
        self.0.push(item)?;
        self.rise(vm, 0, self.0.len() - 1)
    }

    fn pop(&self, vm: &mut Vm) -> PyResult<Value> {
        let last = self.0.items_mut().pop().ok_or_else(out_of_range)?;
        if self.0.is_empty() { Ok(last) } else { self.replace(vm, last) }
    }

    fn replace(&self, vm: &mut Vm, item: Value) -> PyResult<Value> {
        let top = std::mem::replace(self.0.items_mut().first_mut().ok_or_else(out_of_range)?, item);
        self.sink(vm, 0).map(|()| top)
    }

    fn push_pop(&self, vm: &mut Vm, item: Value) -> PyResult<Value> {
        match self.0.get(0) {
            Some(top) if Self::outranks(vm, &top, &item)? => self.replace(vm, item),
            _ => Ok(item),
        }
    }

    fn heapify(&self, vm: &mut Vm) -> PyResult<()> {
        (0..self.0.len() / 2).rev().try_for_each(|top| self.sink(vm, top))
    }
}

macro_rules! heap_functions {
    ($block:ident, $max:literal: $push:ident $pop:ident $replace:ident $push_pop:ident $heapify:ident) => {
        #[members(HEAPQ)]
        impl $block {
            /// Add an item to the heap.
            fn $push(vm: &mut Vm, heap: &Ref<List>, item: Value) -> PyResult<()> {
                Heap::<$max>(heap).push(vm, item)
            }

            /// Take the top item off the heap.
            fn $pop(vm: &mut Vm, heap: &Ref<List>) -> PyResult<Value> {
                Heap::<$max>(heap).pop(vm)
            }

            /// Take the top item off the heap, and then add an item.
            fn $replace(vm: &mut Vm, heap: &Ref<List>, item: Value) -> PyResult<Value> {
                Heap::<$max>(heap).replace(vm, item)
            }

            /// Add an item to the heap, and then take the top item off.
            fn $push_pop(vm: &mut Vm, heap: &Ref<List>, item: Value) -> PyResult<Value> {
                Heap::<$max>(heap).push_pop(vm, item)
            }

            /// Rearrange a list into a heap, in linear time.
            fn $heapify(vm: &mut Vm, heap: &Ref<List>) -> PyResult<()> {
                Heap::<$max>(heap).heapify(vm)
            }
        }
    };
}

heap_functions!(MinHeap, false: heappush heappop heapreplace heappushpop heapify);
heap_functions!(MaxHeap, true: heappush_max heappop_max heapreplace_max heappushpop_max heapify_max);

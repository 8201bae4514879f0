//! What lists, tuples and deques have in common.

use std::cell::Cell;

use montane_text::{escape, float, number};

use super::slice::{Bounds, Slice};
use crate::ops::step::{AnyCursor, Cursor, Next};
use crate::ops::{compare_numbers, quick_eq};
use crate::prelude::*;
use crate::text::{new_str, write_literal};

/// Items by position. Python code can change a sequence between any two reads.
pub trait Sequence {
    /// The count of items now.
    fn size(&self) -> usize;
    /// The item at `index`, or `None` if the sequence has become shorter than that.
    fn item(&self, index: usize) -> Option<Value>;

    /// How many of at most `limit` items from `start` on are known, without Python code, to differ from `target`.
    fn skip_unequal(&self, _start: usize, _limit: usize, _target: &Value) -> usize {
        0
    }

    /// How many of at most `limit` items from `start` on are known, without Python code, to equal those of `other`.
    fn skip_equal(&self, _start: usize, _limit: usize, _other: &Self) -> usize {
        0
    }
}

impl Sequence for [Value] {
    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    #[inline]
    fn item(&self, index: usize) -> Option<Value> {
        self.get(index).cloned()
    }

    #[inline]
    fn skip_unequal(&self, start: usize, limit: usize, target: &Value) -> usize {
        let items = self.get(start..).unwrap_or_default().iter().take(limit);
        if target.as_small_int().is_some() {
            return items.take_while(|item| item.as_small_int().is_some() && !item.is(target)).count();
        }
        items.take_while(|item| quick_eq(item, target) == Some(false)).count()
    }

    #[inline]
    fn skip_equal(&self, start: usize, limit: usize, other: &Self) -> usize {
        let end = self.len().min(other.len()).min(start.saturating_add(limit));
        (start..end).position(|at| quick_eq(&self[at], &other[at]) != Some(true)).unwrap_or(end.saturating_sub(start))
    }
}

impl Sequence for List {
    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    #[inline]
    fn item(&self, index: usize) -> Option<Value> {
        self.get(index)
    }

    #[inline]
    fn skip_unequal(&self, start: usize, limit: usize, target: &Value) -> usize {
        self.items().skip_unequal(start, limit, target)
    }

    #[inline]
    fn skip_equal(&self, start: usize, limit: usize, other: &Self) -> usize {
        self.items().skip_equal(start, limit, &other.items())
    }
}

/// So many items are passed between two charges.
const BATCH: usize = 256;

/// Appends at most `limit` of the items from `index` on, and moves it past them.
#[inline]
pub fn take_from(items: &[Value], index: &Cell<usize>, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
    let rest = items.get(index.get()..).unwrap_or_default();
    let taken = &rest[..limit.min(rest.len())];
    out.add_all(taken).map(|()| index.set(index.get() + taken.len()))
}

/// Appends at most `limit` of the items before `end`, last first, and moves it before them.
#[inline]
pub fn take_before(items: &[Value], end: &Cell<usize>, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
    let Some(taken) = items.get(end.get().saturating_sub(limit)..end.get()) else { return Ok(()) };
    out.add_each(taken.iter().rev().cloned()).map(|()| end.set(end.get() - taken.len()))
}

/// Appends the items of the exact lists and tuples that `outer` has at hand, for as long as they are at most `limit`.
pub fn take_nested(outer: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
    let end = out.len() + limit;
    for _ in 0..limit {
        let Next::Item(inner) = AnyCursor::step::<false>(outer) else { break };
        let (inner, room) = (Value::clone(&inner), end - out.len());
        let list = inner.exact::<List>().and_then(|list| list.try_items());
        let items = list.as_ref().map(|items| &items[..]).or(inner.exact::<Tuple>().map(|items| &items[..]));
        let Some(items) = items.filter(|items| items.len() <= room) else { break };
        out.add_all(items)?;
        AnyCursor::step::<true>(outer);
    }
    Ok(())
}

/// The first position in `start..stop` whose item equals `target`.
pub fn find<S: Sequence + ?Sized>(
    vm: &mut Vm,
    items: &S,
    target: &Value,
    mut start: usize,
    stop: usize,
) -> PyResult<Option<usize>> {
    loop {
        let skipped = items.skip_unequal(start, stop.saturating_sub(start).min(BATCH), target);
        vm.charge(1 + skipped / 4)?;
        start += skipped;
        let Some(item) = items.item(start).filter(|_| start < stop) else { return Ok(None) };
        if vm.eq(&item, target)? {
            return Ok(Some(start));
        }
        start += 1;
    }
}

/// `items.count(target)`
pub fn count<S: Sequence + ?Sized>(vm: &mut Vm, items: &S, target: &Value) -> PyResult<usize> {
    let (mut count, mut start) = (0, 0);
    while let Some(position) = find(vm, items, target, start, usize::MAX)? {
        (count, start) = (count + 1, position + 1);
    }
    Ok(count)
}

/// `items.index(target, start, stop)`
pub fn index<S: Sequence + ?Sized>(
    vm: &mut Vm,
    items: &S,
    target: &Value,
    bounds: [Given<&Value>; 2],
) -> PyResult<Option<usize>> {
    let mut limits = [0, i64::MAX];
    for (limit, bound) in limits.iter_mut().zip(bounds) {
        match bound.0 {
            Some(bound) if vm.has_index(bound) => *limit = vm.to_clamped_i64(bound)?,
            Some(_) => return Err(type_error!("slice indices must be integers or have an __index__ method")),
            None => {}
        }
    }
    let [start, stop] = limits.map(|limit| from_end(limit, items.size()));
    find(vm, items, target, start, stop)
}

/// A position that counts from the end if it is negative, and then stops at zero.
#[inline]
pub fn from_end(index: i64, len: usize) -> usize {
    usize::try_from(if index < 0 { (index + len as i64).max(0) } else { index }).unwrap_or(usize::MAX)
}

/// Compares in dictionary order. The result is whatever comparing the first items that differ gives.
#[inline]
pub fn compare<S: Sequence + ?Sized>(vm: &mut Vm, op: CompareOp, left: &S, right: &S) -> Step {
    let mut index = 0;
    loop {
        let skipped = left.skip_equal(index, BATCH, right);
        vm.charge(1 + skipped / 4)?;
        index += skipped;
        let (Some(a), Some(b)) = (left.item(index), right.item(index)) else { break };
        if let Some(holds) = compare_numbers(op, &a, &b).filter(|_| quick_eq(&a, &b) == Some(false)) {
            return Ok(Flow::ready(holds));
        }
        if !vm.eq(&a, &b)? {
            return match op {
                _ if index >= left.size().min(right.size()) => break,
                CompareOp::Eq | CompareOp::Ne => Ok(Flow::ready(op == CompareOp::Ne)),
                _ => vm.start_compare(op, &a, &b),
            };
        }
        index += 1;
    }
    Ok(Flow::ready(op.holds(left.size().partial_cmp(&right.size()))))
}

/// As [`compare`], for sequences that are unequal if their lengths are.
pub fn compare_sized<S: Sequence + ?Sized>(vm: &mut Vm, op: CompareOp, left: &S, right: &S) -> Step {
    if matches!(op, CompareOp::Eq | CompareOp::Ne) && left.size() != right.size() {
        return Ok(Flow::ready(op == CompareOp::Ne));
    }
    compare(vm, op, left, right)
}

impl Vm {
    /// `bool(left < right)` or the like, for sorting and searching. It charges a step.
    #[inline(always)]
    pub fn ordered(&mut self, op: CompareOp, left: &Value, right: &Value) -> PyResult<bool> {
        self.charge(1)?;
        self.compare(op, left, right)
    }
}

/// Declares the six comparisons from one `fn(vm, CompareOp, this, other) -> Step`.
#[macro_export]
macro_rules! rich_comparisons {
    ($class:ident, $block:ident, $this:ty, $compare:path) => {
        $crate::rich_comparisons!($class, $block, $this, $compare; Lt __lt__, Le __le__, Eq __eq__, Ne __ne__, Gt __gt__, Ge __ge__);
    };
    ($class:ident, $block:ident, $this:ty, $compare:path; $($op:ident $name:ident),*) => {
        #[$crate::__private::members($class)]
        impl $block {
            $(
                fn $name(vm: &mut Vm, this: $this, value: &Value) -> Step {
                    $compare(vm, CompareOp::$op, this, value)
                }
            )*
        }
    };
}

/// What an operator gives for an operand that it does not know.
#[inline]
pub fn declined() -> Step {
    Ok(Flow::ready(Value::not_implemented()))
}

/// What stands between the brackets.
pub enum Subscript {
    Index(i64),
    Slice(Bounds),
}

impl Subscript {
    #[inline]
    pub fn of(vm: &mut Vm, key: &Value, sequence: &str) -> PyResult<Self> {
        if let Some(slice) = key.exact::<Slice>() {
            return slice.bounds(vm).map(Self::Slice);
        }
        let index = index_sized(vm, key, &exc::INDEX_ERROR)?.map(Self::Index);
        index.ok_or_else(|| type_error!("{sequence} indices must be integers or slices, not {}", key.type_name()))
    }
}

/// An index or a count; `None` if the value is no integer, and `error` if it is too large.
#[inline]
pub fn index_sized(vm: &mut Vm, value: &Value, error: &'static Class) -> PyResult<Option<i64>> {
    if value.as_small_int().is_some() || !vm.has_index(value) {
        return Ok(value.as_small_int());
    }
    let too_large = || error!(*error, "cannot fit '{}' into an index-sized integer", value.type_name());
    vm.index(value)?.as_i64().map(Some).ok_or_else(too_large)
}

/// The right operand of `sequence * times`, which may be negative.
#[inline]
pub fn signed_repetitions(vm: &mut Vm, times: &Value) -> PyResult<i64> {
    index_sized(vm, times, &exc::OVERFLOW_ERROR)?.map_or_else(|| vm.to_i64(times), Ok)
}

/// The right operand of `sequence * times`.
#[inline]
pub fn repetitions(vm: &mut Vm, times: &Value) -> PyResult<usize> {
    signed_repetitions(vm, times).map(|times| from_end(times, 0))
}

/// `items * times`
pub fn repeat(vm: &mut Vm, items: &[Value], times: usize) -> PyResult<HeapVec<Value>> {
    let (mut repeated, total) = (HeapVec::new(), items.len().saturating_mul(times));
    repeated.grow(total)?;
    vm.charge_items(total)?;
    match items {
        [] => {}
        [only] => repeated.resize(total, only.clone()),
        _ => (0..times).try_for_each(|_| repeated.add_all(items))?,
    }
    Ok(repeated)
}

/// The `repr` of a container, while it is put together.
pub struct Shown {
    text: HeapVec<u8>,
    /// For the `repr` of one number or string.
    scratch: Vec<u8>,
}

impl Shown {
    /// Starts the text with `opening`, such as `deque([`.
    pub fn new(opening: &str) -> PyResult<Self> {
        let mut shown = Self { text: HeapVec::with_capacity(64), scratch: Vec::new() };
        shown.text(opening).map(|()| shown)
    }

    /// Appends literal text.
    pub fn text(&mut self, text: &str) -> PyResult<()> {
        self.text.add_all(text.as_bytes())
    }

    /// Appends a string as it is, and pays for its length.
    pub fn str(&mut self, vm: &mut Vm, text: &Str) -> PyResult<()> {
        vm.charge_bytes(text.byte_len())?;
        self.text.add_all(text.as_bytes())
    }

    /// Appends `repr(value)`.
    pub fn repr(&mut self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        self.scratch.clear();
        if let Some(int) = value.as_small_int() {
            number::write_i64(&mut self.scratch, int);
        } else if let Some(number) = value.as_inline_float() {
            float::write_repr(&mut self.scratch, number);
        } else if let Some(text) = value.exact::<Str>() {
            write_literal(vm, &mut self.scratch, text.as_bytes(), escape::quote_for(text.as_bytes()), true)?;
        } else {
            let text = vm.repr(value)?;
            return self.str(vm, &text);
        }
        vm.charge(1)?;
        self.text.add_all(&self.scratch)
    }

    /// The `repr` of each item, with commas between.
    pub fn items<S: Sequence + ?Sized>(&mut self, vm: &mut Vm, items: &S) -> PyResult<()> {
        let mut index = 0;
        while let Some(item) = items.item(index) {
            self.text(if index > 0 { ", " } else { "" })?;
            self.repr(vm, &item)?;
            index += 1;
        }
        Ok(())
    }

    /// Appends `closing`, and gives the whole text.
    pub fn close(mut self, closing: &str) -> PyResult<Ref<Str>> {
        self.text(closing)?;
        new_str(&self.text)
    }
}

impl Vm {
    /// A container's `repr`: what `write` adds between the two ends, or `cyclic` inside the container itself.
    pub fn show(
        &mut self,
        container: &Value,
        [opening, closing, cyclic]: [&str; 3],
        write: impl FnOnce(&mut Self, &mut Shown) -> PyResult<()>,
    ) -> PyResult<Ref<Str>> {
        let mut shown = Shown::new(opening)?;
        match self.unless_cyclic(container, |vm| write(vm, &mut shown))? {
            Some(()) => shown.close(closing),
            None => Ok(Str::new(cyclic)),
        }
    }
}

/// A constructor takes no keywords, unless they are meant for the `partner` method of a subclass that overrides it.
#[inline]
pub fn refuse_keywords(
    class: &Ref<Type>,
    base: &Ref<Type>,
    partner: &Ref<Str>,
    keywords: Keywords<'_>,
) -> PyResult<()> {
    if keywords.is_empty() || class.overrides(base, partner) {
        return Ok(());
    }
    Err(type_error!("{}() takes no keyword arguments", base.name()))
}

impl Type {
    /// Whether this class has another attribute under `name` than `base` has.
    pub fn overrides(&self, base: &Self, name: &Ref<Str>) -> bool {
        !self.lookup(name).unwrap_or_default().is(&base.lookup(name).unwrap_or_default())
    }
}

//! `range`

use std::cell::Cell;

use super::slice::count;
use crate::object::Kind;
use crate::prelude::*;

/// Three exact ints of any size.
#[derive(State)]
pub struct Range {
    pub start: Value,
    pub stop: Value,
    pub step: Value,
}

class!(pub RANGE: Range = ClassDef::new("range").kind(Kind::Range).sequence());

impl Range {
    /// The first item, the length and the step, if the three numbers are inline ints. So is every item, then.
    #[inline]
    pub fn small(&self) -> Option<(i64, u64, i64)> {
        let (start, step) = (self.start.as_small_int()?, self.step.as_small_int()?);
        Some((start, count(start, self.stop.as_small_int()?, step), step))
    }
}

/// Iterates over a range whose items fit 64 bits.
#[derive(State)]
pub struct RangeIter {
    pub(crate) next: Cell<i64>,
    pub(crate) remaining: Cell<u64>,
    pub(crate) step: i64,
}

class!(pub RANGE_ITER: RangeIter = ClassDef::new("range_iterator").kind(Kind::RangeIter).hidden());

impl RangeIter {
    #[inline]
    pub fn new((first, len, step): (i64, u64, i64)) -> Ref<Self> {
        Ref::new(Self { next: Cell::new(first), remaining: Cell::new(len), step })
    }

    #[inline(always)]
    pub fn advance(&self) -> Option<Value> {
        self.remaining.set(self.remaining.get().checked_sub(1)?);
        Some(Value::int(self.next.replace(self.next.get().wrapping_add(self.step))))
    }
}

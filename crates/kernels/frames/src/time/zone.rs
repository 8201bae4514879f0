//! Converting between UTC and a zone's wall clock, for any zone that can say what its offset is at an instant.
//!
//! Asking is slow, so the answers are kept for whole stretches of time.

use super::DAY_SECONDS;

/// A stretch is about three days. No zone has changed its offset twice within one.
const STRETCH_BITS: u32 = 18;
const MAX_STRETCHES: usize = 1 << 14;

/// The offset is `before` until the instant `at`, and `after` from then on. All are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub at: i64,
    pub before: i64,
    pub after: i64,
}

impl Change {
    pub fn none(offset: i64) -> Self {
        Self { at: 0, before: offset, after: offset }
    }

    #[inline]
    pub fn offset(self, instant: i64) -> i64 {
        if instant < self.at { self.before } else { self.after }
    }
}

/// Gives the offset at an instant.
pub type Ask<'a, E> = dyn FnMut(i64) -> Result<i64, E> + 'a;

/// The change between two instants, if they have different offsets.
fn change_between<E>(mut low: i64, mut high: i64, ask: &mut Ask<'_, E>) -> Result<Change, E> {
    let (before, after) = (ask(low)?, ask(high)?);
    while before != after && high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if ask(middle)? == before { &mut low } else { &mut high }) = middle;
    }
    Ok(Change { at: high, before, after })
}

pub struct Offsets {
    /// Each stretch has one possible place, by its number. The length is a power of two.
    stretches: Vec<(i64, Change)>,
}

impl Offsets {
    /// For about so many questions.
    pub fn new(questions: usize) -> Self {
        Self { stretches: vec![(i64::MIN, Change::none(0)); questions.clamp(2, MAX_STRETCHES).next_power_of_two()] }
    }

    #[inline]
    fn stretch<E>(&mut self, instant: i64, ask: &mut Ask<'_, E>) -> Result<Change, E> {
        let (number, mask) = (instant >> STRETCH_BITS, self.stretches.len() - 1);
        let place = &mut self.stretches[number as usize & mask];
        if place.0 != number {
            let start = number << STRETCH_BITS;
            *place = (number, change_between(start.saturating_sub(1), start | ((1 << STRETCH_BITS) - 1), ask)?);
        }
        Ok(place.1)
    }

    #[inline]
    pub fn at_instant<E>(&mut self, instant: i64, ask: &mut Ask<'_, E>) -> Result<i64, E> {
        Ok(self.stretch(instant, ask)?.offset(instant))
    }

    /// The change that skips or repeats a wall time, or else no change, with its one offset.
    #[inline]
    pub fn at_wall<E>(&mut self, wall: i64, ask: &mut Ask<'_, E>) -> Result<Change, E> {
        let (early, late) = (wall.saturating_sub(DAY_SECONDS), wall.saturating_add(DAY_SECONDS));
        let first = self.stretch(early, ask)?;
        let change = if first.offset(early) == first.after { self.stretch(late, ask)? } else { first };
        if change.before == change.after {
            return Ok(change);
        }
        let (is_before, is_after) =
            (wall.saturating_sub(change.before) < change.at, wall.saturating_sub(change.after) >= change.at);
        Ok(if is_before == is_after {
            change
        } else {
            Change::none(if is_before { change.before } else { change.after })
        })
    }
}

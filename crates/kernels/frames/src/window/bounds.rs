//! The rows of windows that span a length of time.

use crate::pace::{self, Budget, Result};

#[derive(Clone, Copy)]
pub struct Span {
    pub width: i64,
    pub is_centred: bool,
    pub has_left_end: bool,
    pub has_right_end: bool,
}

/// Writes the window of each row. The times ascend, or descend.
pub fn of_times(
    budget: &mut dyn Budget,
    times: &[i64],
    span: Span,
    starts: &mut [i64],
    ends: &mut [i64],
) -> Result<()> {
    let sign = if times.last() < times.first() { -1 } else { 1 };
    let time = |row: usize| i128::from(times[row]) * sign;
    // Half of an odd width ends between two ticks, so the tick before it is inside.
    let is_odd = span.is_centred && span.width % 2 == 1;
    let (behind, ahead) = if span.is_centred { (span.width / 2, span.width / 2) } else { (span.width, 0) };
    let behind = i128::from(behind) - i128::from(!span.has_left_end && !is_odd);
    let ahead = i128::from(ahead) - i128::from(!span.has_right_end && !is_odd);
    let (mut start, mut end) = (0, 0);
    pace::each(budget, times.len(), |row| {
        while start < row && time(start) < time(row) - behind {
            start += 1;
        }
        while end < if span.is_centred { times.len() } else { row + 1 } && time(end) <= time(row) + ahead {
            end += 1;
        }
        (starts[row], ends[row]) = (start as i64, end as i64);
    })
}

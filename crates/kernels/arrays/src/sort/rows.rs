//! The order of the rows of a table: `argsort`, `lexsort` and `argpartition`.

use std::ops::Range;

use montane_num::{Budget, Result};

use super::columns::Column;
use super::quick::{Wanted, sort_keys};

/// Which word of which column decides next.
#[derive(Clone, Copy)]
struct Level {
    column: usize,
    word: usize,
}

/// Rows that are sorted by a prefix, which is packed above each row's number. Those with equal prefixes go on to `next`.
struct Pending {
    places: Range<usize>,
    next: Level,
}

struct Table<'a> {
    columns: &'a [&'a dyn Column],
    /// The bits that the number of a row takes.
    row_bits: u32,
    words: &'a mut [u64],
    budget: &'a mut dyn Budget,
}

impl Table<'_> {
    /// Sorts `rows` by as much of a word as fits beside their numbers, and says what decides between the ties. If
    /// nothing does, the rows are left unpacked.
    fn sort(&mut self, rows: &mut [i64], mut level: Level) -> Result<Option<Level>> {
        let words = &mut self.words[..rows.len()];
        while let Some(column) = self.columns.get(level.column) {
            self.budget.charge(1 + rows.len() as u64 / 2)?;
            let after = match column.load(level.word, rows, words) {
                true => Level { word: level.word + 1, ..level },
                false => Level { column: level.column + 1, word: 0 },
            };
            let (least, most, varying) = words.iter().fold((u64::MAX, 0, 0), |(least, most, varying), &word| {
                (least.min(word), most.max(word), varying | word ^ words[0])
            });
            if least == most {
                level = after;
                continue;
            }
            let lost = (most - least).leading_zeros().abs_diff(64).saturating_sub(63 - self.row_bits);
            for (row, word) in rows.iter_mut().zip(&*words) {
                *row |= ((word - least) >> lost << self.row_bits) as i64;
            }
            sort_keys(rows, Wanted::All, self.budget)?;
            let next = if lost > varying.trailing_zeros() { level } else { after };
            if next.column < self.columns.len() {
                return Ok(Some(next));
            }
            self.unpack(rows);
            break;
        }
        Ok(None)
    }

    fn unpack(&self, rows: &mut [i64]) {
        let mask = (1 << self.row_bits) - 1;
        rows.iter_mut().for_each(|row| *row &= mask);
    }
}

/// Fills `order` with the numbers of the rows, sorted by the first column, then by the second, and so on. Equal rows
/// keep their order. `words` is as long as `order`, and is room to work in.
pub fn order_rows(
    columns: &[&dyn Column],
    order: &mut [i64],
    words: &mut [u64],
    budget: &mut dyn Budget,
) -> Result<()> {
    order.iter_mut().zip(0..).for_each(|(place, row)| *place = row);
    if order.len() < 2 {
        return Ok(());
    }
    let row_bits = (order.len() - 1).ilog2() + 1;
    let mut table = Table { columns, row_bits, words, budget };
    let Some(next) = table.sort(order, Level { column: 0, word: 0 })? else { return Ok(()) };
    let (mut pending, mut outer) = (Pending { places: 0..order.len(), next }, Vec::new());
    loop {
        let Pending { places, next } = &mut pending;
        let rest = &mut order[places.clone()];
        let is_tie = |a: i64, b: i64| (a ^ b) >> row_bits == 0;
        let Some(first) = rest.array_windows().position(|&[a, b]| is_tie(a, b)) else {
            table.unpack(rest);
            let Some(resumed) = outer.pop() else { return Ok(()) };
            pending = resumed;
            continue;
        };
        let end = first + rest[first..].iter().take_while(|&&row| is_tie(row, rest[first])).count();
        table.unpack(&mut rest[..end]);
        let ties = places.start + first..places.start + end;
        places.start = ties.end;
        if let Some(next) = table.sort(&mut rest[first..end], *next)? {
            outer.push(std::mem::replace(&mut pending, Pending { places: ties, next }));
        }
    }
}

/// As [`order_rows`], but only the `ranks` get their own rows, with no greater row before and no lesser one after.
pub fn select_rows(
    columns: &[&dyn Column],
    ranks: &[usize],
    order: &mut [i64],
    words: &mut [u64],
    budget: &mut dyn Budget,
) -> Result<()> {
    order.iter_mut().zip(0..).for_each(|(place, row)| *place = row);
    let (&[column], &[rank]) = (columns, ranks) else { return order_rows(columns, order, words, budget) };
    if order.len() <= 256 || column.load(0, order, words) {
        return order_rows(columns, order, words, budget);
    }
    order.iter_mut().zip(&*words).for_each(|(key, word)| *key = (word ^ 1 << 63) as i64);
    sort_keys(order, Wanted::Ranks(ranks), budget)?;
    let pivot = order[rank] as u64 ^ 1 << 63;
    let less = words.iter().filter(|&&word| word < pivot).count();
    let (mut low, mut middle, mut high) = (0, less, order.len());
    for (&word, row) in words.iter().zip(0..) {
        if word == pivot {
            order[middle] = row;
            middle += 1;
        } else {
            order[std::hint::select_unpredictable(word < pivot, low, high - 1)] = row;
            low += usize::from(word < pivot);
            high -= usize::from(word > pivot);
        }
    }
    Ok(())
}

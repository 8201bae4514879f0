//! The singular values of a bidiagonal matrix, by Demmel and Kahan's iteration.

use crate::rotation::{Rotation, triangular_pair};
use crate::scalar::EPSILON;
use crate::{Budget, Error, Matrix, Result};

/// The relative accuracy that it aims at: `EPSILON` to the power 7/8.
const TOLERANCE: f64 = 98.701_492_826_108_21 * EPSILON;

/// `left * b * right^T`, where `b` is upper bidiagonal. Vectors that nobody wants have no rows.
pub(crate) struct Bidiagonal {
    pub diagonal: Vec<f64>,
    pub above: Vec<f64>,
    pub left: Matrix<f64>,
    pub right: Matrix<f64>,
}

/// A stretch without zeros above its diagonal, seen from the end that a sweep starts at.
struct Block<'a> {
    d: &'a mut [f64],
    e: &'a mut [f64],
    /// The vectors that the first and the second rotation of each step go to.
    sides: [&'a mut Matrix<f64>; 2],
    /// The column of the first item, and the step to the next.
    place: (usize, isize),
}

/// Estimates of the smallest singular value of each leading part.
fn estimates<'a>(d: &'a [f64], e: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    d.iter().zip([&0.0].into_iter().chain(e)).scan(1.0, |estimate: &mut f64, (d, e)| {
        *estimate = if *estimate == 0.0 { 0.0 } else { d.abs() * (*estimate / (*estimate + e.abs())) };
        Some(*estimate)
    })
}

impl Bidiagonal {
    /// For a matrix whose second diagonal is really below the first.
    pub(crate) fn turn_lower_to_upper(&mut self) {
        for index in 0..self.above.len() {
            let (rotation, r) = Rotation::zeroing(self.diagonal[index], self.above[index]);
            (self.diagonal[index], self.above[index]) = (r, rotation.sin * self.diagonal[index + 1]);
            self.diagonal[index + 1] *= rotation.cos;
            rotation.turn_columns(&mut self.left, index, index + 1);
        }
    }

    /// Leaves the singular values on the diagonal, in descending order.
    pub(crate) fn diagonalise(&mut self, budget: &mut dyn Budget) -> Result<()> {
        let size = self.diagonal.len();
        let least = estimates(&self.diagonal, &self.above).fold(f64::INFINITY, f64::min) / (size as f64).sqrt();
        let threshold = (TOLERANCE * least).max(6.0 * (size * size) as f64 * f64::MIN_POSITIVE);
        let (mut end, mut previous, mut is_downward, mut sweeps) = (size, 0..0, true, 0..100 * size);
        while end > 1 {
            let start = (1..end).rfind(|&index| self.above[index - 1].abs() <= threshold).unwrap_or(0);
            budget.charge((end - start) * (50 + self.left.rows))?;
            if start > 0 {
                self.above[start - 1] = 0.0;
            }
            if end - start <= 2 {
                self.finish_block(start, end);
                end = start;
                continue;
            }
            if start >= previous.end || end <= previous.start {
                is_downward = self.diagonal[start].abs() >= self.diagonal[end - 1].abs();
            }
            sweeps.next().ok_or(Error::Unsolvable)?;
            if self.advance(start, end, is_downward) {
                previous = start..end;
            }
        }
        self.settle(budget)
    }

    fn finish_block(&mut self, start: usize, end: usize) {
        if let [first, second] = &mut self.diagonal[start..end] {
            let (values, left, right) = triangular_pair(*first, self.above[start], *second);
            [*first, *second] = values;
            left.turn_columns(&mut self.left, start, start + 1);
            right.turn_columns(&mut self.right, start, start + 1);
        }
    }

    /// Sweeps the block and says so, or else splits it. An upward sweep is a downward one of the reversed transpose.
    fn advance(&mut self, start: usize, end: usize, is_downward: bool) -> bool {
        let size = self.diagonal.len();
        let (d, e) = (&mut self.diagonal[start..end], &mut self.above[start..end - 1]);
        if is_downward {
            return Block { d, e, sides: [&mut self.right, &mut self.left], place: (start, 1) }.advance(size);
        }
        d.reverse();
        e.reverse();
        let has_swept = Block { d, e, sides: [&mut self.left, &mut self.right], place: (end - 1, -1) }.advance(size);
        d.reverse();
        e.reverse();
        has_swept
    }

    fn settle(&mut self, budget: &mut dyn Budget) -> Result<()> {
        let flipped = if self.diagonal.len() == 1 { &mut self.left } else { &mut self.right };
        for (index, value) in self.diagonal.iter_mut().enumerate() {
            if *value < 0.0 {
                flipped.column_mut(index).iter_mut().for_each(|item| *item = -*item);
            }
            *value = value.abs();
        }
        for last in (1..self.diagonal.len()).rev() {
            budget.charge(last)?;
            let d = &self.diagonal;
            let least = (0..=last).fold(0, |least, index| if d[index] <= d[least] { index } else { least });
            self.diagonal.swap(least, last);
            self.left.swap_columns(least, last);
            self.right.swap_columns(least, last);
        }
        Ok(())
    }
}

impl Block<'_> {
    fn advance(&mut self, size: usize) -> bool {
        let (d, e, last) = (&*self.d, &*self.e, self.e.len());
        let at_end = (e[last - 1].abs() <= TOLERANCE * d[last].abs()).then_some(last - 1);
        let inside = || estimates(d, e).zip(e).position(|(estimate, e)| e.abs() <= TOLERANCE * estimate);
        if let Some(cut) = at_end.or_else(inside) {
            self.e[cut] = 0.0;
            return false;
        }
        let least = estimates(d, e).fold(f64::INFINITY, f64::min);
        let greatest = d.iter().chain(e).fold(0.0, |greatest, item| item.abs().max(greatest));
        let shift = triangular_pair(d[last - 1], e[last - 1], d[last]).0[1].abs();
        // A shift would spoil the relative accuracy of a tiny value.
        if size as f64 * TOLERANCE * (least / greatest) <= EPSILON || (shift / d[0]).powi(2) < EPSILON {
            self.sweep_unshifted();
        } else {
            self.sweep(shift);
        }
        true
    }

    fn turn_vectors(&mut self, index: usize, rotations: [Rotation; 2]) {
        let column = |index: usize| self.place.0.wrapping_add_signed(self.place.1 * index as isize);
        for (side, rotation) in self.sides.iter_mut().zip(rotations) {
            rotation.turn_columns(side, column(index), column(index + 1));
        }
    }

    fn sweep_unshifted(&mut self) {
        let (mut first, mut second, last) = (Rotation::NONE, Rotation::NONE, self.e.len());
        for index in 0..last {
            let r;
            (first, r) = Rotation::zeroing(self.d[index] * first.cos, self.e[index]);
            if index > 0 {
                self.e[index - 1] = second.sin * r;
            }
            (second, self.d[index]) = Rotation::zeroing(second.cos * r, self.d[index + 1] * first.sin);
            self.turn_vectors(index, [first, second]);
        }
        let corner = self.d[last] * first.cos;
        (self.d[last], self.e[last - 1]) = (corner * second.cos, corner * second.sin);
    }

    fn sweep(&mut self, shift: f64) {
        let last = self.e.len();
        let (mut lead, mut bulge) = ((self.d[0].abs() - shift) * (self.d[0].signum() + shift / self.d[0]), self.e[0]);
        for index in 0..last {
            let (d, e) = (&mut *self.d, &mut *self.e);
            let (first, r) = Rotation::zeroing(lead, bulge);
            if index > 0 {
                e[index - 1] = r;
            }
            let (corner, beside) = first.turn(d[index], e[index]);
            let (second, r) = Rotation::zeroing(corner, first.sin * d[index + 1]);
            d[index] = r;
            (lead, d[index + 1]) = second.turn(beside, first.cos * d[index + 1]);
            if let Some(next) = e.get_mut(index + 1) {
                (bulge, *next) = (second.sin * *next, second.cos * *next);
            }
            self.turn_vectors(index, [first, second]);
        }
        self.e[last - 1] = lead;
    }
}

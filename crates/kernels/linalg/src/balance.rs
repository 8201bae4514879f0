//! Parlett and Reinsch's balancing, which isolates the eigenvalues that can be read off and evens out the rest.

use std::ops::Range;

use num_complex::Complex64;

use crate::vector::norm;
use crate::{Budget, Matrix, Result, Scalar};

pub(crate) struct Balance {
    /// The rows and columns outside these are triangular.
    pub active: Range<usize>,
    swaps: Vec<(usize, usize)>,
    scales: Vec<f64>,
}

impl Balance {
    pub(crate) fn new<T: Scalar>(a: &mut Matrix<T>, budget: &mut dyn Budget) -> Result<Self> {
        let mut balance = Self { active: 0..a.rows, swaps: Vec::new(), scales: vec![1.0; a.rows] };
        while balance.isolate(a, true, budget)? {}
        while balance.isolate(a, false, budget)? {}
        while balance.scale(a, budget)? {}
        Ok(balance)
    }

    /// Moves rows that are zero off the diagonal to the end, or such columns to the start. Says whether there were any.
    fn isolate<T: Scalar>(&mut self, a: &mut Matrix<T>, by_rows: bool, budget: &mut dyn Budget) -> Result<bool> {
        let (Range { start, end }, before) = (self.active.clone(), self.swaps.len());
        for step in 0..end - start {
            budget.charge(a.rows)?;
            let line = if by_rows { end - 1 - step } else { start + step };
            let is_zero =
                |other: usize| other == line || a[if by_rows { (line, other) } else { (other, line) }].is_zero();
            if self.active.clone().all(is_zero)
                && let Some(edge) = if by_rows { self.active.next_back() } else { self.active.next() }
            {
                a.swap_columns(line, edge);
                a.swap_rows(line, edge);
                self.swaps.push((line, edge));
            }
        }
        Ok(self.swaps.len() > before)
    }

    /// Scales by powers of two until each row is about as long as its column. Says whether it changed any.
    fn scale<T: Scalar>(&mut self, a: &mut Matrix<T>, budget: &mut dyn Budget) -> Result<bool> {
        let mut has_changed = false;
        for index in self.active.clone() {
            budget.charge(4 * a.rows)?;
            let row: Vec<T> = self.active.clone().map(|column| a[(index, column)]).collect();
            let (down, across) = (norm(&a.column(index)[self.active.clone()]), norm(&row));
            let mut factor = 1.0;
            while down * factor < across / factor / 2.0 && factor < 1e100 {
                factor *= 2.0;
            }
            while down * factor / 2.0 >= across / factor && factor > 1e-100 {
                factor /= 2.0;
            }
            let is_safe = down != 0.0 && across != 0.0 && (1e-150..1e150).contains(&(self.scales[index] * factor));
            if is_safe && down * factor + across / factor < 0.95 * (down + across) {
                (self.scales[index], has_changed) = (self.scales[index] * factor, true);
                (0..a.columns).for_each(|column| a[(index, column)] = a[(index, column)] * factor.recip());
                a.column_mut(index).iter_mut().for_each(|item| *item = *item * factor);
            }
        }
        Ok(has_changed)
    }

    /// Turns an eigenvector of the balanced matrix into one of the original.
    pub(crate) fn undo(&self, vector: &mut [Complex64]) {
        vector.iter_mut().zip(&self.scales).for_each(|(item, scale)| *item *= scale);
        self.swaps.iter().rev().for_each(|&(a, b)| vector.swap(a, b));
    }
}

//! The matrices that decompositions work in.

use std::ops::{Index, IndexMut};

use faer::{Conj, MatMut, MatRef};

use crate::budget::zeros;
use crate::product::add_product;
use crate::{Budget, Result, Scalar};

/// Its columns lie one after another.
pub struct Matrix<T> {
    pub(crate) items: Vec<T>,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.items[column * self.rows + row]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.items[column * self.rows + row]
    }
}

/// Writes the transpose of `items`, which has lines of `len`, to `out`, a band at a time so that both stay in the cache.
fn transpose<T: Copy>(items: &[T], len: usize, out: &mut [T], budget: &mut dyn Budget) -> Result<()> {
    let Some(lines) = items.len().checked_div(len) else { return Ok(()) };
    for (first, band) in (0..).step_by(16).zip(items.chunks(16 * len)) {
        budget.charge(band.len())?;
        for (place, out) in out.chunks_exact_mut(lines).enumerate() {
            out[first..].iter_mut().zip(band[place..].iter().step_by(len)).for_each(|(to, &from)| *to = from);
        }
    }
    Ok(())
}

impl<T: Scalar> Matrix<T> {
    pub(crate) fn zeros(rows: usize, columns: usize, budget: &mut dyn Budget) -> Result<Self> {
        Ok(Self { items: zeros(rows.saturating_mul(columns), budget)?, rows, columns })
    }

    pub fn identity(rows: usize, columns: usize, budget: &mut dyn Budget) -> Result<Self> {
        let mut matrix = Self::zeros(rows, columns, budget)?;
        (0..rows.min(columns)).for_each(|index| matrix[(index, index)] = T::one());
        Ok(matrix)
    }

    /// From items in C order.
    pub fn from_rows(items: &[T], rows: usize, columns: usize, budget: &mut dyn Budget) -> Result<Self> {
        let mut matrix = Self::zeros(rows, columns, budget)?;
        transpose(items, columns, &mut matrix.items, budget).map(|()| matrix)
    }

    /// Column after column.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Writes the items in C order.
    pub fn write_rows(&self, out: &mut [T], budget: &mut dyn Budget) -> Result<()> {
        transpose(&self.items, self.rows, out, budget)
    }

    /// The conjugate transpose.
    pub(crate) fn adjoint(&self, budget: &mut dyn Budget) -> Result<Self> {
        let mut adjoint = Self::from_rows(&self.items, self.columns, self.rows, budget)?;
        if T::IS_COMPLEX {
            adjoint.items.iter_mut().for_each(|item| *item = item.conj());
        }
        Ok(adjoint)
    }

    /// This matrix in the corner of an identity of another size.
    pub(crate) fn resized(&self, rows: usize, columns: usize, budget: &mut dyn Budget) -> Result<Self> {
        let (mut resized, kept) = (Self::zeros(rows, columns, budget)?, rows.min(self.rows));
        for column in 0..columns.min(self.columns) {
            resized.column_mut(column)[..kept].copy_from_slice(&self.column(column)[..kept]);
        }
        (self.columns..rows.min(columns)).for_each(|index| resized[(index, index)] = T::one());
        Ok(resized)
    }

    pub(crate) fn map<U: Scalar>(&self, convert: impl Fn(T) -> U, budget: &mut dyn Budget) -> Result<Matrix<U>> {
        let mut mapped = Matrix::zeros(self.rows, self.columns, budget)?;
        mapped.items.iter_mut().zip(&self.items).for_each(|(to, &from)| *to = convert(from));
        Ok(mapped)
    }

    pub(crate) fn times(&self, other: &Self, budget: &mut dyn Budget) -> Result<Self> {
        let mut product = Self::zeros(self.rows, other.columns, budget)?;
        add_product(product.view_mut(), 1.0, (self.view(), Conj::No), other.view(), budget).map(|()| product)
    }

    pub(crate) fn view(&self) -> MatRef<'_, T> {
        MatRef::from_column_major_slice(&self.items, self.rows, self.columns)
    }

    pub(crate) fn view_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from_column_major_slice_mut(&mut self.items, self.rows, self.columns)
    }

    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> &[T] {
        &self.items[index * self.rows..][..self.rows]
    }

    #[inline(always)]
    pub(crate) fn column_mut(&mut self, index: usize) -> &mut [T] {
        &mut self.items[index * self.rows..][..self.rows]
    }

    /// Two different columns.
    #[inline(always)]
    pub(crate) fn column_pair(&mut self, a: usize, b: usize) -> (&mut [T], &mut [T]) {
        let (before, after) = self.items.split_at_mut(a.max(b) * self.rows);
        let (earlier, later) = (&mut before[a.min(b) * self.rows..][..self.rows], &mut after[..self.rows]);
        if a < b { (earlier, later) } else { (later, earlier) }
    }

    pub(crate) fn swap_columns(&mut self, a: usize, b: usize) {
        if a != b {
            let (a, b) = self.column_pair(a, b);
            a.swap_with_slice(b);
        }
    }

    pub(crate) fn swap_rows(&mut self, a: usize, b: usize) {
        self.items.chunks_exact_mut(self.rows).for_each(|column| column.swap(a, b));
    }

    /// Zeros what lies more than `band` places below the diagonal.
    pub(crate) fn clear_below(&mut self, band: usize) {
        for column in 0..self.columns {
            self.column_mut(column).iter_mut().skip(column + band + 1).for_each(|item| *item = T::zero());
        }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.items.iter().all(|item| item.is_finite())
    }

    /// Brings extreme items near one, by a power of two, so that their squares are safe. Gives the factor that undoes it.
    pub(crate) fn normalise(&mut self) -> f64 {
        let largest = self.items.iter().fold(0.0, |largest, item| item.re().abs().max(item.im().abs()).max(largest));
        if largest == 0.0 || largest.is_infinite() || (1e-70..1e70).contains(&largest) {
            return 1.0;
        }
        let factor = largest.log2().floor().clamp(-1022.0, 1022.0).exp2();
        self.items.iter_mut().for_each(|item| *item = *item * factor.recip());
        factor
    }
}

/// A column of a part of a [`Matrix`].
#[inline(always)]
pub(crate) fn column<T>(part: MatRef<'_, T>, index: usize) -> &[T] {
    part.col(index).try_as_col_major().expect("columns are packed").as_slice()
}

#[inline(always)]
pub(crate) fn column_mut<T>(part: MatMut<'_, T>, index: usize) -> &mut [T] {
    part.col_mut(index).try_as_col_major_mut().expect("columns are packed").as_slice_mut()
}

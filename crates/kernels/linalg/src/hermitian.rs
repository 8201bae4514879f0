//! Eigenvalues and eigenvectors of symmetric and Hermitian matrices.

use std::ops::Range;

use crate::householder::{Reflections, length, reflector};
use crate::rotation::{Rotation, symmetric_pair};
use crate::scalar::EPSILON;
use crate::vector::{add_multiple, dot_with, greatest, vectorised};
use crate::{Budget, Error, Matrix, Result, Scalar, large};

/// The eigenvalues in ascending order, and the eigenvectors, which have no rows unless they are wanted. Only one triangle
/// of `a` is read.
pub(crate) fn eigen<T: Scalar>(
    mut a: Matrix<T>,
    is_upper: bool,
    wants_vectors: bool,
    budget: &mut dyn Budget,
) -> Result<(Vec<f64>, Matrix<T>)> {
    let size = a.rows;
    // An upper triangle is reduced from its last column, which is the first one of the matrix turned about.
    if is_upper {
        a.items.reverse();
    }
    for index in 0..size {
        a.column_mut(index)[..index].fill(T::zero());
        a[(index, index)] = T::real(a[(index, index)].re());
    }
    let scale = a.normalise();
    let (mut values, mut vectors) = if size > large::HERMITIAN && !T::IS_COMPLEX {
        large::symmetric_eigen(&a, wants_vectors, budget)?
    } else {
        by_iteration(a, is_upper, wants_vectors, budget)?
    };
    values.iter_mut().for_each(|value| *value *= scale);
    if is_upper {
        (0..size).for_each(|index| vectors.column_mut(index).reverse());
    }
    Ok((values, vectors))
}

fn by_iteration<T: Scalar>(
    mut a: Matrix<T>,
    is_turned: bool,
    wants_vectors: bool,
    budget: &mut dyn Budget,
) -> Result<(Vec<f64>, Matrix<T>)> {
    let size = a.rows;
    let taus = (1..size).map(|next| reduce_column(&mut a, next, budget)).collect::<Result<Vec<_>>>()?;
    let mut band = Tridiagonal {
        diagonal: (0..size).map(|index| a[(index, index)].re()).collect(),
        beside: (1..size).map(|index| a[(index, index - 1)].re()).collect(),
        vectors: Matrix::identity(if wants_vectors { size } else { 0 }, size, budget)?,
    };
    if is_turned {
        band.diagonal.reverse();
        band.beside.reverse();
        (0..size).for_each(|index| band.vectors.column_mut(index).reverse());
    }
    band.diagonalise(budget)?;
    let mut vectors = band.vectors.map(T::real, budget)?;
    if wants_vectors && size > 1 {
        Reflections { vectors: a.view().get(1.., ..), taus: &taus }
            .apply(vectors.view_mut().get_mut(1.., ..), budget)?;
    }
    Ok((band.diagonal, vectors))
}

/// Reflects the rows and columns from `next` on, so that the column before has only one item among them.
fn reduce_column<T: Scalar>(a: &mut Matrix<T>, next: usize, budget: &mut dyn Budget) -> Result<T> {
    let tau = reflector(&mut a.column_mut(next - 1)[next..]);
    let mut v = a.column(next - 1)[next..].to_vec();
    budget.charge(v.len() * v.len() + 50)?;
    if tau.is_zero() {
        return Ok(tau);
    }
    let mut w = vec![T::zero(); v.len()];
    v[0] = T::one();
    vectorised(
        #[inline(always)]
        || {
            for index in 0..v.len() {
                let column = &a.column(next + index)[next + index..];
                w[index] += tau * dot_with(column, &v[index..], T::conj);
                add_multiple(&mut w[index + 1..], tau * v[index], &column[1..]);
            }
            let correction = tau * -0.5 * dot_with(&w, &v, T::conj);
            add_multiple(&mut w, correction, &v);
            for index in 0..v.len() {
                let column = &mut a.column_mut(next + index)[next + index..];
                add_multiple(column, -w[index].conj(), &v[index..]);
                add_multiple(column, -v[index].conj(), &w[index..]);
                column[0] = T::real(column[0].re());
            }
        },
    );
    Ok(tau)
}

struct Tridiagonal {
    diagonal: Vec<f64>,
    beside: Vec<f64>,
    vectors: Matrix<f64>,
}

impl Tridiagonal {
    fn diagonalise(&mut self, budget: &mut dyn Budget) -> Result<()> {
        let (size, mut start) = (self.diagonal.len(), 0);
        while start < size {
            let root = |index: usize| self.diagonal[index].abs().sqrt();
            let is_cut = |index: usize| self.beside[index].abs() <= root(index) * root(index + 1) * EPSILON;
            let last = (start..size - 1).find(|&index| is_cut(index)).unwrap_or(size - 1);
            // Eigenvalues appear at the end that has the smaller item.
            let is_reversed = self.diagonal[last].abs() < self.diagonal[start].abs();
            self.reverse_if(is_reversed, start..last + 1);
            self.diagonalise_block(start, last, is_reversed, budget)?;
            self.reverse_if(is_reversed, start..last + 1);
            start = last + 1;
        }
        for index in 0..size {
            budget.charge(size)?;
            let least = index + greatest(&self.diagonal[index..], |value| -value);
            self.diagonal.swap(index, least);
            self.vectors.swap_columns(index, least);
        }
        Ok(())
    }

    fn reverse_if(&mut self, is_reversed: bool, block: Range<usize>) {
        if is_reversed {
            self.beside[block.start..block.end - 1].reverse();
            (0..block.len() / 2).for_each(|step| self.vectors.swap_columns(block.start + step, block.end - 1 - step));
            self.diagonal[block].reverse();
        }
    }

    /// The implicit QL iteration.
    fn diagonalise_block(
        &mut self,
        mut top: usize,
        last: usize,
        is_reversed: bool,
        budget: &mut dyn Budget,
    ) -> Result<()> {
        let mut sweeps = 0..30 * self.diagonal.len();
        while top < last {
            let (d, e) = (&self.diagonal, &self.beside);
            let is_cut =
                |i: usize| e[i] * e[i] <= (EPSILON * EPSILON * d[i].abs()) * d[i + 1].abs() + f64::MIN_POSITIVE;
            let bottom = (top..last).find(|&index| is_cut(index)).unwrap_or(last);
            budget.charge((bottom - top) * (20 + self.vectors.rows / 2))?;
            if bottom < last {
                self.beside[bottom] = 0.0;
            }
            if bottom > top + 1 {
                sweeps.next().ok_or(Error::Unsolvable)?;
                self.sweep(top, bottom);
                continue;
            }
            if bottom > top {
                let (first, second) = if is_reversed { (bottom, top) } else { (top, bottom) };
                let (values, rotation) = symmetric_pair(self.diagonal[first], self.beside[top], self.diagonal[second]);
                [self.diagonal[first], self.diagonal[second]] = values;
                rotation.turn_columns(&mut self.vectors, first, second);
            }
            top = bottom + 1;
        }
        Ok(())
    }

    /// One step with Wilkinson's shift.
    fn sweep(&mut self, top: usize, bottom: usize) {
        let Self { diagonal: d, beside: e, vectors } = self;
        let ratio = (d[top + 1] - d[top]) / (2.0 * e[top]);
        let mut lead = d[bottom] - d[top] + e[top] / (ratio + length(ratio, 1.0).copysign(ratio));
        let (mut rotation, mut moved) = (Rotation { cos: 1.0, sin: 1.0 }, 0.0);
        for index in (top..bottom).rev() {
            let (kept, r) = (rotation.cos * e[index], Rotation::zeroing(lead, rotation.sin * e[index]));
            rotation = r.0;
            if index + 1 < bottom {
                e[index + 1] = r.1;
            }
            let below = d[index + 1] - moved;
            let mixed = (d[index] - below) * rotation.sin + 2.0 * rotation.cos * kept;
            moved = rotation.sin * mixed;
            (d[index + 1], lead) = (below + moved, rotation.cos * mixed - kept);
            rotation.inverse().turn_columns(vectors, index, index + 1);
        }
        (d[top], e[top]) = (d[top] - moved, lead);
    }
}

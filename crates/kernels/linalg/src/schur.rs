//! The Schur form, by Francis's iteration: with double shifts for real matrices, and single ones for complex.

use std::ops::Range;

use crate::householder::{Reflections, reflect_columns, reflect_rows, reflector};
use crate::rotation::schur_pair;
use crate::{Budget, Error, Matrix, Result, Scalar};

const ULP: f64 = f64::EPSILON;

/// `basis * form * basis*`. The form is triangular, but a real one has a 2 by 2 block for each complex pair.
pub(crate) struct Schur<T> {
    pub form: Matrix<T>,
    /// It has no rows if nobody wants it.
    pub basis: Matrix<T>,
    active: Range<usize>,
}

impl<T: Scalar> Schur<T> {
    /// `a` is triangular outside the `active` rows and columns.
    pub(crate) fn new(
        mut a: Matrix<T>,
        active: Range<usize>,
        wants_basis: bool,
        budget: &mut dyn Budget,
    ) -> Result<Self> {
        let (Range { start, end }, mut taus) = (active.clone(), Vec::new());
        for next in start + 1..end {
            let tau = reflector(&mut a.column_mut(next - 1)[next..end]);
            let v = a.column(next - 1)[next..end].to_vec();
            reflect_rows(&v, tau, a.view_mut().get_mut(..end, next..end), budget)?;
            reflect_columns(&v, tau.conj(), a.view_mut().get_mut(next..end, next..), budget)?;
            taus.push(tau);
        }
        let mut basis = Matrix::identity(if wants_basis { a.rows } else { 0 }, a.rows, budget)?;
        if wants_basis && !taus.is_empty() {
            let q = Reflections { vectors: a.view().get(start + 1..end, start..), taus: &taus };
            q.apply(basis.view_mut().get_mut(start + 1..end, start + 1..end), budget)?;
        }
        a.clear_below(1);
        let mut schur = Self { form: a, basis, active };
        schur.iterate(budget).map(|()| schur)
    }

    fn iterate(&mut self, budget: &mut dyn Budget) -> Result<()> {
        let (Range { start, mut end }, mut sweeps) = (self.active.clone(), 0);
        while end > start {
            let top = (start + 1..end).rfind(|&row| self.is_negligible(row)).unwrap_or(start);
            budget.charge((end - top) * (50 + 4 * self.form.rows))?;
            if top > start {
                self.form[(top, top - 1)] = T::zero();
            }
            if end - top == 1 || end - top == 2 && !T::IS_COMPLEX {
                self.standardise(top, end);
                (end, sweeps) = (top, 0);
                continue;
            }
            sweeps += 1;
            if sweeps > 30 * self.active.len().max(10) {
                return Err(Error::Unsolvable);
            }
            let (first, v) =
                if T::IS_COMPLEX { self.single_start(top, end, sweeps) } else { self.double_start(top, end, sweeps) };
            self.chase(top, first..end, v);
        }
        Ok(())
    }

    /// Ahues and Tisseur's test of the item left of the diagonal.
    fn is_negligible(&self, row: usize) -> bool {
        let (h, tiny) = (&self.form, f64::MIN_POSITIVE * (self.active.len() as f64 / ULP));
        let size = |row: usize, column: usize| h[(row, column)].l1_norm();
        let (below, above, mut scale) =
            (size(row, row - 1), size(row - 1, row), size(row - 1, row - 1) + size(row, row));
        if scale == 0.0 {
            scale += if row >= self.active.start + 2 { size(row - 1, row - 2) } else { 0.0 };
            scale += if row + 1 < self.active.end { size(row + 1, row) } else { 0.0 };
        }
        let (corner, gap) = (size(row, row), (h[(row - 1, row - 1)] - h[(row, row)]).l1_norm());
        let sum = corner.max(gap) + below.max(above);
        let bound = tiny.max(ULP * (corner.min(gap) * (corner.max(gap) / sum)));
        below <= tiny || below <= ULP * scale && below.min(above) * (below.max(above) / sum) <= bound
    }

    fn standardise(&mut self, top: usize, end: usize) {
        if end - top < 2 {
            return;
        }
        let (h, places) = (&mut self.form, [(top, top), (top, top + 1), (top + 1, top), (top + 1, top + 1)]);
        let (block, rotation) = schur_pair(places.map(|place| h[place].re()));
        for column in end..h.columns {
            (h[(top, column)], h[(top + 1, column)]) = rotation.turn(h[(top, column)], h[(top + 1, column)]);
        }
        rotation.turn_columns(h, top, top + 1);
        rotation.turn_columns(&mut self.basis, top, top + 1);
        places.into_iter().zip(block).for_each(|(place, item)| h[place] = T::real(item));
    }

    /// The row where a sweep starts, and the direction of its first reflection.
    fn single_start(&self, top: usize, end: usize, sweeps: usize) -> (usize, [T; 3]) {
        let (h, last) = (&self.form, end - 1);
        let coupling = h[(last - 1, last)].sqrt() * h[(last, last - 1)].sqrt();
        let shift = match sweeps % 20 {
            // An odd shift now and then breaks a cycle.
            0 => h[(last, last)] + T::real(0.75 * h[(last, last - 1)].abs()),
            10 => h[(top, top)] + T::real(0.75 * h[(top + 1, top)].abs()),
            _ if coupling.is_zero() => h[(last, last)],
            _ => {
                let half_gap = (h[(last - 1, last - 1)] - h[(last, last)]) * 0.5;
                let scale = half_gap.l1_norm().max(coupling.l1_norm());
                let root = ((half_gap * scale.recip()).powi(2) + (coupling * scale.recip()).powi(2)).sqrt() * scale;
                let root = if (half_gap * root.conj()).re() < 0.0 { -root } else { root };
                h[(last, last)] - coupling * coupling.over(half_gap + root)
            }
        };
        (top, [h[(top, top)] - shift, h[(top + 1, top)], T::zero()])
    }

    /// The real part of both shifts, and the imaginary part of one.
    fn double_shift(&self, top: usize, end: usize, sweeps: usize) -> (f64, f64) {
        let (h, last) = (|row: usize, column: usize| self.form[(row, column)].re(), end - 1);
        let odd = |corner: f64, size: f64| [0.75 * size + corner, -0.4375 * size, size, 0.75 * size + corner];
        let block = match sweeps % 20 {
            0 => odd(h(last, last), h(last, last - 1).abs() + h(last - 1, last - 2).abs()),
            10 => odd(h(top, top), h(top + 1, top).abs() + h(top + 2, top + 1).abs()),
            _ => [h(last - 1, last - 1), h(last - 1, last), h(last, last - 1), h(last, last)],
        };
        let scale: f64 = block.iter().map(|item| item.abs()).sum();
        let [a, b, c, d] = block.map(|item| item / scale);
        let mean = (a + d) / 2.0;
        let determinant = (a - mean) * (d - mean) - b * c;
        let root = determinant.abs().sqrt();
        if determinant >= 0.0 {
            return (mean * scale, root * scale);
        }
        (scale * if (mean + root - d).abs() <= (mean - root - d).abs() { mean + root } else { mean - root }, 0.0)
    }

    /// As [`Self::single_start`]. The sweep starts below two small items in a row, if there are any.
    fn double_start(&self, top: usize, end: usize, sweeps: usize) -> (usize, [T; 3]) {
        let (h, (re, im)) =
            (|row: usize, column: usize| self.form[(row, column)].re(), self.double_shift(top, end, sweeps));
        let direction = |m: usize| {
            let scale = (h(m, m) - re).abs() + im + h(m + 1, m).abs();
            let below = h(m + 1, m) / scale;
            let first = below * h(m, m + 1) + (h(m, m) - re) * ((h(m, m) - re) / scale) + im * (im / scale);
            let v = [first, below * (h(m, m) + h(m + 1, m + 1) - re - re), below * h(m + 2, m + 1)];
            v.map(|item| item / (v[0].abs() + v[1].abs() + v[2].abs()))
        };
        let is_decoupled = |&m: &usize| {
            let (v, diagonal) = (direction(m), h(m - 1, m - 1).abs() + h(m, m).abs() + h(m + 1, m + 1).abs());
            h(m, m - 1).abs() * (v[1].abs() + v[2].abs()) <= ULP * (v[0].abs() * diagonal)
        };
        let first = (top + 1..end - 2).rfind(is_decoupled).unwrap_or(top);
        (first, direction(first).map(T::real))
    }

    /// Makes a bulge in the direction `v`, and chases it down `rows`.
    fn chase(&mut self, top: usize, rows: Range<usize>, mut v: [T; 3]) {
        for row in rows.start..rows.end - 1 {
            let (h, width) = (&mut self.form, (rows.end - row).min(if T::IS_COMPLEX { 2 } else { 3 }));
            let v = &mut v[..width];
            if row > rows.start {
                v.copy_from_slice(&h.column(row - 1)[row..row + width]);
            }
            let tau = reflector(v);
            if row > rows.start {
                h.column_mut(row - 1)[row..row + width].fill(T::zero());
                h[(row, row - 1)] = v[0];
            } else if row > top {
                h[(row, row - 1)] *= T::one() - tau;
            }
            v[0] = T::one();
            match *v {
                [a, b] => self.reflect(row, rows.end, [a, b], tau),
                [a, b, c] => self.reflect(row, rows.end, [a, b, c], tau),
                _ => {}
            }
        }
    }

    /// Applies a short reflection at `row` from both sides.
    fn reflect<const WIDTH: usize>(&mut self, row: usize, end: usize, v: [T; WIDTH], tau: T) {
        let (size, scaled) = (self.form.rows, v.map(|item| tau.conj() * item));
        for column in self.form.items[row * size..].chunks_exact_mut(size) {
            let part = &mut column[row..row + WIDTH];
            let sum = (1..WIDTH).fold(part[0], |sum, index| sum + v[index].conj() * part[index]);
            (0..WIDTH).for_each(|index| part[index] -= sum * scaled[index]);
        }
        let basis_rows = self.basis.rows;
        for (matrix, height) in [(&mut self.form, end.min(row + WIDTH + 1)), (&mut self.basis, basis_rows)] {
            let mut columns = matrix.items[row * matrix.rows..].chunks_exact_mut(matrix.rows.max(1));
            let columns: [&mut [T]; WIDTH] = std::array::from_fn(|_| &mut columns.next().unwrap_or_default()[..height]);
            #[expect(clippy::needless_range_loop, reason = "it is the second index")]
            for place in 0..height {
                let sum = (1..WIDTH).fold(columns[0][place], |sum, index| sum + v[index] * columns[index][place]);
                (0..WIDTH).for_each(|index| columns[index][place] -= sum * scaled[index].conj());
            }
        }
    }
}

//! Running a decomposition on each matrix of a stack. One that fails gives NaNs and the "invalid" fault, which numpy's
//! Python turns into `LinAlgError`.

use montane_arrays::ops::Faults;
use montane_linalg::{Budget, Error, Matrix, Result, Routines, Vectors};

use crate::budget::metered;
use crate::prelude::*;

type Work<'a, T> = dyn FnMut(usize, Matrix<T>, &mut dyn Budget) -> Result<()> + 'a;

/// Item number `index` of the `count` in `items`.
fn part<T>(items: &mut [T], count: usize, index: usize) -> &mut [T] {
    let len = items.len() / count;
    &mut items[index * len..][..len]
}

/// The matrices of one input.
struct Stack<T> {
    items: Elements<T>,
    count: usize,
    rows: usize,
    columns: usize,
}

impl<T: Routines + Element> Stack<T> {
    /// After the `outer` axes of `array` come those of a matrix, or of one column.
    fn of(vm: &mut Vm, array: &Array, outer: usize) -> PyResult<Self> {
        let (batch, core) = array.shape().split_at(outer);
        let (rows, columns) = (core[0], core.get(1).copied().unwrap_or(1));
        Ok(Self { items: array.elements(vm)?, count: batch.iter().product(), rows, columns })
    }

    fn first(vm: &mut Vm, inputs: &[Array]) -> PyResult<Self> {
        Self::of(vm, &inputs[0], inputs[0].ndim() - 2)
    }

    fn second(vm: &mut Vm, inputs: &[Array]) -> PyResult<Self> {
        Self::of(vm, &inputs[1], inputs[0].ndim() - 2)
    }

    fn items(&self, index: usize) -> &[T] {
        &self.items[index * self.rows * self.columns..][..self.rows * self.columns]
    }

    fn matrix(&self, index: usize, budget: &mut dyn Budget) -> Result<Matrix<T>> {
        Matrix::from_rows(self.items(index), self.rows, self.columns, budget)
    }

    /// Calls `work` with each matrix and its number. Gives the numbers of those that have no answer.
    fn each(&self, vm: &mut Vm, work: &mut Work<'_, T>) -> PyResult<Vec<usize>> {
        metered(vm, |budget| {
            let mut failures = Vec::new();
            for index in 0..self.count {
                budget.charge(100)?;
                match work(index, self.matrix(index, budget)?, budget) {
                    Err(Error::Unsolvable) => failures.push(index),
                    outcome => outcome?,
                }
            }
            Ok(failures)
        })
    }

    /// Runs `work` on each matrix with its part of one output.
    fn each_to<A: Element>(
        &self,
        vm: &mut Vm,
        out: &Array,
        mut work: impl FnMut(usize, Matrix<T>, &mut [A], &mut dyn Budget) -> Result<()>,
    ) -> PyResult<Faults> {
        let failures = out.modify(vm, |vm, out| {
            self.each(vm, &mut |index, a, budget| work(index, a, part(out, self.count, index), budget))
        })?;
        self.spoil(vm, std::slice::from_ref(out), &failures)
    }

    /// As [`Self::each_to`], for two outputs. The second may be missing, and its part is then empty.
    fn each_to_pair<A: Element, B: Element>(
        &self,
        vm: &mut Vm,
        outputs: &[Array],
        mut work: impl FnMut(Matrix<T>, &mut [A], &mut [B], &mut dyn Budget) -> Result<()>,
    ) -> PyResult<Faults> {
        let mut run = |vm: &mut Vm, second: &mut [B]| {
            outputs[0].modify(vm, |vm, first| {
                self.each(vm, &mut |index, a, budget| {
                    work(a, part(first, self.count, index), part(second, self.count, index), budget)
                })
            })
        };
        let failures = if let Some(second) = outputs.get(1) { second.modify(vm, run)? } else { run(vm, &mut [])? };
        self.spoil(vm, outputs, &failures)
    }

    /// Fills the outputs of the matrices that failed with NaNs.
    fn spoil(&self, vm: &mut Vm, outputs: &[Array], failures: &[usize]) -> PyResult<Faults> {
        if failures.is_empty() {
            return Ok(Faults::NONE);
        }
        for out in outputs.iter().filter(|out| !out.kind().is_integer()) {
            let nan = Complex64::new(f64::NAN, f64::NAN);
            let nan = if out.kind().is_complex() { Array::from_slice(&[nan]) } else { Array::from_slice(&[nan.re]) }?;
            let parts = out.reshaped(vm, &[self.count, out.len() / self.count])?;
            failures.iter().try_for_each(|&index| parts.clone().indexed(0, index).assign(vm, &nan))?;
        }
        Ok(Faults::INVALID)
    }
}

pub fn determinant<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let (stack, mut faults) = (Stack::<T>::first(vm, inputs)?, Faults::NONE);
    stack.each_to(vm, &outputs[0], |_, a, out: &mut [T], budget| {
        let (sign, log) = T::log_determinant(a, budget)?;
        out[0] = sign * log.exp();
        if log.is_finite() && log.exp().is_infinite() {
            faults = Faults::OVERFLOW;
        }
        Ok(())
    })?;
    Ok(faults)
}

pub fn log_determinant<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    Stack::<T>::first(vm, inputs)?.each_to_pair(vm, outputs, |a, sign: &mut [T], log: &mut [f64], budget| {
        T::log_determinant(a, budget).map(|both| (sign[0], log[0]) = both)
    })
}

pub fn inverse<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let stack = Stack::<T>::first(vm, inputs)?;
    stack.each_to(vm, &outputs[0], |_, a, out, budget| {
        T::solve(a, Matrix::identity(stack.rows, stack.rows, budget)?, budget)?.write_rows(out, budget)
    })
}

pub fn solve<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let (stack, sides) = (Stack::<T>::first(vm, inputs)?, Stack::<T>::second(vm, inputs)?);
    stack.each_to(vm, &outputs[0], |index, a, out, budget| {
        T::solve(a, sides.matrix(index, budget)?, budget)?.write_rows(out, budget)
    })
}

pub fn cholesky<T: Routines + Element>(
    vm: &mut Vm,
    inputs: &[Array],
    outputs: &[Array],
    is_upper: bool,
) -> PyResult<Faults> {
    // The upper factor is the transpose of the transpose's lower one.
    let turned = |array: &Array| array.with_axis_moved(array.ndim() - 1, array.ndim() - 2 + usize::from(!is_upper));
    let (stack, out) = (Stack::<T>::first(vm, &[turned(&inputs[0])])?, outputs[0].clone());
    stack.each_to(vm, &out, |_, a, out, budget| {
        let lower = T::cholesky(a, budget)?;
        if !is_upper {
            return lower.write_rows(out, budget);
        }
        out.copy_from_slice(lower.items());
        Ok(())
    })
}

pub fn hermitian<T: Routines + Element>(
    vm: &mut Vm,
    inputs: &[Array],
    outputs: &[Array],
    is_upper: bool,
) -> PyResult<Faults> {
    Stack::<T>::first(vm, inputs)?.each_to_pair(vm, outputs, |a, values: &mut [f64], vectors: &mut [T], budget| {
        let found = T::hermitian_eigen(a, is_upper, !vectors.is_empty(), budget)?;
        values.copy_from_slice(&found.0);
        found.1.write_rows(vectors, budget)
    })
}

pub fn eigen<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    Stack::<T>::first(vm, inputs)?.each_to_pair(vm, outputs, |a, values: &mut [Complex64], vectors, budget| {
        let found = T::eigen(a, !<[Complex64]>::is_empty(vectors), budget)?;
        values.copy_from_slice(&found.0);
        found.1.write_rows(vectors, budget)
    })
}

pub fn singular_values<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    Stack::<T>::first(vm, inputs)?.each_to(vm, &outputs[0], |_, a, values: &mut [f64], budget| {
        T::svd(a, Vectors::None, budget).map(|svd| values.copy_from_slice(&svd.values))
    })
}

pub fn svd<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array], is_full: bool) -> PyResult<Faults> {
    let (stack, which) = (Stack::<T>::first(vm, inputs)?, if is_full { Vectors::Full } else { Vectors::Thin });
    let failures = outputs[0].modify(vm, |vm, left: &mut [T]| {
        outputs[1].modify(vm, |vm, values: &mut [f64]| {
            outputs[2].modify(vm, |vm, right: &mut [T]| {
                stack.each(vm, &mut |index, a, budget| {
                    let svd = T::svd(a, which, budget)?;
                    part(values, stack.count, index).copy_from_slice(&svd.values);
                    let pairs = part(right, stack.count, index).iter_mut().zip(svd.right.items());
                    pairs.for_each(|(place, item)| *place = item.conj());
                    svd.left.write_rows(part(left, stack.count, index), budget)
                })
            })
        })
    })?;
    stack.spoil(vm, outputs, &failures)
}

/// It leaves its result in its input.
pub fn qr<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let (stack, factored) = (Stack::<T>::first(vm, inputs)?, Array::zeros(inputs[0].shape(), T::KIND)?);
    let faults =
        stack.each_to_pair(vm, &[factored.clone(), outputs[0].clone()], |mut a, out, taus: &mut [T], budget| {
            taus.copy_from_slice(&T::qr(&mut a, budget)?);
            a.write_rows(out, budget)
        })?;
    drop(stack);

    inputs[0].assign(vm, &factored).map(|()| faults)
}

pub fn form_q<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let (stack, taus) = (Stack::<T>::first(vm, inputs)?, Stack::<T>::second(vm, inputs)?);
    let columns = outputs[0].shape()[outputs[0].ndim() - 1];
    stack.each_to(vm, &outputs[0], |index, a, out, budget| {
        T::form_q(&a, taus.items(index), columns, budget)?.write_rows(out, budget)
    })
}

pub fn least_squares<T: Routines + Element>(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let (stack, sides) = (Stack::<T>::first(vm, inputs)?, Stack::<T>::second(vm, inputs)?);
    let (cutoffs, count) = (inputs[2].elements::<f64>(vm)?, stack.count);
    let failures = outputs[0].modify(vm, |vm, solutions: &mut [T]| {
        outputs[1].modify(vm, |vm, residuals: &mut [f64]| {
            outputs[2].modify(vm, |vm, ranks: &mut [i32]| {
                outputs[3].modify(vm, |vm, values: &mut [f64]| {
                    stack.each(vm, &mut |index, a, budget| {
                        let found = T::least_squares(a, sides.matrix(index, budget)?, cutoffs[index], budget)?;
                        part(residuals, count, index).copy_from_slice(&found.residuals);
                        part(values, count, index).copy_from_slice(&found.singular_values);
                        ranks[index] = found.rank as i32;
                        found.solution.write_rows(part(solutions, count, index), budget)
                    })
                })
            })
        })
    })?;
    stack.spoil(vm, outputs, &failures)
}

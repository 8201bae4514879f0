//! The session's limits, as the kernels of linear algebra see them.

use std::time::Duration;

use montane_linalg::{Budget, Error, Result};

use crate::prelude::*;

struct Meter<'a> {
    vm: &'a mut Vm,
    refusal: Option<PyErr>,
}

impl Meter<'_> {
    #[inline]
    fn note(&mut self, outcome: PyResult<()>) -> Result<()> {
        outcome.map_err(|error| {
            self.refusal = Some(error);
            Error::Stopped
        })
    }
}

impl Budget for Meter<'_> {
    fn charge(&mut self, nanoseconds: usize) -> Result<()> {
        let outcome = self.vm.charge(nanoseconds / 10 + 1);
        self.note(outcome)
    }

    fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.note(reserve(bytes))
    }

    fn foresee(&mut self, takes: Duration) -> Result<()> {
        let outcome = self.vm.charge_ahead(usize::try_from(takes.as_nanos() / 10).unwrap_or(usize::MAX), takes);
        self.note(outcome)
    }
}

/// Runs a kernel under the limits.
#[inline]
pub fn metered<T>(vm: &mut Vm, kernel: impl FnOnce(&mut dyn Budget) -> Result<T>) -> PyResult<T> {
    let mut meter = Meter { vm, refusal: None };
    kernel(&mut meter).map_err(|_| meter.refusal.unwrap_or_else(|| system_error!("a kernel stopped without a reason")))
}

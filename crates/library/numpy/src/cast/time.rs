//! Casts between units of time.

use super::blocks::in_blocks;
use crate::datetime::{self, Rescale};
use crate::prelude::*;

pub(super) fn rescale(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let rescale = Rescale::new(from.dtype().unit(), to.dtype().unit(), from.kind() == Kind::Timedelta);
    let rescale = rescale.map_err(datetime::error)?;
    in_blocks(vm, from, to, &mut |counts, places| {
        let fits = rescale.all(counts.as_chunks().0, places.as_chunks_mut().0);
        fits.then_some(()).ok_or_else(|| overflow_error!("Overflow when converting between datetime64 units"))
    })
}

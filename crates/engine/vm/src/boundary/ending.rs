//! What is left to do once the code of a feed has ended.

use std::ops::ControlFlow;

use montane_types::Packed;

use super::agent::shown_result;
use super::drain::{Drained, start_drain};
use super::pack::{Packing, Purpose};
use crate::prelude::*;
use crate::tasks;

/// Gives the feed's result, or else starts what must come first. The outcome of that comes back here.
pub fn advance_ending(vm: &mut Vm, outcome: PyResult<Value>) -> ControlFlow<PyResult<Packed>, Step> {
    let calls = match tasks::forgotten_calls(vm) {
        Ok(calls) => calls,
        Err(error) => return ControlFlow::Break(Err(error)),
    };
    match outcome {
        outcome if !calls.is_empty() => ControlFlow::Continue(tasks::start_finishing(vm, calls, outcome)),
        Ok(value) if let Some(shown) = shown_result(vm, &value) => ControlFlow::Break(shown),
        Ok(value) => pack_result(vm, value),
        Err(error) => ControlFlow::Break(Err(error)),
    }
}

fn pack_result(vm: &mut Vm, value: Value) -> ControlFlow<PyResult<Packed>, Step> {
    let drained = value.exact::<Drained>();
    let mut packing = Packing::new(Purpose::Result, drained);
    let packed = packing.pack(vm, drained.map_or(&value, |drained| &drained.value));
    let iterators = packing.undrained;
    if packed.is_err() || iterators.is_empty() {
        return ControlFlow::Break(packed);
    }
    let drained = value.into_ref().unwrap_or_else(Drained::new);
    ControlFlow::Continue(start_drain(vm, drained, iterators, Purpose::Result))
}

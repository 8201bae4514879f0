//! Promotion, and converting items from one dtype to another.

mod adapt;
mod blocks;
mod functions;
mod numbers;
mod objects;
mod promote;
mod rules;
mod structured;
mod text;
mod texts;
mod time;

pub use adapt::{adapt, adapt_to_item, completed, is_incomplete};
pub use numbers::{converted_numbers, loop_for};
pub use promote::{Operand, canonical, promote, promote_all, promote_kinds, result_type};
pub use rules::{can_cast, casting, check, is_safe_kind, unit_casting};
pub use text::{string_item, takes_whole};
pub use texts::{TextBuilder, Texts, trimmed, unrepeated};

use crate::array::BLOCK_BYTES;
use crate::prelude::*;

/// Converts each item unsafely, with numpy's warnings. The arrays have one shape and share no memory, but have any
/// strides, and their dtypes differ. Callers use [`Array::assign`] or [`Array::cast`], which see to all that.
pub fn convert(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let is_numeric = |kind: Kind| kind.is_number() || kind.is_time();
    let is_structured = |array: &Array| array.kind() == Kind::Void && array.dtype().fields().is_some();
    match (from.kind(), to.kind()) {
        (Kind::Object, _) => objects::from_objects(vm, from, to),
        (_, Kind::Object) => objects::to_objects(vm, from, to),
        _ if is_structured(from) || is_structured(to) => structured::convert(vm, from, to),
        (Kind::Void, Kind::Bool) => structured::test_bytes(vm, from, to),
        (source, Kind::Void) if source != Kind::String => structured::copy_bytes(vm, from, to),
        _ if from.dtype().is_swapped() => {
            swapped(vm, from, from.dtype().native()?).and_then(|native| to.assign(vm, &native))
        }
        _ if to.dtype().is_swapped() => {
            let native = from.cast(vm, to.dtype().native()?, Order::C)?;
            swapped(vm, &native, to.dtype().clone()).and_then(|result| to.assign(vm, &result))
        }
        (source, target) if source.is_time() && source == target => time::rescale(vm, from, to),
        (source, target) if is_numeric(source) && is_numeric(target) => numbers::convert(vm, from, to),
        _ => text::convert(vm, from, to),
    }
}

/// A copy in `dtype`, which has the other byte order.
fn swapped(vm: &mut Vm, array: &Array, dtype: DType) -> PyResult<Array> {
    fn reverse<const N: usize>(block: &mut [u8]) {
        block.as_chunks_mut::<N>().0.iter_mut().for_each(|part| part.reverse());
    }
    let reverse = match array.kind().alignment() {
        2 => reverse::<2>,
        4 => reverse::<4>,
        _ => reverse::<8>,
    };
    let copy = array.copy(vm, Order::Keep)?;
    copy.write_bytes(|bytes| {
        bytes.chunks_mut(BLOCK_BYTES).try_for_each(|block| vm.charge_bytes(block.len()).map(|()| reverse(block)))
    })??;
    copy.reinterpreted(dtype)
}

//! `np.packbits` and `np.unpackbits`

use crate::prelude::*;
use crate::{arguments, coerce};

/// Makes an array like `source` in which each row along `axis` becomes `new_len(len)` bytes, which `fill` writes.
fn by_rows(
    vm: &mut Vm,
    (owner, source): (&Ref<NdArray>, Array),
    axis: Option<i64>,
    new_len: impl FnOnce(usize) -> PyResult<usize>,
    fill: impl Fn(&[u8], &mut [u8]),
) -> PyResult<Ref<NdArray>> {
    let source = if axis.is_none() || source.ndim() == 0 { source.flattened(vm)? } else { source };
    let (axis, last) = (arguments::axis(vm, axis.unwrap_or(0), source.ndim())?, source.ndim() - 1);
    let rows = source.with_axis_moved(axis, last);
    let (mut shape, len, bytes) = (Shape::from_slice(rows.shape()), rows.shape()[last], rows.raw::<u8>(vm)?);
    shape[last] = new_len(len)?;
    let result = Array::build::<u8>(&shape, |out| {
        let mut pairs = bytes.chunks(len.max(1)).zip(out.chunks_mut(shape[last].max(1)));
        pairs.try_for_each(|(row, out)| vm.charge(1 + (row.len() + out.len()) / 16).map(|()| fill(row, out)))
    })?;
    let order = if source.is_fortran() && !source.is_contiguous() { Order::Fortran } else { Order::C };
    let result = match result.with_axis_moved(last, axis) {
        result if order == Order::C => result.into_contiguous(vm)?,
        result => result.copy(vm, order)?,
    };
    NdArray::derived(vm, owner, result)
}

/// One bit for each of eight bytes, set unless it is zero. The first is the lowest.
#[inline]
fn packed(truths: [u8; 8]) -> u8 {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let word = u64::from_le_bytes(truths);
    let ones = (((word & LOW_BITS) + LOW_BITS) | word) >> 7 & 0x0101_0101_0101_0101;
    (ones.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// The bits of `byte`, from the highest.
#[inline]
fn unpacked(byte: u8) -> u64 {
    u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101
}

#[members(CORE)]
impl Bits {
    fn packbits(
        vm: &mut Vm,
        a: &Value,
        #[named] axis: Option<i64>,
        #[named]
        #[default("big")]
        bitorder: &str,
    ) -> PyResult<Ref<NdArray>> {
        let is_big = bitorder.starts_with("big");
        if !is_big && !bitorder.starts_with("little") {
            return Err(value_error!("'order' must be either 'little' or 'big'"));
        }
        let owner = coerce::any_array(vm, a, None)?;
        let source = match owner.get() {
            source if source.kind().is_integer() && source.item_size() > 1 => {
                source.into_dtype(vm, &Kind::Bool.into())?
            }
            source if source.kind().is_integer() || source.kind() == Kind::Bool => source,
            _ => return Err(type_error!("Expected an input array of integer or boolean data type")),
        };
        by_rows(
            vm,
            (&owner, source),
            axis,
            |len| Ok(len.div_ceil(8)),
            |row, out| {
                let (whole, rest) = row.as_chunks::<8>();
                let last = std::array::from_fn(|nth| rest.get(nth).copied().unwrap_or(0));
                out.iter_mut().zip(whole).for_each(|(out, &truths)| *out = packed(truths));
                out[whole.len()..].fill(packed(last));
                if is_big {
                    out.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
                }
            },
        )
    }

    fn unpackbits(
        vm: &mut Vm,
        a: &Value,
        #[named] axis: Option<i64>,
        #[named] count: Option<i64>,
        #[named]
        #[default("big")]
        bitorder: &str,
    ) -> PyResult<Ref<NdArray>> {
        if !bitorder.starts_with(['l', 'b']) {
            return Err(value_error!("'order' must begin with 'l' or 'b'"));
        }
        let spread = if bitorder.starts_with('b') { u64::to_le_bytes } else { u64::to_be_bytes };
        let owner = coerce::any_array(vm, a, None)?;
        let source = Some(owner.get()).filter(|source| source.kind() == Kind::UInt8);
        let source = source.ok_or_else(|| type_error!("Expected an input array of unsigned byte data type"))?;
        let new_len = |len: usize| match count.map(|count| count.try_into().unwrap_or(isize::MAX)) {
            None => Ok(len.saturating_mul(8)),
            Some(count @ 0..) => Ok(count as usize),
            Some(count) => (len.saturating_mul(8).checked_add_signed(count))
                .ok_or_else(|| value_error!("-count larger than number of elements")),
        };
        by_rows(vm, (&owner, source), axis, new_len, |row, out| {
            let (whole, rest) = out.as_chunks_mut::<8>();
            whole.iter_mut().zip(row).for_each(|(out, &byte)| *out = spread(unpacked(byte)));
            let last = spread(unpacked(row.get(whole.len()).copied().unwrap_or(0)));
            rest.copy_from_slice(&last[..rest.len()]);
        })
    }
}

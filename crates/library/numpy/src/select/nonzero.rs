//! Finding and counting the items that are true.

use crate::array::BLOCK_BYTES;
use crate::prelude::*;

fn count(vm: &mut Vm, flags: &[Bool]) -> PyResult<usize> {
    // A byte can count this many, and the processor adds many bytes at once.
    let in_group = |group: &[Bool]| usize::from(group.iter().fold(0u8, |sum, flag| sum + u8::from(flag.get())));
    flags.chunks(8 * BLOCK_BYTES).try_fold(0, |total, block| {
        vm.charge_bytes(block.len()).map(|()| total + block.chunks(224).map(in_group).sum::<usize>())
    })
}

/// Whether each item is true, in C order.
fn truths(vm: &mut Vm, array: &Array) -> PyResult<Elements<Bool>> {
    let Some(fields) = array.dtype().fields() else { return array.elements(vm) };
    let any = Array::build(array.shape(), |any: &mut [Bool]| {
        for field in fields {
            let flags = truths(vm, &array.field(field)?)?;
            let groups = flags.chunks((flags.len() / any.len().max(1)).max(1));
            any.iter_mut().zip(groups).for_each(|(any, group)| any.0 |= u8::from(group.iter().any(|flag| flag.get())));
        }
        Ok(())
    })?;
    any.elements(vm)
}

pub fn count_true(vm: &mut Vm, array: &Array) -> PyResult<usize> {
    let flags = truths(vm, array)?;
    count(vm, &flags)
}

/// The positions of the true items, counted in C order.
pub fn true_positions(vm: &mut Vm, array: &Array) -> PyResult<Array> {
    let flags = truths(vm, array)?;
    Array::build(&[count(vm, &flags)?], |positions: &mut [i64]| {
        let mut found = 0;
        for (number, group) in flags.chunks(64).enumerate() {
            vm.charge(2)?;
            let mut bits = 0;
            for (eighth, bytes) in bytemuck::cast_slice::<Bool, u8>(group).chunks(8).enumerate() {
                bits |= u64::from(set_bytes(bytes)) << (8 * eighth);
            }
            while bits != 0 {
                positions[found] = (64 * number) as i64 + i64::from(bits.trailing_zeros());
                (found, bits) = (found + 1, bits & (bits - 1));
            }
        }
        Ok(())
    })
}

/// A bit for each of up to eight bytes that is not zero.
#[inline]
fn set_bytes(bytes: &[u8]) -> u8 {
    const LOW: u64 = u64::from_ne_bytes([0x7f; 8]);
    let Ok(word) = bytes.try_into().map(u64::from_le_bytes) else {
        return bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u8::from(byte != 0));
    };
    let highs = (((word & LOW) + LOW) | word) & !LOW;
    // The product brings the eight high bits together in its top byte.
    (highs.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

/// For each dimension, the indices of the true items.
pub fn nonzero(vm: &mut Vm, array: &Array) -> PyResult<Vec<Array>> {
    let rest = true_positions(vm, array)?;
    if array.ndim() < 2 {
        return Ok(vec![rest]);
    }
    let mut all = Vec::new();
    for &len in array.shape().iter().skip(1).rev() {
        all.push(Array::build(rest.shape(), |indices: &mut [i64]| {
            vm.charge_items(indices.len())?;
            rest.modify(vm, |_, rest: &mut [i64]| {
                // The positions only grow, so a division is needed only when they leave a row.
                let (len, mut row) = (len as i64, 0);
                for (index, position) in indices.iter_mut().zip(rest) {
                    if *position - row * len >= len {
                        row = *position / len;
                    }
                    (*index, *position) = (*position - row * len, row);
                }
                Ok(())
            })
        })?);
    }
    all.push(rest);
    all.reverse();
    Ok(all)
}

#[members(NDARRAY)]
impl Methods {
    fn nonzero(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<Tuple>> {
        if this.borrow().ndim() == 0 {
            return Err(value_error!(
                "Calling nonzero on 0d arrays is not allowed. Use np.atleast_1d(scalar).nonzero() instead."
            ));
        }
        Tuple::from_items(nonzero(vm, &this.get())?)
    }
}

#[members(CORE)]
impl Functions {
    fn count_nonzero(vm: &mut Vm, array: Array) -> PyResult<Value> {
        let count = count_true(vm, &array)? as i64;
        crate::scalar::Number::new(count).value(vm)
    }
}

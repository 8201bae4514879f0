//! Arithmetic on columns of counts, which keeps NaT and notices overflow.
//!
//! A function that gives a pair gives the result, with NaT where it failed, and the first count that did or `None`.

use montane_frames::time::NAT;
use montane_frames::time::round::Rounding;
use montane_numpy::prelude::*;

use super::{PIECE, TIME, try_counts};

/// `right` has one item, or as many as `left`. `None` if `combine` fails for any pair.
#[inline]
fn pairwise(
    vm: &mut Vm,
    left: &Array,
    right: &Array,
    combine: impl Fn(i64, i64) -> (i64, bool),
) -> PyResult<Option<Array>> {
    let (lefts, rights, mut failed) = (left.elements::<i64>(vm)?, right.elements::<i64>(vm)?, false);
    if rights.len() != 1 && rights.len() != lefts.len() {
        return Err(value_error!("operands could not be broadcast together"));
    }
    let result = Array::build(left.shape(), |out: &mut [i64]| {
        for (piece, (out, lefts)) in out.chunks_mut(PIECE).zip(lefts.chunks(PIECE)).enumerate() {
            vm.charge_items(lefts.len())?;
            let mut put = |out: &mut i64, left, right| {
                let (result, overflows) = combine(left, right);
                (*out, failed) = (result, failed | overflows);
            };
            match rights[..] {
                [right] => out.iter_mut().zip(lefts).for_each(|(out, &left)| put(out, left, right)),
                _ => {
                    (out.iter_mut().zip(lefts).zip(&rights[piece * PIECE..])).for_each(|((out, &a), &b)| put(out, a, b))
                }
            }
        }
        Ok(())
    })?;
    Ok((!failed).then_some(result))
}

fn rounding(code: i64, unit: i64) -> PyResult<Rounding> {
    if unit <= 0 {
        return Err(value_error!("Division by zero in rounding"));
    }
    Rounding::from_code(code).ok_or_else(|| value_error!("round_nsint64 called with an unrecognized rounding mode"))
}

#[members(TIME)]
impl ArithmeticFunctions {
    /// `None` on overflow. A sum that would read as NaT is one, unless `may_be_nat`.
    fn add(vm: &mut Vm, left: Array, right: Array, may_be_nat: bool) -> PyResult<Option<Array>> {
        pairwise(vm, &left, &right, |left, right| {
            let (sum, is_missing) = (left.wrapping_add(right), (left == NAT) | (right == NAT));
            let overflows = ((left ^ sum) & (right ^ sum) < 0) | ((sum == NAT) & !may_be_nat);
            (if is_missing { NAT } else { sum }, overflows & !is_missing)
        })
    }

    /// `None` on overflow. Only `left` has NaTs.
    fn multiply(vm: &mut Vm, left: Array, right: Array) -> PyResult<Option<Array>> {
        pairwise(vm, &left, &right, |left, right| {
            let (product, overflows) = left.overflowing_mul(right);
            if left == NAT { (NAT, false) } else { (product, overflows || product == NAT) }
        })
    }

    fn scale_up(vm: &mut Vm, counts: Array, factor: i64) -> PyResult<(Array, Option<i64>)> {
        try_counts(vm, &counts, |count| count.checked_mul(factor).filter(|count| *count != NAT))
    }

    /// Rounds down, or fails if `exactly` and there is a remainder.
    fn scale_down(vm: &mut Vm, counts: Array, divisor: i64, exactly: bool) -> PyResult<(Array, Option<i64>)> {
        match divisor {
            ..=0 => Err(value_error!("the divisor must be positive")),
            _ if exactly => try_counts(vm, &counts, |count| (count % divisor == 0).then(|| count / divisor)),
            1000 => try_counts(vm, &counts, |count| Some(count.div_euclid(1000))),
            _ => try_counts(vm, &counts, |count| Some(count.div_euclid(divisor))),
        }
    }

    fn round(vm: &mut Vm, counts: Array, mode: i64, unit: i64) -> PyResult<(Array, Option<i64>)> {
        let mode = rounding(mode, unit)?;
        try_counts(vm, &counts, |count| mode.apply(count, unit))
    }

    /// `None` on overflow.
    fn round_one(count: i64, mode: i64, unit: i64) -> PyResult<Option<i64>> {
        Ok(rounding(mode, unit)?.apply(count, unit))
    }
}

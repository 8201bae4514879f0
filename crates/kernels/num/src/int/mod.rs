//! Python's `int` on top of `dashu-int`.
//!
//! The library cannot be interrupted, so it only ever sees operands small enough to finish in tens of
//! milliseconds. Larger problems are split here, and the budget is consulted between the pieces.

mod arithmetic;
mod combinatorics;
mod convert;
mod modular;
mod text;

pub use arithmetic::*;
pub use combinatorics::*;
pub use convert::*;
pub use modular::*;
pub use text::*;

use crate::{Budget, IBig, Result, Sign, UBig};
use dashu_int::ops::{BitTest, UnsignedAbs};
use std::borrow::Cow;

#[inline]
pub fn is_negative(n: &IBig) -> bool {
    n.sign() == Sign::Negative
}

/// The absolute value, copied only when `n` is negative.
#[inline]
pub fn magnitude(n: &IBig) -> Cow<'_, UBig> {
    n.as_ubig().map_or_else(|| Cow::Owned(n.unsigned_abs()), Cow::Borrowed)
}

/// `int.bit_length`.
#[inline]
pub fn bit_length(n: &IBig) -> u64 {
    let words = n.as_sign_words().1;
    words.last().map_or(0, |top| words.len() as u64 * u64::from(dashu_int::Word::BITS) - u64::from(top.leading_zeros()))
}

/// `int.bit_count`.
pub fn bit_count(n: &IBig) -> u64 {
    n.as_sign_words().1.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// The size in 64-bit limbs, which is the same on every target, as charges must be.
#[inline]
fn limbs(n: &UBig) -> u64 {
    (n.bit_len() as u64).div_ceil(64)
}

/// Pays for one pass over a number of this many bits, and for a result of that size.
#[inline]
pub fn charge_linear(bits: u64, budget: &mut dyn Budget) -> Result<()> {
    if bits > 1024 {
        budget.reserve(bits / 8)?;
        budget.charge(bits / 256)?;
    }
    Ok(())
}

/// Pays for one pass over two operands, which may be all that an operation does when its result is trivial.
#[inline]
pub fn charge_operands(a: &IBig, b: &IBig, budget: &mut dyn Budget) -> Result<()> {
    charge_linear(bit_length(a).max(bit_length(b)), budget)
}

/// Checks a result's size before any work is done on it.
fn reserve_bits(bits: f64, budget: &mut dyn Budget) -> Result<()> {
    if bits > 1024.0 {
        budget.reserve((bits / 8.0) as u64)?;
    }
    if bits >= (usize::MAX / 4) as f64 { Err(TOO_MANY_DIGITS) } else { Ok(()) }
}

const TOO_MANY_DIGITS: crate::Error = crate::Error::Overflow("too many digits in integer");

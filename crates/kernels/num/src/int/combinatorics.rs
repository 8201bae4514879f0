//! Factorials, permutations and combinations, by balanced product trees.

use super::{div_rem_unsigned, log2, mul_unsigned, reserve_bits};
use crate::{Budget, Result, UBig};

pub fn factorial(n: u64, budget: &mut dyn Budget) -> Result<UBig> {
    permutations(&UBig::from(n), n, budget)
}

/// `n (n - 1) … (n - k + 1)`, for `k <= n`.
pub fn permutations(n: &UBig, k: u64, budget: &mut dyn Budget) -> Result<UBig> {
    if k > 8 {
        reserve_bits(k as f64 * (log2(n) - std::f64::consts::LOG2_E), budget)?;
    }
    falling_product(n, k, budget)
}

fn falling_product(n: &UBig, k: u64, budget: &mut dyn Budget) -> Result<UBig> {
    if let Ok(top) = u64::try_from(n)
        && k.saturating_mul(u64::from(u64::BITS - top.leading_zeros())) <= 128
    {
        budget.charge(k)?;
        return Ok(UBig::from((0..k).map(|i| u128::from(top - i)).product::<u128>()));
    }
    match k {
        0 => Ok(UBig::ONE),
        1 => Ok(n.clone()),
        _ => {
            let half = k / 2;
            mul_unsigned(&falling_product(n, half, budget)?, &falling_product(&(n - half), k - half, budget)?, budget)
        }
    }
}

/// The binomial coefficient, for `k <= n`.
pub fn combinations(n: &UBig, k: u64, budget: &mut dyn Budget) -> Result<UBig> {
    if k <= 64 {
        return Ok(div_rem_unsigned(&falling_product(n, k, budget)?, &factorial(k, budget)?, budget)?.0);
    }
    reserve_bits(k as f64 * (log2(n) - (k as f64).log2()), budget)?;
    // C(n, k) C(k, j) = C(n, j) C(n - j, k - j), and no factor is much larger than the result.
    let j = k / 2;
    let product = mul_unsigned(&combinations(n, j, budget)?, &combinations(&(n - j), k - j, budget)?, budget)?;
    Ok(div_rem_unsigned(&product, &combinations(&UBig::from(k), j, budget)?, budget)?.0)
}

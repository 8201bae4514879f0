//! Operands too large for one call into the library are split; the pieces must add up, and must be paid for.

use dashu_int::ops::{DivRem, Gcd, SquareRoot};
use montane_num::twister::Twister;
use montane_num::{Budget, Error, IBig, Result, UBig, Unlimited, int};

fn random(bits: u64) -> UBig {
    Twister::from_key(&bits.to_le_bytes()).many_bits(bits, &mut Unlimited).unwrap()
}

#[test]
fn split_operations_match_whole_ones() {
    let budget = &mut Unlimited;
    let (a, b, c) = (random(9_000_001), random(5_000_003), random(700_001));
    for other in [&b, &c] {
        assert!(int::mul_unsigned(&a, other, budget).unwrap() == &a * other);
        assert!(int::div_rem_unsigned(&a, other, budget).unwrap() == (&a).div_rem(other));
    }
    assert!(int::isqrt(&b, budget).unwrap() == b.sqrt());
    assert!(int::isqrt(&(b.sqr() - 1u8), budget).unwrap() == &b - 1u8);
}

#[test]
fn large_gcd_and_inverse() {
    let budget = &mut Unlimited;
    let (a, b) = (random(133_000) * 6u8, random(133_001) * 15u8);
    assert!(int::gcd(&a, &b, budget).unwrap() == (&a).gcd(&b));
    let (n, modulus) = (IBig::from(random(131_200) | UBig::ONE), IBig::ONE << 131_300);
    let inverse = int::pow_mod(&n, &IBig::NEG_ONE, &modulus, budget).unwrap();
    assert!((inverse * n % modulus).is_one());
}

#[test]
fn long_digit_strings_round_trip() {
    let n = random(210_000) << 100_000;
    for radix in [10, 16] {
        let text = int::digits(&n, radix, &mut Unlimited).unwrap();
        assert!(text == n.in_radix(radix as u8).to_string());
        assert!(int::from_digits(text.as_bytes(), radix, &mut Unlimited).unwrap() == n);
    }
}

struct Steps(u64);

impl Budget for Steps {
    fn charge(&mut self, steps: u64) -> Result<()> {
        self.0 = self.0.checked_sub(steps).ok_or(Error::Stopped)?;
        Ok(())
    }

    fn reserve(&mut self, _: u64) -> Result<()> {
        Ok(())
    }
}

#[test]
fn endless_work_stops_with_the_budget() {
    let few = || Steps(100_000);
    let huge = IBig::ONE << 200_000;
    assert_eq!(int::pow_unsigned(&7u8.into(), 100_000_000, &mut few()), Err(Error::Stopped));
    assert_eq!(int::pow_mod(&3.into(), &huge, &(&huge - 1), &mut few()), Err(Error::Stopped));
    assert_eq!(int::factorial(10_000_000, &mut few()), Err(Error::Stopped));
    assert_eq!(int::combinations(&100_000_000u32.into(), 10_000_000, &mut few()), Err(Error::Stopped));
}

#[test]
fn operands_with_long_runs_of_zeros() {
    let (budget, half) = (&mut Unlimited, UBig::ONE << 2_097_152);
    assert!(int::div_rem_unsigned(&(&half << 2_097_152), &half, budget).unwrap() == (half, UBig::ZERO));
}

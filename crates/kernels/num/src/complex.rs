//! The arithmetic of Python's `complex`, which recovers infinities as annex G of the C standard does.

use crate::budget::DIVISION_BY_ZERO;
use crate::{Error, Result};
use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Complex {
    pub re: f64,
    pub im: f64,
}

const ONE: Complex = Complex::new(1.0, 0.0);

impl Complex {
    pub const fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }

    pub fn is_zero(self) -> bool {
        self.re == 0.0 && self.im == 0.0
    }

    pub fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    pub fn is_infinite(self) -> bool {
        self.re.is_infinite() || self.im.is_infinite()
    }

    pub fn is_nan(self) -> bool {
        self.re.is_nan() || self.im.is_nan()
    }

    pub fn scale(self, factor: f64) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }

    pub fn conjugate(self) -> Self {
        Self::new(self.re, -self.im)
    }

    pub fn abs(self) -> Result<f64> {
        let size = self.re.hypot(self.im);
        if size.is_infinite() && self.is_finite() { Err(Error::Overflow("absolute value too large")) } else { Ok(size) }
    }

    fn is_all_nan(self) -> bool {
        self.re.is_nan() && self.im.is_nan()
    }

    fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self::new(f(self.re), f(self.im))
    }

    /// The direction of an infinity: ±1 for each infinite part and ±0 for the others.
    fn direction(self) -> Self {
        self.map(|x| f64::from(x.is_infinite()).copysign(x))
    }

    fn plain_product(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }

    /// Smith's method: dividing through by the divisor's larger part avoids needless overflow.
    pub fn divide(self, by: Self) -> Result<Self> {
        if by.is_zero() {
            return Err(DIVISION_BY_ZERO);
        }
        let quotient = if by.re.abs() >= by.im.abs() {
            let ratio = by.im / by.re;
            Self::new(self.re + self.im * ratio, self.im - self.re * ratio).map(|x| x / (by.re + by.im * ratio))
        } else {
            let ratio = by.re / by.im;
            Self::new(self.re * ratio + self.im, self.im * ratio - self.re).map(|x| x / (by.re * ratio + by.im))
        };
        Ok(if quotient.is_all_nan() && self.is_infinite() && by.is_finite() {
            self.direction().plain_product(by.conjugate()).scale(f64::INFINITY)
        } else if quotient.is_all_nan() && self.is_finite() && by.is_infinite() {
            self.plain_product(by.direction().conjugate()).scale(0.0)
        } else {
            quotient
        })
    }

    pub fn divide_by_real(self, by: f64) -> Result<Self> {
        if by == 0.0 { Err(DIVISION_BY_ZERO) } else { Ok(self.map(|x| x / by)) }
    }

    /// `real / self`. A real has no imaginary zero whose sign could leak into the result.
    pub fn divide_real(self, real: f64) -> Result<Self> {
        if self.is_zero() {
            return Err(DIVISION_BY_ZERO);
        }
        let quotient = if self.re.abs() >= self.im.abs() {
            let ratio = self.im / self.re;
            Self::new(real, -real * ratio).map(|x| x / (self.re + self.im * ratio))
        } else {
            let ratio = self.re / self.im;
            Self::new(real * ratio, -real).map(|x| x / (self.re * ratio + self.im))
        };
        let vanishes = quotient.is_all_nan() && real.is_finite() && self.is_infinite();
        Ok(if vanishes { self.direction().conjugate().scale(real).scale(0.0) } else { quotient })
    }

    pub fn pow(self, exponent: Self) -> Result<Self> {
        const ZERO_BASE: Error = Error::ZeroDivision("zero to a negative or complex power");
        let power = if exponent.im == 0.0 && exponent.re.fract() == 0.0 && exponent.re.abs() <= 100.0 {
            let power = self.pow_whole(exponent.re.abs() as u32);
            if exponent.re < 0.0 { ONE.divide(power).map_err(|_| ZERO_BASE)? } else { power }
        } else if self.is_zero() {
            if exponent.im != 0.0 || exponent.re < 0.0 {
                return Err(ZERO_BASE);
            }
            Self::default()
        } else {
            let (radius, angle) = (self.re.hypot(self.im), self.im.atan2(self.re));
            let (mut length, mut phase) = (radius.powf(exponent.re), angle * exponent.re);
            if exponent.im != 0.0 {
                length *= (-angle * exponent.im).exp();
                phase += exponent.im * radius.ln();
            }
            Self::new(phase.cos(), phase.sin()).scale(length)
        };
        if power.is_infinite() { Err(Error::Overflow("complex exponentiation")) } else { Ok(power) }
    }

    fn pow_whole(self, mut exponent: u32) -> Self {
        let (mut power, mut square) = (ONE, self);
        while exponent != 0 {
            if exponent & 1 == 1 {
                power = power * square;
            }
            square = square * square;
            exponent >>= 1;
        }
        power
    }
}

impl Add for Complex {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl Sub for Complex {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl Neg for Complex {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl Mul for Complex {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let product = self.plain_product(other);
        if !product.is_all_nan() {
            return product;
        }
        let terms = [self.re * other.re, self.im * other.im, self.re * other.im, self.im * other.re];
        if !self.is_infinite() && !other.is_infinite() && !terms.iter().any(|term| term.is_infinite()) {
            return product;
        }
        let tame = |z: Self| {
            if z.is_infinite() { z.direction() } else { z.map(|x| if x.is_nan() { 0f64.copysign(x) } else { x }) }
        };
        tame(self).plain_product(tame(other)).scale(f64::INFINITY)
    }
}

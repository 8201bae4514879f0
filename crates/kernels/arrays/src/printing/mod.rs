//! Floats as text, with the options of `np.format_float_positional` and `np.format_float_scientific`.

mod digits;

pub use digits::Width;
use digits::{Cutoff, Digits};

/// What becomes of zeros at the end of the fraction, and of a point with nothing after it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Trim {
    /// `1.500`, `1.`
    #[default]
    Nothing,
    /// `1.5`, `1.`
    Zeros,
    /// `1.5`, `1.0`
    ToOneZero,
    /// `1.5`, `1`
    ZerosAndPoint,
}

/// The text is about as long as the sum of the counts here, which the caller limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Shows `precision` digits, and not just those that identify the number.
    pub fixed: bool,
    /// The most digits after the point.
    pub precision: Option<usize>,
    pub min_digits: Option<usize>,
    pub plus_sign: bool,
    pub trim: Trim,
    pub pad_left: usize,
}

impl Style {
    fn digits(&self, number: f64, width: Width, cutoff: impl Fn(usize) -> Cutoff) -> Digits {
        let most = self.precision.map(&cutoff);
        if let Some(most) = most.filter(|_| self.fixed) {
            return Digits::rounded(number, most);
        }
        let shortest = Digits::shortest(number, width);
        let count = shortest.digits.len() as i64;
        let too_long = most.filter(|&most| shortest.count_to(most) < count);
        let too_short = self.min_digits.map(cutoff).filter(|&least| shortest.count_to(least) > count);
        too_long.or(too_short).map_or(shortest, |cutoff| Digits::rounded(number, cutoff))
    }

    /// How many digits zeros make up.
    fn padded_digits(&self) -> usize {
        if self.fixed { self.precision } else { self.min_digits }.unwrap_or(0)
    }

    fn sign(&self, number: f64) -> &'static str {
        match number.is_sign_negative() {
            _ if number.is_nan() => "",
            true => "-",
            false if self.plus_sign => "+",
            false => "",
        }
    }

    fn not_finite(&self, number: f64) -> String {
        format!("{}{}", self.sign(number), if number.is_nan() { "nan" } else { "inf" })
    }

    fn join(&self, number: f64, whole: &str, fraction: &str, least: usize) -> String {
        let (sign, mut text) = (self.sign(number), String::with_capacity(32));
        text.extend(std::iter::repeat_n(' ', self.pad_left.saturating_sub(sign.len() + whole.len())));
        text.extend([sign, whole]);
        match (self.trim, fraction.trim_end_matches('0')) {
            (Trim::Nothing, _) => text.extend([".", fraction, &"0".repeat(least.saturating_sub(fraction.len()))]),
            (Trim::ToOneZero, "") => text.push_str(".0"),
            (Trim::ZerosAndPoint, "") => {}
            (_, trimmed) => text.extend([".", trimmed]),
        }
        text
    }

    /// Without an exponent. Unless `fractional`, the counts of digits are of significant ones.
    pub fn positional(&self, number: f64, width: Width, fractional: bool, pad_right: Option<usize>) -> String {
        if !number.is_finite() {
            return self.not_finite(number);
        }
        let cutoff = if fractional { Cutoff::AfterPoint } else { Cutoff::Significant };
        let Digits { mut digits, exponent } = self.digits(number.abs(), width, cutoff);
        digits.insert_str(0, &"0".repeat(exponent.min(0).unsigned_abs() as usize));
        let point = exponent.max(0) as usize + 1;
        digits.extend(std::iter::repeat_n('0', point.saturating_sub(digits.len())));
        let (whole, fraction) = digits.split_at(point);
        let least = self.padded_digits().saturating_sub(if fractional { 0 } else { point });
        let mut text = self.join(number, whole, fraction, least);
        let shown = text.find('.').map_or(0, |point| text.len() - point);
        text.extend(std::iter::repeat_n(' ', pad_right.map_or(0, |pad| (pad + 1).saturating_sub(shown))));
        text
    }

    /// With an exponent of at least `exponent_digits`.
    pub fn scientific(&self, number: f64, width: Width, exponent_digits: usize) -> String {
        if !number.is_finite() {
            return self.not_finite(number);
        }
        let Digits { digits, exponent } = self.digits(number.abs(), width, |places| Cutoff::Significant(places + 1));
        let (whole, fraction) = digits.split_at(1);
        // Here numpy keeps a point that had zeros after it.
        let had_zeros = !fraction.is_empty() || !self.fixed && self.padded_digits() > 0 && number != 0.0;
        let trim = if self.trim == Trim::ZerosAndPoint && had_zeros { Trim::Zeros } else { self.trim };
        let text = Self { trim, ..*self }.join(number, whole, fraction, self.padded_digits());
        format!("{text}e{exponent:+0width$}", width = exponent_digits.min(5) + 1)
    }

    /// As a scalar is shown: with an exponent if it is tiny, or reaches `limit`.
    pub fn either(&self, number: f64, width: Width, limit: f64) -> String {
        if number == 0.0 || (1e-4..limit).contains(&number.abs()) {
            return self.positional(number, width, true, None);
        }
        Self { trim: Trim::ZerosAndPoint, ..*self }.scientific(number, width, 2)
    }
}

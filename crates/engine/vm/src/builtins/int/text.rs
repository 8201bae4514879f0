//! Ints from and to decimal text, whose length is limited because converting takes more than linear time.

use std::cell::Cell;

use montane_num::IBig;
use montane_num::int::{self, Parsed};
use montane_text::float::to_ascii_number;

use crate::prelude::*;

const DEFAULT_MAX_STR_DIGITS: usize = 4300;

const ADVICE: &str = "use sys.set_int_max_str_digits() to increase the limit";

/// Exists only once the program has set a limit.
#[derive(Default, State)]
struct DigitLimit(Cell<usize>);

class!(DIGIT_LIMIT: DigitLimit = ClassDef::new("@int_digit_limit").hidden());

impl Vm {
    /// Sets the most digits that a conversion between int and str may have. Zero lifts the limit.
    pub fn set_int_max_str_digits(&mut self, digits: usize) {
        self.state::<DigitLimit>().0.set(digits);
    }

    /// The most digits that a conversion between int and str may have.
    pub fn int_max_str_digits(&self) -> usize {
        self.existing_state::<DigitLimit>().map_or(DEFAULT_MAX_STR_DIGITS, |limit| limit.0.get())
    }

    /// `str(number)`
    pub fn int_to_decimal(&mut self, number: &IBig) -> PyResult<String> {
        let limit = self.int_max_str_digits();
        let text = self.metered(|budget| int::to_decimal(number, limit, budget))?;
        text.ok_or_else(|| value_error!("Exceeds the limit ({limit} digits) for integer string conversion; {ADVICE}"))
    }

    /// `int(text)`, for ASCII text.
    pub fn int_from_text(&mut self, text: &[u8]) -> PyResult<Value> {
        self.parse_int(text, 10)?.ok_or_else(|| self.invalid_literal(&Str::from_text(text).into(), 10))
    }

    pub(super) fn int_from_str(&mut self, text: &Ref<Str>, base: u32) -> PyResult<Value> {
        let parsed = self.parse_int(&to_ascii_number(text.as_bytes()), base)?;
        parsed.ok_or_else(|| self.invalid_literal(text.as_value(), base))
    }

    #[cold]
    pub(super) fn invalid_literal(&mut self, text: &Value, base: u32) -> PyErr {
        self.clipped_repr(text)
            .map_or_else(|error| error, |shown| value_error!("invalid literal for int() with base {base}: {shown}"))
    }

    pub(super) fn parse_int(&mut self, text: &[u8], base: u32) -> PyResult<Option<Value>> {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let append = |size: i64, &digit: &u8| {
            size.checked_mul(base.into())?.checked_add(char::from(digit).to_digit(base)?.into())
        };
        if base >= 2
            && (1..=64).contains(&digits.len())
            && let Some(size) = digits.iter().try_fold(0, append)
        {
            return Ok(Some(Value::int(if digits.len() < text.len() { -size } else { size })));
        }
        self.charge_items(text.len())?;
        let is_content = |byte: &u8| !matches!(byte, b' ' | b'\t'..=b'\r');
        let (start, end) = (text.iter().position(is_content), text.iter().rposition(is_content));
        let Some((start, end)) = start.zip(end) else { return Ok(None) };
        let limit = self.int_max_str_digits();
        match self.metered(|budget| int::parse(&text[start..=end], base, limit, budget))? {
            Parsed::Int(number) => Ok(Some(number.into())),
            Parsed::Invalid => Ok(None),
            Parsed::TooLong(count) => Err(value_error!(
                "Exceeds the limit ({limit} digits) for integer string conversion: value has {count} digits; {ADVICE}"
            )),
        }
    }
}

//! The functions beneath `np.format_float_positional` and `np.format_float_scientific`.

use montane_arrays::printing::{Style, Trim, Width};

use super::width_of;
use crate::prelude::*;
use crate::scalar::Number;

/// The longest text that numpy makes of a float.
const MOST_CHARACTERS: usize = 16383;

/// A float, with the precision that it has.
struct Subject(f64, Width);

impl FromValue<'_> for Subject {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        match Number::of(value).filter(|number| number.kind().is_float()) {
            Some(number) => Ok(Self(number.to_f64(), width_of(number.kind()))),
            None => Ok(Self(vm.to_f64(value)?, Width::Double)),
        }
    }
}

/// A count that is absent if it is negative. It is cut to just more than can be shown.
struct Count(Option<usize>);

impl FromValue<'_> for Count {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Ok(Self(usize::try_from(vm.to_i64(value)?.min(MOST_CHARACTERS as i64 + 1)).ok()))
    }
}

fn style(unique: bool, sign: bool, trim: &str, [precision, min_digits, pad_left]: [Count; 3]) -> PyResult<Style> {
    let trim = match trim {
        "k" => Trim::Nothing,
        "." => Trim::Zeros,
        "0" => Trim::ToOneZero,
        "-" => Trim::ZerosAndPoint,
        _ => return Err(type_error!("if supplied, trim must be 'k', '.', '0' or '-' found `{trim:>100}`")),
    };
    if !unique && precision.0.is_none() {
        return Err(type_error!("in non-unique mode `precision` must be supplied"));
    }
    let (precision, min_digits, pad_left) = (precision.0, min_digits.0, pad_left.0.unwrap_or(0));
    Ok(Style { fixed: !unique, precision, min_digits, plus_sign: sign, trim, pad_left })
}

#[members(CORE)]
impl Floats {
    fn dragon4_positional(
        #[named] x: Subject,
        #[named]
        #[default(Count(None))]
        precision: Count,
        #[named]
        #[default(true)]
        unique: bool,
        #[named]
        #[default(true)]
        fractional: bool,
        #[named]
        #[default(false)]
        sign: bool,
        #[named]
        #[default("k")]
        trim: &str,
        #[named]
        #[default(Count(None))]
        pad_left: Count,
        #[named]
        #[default(Count(None))]
        pad_right: Count,
        #[named]
        #[default(Count(None))]
        min_digits: Count,
    ) -> PyResult<String> {
        let style = style(unique, sign, trim, [precision, min_digits, pad_left])?;
        Some(style.positional(x.0, x.1, fractional, pad_right.0))
            .filter(|text| text.len() <= MOST_CHARACTERS)
            .ok_or_else(|| runtime_error!("Float formatting result too large"))
    }

    fn dragon4_scientific(
        #[named] x: Subject,
        #[named]
        #[default(Count(None))]
        precision: Count,
        #[named]
        #[default(true)]
        unique: bool,
        #[named]
        #[default(false)]
        sign: bool,
        #[named]
        #[default("k")]
        trim: &str,
        #[named]
        #[default(Count(None))]
        pad_left: Count,
        #[named]
        #[default(Count(None))]
        exp_digits: Count,
        #[named]
        #[default(Count(None))]
        min_digits: Count,
    ) -> PyResult<String> {
        let style = style(unique, sign, trim, [precision, min_digits, pad_left])?;
        Ok(style.scientific(x.0, x.1, exp_digits.0.unwrap_or(2)))
    }

    fn format_longfloat(#[named] x: &Value, #[named] precision: Count) -> PyResult<String> {
        let number = Number::of(x).filter(|number| number.kind() == Kind::LongDouble);
        let number = number.ok_or_else(|| type_error!("not a longfloat"))?;
        let style = Style { precision: precision.0, trim: Trim::ToOneZero, ..Style::default() };
        Ok(style.scientific(number.to_f64(), Width::Double, 2))
    }
}

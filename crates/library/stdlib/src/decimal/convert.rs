//! Making a `Decimal` of other things.

use std::borrow::Cow;

use montane_decimal::{Decimal, Signals};
use montane_text::float::to_ascii_number;
use montane_vm::prelude::*;

use super::context::{CONTEXT, Chosen, Context, chosen};
use super::{DECIMAL, Number, number};

/// A decimal or an int, as arithmetic takes them.
pub(super) struct Operand<'a>(pub Cow<'a, Decimal>);

impl<'a> Operand<'a> {
    #[inline(always)]
    pub(super) fn of(vm: &mut Vm, value: &'a Value) -> PyResult<Option<Self>> {
        Ok(Some(Self(if let Some(decimal) = value.downcast::<Number>() {
            // Some operations only copy or scan the digits.
            vm.charge_bytes(decimal.value.digit_count() as usize)?;
            Cow::Borrowed(&decimal.value)
        } else if let Some(small) = value.as_i64() {
            Cow::Owned(Decimal::from_i64(small))
        } else if let Some(big) = value.as_big() {
            Cow::Owned(vm.metered(|budget| Decimal::from_int(&big, budget))?)
        } else {
            return Ok(None);
        })))
    }
}

fn unsupported(value: &Value) -> PyErr {
    type_error!("conversion from {} to Decimal is not supported", value.type_name())
}

impl<'a> FromValue<'a> for Operand<'a> {
    #[inline]
    fn from_value(vm: &mut Vm, value: &'a Value, _: Site) -> PyResult<Self> {
        Self::of(vm, value)?.ok_or_else(|| unsupported(value))
    }
}

/// The exact value of a decimal, an int or a float.
fn exactly(vm: &mut Vm, value: &Value) -> PyResult<Decimal> {
    match value.as_float() {
        Some(float) => vm.metered(|budget| Decimal::from_f64(float, budget)),
        None => Ok(Operand::of(vm, value)?.ok_or_else(|| unsupported(value))?.0.into_owned()),
    }
}

fn from_float(vm: &mut Vm, value: &Value) -> PyResult<Decimal> {
    if value.as_float().is_some() || value.is_int() {
        exactly(vm, value)
    } else {
        Err(type_error!("argument must be int or float"))
    }
}

fn sequence(value: &Value) -> Option<Vec<Value>> {
    value.downcast::<Tuple>().map(|tuple| tuple.to_vec()).or_else(|| Some(value.downcast::<List>()?.items().to_vec()))
}

/// The text of the number that `(sign, digits, exponent)` describes.
fn spell_tuple(vm: &mut Vm, parts: &[Value]) -> PyResult<String> {
    vm.charge_items(parts.len())?;
    let [sign, digits, exponent] = parts else { return Err(value_error!("argument must be a sequence of length 3")) };
    let sign = match sign.as_i64() {
        Some(0) => "",
        Some(1) => "-",
        _ => return Err(value_error!("sign must be an integer with the value 0 or 1")),
    };
    let (prefix, suffix) = match exponent.downcast::<Str>().map(|letter| letter.as_bytes()) {
        Some(b"F") => ("Inf", String::new()),
        Some(b"n") => ("NaN", String::new()),
        Some(b"N") => ("sNaN", String::new()),
        Some(_) => return Err(value_error!("string argument in the third position must be 'F', 'n' or 'N'")),
        None if exponent.is_int() => ("0", format!("E{}", vm.to_i64(exponent)?)),
        None => return Err(value_error!("exponent must be an integer")),
    };
    let invalid = || value_error!("coefficient must be a tuple of digits");
    let digits = sequence(digits).ok_or_else(invalid)?;
    vm.charge_items(digits.len())?;
    let digits = digits.iter().map(|digit| char::from_digit(digit.as_i64()?.try_into().ok()?, 10));
    let digits: String = digits.collect::<Option<_>>().ok_or_else(invalid)?;
    Ok([sign, prefix, if prefix == "Inf" { "" } else { &digits }, &suffix].concat())
}

/// The ASCII text of a string or a tuple, and `None` for anything else.
fn spelling<'a>(vm: &mut Vm, value: &'a Value) -> PyResult<Option<Cow<'a, [u8]>>> {
    match value.downcast::<Str>() {
        Some(text) => vm.charge_items(text.byte_len()).map(|()| Some(to_ascii_number(text.as_bytes()))),
        None => sequence(value).map(|parts| Ok(spell_tuple(vm, &parts)?.into_bytes().into())).transpose(),
    }
}

/// The constructor allows surrounding space, and underscores anywhere.
fn without_decoration(text: &[u8]) -> Cow<'_, [u8]> {
    let is_content = |byte: &u8| !matches!(byte, b' ' | b'\t'..=b'\r' | 0x1c..=0x1f);
    let bounds = text.iter().position(is_content).zip(text.iter().rposition(is_content));
    let text = bounds.map_or(&[][..], |(start, end)| &text[start..=end]);
    if text.contains(&b'_') { text.iter().copied().filter(|&byte| byte != b'_').collect() } else { text.into() }
}

#[members(DECIMAL)]
impl Constructors {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] value: Given<&Value>,
        #[named] context: Option<Chosen>,
    ) -> PyResult<Value> {
        let decimal = match value.0 {
            None => Decimal::ZERO,
            Some(value) if cls.is(&DECIMAL) && value.has_class(&DECIMAL) => return Ok(value.clone()),
            Some(value) => match spelling(vm, value)? {
                Some(text) => {
                    let (decimal, raised) = vm.metered(|budget| Decimal::parse(&without_decoration(&text), budget))?;
                    if raised != Signals::NONE {
                        chosen(vm, context)?.signal(vm, raised)?;
                    }
                    decimal
                }
                None => {
                    if value.as_float().is_some() {
                        chosen(vm, context)?.signal(vm, Signals::FLOAT_OPERATION)?;
                    }
                    exactly(vm, value)?
                }
            },
        };
        Ref::with_class(cls, Number::new(decimal)).map(Value::from)
    }

    /// Convert a float to a decimal, exactly.
    fn from_float(vm: &mut Vm, cls: &Ref<Type>, f: &Value) -> Step {
        let exact = number(from_float(vm, f)?);
        vm.convert_to_subclass(cls, &DECIMAL, exact)
    }

    /// Convert a real number to a decimal, exactly.
    fn from_number(vm: &mut Vm, cls: &Ref<Type>, value: &Value) -> Step {
        let exact = if value.has_class(&DECIMAL) { value.clone() } else { number(exactly(vm, value)?) };
        vm.convert_to_subclass(cls, &DECIMAL, exact)
    }
}

#[members(CONTEXT)]
impl RoundingConstructors {
    /// Return a new Decimal, rounded to this context.
    fn create_decimal(vm: &mut Vm, this: &Ref<Context>, num: Given<&Value>) -> PyResult<Value> {
        let Some(value) = num.0 else { return Ok(number(Decimal::ZERO)) };
        if let Some(text) = spelling(vm, value)? {
            return this.run(vm, |calculator| calculator.parse(&text)).map(number);
        }
        if value.as_float().is_some() {
            this.signal(vm, Signals::FLOAT_OPERATION)?;
        }
        let exact = exactly(vm, value)?;
        this.run(vm, |calculator| calculator.convert(exact)).map(number)
    }

    /// Return a new Decimal from a float, rounded to this context.
    fn create_decimal_from_float(vm: &mut Vm, this: &Ref<Context>, f: &Value) -> PyResult<Value> {
        let exact = from_float(vm, f)?;
        this.run(vm, |calculator| calculator.round(exact)).map(number)
    }
}

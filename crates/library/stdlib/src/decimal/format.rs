//! `Decimal.__format__`

use montane_decimal::{Calculator, Context as Settings, Decimal, MAX_PREC, Notation};
use montane_text::format::Spec;
use montane_text::utf8;
use montane_vm::prelude::*;

use super::DECIMAL;
use super::context::Context;
use super::convert::Operand;

fn parse(text: &Str) -> Option<Spec> {
    // In the C locale `n` is `g`, except that its whole part takes no separator.
    let general = text.as_bytes().strip_suffix(b"n").map(|rest| [rest, b"g"].concat());
    let text = general.as_deref().unwrap_or(text.as_bytes());
    let spec = Spec::parse(text, "Decimal").ok().filter(|spec| general.is_none() || spec.grouping.is_none())?;
    let is_plain = !spec.alternate && spec.fraction_grouping.is_none();
    let known = b"\0eEfFgG%".contains(&spec.letter()) || spec.letter() == b'N' && is_plain;
    let too_long = spec.precision.is_some_and(|precision| precision as u64 > MAX_PREC as u64);
    // For a decimal, the `0` is a flag even after a fill.
    let after_fill = &text[spec.fill.map_or(0, utf8::encoded_len)..];
    let conflicts = spec.align.is_some() && Spec::parse(after_fill, "Decimal").ok()?.zero;
    (known && !too_long && !conflicts).then_some(spec)
}

#[members(DECIMAL)]
impl Formatting {
    fn __format__(vm: &mut Vm, this: Operand<'_>, format_spec: &Ref<Str>) -> PyResult<Ref<Str>> {
        vm.charge_bytes(format_spec.byte_len())?;
        let mut spec = parse(format_spec).ok_or_else(|| value_error!("invalid format string"))?;
        if spec.letter() == b'N' {
            vm.warn(
                &exc::DEPRECATION_WARNING,
                "Format specifier 'N' is deprecated and slated for removal in Python 3.18",
            )?;
        }
        let context = Context::current(vm)?;
        let (letter, decimal): (u8, &Decimal) = (spec.letter(), &this.0);
        let notation = match letter.to_ascii_lowercase() {
            b'e' => Notation::Scientific,
            b'f' => Notation::Fixed,
            b'%' => Notation::Percent,
            _ => Notation::General,
        };
        let settings = Settings { rounding: context.settings.get().rounding, ..Settings::WIDEST };
        let precision = spec.precision.map(|precision| precision as i64);
        let shown = vm.metered(|budget| Calculator::new(settings, budget).display(decimal, notation, precision))?;
        let whole = shown.digits.bytes().take_while(u8::is_ascii_digit).count();
        let mut tail = shown.digits[whole..].to_owned();
        if spec.alternate && tail.is_empty() {
            tail.push('.');
        }
        if let Some(exponent) = shown.exponent {
            let capital = if letter == 0 { context.capitals.get() } else { letter.is_ascii_uppercase() };
            tail += &format!("{}{exponent:+}", if capital { 'E' } else { 'e' });
        }
        tail.extend((notation == Notation::Percent).then_some('%'));
        spec.zero &= decimal.is_finite();
        let bound = spec.padding_bound().saturating_add(2 * shown.digits.len());
        reserve(bound)?;
        vm.charge_bytes(bound)?;
        let negative = decimal.is_negative() && !(spec.no_negative_zero && shown.is_zero);
        let mut text = Vec::with_capacity(bound);
        let (mut digits, mut grouped) = (&shown.digits.as_bytes()[..whole], Vec::new());
        // A fill of zeros is not grouped, as it would be for a float.
        if spec.fill.is_some() {
            Spec { grouping: spec.grouping.take(), ..Spec::default() }.write_number(
                &mut grouped,
                false,
                b"",
                digits,
                b"",
            );
            digits = &grouped;
        }
        spec.write_number(&mut text, negative, b"", digits, tail.as_bytes());
        Ok(Str::from_text(&text))
    }
}

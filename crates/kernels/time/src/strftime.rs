//! `strftime` as on Linux, with its flags (`%-d`, `%^b`) and widths.

use crate::Tm;
use crate::civil::{DAY_NAMES, MONTH_NAMES, iso_week};
use crate::iso::{push_digits, write_offset};
use std::io::Write;

/// What is formatted. `tm` must have passed [`Tm::checked`].
pub struct Moment<'a> {
    pub tm: Tm,
    /// `Some` for the objects of `datetime`, which add `%f` and `%:z` and pad early years.
    pub microsecond: Option<i64>,
    /// In microseconds.
    pub offset: Option<i64>,
    pub zone_name: &'a [u8],
    /// For `%s`.
    pub timestamp: i64,
}

/// Whether the format has this conversion, with any flags. Asking a `tzinfo` only when needed is visible to programs.
pub fn mentions(format: &[u8], conversion: u8) -> bool {
    let mut rest = format;
    while let Some(start) = rest.iter().position(|&c| c == b'%') {
        let directive;
        (directive, rest) = Directive::read(&rest[start + 1..]);
        if directive.conversion == conversion {
            return true;
        }
    }
    false
}

/// What a conversion stands for, if it is shorthand for others.
pub(crate) fn expansion(conversion: u8) -> Option<&'static [u8]> {
    Some(match conversion {
        b'c' => b"%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => b"%m/%d/%y",
        b'F' => b"%Y-%m-%d",
        b'r' => b"%I:%M:%S %p",
        b'R' => b"%H:%M",
        b'T' | b'X' => b"%H:%M:%S",
        _ => return None,
    })
}

#[derive(Default)]
struct Directive {
    /// The last of `_`, `-` and `0`.
    padding: Option<u8>,
    upper: bool,
    swap_case: bool,
    width: usize,
    /// `E`, `O` or `:`.
    modifier: Option<u8>,
    /// Zero at the end of the format.
    conversion: u8,
}

impl Directive {
    /// Reads what follows a `%`.
    fn read(mut text: &[u8]) -> (Self, &[u8]) {
        let mut directive = Self::default();
        while let [flag @ (b'_' | b'-' | b'0' | b'^' | b'#'), rest @ ..] = text {
            match flag {
                b'^' => directive.upper = true,
                b'#' => directive.swap_case = true,
                _ => directive.padding = Some(*flag),
            }
            text = rest;
        }
        while let [digit @ b'0'..=b'9', rest @ ..] = text {
            (directive.width, text) = (directive.width.saturating_mul(10).saturating_add((digit - b'0').into()), rest);
        }
        if let [modifier @ (b'E' | b'O'), ..] | [modifier @ b':', b'z', ..] = text {
            (directive.modifier, text) = (Some(*modifier), &text[1..]);
        }
        if let [conversion @ 1..0x80, rest @ ..] = text {
            (directive.conversion, text) = (*conversion, rest);
        }
        (directive, text)
    }

    /// The C locale has no alternative forms, but each modifier is still valid on some conversions only.
    fn modifier_applies(&self) -> bool {
        match self.modifier {
            Some(b'E') => b"cCnpPrRstTuxXyYzZ%".contains(&self.conversion),
            Some(b'O') => b"bBCdegGhHIjklmMnpPrRsStTuUVwWyzZ%".contains(&self.conversion),
            _ => true,
        }
    }

    fn number(&self, out: &mut Vec<u8>, value: i64, digits: usize, padding: u8) {
        let width = self.width.max(digits);
        let _ = match self.padding.unwrap_or(padding) {
            b'0' if width == 2 && (0..100).contains(&value) => return push_digits::<2>(out, value),
            b'0' if width <= 4 && (1000..10_000).contains(&value) => return push_digits::<4>(out, value),
            b'0' => write!(out, "{value:0width$}"),
            b'_' => write!(out, "{value:width$}"),
            _ => write!(out, "{value}"),
        };
    }
}

/// No single field is padded beyond this. CPython gives an empty result for widths far beyond the format's length.
const MAX_WIDTH: usize = 1023;

/// An upper bound for the length of [`write`]'s output.
pub fn length_bound(format: &[u8], zone_name: &[u8]) -> usize {
    let fields = format.iter().filter(|&&c| c == b'%').count();
    fields.saturating_mul(MAX_WIDTH + zone_name.len()).saturating_add(format.len())
}

pub fn write(out: &mut Vec<u8>, mut format: &[u8], moment: &Moment) {
    while !format.is_empty() {
        format = write_part(out, format, moment);
    }
}

/// Writes as far as the end of the first field, and returns the rest of the format.
#[inline]
pub fn write_part<'a>(out: &mut Vec<u8>, format: &'a [u8], moment: &Moment) -> &'a [u8] {
    let Some(percent) = format.iter().position(|&c| c == b'%') else {
        out.extend_from_slice(format);
        return &[];
    };
    out.extend_from_slice(&format[..percent]);
    let (directive, rest) = Directive::read(&format[percent + 1..]);
    let (source, start) = (&format[percent..format.len() - rest.len()], out.len());
    if directive.width > MAX_WIDTH {
        out.clear();
        return &[];
    }
    let known = write_datetime_field(out, source, moment)
        || (directive.modifier_applies() && write_field(out, &directive, moment));
    if !known {
        out.extend_from_slice(source);
    }
    let field = &mut out[start..];
    match directive.conversion {
        b'P' => {}
        b'p' | b'Z' if directive.swap_case => field.make_ascii_lowercase(),
        b'a' | b'A' | b'b' | b'B' | b'h' if directive.swap_case => field.make_ascii_uppercase(),
        _ if directive.upper => field.make_ascii_uppercase(),
        _ => {}
    }
    if let Some(missing @ 1..) = directive.width.checked_sub(field.len()) {
        let fill = if directive.padding == Some(b'0') { b'0' } else { b' ' };
        out.splice(start..start, std::iter::repeat_n(fill, missing));
    }
    rest
}

/// The directives that `datetime` handles itself, which take no flags. False for the others.
fn write_datetime_field(out: &mut Vec<u8>, source: &[u8], moment: &Moment) -> bool {
    let Some(microsecond) = moment.microsecond else { return false };
    let tm = &moment.tm;
    match source {
        b"%f" => push_digits::<6>(out, microsecond),
        b"%z" | b"%:z" => moment.offset.into_iter().for_each(|offset| write_offset(out, offset, source.len() == 3)),
        b"%Y" => push_digits::<4>(out, tm.year),
        b"%G" => push_digits::<4>(out, iso_week(tm.year, tm.year_day, tm.weekday).0),
        b"%C" => push_digits::<2>(out, tm.year / 100),
        b"%F" => write(out, b"%Y-%m-%d", moment),
        _ => return false,
    }
    true
}

/// False for an unknown conversion.
fn write_field(out: &mut Vec<u8>, directive: &Directive, moment: &Moment) -> bool {
    let tm = &moment.tm;
    let (day_name, month_name) =
        (DAY_NAMES[tm.weekday as usize].as_bytes(), MONTH_NAMES[tm.month as usize - 1].as_bytes());
    let (from_sunday, hour_of_twelve) = ((tm.weekday + 1) % 7, (tm.hour + 11) % 12 + 1);
    let iso = || iso_week(tm.year, tm.year_day, tm.weekday);
    let mut zeros = |value, digits| directive.number(out, value, digits, b'0');
    match directive.conversion {
        b'C' => zeros(tm.year.div_euclid(100), 1),
        b'd' => zeros(tm.day, 2),
        b'g' => zeros(iso().0.rem_euclid(100), 2),
        b'G' => zeros(iso().0, 1),
        b'H' => zeros(tm.hour, 2),
        b'I' => zeros(hour_of_twelve, 2),
        b'j' => zeros(tm.year_day, 3),
        b'm' => zeros(tm.month, 2),
        b'M' => zeros(tm.minute, 2),
        b'S' => zeros(tm.second, 2),
        b'u' => zeros(tm.weekday + 1, 1),
        b'U' => zeros((tm.year_day + 6 - from_sunday) / 7, 2),
        b'V' => zeros(iso().1, 2),
        b'w' => zeros(from_sunday, 1),
        b'W' => zeros((tm.year_day + 6 - tm.weekday) / 7, 2),
        b'y' => zeros(tm.year.rem_euclid(100), 2),
        b'Y' => zeros(tm.year, 1),
        b'e' => directive.number(out, tm.day, 2, b'_'),
        b'k' => directive.number(out, tm.hour, 2, b'_'),
        b'l' => directive.number(out, hour_of_twelve, 2, b'_'),
        b's' => directive.number(out, moment.timestamp, 1, b'-'),
        b'a' => out.extend_from_slice(&day_name[..3]),
        b'A' => out.extend_from_slice(day_name),
        b'b' | b'h' => out.extend_from_slice(&month_name[..3]),
        b'B' => out.extend_from_slice(month_name),
        b'p' => out.extend_from_slice(if tm.hour < 12 { b"AM" } else { b"PM" }),
        b'P' => out.extend_from_slice(if tm.hour < 12 { b"am" } else { b"pm" }),
        b'n' => out.push(b'\n'),
        b't' => out.push(b'\t'),
        b'%' => out.push(b'%'),
        b'Z' => out.extend_from_slice(moment.zone_name),
        b'z' if directive.modifier != Some(b':') => {
            if let Some(minutes) = moment.offset.map(|micros| micros / 60_000_000) {
                out.push(if minutes < 0 { b'-' } else { b'+' });
                directive.number(out, minutes.abs() / 60 * 100 + minutes.abs() % 60, 4, b'0');
            }
        }
        other => match expansion(other) {
            Some(format) => write(out, format, &Moment { microsecond: None, ..*moment }),
            None => return false,
        },
    }
    true
}

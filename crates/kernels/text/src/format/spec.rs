//! Parsing the format-spec mini-language.

use crate::utf8;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Align {
    Left,
    Right,
    Center,
    AfterSign,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sign {
    Minus,
    Plus,
    Space,
}

/// `[[fill]align][sign][z][#][0][width][grouping][.[precision][grouping]][kind]`
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Spec {
    pub fill: Option<u32>,
    pub align: Option<Align>,
    pub sign: Option<Sign>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    /// The `0` before the width. After an explicit fill it is part of the width instead.
    pub zero: bool,
    pub width: usize,
    pub grouping: Option<u8>,
    pub precision: Option<usize>,
    pub fraction_grouping: Option<u8>,
    pub kind: Option<u32>,
}

fn align_of(byte: Option<&u8>) -> Option<Align> {
    match byte? {
        b'<' => Some(Align::Left),
        b'>' => Some(Align::Right),
        b'^' => Some(Align::Center),
        b'=' => Some(Align::AfterSign),
        _ => None,
    }
}

#[inline]
fn eat(text: &mut &[u8], byte: u8) -> bool {
    text.first() == Some(&byte) && text.split_off_first().is_some()
}

/// Consumes the decimal digits, of any script, at the start of `text`.
#[inline]
pub(super) fn eat_number(text: &mut &[u8]) -> Result<Option<usize>, String> {
    let mut number = None;
    while let Some((point, len)) = utf8::first(text)
        && let Some(digit) = if len == 1 {
            (point as u8).checked_sub(b'0').filter(|&d| d < 10)
        } else {
            crate::unicode::decimal_value(point)
        }
    {
        let grown = number.unwrap_or(0isize).checked_mul(10).and_then(|tens| tens.checked_add(digit.into()));
        number = Some(grown.ok_or("Too many decimal digits in format string")?);
        *text = &text[len..];
    }
    Ok(number.map(isize::cast_unsigned))
}

#[inline]
fn eat_grouping(text: &mut &[u8]) -> Result<Option<u8>, String> {
    match **text {
        [b',', b'_', ..] | [b'_', b',', ..] => Err("Cannot specify both ',' and '_'.".into()),
        [b',' | b'_', ..] => Ok(text.split_off_first().copied()),
        _ => Ok(None),
    }
}

/// A presentation type as messages show it.
pub(super) fn shown(kind: u32) -> String {
    if (33..128).contains(&kind) { char::from(kind as u8).into() } else { format!("\\x{kind:x}") }
}

impl Spec {
    /// Parses the spec for a value whose type, named in messages, is `type_name`.
    #[inline]
    pub fn parse(whole: &[u8], type_name: &str) -> Result<Spec, String> {
        let mut spec = Spec::default();
        let mut text = whole;
        if let Some((fill, len)) = utf8::first(text)
            && let Some(align) = align_of(text.get(len))
        {
            (spec.fill, spec.align, text) = (Some(fill), Some(align), &text[len + 1..]);
        } else if let Some(align) = align_of(text.first()) {
            (spec.align, text) = (Some(align), &text[1..]);
        }
        spec.sign = match text.first() {
            Some(b'-') => Some(Sign::Minus),
            Some(b'+') => Some(Sign::Plus),
            Some(b' ') => Some(Sign::Space),
            _ => None,
        };
        text = &text[usize::from(spec.sign.is_some())..];
        spec.no_negative_zero = eat(&mut text, b'z');
        spec.alternate = eat(&mut text, b'#');
        spec.zero = spec.fill.is_none() && eat(&mut text, b'0');
        spec.width = eat_number(&mut text)?.unwrap_or(0);
        spec.grouping = eat_grouping(&mut text)?;
        if eat(&mut text, b'.') {
            spec.precision = eat_number(&mut text)?;
            spec.fraction_grouping = eat_grouping(&mut text)?;
            if spec.precision.is_none() && spec.fraction_grouping.is_none() {
                return Err("Format specifier missing precision".into());
            }
        }
        if let Some((kind, len)) = utf8::first(text) {
            if len < text.len() {
                let whole = utf8::to_str_lossy(whole);
                return Err(format!("Invalid format specifier '{whole}' for object of type '{type_name}'"));
            }
            spec.kind = Some(kind);
            spec.check_grouping(kind)?;
        }
        Ok(spec)
    }

    #[inline]
    pub(super) fn check_grouping(&self, kind: u32) -> Result<(), String> {
        let refused = match (self.grouping, u8::try_from(kind)) {
            (_, Ok(b'n')) => self.grouping.or(self.fraction_grouping),
            (_, Ok(0 | b'd' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'%')) => None,
            (Some(b'_'), Ok(b'b' | b'o' | b'x' | b'X')) => None,
            (grouping, _) => grouping,
        };
        refused.map_or(Ok(()), |mark| Err(format!("Cannot specify '{}' with '{}'.", char::from(mark), shown(kind))))
    }

    /// The presentation type, if it is ASCII; `0` if there is none.
    #[inline]
    pub fn letter(&self) -> u8 {
        self.kind.map_or(0, |kind| kind.min(0xFF) as u8)
    }

    pub fn unknown_kind(&self, type_name: &str) -> String {
        format!("Unknown format code '{}' for object of type '{type_name}'", shown(self.kind.unwrap_or(0)))
    }

    /// A bound on the bytes that the width adds to a value.
    #[inline]
    pub fn padding_bound(&self) -> usize {
        self.width.saturating_mul(self.fill.map_or(1, utf8::encoded_len))
    }
}

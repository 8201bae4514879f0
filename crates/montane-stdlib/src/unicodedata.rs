//! `unicodedata`

use montane_text::{unicode, utf8};
use montane_vm::native::{FromValue, Site};
use montane_vm::prelude::*;
use montane_vm::text::new_str;
use unicode_normalization::UnicodeNormalization;

module!(UNICODEDATA = ModuleDef::new("unicodedata"));

/// A string of one character.
struct Char(u32);

impl FromValue<'_> for Char {
    fn from_value(_: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let text = value.downcast::<Str>().ok_or_else(|| site.wrong_type("a unicode character", value))?;
        let only = text.char_at(0).filter(|_| text.len() == 1).map(Self);
        only.ok_or_else(|| type_error!("argument must be a unicode character, not a string of length {}", text.len()))
    }
}

pub fn name_of(point: u32) -> Option<String> {
    unicode_names2::name(char::from_u32(point)?).map(|name| name.to_string())
}

pub fn character_named(name: &[u8]) -> Option<u32> {
    /// No name is this long.
    const TOO_LONG: usize = 100;
    let name = str::from_utf8(name)
        .ok()
        .filter(|name| name.len() < TOO_LONG && name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    unicode_names2::character(name).map(u32::from)
}

fn or_default(found: Option<impl Into<Value>>, default: Given<Value>, missing: &str) -> PyResult<Value> {
    found.map(Into::into).or(default.0).ok_or_else(|| value_error!("{missing}"))
}

fn normalized(vm: &mut Vm, form: &Str, text: &Ref<Str>) -> PyResult<Ref<Str>> {
    let normalize: for<'a> fn(&'a str) -> Box<dyn Iterator<Item = char> + 'a> = match form.as_bytes() {
        _ if text.is_empty() => return Ok(Str::empty()),
        b"NFC" => |run| Box::new(run.nfc()),
        b"NFD" => |run| Box::new(run.nfd()),
        b"NFKC" => |run| Box::new(run.nfkc()),
        b"NFKD" => |run| Box::new(run.nfkd()),
        _ => return Err(value_error!("invalid normalization form")),
    };
    if text.is_ascii() && text.as_value().exact::<Str>().is_some() {
        return Ok(text.clone());
    }
    // The normaliser buffers a run of combining marks, at eight bytes each.
    reserve(text.len().saturating_mul(8))?;
    let (mut out, mut rest) = (Vec::new(), text.as_bytes());
    while !rest.is_empty() {
        // Surrogates, and characters that only later versions of Unicode know, stay as they are.
        let known = utf8::code_points(rest).take_while(|&point| !matches!(unicode::category(point), "Cn" | "Cs"));
        let (run, after) = rest.split_at(known.map(utf8::encoded_len).sum());
        for normal in normalize(str::from_utf8(run).unwrap_or_default()) {
            vm.charge(2)?;
            out.add_all(normal.encode_utf8(&mut [0; 4]).as_bytes())?;
        }
        let unknown;
        (unknown, rest) = after.split_at(utf8::first(after).map_or(0, |(_, len)| len));
        vm.charge(2)?;
        out.add_all(unknown)?;
    }
    new_str(&out)
}

#[members(UNICODEDATA)]
impl Functions {
    #[constant]
    fn unidata_version() -> &'static str {
        "16.0.0"
    }

    /// Return the character's name, or the default.
    fn name(chr: Char, default: Given<Value>) -> PyResult<Value> {
        or_default(name_of(chr.0), default, "no such name")
    }

    /// Return the character with this name.
    fn lookup(name: &str) -> PyResult<Ref<Str>> {
        character_named(name.as_bytes())
            .map(Str::from_char)
            .ok_or_else(|| error!(exc::KEY_ERROR, "undefined character name '{name}'"))
    }

    /// Return the character's value as a decimal digit, or the default.
    fn decimal(chr: Char, default: Given<Value>) -> PyResult<Value> {
        or_default(unicode::decimal_value(chr.0), default, "not a decimal")
    }

    /// Return the character's value as a digit, or the default.
    fn digit(chr: Char, default: Given<Value>) -> PyResult<Value> {
        or_default(unicode::digit_value(chr.0), default, "not a digit")
    }

    /// Return the character's value as a float, or the default.
    fn numeric(chr: Char, default: Given<Value>) -> PyResult<Value> {
        or_default(unicode::numeric_value(chr.0), default, "not a numeric character")
    }

    /// Return the character's general category.
    fn category(chr: Char) -> &'static str {
        unicode::category(chr.0)
    }

    /// Return the character's bidirectional class.
    fn bidirectional(chr: Char) -> &'static str {
        unicode::bidirectional(chr.0)
    }

    /// Return the character's canonical combining class.
    fn combining(chr: Char) -> u8 {
        unicode::combining(chr.0)
    }

    /// Return the character's East Asian width.
    fn east_asian_width(chr: Char) -> &'static str {
        unicode::east_asian_width(chr.0)
    }

    /// Return 1 if the character is mirrored in bidirectional text, else 0.
    fn mirrored(chr: Char) -> u8 {
        unicode::is_mirrored(chr.0).into()
    }

    /// Return the character's decomposition mapping.
    fn decomposition(chr: Char) -> String {
        let mut syllable = Vec::new();
        if let Some(hangul @ '\u{AC00}'..='\u{D7A3}') = char::from_u32(chr.0) {
            unicode_normalization::char::decompose_canonical(hangul, |part| syllable.push(part.into()));
        }
        let (tag, parts) = unicode::decomposition(chr.0).unwrap_or(("", &syllable));
        parts.iter().fold(tag.to_owned(), |text, part| format!("{text} {part:04X}")).trim_start().to_owned()
    }

    /// Return the normal form 'NFC', 'NFKC', 'NFD' or 'NFKD' of the string.
    fn normalize(vm: &mut Vm, form: &Ref<Str>, unistr: &Ref<Str>) -> PyResult<Ref<Str>> {
        normalized(vm, form, unistr)
    }

    /// Return whether the string is in the normal form.
    fn is_normalized(vm: &mut Vm, form: &Ref<Str>, unistr: &Ref<Str>) -> PyResult<bool> {
        Ok(normalized(vm, form, unistr)?.equals(unistr))
    }
}

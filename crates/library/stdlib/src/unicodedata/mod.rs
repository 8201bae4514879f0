//! `unicodedata`

use montane_text::{unicode, utf8};
use montane_vm::prelude::text::pieces;
use montane_vm::prelude::*;
use unicode_normalization::char::{decompose_canonical, decompose_compatible};
use unicode_normalization::{
    IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfd_quick, is_nfkc_quick, is_nfkd_quick,
};

module!(UNICODEDATA = ModuleDef::new("unicodedata").lazy(&[("_ucd_3_2_0", &["UCD", "ucd_3_2_0"])]));

/// A string of one character.
struct Char(u32);

impl FromValue<'_> for Char {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let text = value.downcast::<Str>().ok_or_else(|| site.wrong_type("a unicode character", value))?;
        let only = utf8::first(text.as_bytes()).filter(|_| text.len() == 1).map(|(point, _)| Self(point));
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

#[derive(Clone, Copy)]
struct Form {
    composes: bool,
    is_compatible: bool,
}

/// Surrogates, and characters that only later versions of Unicode know, stay as they are.
#[inline]
fn known(point: u32) -> Option<char> {
    char::from_u32(point).filter(|_| unicode::category(point) != "Cn")
}

impl Form {
    fn named(name: &Str) -> PyResult<Self> {
        let (composes, is_compatible) = match name.as_bytes() {
            b"NFC" => (true, false),
            b"NFD" => (false, false),
            b"NFKC" => (true, true),
            b"NFKD" => (false, true),
            _ => return Err(value_error!("invalid normalization form")),
        };
        Ok(Self { composes, is_compatible })
    }

    /// What the characters' own properties say.
    fn quick_check(self, text: &[u8]) -> IsNormalized {
        /// No character below these is changed by a form, or changes its neighbours.
        const INERT: u32 = 0xA0;
        const INERT_IN_NFC: u32 = 0x300;
        let inert = if self.composes && !self.is_compatible { INERT_IN_NFC } else { INERT };
        // Bytes are in the order of the code points that they start.
        let lead = utf8::encode(inert, &mut [0; 4])[0];
        let start = text.iter().position(|&byte| byte >= lead).unwrap_or(text.len());
        let chars = utf8::code_points(&text[start..])
            .map(|point| (point >= inert).then(|| known(point)).flatten().unwrap_or(' '));
        match (self.composes, self.is_compatible) {
            (true, false) => is_nfc_quick(chars),
            (true, true) => is_nfkc_quick(chars),
            (false, false) => is_nfd_quick(chars),
            (false, true) => is_nfkd_quick(chars),
        }
    }

    /// Decomposes each character on its own. False if that leaves combining marks out of order.
    fn decompose_each(self, vm: &mut Vm, out: &mut Vec<u8>, text: &[u8]) -> PyResult<bool> {
        /// No character grows more, in bytes.
        const MAX_GROWTH: usize = 11;
        let (mut previous, mut in_order) = (0, true);
        for piece in pieces(text, true) {
            vm.charge(piece.len() / 2)?;
            out.grow(piece.len() * if piece.len() < text.len() { MAX_GROWTH } else { 2 })?;
            for point in utf8::code_points(piece) {
                let Some(whole) = (point >= 0x80).then(|| known(point)).flatten() else {
                    utf8::push(out, point);
                    previous = 0;
                    continue;
                };
                let emit = |part: char| {
                    let class = unicode::combining(part.into());
                    in_order &= class == 0 || class >= previous;
                    previous = class;
                    utf8::push(out, part.into());
                };
                if self.is_compatible { decompose_compatible(whole, emit) } else { decompose_canonical(whole, emit) }
            }
        }
        Ok(in_order)
    }

    fn apply(self, vm: &mut Vm, text: &Ref<Str>) -> PyResult<Ref<Str>> {
        let (mut out, mut rest) = (Vec::new(), text.as_bytes());
        if !self.composes && self.decompose_each(vm, &mut out, rest)? {
            return new_str(&out);
        }
        out.clear();
        // The normaliser buffers a run of combining marks, at eight bytes each.
        reserve(text.len().saturating_mul(8))?;
        while !rest.is_empty() {
            let (run, after) = rest.split_at(utf8::code_points(rest).map_while(known).map(char::len_utf8).sum());
            let run = str::from_utf8(run).unwrap_or_default();
            let mut write =
                |normal: char| vm.charge(2).and_then(|()| out.grow(4)).map(|()| utf8::push(&mut out, normal.into()));
            match (self.composes, self.is_compatible) {
                (true, false) => run.nfc().try_for_each(&mut write),
                (true, true) => run.nfkc().try_for_each(&mut write),
                (false, false) => run.nfd().try_for_each(&mut write),
                (false, true) => run.nfkd().try_for_each(&mut write),
            }?;
            let unknown;
            (unknown, rest) = after.split_at(utf8::first(after).map_or(0, |(_, len)| len));
            vm.charge(2)?;
            out.add_all(unknown)?;
        }
        new_str(&out)
    }

    /// `None` if the text plainly has the form already. Otherwise the form, with whether the text might have it.
    fn assess(vm: &mut Vm, name: &Str, text: &Str) -> PyResult<Option<(Self, IsNormalized)>> {
        if text.is_empty() {
            return Ok(None);
        }
        let form = Self::named(name)?;
        vm.charge(if text.is_ascii() { 0 } else { text.len() / 2 })?;
        let verdict = if text.is_ascii() { IsNormalized::Yes } else { form.quick_check(text.as_bytes()) };
        Ok((verdict != IsNormalized::Yes).then_some((form, verdict)))
    }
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
            decompose_canonical(hangul, |part| syllable.push(part.into()));
        }
        let (tag, parts) = unicode::decomposition(chr.0).unwrap_or(("", &syllable));
        parts.iter().fold(tag.to_owned(), |text, part| format!("{text} {part:04X}")).trim_start().to_owned()
    }

    /// Return the normal form 'NFC', 'NFKC', 'NFD' or 'NFKD' of the string.
    fn normalize(vm: &mut Vm, form: &Ref<Str>, unistr: &Ref<Str>) -> PyResult<Ref<Str>> {
        match Form::assess(vm, form, unistr)? {
            Some((form, _)) => form.apply(vm, unistr),
            None => unistr.as_value().exact().cloned().map_or_else(|| new_str(unistr.as_bytes()), Ok),
        }
    }

    /// Return whether the string is in the normal form.
    fn is_normalized(vm: &mut Vm, form: &Ref<Str>, unistr: &Ref<Str>) -> PyResult<bool> {
        Ok(match Form::assess(vm, form, unistr)? {
            Some((form, verdict)) => verdict == IsNormalized::Maybe && form.apply(vm, unistr)?.equals(unistr),
            None => true,
        })
    }
}

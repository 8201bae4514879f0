//! Padding, signs and the grouping of digits.

use super::{Align, Sign, Spec};
use crate::{Alphabet, utf8};

impl Spec {
    #[inline]
    fn fill_char(&self) -> u32 {
        self.fill.unwrap_or(if self.zero { b'0' } else { b' ' }.into())
    }

    /// Pads what `write` appends, which has `chars` characters, to the width.
    #[inline]
    pub fn write_padded(&self, out: &mut Vec<u8>, chars: usize, default: Align, write: impl FnOnce(&mut Vec<u8>)) {
        let padding = self.width.saturating_sub(chars);
        let before = match self.align.unwrap_or(default) {
            Align::Left => 0,
            Align::Center => padding / 2,
            Align::Right | Align::AfterSign => padding,
        };
        utf8::push_repeated(out, self.fill_char(), before);
        write(out);
        utf8::push_repeated(out, self.fill_char(), padding - before);
    }

    /// Appends `text`, cut to the precision and padded.
    #[inline]
    pub fn write_text(&self, out: &mut Vec<u8>, text: &[u8], alphabet: Alphabet) {
        let text = self.precision.map_or(text, |precision| alphabet.prefix(text, precision));
        let chars = if self.width == 0 { 0 } else { alphabet.count(text) };
        self.write_padded(out, chars, Align::Left, |out| out.extend_from_slice(text));
    }

    /// Whether the spec suits a `str`.
    #[inline]
    pub fn check_for_str(&self, type_name: &str) -> Result<(), String> {
        self.check_grouping(self.kind.unwrap_or(b's'.into()))?;
        let refused = match self.sign {
            _ if self.kind.is_some_and(|kind| kind != b's'.into()) => return Err(self.unknown_kind(type_name)),
            Some(Sign::Space) => "Space",
            Some(_) => "Sign",
            None if self.no_negative_zero => "Negative zero coercion (z)",
            None if self.alternate => "Alternate form (#)",
            None if self.align == Some(Align::AfterSign) => "'=' alignment",
            None => return Ok(()),
        };
        Err(format!("{refused} not allowed in string format specifier"))
    }

    #[inline]
    fn sign_text(&self, negative: bool) -> &'static [u8] {
        match self.sign {
            _ if negative => b"-",
            Some(Sign::Plus) => b"+",
            Some(Sign::Space) => b" ",
            _ => b"",
        }
    }

    /// Appends a number with its sign, grouping and padding. `digits` is the whole part, which is empty for `inf` and
    /// `nan`; `tail` is all that follows it, such as `.25e+07%`; `prefix` is a radix prefix such as `0x`.
    pub fn write_number(&self, out: &mut Vec<u8>, negative: bool, prefix: &[u8], digits: &[u8], tail: &[u8]) {
        let sign = self.sign_text(negative);
        let fraction = match (self.fraction_grouping, tail) {
            (Some(_), [b'.', rest @ ..]) => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            _ => 0,
        };
        let others = sign.len() + prefix.len() + tail.len() + fraction.saturating_sub(1) / 3;
        let align = self.align.unwrap_or(if self.zero { Align::AfterSign } else { Align::Right });
        let group = if matches!(self.letter(), b'b' | b'o' | b'x' | b'X') { 4 } else { 3 };
        let grouping = self.grouping.filter(|_| !digits.is_empty());
        let mut places = digits.len();
        if grouping.is_some() && align == Align::AfterSign && self.fill_char() == b'0'.into() {
            // Zeros that pad are grouped too, and a separator never comes first.
            let room = self.width.saturating_sub(others);
            places = places.max(room - room.saturating_sub(1) / (group + 1));
        }
        let chars = others + places + grouping.map_or(0, |_| (places - 1) / group);
        let write_head = |out: &mut Vec<u8>| out.extend(sign.iter().chain(prefix));
        if align == Align::AfterSign {
            write_head(out);
        }
        self.write_padded(out, chars, align, |out| {
            if align != Align::AfterSign {
                write_head(out);
            }
            match grouping {
                Some(mark) => write_grouped(out, digits, places, group, mark),
                None => out.extend_from_slice(digits),
            }
            let mut copied = 0;
            for cut in (4..=fraction).step_by(3) {
                out.extend(tail[copied..cut].iter().copied().chain(self.fraction_grouping));
                copied = cut;
            }
            out.extend_from_slice(&tail[copied..]);
        });
    }

    /// Gives the unsigned number at `out[start..]` its sign, grouping and padding. Its whole part has `whole` digits.
    #[inline]
    pub(super) fn finish_number(&self, out: &mut Vec<u8>, start: usize, negative: bool, prefix: &[u8], whole: usize) {
        let len = out.len() - start;
        let grouped = self.grouping.is_some() && whole > 3 || self.fraction_grouping.is_some();
        if self.width <= len && !grouped && prefix.is_empty() && self.sign_text(negative).is_empty() {
            return;
        }
        let (mut short, long) = ([0; 40], if len > 40 { out[start..].to_vec() } else { Vec::new() });
        let body = short.get_mut(..len).map_or(&long[..], |body| {
            body.copy_from_slice(&out[start..]);
            body
        });
        out.truncate(start);
        self.write_number(out, negative, prefix, &body[..whole], &body[whole..]);
    }
}

/// Appends `digits`, extended with zeros to `places`, with `mark` before every `group` from the right.
fn write_grouped(out: &mut Vec<u8>, digits: &[u8], places: usize, group: usize, mark: u8) {
    let mut left_in_group = (places - 1) % group + 1;
    for digit in std::iter::repeat_n(b'0', places - digits.len()).chain(digits.iter().copied()) {
        if left_in_group == 0 {
            out.push(mark);
            left_in_group = group;
        }
        out.push(digit);
        left_in_group -= 1;
    }
}

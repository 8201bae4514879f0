//! Changing and testing the case of a text.

use crate::sink::Sink;
use crate::unicode::{self, Case};
use crate::{Chars, utf8};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Lower,
    Upper,
    Fold,
    Title,
    Capitalize,
    Swap,
}

/// Changes ASCII letters in place.
#[inline]
pub fn change_ascii(text: &mut [u8], change: Change) {
    match change {
        Change::Lower | Change::Fold => text.make_ascii_lowercase(),
        Change::Upper => text.make_ascii_uppercase(),
        Change::Capitalize => {
            text.make_ascii_lowercase();
            text.iter_mut().take(1).for_each(u8::make_ascii_uppercase);
        }
        Change::Swap => text.iter_mut().filter(|byte| byte.is_ascii_alphabetic()).for_each(|byte| *byte ^= 0x20),
        Change::Title => {
            let mut in_word = false;
            for byte in text {
                *byte = if in_word { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() };
                in_word = byte.is_ascii_alphabetic();
            }
        }
    }
}

/// Appends the changed form of any `str`.
pub fn change_unicode(out: &mut Vec<u8>, text: &[u8], change: Change) {
    out.reserve(text.len());
    match change {
        Change::Lower => map(out, text, |_| Some(Case::Lower)),
        Change::Upper => map(out, text, |_| Some(Case::Upper)),
        Change::Fold => map(out, text, |_| Some(Case::Fold)),
        Change::Swap => map(out, text, |point| {
            if unicode::is_upper(point) { Some(Case::Lower) } else { unicode::is_lower(point).then_some(Case::Upper) }
        }),
        Change::Title | Change::Capitalize => {
            let mut in_word = false;
            map(out, text, |point| {
                let case = if in_word { Case::Lower } else { Case::Title };
                in_word = change == Change::Capitalize || unicode::is_cased(point);
                Some(case)
            });
        }
    }
}

#[inline(always)]
fn map(out: &mut Vec<u8>, text: &[u8], mut choose: impl FnMut(u32) -> Option<Case>) {
    let mut points = utf8::code_points(text);
    Sink::over(
        out,
        #[inline(always)]
        |sink| {
            while let Some(point) = points.next() {
                match choose(point) {
                    None => sink.put_char(point),
                    Some(Case::Lower | Case::Fold) if point < 0x80 => sink.put([(point as u8).to_ascii_lowercase()], 1),
                    Some(_) if point < 0x80 => sink.put([(point as u8).to_ascii_uppercase()], 1),
                    Some(Case::Lower) if point == 'Σ'.into() && ends_word(text, points.rest()) => {
                        sink.put_char('ς'.into())
                    }
                    Some(case) => unicode::map_case(
                        point,
                        case,
                        #[inline(always)]
                        |part| sink.put_char(part),
                    ),
                }
            }
        },
    );
}

/// Whether the capital sigma of `text` that `after` follows is the last letter of a word.
fn ends_word(text: &[u8], after: &[u8]) -> bool {
    let before = &text[..text.len() - after.len() - 'Σ'.len_utf8()];
    let counts = |point: &u32| !unicode::is_case_ignorable(*point);
    utf8::code_points(before).rfind(counts).is_some_and(unicode::is_cased)
        && !utf8::code_points(after).find(counts).is_some_and(unicode::is_cased)
}

/// Whether there are cased characters, and `is_wanted` holds for them all.
#[inline]
pub fn is_all(text: &mut Chars<'_>, is_wanted: impl Fn(u32) -> bool) -> bool {
    let (mut any, alphabet) = (false, text.alphabet);
    for point in text.filter(|&point| alphabet.has(point, unicode::is_cased)) {
        if !is_wanted(point) {
            return false;
        }
        any = true;
    }
    any
}

#[inline]
pub fn is_title(text: &mut Chars<'_>) -> bool {
    let (mut in_word, mut any, alphabet) = (false, false, text.alphabet);
    for point in text {
        let cased = alphabet.has(point, unicode::is_cased);
        if cased && unicode::is_lower(point) != in_word {
            return false;
        }
        in_word = cased;
        any |= cased;
    }
    any
}

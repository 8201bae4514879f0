//! Parsing `%` templates, of `str` and of `bytes`.
//!
//! A directive is read in stages, since a `*` takes an argument, which can fail before the rest is looked at.

use super::{Align, Sign, Spec};
use crate::Alphabet;

pub enum Count {
    Given(usize),
    /// `*`
    FromArgument,
}

pub struct Scanner<'a> {
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub fn new(template: &'a [u8]) -> Self {
        Scanner { rest: template }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.rest.split_off_first().is_some()
    }

    /// Copies literal text to `out`, and returns whether a directive follows.
    #[inline]
    pub fn copy_literal(&mut self, out: &mut Vec<u8>) -> bool {
        while let Some(at) = crate::short::find_byte(self.rest, b'%') {
            out.extend_from_slice(&self.rest[..at]);
            self.rest = &self.rest[at + 1..];
            if !self.eat(b'%') {
                return true;
            }
            out.push(b'%');
        }
        out.extend_from_slice(std::mem::take(&mut self.rest));
        false
    }

    #[inline]
    pub fn has_key(&self) -> bool {
        self.rest.first() == Some(&b'(')
    }

    /// The mapping key between balanced parentheses.
    pub fn key(&mut self) -> Result<&'a [u8], String> {
        let mut depth = 0isize;
        let end = self.rest.iter().position(|&byte| {
            depth += isize::from(byte == b'(') - isize::from(byte == b')');
            depth == 0
        });
        let end = end.ok_or("incomplete format key")?;
        let key = self.rest.get(1..end).unwrap_or_default();
        self.rest = &self.rest[end + 1..];
        Ok(key)
    }

    #[inline]
    pub fn flags(&mut self) -> Spec {
        let mut spec = Spec::default();
        loop {
            match self.rest.first() {
                Some(b'-') => spec.align = Some(Align::Left),
                Some(b'+') => spec.sign = Some(Sign::Plus),
                Some(b' ') => spec.sign = spec.sign.or(Some(Sign::Space)),
                Some(b'#') => spec.alternate = true,
                Some(b'0') => spec.zero = true,
                _ => return spec,
            }
            self.rest = &self.rest[1..];
        }
    }

    #[inline]
    fn count(&mut self, most: usize, too_big: &str) -> Result<Count, String> {
        if self.eat(b'*') {
            return Ok(Count::FromArgument);
        }
        let mut count = 0usize;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            count = count.saturating_mul(10).saturating_add((digit - b'0').into());
            self.rest = rest;
        }
        if count > most { Err(too_big.into()) } else { Ok(Count::Given(count)) }
    }

    #[inline]
    pub fn width(&mut self) -> Result<Count, String> {
        self.count(isize::MAX as usize, "width too big")
    }

    #[inline]
    pub fn precision(&mut self, alphabet: Alphabet) -> Result<Option<Count>, String> {
        let too_big = if alphabet == Alphabet::Bytes { "prec too big" } else { "precision too big" };
        self.eat(b'.').then(|| self.count(i32::MAX as usize, too_big)).transpose()
    }

    /// The conversion character, after any length modifier.
    #[inline]
    pub fn kind(&mut self, alphabet: Alphabet) -> Result<u32, String> {
        if let [b'h' | b'l' | b'L', rest @ ..] = self.rest {
            self.rest = rest;
        }
        let (kind, len) = alphabet.first(self.rest).ok_or("incomplete format")?;
        self.rest = &self.rest[len..];
        Ok(kind)
    }
}

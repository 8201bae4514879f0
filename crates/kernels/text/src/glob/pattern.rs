//! One `fnmatch` pattern.

use std::ops::RangeInclusive;

/// The code points of UTF-8 that may hold surrogates. Malformed input gives arbitrary numbers.
pub fn code_points(mut text: &[u8]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (point, rest) = split_code_point(text)?;
        text = rest;
        Some(point)
    })
}

#[inline]
fn split_code_point(text: &[u8]) -> Option<(u32, &[u8])> {
    let (&lead, rest) = text.split_first()?;
    if lead < 0x80 {
        return Some((lead.into(), rest));
    }
    let width = lead.leading_ones().min(4);
    let (tail, rest) = rest.split_at((width as usize - 1).min(rest.len()));
    let point = tail.iter().fold(u32::from(lead & (0x7f >> width)), |point, byte| point << 6 | u32::from(byte & 0x3f));
    Some((point, rest))
}

pub fn has_wildcard(text: &[u8]) -> bool {
    text.iter().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

#[derive(Debug)]
enum Token {
    Star,
    Any,
    Literal(u32),
    Set { negated: bool, ranges: Vec<RangeInclusive<u32>> },
}

/// A compiled pattern of `*`, `?`, `[set]` and `[!set]`.
#[derive(Debug)]
pub struct Pattern {
    tokens: Vec<Token>,
    case_sensitive: bool,
}

impl Pattern {
    pub fn new(pattern: &[u8], case_sensitive: bool) -> Self {
        let points: Vec<u32> = code_points(pattern).collect();
        // Sets are sought only up to the last `]`, so a run of `[` is scanned once.
        let closable = points.iter().rposition(|&point| point == u32::from(b']')).map_or(0, |last| last + 1);
        let mut tokens = Vec::with_capacity(points.len());
        let mut next = 0;
        while let Some(&point) = points.get(next) {
            next += 1;
            tokens.push(match char::from_u32(point) {
                Some('*') if matches!(tokens.last(), Some(Token::Star)) => continue,
                Some('*') => Token::Star,
                Some('?') => Token::Any,
                Some('[') => match points.get(next..closable).and_then(parse_set) {
                    Some((set, length)) => {
                        next += length;
                        set
                    }
                    None => Token::Literal(point),
                },
                _ => Token::Literal(point),
            });
        }
        Self { tokens, case_sensitive }
    }

    /// Whether all of `name` matches. The work is at most the product of the two lengths.
    pub fn matches(&self, name: &[u8]) -> bool {
        let (mut tokens, mut rest) = (self.tokens.as_slice(), name);
        // Only the latest star is ever retried: an earlier one could match nothing that this one cannot.
        let mut retry = None;
        loop {
            match (tokens, split_code_point(rest)) {
                ([], None) | ([Token::Star], _) => return true,
                ([Token::Star, later @ ..], _) => {
                    tokens = later;
                    retry = Some((later, rest));
                }
                ([token, later @ ..], Some((point, after))) if self.accepts(token, point) => {
                    (tokens, rest) = (later, after);
                }
                _ => {
                    let Some((later, from)) = retry else { return false };
                    let Some((_, after)) = split_code_point(from) else { return false };
                    (tokens, rest) = (later, after);
                    retry = Some((later, after));
                }
            }
        }
    }

    #[inline]
    fn accepts(&self, token: &Token, point: u32) -> bool {
        let holds = |test: &dyn Fn(u32) -> bool| test(point) || !self.case_sensitive && other_cases(point).any(test);
        match token {
            Token::Star | Token::Any => true,
            Token::Literal(literal) => holds(&|point| point == *literal),
            Token::Set { negated, ranges } => holds(&|point| ranges.iter().any(|set| set.contains(&point))) != *negated,
        }
    }
}

fn other_cases(point: u32) -> impl Iterator<Item = u32> {
    let cases =
        |c: char| c.to_lowercase().take(1).chain(c.to_uppercase().take(usize::from(c.to_uppercase().len() == 1)));
    char::from_u32(point).into_iter().flat_map(cases).map(u32::from)
}

/// Parses what follows a `[`, and tells how much of it that took.
fn parse_set(text: &[u32]) -> Option<(Token, usize)> {
    let negated = text.first() == Some(&u32::from(b'!'));
    let start = usize::from(negated);
    // The first member may be a `]`.
    let end = start + 1 + text.get(start + 1..)?.iter().position(|&point| point == u32::from(b']'))?;
    let mut members = &text[start..end];
    let mut ranges = Vec::new();
    while let [low, rest @ ..] = members {
        let (high, rest) = match rest {
            [dash, high, rest @ ..] if *dash == u32::from(b'-') => (high, rest),
            _ => (low, rest),
        };
        ranges.push(*low..=*high);
        members = rest;
    }
    Some((Token::Set { negated, ranges }, end + 1))
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn matches_as_fnmatch_does() {
        for (pattern, name, expected) in [
            ("*.txt", "a.txt", true),
            ("*.txt", "a.txt.gz", false),
            ("a*b*c", "abcbc", true),
            ("?", "é", true),
            ("[]a]", "]", true),
            ("[!a-c]", "b", false),
            ("[a-]", "-", true),
            ("[c-a]", "b", false),
            ("[ab", "[ab", true),
            ("", "", true),
        ] {
            assert_eq!(Pattern::new(pattern.as_bytes(), true).matches(name.as_bytes()), expected, "{pattern} {name}");
        }
        assert!(Pattern::new("É[a-c].PY".as_bytes(), false).matches("éB.py".as_bytes()));
    }
}

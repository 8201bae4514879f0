//! Chooses the positions at which a match is attempted.

use memchr::memmem::Finder;

use crate::matcher::Attempts;
use crate::{Exhausted, unicode};

/// Where a match must lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// `search`
    None,
    /// `match`
    Start,
    /// `fullmatch`
    Both,
}

/// What to look through.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// The subject from its real beginning, which anchors and lookbehinds see, to `endpos`.
    pub subject: &'a [u8],
    /// Whether this is text with characters outside ASCII.
    pub multibyte: bool,
    pub start: usize,
    pub anchor: Anchor,
    /// Refuses an empty match at `start`, as is right after an empty match that ended there.
    pub must_advance: bool,
}

pub enum Needle {
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
    Table(Box<[bool; 256]>),
    Literal(Box<Finder<'static>>),
}

impl Needle {
    #[inline]
    fn find(&self, subject: &[u8], from: usize) -> Option<usize> {
        let rest = subject.get(from..)?;
        let offset = match self {
            Self::One(a) => memchr::memchr(*a, rest),
            Self::Two(a, b) => memchr::memchr2(*a, *b, rest),
            Self::Three(a, b, c) => memchr::memchr3(*a, *b, *c, rest),
            Self::Table(table) => rest.iter().position(|&byte| table[usize::from(byte)]),
            Self::Literal(finder) => finder.find(rest),
        };
        Some(from + offset?)
    }
}

/// How to find the next position at which a pattern can match.
pub enum Start {
    Anywhere,
    Beginning,
    Lines,
    At(Needle),
    /// The pattern opens with an unbounded run, so a failure rules out the rest of that run.
    Run {
        class: u32,
        first: Option<Needle>,
    },
    /// The same, and what must follow the run is quicker to find than the run is.
    RunBefore {
        class: u32,
        follow: Needle,
    },
}

impl<const MULTIBYTE: bool> Attempts<'_, MULTIBYTE> {
    pub(crate) fn search(&mut self) -> Result<bool, Exhausted> {
        let (program, subject, mut from) = (self.program, self.search.subject, self.search.start);
        let Some(last) = subject.len().checked_sub(program.min_length).filter(|&last| from <= last) else {
            return Ok(false);
        };
        if self.search.anchor != Anchor::None {
            return self.attempt(from);
        }
        let after = |position| unicode::next_start::<MULTIBYTE>(subject, position);
        while from <= last {
            // The position to attempt, and how far the subject was read to find it.
            let found = match &program.start {
                Start::Beginning => return Ok(from == 0 && self.attempt(0)?),
                Start::Anywhere | Start::Run { first: None, .. } => Some((from, from)),
                Start::Lines if from == 0 => Some((0, 0)),
                Start::Lines => memchr::memchr(b'\n', &subject[from - 1..]).map(|line| (from + line, from + line)),
                Start::At(needle) | Start::Run { first: Some(needle), .. } => {
                    needle.find(subject, from).map(|found| (found, found))
                }
                Start::RunBefore { class, follow } => follow
                    .find(subject, from)
                    .map(|end| (program.classes[*class as usize].skip_back::<MULTIBYTE>(subject, end, from), end)),
            };
            self.spend_on_bytes(found.map_or(subject.len(), |(_, read)| read) - from)?;
            let Some((position, read)) = found else { break };
            if self.attempt(position)? {
                return Ok(true);
            }
            from = after(read);
            if let Start::Run { class, .. } = program.start {
                from = after(program.classes[class as usize].skip_up_to::<MULTIBYTE>(subject, position, usize::MAX));
            }
        }
        Ok(false)
    }
}

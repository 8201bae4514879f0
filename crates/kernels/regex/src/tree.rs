//! A parsed pattern. The flags in force are already applied to each node.

use crate::class::CharSet;

/// The upper bound of a repeat that has none.
pub const UNBOUNDED: u32 = u32::MAX;

/// Which letters are equal whatever their case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    None,
    Ascii,
    Unicode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    Start,
    LineStart,
    /// At the end, or before a newline that ends the subject.
    End,
    LineEnd,
    VeryEnd,
    WordBoundary {
        unicode: bool,
        wanted: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

#[derive(Debug)]
pub enum Node {
    Char(u32, Fold),
    Set(CharSet),
    Assert(Assertion),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture(usize, Box<Node>),
    Repeat {
        body: Box<Node>,
        min: u32,
        max: u32,
        greed: Greed,
    },
    Atomic(Box<Node>),
    /// Looks from `behind` characters before the position, which is 0 for a lookahead.
    Look {
        body: Box<Node>,
        behind: u32,
        negated: bool,
    },
    Backreference(usize, Fold),
    Conditional {
        group: usize,
        yes: Box<Node>,
        no: Box<Node>,
    },
}

/// The fewest and the most characters that something matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Width {
    pub min: u64,
    pub max: u64,
}

impl Width {
    fn either(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl Node {
    /// `groups` holds the width of each closed group, by its number.
    pub fn width(&self, groups: &[Option<Width>]) -> Width {
        match self {
            Self::Char(..) | Self::Set(_) => Width { min: 1, max: 1 },
            Self::Assert(_) | Self::Look { .. } => Width::default(),
            Self::Sequence(items) => items.iter().fold(Width::default(), |sum, item| {
                let next = item.width(groups);
                Width { min: sum.min.saturating_add(next.min), max: sum.max.saturating_add(next.max) }
            }),
            Self::Alternatives(items) => {
                items.iter().map(|item| item.width(groups)).reduce(Width::either).unwrap_or_default()
            }
            Self::Capture(group, _) | Self::Backreference(group, _) => {
                groups.get(*group).copied().flatten().unwrap_or_default()
            }
            Self::Atomic(body) => body.width(groups),
            Self::Repeat { body, min, max, .. } => {
                let once = body.width(groups);
                let times = if *max == UNBOUNDED { u64::MAX } else { u64::from(*max) };
                Width { min: once.min.saturating_mul(u64::from(*min)), max: once.max.saturating_mul(times) }
            }
            Self::Conditional { yes, no, .. } => yes.width(groups).either(no.width(groups)),
        }
    }
}

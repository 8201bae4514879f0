//! What can go wrong, and the budget whose end is one such thing.

/// The budget refused; its owner knows why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

/// Pays for compiling and matching.
pub trait Budget {
    fn charge(&mut self, steps: usize) -> Result<(), Exhausted>;
    /// Asks whether a temporary of this many bytes may exist.
    fn reserve(&mut self, bytes: usize) -> Result<(), Exhausted>;
}

/// The budget for trusted patterns.
pub struct Unlimited;

impl Budget for Unlimited {
    fn charge(&mut self, _steps: usize) -> Result<(), Exhausted> {
        Ok(())
    }

    fn reserve(&mut self, _bytes: usize) -> Result<(), Exhausted> {
        Ok(())
    }
}

/// A bad pattern or template. Each variant stands for the exception that CPython raises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// `re.PatternError`. The position counts characters.
    Pattern {
        message: String,
        position: Option<usize>,
    },
    /// `ValueError`
    Flags(&'static str),
    /// `OverflowError`
    Overflow(&'static str),
    /// `IndexError`
    UnknownGroup(String),
    /// `RecursionError`
    TooDeep,
    Exhausted,
}

impl From<Exhausted> for Error {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

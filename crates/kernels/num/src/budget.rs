/// Why an operation gave no result. The variants with a message are the Python exceptions of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The budget refused. It keeps the reason itself, so that this crate need not be generic.
    Stopped,
    Overflow(&'static str),
    Value(&'static str),
    ZeroDivision(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;

pub(crate) const DIVISION_BY_ZERO: Error = Error::ZeroDivision("division by zero");

/// Who pays for long operations.
pub trait Budget {
    /// Pays for work that is about to be done. A step is a few nanoseconds.
    fn charge(&mut self, steps: u64) -> Result<()>;
    /// Asks whether this much more memory may be allocated.
    fn reserve(&mut self, bytes: u64) -> Result<()>;
}

/// For operands that are known to be small.
pub struct Unlimited;

impl Budget for Unlimited {
    fn charge(&mut self, _: u64) -> Result<()> {
        Ok(())
    }

    fn reserve(&mut self, _: u64) -> Result<()> {
        Ok(())
    }
}

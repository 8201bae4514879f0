use crate::remote::RemoteError;
use montane_driver::Refusal;
use montane_types::MontyException;
use std::fmt;

#[derive(Clone, Debug)]
pub enum PoolError {
    /// The feed failed or a dump was refused, and the session lives on.
    Exception(MontyException),
    /// The worker is gone, and the session with it.
    Crashed(Crash),
    /// The options contradict each other, or the worker's binary cannot be started.
    Configuration(String),
    /// Every worker stayed busy for the whole checkout timeout.
    Exhausted,
    /// The call does not fit the state of the session or the pool.
    Misuse(&'static str),
    /// A server did not open the session, or no longer has it.
    Remote(Box<RemoteError>),
}

#[derive(Clone, Debug)]
pub struct Crash {
    pub reason: String,
    /// The host killed the worker for missing a deadline.
    pub timed_out: bool,
    /// `None` if a signal ended it.
    pub exit_status: Option<i32>,
}

impl PoolError {
    /// The message of [`Exhausted`](Self::Exhausted).
    pub const EXHAUSTED: &str = "no worker became free within the checkout timeout: every one holds an open session. \
                                 Close sessions that are done, or raise max_processes or checkout_timeout";
    pub(crate) const CLOSED: Self = Self::Misuse("the pool is closed");
}

impl From<MontyException> for PoolError {
    fn from(exception: MontyException) -> Self {
        Self::Exception(exception)
    }
}

impl From<Refusal> for PoolError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Misuse(reason) => Self::Misuse(reason),
            Refusal::Exception(exception) => Self::Exception(exception),
        }
    }
}

impl fmt::Display for PoolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exception(exception) => exception.fmt(f),
            Self::Crashed(Crash { reason, .. }) | Self::Configuration(reason) => f.write_str(reason),
            Self::Exhausted => f.write_str(Self::EXHAUSTED),
            Self::Misuse(reason) => f.write_str(reason),
            Self::Remote(error) => f.write_str(&error.message),
        }
    }
}

impl std::error::Error for PoolError {}

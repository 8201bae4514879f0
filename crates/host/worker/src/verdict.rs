use montane_types::{Feed, MontyException, Request};
use std::time::Duration;

/// What the type checker makes of a feed.
pub enum Verdict {
    /// Run it. The check has used this much of its time.
    Run(Feed, Duration),
    /// Give the host's answer to `TypeChecker::resume`.
    Ask(Request),
    /// It is over, and none of it ran.
    Fail(MontyException),
}

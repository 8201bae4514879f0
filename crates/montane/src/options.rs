//! The limits and policies of a run.

use montane_types::{MontyException, ResourceLimits, ResourceTracker, SessionConfig};
use montane_vm::Session;

use crate::LoadError;

/// [`ResourceLimits`] and [`SessionConfig`] convert into this. The default has the default limits.
#[derive(Default)]
pub struct RunOptions {
    /// The limits and policies.
    pub config: SessionConfig,
    /// A limit of the host's own. When a dump is loaded, it takes over the state that its forerunner saved.
    pub tracker: Option<Box<dyn ResourceTracker>>,
}

impl From<SessionConfig> for RunOptions {
    fn from(config: SessionConfig) -> Self {
        Self { config, tracker: None }
    }
}

impl From<ResourceLimits> for RunOptions {
    fn from(limits: ResourceLimits) -> Self {
        SessionConfig { limits, ..SessionConfig::default() }.into()
    }
}

impl RunOptions {
    /// The run comes back [`Preempted`](crate::RunProgress::Preempted) each time it has taken this many steps.
    #[must_use]
    pub fn slice(mut self, steps: u64) -> Self {
        self.config.slice_steps = Some(steps);
        self
    }

    /// Adds a limit of the host's own.
    #[must_use]
    pub fn tracker(self, tracker: impl ResourceTracker + 'static) -> Self {
        Self { tracker: Some(Box::new(tracker)), ..self }
    }

    pub(crate) fn new_session(self) -> Result<Session, MontyException> {
        let mut session = Session::new(self.config);
        self.tracker.map(|tracker| session.set_tracker(tracker)).transpose()?;
        Ok(session)
    }

    pub(crate) fn load_session(self, dump: &[u8]) -> Result<Session, LoadError> {
        let mut session = Session::load(dump, self.config)?;
        self.tracker.map(|tracker| session.set_tracker(tracker)).transpose().map_err(invalid)?;
        Ok(session)
    }
}

pub(crate) fn invalid(problem: impl std::fmt::Display) -> LoadError {
    LoadError::Invalid(problem.to_string().into())
}

//! The limits and policies of a run.

use montane_types::{Grants, MontyException, ResourceLimits, ResourceTracker, SessionConfig, Workspace};
use montane_vm::{Packages, Session};

use crate::LoadError;

/// [`ResourceLimits`] and [`SessionConfig`] convert into this. The default has the default limits.
#[derive(Default)]
pub struct RunOptions {
    /// What the program can import besides the standard library. A dump loads only with the packages that it used.
    pub packages: Packages,
    /// The limits and policies.
    pub config: SessionConfig,
    /// A limit of the host's own. When a dump is loaded, it takes over the state that its forerunner saved.
    pub tracker: Option<Box<dyn ResourceTracker>>,
    /// What the host answers before a workspace does. By default nothing, or what it did when the dump was made.
    pub grants: Option<Grants>,
}

impl From<SessionConfig> for RunOptions {
    fn from(config: SessionConfig) -> Self {
        Self { config, packages: Packages::default(), tracker: None, grants: None }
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

    /// Gives the program files and an environment of its own, which answer its OS calls without a pause.
    #[must_use]
    pub fn workspace(mut self, workspace: Workspace) -> Self {
        self.config.workspace = Some(workspace);
        self
    }

    /// Says which OS calls still pause for the host in a run that has a workspace.
    #[must_use]
    pub fn grants(self, grants: Grants) -> Self {
        Self { grants: Some(grants), ..self }
    }

    /// Lets the program import these packages.
    #[must_use]
    pub fn packages(self, packages: Packages) -> Self {
        Self { packages, ..self }
    }

    pub(crate) fn new_session(self) -> Result<Session, MontyException> {
        self.config.require_fit()?;
        let mut session = Session::with_packages(self.config, self.packages);
        self.grants.into_iter().for_each(|grants| session.grant(grants));
        self.tracker.map(|tracker| session.set_tracker(tracker)).transpose()?;
        Ok(session)
    }

    pub(crate) fn load_session(self, dump: &[u8]) -> Result<Session, LoadError> {
        let mut session = Session::load_with_packages(dump, self.config, self.packages)?;
        self.grants.into_iter().for_each(|grants| session.grant(grants));
        self.tracker.map(|tracker| session.set_tracker(tracker)).transpose().map_err(invalid)?;
        Ok(session)
    }
}

pub(crate) fn invalid(problem: impl std::fmt::Display) -> LoadError {
    LoadError::Invalid(problem.to_string().into())
}

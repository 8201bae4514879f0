//! Where a worker's sessions come from.

use crate::link::Link;
use montane_driver::protocol::Reply;
use montane_types::{MontyException, OsPolicy, SessionConfig};
use montane_vm::{Packages, Session};

/// With modules to preload, each session is made before it is asked for, and runs their imports itself. So no two
/// share any state, not even a random number that a module drew.
pub struct Sessions {
    packages: Packages,
    preload: Vec<String>,
    /// What a module keeps can depend on the policy. Most pools have only one, so the last is the best guess.
    policy: OsPolicy,
    ready: Option<Session>,
}

impl Sessions {
    pub fn new(packages: Packages, preload: Vec<String>) -> Self {
        Self { packages, preload, policy: OsPolicy::default(), ready: None }
    }

    pub fn preloads(&self) -> bool {
        !self.preload.is_empty()
    }

    /// Makes the next session, and tells the host that the worker is ready. If it cannot, the worker ends.
    pub fn prepare(&mut self, link: &mut Link) {
        // What the imports print belongs to no session, and nor does anything that the host has sent meanwhile.
        link.closed = true;
        let ready = self.preloads().then(|| self.preloaded(link)).transpose();
        link.closed = false;
        self.ready = ready.unwrap_or_else(|error| link.die(error.message.clone()));
        link.reply(Reply::Ready);
    }

    fn preloaded(&self, link: &mut Link) -> Result<Session, MontyException> {
        let config = SessionConfig { os_policy: self.policy.clone(), ..SessionConfig::default() };
        let mut session = Session::with_packages(config, self.packages.clone());
        for name in &self.preload {
            session.preload(name, link).map_err(|error| {
                MontyException::new(
                    "ImportError",
                    format!("cannot preload '{name}': {}: {}", error.type_name, error.message),
                )
            })?;
        }
        Ok(session)
    }

    /// A session that the one made ahead does not suit imports what it needs as any other does.
    pub fn open(&mut self, config: SessionConfig) -> Session {
        let ready = self.ready.take();
        if self.preloads() {
            self.policy = config.os_policy.clone();
        }
        let adopted = ready.and_then(|session| session.reconfigured(&config));
        adopted.unwrap_or_else(|| Session::with_packages(config, self.packages.clone()))
    }
}

//! Dumping, loading and looking into a session that is idle or paused.

use super::connection::open_command;
use super::{Checkout, Pauses, State};
use crate::{MountSpec, PoolError};
use montane_driver::protocol::{Command, Reply, hard_memory_cap};
use montane_driver::{HostState, Mounts};
use montane_types::{Call, CallId, MontyException};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DumpKind {
    /// Made between feeds.
    Idle,
    /// Made at a pause.
    Paused,
}

impl Checkout {
    fn ask(&mut self, command: Command) -> Result<Reply, PoolError> {
        if matches!(self.state, State::Running | State::Sending(_)) {
            return Err(PoolError::Misuse("the session is running a feed"));
        }
        self.connection.exchange(command)
    }

    pub fn dump(&mut self) -> Result<Vec<u8>, PoolError> {
        let Reply::Dump(dump) = self.ask(Command::Dump)? else { return Err(self.connection.fail_for_nonsense()) };
        Ok(self.connection.config().dump_key.sign(self.driver.save(self.epoch.elapsed()).wrap(dump)))
    }

    /// Replaces a fresh session with a dumped one. After a paused dump, [`next`](Self::next) shows its request.
    pub fn load(&mut self, dump: &[u8], kind: DumpKind, mounts: Vec<MountSpec>) -> Result<(), PoolError> {
        if !self.fresh {
            return Err(PoolError::Misuse("a dump loads only into a fresh session, before any feed"));
        }
        let (host_state, dump) = HostState::split(self.connection.config().dump_key.verify(dump)?)?;
        if dump.len() > hard_memory_cap(self.driver.limits()) / 3 {
            return Err(MontyException::new("MemoryError", "memory limit exceeded: the dump is too large").into());
        }
        let mounts = Mounts::new(mounts)?;
        let Reply::Loaded { script_name, limits, request } = self.ask(Command::Load(dump.to_vec()))? else {
            return Err(self.connection.fail_for_nonsense());
        };
        let accepted = match (kind, &request) {
            (DumpKind::Idle, Some(_)) => Err(PoolError::Misuse("the dump is of a paused feed: use load_snapshot")),
            (DumpKind::Paused, None) => Err(PoolError::Misuse("the dump is of an idle session: use load_session")),
            _ => self.driver.restore(&host_state, limits, mounts, self.epoch.elapsed()).map_err(PoolError::from),
        };
        if let Err(refusal) = accepted {
            let config = self.connection.config();
            self.connection.send(open_command(config, &self.options), config.request_timeout)?;
            return Err(refusal);
        }
        (self.options.session.script_name, self.fresh) = (script_name, false);
        request.map_or(Ok(()), |request| self.begin(State::Announcing(*request), Pauses::Shown))
    }

    /// The name and a short `repr` of each global and, at a pause, of each local of the innermost frame.
    pub fn variables(&mut self) -> Result<Vec<(String, String)>, PoolError> {
        match self.ask(Command::Variables)? {
            Reply::Variables(variables) => Ok(variables),
            _ => Err(self.connection.fail_for_nonsense()),
        }
    }

    /// The calls that were answered with a future and are not settled.
    pub fn pending_calls(&mut self) -> Result<Vec<(CallId, Call)>, PoolError> {
        match self.ask(Command::PendingCalls)? {
            Reply::PendingCalls(calls) => Ok(calls),
            _ => Err(self.connection.fail_for_nonsense()),
        }
    }
}

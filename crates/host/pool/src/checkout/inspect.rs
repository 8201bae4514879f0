//! Dumping, loading and looking into a session that is idle or paused.

use super::{Checkout, Patience};
use crate::remote::RemoteErrorKind;
use crate::{DumpKind, MountSpec, PoolError};
use montane_driver::protocol::{Command, Reply, hard_memory_cap};
use montane_driver::{HostState, Mounts};
use montane_types::{Call, CallId, MontyException, Progress};

impl Checkout {
    pub(super) fn require_rest(&mut self) -> Result<(), PoolError> {
        self.driver.require_rest()?;
        self.connection.line().map(drop)
    }

    pub(super) fn ask(&mut self, command: Command) -> Result<Reply, PoolError> {
        self.require_rest()?;
        self.connection.exchange(command).map_err(|error| self.complete_dump(error))
    }

    /// Adds the host's state and signature to the interpreter's dump.
    fn wrap(&self, dump: Vec<u8>) -> Vec<u8> {
        self.connection.config().dump_key.sign(self.driver.save().wrap(dump))
    }

    /// Makes the dump that a server has just handed back one that [`load`](Self::load) takes.
    pub(super) fn complete_dump(&mut self, mut error: PoolError) -> PoolError {
        if let PoolError::Remote(remote) = &mut error
            && let RemoteErrorKind::Shutdown { dump: Some((dump, _)) } = &mut remote.kind
        {
            *dump = self.wrap(std::mem::take(dump));
            return self.connection.lose(error);
        }
        error
    }

    pub fn dump(&mut self) -> Result<Vec<u8>, PoolError> {
        loop {
            if let Some(dump) = self.dump_within(Patience::Endless)? {
                return Ok(dump);
            }
        }
    }

    /// As [`dump`](Self::dump), or `None` if the patience runs out. Then call it again: anything else loses the session.
    pub fn dump_within(&mut self, patience: Patience) -> Result<Option<Vec<u8>>, PoolError> {
        self.require_rest()?;
        match self.connection.exchange_within(Command::Dump, patience).map_err(|error| self.complete_dump(error))? {
            None => Ok(None),
            Some(Reply::Dump(dump)) => Ok(Some(self.wrap(dump))),
            Some(_) => Err(self.connection.fail_for_nonsense()),
        }
    }

    /// Replaces a fresh session with a dumped one. After a paused dump, [`next`](Self::next) shows its request, or runs
    /// on to the next one if the feed was preempted.
    pub fn load(&mut self, dump: &[u8], kind: DumpKind, mounts: Vec<MountSpec>) -> Result<(), PoolError> {
        self.driver.require_fresh()?;
        let (host_state, dump) = HostState::split(self.connection.config().dump_key.verify(dump)?)?;
        if dump.len() > hard_memory_cap(self.driver.limits()) / 3 {
            return Err(MontyException::new("MemoryError", "memory limit exceeded: the dump is too large").into());
        }
        self.connection.check_size(dump.len())?;
        let mounts = Mounts::new(mounts)?;
        let (script_name, limits, pause) =
            match self.ask(Command::LoadGranting(dump.to_vec(), self.driver.grants(&mounts)))? {
                Reply::Loaded { script_name, limits, request } => {
                    (script_name, limits, request.map(|request| Progress::Paused(*request)))
                }
                Reply::LoadedPreempted { script_name, limits } => (script_name, limits, Some(Progress::Preempted)),
                _ => return Err(self.connection.fail_for_nonsense()),
            };
        if let Err(refusal) = self.driver.restore(kind, pause, &host_state, limits, mounts) {
            let config = self.connection.config();
            self.connection.send(Command::Open(config.open(&self.options)), config.request_timeout)?;
            return Err(refusal.into());
        }
        (self.options.session.script_name, self.may_have_changed_files) = (script_name, true);
        if kind == DumpKind::Paused { self.open_to_interrupts() } else { Ok(()) }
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

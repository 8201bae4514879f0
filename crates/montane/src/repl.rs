//! Feeds that share their globals.

use std::cell::RefCell;
use std::fmt;

use montane_types::{Feed, MontyException, MontyObject, Packed, Progress, WorkspaceFiles};
use montane_vm::Session;

use crate::options::invalid;
use crate::program::pack_globals;
use crate::progress::{advance, run_unattended};
use crate::{Hooks, LoadError, Outcome, RunOptions, RunProgress};

/// An idle session, whose globals last from one feed to the next, also through errors.
///
/// ```
/// use montane::{ExternalResult, MontyRepl, PrintWriter, RunProgress};
///
/// let mut repl = MontyRepl::default();
/// repl.feed_run("total = start", &[("start", 40.into())], PrintWriter::Stdout)?;
/// let RunProgress::FunctionCall(call) = repl.feed_start("total + more()", &[], PrintWriter::Stdout)? else { panic!() };
/// let end = call.snapshot.run(ExternalResult::Return(2.into()), PrintWriter::Stdout)?.into_complete().unwrap();
/// assert_eq!(end.result?, 42.into());
///
/// let mut repl = MontyRepl::load(&end.repl.dump())?;
/// assert_eq!(repl.feed_run("total", &[], PrintWriter::Stdout)?, 40.into());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct MontyRepl(RefCell<Session>);

/// The end of a feed that was started, which gives the session back.
#[derive(Debug)]
pub struct FeedEnd {
    /// The session, ready for its next feed.
    pub repl: MontyRepl,
    /// The value of the feed's last expression, or its exception.
    pub result: Result<MontyObject, MontyException>,
}

impl Outcome for FeedEnd {
    fn of(session: Session, result: Result<MontyObject, MontyException>) -> Result<Self, MontyException> {
        Ok(Self { repl: MontyRepl(session.into()), result })
    }
}

crate::serde_as_dump!(MontyRepl);

impl Default for MontyRepl {
    fn default() -> Self {
        Self(Session::new(Default::default()).into())
    }
}

impl WorkspaceFiles for MontyRepl {
    type Error = MontyException;

    fn ask_workspace(&mut self, request: Packed) -> Result<Packed, MontyException> {
        self.0.get_mut().ask_workspace(request)
    }
}

impl fmt::Debug for MontyRepl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MontyRepl").finish_non_exhaustive()
    }
}

impl MontyRepl {
    /// A session with no globals.
    pub fn new(options: impl Into<RunOptions>) -> Result<Self, MontyException> {
        options.into().new_session().map(|session| Self(session.into()))
    }

    /// Runs a feed to its end, as [`MontyRun::run`](crate::MontyRun::run) runs a program.
    pub fn feed_run<'a>(
        &mut self,
        code: impl Into<String>,
        inputs: &[(&str, MontyObject)],
        hooks: impl Into<Hooks<'a>>,
    ) -> Result<MontyObject, MontyException> {
        let hooks = &mut hooks.into();
        let progress = self.begin(code.into(), inputs, hooks);
        run_unattended(self.0.get_mut(), progress, hooks)
    }

    /// Runs a feed to its first pause. An error of the feed is in its [`FeedEnd`].
    pub fn feed_start<'a>(
        mut self,
        code: impl Into<String>,
        inputs: &[(&str, MontyObject)],
        hooks: impl Into<Hooks<'a>>,
    ) -> Result<RunProgress<FeedEnd>, MontyException> {
        let hooks = &mut hooks.into();
        let progress = self.begin(code.into(), inputs, hooks);
        advance(self.0.into_inner(), Some(progress), hooks)
    }

    fn begin(&mut self, code: String, inputs: &[(&str, MontyObject)], hooks: &mut Hooks) -> Progress {
        let inputs = pack_globals(inputs.iter().map(|(name, value)| (*name, value)));
        self.0.get_mut().feed(Feed { inputs, ..Feed::new(code) }, hooks)
    }

    /// A short `repr` of each global.
    pub fn variables(&self) -> Vec<(String, String)> {
        self.0.borrow_mut().variables()
    }

    /// The session's whole state, which [`load`](Self::load) restores.
    pub fn dump(&self) -> Vec<u8> {
        self.0.borrow_mut().dump()
    }

    /// As [`dump`](Self::dump), which panics where a module of your own refuses to be saved.
    pub fn try_dump(&self) -> Result<Vec<u8>, crate::SaveError> {
        self.0.borrow_mut().try_dump()
    }

    /// Loads the dump of an idle session, under the default limits.
    pub fn load(dump: &[u8]) -> Result<Self, LoadError> {
        Self::load_with(dump, RunOptions::default())
    }

    /// The stricter of the dump's limits and the given ones apply.
    pub fn load_with(dump: &[u8], options: impl Into<RunOptions>) -> Result<Self, LoadError> {
        let session = options.into().load_session(dump)?;
        if session.is_idle() { Ok(Self(session.into())) } else { Err(invalid("it holds a paused feed")) }
    }
}

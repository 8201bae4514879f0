//! A session's packages: their files, and importing them ahead of the first feed.

use montane_bundle::{BundleError, Packages, ROOT};
use montane_fs::{FixedFiles, MountTable};
use montane_types::{Answer, Call, Errno, Feed, Host, MontyException, MontyObject, Progress, SessionConfig};

use super::{FeedState, Session};
use crate::budget::memory_limit;
use crate::heap::heap;
use crate::prelude::*;

struct Tree(Packages);

fn unreadable(_: BundleError) -> Errno {
    Errno::EIO
}

impl FixedFiles for Tree {
    fn size(&self, path: &str) -> Result<Option<u64>, Errno> {
        match self.0.file(path).map_err(unreadable)? {
            Some(file) => Ok(Some(file.size())),
            None => self.0.is_directory(path).map_err(unreadable)?.then_some(None).ok_or(Errno::ENOENT),
        }
    }

    fn content(&self, path: &str) -> Result<&[u8], Errno> {
        self.0.file(path).map_err(unreadable)?.ok_or(Errno::ENOENT)?.data().map(|data| &data[..]).map_err(unreadable)
    }

    fn names(&self, path: &str) -> Result<Vec<(&str, bool)>, Errno> {
        Ok(self.0.list(path).map_err(unreadable)?.into_iter().collect())
    }
}

impl Vm {
    /// The answer to a call on the packages' files. `None` for any other call.
    pub(super) fn packages_answer(&self, call: &Call) -> Option<Answer> {
        if self.packages.is_empty() || !mentions_root(call) {
            return None;
        }
        let room = heap().limit.get().saturating_sub(heap().used());
        let mut table = MountTable::fixed(ROOT, Tree(self.packages.clone()), room as u64);
        table.covers(call).then(|| table.handle_os_call(call))?
    }
}

/// Spares other calls the making of a table. Their data, which may be large, follows their path.
fn mentions_root(call: &Call) -> bool {
    const LONGEST_PATH: usize = 4096;
    let args = call.args.as_bytes();
    memchr::memmem::find(&args[..args.len().min(LONGEST_PATH)], ROOT.as_bytes()).is_some()
}

impl Session {
    /// As [`Self::new`], for a session that can also import these packages.
    pub fn with_packages(config: SessionConfig, packages: Packages) -> Self {
        let mut session = Self::new(config);
        session.vm.packages = packages;
        session
    }

    /// What it can import besides the standard library, without asking the host.
    pub fn packages(&self) -> &Packages {
        &self.vm.packages
    }

    /// Imports a module into a session that has had no feed, and binds no name. Every request is declined.
    pub fn preload(&mut self, module: &str, host: &mut dyn Host) -> Result<(), MontyException> {
        let inputs = MontyObject::Dict(vec![("name".into(), module.into())]).pack();
        let mut progress = self.feed(Feed { inputs, ..Feed::new("__import__(globals().pop('name'))\nNone") }, host);
        loop {
            progress = match progress {
                Progress::Complete(_) => break,
                Progress::Failed(exception) => return Err(exception),
                Progress::Paused(_) => self.resume(Answer::NotFound, host),
                Progress::Preempted => self.resume(Answer::Continue, host),
            };
        }
        self.enter(|vm| (vm.roots.feed, vm.budget.spent) = (FeedState::default(), Default::default()));
        Ok(())
    }

    /// Makes a session that has only preloaded into one of this configuration. `None` if what it has imported could
    /// show the difference, or would take more than half of the memory.
    pub fn reconfigured(mut self, config: &SessionConfig) -> Option<Self> {
        let suits = self.enter(|vm| {
            let fits = 2 * heap().used() <= memory_limit(&config.limits).start;
            if !fits || vm.config.os_policy != config.os_policy {
                return false;
            }
            vm.config = config.clone();
            vm.set_recursion_limit(config.limits.first_recursion_limit());
            vm.open_workspace();
            let sys = vm.modules().get_name(s!("sys")).and_then(|sys| sys.into_ref::<Module>().ok());
            sys.is_none_or(|sys| sys.dict.set_name(s!("argv"), vec![config.script_name.as_str()]).is_ok())
        });
        suits.then_some(self)
    }
}

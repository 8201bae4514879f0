//! Dumping and loading a whole session.

use std::mem::ManuallyDrop;

use montane_bundle::Packages;
use montane_types::{Request, SessionConfig};

use super::saved_limits::SavedLimits;
use super::{OwnedHeap, Session};
use crate::State;
use crate::budget::{Spent, memory_limit};
use crate::dump::{self, Contents, LoadError, LoadResult, Loader, SaveError, Saver, Versions};
use crate::heap::{Deferred, heap};
use crate::interp::{Pause, SavedFrame};
use crate::vm::{Roots, Vm};

/// What a dump holds beside the roots and the deferred work.
#[derive(State)]
pub(crate) struct Summary {
    script_name: String,
    limits: SavedLimits,
    spent: Spent,
    ids_issued: u64,
    gc_enabled: bool,
    tracker: Option<Vec<u8>>,
    is_paused: bool,
    /// `None` for a feed that was preempted.
    #[state(serde)]
    request: Option<Request>,
    frames: Vec<SavedFrame>,
}

pub(crate) type Saved = (Summary, Roots, Vec<Deferred>);

impl Session {
    /// The whole state, idle or paused, as bytes that any later release can load any number of times.
    ///
    /// # Panics
    /// If an object refuses to be saved, which only one from a module of your own can: use [`try_dump`](Self::try_dump).
    pub fn dump(&mut self) -> Vec<u8> {
        self.try_dump().unwrap_or_else(|error| panic!("{error}"))
    }

    /// As [`dump`](Self::dump), for a session that may hold an object with `#[state(refuse = …)]`.
    pub fn try_dump(&mut self) -> Result<Vec<u8>, SaveError> {
        let (request, unclaimed) = (self.pending_request().cloned(), self.tracker_state.clone());
        self.enter(|vm| {
            let summary = Summary {
                script_name: vm.config.script_name.clone(),
                limits: vm.config.limits.into(),
                spent: vm.budget.spent,
                ids_issued: heap().side.ids_issued.get(),
                gc_enabled: heap().gc_enabled.get(),
                tracker: vm.budget.tracker.as_ref().map(|tracker| tracker.save()).or(unclaimed),
                is_paused: vm.pause.is_some(),
                request,
                frames: vm.save_frames(),
            };
            let mut out = Saver::new();
            summary.save(&mut out);
            vm.roots.save(&mut out);
            heap().deferred.save(&mut out);
            out.finish()
        })
    }

    /// The session that a dump holds. The script's name and the stricter limits come from the dump, and the
    /// rest from `config`. The bytes need not be trusted.
    pub fn load(dump: &[u8], config: SessionConfig) -> Result<Self, LoadError> {
        Self::load_with_packages(dump, config, Packages::default())
    }

    /// As [`Self::load`], for a session that can import these packages. They must include those that the dump uses.
    pub fn load_with_packages(dump: &[u8], config: SessionConfig, packages: Packages) -> Result<Self, LoadError> {
        let dump = &dump::decompress(dump)?;
        let (body, heap) = (dump::open_with_versions(dump)?, OwnedHeap::new());
        let (vm, tracker_state) = heap.enter(|| load_vm(body, config, packages, None)).map_err(|error| *error)?;
        Ok(Self { vm: ManuallyDrop::new(vm), heap, tracker_state })
    }

    /// What a dump holds, found by loading it under the default limits.
    pub fn contents(dump: &[u8], packages: Packages) -> Result<Contents, LoadError> {
        let dump = &dump::decompress(dump)?;
        let (body, mut contents) = (dump::open_with_versions(dump)?, Contents::default());
        let load = || load_vm(body, SessionConfig::default(), packages, Some(&mut contents)).map(drop);
        OwnedHeap::new().enter(load).map_err(|error| *error).map(|()| contents)
    }
}

fn load_vm(
    body: (&[u8], Versions),
    config: SessionConfig,
    packages: Packages,
    contents: Option<&mut Contents>,
) -> LoadResult<(Box<Vm>, Option<Vec<u8>>)> {
    // A session that has met its limit holds a little more than that.
    heap().limit.set(memory_limit(&config.limits).end);
    let ((summary, roots, deferred), names) = Loader::run(body, packages.clone(), contents, Saved::load)?;
    let limits = config.limits.stricter(summary.limits.into());
    let mut vm = Box::new(Vm::new(SessionConfig { script_name: summary.script_name, limits, ..config }, roots));
    vm.packages = packages;
    names.into_iter().for_each(|name| drop(vm.intern(name)));
    deferred.into_iter().for_each(|work| heap().defer(work));
    heap().side.ids_issued.set(summary.ids_issued);
    heap().gc_enabled.set(summary.gc_enabled);
    if !summary.is_paused && !summary.frames.is_empty() {
        return Err(LoadError::Invalid("an idle session has frames".into()).into());
    }
    vm.without_host(|vm| vm.load_frames(summary.frames))?;
    vm.retire_outdated_modules().map_err(|_| LoadError::Invalid("its modules do not fit in memory".into()))?;
    vm.budget.spent = summary.spent;
    vm.pause = summary.is_paused.then(|| summary.request.map(Box::new).map_or(Pause::Preempted, Pause::Host));
    vm.open_workspace();
    vm.apply_memory_limits();
    Ok((vm, summary.tracker))
}

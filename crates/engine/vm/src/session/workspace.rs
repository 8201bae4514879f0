//! The workspace in its session: which OS calls it answers, and what its files cost.

use std::cell::RefCell;
use std::time::Duration;

use montane_fs::{Conditions, Refusal, Route, SessionFiles};
use montane_types::{
    Answer, Call, ClockPolicy, Grants, ModuleSearch, MontyException, OsFunction, Packed, RandomStart, RequestKind,
    WORKSPACE_DIRECTORY, WorkspaceFiles,
};

use super::Session;
use crate::boundary::{import_exception, unpack};
use crate::heap::heap;
use crate::prelude::*;

/// What finding a file costs, beside its bytes.
const STEPS_PER_CALL: usize = 64;

#[derive(State)]
struct Workspace {
    #[state(serde)]
    files: RefCell<SessionFiles>,
    #[state(charge = |this: &Self| this.size())]
    charge: RefCell<Charge>,
}

class!(WORKSPACE: Workspace = ClassDef::new("@workspace").hidden());

impl Workspace {
    fn size(&self) -> usize {
        self.files.borrow().size().try_into().unwrap_or(usize::MAX)
    }

    /// Runs an operation within the memory that the session has left, and counts what it keeps.
    fn operate<T>(&self, now: Option<f64>, operation: impl FnOnce(&mut SessionFiles) -> T) -> T {
        let mut files = self.files.borrow_mut();
        files.prepare(Conditions { now, free: heap().limit.get().saturating_sub(heap().used()) as u64 });
        let result = operation(&mut files);
        drop(files);
        self.charge.borrow_mut().resize(self.size());
        result
    }

    /// As `operate`, collecting cycles if that is what it takes. A refused operation has changed nothing.
    fn operate_in_room<T>(&self, now: Option<f64>, operation: impl Fn(&mut SessionFiles) -> Option<T>) -> Option<T> {
        self.operate(now, &operation).or_else(|| {
            heap().collect();
            self.operate(now, &operation)
        })
    }
}

fn no_room() -> String {
    format!("memory limit exceeded: the files of the workspace count towards max_memory, {} bytes", heap().limit.get())
}

/// Follows a call that the host was asked first.
#[derive(State)]
struct AskedFirst {
    #[state(serde)]
    function: OsFunction,
    args: OwnedArgs,
}

resumable!(AskedFirst, "workspace.asked_first");

impl Sequel for AskedFirst {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome? {
            declined if declined.is_exhausted() => {
                let call = vm.describe_os_call(self.function, self.args.args())?;
                vm.answer_from_workspace(self.function, &call)
            }
            answered => Ok(answered),
        }
    }
}

impl Vm {
    fn workspace(&self) -> Option<Ref<Workspace>> {
        self.existing_state()
    }

    /// Gives the session the workspace of its configuration, unless it has one.
    pub(super) fn open_workspace(&mut self) {
        let Some(given) = self.config.workspace.take().filter(|_| self.workspace().is_none()) else { return };
        if !given.is_scratch() && self.roots.feed.count == 0 {
            self.roots.feed.cwd = Str::new(WORKSPACE_DIRECTORY);
        }
        let files = SessionFiles::new(&given).into();
        let workspace = Ref::new(Workspace { files, charge: RefCell::default() });
        workspace.charge.borrow_mut().resize(workspace.size());
        self.add_state(workspace);
    }

    /// The time of a change to a file. Between turns there is no clock, and the next turn supplies it.
    fn file_time(&mut self) -> Option<f64> {
        match self.config.os_policy.clock {
            ClockPolicy::Frozen { unix_micros } => Some(unix_micros as f64 / 1e6),
            _ => self.host.is_some().then(|| self.host().wall_clock().as_secs_f64()),
        }
    }

    /// Whether the workspace answers the environment and `os.urandom`, with no handler to ask before it.
    pub fn has_private_environment(&self) -> bool {
        self.workspace().is_some_and(|workspace| !workspace.files.borrow().grants().has_handler)
    }

    /// The mounts beneath a directory of the workspace, by relative path. A scan of it does not enter them.
    pub fn mounts_below(&self, directory: &Str) -> Vec<Ref<Str>> {
        let Some(workspace) = self.workspace() else { return Vec::new() };
        workspace.files.borrow().mounts_below(directory.as_bytes()).into_iter().map(Str::from_text).collect()
    }

    pub(super) fn make_working_directory(&mut self) {
        if let Some(workspace) = self.workspace() {
            let (now, cwd) = (self.file_time(), self.roots.feed.cwd.to_string());
            workspace.operate(now, |files| files.enter(&cwd));
        }
    }

    /// Makes an OS call of the packages, of the host, of the workspace, or of the host and then the workspace.
    pub(crate) fn route_os_call(&mut self, function: OsFunction, call: Call, args: Args<'_>) -> Step {
        if let Some(answer) = self.packages_answer(&call) {
            self.charge(STEPS_PER_CALL)?;
            self.charge_ahead(0, Duration::ZERO)?;
            return self.step_of_answer(answer);
        }
        let epoch = self.file_epoch().wrapping_add(u64::from(!function.only_reads_files()));
        let step = match self.workspace() {
            None => self.ask_host_os(call),
            Some(workspace) => self.route_past(&workspace, function, call, args),
        };
        self.file_epoch_offset = self.file_epoch_offset.wrapping_add(epoch.wrapping_sub(self.file_epoch()));
        step
    }

    pub(super) fn workspace_covers(&self, path: &Str) -> bool {
        self.workspace().is_some_and(|workspace| workspace.files.borrow().covers(path.as_bytes()))
    }

    fn route_past(&mut self, workspace: &Workspace, function: OsFunction, mut call: Call, args: Args<'_>) -> Step {
        self.write_back_to_workspace();
        let host_gives_entropy = matches!(self.config.os_policy.random_start, RandomStart::CallHost);
        let route = match function {
            OsFunction::Urandom if host_gives_entropy => Route::HostFirst,
            _ => workspace.files.borrow().route(function, &call),
        };
        match route {
            Route::Host => self.ask_host_os(call),
            Route::Workspace => self.answer_from_workspace(function, &call),
            Route::HostFirst => {
                if function == OsFunction::Import {
                    workspace.files.borrow().narrow_search(&mut call);
                }
                let (sequel, step) = (AskedFirst { function, args: OwnedArgs::new(args)? }, self.ask_host_os(call));
                self.then(step, sequel)
            }
        }
    }

    fn answer_from_workspace(&mut self, function: OsFunction, call: &Call) -> Step {
        if function == OsFunction::Urandom {
            let size = call.args.to_object().ok().and_then(|args| args.as_items()?.first()?.as_int());
            return self
                .random_bytes(size.and_then(|size| size.try_into().ok()).unwrap_or(usize::MAX))
                .map(Flow::ready);
        }
        self.charge(STEPS_PER_CALL)?;
        self.charge_bytes(call.args.as_bytes().len())?;
        let answer = self.workspace_answer(function, call);
        if matches!(function, OsFunction::Scan | OsFunction::Truncate | OsFunction::Rename) {
            // These can do much work for a short call and a short reply.
            self.charge_ahead(0, Duration::ZERO)?;
        }
        self.step_of_answer(answer)
    }

    fn step_of_answer(&mut self, answer: Answer) -> Step {
        match answer {
            Answer::Return(reply) => unpack(self, &reply).map(Flow::ready),
            Answer::Raise(error) => Err(import_exception(self, &error)),
            _ => Ok(Flow::exhausted()),
        }
    }

    pub(super) fn workspace_answer(&mut self, function: OsFunction, call: &Call) -> Answer {
        let (Some(workspace), now) = (self.workspace(), self.file_time()) else { return Answer::NotFound };
        let answer = workspace.operate_in_room(now, |files| files.answer(function, call).ok());
        answer.unwrap_or_else(|| Answer::Raise(MontyException::new("MemoryError", no_room())))
    }

    /// Bytes from the host's source of entropy.
    pub fn random_bytes(&mut self, length: usize) -> PyResult<Ref<Bytes>> {
        reserve(length)?;
        self.charge_bytes(length)?;
        let mut bytes = vec![0; length];
        self.host().entropy(&mut bytes);
        Bytes::new(&bytes)
    }
}

impl Session {
    /// Whether the session has a workspace, from its configuration or from a dump.
    pub fn has_workspace(&self) -> bool {
        self.vm.find_state::<Workspace>().is_some()
    }

    /// Whether [`WorkspaceFiles::take_changed_files`] may give any.
    pub fn has_changed_files(&self) -> bool {
        self.vm.find_state::<Workspace>().is_some_and(|workspace| workspace.files.borrow().has_changed_files())
    }

    /// Says what the host answers from now on. At first that is nothing, and a workspace answers all that it can.
    pub fn grant(&mut self, grants: Grants) {
        self.enter(|vm| {
            let (Some(workspace), now) = (vm.workspace(), vm.file_time()) else { return };
            workspace.operate(now, |files| files.grant(grants));
        });
    }

    /// Looks in the workspace and the packages for a module that the host was asked for outside a feed, and lacks. One
    /// of the packages is only said to be there.
    pub fn search_within(&mut self, request: &RequestKind) -> Answer {
        match request {
            RequestKind::Os(call) if call.name == OsFunction::Import.name() => {
                self.enter(|vm| match vm.workspace_answer(OsFunction::Import, call) {
                    Answer::NotFound if ModuleSearch::of(call).is_some_and(|it| vm.packages.may_have(&it.name)) => {
                        Answer::Return(Packed::NONE)
                    }
                    answer => answer,
                })
            }
            _ => Answer::NotFound,
        }
    }
}

impl WorkspaceFiles for Session {
    type Error = MontyException;

    fn ask_workspace(&mut self, request: Packed) -> Result<Packed, MontyException> {
        self.enter(|vm| {
            let missing =
                || MontyException::new("RuntimeError", "the session has no workspace: give it one at checkout");
            let (workspace, now) = (vm.workspace().ok_or_else(missing)?, vm.file_time());
            if vm.roots.feed.count == 0 {
                vm.apply_memory_limits();
            }
            let reply_limit = (heap().limit.get() as u64).saturating_mul(2);
            let reply = workspace.operate_in_room(now, |files| match files.serve(&request, reply_limit) {
                Ok(reply) => Some(Ok(reply)),
                Err(Refusal::Other(error)) => Some(Err(error)),
                Err(Refusal::NoRoom) => None,
            });
            reply.unwrap_or_else(|| Err(MontyException::new("MemoryError", no_room())))
        })
    }
}

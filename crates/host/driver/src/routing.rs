//! Who answers each request.

use crate::budget::{Budget, abort};
use crate::import::ImportSearch;
use crate::timers::Timers;
use crate::{Clock, HostState, Mounts};
use montane_types::{
    Answer, Call, CallId, Feed, Image, MontyException, MontyObject, ObjectId, OsFunction, OsService, Packed, Request,
    RequestKind, ResourceLimits, Settled, Writer, collapse_path,
};
use std::time::Duration;

/// A host may keep all the images of a feed.
const MAX_IMAGE_BYTES: usize = 128 << 20;

/// What to do next about a request.
#[derive(Debug)]
pub(crate) enum Action {
    /// Resume the program with this.
    Answer(Answer),
    /// Put the question to the host's code, and give its answer to [`Router::reply`].
    Ask(Question),
    /// Wait this long, then give [`Answer::Continue`] to [`Router::reply`].
    Sleep(Duration),
}

/// Something that only the host's own code knows. [`Answer::NotFound`] declines any of these.
#[derive(Debug)]
pub enum Question {
    /// Call a host function, or a member of a host object.
    Function { call_id: CallId, call: Call },
    /// The value of an undefined name, or of a host object's attribute.
    Lookup { name: String, object: Option<ObjectId> },
    /// The host module of this dotted name.
    Module(String),
    /// What the type checker should know of those of these top-level names that are host modules, and of their
    /// submodules: `{dotted name: (stubs or None, [attribute names])}`. A module left out is not checked.
    Stubs(Vec<String>),
    /// The annotations of a host function, whose owner is `object`, or with no `function` of the host class `object`:
    /// `{name: hint as Python source}`.
    TypeHints { function: Option<String>, object: Option<ObjectId> },
    /// The docstring and the parameters of the same, in the form that [`OsFunction::Describe`] gives.
    Description { function: Option<String>, object: Option<ObjectId> },
    /// Show a picture, and answer with `None`. If it is declined, the program warns that it has no display.
    Image(Image),
    /// Call the `os` handler. Paths are collapsed.
    Handler(Call),
    /// As `Handler`, for `asyncio.sleep`, which may be answered with a future.
    AsyncHandler { call_id: CallId, call: Call },
    /// Answer [`Answer::Settled`] once one of these calls has a result, or with none when `timeout` has passed.
    Futures { pending: Vec<CallId>, timeout: Option<Duration> },
}

/// Each request goes to [`admit`](Self::admit), then to [`route`](Self::route), then to [`reply`](Self::reply) until
/// the action is an answer.
pub(crate) struct Router {
    pub budget: Budget,
    pub mounts: Mounts,
    pub takes_images: bool,
    clock: Clock,
    timers: Timers,
    import: Option<ImportSearch>,
    image_bytes: usize,
}

fn os_function(request: &Request) -> Option<(OsFunction, &Call)> {
    let RequestKind::Os(call) = &request.kind else { return None };
    Some((OsFunction::from_name(&call.name)?, call))
}

fn length_of_sleep(call: &Call) -> Duration {
    let seconds = call.args.to_object().ok().and_then(|args| args.as_items()?.first()?.as_float());
    Duration::try_from_secs_f64(seconds.unwrap_or(0.0).max(0.0)).unwrap_or(Duration::MAX)
}

fn question_of_types(asked: OsFunction, call: &Call) -> Option<Question> {
    let text = |item: &MontyObject| item.as_str().map(str::to_owned);
    match call.args.to_object().ok()?.as_items()? {
        [names] => Some(Question::Stubs(names.as_items()?.iter().filter_map(text).collect())),
        [kind, name] => {
            let function = text(name).filter(|_| kind.as_str() != Some("class"));
            Some(match asked {
                OsFunction::Describe => Question::Description { function, object: call.object },
                _ => Question::TypeHints { function, object: call.object },
            })
        }
        _ => None,
    }
}

/// An OS call as handlers and snapshots see it, with its paths collapsed.
pub fn handler_view(call: &Call) -> Call {
    let paths = OsFunction::from_name(&call.name).map_or(0, OsFunction::path_count);
    let args = call.args.map_leading_paths(paths, collapse_path).unwrap_or_else(|| call.args.clone());
    Call { name: call.name.clone(), args, kwargs: call.kwargs.clone(), ..*call }
}

/// Whether a host that is shown each request is spared this one. Code such as `functools.wraps` asks for a description
/// in passing, and an image is output.
pub(crate) fn is_never_shown(request: &Request) -> bool {
    matches!(os_function(request), Some((OsFunction::Describe | OsFunction::ShowImage, _)))
}

/// A request as a snapshot shows it.
pub(crate) fn shown_request(request: &Request) -> Request {
    let kind = match &request.kind {
        RequestKind::Os(call) => RequestKind::Os(handler_view(call)),
        other => other.clone(),
    };
    Request { call_id: request.call_id, position: request.position.clone(), kind }
}

impl Router {
    pub fn new(limits: ResourceLimits, clock: Clock) -> Self {
        let (timers, mounts) = Default::default();
        Self {
            budget: Budget::new(limits, clock),
            mounts,
            takes_images: true,
            clock,
            timers,
            import: None,
            image_bytes: 0,
        }
    }

    /// Checks a feed, and gives it its mounts and its first working directory.
    pub fn begin_feed(&mut self, feed: &mut Feed, mounts: Mounts) -> Result<(), MontyException> {
        if let Some(cwd) = &mut feed.cwd {
            if !cwd.starts_with('/') || cwd.contains('\0') {
                return Err(MontyException::new(
                    "ValueError",
                    format!("cwd must be an absolute POSIX path, not {cwd:?}"),
                ));
            }
            *cwd = String::from_utf8_lossy(&collapse_path(cwd.as_bytes())).into_owned();
        }
        feed.initial_cwd = mounts.0.first_virtual_path().map(str::to_owned);
        self.mounts.replace(mounts);
        Ok(())
    }

    pub fn end_feed(&mut self) {
        (self.timers, self.import, self.image_bytes) = Default::default();
        self.budget.end_feed();
    }

    /// What a dump needs besides the interpreter's own state.
    pub fn save(&self) -> HostState {
        HostState { sleeps: self.timers.remaining((self.clock)()), overlays: self.mounts.0.dump_state() }
    }

    /// Carries on from a loaded dump, under the limits that now hold.
    pub fn restore(&mut self, state: &HostState, limits: ResourceLimits, mounts: Mounts) -> Result<(), MontyException> {
        self.mounts.replace(mounts);
        self.mounts.0.load_state(&state.overlays).inspect_err(|_| self.mounts.0.end_feed())?;
        let now = (self.clock)();
        state.sleeps.iter().for_each(|&(call, left)| self.timers.start(call, now.saturating_add(left)));
        self.budget.limits = self.budget.limits.stricter(limits);
        Ok(())
    }

    /// Counts a new request against the limits. An answer means that the host must not be shown the request.
    pub fn admit(&mut self, request: &Request) -> Option<Answer> {
        self.import = None;
        if let RequestKind::Futures { .. } = request.kind {
            // A wait that settles a call was paid for by that call; `settle` counts the others.
            return None;
        }
        match os_function(request) {
            Some((_, call)) if self.mounts.covers(call) => None,
            Some((function, _)) if function.service() == OsService::MountExtra => {
                Some(self.budget.begin_file_call().unwrap_or_else(|| Answer::Return(Packed::build(Writer::ellipsis))))
            }
            Some((function, call)) if self.budget.is_for_an_open_file(function, call) => None,
            _ => self.budget.count_suspension(),
        }
    }

    /// Whether the next [`route`](Self::route) or [`reply`](Self::reply) for this request may wait for a disk.
    pub fn may_block(&self, request: &Request) -> bool {
        match (&self.import, &request.kind) {
            (Some(search), _) => search.is_at_a_file() && !self.mounts.0.is_empty(),
            (None, RequestKind::Os(call)) => self.mounts.covers(call),
            (None, _) => false,
        }
    }

    /// Makes a write to a mount although its feed is ending, since the program may have made it long before.
    pub fn finish_write(&mut self, request: &Request) {
        if let Some((OsFunction::WriteBytesAt | OsFunction::AppendBytes, call)) = os_function(request) {
            self.mounts.0.handle_os_call(call);
        }
    }

    pub fn route(&mut self, request: &Request) -> Action {
        match &request.kind {
            RequestKind::Function(call) => {
                Action::Ask(Question::Function { call_id: request.call_id, call: call.clone() })
            }
            RequestKind::Lookup { name, object } => {
                Action::Ask(Question::Lookup { name: name.clone(), object: *object })
            }
            RequestKind::Futures { pending, timeout } => self.wait_for_futures(pending, *timeout),
            RequestKind::Os(call) => self.route_os_call(request.call_id, call),
        }
    }

    fn route_os_call(&mut self, call_id: CallId, call: &Call) -> Action {
        let Some(function) = OsFunction::from_name(&call.name) else { return Action::Answer(Answer::NotFound) };
        if function.path_count() > 0
            && let Some(exceeded) = self.budget.begin_file_call()
        {
            return Action::Answer(exceeded);
        }
        match function {
            OsFunction::SystemSleep => self.wait(length_of_sleep(call), false),
            OsFunction::SystemAsyncSleep => Action::Answer(self.start_sleep(call_id, length_of_sleep(call))),
            OsFunction::Import => {
                ImportSearch::start(call).map_or(Action::Answer(Answer::NotFound), |(search, first)| {
                    self.import = Some(search);
                    Action::Ask(first)
                })
            }
            OsFunction::ImportStubs | OsFunction::TypeHints | OsFunction::Describe => {
                question_of_types(function, call).map_or(Action::Answer(Answer::NotFound), Action::Ask)
            }
            OsFunction::ShowImage if !self.takes_images => Action::Answer(Answer::NotFound),
            OsFunction::ShowImage if call.args.is_none() => Action::Answer(Answer::Return(Packed::NONE)),
            OsFunction::ShowImage => self.show(call),
            OsFunction::AsyncSleep => Action::Ask(Question::AsyncHandler { call_id, call: call.clone() }),
            _ => match (function.service(), self.mounts.0.handle_os_call(call)) {
                (_, Some(answer)) => Action::Answer(answer),
                (OsService::Files | OsService::Handler, None) => Action::Ask(Question::Handler(handler_view(call))),
                (OsService::MountExtra | OsService::Driver, None) => Action::Answer(Answer::NotFound),
            },
        }
    }

    fn show(&mut self, call: &Call) -> Action {
        self.image_bytes = self.image_bytes.saturating_add(call.args.as_bytes().len());
        if self.image_bytes > MAX_IMAGE_BYTES {
            let message = format!("one run can show at most {} MiB of images", MAX_IMAGE_BYTES >> 20);
            return Action::Answer(Answer::Raise(MontyException::new("RuntimeError", message)));
        }
        Image::of(call).map_or(Action::Answer(Answer::NotFound), |image| Action::Ask(Question::Image(image)))
    }

    fn start_sleep(&mut self, call_id: CallId, length: Duration) -> Answer {
        self.budget.charge_sleep(length).unwrap_or_else(|| {
            self.timers.start(call_id, (self.clock)().saturating_add(length));
            Answer::Future
        })
    }

    /// A wait in which nothing else happens. One `within_a_sleep` was charged to the session when that sleep began.
    fn wait(&mut self, length: Duration, within_a_sleep: bool) -> Action {
        self.budget.charge_wait(length, within_a_sleep).map_or(Action::Sleep(length), Action::Answer)
    }

    fn wait_for_futures(&mut self, pending: &[CallId], timeout: Option<Duration>) -> Action {
        self.timers.keep(pending);
        let sleep_left = self.timers.next_end().map(|end| end.saturating_sub((self.clock)()));
        let timeout = timeout.into_iter().chain(sleep_left).min();
        let pending: Vec<_> = pending.iter().copied().filter(|&call| !self.timers.contains(call)).collect();
        match timeout {
            _ if !pending.is_empty() => Action::Ask(Question::Futures { pending, timeout }),
            Some(timeout) => self.wait(timeout, sleep_left.is_some()),
            None => Action::Answer(abort("RuntimeError", "every task is waiting, and nothing can wake one".to_owned())),
        }
    }

    /// Takes the outcome of an [`Action::Ask`] or an [`Action::Sleep`].
    pub fn reply(&mut self, request: &Request, answer: Answer) -> Action {
        if let Some(mut search) = self.import.take() {
            if let Some(exceeded) = self.budget.begin_file_call() {
                return Action::Answer(exceeded);
            }
            let action = search.advance(answer, &self.mounts);
            if let Action::Ask(_) = action {
                self.import = Some(search);
            } else if search.found_in_mount {
                self.budget.refund_suspension();
            }
            return action;
        }
        Action::Answer(match (&request.kind, answer) {
            (RequestKind::Futures { .. }, Answer::Settled(results)) => self.settle(results),
            (RequestKind::Futures { .. }, Answer::Continue) => self.settle(Vec::new()),
            (RequestKind::Futures { .. }, Answer::NotFound) => {
                abort("RuntimeError", "the program awaits a host call that the host does not know".to_owned())
            }
            (_, Answer::Continue) => Answer::Return(Packed::NONE),
            (_, answer) => answer,
        })
    }

    fn settle(&mut self, mut results: Vec<Settled>) -> Answer {
        results.append(&mut self.timers.take_due((self.clock)()));
        results.is_empty().then(|| self.budget.count_suspension()).flatten().unwrap_or(Answer::Settled(results))
    }
}

//! Small writes to files, held back and sent together.
//!
//! They reach their files before anything could see that they had not: any OS call, any pause, and the end of the feed.
//! A turn that ends with some unsent is itself held back, and the host is first asked for each write in turn.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::ControlFlow;

use montane_types::{
    Answer, Call, Errno, MontyException, OsErrorInfo, OsFunction, Packed, Progress, Request, RequestKind,
};

use crate::boundary::import_exception;
use crate::interp::Pause;
use crate::prelude::*;

/// The request of a program that only waits for its writes. No host sees it.
const FLUSH: &str = "flush";

/// Bytes that were written one after another to one file.
#[derive(State)]
pub struct HeldWrite {
    /// `None` to append.
    offset: Option<u64>,
    data: RefCell<HeapVec<u8>>,
    /// Of all that it has held.
    length: Cell<u64>,
    /// How much more it takes. It is zero from the moment when anything else happens to the file.
    room: Cell<usize>,
}

class!(
/// The class of a [`HeldWrite`].
pub HELD_WRITE: HeldWrite = ClassDef::new("_host_os.HeldWrite").hidden());

impl HeldWrite {
    /// `data`, with room for `size` bytes in all.
    pub fn new(offset: Option<u64>, data: &[u8], size: usize) -> PyResult<Ref<Self>> {
        let this =
            Self { offset, data: RefCell::default(), length: Cell::new(0), room: Cell::new(size.max(data.len() + 1)) };
        this.extend(data).map(|_| Ref::new(this))
    }

    /// Says whether it had room.
    #[inline]
    pub fn extend(&self, data: &[u8]) -> PyResult<bool> {
        let fits = data.len() < self.room.get();
        if fits {
            self.data.borrow_mut().add_all(data)?;
            self.room.set(self.room.get() - data.len());
            self.length.set(self.length.get().saturating_add(data.len() as u64));
        }
        Ok(fits)
    }

    /// Where it goes in the file, unless it is appended.
    pub fn offset(&self) -> Option<u64> {
        self.offset
    }

    /// The position after it, unless it is appended.
    pub fn end(&self) -> Option<u64> {
        self.offset.map(|offset| offset.saturating_add(self.length.get()))
    }

    /// Whether it takes no more.
    pub fn is_sealed(&self) -> bool {
        self.room.get() == 0
    }

    /// Makes it take no more.
    pub fn seal(&self) {
        self.room.set(0);
    }

    /// Seals it, and hands over what it holds.
    pub fn take(&self) -> HeapVec<u8> {
        self.seal();
        self.data.take()
    }
}

#[derive(State)]
struct Queued {
    path: Ref<Str>,
    write: Ref<HeldWrite>,
    in_workspace: bool,
}

impl Queued {
    fn function(&self) -> OsFunction {
        if self.write.offset.is_some() { OsFunction::WriteBytesAt } else { OsFunction::AppendBytes }
    }

    fn call(&self) -> Call {
        self.write.seal();
        let args = Packed::build(|writer| {
            writer.tuple(2 + usize::from(self.write.offset.is_some()));
            writer.record(montane_types::Kind::Path);
            writer.text(self.path.as_bytes());
            self.write.offset.into_iter().for_each(|offset| writer.int(offset as i64));
            writer.bytes(&self.write.data.borrow());
        });
        Call::new(self.function().name(), args)
    }
}

#[derive(Default, State)]
struct WriteBack {
    /// The oldest first. While `held` is set, the host is being asked for that one.
    queue: RefCell<VecDeque<Queued>>,
    /// The first refusal of each path that the program has not been told of.
    #[state(serde)]
    refusals: RefCell<Vec<(Vec<u8>, MontyException)>>,
    /// How the turn ended.
    #[state(serde)]
    held: RefCell<Option<Progress>>,
    /// What the host has ended the feed with meanwhile.
    #[state(serde)]
    abort: RefCell<Option<MontyException>>,
}

class!(WRITE_BACK: WriteBack = ClassDef::new("@write_back").hidden());

impl WriteBack {
    /// A host that ends the feed has made the write first, if it could.
    fn note(&self, path: &Str, answer: Answer) {
        let refusal = match answer {
            Answer::Return(_) => return,
            Answer::Abort(exception) => return drop(self.abort.replace(Some(exception))),
            Answer::Raise(exception) => exception,
            _ => {
                let (strerror, filename) =
                    (Errno::EACCES.message().unwrap_or_default().to_owned(), Some(path.to_string()));
                MontyException::os_error(
                    "PermissionError",
                    OsErrorInfo { errno: Errno::EACCES.0, strerror, filename, filename2: None },
                )
            }
        };
        let mut refusals = self.refusals.borrow_mut();
        if !refusals.iter().any(|(refused, _)| refused == path.as_bytes()) {
            refusals.push((path.as_bytes().to_vec(), refusal));
        }
    }

    fn finish_oldest(&self, answer: Answer) {
        if let Some(queued) = self.queue.borrow_mut().pop_front() {
            drop(queued.write.take());
            self.note(&queued.path, answer);
        }
    }

    /// A write that was refused without the program's knowing fails the feed.
    fn conclude(&self, progress: Progress) -> Progress {
        let unreported = self.refusals.take().into_iter().next().map(|(_, refusal)| refusal);
        match (progress, self.abort.take().or(unreported)) {
            (Progress::Complete(_), Some(exception)) => Progress::Failed(exception),
            (progress, _) => progress,
        }
    }
}

fn is_flush(request: &Request) -> bool {
    matches!(&request.kind, RequestKind::Os(call) if call.name == FLUSH)
}

impl Vm {
    /// Changes whenever the content of a file may have: at a write, a new feed, and any host call but a file's reads.
    #[inline]
    pub fn file_epoch(&self) -> u64 {
        self.roots.calls_made.wrapping_add(self.roots.feed.count).wrapping_add(self.file_epoch_offset)
    }

    /// Has `write` made to a file of a mount or of the workspace, once it must be.
    pub fn hold_write(&mut self, path: &Ref<Str>, write: &Ref<HeldWrite>) -> PyResult<()> {
        let (state, in_workspace) = (self.state::<WriteBack>(), self.workspace_covers(path));
        let mut queue = state.queue.borrow_mut();
        queue.iter().filter(|earlier| earlier.path.equals(path)).for_each(|earlier| earlier.write.seal());
        queue.push_back(Queued { path: path.clone(), write: write.clone(), in_workspace });
        self.file_epoch_offset = self.file_epoch_offset.wrapping_add(1);
        let length = queue.len();
        drop(queue);
        self.charge(length)
    }

    /// Makes all the writes that are held, if any is to `path`. A finalizer cannot pause, and leaves them for later.
    pub fn start_flush(&mut self, path: &Str) -> Step {
        let is_waiting = |vm: &Self| {
            vm.find_state::<WriteBack>().is_some_and(|state| state.queue.borrow().iter().any(|it| it.path.equals(path)))
        };
        if is_waiting(self) {
            self.write_back_to_workspace();
        }
        if is_waiting(self) && !self.budget.finalizing {
            self.ask_host_os(Call::new(FLUSH, Packed::NONE))
        } else {
            Ok(Flow::ready(()))
        }
    }

    /// Raises the error of a held write to `path`, once. A finalizer's errors go unseen, so it leaves that to the feed.
    pub fn check_held_writes(&mut self, path: &Str) -> PyResult<()> {
        let Some(state) = self.existing_state::<WriteBack>().filter(|_| !self.budget.finalizing) else { return Ok(()) };
        let refusal = state.refusals.borrow_mut().extract_if(.., |(refused, _)| refused == path.as_bytes()).next();
        refusal.map_or(Ok(()), |(_, exception)| Err(import_exception(self, &exception)))
    }

    pub(super) fn write_back_to_workspace(&mut self) {
        let Some(state) = self.existing_state::<WriteBack>().filter(|state| !state.queue.borrow().is_empty()) else {
            return;
        };
        for queued in state.queue.take() {
            if queued.in_workspace {
                let call = queued.call();
                drop(queued.write.take());
                state.note(&queued.path, self.workspace_answer(queued.function(), &call));
            } else {
                state.queue.borrow_mut().push_back(queued);
            }
        }
    }

    fn next_write_request(&mut self, state: &WriteBack) -> Option<Request> {
        let call = state.queue.borrow().front()?.call();
        self.roots.calls_made = self.roots.calls_made.wrapping_add(1);
        Some(Request { call_id: self.roots.calls_made, position: Default::default(), kind: RequestKind::Os(call) })
    }

    /// Takes the end of a turn, which is `None` at a request, and puts any writes before it.
    #[inline]
    pub(super) fn after_writes(&mut self, ended: Option<Progress>) -> Option<Progress> {
        match self.existing_state::<WriteBack>() {
            None => ended,
            Some(state) => self.hold_turn(&state, ended),
        }
    }

    fn hold_turn(&mut self, state: &WriteBack, ended: Option<Progress>) -> Option<Progress> {
        self.write_back_to_workspace();
        let Some(request) = self.next_write_request(state) else {
            return ended.map(|progress| if self.pause.is_none() { state.conclude(progress) } else { progress });
        };
        *state.held.borrow_mut() = match self.pause.replace(Pause::Host(Box::new(request))) {
            Some(Pause::Host(request)) => Some(Progress::Paused(*request)),
            _ => ended,
        };
        None
    }

    /// Takes an answer if it is to a write. It gives the pause and the answer that the program goes on with, or else the
    /// end of the turn.
    #[inline]
    pub(super) fn before_resuming(
        &mut self,
        pause: Pause,
        answer: Answer,
    ) -> ControlFlow<Option<Progress>, (Pause, Answer)> {
        match self.existing_state::<WriteBack>().filter(|state| state.held.borrow().is_some()) {
            None => ControlFlow::Continue((pause, answer)),
            Some(state) => self.take_write_answer(&state, answer),
        }
    }

    fn take_write_answer(
        &mut self,
        state: &WriteBack,
        answer: Answer,
    ) -> ControlFlow<Option<Progress>, (Pause, Answer)> {
        state.finish_oldest(answer);
        if let Some(request) = self.next_write_request(state) {
            self.pause = Some(Pause::Host(Box::new(request)));
            return ControlFlow::Break(None);
        }
        let (pause, ended) = match state.held.take() {
            Some(Progress::Paused(request)) => (Pause::Host(Box::new(request)), None),
            Some(Progress::Preempted) | None => (Pause::Preempted, Some(Progress::Preempted)),
            Some(ended) => return ControlFlow::Break(Some(state.conclude(ended))),
        };
        match state.abort.take() {
            Some(exception) => ControlFlow::Continue((pause, Answer::Abort(exception))),
            None if matches!(&pause, Pause::Host(request) if is_flush(request)) => {
                ControlFlow::Continue((pause, Answer::Return(Packed::NONE)))
            }
            None => {
                self.pause = Some(pause);
                ControlFlow::Break(ended)
            }
        }
    }

    /// Asks the host where the program cannot pause: for each write, and then for `request`, if there is one.
    pub(crate) fn ask_in_place(&mut self, request: Option<&Request>, hook: &str) -> Option<Answer> {
        self.write_back_to_workspace();
        if let Some(state) = self.existing_state::<WriteBack>() {
            while let Some(write) = self.next_write_request(&state) {
                state.finish_oldest(self.host().answer_in_place(&write, hook)?);
            }
            if let Some(exception) = state.abort.take() {
                return Some(Answer::Abort(exception));
            }
        }
        match request? {
            request if is_flush(request) => Some(Answer::Return(Packed::NONE)),
            request => self.host().answer_in_place(request, hook),
        }
    }
}

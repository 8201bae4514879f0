//! A thread for work that cannot be trusted to end, to fit in memory or not to panic.
//!
//! Nothing unwinds in a release build. So a thread that is given up on sleeps for ever, with all that it holds, and the
//! worker is replaced when its session ends.

use crate::CappedAllocator;
use montane_types::MontyException;
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};
use std::time::Duration;

/// Only the pages that are touched cost memory. The half that is left over is for recursion between two checkpoints.
const STACK_SIZE: usize = 256 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Debug)]
pub enum Stop {
    /// It panicked or ran out of stack, or the thread did not start.
    Broke,
    OutOfMemory,
    /// By the watcher, with its error.
    Abandoned(MontyException),
}

type Job<State> = Box<dyn FnOnce(&mut State) + Send>;

/// What the running job needs in order to stop.
struct Leash {
    is_abandoned: Arc<AtomicBool>,
    stack_floor: usize,
    report: Box<dyn FnOnce(Stop)>,
}

thread_local! {
    static LEASH: RefCell<Option<Leash>> = const { RefCell::new(None) };
}

fn stack_position() -> usize {
    let marker = 0_u8;
    (&raw const marker).addr()
}

/// Returns only if this thread is not running a job.
fn stop(reason: Stop) {
    if let Some(leash) = LEASH.take() {
        (leash.report)(reason);
        loop {
            std::thread::park();
        }
    }
}

/// A job calls this often. It does not return if the job must stop.
pub fn checkpoint() {
    let must_stop = |it: &Leash| it.is_abandoned.load(Ordering::Relaxed) || stack_position() < it.stack_floor;
    if LEASH.with_borrow(|leash| leash.as_ref().is_some_and(must_stop)) {
        stop(Stop::Broke);
    }
}

/// Its thread starts with the first job, and again after a [`Stop`], each time with a new state.
pub struct Sidecar<State> {
    new_state: fn() -> State,
    jobs: Option<mpsc::Sender<Job<State>>>,
}

impl<State: 'static> Sidecar<State> {
    pub const fn new(new_state: fn() -> State) -> Self {
        Self { new_state, jobs: None }
    }

    fn start(&self) -> Option<mpsc::Sender<Job<State>>> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                stop(Stop::Broke);
                usual(panic);
            }));
        });
        let ((sender, jobs), new_state) = (mpsc::channel::<Job<State>>(), self.new_state);
        let serve = move || {
            let mut state = new_state();
            jobs.into_iter().for_each(|job| job(&mut state));
        };
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(serve).ok().map(|_| sender)
    }

    /// Waits for `job`, which may allocate `memory` bytes, for as long as `watch` gives no error.
    pub fn run<T: Send + 'static>(
        &mut self,
        memory: usize,
        job: impl FnOnce(&mut State) -> T + Send + 'static,
        mut watch: impl FnMut() -> Result<(), MontyException>,
    ) -> Result<T, Stop> {
        let jobs = self.jobs.take().or_else(|| self.start()).ok_or(Stop::Broke)?;
        let ((done, outcome), is_abandoned) = (mpsc::sync_channel(1), Arc::new(AtomicBool::new(false)));
        let (stopped, flag) = (done.clone(), is_abandoned.clone());
        let leashed = move |state: &mut State| {
            let report = Box::new(move |reason| _ = stopped.send(Err(reason)));
            LEASH.set(Some(Leash { is_abandoned: flag, stack_floor: stack_position() - STACK_SIZE / 2, report }));
            CappedAllocator::set_cap_with_exit(memory, || stop(Stop::OutOfMemory));
            let result = job(state);
            CappedAllocator::set_cap(usize::MAX);
            LEASH.set(None);
            _ = done.send(Ok(result));
        };
        jobs.send(Box::new(leashed)).map_err(|_| Stop::Broke)?;
        let result = loop {
            match outcome.recv_timeout(WATCH_INTERVAL) {
                Ok(result) => break result?,
                Err(RecvTimeoutError::Disconnected) => return Err(Stop::Broke),
                Err(RecvTimeoutError::Timeout) => {
                    watch().inspect_err(|_| is_abandoned.store(true, Ordering::Relaxed)).map_err(Stop::Abandoned)?;
                }
            }
        };
        self.jobs = Some(jobs);
        Ok(result)
    }
}

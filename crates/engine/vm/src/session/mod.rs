//! A session: an interpreter with its own heap, as hosts drive it.
#![allow(unsafe_code)]

mod hosting;
mod inspect;
mod packages;
mod persist;
mod run;
mod saved_limits;
mod workspace;
mod write_back;

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use montane_types::{Call, CallId, Host, Request, ResourceTracker, SessionConfig};
#[cfg(debug_assertions)]
pub(crate) use persist::Saved;
pub use run::FeedState;
pub use write_back::{HELD_WRITE, HeldWrite};

use crate::heap::{Heap, heap};
use crate::interp::Pause;
use crate::vm::{Roots, Vm};

/// Globals that last across feeds, and the feed that is paused, if one is. It can move between threads.
pub struct Session {
    vm: ManuallyDrop<Box<Vm>>,
    heap: OwnedHeap,
    /// What the tracker of a loaded dump had saved, until a tracker is set.
    tracker_state: Option<Vec<u8>>,
}

// SAFETY: a session's counts and cells are only touched through `&mut Session`. No public method takes or gives a value,
// `enter` lets out only what is `Send`, and nothing that lies in a heap is `Send` or `Sync`, so neither a static nor
// another thread can hold it. That leaves a module's own thread-locals: see "Values stay in their session" in the prelude.
unsafe impl Send for Session {}

/// A heap that stays in place, and is aliased by the thread-local while it is entered.
struct OwnedHeap(NonNull<Heap>);

impl OwnedHeap {
    fn new() -> Self {
        Self(NonNull::from(Box::leak(Box::new(Heap::new()))))
    }

    fn enter<R>(&self, action: impl FnOnce() -> R) -> R {
        // SAFETY: the heap lives, in place, until `self` is dropped.
        let _entered = unsafe { self.0.as_ref().enter() };
        action()
    }
}

impl Drop for OwnedHeap {
    fn drop(&mut self) {
        // A heap that something still points into is leaked.
        if self.enter(|| heap().free_all()) {
            // SAFETY: `new` made it of a box, and no object is left in it.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}

impl Session {
    /// An idle session with no globals.
    pub fn new(config: SessionConfig) -> Self {
        let heap = OwnedHeap::new();
        let vm = heap.enter(|| {
            let roots =
                Roots::new(config.limits.first_recursion_limit()).expect("an empty heap has room for two modules");
            let mut vm = Box::new(Vm::new(config, roots));
            vm.open_workspace();
            vm
        });
        Self { vm: ManuallyDrop::new(vm), heap, tracker_state: None }
    }

    /// Runs `action`, which must run no Python code, on the interpreter.
    pub(crate) fn enter<R: Send>(&mut self, action: impl FnOnce(&mut Vm) -> R) -> R {
        self.heap.enter(|| {
            self.vm.reset_stack_floor();
            action(&mut self.vm)
        })
    }

    /// Runs one turn.
    fn enter_with<R: Send>(&mut self, host: &mut dyn Host, action: impl FnOnce(&mut Vm) -> R) -> R {
        // SAFETY: the pointer is taken away again before the borrow ends; after a panic nothing runs.
        let host = unsafe { std::mem::transmute::<NonNull<dyn Host + '_>, NonNull<dyn Host>>(NonNull::from(host)) };
        self.enter(|vm| {
            vm.host = Some(host);
            let result = action(vm);
            vm.host = None;
            result
        })
    }

    /// After a load, the name is that of the dump and the limits are the stricter ones.
    pub fn config(&self) -> &SessionConfig {
        &self.vm.config
    }

    /// Each later turn ends with `Progress::Preempted` after this many steps.
    pub fn set_slice_steps(&mut self, steps: Option<u64>) {
        self.vm.config.slice_steps = steps;
    }

    /// The steps that the paused feed has taken so far, or that the last feed took.
    pub fn feed_steps(&self) -> u64 {
        self.vm.budget.spent.steps
    }

    /// Whether no feed is paused.
    pub fn is_idle(&self) -> bool {
        self.vm.pause.is_none()
    }

    /// What the paused feed waits for. `None` if the session is idle or was preempted.
    pub fn pending_request(&self) -> Option<&Request> {
        match &self.vm.pause {
            Some(Pause::Host(request)) => Some(request),
            _ => None,
        }
    }

    /// The calls that were answered with a future and are not settled yet.
    pub fn pending_calls(&mut self) -> Vec<(CallId, Call)> {
        self.enter(|vm| crate::tasks::pending_calls(vm))
    }

    /// Adds a limit of the host's own. In a loaded session, it takes over the state that its forerunner saved.
    pub fn set_tracker(&mut self, mut tracker: Box<dyn ResourceTracker>) -> Result<(), montane_types::MontyException> {
        self.tracker_state.iter().try_for_each(|state| tracker.restore(state))?;
        (self.vm.budget.tracker, self.tracker_state) = (Some(tracker), None);
        Ok(())
    }

    /// Without fast paths, every instruction runs in its portable form. This is for testing them against it,
    /// and counts only before any code has run.
    pub fn set_fast_paths(&mut self, enabled: bool) {
        if self.vm.roots.feed.count == 0 {
            self.vm.fast_paths = enabled;
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: the interpreter is not used again.
        self.heap.enter(|| unsafe { ManuallyDrop::drop(&mut self.vm) });
    }
}

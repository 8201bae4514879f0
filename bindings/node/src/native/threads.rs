//! Threads for what waits. Node's own pool has four, and four long feeds would stall the host's file and DNS calls.

use crate::step;
use montane_types::Packed;
use napi::Env;
use napi::bindgen_prelude::{Object, Uint8Array};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// It gives what to do once its thread is free again.
type Job = Box<dyn FnOnce() -> Box<dyn FnOnce()> + Send>;

/// As many threads as there have been jobs at once. They end when the last clone of this is dropped.
#[derive(Clone, Default)]
pub struct Threads(Arc<Idle>);

type Idle = Mutex<Vec<Sender<Job>>>;

fn work(idle: &Weak<Idle>, mut job: Job) -> Option<()> {
    loop {
        let (announce, (sender, jobs)) = (job(), channel());
        if let Some(idle) = idle.upgrade() {
            idle.lock().unwrap_or_else(PoisonError::into_inner).push(sender);
        } else {
            drop(sender);
        }
        announce();
        job = jobs.recv().ok()?;
    }
}

impl Threads {
    /// A promise of the step that `wait` gives.
    pub fn promise<'env>(
        &self,
        env: &'env Env,
        wait: impl FnOnce() -> Packed + Send + 'static,
    ) -> napi::Result<Object<'env>> {
        let (deferred, promise) = env.create_deferred()?;
        let job: Job = Box::new(move || {
            let step = catch_unwind(AssertUnwindSafe(wait));
            let mut step = step.unwrap_or_else(|_| step::crashed("the addon panicked", false, None));
            Box::new(move || deferred.resolve(move |_| Ok(Uint8Array::new(std::mem::take(step.bytes_mut())))))
        });
        let idle = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        match idle {
            // A thread that is listed as idle is alive until its sender is dropped.
            Some(thread) => _ = thread.send(job),
            None => {
                let idle = Arc::downgrade(&self.0);
                std::thread::Builder::new().name("montane".to_owned()).spawn(move || work(&idle, job))?;
            }
        }
        Ok(promise)
    }
}

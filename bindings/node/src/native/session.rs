//! A checkout that never keeps the event loop waiting: what is not over within microseconds goes on, on a thread.

use super::failure;
use super::mount::Mount;
use super::pool::Pool;
use crate::options::Options;
use crate::order::{MALFORMED, Order};
use crate::step;
use montane_pool::{Checkout, CheckoutOptions, DumpKind, Event, Interrupter, MountSpec, Patience, Pauses, PoolError};
use montane_types::{MontyObject, Packed, TypeCheck, TypeCheckFormat, WorkspaceFiles};
use napi::Env;
use napi::bindgen_prelude::{Either3, Object, Uint8Array, Uint8ArraySlice};
use napi_derive::napi;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// How long a thread waits for the worker before it looks whether its feed is still wanted.
const WAIT_SLICE: Duration = Duration::from_millis(50);

const CLOSED: PoolError = PoolError::Misuse("the session is closed");

/// TypeScript gives it one order at a time, so the event loop never waits for its lock.
#[napi]
pub struct Session {
    pool: Pool,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    checkout: Mutex<Option<Checkout>>,
    interrupter: OnceLock<Interrupter>,
    /// Zero if there is no worker.
    pid: AtomicU32,
    /// Nobody wants the feed's outcome, so a worker that does not stop is killed.
    abandoned: AtomicBool,
    closed: AtomicBool,
}

enum Outcome {
    Ready(Packed),
    Waiting(Box<dyn FnOnce(&Shared) -> Packed + Send>),
}

impl Outcome {
    fn waiting(wait: impl FnOnce(&mut Checkout) -> Result<Packed, PoolError> + Send + 'static) -> Self {
        Self::Waiting(Box::new(|shared| shared.with(wait).unwrap_or_else(failure)))
    }
}

fn type_check(Options(options): &Options) -> Option<TypeCheck> {
    let text = |name| options.get(name).and_then(MontyObject::as_str);
    let is_set = |name| options.get(name) == Some(&MontyObject::Bool(true));
    is_set("typeCheck").then(|| TypeCheck {
        stubs: text("typeCheckStubs").map(str::to_owned),
        format: text("typeCheckFormat").and_then(TypeCheckFormat::from_name).unwrap_or_default(),
        color: is_set("typeCheckColor"),
    })
}

fn advance(checkout: &mut Checkout, patience: Patience) -> Result<Option<Packed>, PoolError> {
    Ok(match checkout.next(patience)? {
        Event::Print(stream, text) => Some(step::print(stream, &text)),
        Event::Ask(question) => Some(step::question(&question)),
        Event::Paused(request) => Some(step::paused(request, checkout.script_name())),
        Event::Complete(value) => Some(step::tagged("complete", value)),
        Event::Pending => None,
    })
}

fn dump(checkout: &mut Checkout, patience: Patience) -> Result<Option<Packed>, PoolError> {
    Ok(checkout.dump_within(patience)?.map(|dump| step::done(&dump[..])))
}

impl Shared {
    fn with<T>(&self, action: impl FnOnce(&mut Checkout) -> Result<T, PoolError>) -> Result<T, PoolError> {
        let mut guard = self.checkout.lock().unwrap_or_else(PoisonError::into_inner);
        let checkout = guard.as_mut().ok_or(CLOSED)?;
        let result = action(checkout);
        self.pid.store(checkout.worker_pid().unwrap_or(0), Relaxed);
        result
    }

    fn open(&self, pool: &montane_pool::Pool, options: CheckoutOptions) -> Packed {
        pool.checkout(options).map_or_else(failure, |checkout| {
            _ = self.interrupter.set(checkout.interrupter());
            self.pid.store(checkout.worker_pid().unwrap_or(0), Relaxed);
            *self.checkout.lock().unwrap_or_else(PoisonError::into_inner) = Some(checkout);
            step::done(None::<Duration>)
        })
    }

    fn poll(checkout: &mut Checkout, attempt: Attempt) -> Result<Outcome, PoolError> {
        let wait =
            move |shared: &Shared| shared.with(|checkout| shared.wait(checkout, attempt)).unwrap_or_else(failure);
        Ok(attempt(checkout, Patience::Brief)?.map_or_else(|| Outcome::Waiting(Box::new(wait)), Outcome::Ready))
    }

    fn wait(&self, checkout: &mut Checkout, attempt: Attempt) -> Result<Packed, PoolError> {
        while !self.closed.load(Relaxed) {
            if let Some(step) = attempt(checkout, Patience::Until(Instant::now() + WAIT_SLICE))? {
                return Ok(step);
            }
            if self.abandoned.load(Relaxed) {
                checkout.abandon();
                return Err(PoolError::Misuse("the feed was abandoned"));
            }
        }
        Err(CLOSED)
    }
}

/// Gives `None` if the patience runs out.
type Attempt = fn(&mut Checkout, Patience) -> Result<Option<Packed>, PoolError>;

#[napi]
impl Session {
    #[napi(constructor)]
    pub fn new(pool: &Pool) -> Self {
        Self { pool: pool.clone(), shared: Arc::default() }
    }

    fn open(&self, options: &Options) -> Result<Outcome, PoolError> {
        let pool = self.pool.started().ok_or(PoolError::Misuse("the pool is not open"))?.clone();
        let session = options.session().map_err(PoolError::Configuration)?;
        let options = CheckoutOptions {
            session,
            print_flush_interval: options.print_flush_interval(),
            type_check: type_check(options),
        };
        Ok(match pool.has_idle_worker() {
            true => Outcome::Ready(self.shared.open(&pool, options)),
            false => Outcome::Waiting(Box::new(move |shared| shared.open(&pool, options))),
        })
    }

    fn advance_after(&self, first: impl FnOnce(&mut Checkout) -> Result<(), PoolError>) -> Result<Outcome, PoolError> {
        self.shared.with(|checkout| first(checkout).and_then(|()| Shared::poll(checkout, advance)))
    }

    fn carry_out(&self, order: Order, mounts: Vec<MountSpec>) -> Result<Outcome, PoolError> {
        if matches!(order, Order::Start { .. } | Order::Dump) {
            self.shared.abandoned.store(false, Relaxed);
        }
        match order {
            Order::Open(options) => self.open(&options),
            Order::Start { feed, shown, answerers } => {
                let pauses = if shown { Pauses::Shown } else { Pauses::Automatic };
                self.advance_after(|checkout| {
                    checkout.set_answerers(answerers);
                    checkout.start(feed, mounts, pauses)
                })
            }
            Order::Next => self.advance_after(|_| Ok(())),
            Order::Reply(answer) => self.advance_after(|checkout| checkout.reply(answer)),
            Order::Resume(answer) => self.advance_after(|checkout| checkout.resume(answer)),
            Order::ResumeAuto => self.advance_after(Checkout::resume_auto),
            Order::PauseAgain => self.shared.with(Checkout::pause_again).map(|()| Outcome::Ready(step::done(true))),
            Order::Dump => self.shared.with(|checkout| Shared::poll(checkout, dump)),
            Order::Load { dump, paused, answerers } => {
                let kind = if paused { DumpKind::Paused } else { DumpKind::Idle };
                Ok(Outcome::waiting(move |checkout| {
                    checkout.set_answerers(answerers);
                    checkout.load(&dump, kind, mounts).map(|()| step::done(true))
                }))
            }
            Order::Variables => Ok(Outcome::waiting(|checkout| checkout.variables().map(step::done))),
            Order::Files(request) => Ok(Outcome::waiting(|checkout| checkout.ask_workspace(request).map(step::done))),
            Order::TakeChangedFiles => Ok(Outcome::waiting(|checkout| checkout.take_changed().map(step::done))),
            Order::PendingCalls => Ok(Outcome::waiting(|checkout| checkout.pending_calls().map(step::done))),
        }
    }

    /// Carries out the order in the first `size` bytes of `buffer`. A step that is ready and fits takes the order's
    /// place, and its size is returned: allocating an array for it would cost as much as the worker's turn.
    #[napi(catch_unwind)]
    pub fn send<'env>(
        &self,
        env: &'env Env,
        mut buffer: Uint8ArraySlice<'_>,
        size: u32,
        mounts: Option<Vec<&Mount>>,
    ) -> napi::Result<Either3<u32, Uint8Array, Object<'env>>> {
        #[expect(unsafe_code)]
        // SAFETY: the array is not shared with another thread, and no JavaScript runs during this call.
        let buffer = unsafe { buffer.as_mut() };
        let mounts = mounts.into_iter().flatten().map(|mount| mount.spec().cloned()).collect::<Result<_, _>>()?;
        let order = buffer.get(..size as usize).and_then(|order| Order::parse(order.to_vec()));
        let outcome = order.ok_or(PoolError::Misuse(MALFORMED)).and_then(|order| self.carry_out(order, mounts));
        Ok(match outcome.unwrap_or_else(|error| Outcome::Ready(failure(error))) {
            Outcome::Ready(mut step) => match buffer.get_mut(..step.as_bytes().len()) {
                Some(room) => {
                    room.copy_from_slice(step.as_bytes());
                    Either3::A(room.len() as u32)
                }
                None => Either3::B(Uint8Array::new(std::mem::take(step.bytes_mut()))),
            },
            Outcome::Waiting(wait) => {
                let shared = self.shared.clone();
                Either3::C(self.pool.threads().promise(env, move || wait(&shared))?)
            }
        })
    }

    #[napi(getter)]
    pub fn worker_pid(&self) -> Option<u32> {
        Some(self.shared.pid.load(Relaxed)).filter(|&pid| pid != 0)
    }

    #[napi]
    pub fn interrupt(&self, abandon: bool) {
        self.shared.abandoned.fetch_or(abandon, Relaxed);
        if let Some(interrupter) = self.shared.interrupter.get() {
            interrupter.interrupt();
        }
    }

    #[napi]
    pub fn close<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        let shared = self.shared.clone();
        shared.closed.store(true, Relaxed);
        self.pool.threads().promise(env, move || {
            let was_open = shared.checkout.lock().unwrap_or_else(PoisonError::into_inner).take().is_some();
            shared.pid.store(0, Relaxed);
            step::done(was_open)
        })
    }
}

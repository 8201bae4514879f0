//! The set of workers, and the wait for a free one.

use crate::checkout::Connection;
use crate::process::Worker;
use crate::remote::RemoteWorker;
use crate::{Checkout, DumpKey, ExecutionClock, PoolError};
use montane_driver::protocol::{Open, VERSION};
use montane_types::{SessionConfig, TypeCheck};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct PoolConfig {
    /// The `montane` executable.
    pub binary_path: PathBuf,
    /// Workers to start with the pool. The others start when they are needed.
    pub min_processes: usize,
    pub max_processes: usize,
    /// How long a checkout waits for a free worker.
    pub checkout_timeout: Option<Duration>,
    /// A worker that takes longer than this over one turn or request is killed.
    pub request_timeout: Option<Duration>,
    pub execution_clock: ExecutionClock,
    pub max_checkouts_per_worker: Option<u64>,
    /// A worker that overruns a duration limit by this much is killed; with `None` it is left to stop itself.
    pub feed_duration_limit_grace: Option<Duration>,
    pub turn_duration_limit_grace: Option<Duration>,
    pub dump_key: DumpKey,
}

impl PoolConfig {
    pub fn new(binary_path: impl Into<PathBuf>) -> Self {
        Self {
            binary_path: binary_path.into(),
            min_processes: 1,
            max_processes: std::thread::available_parallelism().map_or(1, usize::from),
            checkout_timeout: None,
            request_timeout: None,
            execution_clock: ExecutionClock::Wall,
            max_checkouts_per_worker: Some(1000),
            feed_duration_limit_grace: Some(Duration::from_secs(1)),
            turn_duration_limit_grace: Some(Duration::from_secs(1)),
            dump_key: DumpKey::default(),
        }
    }

    pub(crate) fn open(&self, options: &CheckoutOptions) -> Box<Open> {
        Box::new(Open {
            version: VERSION.to_owned(),
            config: options.session.clone(),
            clock: self.execution_clock,
            print_flush_interval: options.print_flush_interval,
            type_check: options.type_check.clone(),
        })
    }

    fn contradiction(&self) -> Option<&'static str> {
        let cpu_clock = self.execution_clock == ExecutionClock::Cpu;
        let checks = [
            (self.max_processes == 0, "max_processes must be at least 1"),
            (self.min_processes > self.max_processes, "min_processes and pre_warm cannot exceed max_processes"),
            (self.max_checkouts_per_worker == Some(0), "max_checkouts_per_worker must be at least 1"),
            (cpu_clock && !cfg!(target_os = "linux"), "the 'cpu' execution_clock needs Linux"),
            (cpu_clock && self.request_timeout.is_none(), "the 'cpu' execution_clock needs a request_timeout"),
        ];
        checks.into_iter().find_map(|(failed, reason)| failed.then_some(reason))
    }
}

#[derive(Clone, Debug)]
pub struct CheckoutOptions {
    pub session: SessionConfig,
    /// How long output may wait in the worker; zero sends each line.
    pub print_flush_interval: Duration,
    /// Checks each feed before it runs. The worker must have been built with the feature `typecheck`.
    pub type_check: Option<TypeCheck>,
}

impl Default for CheckoutOptions {
    fn default() -> Self {
        Self { session: SessionConfig::default(), print_flush_interval: Duration::from_millis(5), type_check: None }
    }
}

/// Worker processes, each lent to one session at a time. Clones share the workers.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    config: PoolConfig,
    /// A forked child inherits the pipes, and must leave them to its parent.
    owner: u32,
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    /// The most recently used is last, and is used first.
    idle: Vec<Worker>,
    lent: usize,
    closed: bool,
}

/// The right to one worker, given back on drop.
pub(crate) struct Lease {
    pool: Pool,
    /// A clean worker to give back with it.
    pub worker: Option<Worker>,
}

impl Lease {
    pub fn config(&self) -> &PoolConfig {
        &self.pool.0.config
    }

    /// The idle worker that came with the lease, or a new one.
    pub fn take_worker(&mut self) -> Result<Worker, PoolError> {
        let mut idle = self.worker.take();
        let mut worker = idle.take_if(|worker| worker.is_healthy()).map_or_else(|| spawn(self.config()), Ok)?;
        worker.checkouts += 1;
        Ok(worker)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let worn = |worker: &Worker| self.pool.0.config.max_checkouts_per_worker.is_some_and(|n| worker.checkouts >= n);
        self.worker.take_if(|worker| worn(worker));
        let mut state = self.pool.state();
        if !state.closed {
            state.idle.extend(self.worker.take());
        }
        state.lent -= 1;
        self.pool.0.freed.notify_one();
    }
}

impl Pool {
    pub fn new(config: PoolConfig) -> Result<Self, PoolError> {
        if let Some(reason) = config.contradiction() {
            return Err(PoolError::Configuration(reason.to_owned()));
        }
        let idle = (0..config.min_processes).map(|_| spawn(&config)).collect::<Result<_, _>>()?;
        let state = Mutex::new(State { idle, lent: 0, closed: false });
        Ok(Self(Arc::new(Shared { config, owner: std::process::id(), state, freed: Condvar::new() })))
    }

    pub fn config(&self) -> &PoolConfig {
        &self.0.config
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a checkout can do without starting a process.
    pub fn has_idle_worker(&self) -> bool {
        !self.state().idle.is_empty()
    }

    /// Starts a session, waiting up to the checkout timeout for a free worker.
    pub fn checkout(&self, options: CheckoutOptions) -> Result<Checkout, PoolError> {
        self.checkout_within(options, self.0.config.checkout_timeout.unwrap_or(Duration::MAX))
    }

    pub fn checkout_within(&self, options: CheckoutOptions, timeout: Duration) -> Result<Checkout, PoolError> {
        let connection = Connection::local(self.lease(timeout)?, &options)?;
        Ok(Checkout::new(connection, options))
    }

    /// As [`checkout`](Self::checkout), in a worker on another machine, which `dial` opens the session in.
    pub fn checkout_remote(
        &self,
        mut options: CheckoutOptions,
        dial: impl FnOnce(Box<Open>) -> Result<RemoteWorker, PoolError>,
    ) -> Result<Checkout, PoolError> {
        let lease = self.lease(self.0.config.checkout_timeout.unwrap_or(Duration::MAX))?;
        let worker = dial(self.0.config.open(&options))?;
        options.session.limits = options.session.limits.stricter(worker.limits);
        Ok(Checkout::new(Connection::remote(lease, worker), options))
    }

    pub(crate) fn lease(&self, timeout: Duration) -> Result<Lease, PoolError> {
        let Shared { config, owner, freed, .. } = &*self.0;
        if *owner != std::process::id() {
            return Err(PoolError::Misuse("a pool cannot be used after a fork: make a new one in this process"));
        }
        let must_wait = |state: &mut State| !state.closed && state.lent >= config.max_processes;
        let (mut state, wait) =
            freed.wait_timeout_while(self.state(), timeout, must_wait).unwrap_or_else(PoisonError::into_inner);
        if state.closed {
            return Err(PoolError::Misuse("the pool is closed"));
        }
        if wait.timed_out() {
            return Err(PoolError::Exhausted);
        }
        state.lent += 1;
        Ok(Lease { pool: self.clone(), worker: state.idle.pop() })
    }

    /// Ends the idle workers and refuses new checkouts. A worker in use ends when its session does.
    pub fn close(&self) {
        let mut state = self.state();
        state.closed = true;
        let idle = std::mem::take(&mut state.idle);
        drop(state);
        self.0.freed.notify_all();
        drop(idle);
    }
}

fn spawn(config: &PoolConfig) -> Result<Worker, PoolError> {
    Worker::spawn(&config.binary_path).map_err(|error| {
        PoolError::Configuration(format!("cannot start the worker {}: {error}", config.binary_path.display()))
    })
}

//! The set of workers, and the wait for a free one.

use crate::checkout::Connection;
use crate::idle::IdleWorkers;
use crate::interrupt::Line;
use crate::os::Origin;
use crate::process::{Launcher, Worker};
use crate::remote::RemoteWorker;
use crate::{Checkout, DumpKey, ExecutionClock, PoolError};
use montane_driver::protocol::{Open, VERSION};
use montane_types::{SessionConfig, TypeCheck};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::Thread;
use std::time::Duration;

const CANNOT_LOCK_DOWN: &str = "this system does not let workers lock themselves down with seccomp. To run without that \
    layer, pass lock_down=False (lockDown: false in TypeScript, --no-lock-down on the command line)";

#[derive(Clone, Debug)]
pub struct PoolConfig {
    /// The `montane` executable.
    pub binary_path: PathBuf,
    /// Workers to start with the pool, and to keep. The others start when they are needed.
    pub min_processes: usize,
    /// The most sessions at once. A session spends most of its life waiting, so this is not the number of processors.
    pub max_processes: usize,
    /// How long a worker beyond `min_processes` is kept without a session.
    pub idle_timeout: Option<Duration>,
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
    /// The bundles that sessions import from, in which `standard` stands for the standard set. With `None`, that set if
    /// it is installed beside the executable.
    pub packages: Option<Vec<PathBuf>>,
    /// Modules that each worker imports for its next session while it is idle.
    pub preload: Vec<String>,
    /// Whether workers confine themselves with seccomp and Landlock, on Linux. Where they cannot, the pool does not open.
    pub lock_down: bool,
}

impl PoolConfig {
    pub fn new(binary_path: impl Into<PathBuf>) -> Self {
        Self {
            binary_path: binary_path.into(),
            min_processes: 1,
            max_processes: std::thread::available_parallelism().map_or(1, usize::from).max(64),
            idle_timeout: Some(Duration::from_secs(10)),
            checkout_timeout: Some(Duration::from_secs(30)),
            request_timeout: None,
            execution_clock: ExecutionClock::Wall,
            max_checkouts_per_worker: Some(1000),
            feed_duration_limit_grace: Some(Duration::from_secs(1)),
            turn_duration_limit_grace: Some(Duration::from_secs(1)),
            dump_key: DumpKey::default(),
            packages: None,
            preload: Vec::new(),
            lock_down: true,
        }
    }

    /// The modules and packages that sessions can import from the bundles, in order. It starts no worker.
    pub fn package_names(&self) -> Result<Vec<String>, PoolError> {
        let executable = self.binary_path.canonicalize().unwrap_or_default();
        let packages = montane_bundle::Packages::open_for(&executable, self.packages.as_deref());
        packages.and_then(|packages| packages.names()).map_err(|error| PoolError::Configuration(error.0))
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
            (self.lock_down && crate::os::forbids_seccomp(), CANNOT_LOCK_DOWN),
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
    origin: Origin,
    launcher: Launcher,
    /// Set only while `state` is locked.
    closed: AtomicBool,
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    idle: IdleWorkers,
    lent: usize,
    /// The way to every worker, for closing the pool.
    lines: Vec<Weak<Line>>,
    /// The thread that ends idle workers, while there are some to spare.
    retirer: Option<Thread>,
}

impl State {
    /// How long until the next worker is to be retired.
    fn time_to_retire(&self, config: &PoolConfig) -> Option<Duration> {
        let has_spare = self.idle.len() + self.lent > config.min_processes;
        self.idle.time_to_retire(config.idle_timeout.filter(|_| has_spare)?)
    }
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

    /// This process is a forked child of the pool's.
    pub fn is_inherited(&self) -> bool {
        !self.pool.0.origin.is_here()
    }

    /// The pool has been closed.
    pub fn is_revoked(&self) -> bool {
        self.pool.is_closed()
    }

    pub fn enrol(&self, line: &Arc<Line>) {
        self.pool.enrol(line);
    }

    pub fn note_crash(&self) {
        self.pool.0.launcher.reset();
    }

    /// The idle worker that came with the lease, or a new one.
    pub fn take_worker(&mut self) -> Result<Worker, PoolError> {
        let mut idle = self.worker.take();
        let mut worker = idle.take_if(|worker| worker.is_healthy()).map_or_else(|| self.pool.spawn(), Ok)?;
        worker.checkouts += 1;
        Ok(worker)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.is_inherited() {
            return;
        }
        let Shared { config, freed, .. } = &*self.pool.0;
        self.worker.take_if(|worker| config.max_checkouts_per_worker.is_some_and(|most| worker.checkouts >= most));
        let mut state = self.pool.state();
        if let Some(worker) = self.worker.take_if(|_| !self.pool.is_closed()) {
            state.idle.push(worker);
        }
        state.lent -= 1;
        if state.retirer.is_none() && state.time_to_retire(config).is_some() {
            let pool = Arc::downgrade(&self.pool.0);
            let retirer = std::thread::Builder::new().name("montane-retirer".to_owned()).spawn(move || retire(&pool));
            state.retirer = retirer.ok().map(|it| it.thread().clone());
        }
        freed.notify_one();
    }
}

fn retire(pool: &Weak<Shared>) {
    while let Some(wait) = pool.upgrade().and_then(|shared| Pool(shared).retire_one()) {
        std::thread::park_timeout(wait);
    }
}

impl Pool {
    pub fn new(config: PoolConfig) -> Result<Self, PoolError> {
        if let Some(reason) = config.contradiction() {
            return Err(PoolError::Configuration(reason.to_owned()));
        }
        let ((closed, state, freed), launcher) = (Default::default(), Launcher::new(&config)?);
        let pool = Self(Arc::new(Shared { config, origin: Origin::here(), launcher, closed, state, freed }));
        for worker in pool.0.launcher.launch_first(pool.0.config.min_processes)? {
            pool.enrol(&worker.line);
            pool.state().idle.push(worker);
        }
        Ok(pool)
    }

    /// Starts the worker of a lease.
    fn spawn(&self) -> Result<Worker, PoolError> {
        let state = self.state();
        let total = state.idle.len() + state.lent;
        drop(state);
        self.0.launcher.launch(total).inspect(|worker| self.enrol(&worker.line))
    }

    fn enrol(&self, line: &Arc<Line>) {
        let lines = &mut self.state().lines;
        if lines.len() == lines.capacity() {
            lines.retain(|line| line.strong_count() > 0);
            lines.reserve(lines.len());
        }
        lines.push(Arc::downgrade(line));
    }

    /// Ends a worker if one is due, and tells how long to wait before the next call, if there is to be one.
    fn retire_one(&self) -> Option<Duration> {
        let mut state = self.state();
        let wait = state.time_to_retire(&self.0.config);
        let due = (wait == Some(Duration::ZERO)).then(|| state.idle.take_oldest());
        state.retirer.take_if(|_| wait.is_none());
        drop(state);
        due.inspect(|_| self.0.launcher.reset());
        wait
    }

    fn is_closed(&self) -> bool {
        self.0.closed.load(SeqCst)
    }

    pub fn config(&self) -> &PoolConfig {
        &self.0.config
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a checkout can do without starting a process.
    pub fn has_idle_worker(&self) -> bool {
        self.0.origin.is_here() && self.state().idle.len() > 0
    }

    /// Starts a session, waiting up to the checkout timeout for a free worker.
    pub fn checkout(&self, options: CheckoutOptions) -> Result<Checkout, PoolError> {
        self.checkout_within(options, self.0.config.checkout_timeout.unwrap_or(Duration::MAX))
    }

    pub fn checkout_within(&self, options: CheckoutOptions, timeout: Duration) -> Result<Checkout, PoolError> {
        options.session.require_fit()?;
        let connection = Connection::local(self.lease(timeout)?, &options)?;
        Ok(Checkout::new(connection, options))
    }

    /// As [`checkout`](Self::checkout), in a worker on another machine, which `dial` opens the session in.
    pub fn checkout_remote(
        &self,
        mut options: CheckoutOptions,
        dial: impl FnOnce(Box<Open>) -> Result<RemoteWorker, PoolError>,
    ) -> Result<Checkout, PoolError> {
        options.session.require_fit()?;
        let lease = self.lease(self.0.config.checkout_timeout.unwrap_or(Duration::MAX))?;
        let worker = dial(self.0.config.open(&options))?;
        options.session.limits = options.session.limits.stricter(worker.limits);
        Ok(Checkout::new(Connection::remote(lease, worker), options))
    }

    pub(crate) fn lease(&self, timeout: Duration) -> Result<Lease, PoolError> {
        let Shared { config, origin, freed, .. } = &*self.0;
        if !origin.is_here() {
            return Err(PoolError::Misuse("a pool cannot be used after a fork: make a new one in this process"));
        }
        let must_wait = |state: &mut State| !self.is_closed() && state.lent >= config.max_processes;
        let (mut state, wait) =
            freed.wait_timeout_while(self.state(), timeout, must_wait).unwrap_or_else(PoisonError::into_inner);
        if self.is_closed() {
            return Err(PoolError::CLOSED);
        }
        if wait.timed_out() {
            return Err(PoolError::Exhausted);
        }
        state.lent += 1;
        Ok(Lease { pool: self.clone(), worker: state.idle.pop() })
    }

    /// Ends every worker. Feeds that are running, waits for a worker and all later calls fail.
    pub fn close(&self) {
        if !self.0.origin.is_here() {
            return;
        }
        let mut state = self.state();
        self.0.closed.store(true, SeqCst);
        let (idle, lines) = (std::mem::take(&mut state.idle), std::mem::take(&mut state.lines));
        state.retirer.iter().for_each(Thread::unpark);
        drop(state);
        self.0.freed.notify_all();
        drop(idle);
        lines.iter().filter_map(Weak::upgrade).for_each(|line| line.cut());
        self.0.launcher.reset();
    }
}

//! How a pool's workers are started.

#[cfg(target_os = "linux")]
use super::template::Template;
use super::{Process, Worker};
use crate::{PoolConfig, PoolError};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) struct Launcher {
    binary: PathBuf,
    arguments: Vec<OsString>,
    preloads: bool,
    /// The options name bundles or modules, which only a worker can vouch for.
    needs_trial: bool,
    #[cfg(target_os = "linux")]
    template: std::sync::Mutex<Option<Template>>,
}

/// Later workers must find the same bundles, wherever the host has moved to.
fn bundle_argument(path: &Path) -> Result<OsString, PoolError> {
    let found = if path.as_os_str() == montane_bundle::standard::WORD {
        Ok(path.to_owned())
    } else {
        std::path::absolute(path)
    };
    found.map(Into::into).map_err(|error| PoolError::Configuration(format!("cannot open the bundle {path:?}: {error}")))
}

impl Launcher {
    pub fn new(config: &PoolConfig) -> Result<Self, PoolError> {
        let mut arguments = vec!["subprocess".into()];
        arguments.extend(config.packages.as_ref().map(|_| "--no-packages".into()));
        for path in config.packages.iter().flatten() {
            arguments.extend(["--packages".into(), bundle_argument(path)?]);
        }
        arguments.extend(config.preload.iter().flat_map(|name| ["--preload".into(), name.into()]));
        arguments.extend((!config.lock_down).then(|| "--no-lock-down".into()));
        let preloads = !config.preload.is_empty();
        Ok(Self {
            binary: config.binary_path.clone(),
            arguments,
            preloads,
            needs_trial: preloads || config.packages.as_ref().is_some_and(|paths| !paths.is_empty()),
            #[cfg(target_os = "linux")]
            template: Default::default(),
        })
    }

    fn start(&self, arguments: &[OsString]) -> Result<Worker, PoolError> {
        let start = |input: io::PipeReader, output: io::PipeWriter| {
            Process::start(&self.binary, arguments, input.into(), output.into())
        };
        Worker::new(self.preloads, start).map_err(|error| {
            PoolError::Configuration(format!("cannot start the worker {}: {error}", self.binary.display()))
        })
    }

    /// Starts a worker for a pool that will then have `total`.
    pub fn launch(&self, total: usize) -> Result<Worker, PoolError> {
        self.fork(total).map_or_else(|| self.start(&self.arguments), Ok)
    }

    /// The workers of a new pool, once they are ready. A bundle or a module that they cannot use is an error here.
    pub fn launch_first(&self, count: usize) -> Result<Vec<Worker>, PoolError> {
        let mut workers = Vec::new();
        if self.needs_trial {
            workers.push_mut(self.start(&[&self.arguments[..], &["trial".into()]].concat())?).preparations = 1;
        }
        while workers.len() < count {
            workers.push(self.launch(workers.len() + 1)?);
        }
        workers.iter_mut().try_for_each(Worker::wait_until_ready).map_err(PoolError::Configuration)?;
        workers.truncate(count);
        Ok(workers)
    }
}

#[cfg(target_os = "linux")]
impl Launcher {
    /// A lone worker has nobody to share with, and starts sooner without a template.
    const FEW: usize = 1;

    fn template(&self) -> std::sync::MutexGuard<'_, Option<Template>> {
        self.template.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Also `None` if the template has been killed, or is no child of the host because the binary is a wrapper.
    fn fork(&self, total: usize) -> Option<Worker> {
        let mut kept = (total > Self::FEW).then(|| self.template())?;
        let mut template = kept.take().or_else(|| Template::start(&self.binary, &self.arguments).ok())?;
        let worker = Worker::new(self.preloads, |input, output| template.fork(input, output)).ok()?;
        *kept = Some(template).filter(|template| !template.is_spent());
        Some(worker)
    }

    /// Later workers will have addresses that no earlier one had.
    pub fn reset(&self) {
        self.template().take();
    }
}

#[cfg(not(target_os = "linux"))]
impl Launcher {
    fn fork(&self, _total: usize) -> Option<Worker> {
        None
    }

    pub fn reset(&self) {}
}

//! How a pool's workers are started.

#[cfg(target_os = "linux")]
use super::template::Template;
use super::{Process, Worker};
use std::io;
use std::path::Path;

#[derive(Default)]
pub(crate) struct Launcher {
    #[cfg(target_os = "linux")]
    template: std::sync::Mutex<Option<Template>>,
}

fn start(binary: &Path) -> io::Result<Worker> {
    Worker::new(|input, output| Process::start(binary, &["subprocess"], input.into(), output.into()))
}

#[cfg(target_os = "linux")]
impl Launcher {
    /// So few workers save less memory than a template takes.
    const FEW: usize = 3;

    fn template(&self) -> std::sync::MutexGuard<'_, Option<Template>> {
        self.template.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn fork(&self, binary: &Path) -> io::Result<Worker> {
        let mut kept = self.template();
        let mut template = kept.take().map_or_else(|| Template::start(binary), Ok)?;
        let worker = Worker::new(|input, output| template.fork(input, output))?;
        *kept = Some(template).filter(|template| !template.is_spent());
        Ok(worker)
    }

    /// Starts a worker for a pool that will then have `total`.
    pub fn launch(&self, binary: &Path, total: usize) -> io::Result<Worker> {
        // A template can be killed like any process, and is no child of the host if `binary` is a wrapper.
        if total > Self::FEW { self.fork(binary).or_else(|_| start(binary)) } else { start(binary) }
    }

    /// Later workers will have addresses that no earlier one had.
    pub fn reset(&self) {
        self.template().take();
    }
}

#[cfg(not(target_os = "linux"))]
impl Launcher {
    pub fn launch(&self, binary: &Path, _total: usize) -> io::Result<Worker> {
        start(binary)
    }

    pub fn reset(&self) {}
}

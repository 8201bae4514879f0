//! The files of one wheel.

use crate::format::{FileEntry, WheelEntry};
use crate::{Bundle, BundleError, Module, WheelId};
use bytes::Bytes;
use std::sync::{Arc, OnceLock};

/// Fills a cache. A failure is not kept, since that of a network may pass.
pub fn cached<T>(cache: &OnceLock<T>, make: impl FnOnce() -> Result<T, BundleError>) -> Result<&T, BundleError> {
    cache.get().map_or_else(|| make().map(|made| cache.get_or_init(|| made)), Ok)
}

/// Where a file came from.
pub struct Origin {
    pub bundle: Bundle,
    pub wheel: WheelId,
}

/// A file of a package.
pub struct File {
    origin: Arc<Origin>,
    entry: FileEntry,
    data: OnceLock<Bytes>,
    module: OnceLock<Arc<Module>>,
}

impl File {
    /// Relative to the root of the packages.
    pub fn path(&self) -> &str {
        &self.entry.path
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        self.entry.data.size
    }

    /// The content.
    pub fn data(&self) -> Result<&Bytes, BundleError> {
        cached(&self.data, || self.origin.bundle.read(self.entry.data))
    }

    /// Its code, if it is a Python file that compiles.
    pub fn module(&self) -> Result<Option<&Arc<Module>>, BundleError> {
        let read = |entry| cached(&self.module, || Module::read(&self.origin, self.path(), entry).map(Arc::new));
        self.entry.module.map(read).transpose()
    }
}

pub struct Wheel {
    origin: Arc<Origin>,
    entry: WheelEntry,
    files: OnceLock<Vec<File>>,
}

impl Wheel {
    pub fn new(bundle: &Bundle, entry: WheelEntry) -> Self {
        Self {
            origin: Arc::new(Origin { bundle: bundle.clone(), wheel: entry.id.clone() }),
            entry,
            files: OnceLock::new(),
        }
    }

    pub fn id(&self) -> &WheelId {
        &self.entry.id
    }

    pub fn tops(&self) -> &[String] {
        &self.entry.tops
    }

    /// The files whose paths start with `prefix`, in order.
    pub fn files_from(&self, prefix: &str) -> Result<&[File], BundleError> {
        let file = |entry| File { origin: self.origin.clone(), entry, data: OnceLock::new(), module: OnceLock::new() };
        let read = || Ok(self.origin.bundle.decode::<Vec<_>>(self.entry.files)?.into_iter().map(file).collect());
        let files = cached(&self.files, read)?;
        let rest = &files[files.partition_point(|file| file.path() < prefix)..];
        Ok(&rest[..rest.partition_point(|file| file.path().starts_with(prefix))])
    }

    pub fn file(&self, path: &str) -> Result<Option<&File>, BundleError> {
        Ok(self.files_from(path)?.first().filter(|file| file.path() == path))
    }
}

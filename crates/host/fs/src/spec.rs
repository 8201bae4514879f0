//! What a host grants: an open directory, where it appears, and what may be done to it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use cap_std::fs::Dir;
use montane_types::collapse_path;

use crate::host_dir::HostDir;
use crate::mount::{Backing, Mount};
use crate::overlay::{Changes, Overlay};
use crate::{MountError, MountTable};

pub const DEFAULT_MEMORY_USAGE_LIMIT: u64 = 50_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MountMode {
    ReadOnly,
    /// Writes reach the host.
    ReadWrite,
    /// Writes stay in memory until the feed ends.
    #[default]
    Overlay,
}

impl MountMode {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::ReadWrite => "read-write",
            Self::Overlay => "overlay",
        }
    }
}

impl FromStr for MountMode {
    type Err = MountError;

    fn from_str(name: &str) -> Result<Self, MountError> {
        let modes = [Self::ReadOnly, Self::ReadWrite, Self::Overlay];
        modes.into_iter().find(|mode| mode.as_str() == name).ok_or_else(|| MountError::UnknownMode(name.to_owned()))
    }
}

/// A host directory, held open until the last clone is dropped. Any number of feeds can use it at once.
#[derive(Clone, Debug)]
pub struct MountSpec {
    directory: Arc<Dir>,
    host_path: Arc<Path>,
    virtual_path: Arc<str>,
    mode: MountMode,
    /// The bytes that one feed may write. It also bounds how many files the feed may add.
    pub write_bytes_limit: Option<u64>,
    /// The bytes that the overlay and one reply may take together.
    pub memory_usage_limit: u64,
}

impl MountSpec {
    pub fn new(host_path: impl AsRef<Path>, virtual_path: &str, mode: MountMode) -> Result<Self, MountError> {
        if !virtual_path.starts_with('/') || virtual_path.contains('\0') {
            return Err(MountError::RelativeVirtualPath(virtual_path.to_owned()));
        }
        let failed = |source| MountError::HostPath { path: PathBuf::from(host_path.as_ref()), source };
        let canonical = host_path.as_ref().canonicalize().map_err(failed)?;
        let directory = Dir::open_ambient_dir(&canonical, cap_std::ambient_authority()).map_err(failed)?;
        Ok(Self {
            directory: Arc::new(directory),
            host_path: canonical.into(),
            virtual_path: String::from_utf8_lossy(&collapse_path(virtual_path.as_bytes())).into(),
            mode,
            write_bytes_limit: None,
            memory_usage_limit: DEFAULT_MEMORY_USAGE_LIMIT,
        })
    }

    /// The canonical path that the directory had when it was opened.
    pub fn host_path(&self) -> &Path {
        &self.host_path
    }

    pub fn virtual_path(&self) -> &str {
        &self.virtual_path
    }

    pub fn mode(&self) -> MountMode {
        self.mode
    }

    fn mount(&self, device: u64) -> Mount {
        let host = Box::new(HostDir(self.directory.clone()));
        let backing = match self.mode {
            MountMode::ReadOnly => Backing::ReadOnly(host),
            MountMode::ReadWrite => Backing::ReadWrite(host),
            MountMode::Overlay => Backing::Overlay(Overlay::new(Some(host), Changes::default())),
        };
        let mut mount = Mount::new(&self.virtual_path, backing);
        (mount.device, mount.write_bytes_limit, mount.memory_usage_limit) =
            (device, self.write_bytes_limit, self.memory_usage_limit);
        mount
    }
}

impl MountTable {
    /// Fails if two mounts share a virtual path, or if one's host directory holds another's, which would let a
    /// program get round the stricter mode of the two.
    pub fn new(specs: Vec<MountSpec>) -> Result<Self, MountError> {
        for (index, spec) in specs.iter().enumerate() {
            for earlier in &specs[..index] {
                if earlier.virtual_path() == spec.virtual_path() {
                    return Err(MountError::RepeatedVirtualPath(spec.virtual_path().to_owned()));
                }
                if earlier.host_path().starts_with(spec.host_path())
                    || spec.host_path().starts_with(earlier.host_path())
                {
                    return Err(MountError::Overlap(earlier.virtual_path().to_owned(), spec.virtual_path().to_owned()));
                }
            }
        }
        Ok(Self::of(specs.iter().zip(1..).map(|(spec, device)| spec.mount(device)).collect()))
    }
}

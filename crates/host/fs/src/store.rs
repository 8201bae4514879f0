//! The operations that a host directory and an overlay both provide.

use std::borrow::Cow;
use std::ops::Range;
use std::time::SystemTime;

use montane_text::glob::{Entry, Kind};
use montane_types::Errno;
use serde::{Deserialize, Serialize};

use crate::error::{FsError, FsResult};

pub(crate) const TYPE_MASK: u32 = 0o170_000;
pub(crate) const REGULAR: u32 = 0o100_000;
pub(crate) const DIRECTORY: u32 = 0o040_000;
pub(crate) const SYMLINK: u32 = 0o120_000;
/// Set-id and sticky bits are never a program's to give.
pub(crate) const PERMISSION_MASK: u32 = 0o777;

/// What the host spends on a directory entry, beside the bytes of its name.
pub(crate) const ENTRY_BYTES: u64 = 64;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stat {
    pub mode: u32,
    pub inode: u64,
    pub links: u64,
    pub size: u64,
    pub accessed: f64,
    pub modified: f64,
    pub changed: f64,
}

impl Stat {
    pub fn kind(&self) -> Kind {
        let format = self.mode & TYPE_MASK;
        Kind { is_dir: format == DIRECTORY, is_file: format == REGULAR, is_symlink: format == SYMLINK }
    }
}

pub(crate) fn require_regular(kind: Kind) -> FsResult<()> {
    match kind {
        Kind { is_file: true, .. } => Ok(()),
        Kind { is_dir: true, .. } => Err(Errno::EISDIR.into()),
        _ => Err(Errno::EACCES.into()),
    }
}

pub(crate) fn epoch_seconds(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .map_or_else(|before| -before.duration().as_secs_f64(), |after| after.as_secs_f64())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Links {
    Follow,
    Keep,
}

/// A change to the content of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Write<'a> {
    /// Creates the file if need be.
    Replace(&'a [u8]),
    /// Creates the file if need be.
    Append(&'a [u8]),
    At(u64, &'a [u8]),
    Resize(u64),
    CreateNew {
        permissions: u32,
    },
}

impl Write<'_> {
    pub fn creates(self) -> bool {
        !matches!(self, Self::At(..) | Self::Resize(_))
    }

    /// The size of the file afterwards.
    pub fn new_size(self, size: u64) -> u64 {
        match self {
            Self::Replace(data) => data.len() as u64,
            Self::Append(data) => size.saturating_add(data.len() as u64),
            Self::At(_, []) => size,
            Self::At(offset, data) => size.max(offset.saturating_add(data.len() as u64)),
            Self::Resize(size) => size,
            Self::CreateNew { .. } => 0,
        }
    }
}

/// The memory that one operation may still take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub left: u64,
    pub limit: u64,
}

impl Room {
    pub fn take(&mut self, bytes: u64) -> FsResult<()> {
        self.left = self.left.checked_sub(bytes).ok_or(FsError::MemoryLimit(self.limit))?;
        Ok(())
    }

    pub fn take_entry(&mut self, name: &[u8]) -> FsResult<()> {
        self.take(ENTRY_BYTES + name.len() as u64)
    }
}

/// Paths are collapsed and relative to the mount, whose root is the empty path. A refused change changes nothing.
pub(crate) trait Store: Send {
    fn stat(&self, path: &[u8], links: Links) -> FsResult<Stat>;
    /// The part of `range` that the file has.
    fn read(&self, path: &[u8], range: Range<u64>, room: &mut Room) -> FsResult<Cow<'_, [u8]>>;
    /// Sorted by name.
    fn list(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>>;
    fn read_link(&self, path: &[u8]) -> FsResult<Vec<u8>>;
    /// The path without links, if it exists.
    fn canonical(&self, path: &[u8]) -> Option<Vec<u8>>;

    /// Returns the new size.
    fn write(&mut self, path: &[u8], write: Write<'_>, room: &mut Room) -> FsResult<u64>;
    fn make_directory(&mut self, path: &[u8], room: &mut Room) -> FsResult<()>;
    fn remove_file(&mut self, path: &[u8], room: &mut Room) -> FsResult<()>;
    fn remove_directory(&mut self, path: &[u8], room: &mut Room) -> FsResult<()>;
    fn rename(&mut self, from: &[u8], to: &[u8], room: &mut Room) -> FsResult<()>;
    fn set_permissions(&mut self, path: &[u8], permissions: u32, room: &mut Room) -> FsResult<()>;
    fn set_times(&mut self, path: &[u8], accessed: SystemTime, modified: SystemTime, room: &mut Room) -> FsResult<()>;
}

/// A store of the host's own.
pub(crate) trait HostStore: Store {
    /// As [`Store::list`], with links left unresolved.
    fn list_without_following(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>>;
    /// The total and the free bytes of its disk.
    fn disk_usage(&self) -> FsResult<(u64, u64)>;
}

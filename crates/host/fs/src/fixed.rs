//! A mount of files that never change, and are not on the host's disk: those of the packages.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::time::SystemTime;

use montane_text::glob::{Entry, Kind};
use montane_types::Errno;

use crate::error::{FsError, FsResult};
use crate::mount::{Backing, Mount};
use crate::store::{DIRECTORY, HostStore, Links, REGULAR, Room, Stat, Store, Write};
use crate::table::MountTable;

/// 2001-09-09, since a zip file can hold no date before 1980.
const TIME: f64 = 1e9;

/// A tree without links. Paths are relative to its root, which is the empty path.
pub trait FixedFiles: Send {
    /// The size of a file, or `None` for a directory.
    fn size(&self, path: &str) -> Result<Option<u64>, Errno>;
    /// Asked only of a file.
    fn content(&self, path: &str) -> Result<&[u8], Errno>;
    /// Asked only of a directory: its names in order, each with whether it is a directory too.
    fn names(&self, path: &str) -> Result<Vec<(&str, bool)>, Errno>;
}

impl MountTable {
    /// A table of one read-only mount, whose replies may take `room` bytes.
    pub fn fixed(virtual_path: &str, files: impl FixedFiles + 'static, room: u64) -> Self {
        let mut mount = Mount::new(virtual_path, Backing::ReadOnly(Box::new(Fixed(files))));
        (mount.device, mount.memory_usage_limit) = (u32::MAX.into(), room);
        Self::of(vec![mount])
    }
}

struct Fixed<F>(F);

fn text(path: &[u8]) -> Result<&str, Errno> {
    str::from_utf8(path).map_err(|_| Errno::ENOENT)
}

impl<F: FixedFiles> Store for Fixed<F> {
    fn stat(&self, path: &[u8], _: Links) -> FsResult<Stat> {
        let (size, mut inode) = (self.0.size(text(path)?)?, DefaultHasher::new());
        inode.write(path);
        let (mode, inode) = (if size.is_some() { REGULAR | 0o444 } else { DIRECTORY | 0o555 }, inode.finish() >> 1);
        Ok(Stat { mode, inode, links: 1, size: size.unwrap_or(0), accessed: TIME, modified: TIME, changed: TIME })
    }

    fn read(&self, path: &[u8], range: Range<u64>, room: &mut Room) -> FsResult<Cow<'_, [u8]>> {
        self.0.size(text(path)?)?.ok_or(Errno::EISDIR)?;
        let content = self.0.content(text(path)?)?;
        let [start, end] = [range.start, range.end].map(|at| at.min(content.len() as u64));
        room.take(end - start)?;
        Ok(content[start as usize..end as usize].into())
    }

    fn list(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>> {
        if self.0.size(text(path)?)?.is_some() {
            return Err(Errno::ENOTDIR.into());
        }
        let entry = |(name, is_dir): (&str, bool)| {
            room.take_entry(name.as_bytes())?;
            Ok(Entry { name: name.into(), kind: Kind { is_dir, is_file: !is_dir, is_symlink: false } })
        };
        self.0.names(text(path)?)?.into_iter().map(entry).collect()
    }

    fn read_link(&self, path: &[u8]) -> FsResult<Vec<u8>> {
        self.stat(path, Links::Keep).and(Err(Errno::EINVAL.into()))
    }

    fn canonical(&self, path: &[u8]) -> Option<Vec<u8>> {
        self.stat(path, Links::Keep).ok().map(|_| path.to_vec())
    }

    fn write(&mut self, _: &[u8], _: Write<'_>, _: &mut Room) -> FsResult<u64> {
        Err(FsError::ReadOnly)
    }

    fn make_directory(&mut self, _: &[u8], _: &mut Room) -> FsResult<()> {
        Err(FsError::ReadOnly)
    }

    fn remove_file(&mut self, _: &[u8], _: &mut Room) -> FsResult<()> {
        Err(FsError::ReadOnly)
    }

    fn remove_directory(&mut self, _: &[u8], _: &mut Room) -> FsResult<()> {
        Err(FsError::ReadOnly)
    }

    fn rename(&mut self, _: &[u8], _: &[u8], _: &mut Room) -> FsResult<()> {
        Err(FsError::ReadOnly)
    }

    fn set_permissions(&mut self, _: &[u8], _: u32, _: &mut Room) -> FsResult<()> {
        Err(FsError::ReadOnly)
    }

    fn set_times(&mut self, _: &[u8], _: SystemTime, _: SystemTime, _: &mut Room) -> FsResult<()> {
        Err(FsError::ReadOnly)
    }
}

impl<F: FixedFiles> HostStore for Fixed<F> {
    fn list_without_following(&self, path: &[u8], room: &mut Room) -> FsResult<Vec<Entry>> {
        self.list(path, room)
    }

    fn disk_usage(&self) -> FsResult<(u64, u64)> {
        Ok((0, 0))
    }
}

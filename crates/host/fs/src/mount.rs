//! One mount during one feed: its mode and its limits, over the store that holds the files.

use std::sync::Arc;

use montane_types::Errno;

use crate::error::{FsError, FsResult};
use crate::names::split_name;
use crate::overlay::{Changes, Overlay};
use crate::store::{HostStore, Links, Room, Store, Write, require_regular};

/// What each new directory costs against `write_bytes_limit`.
pub const DIRECTORY_WRITE_BYTES: u64 = 4096;
/// A feed may add this many files, and one more for each [`DIRECTORY_WRITE_BYTES`] of `write_bytes_limit`.
const FREE_FILES: u64 = 16;

#[cfg_attr(not(feature = "directories"), expect(dead_code))]
pub(crate) enum Backing {
    ReadOnly(Box<dyn HostStore>),
    ReadWrite(Box<dyn HostStore>),
    Overlay(Overlay),
}

pub(crate) struct Mount {
    pub virtual_path: Arc<str>,
    /// Its `st_dev`. The workspace's is 0.
    pub device: u64,
    pub write_bytes_limit: Option<u64>,
    pub memory_usage_limit: u64,
    /// Counted against `write_bytes_limit`.
    pub written: u64,
    /// The files made, less those removed since. Counted only under a `write_bytes_limit`.
    pub added_files: u64,
    backing: Backing,
}

impl Mount {
    /// With no limits.
    pub fn new(virtual_path: &str, backing: Backing) -> Self {
        let (virtual_path, memory_usage_limit) = (virtual_path.into(), u64::MAX);
        Self {
            virtual_path,
            device: 0,
            write_bytes_limit: None,
            memory_usage_limit,
            written: 0,
            added_files: 0,
            backing,
        }
    }

    pub fn overlay(&self) -> Option<&Overlay> {
        if let Backing::Overlay(overlay) = &self.backing { Some(overlay) } else { None }
    }

    pub fn overlay_mut(&mut self) -> Option<&mut Overlay> {
        if let Backing::Overlay(overlay) = &mut self.backing { Some(overlay) } else { None }
    }

    pub fn changes(&self) -> Option<&Changes> {
        self.overlay()?.changes()
    }

    pub fn store(&self) -> &dyn Store {
        match &self.backing {
            Backing::ReadOnly(host) | Backing::ReadWrite(host) => &**host,
            Backing::Overlay(overlay) => overlay,
        }
    }

    /// The bytes of memory that its changes take.
    pub fn retained(&self) -> u64 {
        self.overlay().map_or(0, Overlay::retained)
    }

    pub fn room(&self) -> Room {
        Room { left: self.memory_usage_limit.saturating_sub(self.retained()), limit: self.memory_usage_limit }
    }

    /// The total and the free bytes, under its limits.
    pub fn disk_usage(&self) -> FsResult<(u64, u64)> {
        let (total, free) = match &self.backing {
            Backing::ReadOnly(host) | Backing::ReadWrite(host) => host.disk_usage()?,
            Backing::Overlay(_) => (self.memory_usage_limit, self.room().left),
        };
        Ok(self
            .write_bytes_limit
            .map_or((total, free), |limit| (total.min(limit), free.min(limit.saturating_sub(self.written)))))
    }

    fn require_allowance(&self, cost: u64) -> FsResult<()> {
        match self.write_bytes_limit {
            _ if matches!(self.backing, Backing::ReadOnly(_)) => Err(FsError::ReadOnly),
            Some(limit) if self.written.saturating_add(cost) > limit => Err(FsError::WriteLimit(limit)),
            _ => Ok(()),
        }
    }

    /// The only way to a store that can be changed.
    pub fn change<T>(
        &mut self,
        cost: u64,
        apply: impl FnOnce(&mut dyn Store, &mut Room) -> FsResult<T>,
    ) -> FsResult<T> {
        self.require_allowance(cost)?;
        let room = &mut self.room();
        let result = match &mut self.backing {
            Backing::ReadOnly(_) => Err(FsError::ReadOnly),
            Backing::ReadWrite(host) => apply(&mut **host, room),
            Backing::Overlay(overlay) => apply(overlay, room),
        }?;
        self.written = self.written.saturating_add(cost);
        Ok(result)
    }

    /// Returns the new size. The zeros that fill a gap count as written.
    pub fn write(&mut self, path: &[u8], write: Write<'_>) -> FsResult<u64> {
        let gap_before = |end: u64| match self.write_bytes_limit {
            Some(_) => self.store().stat(path, Links::Follow).map(|stat| end.saturating_sub(stat.size)),
            None => Ok(0),
        };
        let cost = match write {
            Write::Replace(data) | Write::Append(data) => data.len() as u64,
            Write::At(offset, data) => gap_before(offset)?.saturating_add(data.len() as u64),
            Write::Resize(size) => gap_before(size)?,
            Write::CreateNew { .. } => 0,
        };
        let adds_file = write.creates() && self.require_room_for_file(path)?;
        let size = self.change(cost, |store, room| store.write(path, write, room))?;
        self.added_files += u64::from(adds_file);
        Ok(size)
    }

    /// Whether a file made at `path` would count against the limit. Each takes a block of the disk, whatever its size.
    fn require_room_for_file(&self, path: &[u8]) -> FsResult<bool> {
        let Some(limit) = self.write_bytes_limit else { return Ok(false) };
        let is_new = self.store().stat(path, Links::Follow).is_err_and(|error| error == Errno::ENOENT.into());
        let most = FREE_FILES + limit / DIRECTORY_WRITE_BYTES;
        if is_new && self.added_files >= most { Err(FsError::FileLimit(most)) } else { Ok(is_new) }
    }

    pub fn remove_file(&mut self, path: &[u8]) -> FsResult<()> {
        self.change(0, |store, room| store.remove_file(path, room))?;
        self.added_files = self.added_files.saturating_sub(1);
        Ok(())
    }

    pub fn rename(&mut self, from: &[u8], to: &[u8]) -> FsResult<()> {
        let is_file = |path| self.store().stat(path, Links::Keep).is_ok_and(|stat| stat.kind().is_file);
        let replaces_file = self.added_files > 0 && from != to && is_file(to);
        self.change(0, |store, room| match from.is_empty() || to.is_empty() {
            true => Err(Errno::EACCES.into()),
            false => store.rename(from, to, room),
        })?;
        self.added_files -= u64::from(replaces_file);
        Ok(())
    }

    /// Does what opening in `mode` does to a file, and returns its size.
    pub fn open(&mut self, path: &[u8], mode: &[u8]) -> FsResult<u64> {
        match mode {
            [b'w', ..] => self.write(path, Write::Replace(b"")),
            [b'a', ..] => self.write(path, Write::Append(b"")),
            [b'x', ..] => self.write(path, Write::CreateNew { permissions: 0o666 }),
            [.., b'+'] => self.write(path, Write::At(0, b"")),
            _ => {
                let stat = self.store().stat(path, Links::Follow)?;
                require_regular(stat.kind()).map(|()| stat.size)
            }
        }
    }

    pub fn make_directory(&mut self, path: &[u8], parents: bool, exist_ok: bool) -> FsResult<()> {
        let mut missing = Vec::new();
        let mut nearest = path;
        loop {
            match self.store().stat(nearest, Links::Keep) {
                Ok(_) => break,
                Err(FsError::Os(Errno::ENOENT)) if !nearest.is_empty() && (parents || missing.is_empty()) => {
                    missing.push(nearest);
                    nearest = split_name(nearest).0;
                }
                Err(error) => return Err(error),
            }
        }
        if missing.is_empty() {
            let is_dir = self.store().stat(path, Links::Follow).is_ok_and(|stat| stat.kind().is_dir);
            return if exist_ok && is_dir { Ok(()) } else { Err(Errno::EEXIST.into()) };
        }
        self.require_allowance(DIRECTORY_WRITE_BYTES * missing.len() as u64)?;
        missing.into_iter().rev().try_for_each(|directory| {
            self.change(DIRECTORY_WRITE_BYTES, |store, room| store.make_directory(directory, room))
        })
    }

    /// Resolves the links in the part of `path` that exists.
    pub fn resolve(&self, path: &[u8]) -> Vec<u8> {
        let mut existing = path;
        while !existing.is_empty() {
            if let Some(canonical) = self.store().canonical(existing) {
                return [&canonical, &path[existing.len()..]].concat();
            }
            existing = split_name(existing).0;
        }
        path.to_vec()
    }
}

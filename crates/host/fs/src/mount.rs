//! One mount during one feed: its mode and its limits, over the store that holds the files.

use montane_types::Errno;

use crate::error::{FsError, FsResult};
use crate::host_dir::{HostDir, require_regular};
use crate::names::split_name;
use crate::overlay::{Changes, Overlay};
use crate::spec::FREE_FILES;
use crate::store::{Links, Room, Store, Write};
use crate::{DIRECTORY_WRITE_BYTES, MountMode, MountSpec};

enum Backing {
    Host(HostDir),
    Overlay(Overlay),
}

pub(crate) struct Mount {
    pub spec: MountSpec,
    /// Counted against `write_bytes_limit`.
    pub written: u64,
    /// The files made, less those removed since. Counted only under a `write_bytes_limit`.
    pub added_files: u64,
    backing: Backing,
}

impl Mount {
    pub fn new(spec: MountSpec, written: u64, changes: Changes) -> Self {
        let host = HostDir(spec.directory.clone());
        let backing = match spec.mode() {
            MountMode::Overlay => Backing::Overlay(Overlay::new(host, changes)),
            MountMode::ReadOnly | MountMode::ReadWrite => Backing::Host(host),
        };
        Self { spec, written, added_files: 0, backing }
    }

    pub fn changes(&self) -> Option<&Changes> {
        if let Backing::Overlay(overlay) = &self.backing { overlay.changes() } else { None }
    }

    pub fn store(&self) -> &dyn Store {
        match &self.backing {
            Backing::Host(host) => host,
            Backing::Overlay(overlay) => overlay,
        }
    }

    pub fn room(&self) -> Room {
        let retained = if let Backing::Overlay(overlay) = &self.backing { overlay.retained() } else { 0 };
        let limit = self.spec.memory_usage_limit;
        Room { left: limit.saturating_sub(retained), limit }
    }

    fn require_allowance(&self, cost: u64) -> FsResult<()> {
        match self.spec.write_bytes_limit {
            _ if self.spec.mode() == MountMode::ReadOnly => Err(FsError::ReadOnly),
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
            Backing::Host(host) => apply(host, room),
            Backing::Overlay(overlay) => apply(overlay, room),
        }?;
        self.written = self.written.saturating_add(cost);
        Ok(result)
    }

    /// Returns the new size. The zeros that fill a gap count as written.
    pub fn write(&mut self, path: &[u8], write: Write<'_>) -> FsResult<u64> {
        let gap_before = |end: u64| match self.spec.write_bytes_limit {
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
        let Some(limit) = self.spec.write_bytes_limit else { return Ok(false) };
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

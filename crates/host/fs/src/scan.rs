//! `Path.scan`: a whole subtree, or the matches of a glob, in one reply.

use montane_text::glob::{Entry, Glob, Kind, Tree, join};
use montane_types::Errno;

use crate::error::{FsError, FsResult};
use crate::names::validate;
use crate::store::Room;
use crate::table::{MountTable, Place};

/// The tree under one directory, across the mounts in it.
///
/// Everything read is charged to the room of the root's mount, kept or not. That also ends a walk round a cycle of
/// links.
pub(crate) struct Subtree<'a> {
    table: &'a MountTable,
    root: &'a Place,
    room: Room,
}

/// Only a limit ends a scan: what cannot be read is left out of it.
fn unless_unreadable<T>(result: FsResult<T>) -> FsResult<Option<T>> {
    match result {
        Err(FsError::Os(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl<'a> Subtree<'a> {
    pub fn new(table: &'a MountTable, root: &'a Place) -> Self {
        Self::within(table, root, table.mounts[root.mount].room())
    }

    pub fn within(table: &'a MountTable, root: &'a Place, room: Room) -> Self {
        Self { table, root, room }
    }

    fn locate(&self, path: &[u8]) -> FsResult<Place> {
        let absolute = join(&self.root.absolute, path);
        validate(&absolute)?;
        Ok(self.table.locate(&absolute).ok_or(Errno::EACCES)?)
    }

    pub fn matches(mut self, glob: &Glob) -> FsResult<Vec<Vec<u8>>> {
        glob.select(&mut self)
    }

    /// The root and everything under it, by relative path.
    pub fn entries(mut self, max_depth: u64, follow_symlinks: bool) -> FsResult<Vec<Entry>> {
        let mut found = vec![Entry { name: Vec::new(), kind: self.table.kind(self.root)? }];
        let mut pending = vec![(Vec::new(), 0)];
        while let Some((directory, depth)) = pending.pop() {
            let listing = match depth {
                _ if depth == max_depth => continue,
                0 => self.table.list(self.root, &mut self.room)?,
                _ => self.list(&directory)?,
            };
            self.room.take((directory.len() as u64).saturating_mul(listing.len() as u64))?;
            for Entry { name, kind } in listing {
                let name = join(&directory, &name);
                if kind.is_dir && (follow_symlinks || !kind.is_symlink) {
                    pending.push((name.clone(), depth + 1));
                }
                found.push(Entry { name, kind });
            }
        }
        Ok(found)
    }
}

impl Tree for Subtree<'_> {
    type Error = FsError;

    fn list(&mut self, directory: &[u8]) -> FsResult<Vec<Entry>> {
        let listing = self.locate(directory).and_then(|place| self.table.list(&place, &mut self.room));
        unless_unreadable(listing).map(Option::unwrap_or_default)
    }

    fn kind(&mut self, path: &[u8]) -> FsResult<Option<Kind>> {
        self.room.take_entry(path)?;
        unless_unreadable(self.locate(path).and_then(|place| self.table.kind(&place)))
    }

    fn charge(&mut self, work: usize) -> FsResult<()> {
        self.room.take(work as u64)
    }
}

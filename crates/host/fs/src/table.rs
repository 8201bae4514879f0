//! The mounts of one feed, and which of them a path belongs to.

use montane_text::glob::{Entry, Kind, join};
use montane_types::collapse_path;

use crate::error::FsResult;
use crate::history::History;
use crate::mount::Mount;
use crate::names::{below, components, split_name, validate};
use crate::overlay::Changes;
use crate::store::{Links, Room};
use crate::{FsError, MountError};

/// The mounts of one feed, with their overlays and the bytes written so far.
#[derive(Default)]
pub struct MountTable {
    pub(crate) mounts: Vec<Mount>,
    pub(crate) history: History,
}

/// A path, and the mount that covers it.
pub(crate) struct Place {
    pub mount: usize,
    pub absolute: Vec<u8>,
    relative_from: usize,
}

impl Place {
    pub fn relative(&self) -> &[u8] {
        &self.absolute[self.relative_from..]
    }
}

impl MountTable {
    pub(crate) fn of(mounts: Vec<Mount>) -> Self {
        Self { mounts, history: History::default() }
    }

    /// Makes the changes to overlays last from one feed to the next, and go into every dump.
    pub fn keep_overlays(&mut self) {
        self.history.keeps_overlays = true;
    }

    /// Lets go of the mounts. What remains is for the next feed's table to [`follow`](Self::follow).
    pub fn end_feed(&mut self) {
        for mut mount in self.mounts.drain(..).filter(|mount| mount.changes().is_some()) {
            let changes = mount.overlay_mut().map(|overlay| overlay.replace_changes(Changes::default()));
            self.history.retire(&mount.virtual_path, changes.unwrap_or_default());
        }
    }

    /// Takes over from the table of the session's last feed.
    pub fn follow(&mut self, mut earlier: Self) {
        earlier.end_feed();
        self.history = earlier.history;
        for mount in &mut self.mounts {
            if mount.overlay().is_some()
                && let Some((changes, overlay)) =
                    self.history.kept.remove(&*mount.virtual_path).zip(mount.overlay_mut())
            {
                overlay.replace_changes(changes);
            }
        }
    }

    /// In the order in which they were given.
    pub fn virtual_paths(&self) -> impl Iterator<Item = &str> {
        self.mounts.iter().map(|mount| &*mount.virtual_path)
    }

    pub fn is_empty(&self) -> bool {
        self.mounts.is_empty()
    }

    /// Where a session's first feed starts.
    pub fn first_virtual_path(&self) -> Option<&str> {
        self.virtual_paths().next()
    }

    /// The whole of a file, or `None` if no mount covers its path.
    pub fn read_file(&self, path: &[u8]) -> Option<Result<Vec<u8>, FsError>> {
        let place = self.locate(path)?;
        let mount = &self.mounts[place.mount];
        Some(
            validate(path)
                .and_then(|()| mount.store().read(place.relative(), 0..u64::MAX, &mut mount.room()))
                .map(Into::into),
        )
    }

    /// Whether a mount has a directory at this path.
    pub fn is_directory(&self, path: &[u8]) -> bool {
        validate(path).is_ok() && self.locate(path).is_some_and(|place| self.kind(&place).is_ok_and(|kind| kind.is_dir))
    }

    /// What a dump must keep: the overlays and what has been written. Empty if nothing was.
    pub fn dump_state(&self) -> Vec<u8> {
        let is_changed = |mount: &&Mount| mount.written > 0 || mount.added_files > 0 || mount.changes().is_some();
        let mounted = self
            .mounts
            .iter()
            .filter(is_changed)
            .map(|it| ((&*it.virtual_path, it.written, it.changes()), it.added_files));
        let kept = self.history.kept.iter().map(|(virtual_path, changes)| ((&**virtual_path, 0, Some(changes)), 0));
        let (states, added_files): (Vec<_>, Vec<_>) = mounted.chain(kept).unzip();
        if states.is_empty() {
            return Vec::new();
        }
        postcard::to_allocvec(&(states, added_files, self.history.keeps_overlays)).expect("plain data encodes")
    }

    /// Restores [`dump_state`](Self::dump_state) into the mounts of the same virtual paths. An overlay whose path now
    /// has no mount or another mode ends as it would with a feed; it never reaches the host.
    pub fn load_state(&mut self, state: &[u8]) -> Result<(), MountError> {
        if state.is_empty() {
            return Ok(());
        }
        let damaged = |_| MountError::DamagedState;
        let (states, rest): (Vec<(&str, u64, Option<Changes>)>, _) =
            postcard::take_from_bytes(state).map_err(damaged)?;
        // The state of release 0.1.0 ends here.
        let (added_files, keeps_overlays): (Vec<u64>, bool) =
            if rest.is_empty() { Default::default() } else { postcard::from_bytes(rest).map_err(damaged)? };
        self.history.keeps_overlays |= keeps_overlays;
        for (index, (virtual_path, written, changes)) in states.into_iter().enumerate() {
            let mut mount = self.mounts.iter_mut().find(|mount| *mount.virtual_path == *virtual_path);
            if let Some(mount) = &mut mount {
                (mount.written, mount.added_files) = (written, added_files.get(index).copied().unwrap_or(0));
            }
            match (changes, mount.and_then(Mount::overlay_mut)) {
                (Some(changes), Some(overlay)) => drop(overlay.replace_changes(changes)),
                (Some(changes), None) => self.history.retire(virtual_path, changes),
                (None, _) => {}
            }
        }
        Ok(())
    }

    pub(crate) fn locate(&self, path: &[u8]) -> Option<Place> {
        let absolute = collapse_path(path);
        let covering = self.mounts.iter().enumerate().filter_map(|(index, mount)| {
            below(&absolute, mount.virtual_path.as_bytes()).map(|relative| (relative.len(), index))
        });
        let (relative_length, mount) = covering.min()?;
        Some(Place { mount, relative_from: absolute.len() - relative_length, absolute })
    }

    /// Where a path with `..` in it leads: after a link, that is the parent of the link's target.
    pub(crate) fn follow_parents(&self, path: &[u8]) -> Option<Place> {
        if !components(path).any(|name| name == b"..") || validate(path).is_err() {
            return None;
        }
        let mut reached = b"/".to_vec();
        for name in components(path) {
            if name == b".."
                && let Some(place) = self.locate(&reached)
            {
                let mount = &self.mounts[place.mount];
                reached = join(mount.virtual_path.as_bytes(), &mount.resolve(place.relative()));
            }
            reached = join(&reached, name);
        }
        self.locate(&reached)
    }

    pub(crate) fn kind(&self, place: &Place) -> FsResult<Kind> {
        let store = self.mounts[place.mount].store();
        let own = store.stat(place.relative(), Links::Keep)?.kind();
        if own.is_symlink
            && let Ok(target) = store.stat(place.relative(), Links::Follow)
        {
            return Ok(Kind { is_symlink: true, ..target.kind() });
        }
        Ok(own)
    }

    /// The entries of a directory, among them the mounts directly inside it.
    pub(crate) fn list(&self, place: &Place, room: &mut Room) -> FsResult<Vec<Entry>> {
        let mut entries = self.mounts[place.mount].store().list(place.relative(), room)?;
        for mount in &self.mounts {
            if let Some(relative) = below(mount.virtual_path.as_bytes(), &place.absolute)
                && let ([], name @ [_, ..]) = split_name(relative)
            {
                match entries.binary_search_by(|entry| entry.name.as_slice().cmp(name)) {
                    Ok(hidden) => entries[hidden].kind = Kind::DIRECTORY,
                    Err(gap) => entries.insert(gap, Entry { name: name.to_vec(), kind: Kind::DIRECTORY }),
                }
            }
        }
        Ok(entries)
    }
}

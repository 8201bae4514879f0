//! The mounts of one feed, and which of them a path belongs to.

use montane_text::glob::{Entry, Kind, join};
use montane_types::collapse_path;

use crate::error::FsResult;
use crate::mount::Mount;
use crate::names::{below, components, split_name, validate};
use crate::overlay::Changes;
use crate::store::{Links, Room};
use crate::{FsError, MountError, MountSpec};

/// The mounts of one feed, with their overlays and the bytes written so far.
#[derive(Default)]
pub struct MountTable {
    pub(crate) mounts: Vec<Mount>,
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
        Ok(Self { mounts: specs.into_iter().map(|spec| Mount::new(spec, 0, Changes::default())).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.mounts.is_empty()
    }

    /// Where a session's first feed starts.
    pub fn first_virtual_path(&self) -> Option<&str> {
        self.mounts.first().map(|mount| mount.spec.virtual_path())
    }

    /// The whole of a file, or `None` if no mount covers its path.
    pub fn read_file(&self, path: &[u8]) -> Option<Result<Vec<u8>, FsError>> {
        let place = self.locate(path)?;
        let mount = &self.mounts[place.mount];
        Some(validate(path).and_then(|()| mount.store().read(place.relative(), 0..u64::MAX, &mut mount.room())))
    }

    /// What a paused dump must keep: the overlays and the bytes written. Empty if nothing was written.
    pub fn dump_state(&self) -> Vec<u8> {
        let is_changed = |mount: &&Mount| mount.written > 0 || mount.added_files > 0 || mount.changes().is_some();
        let states: (Vec<_>, Vec<_>) = self
            .mounts
            .iter()
            .filter(is_changed)
            .map(|mount| ((mount.spec.virtual_path(), mount.written, mount.changes()), mount.added_files))
            .unzip();
        if states.0.is_empty() { Vec::new() } else { postcard::to_allocvec(&states).expect("plain data encodes") }
    }

    /// Restores [`dump_state`](Self::dump_state) into the mounts of the same virtual paths. An overlay is dropped if
    /// its path now has no mount or another mode; it never reaches the host.
    pub fn load_state(&mut self, state: &[u8]) -> Result<(), MountError> {
        if state.is_empty() {
            return Ok(());
        }
        let (states, rest): (Vec<(&str, u64, Option<Changes>)>, _) =
            postcard::take_from_bytes(state).map_err(|_| MountError::DamagedState)?;
        // The state of release 0.1.0 ends here.
        let mut added_files = postcard::from_bytes::<Vec<u64>>(rest).unwrap_or_default().into_iter();
        for (virtual_path, written, changes) in states {
            let added_files = added_files.next().unwrap_or(0);
            if let Some(mount) = self.mounts.iter_mut().find(|mount| mount.spec.virtual_path() == virtual_path) {
                *mount = Mount::new(mount.spec.clone(), written, changes.unwrap_or_default());
                mount.added_files = added_files;
            }
        }
        Ok(())
    }

    pub(crate) fn locate(&self, path: &[u8]) -> Option<Place> {
        let absolute = collapse_path(path);
        let covering = self.mounts.iter().enumerate().filter_map(|(index, mount)| {
            below(&absolute, mount.spec.virtual_path().as_bytes()).map(|relative| (relative.len(), index))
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
                reached = join(mount.spec.virtual_path().as_bytes(), &mount.resolve(place.relative()));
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
            if let Some(relative) = below(mount.spec.virtual_path().as_bytes(), &place.absolute)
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

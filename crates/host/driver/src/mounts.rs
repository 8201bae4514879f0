//! The mounts of one feed.

use montane_fs::MountTable;
use montane_types::{Answer, Call};

/// The directories that one feed may reach; by default, none.
#[derive(Default)]
pub struct Mounts(pub(crate) MountTable);

impl From<MountTable> for Mounts {
    fn from(table: MountTable) -> Self {
        Self(table)
    }
}

impl Mounts {
    /// Fails with a `ValueError` if two of the mounts overlap.
    #[cfg(feature = "mounts")]
    pub fn new(specs: Vec<montane_fs::MountSpec>) -> Result<Self, montane_types::MontyException> {
        MountTable::new(specs).map(Self).map_err(Into::into)
    }

    /// Takes the place of the session's earlier mounts, with what their overlays left behind.
    pub(crate) fn replace(&mut self, mounts: Self) {
        let earlier = std::mem::replace(self, mounts);
        self.0.follow(earlier.0);
    }

    pub(crate) fn covers(&self, call: &Call) -> bool {
        !self.0.is_empty() && self.0.covers(call)
    }

    /// `None` if no mount has such a file.
    pub(crate) fn read_source(&self, path: &str) -> Option<Result<Vec<u8>, Answer>> {
        match self.0.read_file(path.as_bytes())? {
            Err(error) if error.is_absent() => None,
            result => Some(result.map_err(Answer::from)),
        }
    }
}

//! What the overlays of a session's earlier feeds have left behind.

use std::collections::{BTreeMap, BTreeSet};

use montane_text::glob::join;

use crate::names::split_name;
use crate::overlay::Changes;

/// The most names that are remembered of discarded overlays. They only improve an error.
const MAX_LOST: usize = 1024;

#[derive(Default)]
pub(crate) struct History {
    pub keeps_overlays: bool,
    /// By virtual path, while no feed has them mounted.
    pub kept: BTreeMap<String, Changes>,
    /// The absolute paths of what existed only in a discarded overlay.
    lost: BTreeSet<Vec<u8>>,
}

impl History {
    pub fn retire(&mut self, virtual_path: &str, changes: Changes) {
        if self.keeps_overlays {
            self.kept.insert(virtual_path.to_owned(), changes);
            return;
        }
        let added = changes.added_paths(MAX_LOST);
        if self.lost.len() + added.len() > MAX_LOST {
            self.lost.clear();
        }
        self.lost.extend(added.iter().map(|path| join(virtual_path.as_bytes(), path)));
    }

    /// Whether the path, or a directory above it, went with an earlier feed's overlay.
    pub fn has_lost(&self, path: &[u8]) -> bool {
        let mut upwards =
            std::iter::successors(Some(path), |path| Some(split_name(path).0).filter(|up| !up.is_empty()));
        !self.lost.is_empty() && upwards.any(|path| self.lost.contains(path))
    }
}

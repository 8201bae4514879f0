//! Which files of a workspace its programs have changed.

use std::collections::BTreeSet;

use montane_types::WORKSPACE_DIRECTORY;
use serde::{Deserialize, Serialize};

use crate::names::below;
use crate::store::ENTRY_BYTES;

/// Absolute paths that exist. A directory, which gets here by being renamed, stands for all that is in it.
#[derive(Default, Deserialize)]
#[serde(from = "BTreeSet<Vec<u8>>")]
pub(super) struct ChangedFiles {
    paths: BTreeSet<Vec<u8>>,
    size: u64,
}

fn cost(path: &[u8]) -> u64 {
    ENTRY_BYTES + path.len() as u64
}

impl From<BTreeSet<Vec<u8>>> for ChangedFiles {
    fn from(paths: BTreeSet<Vec<u8>>) -> Self {
        Self { size: paths.iter().map(|path| cost(path)).sum(), paths }
    }
}

impl Serialize for ChangedFiles {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.paths.serialize(out)
    }
}

impl ChangedFiles {
    /// In bytes of memory.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Each path that no other stands for.
    pub fn outermost(&self) -> impl Iterator<Item = &[u8]> {
        let is_inside = |path: &[u8]| (1..path.len()).any(|end| path[end] == b'/' && self.paths.contains(&path[..end]));
        self.paths.iter().map(Vec::as_slice).filter(move |path| !is_inside(path))
    }

    pub fn note(&mut self, path: Vec<u8>) {
        let cost = cost(&path);
        if below(&path, WORKSPACE_DIRECTORY.as_bytes()).is_some() && self.paths.insert(path) {
            self.size += cost;
        }
    }

    /// Forgets a path and all below it.
    pub fn forget(&mut self, path: &[u8]) {
        // `0` is the character after `/`.
        let inside = self.paths.range([path, b"/"].concat()..[path, b"0"].concat());
        for gone in inside.cloned().chain([path.to_vec()]).collect::<Vec<_>>() {
            if self.paths.remove(&gone) {
                self.size -= cost(&gone);
            }
        }
    }
}

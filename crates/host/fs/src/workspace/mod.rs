//! The workspace: an overlay with nothing beneath it, which a session keeps in its own memory.

mod changed;
mod host_files;

use std::collections::BTreeMap;

use montane_types::{
    Answer, Call, Candidate, Grants, ModuleSearch, MontyObject, OsFunction, OsService, Packed, WORKSPACE_DIRECTORY,
    Workspace, Writer, collapse_path,
};
use serde::{Deserialize, Serialize};

use crate::calls::{FileCall, Values};
use crate::error::{FsError, FsResult};
use crate::mount::{Backing, Mount};
use crate::names::{below, split_name};
use crate::overlay::{Changes, Overlay, UNDATED};
use crate::store::{Links, Write};
use crate::table::MountTable;
use changed::ChangedFiles;
pub use host_files::Refusal;

/// A scan cannot be interrupted, so its work is bounded by this and by the size of the tree, however much memory is free.
const SCAN_BYTES: u64 = 50_000_000;

/// What one operation on a workspace depends on.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// Seconds since the Unix epoch. What changes while that is unknown gets the time of the next operation that knows.
    pub now: Option<f64>,
    /// The bytes that the session may still take.
    pub free: u64,
}

/// Who answers an OS call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Host,
    /// The workspace answers if the host declines.
    HostFirst,
    Workspace,
}

/// The files and the environment of a session. Dumps hold this, so its fields never change.
#[derive(Serialize, Deserialize)]
pub struct SessionFiles {
    tree: Tree,
    environ: BTreeMap<String, String>,
    changed: ChangedFiles,
    grants: Grants,
    /// The directories that were made only so that the mounts of `grants` show in listings, outermost first.
    mount_points: Vec<Vec<u8>>,
    has_undated_changes: bool,
}

/// A table of one mount.
#[derive(Deserialize)]
#[serde(from = "(String, Changes)")]
struct Tree(MountTable);

impl From<(String, Changes)> for Tree {
    fn from((root, changes): (String, Changes)) -> Self {
        Self(MountTable::of(vec![Mount::new(&root, Backing::Overlay(Overlay::new(None, changes)))]))
    }
}

impl Serialize for Tree {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mount = &self.0.mounts[0];
        (&*mount.virtual_path, mount.changes().unwrap_or(&Changes::default())).serialize(out)
    }
}

impl SessionFiles {
    pub fn new(workspace: &Workspace) -> Self {
        let root = if workspace.is_scratch() { "/tmp" } else { "/" };
        let mut this = Self {
            tree: (root.to_owned(), Changes::empty_root(UNDATED)).into(),
            environ: workspace.environ().clone(),
            changed: ChangedFiles::default(),
            grants: Grants::default(),
            mount_points: Vec::new(),
            has_undated_changes: true,
        };
        this.prepare(Conditions { now: None, free: u64::MAX });
        // `Workspace` has checked its names, and a scratch workspace has no place for them.
        for directory in ["/tmp", WORKSPACE_DIRECTORY] {
            _ = this.make_directories(directory.as_bytes());
        }
        for (path, content) in workspace.files() {
            _ = this.put(path.as_bytes(), content);
        }
        this
    }

    /// The bytes of memory that it takes.
    pub fn size(&self) -> u64 {
        let variables = self.environ.iter().map(|(name, value)| name.len() + value.len());
        self.mount().retained() + self.changed.size() + variables.sum::<usize>() as u64
    }

    pub fn grants(&self) -> &Grants {
        &self.grants
    }

    /// Whether a program has created or changed a file since the host last asked.
    pub fn has_changed_files(&self) -> bool {
        self.changed.size() > 0
    }

    fn mount(&self) -> &Mount {
        &self.tree.0.mounts[0]
    }

    /// Call it before each operation.
    pub fn prepare(&mut self, Conditions { now, free }: Conditions) {
        let mount = &mut self.tree.0.mounts[0];
        mount.memory_usage_limit = mount.retained().saturating_add(free);
        let Some(overlay) = mount.overlay_mut() else { return };
        overlay.time = Some(now.unwrap_or(UNDATED));
        if now.is_some() && std::mem::take(&mut self.has_undated_changes) {
            overlay.date();
        }
    }

    /// Makes a change for the host: runs `action` on the mount and the path within it.
    fn at<T>(&mut self, path: &[u8], action: impl FnOnce(&mut Mount, &[u8]) -> FsResult<T>) -> FsResult<T> {
        let place = self.tree.0.locate(path).ok_or(montane_types::Errno::EACCES)?;
        action(&mut self.tree.0.mounts[0], place.relative()).inspect(|_| self.has_undated_changes = true)
    }

    fn exists(&self, path: &[u8]) -> bool {
        self.tree.0.locate(path).is_some_and(|place| self.mount().store().stat(place.relative(), Links::Keep).is_ok())
    }

    fn make_directories(&mut self, path: &[u8]) -> FsResult<()> {
        self.at(path, |mount, path| mount.make_directory(path, true, true))
    }

    fn put(&mut self, path: &[u8], content: &[u8]) -> FsResult<()> {
        self.make_directories(split_name(path).0)?;
        self.at(path, |mount, path| mount.write(path, Write::Replace(content))).map(drop)
    }

    fn is_mounted(&self, path: &[u8]) -> bool {
        !self.grants.mounts.is_empty() && {
            let path = collapse_path(path);
            self.grants.mounts.iter().any(|mount| below(&path, mount.as_bytes()).is_some())
        }
    }

    /// Whether a path lies in the workspace, and in no mount.
    pub fn covers(&self, path: &[u8]) -> bool {
        !self.is_mounted(path) && self.tree.0.locate(path).is_some()
    }

    /// Makes the directory that the host has given as the working one, if it is the workspace's to make.
    pub fn enter(&mut self, directory: &str) {
        if self.covers(directory.as_bytes()) && !self.exists(directory.as_bytes()) {
            _ = self.make_directories(directory.as_bytes());
        }
    }

    /// Says what the host answers from now on.
    pub fn grant(&mut self, grants: Grants) {
        if grants.mounts != self.grants.mounts {
            for point in std::mem::take(&mut self.mount_points).iter().rev() {
                // One that a program has put files in stays.
                _ = self.at(point, |mount, path| mount.change(0, |store, room| store.remove_directory(path, room)));
            }
            for mount in &grants.mounts {
                let ends = mount.match_indices('/').map(|(end, _)| end).skip(1).chain([mount.len()]);
                for point in ends.map(|end| &mount.as_bytes()[..end]) {
                    if self.at(point, |mount, path| mount.make_directory(path, false, false)).is_ok() {
                        self.mount_points.push(point.to_vec());
                    }
                }
            }
        }
        self.grants = grants;
    }

    /// The mounts beneath a directory of the workspace, by relative path. A scan of it does not enter them.
    pub fn mounts_below(&self, directory: &[u8]) -> Vec<&[u8]> {
        let directory = collapse_path(directory);
        let all = self.grants.mounts.iter().filter_map(|mount| below(mount.as_bytes(), &directory));
        let is_outermost = |path: &&[u8]| !self.is_mounted(split_name(&[&directory, &b"/"[..], path].concat()).0);
        if self.covers(&directory) { all.filter(is_outermost).collect() } else { Vec::new() }
    }

    pub fn route(&self, function: OsFunction, call: &Call) -> Route {
        let unless_handled = if self.grants.has_handler { Route::HostFirst } else { Route::Workspace };
        match function {
            OsFunction::Getenv | OsFunction::Environ | OsFunction::Urandom => unless_handled,
            OsFunction::Import if self.grants.has_modules || !self.grants.mounts.is_empty() => Route::HostFirst,
            OsFunction::Import => unless_handled,
            _ => match FileCall::new(call) {
                Some(call) if self.covers(call.path) && !call.target.is_some_and(|path| self.is_mounted(path)) => {
                    if function.service() == OsService::MountExtra {
                        self.route_extra(&call)
                    } else {
                        unless_handled
                    }
                }
                _ => Route::Host,
            },
        }
    }

    /// A handler never sees these calls. For its files the host declines them, and the caller makes others.
    fn route_extra(&self, call: &FileCall<'_>) -> Route {
        let has_fallback = matches!(call.function, OsFunction::Lstat | OsFunction::Readlink);
        if self.grants.has_handler && (has_fallback || !self.exists(call.path)) {
            Route::Host
        } else {
            Route::Workspace
        }
    }

    /// Answers a call that was routed here, other than `os.urandom`. The error is [`FsError::MemoryLimit`].
    pub fn answer(&mut self, function: OsFunction, call: &Call) -> FsResult<Answer> {
        match function {
            OsFunction::Getenv => Ok(Answer::Return(self.variable(call).unwrap_or_default())),
            OsFunction::Environ => Ok(Answer::Return(Packed::build(|writer| self.write_environ(writer)))),
            OsFunction::Import => self.module_source(call),
            _ => self.answer_file_call(call),
        }
    }

    fn variable(&self, call: &Call) -> Option<Packed> {
        let name = str::from_utf8(Values::new(&call.args).ok()?.bytes().ok()?).ok()?;
        self.environ.get(name).map(|value| Packed::build(|writer| writer.str(value)))
    }

    fn write_environ(&self, writer: &mut Writer) {
        writer.dict(self.environ.len());
        self.environ.iter().flat_map(|(name, value)| [name, value]).for_each(|text| writer.str(text));
    }

    fn find_module(&self, search: &ModuleSearch) -> Option<Candidate> {
        let is_file = |path| {
            self.tree.0.locate(path).and_then(|place| self.tree.0.kind(&place).ok()).is_some_and(|kind| kind.is_file)
        };
        let candidates = search.candidates();
        let found = candidates.iter().position(|it| self.covers(it.path.as_bytes()) && is_file(it.path.as_bytes()))?;
        candidates.into_iter().nth(found)
    }

    /// Leaves out of a search the directories after the one in which the workspace has the module.
    pub fn narrow_search(&self, call: &mut Call) {
        if let Some(mut search) = ModuleSearch::of(call)
            && let Some(found) = self.find_module(&search)
        {
            search.directories.truncate(found.directory + 1);
            call.args = search.into_args();
        }
    }

    fn module_source(&self, call: &Call) -> FsResult<Answer> {
        let Some(search) = ModuleSearch::of(call) else { return Ok(Answer::NotFound) };
        let Some(found) = self.find_module(&search) else {
            return Ok(
                search.without_file(|path| self.covers(path.as_bytes()) && self.tree.0.is_directory(path.as_bytes()))
            );
        };
        let source = self.tree.0.read_file(found.path.as_bytes()).transpose()?;
        Ok(source.map_or(Answer::NotFound, |source| found.found(MontyObject::Bytes(source))))
    }

    fn answer_file_call(&mut self, call: &Call) -> FsResult<Answer> {
        let Some(mut call) = FileCall::new(call) else { return Ok(Answer::NotFound) };
        if call.function == OsFunction::Scan {
            let mount = &mut self.tree.0.mounts[0];
            mount.memory_usage_limit = mount.memory_usage_limit.min(SCAN_BYTES + mount.retained() / 2 * 3);
        }
        let edits = call.edits() || call.function == OsFunction::Open && !self.exists(call.path);
        match self.tree.0.carry_out(&mut call) {
            None => Ok(Answer::NotFound),
            Some(Err(error @ FsError::MemoryLimit(_))) => Err(error),
            Some(Err(error)) => Ok(Answer::Raise(call.failure(error))),
            Some(Ok(reply)) => {
                if matches!(call.function, OsFunction::Unlink | OsFunction::Rmdir | OsFunction::Rename) {
                    self.changed.forget(&collapse_path(call.path));
                }
                if let Some(path) = call.target.or(edits.then_some(call.path)) {
                    self.changed.note(collapse_path(path));
                }
                Ok(Answer::Return(reply))
            }
        }
    }
}

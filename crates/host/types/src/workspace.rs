//! A session's workspace as its host sees it: what it starts with, and how its files are reached.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{MontyException, MontyObject, Packed, PackedError, SessionConfig};

/// The working directory of a session that has a workspace, and the home of the files that its host sees.
pub const WORKSPACE_DIRECTORY: &str = "/workspace";

/// Linux's limits on a path and on a name in it, in bytes.
pub const PATH_MAX: usize = 4095;
/// See [`PATH_MAX`].
pub const NAME_MAX: usize = 255;

/// A filesystem and an environment in the session's own memory. They answer what mounts and the handler leave.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    files: Arc<BTreeMap<String, ByteBuf>>,
    environ: BTreeMap<String, String>,
    is_scratch: bool,
    /// Changes to overlay mounts last as long as the session, and are in its dumps.
    pub keep_overlays: bool,
}

fn refusal(message: String) -> MontyException {
    MontyException::new("ValueError", message)
}

/// The absolute path of the file that a host calls `name`. No name leads out of [`WORKSPACE_DIRECTORY`].
pub fn workspace_path(name: &[u8]) -> Result<Vec<u8>, MontyException> {
    let relative = name.strip_prefix(b"/workspace/").unwrap_or(name);
    let parts = || relative.split(|&byte| byte == b'/');
    let path = crate::collapse_path(&[b"/workspace/", relative].concat());
    let problem = if relative.starts_with(b"/") || parts().any(|part| part == b"..") {
        "it must be relative to /workspace, without '..'"
    } else if matches!(parts().next_back(), None | Some(b"" | b".")) || name.contains(&0) {
        "it must end in the name of a file, and hold no null character"
    } else if path.len() > PATH_MAX || parts().any(|part| part.len() > NAME_MAX) {
        "it is too long"
    } else {
        return Ok(path);
    };
    Err(refusal(format!("{:?} cannot name a file of the workspace: {problem}", String::from_utf8_lossy(name))))
}

impl Workspace {
    /// A whole filesystem, with an empty `/workspace` and `/tmp`, and an empty environment.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only `/tmp` and the environment. Any other path still needs a mount, so that no output is lost with the session.
    pub fn scratch() -> Self {
        Self { is_scratch: true, ..Self::default() }
    }

    /// Whether this came from [`Self::scratch`].
    pub fn is_scratch(&self) -> bool {
        self.is_scratch
    }

    /// Adds a file, and the directories above it. `name` is relative to `/workspace`.
    pub fn add_file(&mut self, name: &str, content: impl Into<Vec<u8>>) -> Result<(), MontyException> {
        let path = String::from_utf8_lossy(&workspace_path(name.as_bytes())?).into_owned();
        let as_directory = format!("{path}/");
        let holds_files =
            self.files.range(as_directory.clone()..).next().is_some_and(|(first, _)| first.starts_with(&as_directory));
        if holds_files || path.match_indices('/').any(|(end, _)| self.files.contains_key(&path[..end])) {
            return Err(refusal(format!("{name:?} makes one path both a file and a directory")));
        }
        Arc::make_mut(&mut self.files).insert(path, ByteBuf::from(content));
        Ok(())
    }

    /// Sets a variable of the environment.
    pub fn set_variable(&mut self, name: &str, value: &str) -> Result<(), MontyException> {
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return Err(refusal(format!("the environment cannot hold the variable {name:?}")));
        }
        self.environ.insert(name.to_owned(), value.to_owned());
        Ok(())
    }

    /// The files that the session starts with, by absolute path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, content)| (path.as_str(), content.as_slice()))
    }

    /// The whole environment.
    pub fn environ(&self) -> &BTreeMap<String, String> {
        &self.environ
    }
}

impl SessionConfig {
    /// Fails with a `MemoryError` if the workspace's files alone are more than the session may hold.
    pub fn require_fit(&self) -> Result<(), MontyException> {
        let files = self.workspace.iter().flat_map(Workspace::files);
        let size: u64 = files.map(|(path, content)| (path.len() + content.len()) as u64).sum();
        match self.limits.max_memory.filter(|&limit| size > limit) {
            None => Ok(()),
            Some(limit) => Err(MontyException::new(
                "MemoryError",
                format!("memory limit exceeded: the workspace's files take {size} bytes, and max_memory is {limit}"),
            )),
        }
    }
}

/// What the host of a feed may answer. A workspace answers the rest without asking.
///
/// Dumps hold this, so its fields never change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grants {
    /// The virtual path of each mount.
    pub mounts: Vec<String>,
    /// There is an `os` handler, which is asked before the workspace.
    pub has_handler: bool,
    /// There may be host modules, which are asked for before the workspace's.
    pub has_modules: bool,
}

fn request(operation: &str, name: Option<&str>, content: Option<&[u8]>) -> Packed {
    Packed::build(|writer| {
        writer.tuple(1 + usize::from(name.is_some()) + usize::from(content.is_some()));
        writer.str(operation);
        name.into_iter().for_each(|name| writer.str(name));
        content.into_iter().for_each(|content| writer.bytes(content));
    })
}

fn by_name<T>(reply: &Packed, read: impl Fn(MontyObject) -> Option<T>) -> Result<BTreeMap<String, T>, MontyException> {
    let MontyObject::Dict(entries) = reply.to_object()? else { return Err(PackedError::Expected("a dict").into()) };
    Ok(entries.into_iter().filter_map(|(name, value)| Some((name.as_str()?.to_owned(), read(value)?))).collect())
}

fn into_bytes(value: MontyObject) -> Option<Vec<u8>> {
    if let MontyObject::Bytes(content) = value { Some(content) } else { None }
}

/// The files under `/workspace` in a session that is idle or paused, by relative path.
pub trait WorkspaceFiles {
    /// Why a request failed.
    type Error: From<MontyException>;

    /// What the other methods and the bindings are built on. A request is a tuple:
    ///
    /// | Request | Reply |
    /// |---|---|
    /// | `("list",)` | `{name: size}` |
    /// | `("size", name)` | The size, or `None` |
    /// | `("read", name)` | `bytes` or `None` |
    /// | `("write", name, bytes)` | `None` |
    /// | `("remove", name)` | Whether there was such a file |
    fn ask_workspace(&mut self, request: Packed) -> Result<Packed, Self::Error>;

    /// As [`Self::take_changed_files`], as a dict.
    fn take_changed(&mut self) -> Result<Packed, Self::Error> {
        self.ask_workspace(changed_files_request())
    }

    /// The size of each file.
    fn list_files(&mut self) -> Result<BTreeMap<String, u64>, Self::Error> {
        Ok(by_name(&self.ask_workspace(request("list", None, None))?, |size| size.as_int()?.try_into().ok())?)
    }

    /// `None` if there is no such file.
    fn read_file(&mut self, name: &str) -> Result<Option<Vec<u8>>, Self::Error> {
        let reply = self.ask_workspace(request("read", Some(name), None))?;
        Ok(into_bytes(reply.to_object().map_err(MontyException::from)?))
    }

    /// Creates or replaces a file, and makes the directories above it.
    fn write_file(&mut self, name: &str, content: &[u8]) -> Result<(), Self::Error> {
        self.ask_workspace(request("write", Some(name), Some(content))).map(drop)
    }

    /// Says whether there was such a file.
    fn remove_file(&mut self, name: &str) -> Result<bool, Self::Error> {
        Ok(self.ask_workspace(request("remove", Some(name), None))?.to_object() == Ok(true.into()))
    }

    /// The files that programs have created or changed since this was last called.
    fn take_changed_files(&mut self) -> Result<BTreeMap<String, Vec<u8>>, Self::Error> {
        Ok(by_name(&self.take_changed()?, into_bytes)?)
    }
}

/// The request behind [`WorkspaceFiles::take_changed`].
pub fn changed_files_request() -> Packed {
    request("changed", None, None)
}

//! Failures. Those that a program sees are bare numbers, so none can name a host path.

use std::path::PathBuf;
use std::{fmt, io};

use montane_types::{Answer, Errno, MontyException, OsErrorInfo, PackedError};

pub(crate) type FsResult<T> = Result<T, FsError>;

/// Why an operation on a mount failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FsError {
    Os(Errno),
    /// The file is missing because it was only in the overlay of an earlier feed.
    Discarded,
    ReadOnly,
    /// The mount's `write_bytes_limit`.
    WriteLimit(u64),
    /// The number of new files that the mount's `write_bytes_limit` allows.
    FileLimit(u64),
    /// The mount's `memory_usage_limit`.
    MemoryLimit(u64),
    /// The call is not one that the interpreter makes.
    Malformed(PackedError),
}

impl FsError {
    /// Whether the error only says that there is no readable file at the path.
    pub fn is_absent(self) -> bool {
        matches!(
            self,
            Self::Os(Errno::ENOENT | Errno::ENOTDIR | Errno::EISDIR | Errno::EACCES | Errno::EPERM | Errno::ELOOP)
        )
    }

    pub(crate) fn exception(self, filename: Option<String>, filename2: Option<String>) -> MontyException {
        let described = |errno: Errno| errno.message().unwrap_or("Unknown error").to_owned();
        let (class, errno, strerror) = match self {
            Self::Os(errno) => (errno.class_name(), errno, described(errno)),
            Self::Discarded => {
                let reason = "an earlier feed wrote it to an overlay mount, which forgets its changes when the feed ends; \
                              files last in a workspace (checkout's `workspace`) or a 'read-write' mount";
                ("FileNotFoundError", Errno::ENOENT, format!("{} ({reason})", described(Errno::ENOENT)))
            }
            Self::ReadOnly => ("PermissionError", Errno::EROFS, described(Errno::EROFS)),
            Self::WriteLimit(limit) => {
                ("OSError", Errno::EDQUOT, format!("disk write limit of {limit} bytes exceeded"))
            }
            Self::FileLimit(count) => {
                let reason =
                    format!("disk write limit exceeded: it allows {count} new files, so write fewer and larger ones");
                ("OSError", Errno::EDQUOT, reason)
            }
            Self::MemoryLimit(limit) => {
                return MontyException::new(
                    "MemoryError",
                    format!("mount memory usage limit of {limit} bytes exceeded"),
                );
            }
            Self::Malformed(error) => return MontyException::new("ValueError", format!("malformed OS call: {error}")),
        };
        MontyException::os_error(class, OsErrorInfo { errno: errno.0, strerror, filename, filename2 })
    }
}

impl fmt::Display for FsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.exception(None, None).fmt(f)
    }
}

impl std::error::Error for FsError {}

impl From<FsError> for MontyException {
    fn from(error: FsError) -> Self {
        error.exception(None, None)
    }
}

impl From<FsError> for Answer {
    fn from(error: FsError) -> Self {
        Self::Raise(error.into())
    }
}

impl From<Errno> for FsError {
    fn from(errno: Errno) -> Self {
        Self::Os(errno)
    }
}

impl From<PackedError> for FsError {
    fn from(error: PackedError) -> Self {
        Self::Malformed(error)
    }
}

impl From<io::Error> for FsError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        Self::Os(match (error.raw_os_error(), error.kind()) {
            (Some(code), _) if cfg!(target_os = "linux") => Errno(code),
            (_, NotFound) => Errno::ENOENT,
            (_, PermissionDenied) => Errno::EACCES,
            (_, AlreadyExists) => Errno::EEXIST,
            (_, NotADirectory) => Errno::ENOTDIR,
            (_, IsADirectory) => Errno::EISDIR,
            (_, DirectoryNotEmpty) => Errno::ENOTEMPTY,
            (_, ReadOnlyFilesystem) => Errno::EROFS,
            (_, StorageFull) => Errno::ENOSPC,
            (_, QuotaExceeded) => Errno::EDQUOT,
            (_, FileTooLarge) => Errno::EFBIG,
            (_, ResourceBusy) => Errno::EBUSY,
            (_, CrossesDevices) => Errno::EXDEV,
            (_, InvalidFilename) => Errno::ENAMETOOLONG,
            (_, InvalidInput) => Errno::EINVAL,
            _ => Errno::EIO,
        })
    }
}

/// Why mounts could not be set up. Only the host sees these.
#[derive(Debug)]
pub enum MountError {
    HostPath {
        path: PathBuf,
        source: io::Error,
    },
    RelativeVirtualPath(String),
    UnknownMode(String),
    RepeatedVirtualPath(String),
    /// The host directories behind two virtual paths are equal or nested.
    Overlap(String, String),
    DamagedState,
}

impl fmt::Display for MountError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HostPath { path, source } => write!(f, "cannot mount '{}': {source}", path.display()),
            Self::RelativeVirtualPath(path) => write!(f, "a virtual path must be an absolute POSIX path, not '{path}'"),
            Self::UnknownMode(mode) => {
                write!(f, "a mount's mode must be 'read-only', 'read-write' or 'overlay', not '{mode}'")
            }
            Self::RepeatedVirtualPath(path) => write!(f, "two mounts have the virtual path '{path}'"),
            Self::Overlap(first, second) => {
                write!(f, "the host directories mounted at '{first}' and '{second}' overlap")
            }
            Self::DamagedState => f.write_str("the overlay in the dump is damaged"),
        }
    }
}

impl std::error::Error for MountError {}

impl From<MountError> for MontyException {
    fn from(error: MountError) -> Self {
        let is_path = matches!(error, MountError::HostPath { .. } | MountError::RelativeVirtualPath(_));
        Self::new(if is_path { "TypeError" } else { "ValueError" }, error.to_string())
    }
}

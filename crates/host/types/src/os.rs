//! The calls that a program makes to the operating system that its host plays.
//!
//! A path argument is absolute but otherwise as the program spelled it: mounts validate its raw components, and a
//! handler is shown its [`collapse_path`] form.

use serde::{Deserialize, Serialize};

/// Who is asked for the answer to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OsService {
    /// The mount that covers the path, else the handler.
    Files,
    /// Only a mount. The handler never sees the call: where no mount covers the path the reply is `...`, and the
    /// interpreter builds the operation from [`OsService::Files`] calls.
    MountExtra,
    /// Only the handler.
    Handler,
    /// The feed driver itself.
    Driver,
}

macro_rules! os_functions {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $service:ident;)*) => {
        /// An OS call. Dumps hold the position in this list, so it only grows at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum OsFunction {
            $($(#[$doc])* $variant,)*
        }

        impl OsFunction {
            /// Every OS call.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name that handlers and snapshots see.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The call with this name in a request.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The kind of service that answers it.
            pub const fn service(self) -> OsService {
                match self {
                    $(Self::$variant => OsService::$service,)*
                }
            }
        }
    };
}

os_functions! {
    /// `(p) -> bool`
    Exists = "Path.exists", Files;
    /// `(p) -> bool`
    IsFile = "Path.is_file", Files;
    /// `(p) -> bool`
    IsDir = "Path.is_dir", Files;
    /// `(p) -> bool`
    IsSymlink = "Path.is_symlink", Files;
    /// `(p, mode)`: checks (`r`), truncates (`w`) or creates (`a`). A handler replies with a file handle. A mount
    /// replies with the file's size, which tells the interpreter that it may use the extras.
    Open = "open", Files;
    /// `(p, mode; permissions=)`: as `Open`, for a file that must not exist yet.
    CreateExclusive = "Path.create_exclusive", Files;
    /// `(p) -> str`. A reply of bytes is decoded by the interpreter.
    ReadText = "Path.read_text", Files;
    /// `(p) -> bytes`
    ReadBytes = "Path.read_bytes", Files;
    /// `(p, str) -> characters written`
    WriteText = "Path.write_text", Files;
    /// `(p, bytes) -> bytes written`
    WriteBytes = "Path.write_bytes", Files;
    /// `(p, str) -> characters written`
    AppendText = "Path.append_text", Files;
    /// `(p, bytes) -> bytes written`
    AppendBytes = "Path.append_bytes", Files;
    /// `(p, offset, bytes) -> bytes written`; a gap is filled with zeros.
    WriteBytesAt = "Path.write_bytes_at", Files;
    /// `(p; parents=, exist_ok=) -> None`
    Mkdir = "Path.mkdir", Files;
    /// `(p) -> None`
    Unlink = "Path.unlink", Files;
    /// `(p) -> None`
    Rmdir = "Path.rmdir", Files;
    /// `(p, target) -> None`
    Rename = "Path.rename", Files;
    /// `(p) -> list of full paths`
    Iterdir = "Path.iterdir", Files;
    /// `(p) -> the ten fields of os.stat_result`, with times as floats
    Stat = "Path.stat", Files;
    /// `(p) -> str`
    Resolve = "Path.resolve", Files;
    /// `(p) -> str`
    Absolute = "Path.absolute", Files;
    /// `(p; max_depth=, follow_symlinks=, pattern=, case_sensitive=, recurse_symlinks=)`
    /// `-> [(relative path, is_dir, is_file, is_symlink)] or {'matches': [relative paths]}`
    Scan = "Path.scan", Files;
    /// `(p)`: as `Stat`, of a link itself.
    Lstat = "Path.lstat", MountExtra;
    /// `(p) -> str`
    Readlink = "Path.readlink", MountExtra;
    /// `(p, permissions) -> None`
    Chmod = "Path.chmod", MountExtra;
    /// `(p, access seconds, modification seconds) -> None`; `None` stands for the present.
    Utime = "Path.utime", MountExtra;
    /// `(p, offset, size) -> bytes`, short only at the end of the file.
    ReadRange = "Path.read_range", MountExtra;
    /// `(p, size) -> None`
    Truncate = "Path.truncate", MountExtra;
    /// `(key, default) -> str or None`
    Getenv = "os.getenv", Handler;
    /// `() -> dict`
    Environ = "os.environ", Handler;
    /// `(size) -> bytes`
    Urandom = "os.urandom", Handler;
    /// `(name of the calling function) -> epoch seconds`
    Time = "time.time", Handler;
    /// `() -> date`
    DateToday = "date.today", Handler;
    /// `(tz) -> datetime`
    DatetimeNow = "datetime.now", Handler;
    /// `(seconds) -> None`
    Sleep = "time.sleep", Handler;
    /// `(seconds) -> None`
    AsyncSleep = "asyncio.sleep", Handler;
    /// `(seconds) -> None`
    SystemSleep = "system.sleep", Driver;
    /// `(seconds) -> None`
    SystemAsyncSleep = "system.async_sleep", Driver;
    /// `(name, [directories])`
    Import = "import", Driver;
    /// `([top-level names]) -> {dotted name: (stubs or None, [attribute names])}`, for those that are host modules,
    /// and for their submodules.
    ImportStubs = "import_stubs", Driver;
    /// `(kind, name) -> {name: hint as text}`. The kind is `function` or `class`, and the call's `object` is the class
    /// or the function's owner.
    TypeHints = "typing.get_type_hints", Driver;
    /// `(p) -> (total bytes, free bytes)`, of the filesystem that holds the path.
    DiskUsage = "Path.disk_usage", MountExtra;
    /// `(kind, name) -> {'doc': str or None, 'is_async': bool, 'parameters': [(name, kind, hint, default)] or None,
    /// 'returns': hint}`, asked as `TypeHints` is. A kind is a number of `inspect.Parameter`'s, and a hint or a default
    /// is Python source or `None`. It is never a pause for the host.
    Describe = "help", Driver;
    /// `(bytes, media type) -> None`: see [`Image`](crate::Image). With no arguments it only asks whether the host
    /// takes images. It is never a pause for a pool's host.
    ShowImage = "show_image", Driver;
}

impl OsFunction {
    /// Whether it only looks at a file that is open, so that what was read before it is still good.
    pub const fn only_reads_files(self) -> bool {
        matches!(self, Self::ReadRange | Self::Stat)
    }

    /// How many of the leading arguments are paths.
    pub const fn path_count(self) -> usize {
        match (self, self.service()) {
            (Self::Rename, _) => 2,
            (_, OsService::Files | OsService::MountExtra) => 1,
            (_, OsService::Handler | OsService::Driver) => 0,
        }
    }
}

/// Removes `.`, `..` and empty components from an absolute path without looking at any file.
pub fn collapse_path(path: &[u8]) -> Vec<u8> {
    let mut collapsed = Vec::with_capacity(path.len());
    for component in path.split(|&byte| byte == b'/') {
        match component {
            b"" | b"." => {}
            b".." => collapsed.truncate(collapsed.iter().rposition(|&byte| byte == b'/').unwrap_or(0)),
            name => {
                collapsed.push(b'/');
                collapsed.extend_from_slice(name);
            }
        }
    }
    if collapsed.is_empty() {
        collapsed.push(b'/');
    }
    collapsed
}

macro_rules! errnos {
    ($($name:ident = $code:literal, $message:literal $(, $class:ident)?;)*) => {
        impl Errno {
            $(#[doc = $message] pub const $name: Self = Self($code);)*

            /// Every error with its name in the `errno` module.
            pub const ALL: &[(&str, Self)] = &[$((stringify!($name), Self::$name),)*];

            /// What `os.strerror` says.
            pub const fn message(self) -> Option<&'static str> {
                match self.0 {
                    $($code => Some($message),)*
                    _ => None,
                }
            }

            /// The name of the class that `OSError(errno, ...)` makes.
            pub const fn class_name(self) -> &'static str {
                match self.0 {
                    $($code => [$(stringify!($class),)? "OSError"][0],)*
                    _ => "OSError",
                }
            }
        }
    };
}

/// An error number. Programs see Linux's numbers on every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Errno(pub i32);

errnos! {
    EPERM = 1, "Operation not permitted", PermissionError;
    ENOENT = 2, "No such file or directory", FileNotFoundError;
    ESRCH = 3, "No such process", ProcessLookupError;
    EINTR = 4, "Interrupted system call", InterruptedError;
    EIO = 5, "Input/output error";
    ENXIO = 6, "No such device or address";
    E2BIG = 7, "Argument list too long";
    ENOEXEC = 8, "Exec format error";
    EBADF = 9, "Bad file descriptor";
    ECHILD = 10, "No child processes", ChildProcessError;
    EAGAIN = 11, "Resource temporarily unavailable", BlockingIOError;
    ENOMEM = 12, "Cannot allocate memory";
    EACCES = 13, "Permission denied", PermissionError;
    EFAULT = 14, "Bad address";
    ENOTBLK = 15, "Block device required";
    EBUSY = 16, "Device or resource busy";
    EEXIST = 17, "File exists", FileExistsError;
    EXDEV = 18, "Invalid cross-device link";
    ENODEV = 19, "No such device";
    ENOTDIR = 20, "Not a directory", NotADirectoryError;
    EISDIR = 21, "Is a directory", IsADirectoryError;
    EINVAL = 22, "Invalid argument";
    ENFILE = 23, "Too many open files in system";
    EMFILE = 24, "Too many open files";
    ENOTTY = 25, "Inappropriate ioctl for device";
    ETXTBSY = 26, "Text file busy";
    EFBIG = 27, "File too large";
    ENOSPC = 28, "No space left on device";
    ESPIPE = 29, "Illegal seek";
    EROFS = 30, "Read-only file system";
    EMLINK = 31, "Too many links";
    EPIPE = 32, "Broken pipe", BrokenPipeError;
    EDOM = 33, "Numerical argument out of domain";
    ERANGE = 34, "Numerical result out of range";
    EDEADLOCK = 35, "Resource deadlock avoided";
    ENAMETOOLONG = 36, "File name too long";
    ENOLCK = 37, "No locks available";
    ENOSYS = 38, "Function not implemented";
    ENOTEMPTY = 39, "Directory not empty";
    ELOOP = 40, "Too many levels of symbolic links";
    ENOMSG = 42, "No message of desired type";
    EIDRM = 43, "Identifier removed";
    ECHRNG = 44, "Channel number out of range";
    EL2NSYNC = 45, "Level 2 not synchronized";
    EL3HLT = 46, "Level 3 halted";
    EL3RST = 47, "Level 3 reset";
    ELNRNG = 48, "Link number out of range";
    EUNATCH = 49, "Protocol driver not attached";
    ENOCSI = 50, "No CSI structure available";
    EL2HLT = 51, "Level 2 halted";
    EBADE = 52, "Invalid exchange";
    EBADR = 53, "Invalid request descriptor";
    EXFULL = 54, "Exchange full";
    ENOANO = 55, "No anode";
    EBADRQC = 56, "Invalid request code";
    EBADSLT = 57, "Invalid slot";
    EBFONT = 59, "Bad font file format";
    ENOSTR = 60, "Device not a stream";
    ENODATA = 61, "No data available";
    ETIME = 62, "Timer expired";
    ENOSR = 63, "Out of streams resources";
    ENONET = 64, "Machine is not on the network";
    ENOPKG = 65, "Package not installed";
    EREMOTE = 66, "Object is remote";
    ENOLINK = 67, "Link has been severed";
    EADV = 68, "Advertise error";
    ESRMNT = 69, "Srmount error";
    ECOMM = 70, "Communication error on send";
    EPROTO = 71, "Protocol error";
    EMULTIHOP = 72, "Multihop attempted";
    EDOTDOT = 73, "RFS specific error";
    EBADMSG = 74, "Bad message";
    EOVERFLOW = 75, "Value too large for defined data type";
    ENOTUNIQ = 76, "Name not unique on network";
    EBADFD = 77, "File descriptor in bad state";
    EREMCHG = 78, "Remote address changed";
    ELIBACC = 79, "Can not access a needed shared library";
    ELIBBAD = 80, "Accessing a corrupted shared library";
    ELIBSCN = 81, ".lib section in a.out corrupted";
    ELIBMAX = 82, "Attempting to link in too many shared libraries";
    ELIBEXEC = 83, "Cannot exec a shared library directly";
    EILSEQ = 84, "Invalid or incomplete multibyte or wide character";
    ERESTART = 85, "Interrupted system call should be restarted";
    ESTRPIPE = 86, "Streams pipe error";
    EUSERS = 87, "Too many users";
    ENOTSOCK = 88, "Socket operation on non-socket";
    EDESTADDRREQ = 89, "Destination address required";
    EMSGSIZE = 90, "Message too long";
    EPROTOTYPE = 91, "Protocol wrong type for socket";
    ENOPROTOOPT = 92, "Protocol not available";
    EPROTONOSUPPORT = 93, "Protocol not supported";
    ESOCKTNOSUPPORT = 94, "Socket type not supported";
    ENOTSUP = 95, "Operation not supported";
    EPFNOSUPPORT = 96, "Protocol family not supported";
    EAFNOSUPPORT = 97, "Address family not supported by protocol";
    EADDRINUSE = 98, "Address already in use";
    EADDRNOTAVAIL = 99, "Cannot assign requested address";
    ENETDOWN = 100, "Network is down";
    ENETUNREACH = 101, "Network is unreachable";
    ENETRESET = 102, "Network dropped connection on reset";
    ECONNABORTED = 103, "Software caused connection abort", ConnectionAbortedError;
    ECONNRESET = 104, "Connection reset by peer", ConnectionResetError;
    ENOBUFS = 105, "No buffer space available";
    EISCONN = 106, "Transport endpoint is already connected";
    ENOTCONN = 107, "Transport endpoint is not connected";
    ESHUTDOWN = 108, "Cannot send after transport endpoint shutdown", BrokenPipeError;
    ETOOMANYREFS = 109, "Too many references: cannot splice";
    ETIMEDOUT = 110, "Connection timed out", TimeoutError;
    ECONNREFUSED = 111, "Connection refused", ConnectionRefusedError;
    EHOSTDOWN = 112, "Host is down";
    EHOSTUNREACH = 113, "No route to host";
    EALREADY = 114, "Operation already in progress", BlockingIOError;
    EINPROGRESS = 115, "Operation now in progress", BlockingIOError;
    ESTALE = 116, "Stale file handle";
    EUCLEAN = 117, "Structure needs cleaning";
    ENOTNAM = 118, "Not a XENIX named type file";
    ENAVAIL = 119, "No XENIX semaphores available";
    EISNAM = 120, "Is a named type file";
    EREMOTEIO = 121, "Remote I/O error";
    EDQUOT = 122, "Disk quota exceeded";
    ENOMEDIUM = 123, "No medium found";
    EMEDIUMTYPE = 124, "Wrong medium type";
    ECANCELED = 125, "Operation canceled";
    ENOKEY = 126, "Required key not available";
    EKEYEXPIRED = 127, "Key has expired";
    EKEYREVOKED = 128, "Key has been revoked";
    EKEYREJECTED = 129, "Key was rejected by service";
    EOWNERDEAD = 130, "Owner died";
    ENOTRECOVERABLE = 131, "State not recoverable";
    ERFKILL = 132, "Operation not possible due to RF-kill";
    EHWPOISON = 133, "Memory page has hardware error";
}

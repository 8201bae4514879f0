//! `os`, `os.path` and `errno`. What computes is native; what reaches the host is embedded Python (`_os_*.py`) on
//! the primitives in [`host`].

mod errno;
mod held;
pub(crate) mod host;
pub(crate) mod path;

use montane_types::{OsFunction, RandomStart};
use montane_vm::prelude::*;

pub(crate) use host::{as_error, fspath};

module!(
    OS = ModuleDef::new("os").doc("The files and the environment that the host provides.").lazy(&[
        (
            "_os_files",
            &[
                "access",
                "chdir",
                "chmod",
                "chown",
                "link",
                "listdir",
                "lstat",
                "makedirs",
                "mkdir",
                "readlink",
                "remove",
                "removedirs",
                "rename",
                "renames",
                "replace",
                "rmdir",
                "stat",
                "stat_result",
                "symlink",
                "truncate",
                "unlink",
                "utime",
            ],
        ),
        ("_os_statvfs", &["statvfs", "statvfs_result"]),
        ("_os_scan", &["DirEntry", "scandir", "walk", "_walk_symlinks_as_files"]),
        (
            "_os_descriptors",
            &[
                "close",
                "dup",
                "dup2",
                "fdopen",
                "fstat",
                "fsync",
                "ftruncate",
                "isatty",
                "lseek",
                "open",
                "read",
                "write"
            ],
        ),
        (
            "_os_process",
            &[
                "fsdecode",
                "fsencode",
                "get_exec_path",
                "get_terminal_size",
                "getenv",
                "putenv",
                "terminal_size",
                "unsetenv",
            ],
        ),
        (
            "_os_spawning",
            &[
                "execl",
                "execle",
                "execlp",
                "execlpe",
                "execv",
                "execve",
                "execvp",
                "execvpe",
                "kill",
                "killpg",
                "popen",
                "posix_spawn",
                "posix_spawnp",
                "spawnl",
                "spawnle",
                "spawnlp",
                "spawnlpe",
                "spawnv",
                "spawnve",
                "spawnvp",
                "spawnvpe",
                "system",
                "wait",
                "waitpid"
            ]
        ),
        ("_os_pathlike", &["PathLike"]),
        ("posixpath", &["altsep", "curdir", "defpath", "devnull", "extsep", "pardir", "pathsep", "sep"]),
    ])
);

module!(
    /// Library modules import it to look for optional system calls.
    POSIX = ModuleDef::new("posix").lazy(&[("os", &["DirEntry", "error", "fspath", "getcwd", "stat", "stat_result"])])
);

/// Declares constants of a module.
macro_rules! constants {
    ($module:ident, $block:ident: $type:ty { $($name:ident = $value:expr,)* }) => {
        #[members($module)]
        impl $block {
            $(
                #[constant]
                fn $name() -> $type {
                    $value
                }
            )*
        }
    };
}
use constants;

/// Declares the `__all__` of a module: its public names.
macro_rules! public_names {
    ($module:ident, $block:ident) => {
        #[members($module)]
        impl $block {
            #[constant]
            fn __all__() -> Vec<&'static str> {
                $module.names().filter(|name| !name.starts_with('_')).collect()
            }
        }
    };
}
pub(crate) use public_names;

public_names!(OS, OsNames);

constants!(OS, Numbers: i64 {
    F_OK = 0, X_OK = 1, W_OK = 2, R_OK = 4,
    SEEK_SET = 0, SEEK_CUR = 1, SEEK_END = 2,
    O_RDONLY = 0, O_WRONLY = 1, O_RDWR = 2, O_ACCMODE = 3, O_CREAT = 0o100, O_EXCL = 0o200, O_TRUNC = 0o1000,
    O_APPEND = 0o2000, O_NONBLOCK = 0o4000, O_DIRECTORY = 0o200_000, O_CLOEXEC = 0o2_000_000,
    EX_OK = 0, EX_USAGE = 64, EX_DATAERR = 65, EX_NOINPUT = 66, EX_UNAVAILABLE = 69, EX_SOFTWARE = 70, EX_OSERR = 71,
    EX_CANTCREAT = 73, EX_IOERR = 74, EX_TEMPFAIL = 75, EX_NOPERM = 77, EX_CONFIG = 78,
});

#[members(OS)]
impl OsFunctions {
    #[constant]
    fn name() -> &'static str {
        "posix"
    }

    #[constant]
    fn linesep() -> &'static str {
        "\n"
    }

    #[constant]
    fn path(vm: &mut Vm) -> PyResult<Value> {
        vm.import_module("posixpath")
    }

    #[constant]
    fn error() -> Value {
        (&exc::OS_ERROR).into()
    }

    #[constant]
    fn supports_bytes_environ() -> bool {
        false
    }

    #[constant]
    #[alias("supports_fd")]
    #[alias("supports_follow_symlinks")]
    #[alias("supports_effective_ids")]
    fn supports_dir_fd(vm: &mut Vm) -> PyResult<Value> {
        let set = vm.import_attr("builtins", s!("set"))?;
        vm.call(&set, &[])
    }

    /// `environ` is asked of the host in each feed, so it cannot be stored in the module.
    fn __getattr__(vm: &mut Vm, name: &Ref<Str>) -> Step {
        const PROCESS_CONTROL: [&str; 2] = ["fork", "wait"];
        if **name == *"environ" {
            let environ = vm.import_attr("_os_process", name)?;
            return vm.start_call(&environ, &[]);
        }
        let needs_processes = PROCESS_CONTROL.iter().any(|start| name.as_bytes().starts_with(start.as_bytes()));
        let reason = if needs_processes { ": the sandbox has no processes" } else { "" };
        let module = vm.import_module("os")?;
        let error = attribute_error!("module 'os' has no attribute '{name}'{reason}");
        Err(error.with_member(exc::NAME, name).with_member(exc::OBJ, module))
    }

    /// The `str` or `bytes` that a path-like object stands for.
    fn fspath(vm: &mut Vm, #[named] path: &Value) -> PyResult<Value> {
        fspath(vm, path)
    }

    /// The working directory.
    fn getcwd(vm: &mut Vm) -> Ref<Str> {
        host::cwd(vm)
    }

    fn getcwdb(vm: &mut Vm) -> Step {
        let cwd = host::cwd(vm);
        vm.start_call_method(cwd.as_value(), s!("encode"), &["utf-8".into(), "surrogateescape".into()])
    }

    /// Set the permission bits that new files lack, and return the old ones.
    fn umask(vm: &mut Vm, mask: i32) -> i32 {
        vm.state::<host::Files>().umask.replace(mask & 0o777)
    }

    fn strerror(code: i32) -> String {
        errno::describe(code)
    }

    /// The sandbox is one process, which has one processor.
    #[alias("cpu_count")]
    #[alias("process_cpu_count")]
    fn getpid() -> i64 {
        1
    }

    #[alias("geteuid")]
    #[alias("getgid")]
    #[alias("getegid")]
    #[alias("getppid")]
    fn getuid() -> i64 {
        0
    }

    /// Random bytes from the host.
    fn urandom(vm: &mut Vm, size: i64) -> Step {
        let length = usize::try_from(size).map_err(|_| value_error!("negative argument not allowed"))?;
        let policy = &vm.config().os_policy.random_start;
        if matches!(policy, RandomStart::CallHost) || !host::called_by_library(vm) && !vm.has_private_environment() {
            return host::ask(vm, OsFunction::Urandom, Args::new(&[size.into()]), host::Declined::Fails);
        }
        if matches!(policy, RandomStart::Seed(_)) {
            let seeded = vm.import_attr("_os_process", s!("seeded_bytes"))?;
            return vm.start_call(&seeded, &[size.into()]);
        }
        vm.random_bytes(length).map(Flow::ready)
    }
}

/// A variable of the environment. A session need not have an environment.
pub(crate) fn variable(vm: &mut Vm, name: &str) -> PyResult<Option<Ref<Str>>> {
    let environment = vm.import_attr("os", s!("environ"));
    match environment.and_then(|environment| vm.call_method(&environment, s!("get"), &[name.into()])) {
        Err(error) if vm.is_aborting() => Err(error),
        value => Ok(value.ok().and_then(|value| value.into_ref().ok())),
    }
}

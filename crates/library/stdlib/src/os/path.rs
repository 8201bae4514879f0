//! `os.path`, which is `posixpath`. Paths that are text are handled here; bytes, and the errors for anything else,
//! are left to CPython's own module.

use montane_types::{OsFunction, collapse_path};
use montane_vm::prelude::*;

use super::constants;
use super::host::{Declined, ask, from_cwd};
use crate::pathlib::text_of_plain;

const LIBRARY: &str = "_library_posixpath";

module!(
    POSIXPATH = ModuleDef::new("posixpath").doc("Common operations on POSIX pathnames.").lazy(&[
        ("_os_files", &["getatime", "getctime", "getmtime", "getsize", "ismount", "lexists", "realpath", "samefile"]),
        (
            LIBRARY,
            &[
                "ALLOW_MISSING",
                "commonpath",
                "commonprefix",
                "expanduser",
                "expandvars",
                "isdevdrive",
                "isjunction",
                "normcase",
                "relpath",
                "sameopenfile",
                "samestat",
                "splitdrive",
                "splitroot",
                "supports_unicode_filenames",
            ],
        ),
    ])
);

constants!(POSIXPATH, Spellings: Option<&'static str> {
    curdir = Some("."), pardir = Some(".."), extsep = Some("."), sep = Some("/"), pathsep = Some(":"), altsep = None,
    defpath = Some("/bin:/usr/bin"), devnull = Some("/dev/null"),
});

super::public_names!(POSIXPATH, PathNames);

fn as_text(path: &Value) -> Option<Ref<Str>> {
    path.exact().cloned().or_else(|| text_of_plain(path))
}

fn in_library(vm: &mut Vm, name: &Ref<Str>, args: Args<'_>) -> Step {
    let function = vm.import_attr(LIBRARY, name)?;
    vm.start_call_with(&function, args)
}

/// Calls the function `name` of one path.
fn of_text<T: Into<Value>>(
    vm: &mut Vm,
    name: &Ref<Str>,
    args: Args<'_>,
    compute: impl FnOnce(&mut Vm, &Ref<Str>) -> PyResult<T>,
) -> Step {
    match args.positional() {
        [path]
            if !args.has_keywords()
                && let Some(text) = as_text(path) =>
        {
            vm.charge_bytes(text.byte_len())?;
            compute(vm, &text).map(Flow::ready)
        }
        _ => in_library(vm, name, args),
    }
}

fn name_start(path: &[u8]) -> usize {
    memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)
}

fn dirname(path: &Str) -> Ref<Str> {
    let head = &path.as_bytes()[..name_start(path.as_bytes())];
    path.piece(&head[..head.iter().rposition(|&byte| byte != b'/').map_or(head.len(), |last| last + 1)])
}

fn basename(path: &Str) -> Ref<Str> {
    path.piece(&path.as_bytes()[name_start(path.as_bytes())..])
}

/// Where the extension starts, or the end. Leading dots belong to the name.
pub(crate) fn extension_start(path: &[u8]) -> usize {
    let name = name_start(path);
    let stem = name + path[name..].iter().take_while(|&&byte| byte == b'.').count();
    memchr::memrchr(b'.', &path[stem..]).map_or(path.len(), |dot| stem + dot)
}

/// Exactly two leading slashes are a root of their own in POSIX.
pub(crate) fn root_of(path: &[u8]) -> &[u8] {
    match path {
        [b'/', b'/', b'/', ..] => b"/",
        [b'/', b'/', ..] => b"//",
        [b'/', ..] => b"/",
        _ => b"",
    }
}

fn normpath(path: &[u8]) -> Ref<Str> {
    if let [_, extra @ ..] = root_of(path) {
        return Str::from_text(&[extra, &collapse_path(path)].concat());
    }
    let mut names: Vec<&[u8]> = Vec::new();
    for name in path.split(|&byte| byte == b'/') {
        match name {
            b"" | b"." => {}
            b".." if names.last().is_some_and(|last| *last != b"..") => drop(names.pop()),
            _ => names.push(name),
        }
    }
    if names.is_empty() { s!(".").clone() } else { Str::from_text(&names.join(&b'/')) }
}

fn predicate(vm: &mut Vm, name: &Ref<Str>, function: OsFunction, path: &Value) -> Step {
    if path.to_big_int().is_some() {
        return in_library(vm, name, Args::new(std::slice::from_ref(path)));
    }
    if path.class().lookup(s!("__fspath__")).is_none() && super::fspath(vm, path).is_err() {
        return Err(type_error!(
            "stat: path should be string, bytes, os.PathLike or integer, not {}",
            path.type_name()
        ));
    }
    ask(vm, function, Args::new(std::slice::from_ref(path)), Declined::Fails)
}

#[members(POSIXPATH)]
impl PathFunctions {
    /// Join paths with slashes. An absolute one discards those before it.
    fn join(vm: &mut Vm, args: Args<'_>) -> Step {
        if args.has_keywords() || args.values().is_empty() {
            return in_library(vm, s!("join"), args);
        }
        let mut joined = Vec::with_capacity(64);
        for part in args.values() {
            let Some(part) = as_text(part) else { return in_library(vm, s!("join"), args) };
            vm.charge_bytes(part.byte_len() + 16)?;
            if part.as_bytes().starts_with(b"/") {
                joined.clear();
            } else if !matches!(joined[..], [] | [.., b'/']) {
                joined.push(b'/');
            }
            joined.add_all(part.as_bytes())?;
        }
        Ok(Flow::ready(Str::from_text(&joined)))
    }

    fn split(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("split"), args, |_, path| Ok((dirname(path), basename(path))))
    }

    fn dirname(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("dirname"), args, |_, path| Ok(dirname(path)))
    }

    fn basename(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("basename"), args, |_, path| Ok(basename(path)))
    }

    fn splitext(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("splitext"), args, |_, path| {
            let (stem, extension) = path.as_bytes().split_at(extension_start(path.as_bytes()));
            Ok((path.piece(stem), path.piece(extension)))
        })
    }

    fn isabs(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("isabs"), args, |_, path| Ok(path.as_bytes().starts_with(b"/")))
    }

    fn normpath(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("normpath"), args, |_, path| {
            reserve(path.byte_len().saturating_mul(10)).map(|()| normpath(path.as_bytes()))
        })
    }

    fn abspath(vm: &mut Vm, args: Args<'_>) -> Step {
        of_text(vm, s!("abspath"), args, |vm, path| Ok(normpath(from_cwd(vm, path)?.as_bytes())))
    }

    fn exists(vm: &mut Vm, #[named] path: &Value) -> Step {
        predicate(vm, s!("exists"), OsFunction::Exists, path)
    }

    fn isfile(vm: &mut Vm, #[named] path: &Value) -> Step {
        predicate(vm, s!("isfile"), OsFunction::IsFile, path)
    }

    fn isdir(vm: &mut Vm, #[named] s: &Value) -> Step {
        predicate(vm, s!("isdir"), OsFunction::IsDir, s)
    }

    fn islink(vm: &mut Vm, #[named] path: &Value) -> Step {
        predicate(vm, s!("islink"), OsFunction::IsSymlink, path)
    }
}

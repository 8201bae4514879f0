"""The functions of `os` and `os.path` that act on one path."""

from __future__ import annotations

from errno import EINVAL, ENOENT, ENOTDIR, EPERM

from _host_os import absolute, ask, called_by_library, fspath, masked, offer, open_files, os_error, set_cwd
from _os_builtin import builtin
from _os_paths import located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TYPE_MASK, DIRECTORY, REGULAR, SYMLINK = 0o170000, 0o040000, 0o100000, 0o120000
_FIELDS = ("st_mode", "st_ino", "st_dev", "st_nlink", "st_uid", "st_gid", "st_size", "st_atime", "st_mtime", "st_ctime")


def _item(index: int) -> property:
    return property(lambda self: self[index])


def _seconds(index: int) -> property:
    return property(lambda self: self._times[index])


def _nanoseconds(index: int) -> property:
    return property(lambda self: int(self._times[index] // 1) * 10**9 + round(self._times[index] % 1 * 1e9))


class stat_result(tuple[int, ...] if TYPE_CHECKING else tuple):  # type: ignore[misc]
    """The result of `os.stat`. As items the times are whole seconds; as attributes they keep their fractions."""

    __module__ = "os"
    __match_args__ = _FIELDS[:7]
    _fields = _FIELDS
    n_sequence_fields = 10
    _times: tuple[float, float, float]

    def __new__(cls, sequence: Any) -> Any:
        if len(sequence) < 10:
            raise TypeError(f"os.stat_result() takes an at least 10-sequence ({len(sequence)}-sequence given)")
        accessed, modified, changed = times = tuple(sequence[7:10])
        self = tuple.__new__(cls, (*sequence[:7], int(accessed), int(modified), int(changed)))
        self._times = times
        return self

    st_mode, st_ino, st_dev, st_nlink, st_uid, st_gid, st_size = map(_item, range(7))
    st_atime, st_mtime, st_ctime = map(_seconds, range(3))
    st_atime_ns, st_mtime_ns, st_ctime_ns = map(_nanoseconds, range(3))
    st_blksize, st_rdev = 4096, 0
    st_blocks = property(lambda self: (self[6] + 4095) // 4096 * 8)

    def __repr__(self) -> str:
        return f"os.stat_result({', '.join(f'{name}={value}' for name, value in zip(_FIELDS, self))})"


def checked(function: str, path: Any, *directories: object, argument: str = "path", numbers: bool = False) -> Any:
    """The `str` or `bytes` of a path argument, with the errors that CPython gives for the rest."""
    if directories.count(None) != len(directories):
        raise NotImplementedError(f"{function}: dir_fd unavailable on this platform")
    if type(path) is not str:
        if numbers and isinstance(path, int):
            import _descriptors

            path = _descriptors.lookup(path).path
            if path is None:
                raise os_error(EINVAL)
        elif isinstance(path, (str, bytes)) or hasattr(type(path), "__fspath__"):
            path = fspath(path)
        else:
            kinds = "string, bytes, os.PathLike or integer" if numbers else "string, bytes or os.PathLike"
            raise TypeError(f"{function}: {argument} should be {kinds}, not {type(path).__name__}")
    if ("\0" if isinstance(path, str) else b"\0") in path:
        raise ValueError(f"{function}: embedded null character in {argument}")
    return path


def like(model: str | bytes, text: str) -> Any:
    return text if isinstance(model, str) else text.encode("utf-8", "surrogateescape")


@builtin
def stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Any:
    if isinstance(path, int):
        import _descriptors

        return stat_result(_descriptors.lookup(path).stat())
    if not follow_symlinks:
        return lstat(path, dir_fd=dir_fd)
    return stat_result(ask("Path.stat", checked("stat", path, dir_fd, numbers=True)))


@builtin
def lstat(path: Any, *, dir_fd: int | None = None) -> Any:
    path = checked("lstat", path, dir_fd)
    fields = ask("Path.lstat", path)
    if fields is ...:
        is_link = ask("Path.is_symlink", path)
        fields = (SYMLINK | 0o777, 0, 0, 1, 0, 0, 0, 0.0, 0.0, 0.0) if is_link else ask("Path.stat", path)
    return stat_result(fields)


@builtin
def access(
    path: Any, mode: int, *, dir_fd: int | None = None, effective_ids: bool = False, follow_symlinks: bool = True
) -> bool:
    try:
        permissions = stat(checked("access", path, dir_fd), follow_symlinks=follow_symlinks)[0]
    except OSError:
        return False
    return bool(permissions >> 6 & mode == mode)


@builtin
def chdir(path: Any) -> None:
    path = checked("chdir", path, numbers=True)
    if ask("Path.stat", path)[0] & TYPE_MASK != DIRECTORY:
        raise os_error(ENOTDIR, path)
    set_cwd(located(path))


@builtin
def listdir(path: Any = None) -> list[Any]:
    path = checked("listdir", "." if path is None else path, numbers=True)
    return [like(path, str(entry).rpartition("/")[2]) for entry in ask("Path.iterdir", path)]


@builtin
def mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    make_directory(checked("mkdir", path, dir_fd), mode, False, False)


def makedirs(name: Any, mode: int = 0o777, exist_ok: bool = False) -> None:
    make_directory(checked("mkdir", fspath(name)), mode, True, exist_ok)


def make_directory(path: Any, mode: int, parents: bool, exist_ok: bool) -> None:
    needs_chmod = masked(mode) != 0o755 and not (exist_ok and ask("Path.exists", path))
    ask("Path.mkdir", path, parents=bool(parents), exist_ok=bool(exist_ok))
    if needs_chmod:
        ask("Path.chmod", path, masked(mode))


def _displace(call: str, *paths: Any) -> None:
    if open_files():
        import _descriptors

        _descriptors.displace(call, *paths)
    else:
        ask(call, *paths)


@builtin
def unlink(path: Any, *, dir_fd: int | None = None) -> None:
    _displace("Path.unlink", checked("unlink", path, dir_fd))


@builtin
def remove(path: Any, *, dir_fd: int | None = None) -> None:
    _displace("Path.unlink", checked("remove", path, dir_fd))


@builtin
def rmdir(path: Any, *, dir_fd: int | None = None) -> None:
    ask("Path.rmdir", checked("rmdir", path, dir_fd))


def _move(function: str, src: Any, dst: Any, *directories: object) -> None:
    source = checked(function, src, *directories, argument="src")
    _displace("Path.rename", source, checked(function, dst, argument="dst"))


@builtin
def rename(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
    _move("rename", src, dst, src_dir_fd, dst_dir_fd)


@builtin
def replace(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
    _move("replace", src, dst, src_dir_fd, dst_dir_fd)


def _parent(path: Any) -> Any:
    from posixpath import dirname

    return dirname(path.rstrip(like(path, "/")))


def _remove_empty_parents(path: Any) -> None:
    while path := _parent(path):
        try:
            rmdir(path)
        except OSError:
            break


def removedirs(name: Any) -> None:
    rmdir(name)
    _remove_empty_parents(fspath(name))


def renames(old: Any, new: Any) -> None:
    if parent := _parent(fspath(new)):
        makedirs(parent, exist_ok=True)
    rename(old, new)
    _remove_empty_parents(fspath(old))


@builtin
def readlink(path: Any, *, dir_fd: int | None = None) -> Any:
    path = checked("readlink", path, dir_fd)
    target = ask("Path.readlink", path)
    if target is ...:
        if not ask("Path.is_symlink", path):
            raise os_error(EINVAL if ask("Path.exists", path) else ENOENT, path)
        target = str(ask("Path.resolve", path))
    return like(path, target)


@builtin
def symlink(src: Any, dst: Any, target_is_directory: bool = False, *, dir_fd: int | None = None) -> None:
    raise os_error(EPERM, fspath(src), fspath(dst))


@builtin
def link(src: Any, dst: Any, **options: object) -> None:
    raise os_error(EPERM, fspath(src), fspath(dst))


def _set_attribute(call: str, path: Any, *values: object) -> None:
    """A handler has no call for attributes, so its files only have to exist."""
    if ask(call, path, *values) is ...:
        ask("Path.stat", path)


@builtin
def chmod(path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    path = checked("chmod", path, dir_fd, numbers=True)
    if not isinstance(mode, int):
        raise TypeError(f"{type(mode).__name__!r} object cannot be interpreted as an integer")
    if not follow_symlinks and ask("Path.is_symlink", path):
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    _set_attribute("Path.chmod", path, mode & 0o7777)


@builtin
def chown(path: Any, uid: int, gid: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    """Every file belongs to user and group 0, and stays so."""
    stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    if uid not in (-1, 0) or gid not in (-1, 0):
        raise os_error(EPERM, fspath(path))


@builtin
def utime(
    path: Any, times: Any = None, *, ns: Any = None, dir_fd: int | None = None, follow_symlinks: bool = True
) -> None:
    path = checked("utime", path, dir_fd, numbers=True)
    if times is not None and ns is not None:
        raise ValueError("utime: you may specify either 'times' or 'ns' but not both")
    if times is not None and (type(times) is not tuple or len(times) != 2):
        raise TypeError("utime: 'times' must be either a tuple of two ints or None")
    if ns is not None and (type(ns) is not tuple or len(ns) != 2):
        raise TypeError("utime: 'ns' must be a tuple of two ints")
    seconds = [time / 10**9 for time in ns] if ns else [time + 0.0 for time in times] if times else [None, None]
    _set_attribute("Path.utime", path, *seconds)


@builtin
def truncate(path: Any, length: int) -> None:
    import _descriptors

    if isinstance(path, int):
        _descriptors.lookup(path).truncate(length)
    else:
        _descriptors.open_path(checked("truncate", path), _descriptors.O_RDWR, 0, False, False).truncate(length)


def lexists(path: Any) -> bool:
    return bool(ask("Path.exists", path) or ask("Path.is_symlink", path))


def realpath(filename: Any, /, *, strict: Any = False) -> Any:
    path = fspath(filename)
    name = checked("lstat", path) or "."
    reply = (offer if called_by_library() else ask)("Path.resolve", name)
    resolved = absolute(name) if reply is ... else str(reply)
    if strict:
        try:
            ask("Path.stat", resolved)
        except FileNotFoundError:
            # Anything else that is true is `ALLOW_MISSING`.
            if isinstance(strict, int):
                raise
    return like(path, resolved)


def getsize(filename: Any) -> Any:
    return stat(filename)[6]


def getatime(filename: Any) -> Any:
    return stat(filename).st_atime


def getmtime(filename: Any) -> Any:
    return stat(filename).st_mtime


def getctime(filename: Any) -> Any:
    return stat(filename).st_ctime


def samefile(f1: Any, f2: Any) -> bool:
    first, second = stat(f1), stat(f2)
    # A handler need not number its files.
    return bool(first[1:3] == second[1:3] and (first[1] or absolute(realpath(f1)) == absolute(realpath(f2))))


def ismount(path: Any) -> bool:
    here = absolute(path)
    if here == "/" or not ask("Path.is_dir", path):
        return bool(path) and here == "/"
    try:
        above = offer("Path.stat", here + "/..")
    except OSError:
        return True
    return bool(above is ... or above[2] != ask("Path.stat", here)[2])

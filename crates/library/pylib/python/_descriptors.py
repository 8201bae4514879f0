"""Open files and their numbers. The host holds nothing for them: each operation is a call that names the path."""

from __future__ import annotations

import sys
from _weakref import ref
from errno import EBADF, EEXIST, EINVAL, EISDIR, EMFILE, ENOENT, ENOTDIR, ESPIPE
from os import O_APPEND, O_CLOEXEC, O_CREAT, O_DIRECTORY, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY

from _host_os import absolute, ask, masked, offer, open_files, os_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["O_APPEND", "O_CLOEXEC", "O_CREAT", "O_EXCL", "O_RDONLY", "O_RDWR", "O_TRUNC", "O_WRONLY", "Descriptor"]

_MAX_NUMBERS = 1024
_LARGEST_OFFSET = (1 << 63) - 1
_SMALLEST_READ = 4096


class MontyFileHandle:
    """A handler's reply to `open`."""

    def __init__(self, path: str, mode: str, position: int) -> None:
        self.path, self.mode, self.position = path, mode, position


class Descriptor:
    """What a number or a `FileIO` refers to. This base stands for something that is not a regular file."""

    seekable = False
    path: str | None = None

    def require_file(self, name: object) -> None:
        """Fail if no stream can be made of this."""

    def read(self, size: int) -> bytes:
        raise os_error(EBADF)

    def write(self, data: bytes) -> int:
        raise os_error(EBADF)

    def seek(self, offset: int, whence: int) -> int:
        raise os_error(ESPIPE)

    def seek_end_lazily(self) -> None:
        self.seek(0, 2)

    def tell(self) -> int:
        return self.seek(0, 1)

    def truncate(self, size: int) -> None:
        raise os_error(EINVAL)

    def stat(self) -> Any:
        return (0o010600, 0, 0, 1, 0, 0, 0, 0.0, 0.0, 0.0) if self.path is None else ask("Path.stat", self.path)


class _Empty(Descriptor):
    """Standard input, and the null device."""

    def read(self, size: int) -> bytes:
        return b""

    def write(self, data: bytes) -> int:
        return len(data)


class _Output(Descriptor):
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, data: bytes) -> int:
        return int(self.stream.buffer.write(data))


class _Directory(Descriptor):
    def __init__(self, path: str) -> None:
        self.path = path

    def require_file(self, name: object) -> None:
        raise os_error(EISDIR, name)

    def read(self, size: int) -> bytes:
        raise os_error(EISDIR)


class _File(Descriptor):
    """A file of a mount is read in ranges. A handler's is loaded whole on first use, and then kept up to date."""

    seekable = True
    # None once the file has been unlinked: then `content` is all there is of it.
    path: str | None
    content: bytes | bytearray | None = None
    # None for the end of a file whose size is not known yet.
    position: int | None = 0
    # Known for a mounted file as of its opening, and for a handler's once it has been emptied or loaded.
    size: int | None = None
    characters_to_skip = 0

    def __init__(self, path: str, flags: int, handle: Any, as_text: bool) -> None:
        self.path = path
        self.reads, self.writes = not flags & O_WRONLY, bool(flags & (O_WRONLY | O_RDWR))
        self.appends = bool(flags & O_APPEND)
        self.as_text = as_text
        self.is_mounted = type(handle) is int
        if self.is_mounted:
            self.size = handle
        elif not isinstance(handle, MontyFileHandle):
            raise TypeError(f"the reply to open must be a MontyFileHandle, not {type(handle).__name__}")
        elif flags & (O_TRUNC | O_EXCL):
            self.size = 0
        elif as_text:
            self.characters_to_skip = handle.position
        else:
            self.position = handle.position
        key = id(self)
        open_files()[key] = ref(self, lambda _: open_files().pop(key, None))

    def load(self) -> bytes | bytearray:
        if self.content is None:
            whole = ask("Path.read_text" if self.as_text else "Path.read_bytes", self.path)
            if self.characters_to_skip:
                self.position = len(_encoded(whole[: self.characters_to_skip]))
                self.characters_to_skip = 0
            self.content = _encoded(whole)
            self.size = len(self.content)
        return self.content

    def end(self) -> int:
        if self.is_mounted and self.content is None:
            return int(ask("Path.stat", self.path)[6])
        if self.size is None and not self.reads:
            self.size = int(ask("Path.stat", self.path)[6])
        return len(self.load()) if self.size is None else self.size

    def tell(self) -> int:
        if self.characters_to_skip:
            self.load()
        if self.position is None:
            self.position = self.end()
        return self.position

    def seek_end_lazily(self) -> None:
        self.position, self.characters_to_skip = self.size, 0

    def seek(self, offset: int, whence: int) -> int:
        if self.reads and not self.is_mounted:
            self.load()
        target = offset + (self.end() if whence == 2 else self.tell() if whence == 1 else 0)
        if not 0 <= whence <= 2 or not 0 <= target <= _LARGEST_OFFSET:
            raise os_error(EINVAL)
        self.position = target
        return target

    def read(self, size: int) -> bytes:
        if not self.reads:
            raise os_error(EBADF)
        start = self.tell()
        data: Any = ...
        if self.is_mounted and self.content is None:
            data = self.read_mounted(start, size)
        if data is ...:
            self.is_mounted = False
            data = bytes(self.load()[start : None if size < 0 else start + size])
        self.position = start + len(data)
        return data

    def read_mounted(self, start: int, size: int) -> Any:
        if size < 0:
            return ask("Path.read_range", self.path, start, _LARGEST_OFFSET)
        while True:
            try:
                return ask("Path.read_range", self.path, start, size)
            except MemoryError:
                # A raw read may come back short, so the file streams through whatever room the mount has.
                if size <= _SMALLEST_READ:
                    raise
                size //= 4

    def write(self, data: bytes) -> int:
        if not self.writes:
            raise os_error(EBADF)
        if not data:
            return 0
        start = self.size if self.appends else self.tell()
        if self.path is None:
            pass
        elif self.appends or start is None or start == self.size:
            self.append(data)
        elif offer("Path.write_bytes_at", self.path, start, data) is ...:
            ask("Path.write_bytes", self.path, bytes(_overwritten(bytearray(self.load()), start, data)))
        if start is None:
            self.position = None
            return len(data)
        if self.content is not None:
            self.content = _overwritten(self.content, start, data)
        self.position = start + len(data)
        if self.size is not None and self.position > self.size:
            self.size = self.position
        return len(data)

    def append(self, data: bytes) -> None:
        if self.as_text and not self.is_mounted:
            try:
                text = data.decode()
            except UnicodeDecodeError:
                self.as_text = False
            else:
                ask("Path.append_text", self.path, text)
                return
        ask("Path.append_bytes", self.path, data)

    def truncate(self, size: int) -> None:
        if not self.writes or not 0 <= size <= _LARGEST_OFFSET:
            raise os_error(EINVAL)
        self.tell()
        if size == self.size and not self.is_mounted:
            return
        if not self.is_mounted or ask("Path.truncate", self.path, size) is ...:
            resized = bytes(self.load()[:size]).ljust(size, b"\0")
            if self.path is not None:
                ask("Path.write_bytes", self.path, resized)
            self.content = resized
        self.size = size

    def stat(self) -> Any:
        return (0o100600, 0, 0, 0, 0, 0, self.size, 0.0, 0.0, 0.0) if self.path is None else super().stat()


def _encoded(content: Any) -> bytes:
    if isinstance(content, str):
        return content.encode()
    if not isinstance(content, bytes):
        raise TypeError(f"the content of a file must be str or bytes, not {type(content).__name__}")
    return content


def _overwritten(content: bytes | bytearray, start: int, data: bytes) -> bytearray:
    if not isinstance(content, bytearray):
        content = bytearray(content)
    content += bytes(max(0, start - len(content)))
    content[start : start + len(data)] = data
    return content


def _create_exclusive(name: str | bytes, mode: str, permissions: int) -> Any:
    handle = offer("Path.create_exclusive", name, mode, permissions=permissions)
    if handle is not ...:
        return handle
    if ask("Path.exists", name):
        raise os_error(EEXIST, name)
    return ask("open", name, mode.replace("x", "w"))


def open_path(name: str | bytes, flags: int, permissions: int, is_text: bool, is_utf8: bool) -> Descriptor:
    """Open as `open(2)` does, with the calls of the basic table wherever one of its modes fits the flags."""
    if name == "/dev/null":
        return _Empty()
    suffix = ("" if is_text else "b") + ("+" if flags & O_RDWR else "")
    writes = flags & (O_WRONLY | O_RDWR)
    permissions = masked(permissions)
    needs_chmod = flags & O_CREAT and permissions != 0o644 and (flags & O_EXCL or not ask("Path.exists", name))
    if flags & O_CREAT and flags & O_EXCL:
        handle = _create_exclusive(name, "x" + suffix, permissions)
    elif flags & O_CREAT:
        handle = ask("open", name, ("w" if flags & O_TRUNC else "a") + suffix)
    else:
        handle = ask("open", name, "r" + suffix + ("+" if flags & O_WRONLY else ""))
        if writes and flags & O_TRUNC:
            handle = ask("open", name, "w" + suffix)
    if needs_chmod:
        ask("Path.chmod", name, permissions)
    return _File(absolute(name), flags if writes or flags & O_CREAT else O_RDONLY, handle, is_text and is_utf8)


def open_number(name: str | bytes, flags: int, permissions: int) -> int:
    if not flags & (O_WRONLY | O_RDWR | O_CREAT) and name != "/dev/null":
        if ask("Path.is_dir", name):
            return install(_Directory(absolute(name)))
        if flags & O_DIRECTORY:
            raise os_error(ENOTDIR if ask("Path.exists", name) else ENOENT, name)
    return install(open_path(name, flags, permissions, False, False))


_numbers: dict[int, Descriptor] = {0: _Empty(), 1: _Output(sys.__stdout__), 2: _Output(sys.__stderr__)}


def install(descriptor: Descriptor, number: int | None = None) -> int:
    if number is None:
        number = next((free for free in range(_MAX_NUMBERS) if free not in _numbers), None)
        if number is None:
            raise os_error(EMFILE)
    if not 0 <= number < _MAX_NUMBERS:
        raise os_error(EBADF)
    _numbers[number] = descriptor
    return number


def lookup(number: int) -> Descriptor:
    if not isinstance(number, int):
        raise TypeError(f"{type(number).__name__!r} object cannot be interpreted as an integer")
    if number not in _numbers:
        raise os_error(EBADF)
    return _numbers[number]


def close(number: int) -> None:
    lookup(number)
    del _numbers[number]


def _open_at_or_below(path: str) -> list[_File]:
    files = [reference() for reference in list(open_files().values())]
    return [file for file in files if file and file.path and (file.path + "/").startswith(path + "/")]


def displace(call: str, name: Any, *target: Any) -> None:
    """Unlink or rename as POSIX does: an open file follows its new name, and outlives its last one."""
    source = absolute(name)
    doomed = absolute(target[0]) if target else source
    orphans = [] if target and doomed == source else [file for file in _open_at_or_below(doomed) if file.path == doomed]
    try:
        content = ask("Path.read_bytes", doomed) if any(file.reads for file in orphans) else b""
    except (OSError, MemoryError):
        # Removal must not depend on whether the file can be kept; its readers will find it missing.
        orphans, content = [], b""
    ask(call, name, *target)
    for file in orphans:
        file.path, file.content, file.size, file.is_mounted = None, content, len(content), False
    for file in _open_at_or_below(source) if target else ():
        file.path = doomed + str(file.path)[len(source) :]

"""Open files and their numbers. The host holds nothing for them: each operation is a call that names the path."""

from __future__ import annotations

import sys
from _io import _read_input
from _weakref import ref
from errno import EBADF, EEXIST, EINVAL, EISDIR, EMFILE, ENOENT, ENOTDIR, ESPIPE
from os import O_APPEND, O_CLOEXEC, O_CREAT, O_DIRECTORY, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY

from _host_os import ask, check_writes, feed_number, flush_writes, hold_write, masked, offer, open_files, os_error
from _os_paths import located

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

    def flush(self) -> None:
        """Make the writes that were held back, and raise the error of any that is refused."""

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
    """The null device."""

    def read(self, size: int) -> bytes:
        return b""

    def write(self, data: bytes) -> int:
        return len(data)


class _Input(Descriptor):
    def read(self, size: int) -> bytes:
        return _read_input(size) if size >= 0 else b"".join(iter(lambda: _read_input(size), b""))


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


class _Node:
    """What all the handles of one file know of it."""

    # A handler's file is loaded whole on first use, and then kept up to date.
    content: bytes | bytearray | None = None
    # As of the program's last operation on the file, if that told.
    size: int | None = None
    is_read = False

    def __init__(self, path: str) -> None:
        # None once the file has been unlinked: then `content` is all there is of it.
        self.path: str | None = None
        self.move(path)

    def move(self, path: str | None) -> None:
        open_files().pop(self.path, None)
        self.path = path
        if path is not None:
            open_files()[path] = ref(self, lambda dead: open_files().get(path) is dead and open_files().pop(path))

    def note_write(self, start: int | None, data: bytes) -> None:
        if start is None:
            return self.forget()
        if self.content is not None:
            self.content = _overwritten(self.content, start, data)
        if self.size is not None:
            self.size = max(self.size, start + len(data))

    def forget(self) -> None:
        """The file may have changed in a way that no handle saw."""
        self.content = self.size = None


def _node_at(path: str) -> _Node | None:
    reference = open_files().get(path)
    return reference() if reference else None


class _File(Descriptor):
    """One handle of a regular file. A file of a mount is read in ranges."""

    seekable = True
    # None for the end of a file whose size is not known yet.
    position: int | None = 0
    characters_to_skip = 0
    # The latest write, while more can be added to it. Its end is then the position.
    held: Any = None
    # The feed in which a write last succeeded.
    written_in: int | None = None

    def __init__(self, path: str, flags: int, handle: Any, as_text: bool) -> None:
        self.reads, self.writes = not flags & O_WRONLY, bool(flags & (O_WRONLY | O_RDWR))
        self.appends = bool(flags & O_APPEND)
        self.as_text = as_text
        self.is_mounted = type(handle) is int
        if not self.is_mounted and not isinstance(handle, MontyFileHandle):
            raise TypeError(f"the reply to open must be a MontyFileHandle, not {type(handle).__name__}")
        self.node = _node_at(path) or _Node(path)
        self.node.forget()
        self.node.is_read |= self.reads
        if self.is_mounted:
            self.node.size = handle
        elif flags & (O_TRUNC | O_EXCL):
            self.node.size = 0
        elif as_text:
            self.characters_to_skip = handle.position
        else:
            self.position = handle.position

    @property
    def path(self) -> str | None:  # type: ignore[override]
        return self.node.path

    def is_ranged(self) -> bool:
        return self.is_mounted and self.node.content is None

    def load(self) -> bytes | bytearray:
        node = self.node
        if node.content is None:
            node.content = _encoded(ask("Path.read_text" if self.as_text else "Path.read_bytes", node.path))
            node.size = len(node.content)
        if self.characters_to_skip:
            self.position = len(node.content.decode()[: self.characters_to_skip].encode())
            self.characters_to_skip = 0
        return node.content

    def end(self) -> int:
        self.settle()
        node = self.node
        if self.is_ranged() or (node.size is None and not self.reads):
            node.size = int(ask("Path.stat", node.path)[6])
        return len(self.load()) if node.size is None else node.size

    def tell(self) -> int:
        self.settle()
        if self.characters_to_skip:
            self.load()
        if self.position is None:
            self.position = self.end()
        return self.position

    def seek_end_lazily(self) -> None:
        self.position, self.characters_to_skip = self.node.size, 0

    def seek(self, offset: int, whence: int) -> int:
        self.settle()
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
        data: Any = self.read_mounted(start, size) if self.is_ranged() else ...
        if data is ...:
            self.is_mounted = False
            data = bytes(self.load()[start : None if size < 0 else start + size])
        self.position = start + len(data)
        return data

    def read_mounted(self, start: int, size: int) -> Any:
        if size < 0:
            return ask("Path.read_range", self.node.path, start, _LARGEST_OFFSET)
        while True:
            try:
                return ask("Path.read_range", self.node.path, start, size)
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
        self.settle()
        if not self.appends:
            self.tell()
        # The position moves first, so that another thread writes after this one.
        before, start = self.position, self.node.size if self.appends else self.position
        self.position = None if start is None else start + len(data)
        try:
            if self.node.path is not None:
                self.store(None if self.appends else start, data)
        except BaseException:
            self.position = before
            raise
        self.node.note_write(start, data)
        self.written_in = feed_number()
        return len(data)

    def write_behind(self, data: bytes, buffer_size: int) -> Any:
        """Write, and give the held write to which more can be added, if there is one.

        A handler gets each write as a call. So does the first of each feed, which shows at once whether it may be made.
        """
        node = self.node
        self.flush()
        can_wait = node.path is None or (self.is_ranged() and self.written_in == feed_number())
        if not (can_wait and self.writes and 0 < len(data) < buffer_size):
            self.write(data)
            return None
        if node.path is not None:
            node.size = None
        start = node.size if self.appends else self.held or self.position
        held = self.held = hold_write(node.path, start, data, buffer_size)
        return held

    def settle(self) -> None:
        """End the held write. Only that of an unlinked file is ours to make."""
        if (held := self.held) is not None:
            self.held, self.position = None, held.seal()
            if self.node.path is None and (data := held.take()):
                self.node.note_write(held.offset, data)

    def flush(self) -> None:
        held, path = self.held, self.node.path
        self.settle()
        if path is not None:
            flush_writes(path)
            try:
                check_writes(path)
            except BaseException:
                self.position = held.offset if held else self.position
                raise

    def store(self, start: int | None, data: bytes) -> None:
        """Write at `start`, or append. A handler need only be able to append."""
        path = self.node.path
        if start is None or (start == self.node.size and not self.is_mounted):
            self.append(data)
        elif offer("Path.write_bytes_at", path, start, data) is not ...:
            pass
        elif self.node.size is None and start == self.end():
            self.append(data)
        else:
            ask("Path.write_bytes", path, bytes(_overwritten(bytearray(self.load()), start, data)))

    def append(self, data: bytes) -> None:
        if self.as_text and not self.is_mounted:
            try:
                text = data.decode()
            except UnicodeDecodeError:
                self.as_text = False
            else:
                ask("Path.append_text", self.node.path, text)
                return
        ask("Path.append_bytes", self.node.path, data)

    def truncate(self, size: int) -> None:
        if not self.writes or not 0 <= size <= _LARGEST_OFFSET:
            raise os_error(EINVAL)
        self.tell()
        node = self.node
        if size == node.size and not self.is_ranged():
            return
        if not self.is_ranged() or ask("Path.truncate", node.path, size) is ...:
            resized = bytes(self.load()[:size]).ljust(size, b"\0")
            if node.path is not None:
                ask("Path.write_bytes", node.path, resized)
            node.content = resized
        node.size = size

    def stat(self) -> Any:
        self.settle()
        return (0o100600, 0, 0, 0, 0, 0, self.node.size, 0.0, 0.0, 0.0) if self.path is None else super().stat()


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
    if isinstance(name, str) and name in _STANDARD_PATHS:
        return _STANDARD_PATHS[name]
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
    return _File(located(name), flags if writes or flags & O_CREAT else O_RDONLY, handle, is_text and is_utf8)


def open_number(name: str | bytes, flags: int, permissions: int) -> int:
    if not flags & (O_WRONLY | O_RDWR | O_CREAT) and name != "/dev/null":
        if ask("Path.is_dir", name):
            return install(_Directory(located(name)))
        if flags & O_DIRECTORY:
            raise os_error(ENOTDIR if ask("Path.exists", name) else ENOENT, name)
    return install(open_path(name, flags, permissions, False, False))


_numbers: dict[int, Descriptor] = {0: _Input(), 1: _Output(sys.__stdout__), 2: _Output(sys.__stderr__)}
_STANDARD_PATHS = {"/dev/stdin": _numbers[0], "/dev/stdout": _numbers[1], "/dev/stderr": _numbers[2]}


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


def displace(call: str, name: Any, *target: Any) -> None:
    """Unlink or rename as POSIX does: an open file follows its new name, and outlives its last one."""
    source = located(name)
    doomed = located(target[0]) if target else source
    orphan = None if target and doomed == source else _node_at(doomed)
    try:
        content = ask("Path.read_bytes", doomed) if orphan and orphan.is_read else b""
    except OSError, MemoryError:
        # Removal must not depend on whether the file can be kept; its readers will find it missing.
        orphan, content = None, b""
    ask(call, name, *target)
    if orphan:
        orphan.move(None)
        orphan.content, orphan.size = content, len(content)
    for path in [path for path in open_files() if (path + "/").startswith(source + "/")] if target else ():
        if node := _node_at(path):
            node.move(doomed + path[len(source) :])

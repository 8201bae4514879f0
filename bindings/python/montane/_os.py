"""The `os=` handler protocol: its calls, their replies, and a base class that dispatches them."""

from __future__ import annotations

import abc
import datetime
import os
import stat
import time
from collections.abc import Awaitable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, Final, Literal, NamedTuple, get_args

OsFunction = Literal[
    "Path.exists",
    "Path.is_file",
    "Path.is_dir",
    "Path.is_symlink",
    "open",
    "Path.create_exclusive",
    "Path.read_text",
    "Path.read_bytes",
    "Path.write_text",
    "Path.write_bytes",
    "Path.append_text",
    "Path.append_bytes",
    "Path.write_bytes_at",
    "Path.mkdir",
    "Path.unlink",
    "Path.rmdir",
    "Path.rename",
    "Path.iterdir",
    "Path.stat",
    "Path.resolve",
    "Path.absolute",
    "Path.scan",
    "os.getenv",
    "os.environ",
    "os.urandom",
    "time.time",
    "date.today",
    "datetime.now",
    "time.sleep",
    "asyncio.sleep",
    "system.sleep",
    "system.async_sleep",
]

_METHODS: Final[dict[str, str]] = {
    **{name: name.replace("Path.", "path_") for name in get_args(OsFunction) if name.startswith("Path.")},
    "open": "path_open",
    "os.getenv": "getenv",
    "os.environ": "get_environ",
    "os.urandom": "urandom",
    "time.time": "time",
    "date.today": "date_today",
    "datetime.now": "datetime_now",
    "time.sleep": "sleep",
    "asyncio.sleep": "async_sleep",
}

DEFAULT_MAX_URANDOM_BYTES: Final = 1 << 20


class _NotHandled:
    __slots__ = ()

    def __repr__(self) -> str:
        return "NOT_HANDLED"

    def __reduce__(self) -> str:
        return "NOT_HANDLED"


NOT_HANDLED: Final = _NotHandled()
"""The reply with which a handler declines a call."""


class StatResult(NamedTuple):
    """The reply to `Path.stat`: the ten fields of `os.stat_result`."""

    st_mode: int
    st_ino: int
    st_dev: int
    st_nlink: int
    st_uid: int
    st_gid: int
    st_size: int
    st_atime: float
    st_mtime: float
    st_ctime: float

    @classmethod
    def file_stat(cls, size: int, mode: int = 0o644, mtime: float | None = None) -> StatResult:
        """Describe a regular file, last changed at `mtime` or now."""
        return _stat_result(stat.S_IFREG, mode, 1, size, mtime)

    @classmethod
    def dir_stat(cls, mode: int = 0o755, mtime: float | None = None) -> StatResult:
        """Describe a directory, last changed at `mtime` or now."""
        return _stat_result(stat.S_IFDIR, mode, 2, 4096, mtime)


def _stat_result(kind: int, mode: int, links: int, size: int, mtime: float | None) -> StatResult:
    when = time.time() if mtime is None else mtime
    return StatResult(mode if stat.S_IFMT(mode) else mode | kind, 0, 0, links, 0, 0, size, when, when, when)


class ScanEntry(NamedTuple):
    """One item of the reply to `Path.scan`. `path` is relative to the root of the scan, which is `''`."""

    path: str
    is_dir: bool
    is_file: bool
    is_symlink: bool


class MontyFileHandle:
    """The reply to `open`, and what an open file becomes when it leaves the sandbox. It holds no descriptor."""

    __slots__ = ("_mode", "_path", "_position")

    def __init__(self, path: str | os.PathLike[str], mode: str, *, position: int = 0) -> None:
        letters = set(mode)
        actions = letters & set("rwxa")
        if len(letters) != len(mode) or letters - set("rwxabt+") or len(actions) != 1 or {"b", "t"} <= letters:
            raise ValueError(f"invalid mode: {mode!r}")
        if position < 0:
            raise ValueError(f"negative position: {position}")
        self._path = os.fspath(path)
        self._mode = "".join(letter for letter in "rwxab+" if letter in letters)
        self._position = position

    @property
    def path(self) -> str:
        return self._path

    @property
    def mode(self) -> str:
        return self._mode

    @property
    def position(self) -> int:
        """Where reading starts: in characters for a text file, in bytes for a binary one."""
        return self._position

    @property
    def binary(self) -> bool:
        return "b" in self._mode

    @property
    def readable(self) -> bool:
        return "r" in self._mode or "+" in self._mode

    @property
    def writable(self) -> bool:
        return "r" not in self._mode or "+" in self._mode

    def __repr__(self) -> str:
        return f"MontyFileHandle(path={self._path!r}, mode={self._mode!r})"


class AbstractOS(abc.ABC):
    """An `os=` handler with one method for each call. A method declines by raising `NotImplementedError`."""

    max_urandom_bytes: int = DEFAULT_MAX_URANDOM_BYTES
    max_sleep: float | None = None

    def __call__(
        self,
        *,
        name: OsFunction,
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any] | None = None,
        is_async: bool = False,
        **_future: Any,
    ) -> Any:
        try:
            return self.dispatch(name, args, kwargs, is_async=is_async)
        except NotImplementedError:
            return NOT_HANDLED

    def dispatch(
        self,
        function_name: OsFunction,
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any] | None = None,
        *,
        is_async: bool = False,
    ) -> Any:
        """Call the method that serves `function_name`."""
        if function_name not in _METHODS:
            raise NotImplementedError(f"unknown OS function: {function_name}")
        if function_name == "asyncio.sleep":
            return self.async_sleep(*args, is_async=is_async)
        return getattr(self, _METHODS[function_name])(*args, **(kwargs or {}))

    @abc.abstractmethod
    def path_exists(self, path: PurePosixPath) -> bool: ...

    @abc.abstractmethod
    def path_is_file(self, path: PurePosixPath) -> bool: ...

    @abc.abstractmethod
    def path_is_dir(self, path: PurePosixPath) -> bool: ...

    @abc.abstractmethod
    def path_is_symlink(self, path: PurePosixPath) -> bool: ...

    @abc.abstractmethod
    def path_read_text(self, path: PurePosixPath) -> str: ...

    @abc.abstractmethod
    def path_read_bytes(self, path: PurePosixPath) -> bytes: ...

    @abc.abstractmethod
    def path_write_text(self, path: PurePosixPath, data: str) -> int:
        """Create or replace a file, and return the characters written."""

    @abc.abstractmethod
    def path_write_bytes(self, path: PurePosixPath, data: bytes) -> int:
        """Create or replace a file, and return the bytes written."""

    @abc.abstractmethod
    def path_mkdir(self, path: PurePosixPath, parents: bool, exist_ok: bool) -> None: ...

    @abc.abstractmethod
    def path_unlink(self, path: PurePosixPath) -> None: ...

    @abc.abstractmethod
    def path_rmdir(self, path: PurePosixPath) -> None: ...

    @abc.abstractmethod
    def path_iterdir(self, path: PurePosixPath) -> list[PurePosixPath]:
        """The full path of each entry of a directory."""

    @abc.abstractmethod
    def path_stat(self, path: PurePosixPath) -> StatResult: ...

    @abc.abstractmethod
    def path_rename(self, path: PurePosixPath, target: PurePosixPath) -> None: ...

    @abc.abstractmethod
    def path_resolve(self, path: PurePosixPath) -> str: ...

    @abc.abstractmethod
    def path_absolute(self, path: PurePosixPath) -> str: ...

    @abc.abstractmethod
    def getenv(self, key: str, default: str | None = None) -> str | None: ...

    @abc.abstractmethod
    def get_environ(self) -> dict[str, str]: ...

    def path_open(self, path: PurePosixPath, mode: str) -> MontyFileHandle:
        """Check (`r`), truncate (`w`) or create (`a`) a file. Reads and writes then arrive as calls of their own."""
        raise NotImplementedError

    def path_create_exclusive(self, path: PurePosixPath, mode: str, permissions: int = 0o666) -> MontyFileHandle:
        """Create a file that must not exist. If this declines, the sandbox asks `path_exists` and then opens."""
        raise NotImplementedError

    def path_append_text(self, path: PurePosixPath, data: str) -> int:
        raise NotImplementedError

    def path_append_bytes(self, path: PurePosixPath, data: bytes) -> int:
        raise NotImplementedError

    def path_write_bytes_at(self, path: PurePosixPath, offset: int, data: bytes) -> int:
        """Overwrite part of a file. If this declines, the sandbox writes the whole file again."""
        raise NotImplementedError

    def path_scan(
        self,
        path: PurePosixPath,
        *,
        max_depth: int | None = None,
        follow_symlinks: bool = False,
        pattern: Sequence[str] | None = None,
        case_sensitive: bool | None = None,
        recurse_symlinks: bool = False,
    ) -> list[ScanEntry] | dict[str, list[str]]:
        """List `path` and what is below it. The glob arguments are hints, since the sandbox filters the entries."""
        root = self._scan_entry(path, "")
        if not (root.is_dir or root.is_file or root.is_symlink):
            self.path_stat(path)
        entries = [root]
        # With each directory go the real paths of the links above it, so that a cycle is entered only once.
        pending: list[tuple[PurePosixPath, str, int, frozenset[str]]] = [(path, "", 0, frozenset())]
        while root.is_dir and pending:
            directory, prefix, depth, links = pending.pop()
            if depth == max_depth:
                continue
            try:
                children = self.path_iterdir(directory)
            except OSError:
                if depth == 0:
                    raise
                continue
            for child in map(PurePosixPath, children):
                entry = self._scan_entry(child, prefix + child.name)
                entries.append(entry)
                if entry.is_dir and not entry.is_symlink:
                    pending.append((child, entry.path + "/", depth + 1, links))
                elif entry.is_dir and follow_symlinks and (target := self.path_resolve(child)) not in links:
                    pending.append((child, entry.path + "/", depth + 1, links | {target}))
        return entries

    def _scan_entry(self, path: PurePosixPath, relative: str) -> ScanEntry:
        is_dir = self.path_is_dir(path)
        return ScanEntry(relative, is_dir, not is_dir and self.path_is_file(path), self.path_is_symlink(path))

    def urandom(self, size: int) -> bytes:
        if size > self.max_urandom_bytes:
            raise MemoryError(f"os.urandom() size exceeds max_urandom_bytes ({self.max_urandom_bytes})")
        return os.urandom(size)

    def date_today(self) -> datetime.date:
        return datetime.date.today()

    def datetime_now(self, tz: datetime.tzinfo | None = None) -> datetime.datetime:
        return datetime.datetime.now(tz)

    def time(self, caller: str = "time.time") -> float:
        """Seconds since the epoch. `caller` names the function that asks, such as `'time.monotonic'`."""
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(self._capped(seconds))

    def async_sleep(self, delay: float, *, is_async: bool) -> Awaitable[None] | None:
        if not is_async:
            time.sleep(self._capped(delay))
            return None
        # Importing asyncio takes longer than importing the whole of this package.
        import asyncio

        return asyncio.sleep(self._capped(delay))

    def _capped(self, seconds: float) -> float:
        return max(0, seconds if self.max_sleep is None else min(seconds, self.max_sleep))

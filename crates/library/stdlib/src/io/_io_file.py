"""`FileIO`, the raw stream over an open file."""

from __future__ import annotations

from _io import UnsupportedOperation, _is_terminal

import _descriptors
from _descriptors import O_APPEND, O_CLOEXEC, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY, Descriptor
from _host_os import fspath
from _io_base import _RawIOBase, as_bytes, as_index, as_size, qualified_name, read_into, refuse_pickle
from _io_flush import flush_descriptor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FLAGS = {
    "r": O_RDONLY,
    "w": O_WRONLY | O_CREAT | O_TRUNC,
    "x": O_WRONLY | O_CREAT | O_EXCL,
    "a": O_WRONLY | O_CREAT | O_APPEND,
}


class FileIO(_RawIOBase):
    """An open file, read and written as bytes."""

    __module__ = "_io"
    __getstate__ = refuse_pickle
    _descriptor: Descriptor | None = None
    # Given only when the program asks for it, so that open files are not limited by the table of numbers.
    _number: int | None = None
    _closefd = True
    _path: str | None = None

    def __init__(self, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None) -> None:
        if not isinstance(mode, str):
            raise TypeError(f"FileIO() argument 'mode' must be str, not {type(mode).__name__}")
        self._open(file, mode, closefd, opener, False, False)

    def _open(self, file: Any, mode: str, closefd: bool, opener: Any, is_text: bool, is_utf8: bool) -> None:
        if mode.strip("rwxab+"):
            raise ValueError(f"invalid mode: {mode}")
        action = mode.replace("b", "").replace("+", "", 1)
        if action not in _FLAGS:
            raise ValueError("Must have exactly one of create/read/write/append mode and at most one plus")
        updates = "+" in mode
        flags = _FLAGS[action] & ~O_WRONLY | O_RDWR if updates else _FLAGS[action]
        self._reads, self._writes = updates or action == "r", updates or action != "r"
        self._mode = "rb+" if updates and action == "w" else action + "b" + "+" * updates
        self._closefd = bool(closefd)
        self.name = file
        if isinstance(file, int):
            if file < 0:
                raise ValueError("negative file descriptor")
            self._number = file
        elif not closefd:
            raise ValueError("Cannot use closefd=False with file name")
        elif opener is not None:
            self._number = opener(file, flags | O_CLOEXEC)
            if not isinstance(self._number, int):
                raise TypeError("expected integer from opener")
            if self._number < 0:
                raise ValueError(f"opener returned {self._number}")
        if self._number is None:
            descriptor = _descriptors.open_path(fspath(file), flags, 0o666, is_text, is_utf8)
        else:
            descriptor = _descriptors.lookup(self._number)
            descriptor.require_file(file)
        if action == "a" and descriptor.seekable:
            descriptor.seek_end_lazily()
        self._descriptor, self._path = descriptor, descriptor.path

    def _require_open(self) -> Descriptor:
        if self._descriptor is None:
            raise ValueError("I/O operation on closed file")
        return self._descriptor

    @property
    def closed(self) -> bool:
        return self._descriptor is None

    @property
    def closefd(self) -> bool:
        return self._closefd

    @property
    def mode(self) -> str:
        return self._mode

    def close(self) -> None:
        if self._descriptor is not None:
            try:
                super().close()
            finally:
                self._descriptor = None
                if self._number is not None and self._closefd:
                    _descriptors.close(self._number)

    def flush(self) -> None:
        flush_descriptor(self._require_open())

    def fileno(self) -> int:
        descriptor = self._require_open()
        if self._number is None:
            self._number = _descriptors.install(descriptor)
        return self._number

    def isatty(self) -> bool:
        self._require_open()
        return self._number is not None and _is_terminal(self._number)

    def readable(self) -> bool:
        self._require_open()
        return self._reads

    def writable(self) -> bool:
        self._require_open()
        return self._writes

    def seekable(self) -> bool:
        return self._require_open().seekable

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.readable():
            raise UnsupportedOperation("File not open for reading")
        return self._require_open().read(as_size(size))

    def readall(self) -> bytes:
        return FileIO.read(self, -1)

    def readinto(self, buffer: Any, /) -> int | None:
        return read_into(lambda size: FileIO.read(self, size), buffer)

    def _require_writable(self) -> Descriptor:
        if self._descriptor is None or not self._writes:
            self._require_open()
            raise UnsupportedOperation("File not open for writing")
        return self._descriptor

    def write(self, data: Any, /) -> int:
        return self._require_writable().write(as_bytes(data))

    def seek(self, pos: int, whence: int = 0, /) -> int:
        return self._require_open().seek(as_index(pos), as_index(whence))

    def tell(self) -> int:
        return self._require_open().tell()

    def truncate(self, size: int | None = None, /) -> int:
        descriptor = self._require_writable()
        size = descriptor.tell() if size is None else as_index(size)
        descriptor.truncate(size)
        return size

    def __repr__(self) -> str:
        if self.closed:
            return f"<{qualified_name(self)} [closed]>"
        return f"<{qualified_name(self)} name={self.name!r} mode={self._mode!r} closefd={self._closefd}>"


def handle_fields(stream: Any) -> tuple[str, str, int] | None:
    """What the host is shown of a stream over a file. It makes no call to the host."""
    raw, unread = stream, 0
    while hasattr(raw, "_queued"):
        unread += raw._queued()
        raw = raw._inner
    if not isinstance(raw, FileIO) or raw._path is None:
        return None
    held = getattr(raw._descriptor, "held", None)
    position = held.end() if held else getattr(raw._descriptor, "position", 0)
    return raw._path, getattr(stream, "mode", raw.mode), max(0, (position or 0) - unread)

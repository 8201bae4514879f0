"""The behaviour that every stream inherits."""

from __future__ import annotations

from _io import DEFAULT_BUFFER_SIZE, UnsupportedOperation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, NoReturn, Self


def as_index(value: Any) -> int:
    if type(value) is int:
        return value
    if not hasattr(type(value), "__index__"):
        raise TypeError(f"{type(value).__name__!r} object cannot be interpreted as an integer")
    return int(value.__index__())


def as_size(size: Any) -> int:
    if size is None:
        return -1
    if not hasattr(type(size), "__index__"):
        raise TypeError(f"argument should be integer or None, not {type(size).__name__!r}")
    return as_index(size)


def as_bytes(data: Any) -> bytes:
    if type(data) is bytes:
        return data
    try:
        return memoryview(data).tobytes()
    except TypeError:
        raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}") from None


def read_into(read: Any, buffer: Any) -> int | None:
    try:
        view = memoryview(buffer)
    except TypeError:
        view = memoryview(b"")
    if view.readonly:
        raise TypeError(f"readinto() argument must be read-write bytes-like object, not {type(buffer).__name__}")
    with view, view.cast("B") as target:
        data = read(len(target))
        if data is None:
            return None
        if not isinstance(data, bytes):
            raise TypeError("read() should return bytes")
        if len(data) > len(target):
            raise ValueError(f"read() returned too much data: {len(target)} bytes requested, {len(data)} returned")
        target[: len(data)] = data
    return len(data)


def qualified_name(stream: object) -> str:
    kind = type(stream)
    return f"_io.{kind.__name__}" if kind.__module__ == "_io" else kind.__name__


def refuse_pickle(self: object) -> NoReturn:
    raise TypeError(f"cannot pickle {type(self).__name__!r} instances")


class _IOBase:
    """The abstract base class for all I/O classes."""

    __module__ = "_io"
    __closed = False

    def seek(self, offset: int, whence: int = 0, /) -> int:
        raise UnsupportedOperation("seek")

    def tell(self) -> int:
        return self.seek(0, 1)

    def truncate(self, size: int | None = None, /) -> int:
        raise UnsupportedOperation("truncate")

    def flush(self) -> None:
        if self.__closed:
            raise ValueError("I/O operation on closed file.")

    def close(self) -> None:
        if not self.__closed:
            try:
                self.flush()
            finally:
                self.__closed = True

    def __del__(self) -> None:
        try:
            closed = self.closed
        except AttributeError, ValueError:
            return
        if not closed:
            self.close()

    @property
    def closed(self) -> bool:
        return self.__closed

    def seekable(self) -> bool:
        return False

    def readable(self) -> bool:
        return False

    def writable(self) -> bool:
        return False

    def _checkClosed(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file.")

    def _checkSeekable(self) -> None:
        if not self.seekable():
            raise UnsupportedOperation("File or stream is not seekable.")

    def _checkReadable(self) -> None:
        if not self.readable():
            raise UnsupportedOperation("File or stream is not readable.")

    def _checkWritable(self) -> None:
        if not self.writable():
            raise UnsupportedOperation("File or stream is not writable.")

    def __enter__(self) -> Self:
        self._checkClosed()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def fileno(self) -> int:
        raise UnsupportedOperation("fileno")

    def isatty(self) -> bool:
        self._checkClosed()
        return False

    def readline(self: Any, size: int | None = -1, /) -> Any:
        limit = as_size(size)
        peek = getattr(self, "peek", None)
        line = bytearray()
        while len(line) != limit and not line.endswith(b"\n"):
            ahead = peek(1) if peek else b""
            wanted = ahead.find(b"\n") + 1 or len(ahead) or 1
            piece = self.read(wanted if limit < 0 else min(wanted, limit - len(line)))
            if not isinstance(piece, bytes):
                raise OSError(f"read() should have returned a bytes object, not {type(piece).__name__!r}")
            if not piece:
                break
            line += piece
        return bytes(line)

    def __iter__(self) -> Self:
        self._checkClosed()
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not len(line):
            raise StopIteration
        return line

    def readlines(self, hint: int | None = -1, /) -> list[Any]:
        left = as_size(hint)
        if left <= 0:
            return list(self)
        lines = []
        for line in self:
            lines.append(line)
            left -= len(line)
            if left < 0:
                break
        return lines

    def writelines(self: Any, lines: Iterable[Any], /) -> None:
        self._checkClosed()
        for line in lines:
            self.write(line)


class _RawIOBase(_IOBase):
    """Base class for raw binary I/O."""

    __module__ = "_io"

    def read(self, size: int = -1, /) -> bytes | None:
        if as_index(size) < 0:
            return self.readall()
        buffer = bytearray(size)
        count = self.readinto(buffer)
        if count is None:
            return None
        if not 0 <= count <= size:
            raise ValueError(f"readinto returned {count} outside buffer size {size}")
        return bytes(buffer[:count])

    def readall(self) -> bytes | None:
        pieces = []
        while piece := self.read(DEFAULT_BUFFER_SIZE):
            pieces.append(piece)
        return b"".join(pieces) if pieces else piece

    def readinto(self, buffer: Any, /) -> int | None:
        raise NotImplementedError

    def write(self, data: Any, /) -> int | None:
        raise NotImplementedError


class _BufferedIOBase(_IOBase):
    """Base class for buffered IO objects."""

    __module__ = "_io"

    def read(self, size: int | None = -1, /) -> bytes | None:
        raise UnsupportedOperation("read")

    def read1(self, size: int = -1, /) -> bytes:
        raise UnsupportedOperation("read1")

    def readinto(self, buffer: Any, /) -> int | None:
        return read_into(self.read, buffer)

    def readinto1(self, buffer: Any, /) -> int | None:
        return read_into(self.read1, buffer)

    def write(self, data: Any, /) -> int:
        raise UnsupportedOperation("write")

    def detach(self) -> Any:
        raise UnsupportedOperation("detach")


class _TextIOBase(_IOBase):
    """Base class for text I/O."""

    __module__ = "_io"

    def read(self, size: int | None = -1, /) -> str:
        raise UnsupportedOperation("read")

    def readline(self, size: int | None = -1, /) -> str:
        raise UnsupportedOperation("readline")

    def write(self, text: str, /) -> int:
        raise UnsupportedOperation("write")

    def detach(self) -> Any:
        raise UnsupportedOperation("detach")

    @property
    def encoding(self) -> str | None:
        return None

    @property
    def errors(self) -> str | None:
        return None

    @property
    def newlines(self) -> str | tuple[str, ...] | None:
        return None


class Detached:
    """Stands where a wrapper's stream was, or is yet to be."""

    def __init__(self, message: str) -> None:
        self.message = message

    def __getattr__(self, name: str) -> Any:
        raise ValueError(self.message)

    # `handle_fields` asks every layer of a stream for these.
    _inner = None

    def _queued(self) -> int:
        return 0


UNINITIALIZED = Detached("I/O operation on uninitialized object")


class Wrapper:
    """What a stream leaves to the stream that it wraps."""

    _inner: Any = UNINITIALIZED
    __getstate__ = refuse_pickle

    @property
    def closed(self) -> Any:
        return self._inner.closed

    @property
    def name(self) -> Any:
        return self._inner.name

    def seekable(self) -> Any:
        return self._inner.seekable()

    def fileno(self) -> Any:
        return self._inner.fileno()

    def isatty(self) -> Any:
        return self._inner.isatty()

    def close(self: Any) -> None:
        if not self.closed:
            try:
                self.flush()
            finally:
                self._clear()
                self._inner.close()

    def _detach(self: Any, message: str) -> Any:
        self.flush()
        self._clear()
        inner, self._inner = self._inner, Detached(message)
        return inner

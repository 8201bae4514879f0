"""Buffering over a raw stream. `BinaryBuffer` natively serves what needs nothing new from it."""

from __future__ import annotations

from _io import DEFAULT_BUFFER_SIZE, UnsupportedOperation

from _host_os import BinaryBuffer, file_epoch, memory_limit
from _io_base import (
    Detached,
    Wrapper,
    _BufferedIOBase,
    as_bytes,
    as_index,
    as_size,
    qualified_name,
    refuse_pickle,
)
from _io_file import FileIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# A file counts as read at random after this many seeks out of what was read ahead.
_FEW_JUMPS = 8
_READ_AFTER_JUMP = 8192
# A jump costs about as much as reading this many bytes more.
_BYTES_PER_JUMP = 32 * 1024
_LARGEST_WINDOW = 64 << 20


class _Buffered(BinaryBuffer, Wrapper, _BufferedIOBase):
    """The raw position is ahead by what is queued for reading, or behind by what is unwritten; never both."""

    # The open regular file beneath, if the raw stream is a plain `FileIO`.
    _file: Any = None

    def _attach(self, raw: Any, buffer_size: int) -> None:
        if as_index(buffer_size) <= 0:
            raise ValueError("buffer size must be strictly positive")
        self._inner = raw
        self._size = buffer_size
        self._unwritten = bytearray()
        self._is_file = type(raw) is FileIO
        self._file = raw._descriptor if self._is_file and hasattr(raw._descriptor, "write_behind") else None
        self._write_on(None)
        self._clear()

    @property
    def raw(self) -> Any:
        return None if isinstance(self._inner, Detached) else self._inner

    @property
    def mode(self) -> Any:
        return self._inner.mode

    def readable(self) -> Any:
        return isinstance(self, _Reading) and self._inner.readable()

    def writable(self) -> Any:
        return isinstance(self, _Writing) and self._inner.writable()

    def detach(self) -> Any:
        return self._detach("raw stream has been detached")

    def _require_open(self, action: str) -> None:
        if self._inner.closed:
            raise ValueError(f"{action} of closed file")

    def _drain(self) -> None:
        while self._unwritten:
            count = self._inner.write(memoryview(bytes(self._unwritten)))
            if count is None:
                raise BlockingIOError(11, "write could not complete without blocking", 0)
            if not 0 <= count <= len(self._unwritten):
                raise OSError(
                    f"raw write() returned invalid length {count} "
                    f"(should have been between 0 and {len(self._unwritten)})"
                )
            del self._unwritten[:count]

    def _rewind(self) -> None:
        if self._queued():
            self._inner.seek(-self._queued(), 1)
        self._clear()

    def flush(self) -> None:
        self._inner.flush()

    def _read(self, size: int | None = -1, /) -> bytes | None:
        raise UnsupportedOperation("read")

    def _readline(self, size: int | None = -1, /) -> bytes:
        raise UnsupportedOperation("read")

    def _next(self) -> bytes:
        return self._readline()

    def _write(self, data: Any, /) -> int:
        raise UnsupportedOperation("write")

    def _tell(self) -> int:
        return max(0, int(self._inner.tell() - self._queued() + len(self._unwritten)))

    def _seek(self, target: int, whence: int, /) -> int:
        if as_index(whence) not in (0, 1, 2):
            raise ValueError(f"whence value {whence} unsupported")
        self._require_open("seek")
        self._checkSeekable()
        target = as_index(target)
        self._drain()
        if whence != 2 and self._queued() and not self._file:
            here = self.tell()
            ahead = target if whence else target - here
            if 0 <= ahead <= self._queued():
                self._take(ahead)
                return here + ahead
        position: int = self._inner.seek(target - self._queued() if whence == 1 else target, whence)
        self._clear()
        self._jumped_to(position)
        return position

    def _jumped_to(self, position: int) -> None:
        """Only a reader has a use for this."""

    def truncate(self, size: int | None = None, /) -> Any:
        self._require_open("truncate")
        if not isinstance(self, _Writing):
            raise UnsupportedOperation("truncate")
        self.flush()
        return self._inner.truncate(size)

    def __repr__(self) -> str:
        try:
            return f"<{qualified_name(self)} name={self.name!r}>"
        except AttributeError, ValueError:
            return f"<{qualified_name(self)}>"


class _Reading(_Buffered):
    _has_jumped = False
    _jumps = 0
    # The file epoch, and the jumps in it.
    _epoch, _recent_jumps = None, 0

    def _jumped_to(self, position: int) -> None:
        """Random reads get little at a time, and the whole file once they have cost as much as that would."""
        if not self._file:
            return
        self._jumps += 1
        self._has_jumped = self._jumps > _FEW_JUMPS
        recent = self._recent_jumps = self._recent_jumps + 1 if self._epoch == file_epoch() else 1
        self._epoch = file_epoch()
        if recent >= _FEW_JUMPS and recent & (recent - 1) == 0:
            size = self._file.end()
            if position < size <= min(recent * _BYTES_PER_JUMP, _LARGEST_WINDOW, (memory_limit() or 1 << 60) // 8):
                self._read_whole(position, size)

    def _read_whole(self, position: int, size: int) -> None:
        self._file.seek(0, 0)
        try:
            data = self._file.read(size)
        except MemoryError:
            data = b""
        if position < len(data):
            self._load_window(data, 0)
            BinaryBuffer.seek(self, position)
        else:
            self._file.seek(position, 0)

    def _refill(self, least: int = 0) -> Any:
        """Queue the next bytes in place of those that have been taken, and give them."""
        if not self._file:
            data = self._read_raw(max(least, self._size) if self._is_file else self._size)
            self._load(data or b"")
            return data
        size = min(self._size, _READ_AFTER_JUMP) if self._has_jumped else self._size
        self._has_jumped = False
        origin = self._inner.tell()
        if data := self._inner.read(max(least, size)):
            self._load_window(data, origin)
        return data

    def _read_raw(self, size: int) -> Any:
        self._drain()
        if self._is_file:
            return self._inner.read(size)
        buffer = bytearray(size)
        count = self._inner.readinto(memoryview(buffer))
        if count is not None and not 0 <= count <= size:
            raise OSError(f"raw readinto() returned invalid length {count} (should have been between 0 and {size})")
        return None if count is None else bytes(buffer[:count])

    def _fill(self) -> bool:
        return bool(self._refill())

    def _read(self, size: int | None = -1, /) -> bytes | None:
        left = as_size(size)
        if left < -1:
            raise ValueError("read length must be non-negative or -1")
        self._require_open("read")
        if left < 0:
            self._drain()
            rest = self._inner.readall() if hasattr(self._inner, "readall") else self._inner.read()
            queued: bytes = self._take(-1)
            self._clear()
            return queued + rest if rest is not None else queued or None
        pieces = [self._take(left)]
        while left := left - len(pieces[-1]):
            if not (data := self._refill(left)):
                return b"".join(pieces) or data
            pieces.append(self._take(left))
        return b"".join(pieces)

    def _readline(self, size: int | None = -1, /) -> bytes:
        limit = as_size(size)
        self._require_open("readline")
        return b"".join(gather_line(self, limit))

    def _next(self) -> bytes:
        self._iterate_natively(type(self) in (BufferedReader, BufferedRandom))
        line: bytes = self.readline()
        return line

    def read1(self, size: int = -1, /) -> bytes:
        size = as_index(size)
        self._require_open("read")
        if size and not self._queued():
            self._fill()
        data: bytes = self._take(self._size if size < 0 else size)
        return data

    def peek(self, size: int = 0, /) -> bytes:
        self._require_open("peek")
        if not self._queued():
            self._fill()
        data: bytes = self._peek(self._size)
        return data


def gather_line(stream: Any, limit: int) -> list[Any]:
    """The pieces of a line that may span any number of refills."""
    pieces = []
    while (end := stream._line(limit)) is None:
        if piece := stream._take(-1):
            pieces.append(piece)
            limit -= len(piece)
        if not stream._fill():
            return pieces
    pieces.append(end)
    return pieces


class _Writing(_Buffered):
    def _write(self, data: Any, /) -> int:
        if type(data) is not bytes:
            return BinaryBuffer.write(self, as_bytes(data))  # type: ignore[no-any-return]
        if self._inner.closed:
            raise ValueError("write to closed file")
        self._rewind()
        if self._file:
            self._write_on(self._file.write_behind(data, self._size))
            return len(data)
        if self._is_file:
            # Nothing closes a stream when a feed ends.
            return self._inner.write(data)  # type: ignore[no-any-return]
        if len(self._unwritten) + len(data) > self._size:
            self._drain()
        self._unwritten += data
        if len(self._unwritten) > self._size:
            self._drain()
        return len(data)

    def flush(self) -> None:
        self._require_open("flush")
        self._drain()
        self._rewind()
        if self._file:
            self._file.flush()


def _require(able: bool, ability: str) -> None:
    if not able:
        raise UnsupportedOperation(f"File or stream is not {ability}.")


class BufferedReader(_Reading):
    """A buffer for a readable raw stream."""

    __module__ = "_io"

    def __init__(self, raw: Any, buffer_size: int = DEFAULT_BUFFER_SIZE) -> None:
        _require(raw.readable(), "readable")
        self._attach(raw, buffer_size)


class BufferedWriter(_Writing):
    """A buffer for a writable raw stream."""

    __module__ = "_io"

    def __init__(self, raw: Any, buffer_size: int = DEFAULT_BUFFER_SIZE) -> None:
        _require(raw.writable(), "writable")
        self._attach(raw, buffer_size)


class BufferedRandom(_Reading, _Writing):
    """A buffer for a seekable raw stream that is read and written."""

    __module__ = "_io"

    def __init__(self, raw: Any, buffer_size: int = DEFAULT_BUFFER_SIZE) -> None:
        _require(raw.seekable(), "seekable")
        _require(raw.readable(), "readable")
        _require(raw.writable(), "writable")
        self._attach(raw, buffer_size)


class BufferedRWPair(_BufferedIOBase):
    """A buffered reader and a buffered writer as one stream."""

    __module__ = "_io"
    __getstate__ = refuse_pickle

    def __init__(self, reader: Any, writer: Any, buffer_size: int = DEFAULT_BUFFER_SIZE, /) -> None:
        self._reader = BufferedReader(reader, buffer_size)
        self._writer = BufferedWriter(writer, buffer_size)

    def read(self, size: int | None = -1, /) -> Any:
        return self._reader.read(size)

    def read1(self, size: int = -1, /) -> bytes:
        return self._reader.read1(size)

    def peek(self, size: int = 0, /) -> bytes:
        return self._reader.peek(size)

    def write(self, data: Any, /) -> int:
        return self._writer.write(data)

    def flush(self) -> None:
        self._writer.flush()

    def readable(self) -> Any:
        return self._reader.readable()

    def writable(self) -> Any:
        return self._writer.writable()

    def isatty(self) -> Any:
        return self._writer.isatty() or self._reader.isatty()

    def close(self) -> None:
        try:
            self._writer.close()
        finally:
            self._reader.close()

    @property
    def closed(self) -> Any:
        return self._writer.closed

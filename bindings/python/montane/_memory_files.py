"""The kinds of file that `OSAccess` serves."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Protocol


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def byte_length(content: str | bytes) -> int:
    if isinstance(content, bytes) or content.isascii():
        return len(content)
    return len(content.encode(errors="surrogatepass"))


def overwrite(buffer: bytearray, offset: int, data: bytes) -> None:
    """Write at an offset, filling any gap with zeros."""
    buffer.extend(bytes(max(0, offset - len(buffer))))
    buffer[offset : offset + len(data)] = data


class AbstractFile(Protocol):
    """What `OSAccess` needs of a file."""

    path: PurePosixPath
    name: str
    permissions: int
    deleted: bool

    def read_content(self) -> str | bytes: ...

    def write_content(self, content: str | bytes) -> None: ...

    def delete(self) -> None: ...


class ByteTotal:
    """The combined size of some `MemoryFile`s, which each keeps up to date, whoever changes it."""

    __slots__ = ("size",)

    def __init__(self) -> None:
        self.size = 0


class _File:
    def __init__(self, path: str | PurePosixPath, permissions: int) -> None:
        self.path = PurePosixPath(path)
        self.name = self.path.name
        self.permissions = permissions
        self.deleted = False

    def delete(self) -> None:
        self.deleted = True


class MemoryFile(_File):
    """A file whose content is held in memory, as `str` or as `bytes`."""

    # A bytearray from the first partial write until the next read, so that n appends cost O(n).
    _stored: str | bytes | bytearray
    _is_text: bool

    def __init__(self, path: str | PurePosixPath, content: str | bytes, *, permissions: int = 0o644) -> None:
        super().__init__(path, permissions)
        self._totals: list[ByteTotal] = []
        self._size = 0
        self.content = content

    @property
    def content(self) -> str | bytes:
        if isinstance(self._stored, bytearray):
            self._stored = self._stored.decode() if self._is_text else bytes(self._stored)
        return self._stored

    @content.setter
    def content(self, content: str | bytes) -> None:
        if not isinstance(content, (str, bytes)):
            raise TypeError(f"content must be str or bytes, not {type(content).__name__}")
        self._stored = content
        self._is_text = isinstance(content, str)
        self._resize(byte_length(content))

    def read_content(self) -> str | bytes:
        return self.content

    def write_content(self, content: str | bytes) -> None:
        self.content = content

    def _write_at(self, offset: int, data: str | bytes) -> None:
        encoded = as_bytes(data)
        if not isinstance(self._stored, bytearray):
            self._stored = bytearray(as_bytes(self._stored))
        overwrite(self._stored, offset, encoded)
        self._is_text = self._is_text and isinstance(data, str)
        self._resize(len(self._stored))

    def _resize(self, size: int) -> None:
        for total in self._totals:
            total.size += size - self._size
        self._size = size

    def __repr__(self) -> str:
        return f"MemoryFile(path={self.path}, content='...', permissions={self.permissions})"


class CallbackFile(_File):
    """A file backed by two functions. They run on the host, so the sandbox reaches whatever they reach."""

    def __init__(
        self,
        path: str | PurePosixPath,
        read: Callable[[PurePosixPath], str | bytes],
        write: Callable[[PurePosixPath, str | bytes], object],
        *,
        permissions: int = 0o644,
    ) -> None:
        super().__init__(path, permissions)
        self.read = read
        self.write = write

    def read_content(self) -> str | bytes:
        return self.read(self.path)

    def write_content(self, content: str | bytes) -> None:
        self.write(self.path, content)

    def __repr__(self) -> str:
        return (
            f"CallbackFile(path={self.path}, read={self.read!r}, write={self.write!r}, permissions={self.permissions})"
        )

"""The functions of `os` that take the number of an open file."""

from __future__ import annotations

import _io
from errno import EINVAL

import _descriptors
from _descriptors import install, lookup
from _host_os import os_error
from _io_base import as_bytes, as_index
from _io_flush import flush_descriptor
from _os_builtin import builtin
from _os_files import checked, stat_result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@builtin
def open(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    return _descriptors.open_number(checked("open", path, dir_fd), as_index(flags), as_index(mode))


def fdopen(fd: int, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    if not isinstance(fd, int):
        raise TypeError(f"invalid fd type ({type(fd)}, expected integer)")
    return _io.open(fd, mode, *args, **kwargs)


@builtin
def close(fd: int) -> None:
    _descriptors.close(fd)


@builtin
def dup(fd: int, /) -> int:
    return install(lookup(fd))


@builtin
def dup2(fd: int, fd2: int, inheritable: bool = True) -> int:
    return install(lookup(fd), fd2)


@builtin
def read(fd: int, length: int, /) -> bytes:
    if as_index(length) < 0:
        raise os_error(EINVAL)
    return lookup(fd).read(length)


@builtin
def write(fd: int, data: Any, /) -> int:
    return lookup(fd).write(as_bytes(data))


@builtin
def lseek(fd: int, position: int, whence: int, /) -> int:
    return lookup(fd).seek(as_index(position), as_index(whence))


@builtin
def ftruncate(fd: int, length: int, /) -> None:
    lookup(fd).truncate(as_index(length))


@builtin
def fstat(fd: int) -> Any:
    return stat_result(lookup(fd).stat())


@builtin
def fsync(fd: Any) -> None:
    flush_descriptor(lookup(fd if isinstance(fd, int) else fd.fileno()))


@builtin
def isatty(fd: int, /) -> bool:
    return _io._is_terminal(fd)

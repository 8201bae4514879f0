"""`open()`: checks its arguments and stacks the streams."""

from __future__ import annotations

from _io import DEFAULT_BUFFER_SIZE

from _host_os import fspath
from _io_base import as_index
from _io_buffered import BufferedRandom, BufferedReader, BufferedWriter
from _io_file import FileIO
from _io_text import TextIOWrapper, check_text_options, is_utf8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _check_mode(mode: str, encoding: str | None, errors: str | None, newline: str | None) -> None:
    if not isinstance(mode, str):
        raise TypeError(f"open() argument 'mode' must be str, not {type(mode).__name__}")
    if mode.strip("rwxabt+") or len(set(mode)) != len(mode):
        raise ValueError(f"invalid mode: {mode!r}")
    if "b" in mode and "t" in mode:
        raise ValueError("can't have text and binary mode at once")
    if ("r" in mode) + ("w" in mode) + ("x" in mode) + ("a" in mode) > 1:
        raise ValueError("must have exactly one of create/read/write/append mode")
    if "b" in mode:
        for value, name in (encoding, "an encoding"), (errors, "an errors"), (newline, "a newline"):
            if value is not None:
                raise ValueError(f"binary mode doesn't take {name} argument")


def open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    if not isinstance(file, int):
        file = fspath(file)
    # Everything is checked before the file is touched, so a bad argument never truncates it.
    _check_mode(mode, encoding, errors, newline)
    check_text_options("open", encoding, errors, newline)
    buffering, is_text = as_index(buffering), "b" not in mode
    if is_text and buffering == 0:
        raise ValueError("can't have unbuffered text I/O")
    if encoding and not is_utf8(encoding):
        "".encode(encoding)

    raw = FileIO.__new__(FileIO)
    raw._open(file, mode.replace("t", ""), closefd, opener, is_text, is_utf8(encoding) and errors in (None, "strict"))
    if buffering == 0:
        return raw
    kind = BufferedRandom if "+" in mode else BufferedReader if "r" in mode else BufferedWriter
    buffer = kind(raw, buffering if buffering > 1 else DEFAULT_BUFFER_SIZE)
    if not is_text:
        return buffer
    text = TextIOWrapper(buffer, encoding, errors, newline, buffering == 1)
    text.mode = mode
    return text


def open_code(path: str) -> Any:
    return open(path, "rb")

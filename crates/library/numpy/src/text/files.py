"""`fromfile`, `fromstring` and `ndarray.tofile`."""

import os
import re
from contextlib import nullcontext
from functools import cache
from typing import Any

import numpy as np

_PIECE = 1 << 20
_REAL = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf(?:inity)?|nan)"
_UNMATCHED = "string or file could not be read to its end due to unmatched data"


@cache
def _complex_pattern(unit: str) -> re.Pattern[str]:
    number = rf"((?i:{_REAL}))(?:({re.escape(unit)})|(?:\+|(?=-))((?i:{_REAL})){re.escape(unit)})?"
    return re.compile(rf"\s*(\(\s*)?{number}\s*(?(1)\)\s*)")


def parse_complex(text: str, unit: str = "j") -> complex:
    """As `complex`, which would not take `1+-2j`, but would take `j` and `1_0`."""
    if not (match := _complex_pattern(unit).fullmatch(text)):
        raise ValueError("complex() arg is a malformed string")
    _, first, is_imaginary, second = match.groups()
    return complex(0, float(first)) if is_imaginary else complex(float(first), float(second or 0))


def _opened(file: Any, mode: str) -> Any:
    """A file that is closed afterwards only if it was opened here. It takes and gives bytes."""
    if isinstance(file, (str, bytes, os.PathLike)):
        return open(file, mode)
    file.flush()
    file.fileno()
    file.tell()
    return nullcontext(getattr(file, "buffer", file))


def _parse(text: str, dtype: Any, count: int, sep: str) -> Any:
    if dtype.kind not in "biufcmM":
        raise ValueError("don't know how to read character strings with that array type")
    if len(marks := sep.split()) > 1:
        words = re.split(r"\s*".join(map(re.escape, marks)), text)
    else:
        words = text.split(*marks)
    if words and not words[-1].strip():
        words.pop()
    if count >= 0:
        del words[count:]
    if "(" in text and dtype.kind != "c":
        words = [re.sub(r"(?i)(?<=nan)\(\w*\)", "", word) for word in words]
    convert = parse_complex if dtype.kind == "c" else float if dtype.kind in "bf" else int
    try:
        if "_" in text and "_" in "".join(words):
            raise ValueError
        with np.errstate(over="ignore"):
            return np.array(list(map(convert, words)), dtype)
    except ValueError, OverflowError:
        raise ValueError(_UNMATCHED) from None


def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "", *, like: Any = None) -> Any:
    text, dtype = string if isinstance(string, str) else str(string, "latin1"), np.dtype(dtype)
    if not sep:
        raise ValueError("fromstring() requires a non-empty 'sep' argument.")
    if dtype.hasobject:
        raise ValueError("Cannot create an object array from a string")
    return _parse(text, dtype, count, sep)


def _read_items(file: Any, dtype: Any, count: int) -> Any:
    if count < 0 and dtype.itemsize == 0:
        raise ValueError("Cannot infer count for a dtype with itemsize 0")
    if dtype.itemsize == 0:
        return np.zeros(count, dtype)
    start = file.tell()
    present = max(file.seek(0, os.SEEK_END) - start, 0) // dtype.itemsize
    file.seek(start)
    array = np.zeros(present if count < 0 else min(count, present), dtype)
    room, filled = array.reshape(-1).view(np.uint8), 0
    while filled < len(room) and (piece := file.read(min(len(room) - filled, _PIECE))):
        room[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
        filled += len(piece)
    return array if filled == len(room) else array[: filled // dtype.itemsize]


def fromfile(
    file: Any, dtype: Any = float, count: int = -1, sep: str = "", offset: int = 0, *, like: Any = None
) -> Any:
    dtype = np.dtype(dtype)
    if sep and offset:
        raise TypeError("'offset' argument only permitted for binary files")
    with _opened(file, "rb") as stream:
        if dtype.hasobject:
            raise ValueError("Cannot read into object array")
        if stream is not file and hasattr(file, "buffer"):
            # The text layer may have read ahead.
            file.seek(file.tell())
        stream.seek(offset, os.SEEK_CUR)
        return _read_text(stream, dtype, count, sep) if sep else _read_items(stream, dtype, count)


def _read_text(file: Any, dtype: Any, count: int, sep: str) -> Any:
    """It leaves the file after the separator that follows the last item."""
    start, text = file.tell(), file.read().decode("latin1")
    if count >= 0:
        gap = r"\s*".join(["", *map(re.escape, sep.split()), ""]) if sep.strip() else r"\s+"
        ends = [0, *(match.end() for match in re.finditer(rf"(?<=\S){gap}", text))]
        if count < len(ends):
            text = text[: ends[count]]
            file.seek(start + len(text))
    return _parse(text, dtype, count, sep)


def tofile(self: Any, file: Any, sep: str = "", format: str = "") -> None:
    with _opened(file, "wb") as stream:
        if not sep and self.dtype.hasobject:
            raise OSError("cannot write object arrays to a file in binary mode")
        items, step = np.asarray(self).flat, max(_PIECE // max(self.itemsize, 8), 1)
        for start in range(0, self.size, step):
            piece = items[start : start + step]
            if sep:
                words = [format % (item,) if format else str(item) for item in piece.tolist()]
                stream.write((sep * (start > 0) + sep.join(words)).encode("ascii"))
            else:
                stream.write(piece.tobytes())
        stream.flush()

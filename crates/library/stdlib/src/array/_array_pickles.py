"""Loading the arrays that CPython has pickled."""

import array
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By machine format code: the struct format of a number, or the encoding of text.
_FORMATS = [
    "<B",
    "<b",
    "<H",
    ">H",
    "<h",
    ">h",
    "<I",
    ">I",
    "<i",
    ">i",
    "<Q",
    ">Q",
    "<q",
    ">q",
    "<f",
    ">f",
    "<d",
    ">d",
    "utf-16-le",
    "utf-16-be",
    "utf-32-le",
    "utf-32-be",
]


def _array_reconstructor(arraytype: Any, typecode: str, mformat_code: int, items: bytes, /) -> Any:
    if not isinstance(items, bytes):
        raise TypeError(f"fourth argument should be bytes, not {type(items).__name__}")
    if not 0 <= mformat_code < len(_FORMATS):
        raise ValueError("third argument must be a valid machine format code.")
    stored = _FORMATS[mformat_code]
    if stored.startswith("utf"):
        return array.array.__new__(arraytype, typecode, items.decode(stored, "surrogatepass"))
    if len(items) % struct.calcsize(stored):
        raise ValueError("string length is not a multiple of itemsize")
    return array.array.__new__(arraytype, typecode, [item for (item,) in struct.iter_unpack(stored, items)])

"""Takes numpy's values apart and builds them again, as the records `Array` and `NumpyScalar`.

The sandbox runs this file too. It fits any recent numpy, and trusts no field.
"""

from __future__ import annotations

import re
import sys
from typing import Any

import numpy as np

# None of these holds a pointer, so any bytes are safe as its items.
_PLAIN = re.compile(
    r"[<|](b1|[iu][1248]|f[248]|c8|c16|[SUV][1-9][0-9]{0,8}|[mM]8(\[([1-9][0-9]{0,8})?[a-zA-Z]{1,2}\])?)"
)
# The sandbox's long double is a double.
_NARROWED = {"g": "<f8", "G": "<c16"}


def _describe(dtype: np.dtype[Any]) -> object:
    if dtype.hasobject or (dtype.names is None and not _PLAIN.fullmatch(dtype.str)):
        raise TypeError(f"an array with items of dtype {dtype} cannot cross; convert it with astype() or tolist()")
    if dtype.fields is None or dtype.names is None:
        return dtype.str
    fields = [dtype.fields[name] for name in dtype.names]
    formats = tuple((_describe(field[0].base), field[0].shape) for field in fields)
    return dtype.names, formats, tuple(field[1] for field in fields), dtype.itemsize


def _export_array(value: Any) -> tuple[object, ...]:
    masked = sys.modules.get("numpy.ma")
    mask = masked.getmaskarray(value) if masked and isinstance(value, masked.MaskedArray) else None
    array = np.asarray(value)
    if array.dtype.kind in "OT":
        return "|O" if array.dtype.kind == "O" else "T", array.shape, array.ravel().tolist(), mask
    dtype = np.dtype(_NARROWED.get(array.dtype.char) or array.dtype.newbyteorder("<"))
    description, items = _describe(dtype), np.ascontiguousarray(array, dtype).reshape(-1)
    return description, array.shape, bytearray(items.view(np.uint8).data), mask


def export(value: object) -> tuple[str, tuple[object, ...]] | None:
    if isinstance(value, np.ndarray | np.void):
        return "Array", _export_array(value)
    if not isinstance(value, np.generic) or value.dtype.kind not in "biufcmM":
        return None
    number = value.astype(_NARROWED[value.dtype.char]) if value.dtype.char in _NARROWED else value
    return "NumpyScalar", (number.dtype.str, (number.astype(np.int64) if number.dtype.kind in "mM" else number).item())


def _lengths(given: object) -> tuple[int, ...]:
    if not isinstance(given, tuple | list) or not all(type(length) is int and length >= 0 for length in given):
        raise TypeError("an array's shape and offsets must be ints that are not negative")
    return tuple(given)


def _dtype(description: Any) -> np.dtype[Any]:
    match description:
        case str() if _PLAIN.fullmatch(description):
            return np.dtype(description)
        case [[*names], [*formats], offsets, int(size)] if all(type(name) is str for name in names):
            parts = [(_dtype(base), _lengths(shape)) for base, shape in formats]
            layout: Any = {"names": names, "formats": parts, "offsets": _lengths(offsets), "itemsize": size}
            return np.dtype(layout)
    raise TypeError("an array has a dtype that cannot cross")


def _items(description: object, data: object) -> Any:
    if isinstance(data, bytes | bytearray):
        return np.frombuffer(data if isinstance(data, bytearray) else bytearray(data), _dtype(description))
    if type(data) is not list or description not in ("|O", "T"):
        raise TypeError("an array's data must be bytes, or a list of objects")
    # A StringDType array with missing values, or on a numpy that lacks the dtype, becomes one of objects.
    if description == "T" and set(map(type, data)) <= {str} and not np.__version__.startswith("1."):
        return np.array(data, "T")
    return np.fromiter(data, object, len(data))


def restore(kind: str, fields: Any) -> object:
    if kind == "NumpyScalar":
        dtype, number = _dtype(fields[0]), fields[1]
        if dtype.kind not in "biufcmM" or not isinstance(number, int | float | complex):
            raise TypeError("a numpy scalar must be a number or a time")
        return np.array(number, np.int64).view(dtype)[()] if dtype.kind in "mM" else dtype.type(number)
    description, shape, data, mask = fields
    array = _items(description, data).reshape(_lengths(shape))
    if mask is None:
        return array
    if type(mask) is not np.ndarray or mask.shape != array.shape:
        raise TypeError("an array's mask must be an array of the same shape")
    return np.ma.MaskedArray(array, mask)

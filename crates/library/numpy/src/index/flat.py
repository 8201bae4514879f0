"""Indexing `ndarray.flat` with anything but one int."""

import operator
import warnings
from typing import Any

import _numpy_support as support
import numpy as np

INVALID = "only integers, slices (`:`), ellipsis (`...`) and integer or boolean arrays are valid indices"


def _deprecated(message: str) -> None:
    warnings.warn(f"{message} (Deprecated NumPy 2.4)", DeprecationWarning, stacklevel=1)


def _too_many(count: int) -> IndexError:
    return IndexError(f"too many indices for flat iterator: flat iterator is 1-dimensional, but {count} were indexed")


def _positions(key: Any, size: int) -> Any:
    """An array of the positions that `key` names, which has no dimensions if it names one item."""
    if isinstance(key, tuple):
        if sum(part is ... for part in key) > 1:
            raise IndexError("an index can only have a single ellipsis ('...')")
        if any(part is None for part in key):
            raise IndexError(INVALID)
        if len(key) > 1:
            raise _too_many(len(key))
        key = key[0] if key else ...
    if key is ... or isinstance(key, slice):
        return np.arange(*(slice(None) if key is ... else key).indices(size))
    is_array = isinstance(key, np.ndarray)
    positions = np.asarray(key)
    if positions.dtype == bool:
        return _masked(positions, size, is_array)
    if positions.dtype.kind == "O" and not is_array and hasattr(key, "__index__"):
        positions = np.asarray(operator.index(key))
    if positions.dtype.kind not in "iu" and (is_array or positions.size):
        if is_array:
            raise IndexError("arrays used as indices must be of integer (or boolean) type")
        if positions.dtype.kind != "f":
            raise IndexError(INVALID)
        _deprecated(
            "Invalid non-array indices for iterator objects are deprecated and will be removed in a future version."
        )
    positions = positions.astype(np.intp, copy=False)
    if (outside := (positions < -size) | (positions >= size)).any():
        raise IndexError(f"index {positions[outside][0]} is out of bounds for size {size}")
    return positions


def _masked(mask: Any, size: int, is_array: bool) -> Any:
    if mask.ndim == 0:
        _deprecated(
            "Indexing flat iterators with a 0-dimensional boolean index is deprecated and may be removed in a future "
            "version."
        )
        return np.asarray(0) if mask else np.arange(0)
    if not is_array:
        raise IndexError(
            "boolean indices for iterators are not supported because of previous behavior that was confusing (valid "
            "boolean indices are expected to work in the future)"
        )
    if mask.ndim > 1:
        raise _too_many(mask.ndim)
    if len(mask) != size:
        raise IndexError(
            f"boolean index did not match indexed flat iterator along axis 0; size of axis is {size} but size of "
            f"corresponding boolean axis is {len(mask)}"
        )
    return mask.nonzero()[0]


def get(array: Any, key: Any) -> Any:
    return support.take_flat(array, _positions(key, array.size))


def assign(array: Any, key: Any, value: Any) -> None:
    if not array.flags.writeable:
        raise ValueError("underlying array is read-only")
    if isinstance(key, tuple) and not key:
        raise IndexError("Assigning to a flat iterator with a 0-D index is not supported")
    positions = _positions(key, array.size)
    if positions.ndim == 0:
        item = np.empty((), array.dtype)
        try:
            item[()] = value
        except (TypeError, ValueError) as error:
            raise ValueError("Error setting single item of array.") from error
        value = item
    if positions.size:
        np.ndarray.put(array, positions, np.asarray(value, array.dtype))


def __array__(self: Any, dtype: Any = None, *, copy: bool | None = None) -> Any:
    """A view if it can be, even where a copy is asked for: `put_along_axis` writes through it."""
    return np.asarray(np.asarray(self.base).reshape(-1, copy=None if copy else copy), dtype)


def copy(self: Any) -> Any:
    return np.ndarray.flatten(self.base)


def _comparison(compare: Any) -> Any:
    return lambda self, other: compare(__array__(self), other)


__lt__, __le__, __eq__, __ne__, __gt__, __ge__ = map(
    _comparison, (operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge)
)

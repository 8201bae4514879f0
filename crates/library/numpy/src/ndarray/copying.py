"""Pickles, deep copies and byte swapping of arrays."""

import copy
import math
from typing import Any

import _numpy_support as support
import numpy as np
from numpy._core import multiarray, numeric


def _is_fortran(array: Any) -> bool:
    return bool(array.flags.fnc)


def __reduce__(self: Any) -> tuple[Any, ...]:
    plain = np.asarray(self)
    items = plain.ravel().tolist() if plain.dtype.hasobject else plain.tobytes("A")
    state = 1, plain.shape, plain.dtype, _is_fortran(plain), items
    return multiarray._reconstruct, (type(self), (0,), b"b"), state


def __reduce_ex__(self: Any, protocol: int, /) -> Any:
    dtype = self.dtype
    if protocol < 5 or type(self) is not np.ndarray or dtype.hasobject or dtype.itemsize == 0:
        return self.__reduce__()
    import pickle

    if self.flags.c_contiguous or self.flags.f_contiguous:
        packed, rest = (self.T, (self.shape, "F")) if _is_fortran(self) else (self, (self.shape, "C"))
    else:
        axes = sorted(range(self.ndim), key=lambda axis: -abs(self.strides[axis]))
        packed = self.transpose(axes)
        rest = packed.shape, "K", tuple(map(axes.index, range(self.ndim)))
    try:
        buffer = pickle.PickleBuffer(packed) if packed.flags.c_contiguous else None
    except ValueError:
        buffer = None
    return self.__reduce__() if buffer is None else (numeric._frombuffer, (buffer, dtype, *rest))


def __setstate__(self: Any, state: tuple[Any, ...], /) -> None:
    if not isinstance(state, tuple) or len(state) not in (4, 5):
        raise TypeError("__setstate__() argument 1 must be sequence of length 4 or 5")
    *version, shape, dtype, is_fortran, items = state
    if version not in ([], [0], [1]):
        raise ValueError(f"can't handle version {version[0]} of numpy.ndarray pickle")
    if not isinstance(dtype, np.dtype) or not isinstance(shape, tuple):
        raise TypeError("__setstate__() needs a shape and a dtype")
    order = "F" if is_fortran else "C"
    if dtype.hasobject:
        if not isinstance(items, list):
            raise TypeError("object pickle not returning list")
        if len(items) != math.prod(shape):
            raise ValueError("Array size mismatch: the number of items does not match the shape")
        array = np.fromiter(items, dtype).reshape(shape).copy(order)
    else:
        # Python 2 pickled the bytes as text.
        data = items.encode("latin1") if isinstance(items, str) else items
        if not isinstance(data, bytes):
            raise TypeError("pickle not returning string")
        if len(data) != math.prod(shape) * dtype.itemsize:
            raise ValueError("buffer size does not match array size")
        array = np.ndarray(shape, dtype, bytearray(data), order=order)
        if not dtype.isnative and dtype.names is None:
            array = array.astype(dtype.newbyteorder("="))
    support.adopt(self, array)


def _deepen(array: Any, memo: dict[int, Any]) -> None:
    if array.dtype.names:
        for name in array.dtype.names:
            _deepen(array[name], memo)
    elif array.dtype == object:
        items = np.fromiter((copy.deepcopy(item, memo) for item in array.flat), object)
        array[...] = items.reshape(array.shape)


def __deepcopy__(self: Any, memo: dict[int, Any], /) -> Any:
    result = np.ndarray.__copy__(self)
    _deepen(np.asarray(result), memo)
    return result


def _swap(array: Any) -> None:
    dtype = array.dtype
    if dtype.names:
        for name in dtype.names:
            _swap(array[name])
    elif dtype.kind not in "OSVT":
        array[...] = array.astype(dtype.newbyteorder()).view(dtype)


def byteswap(self: Any, inplace: bool = False) -> Any:
    if inplace and not self.flags.writeable:
        raise ValueError("array to be byte-swapped is read-only")
    result = self if inplace else np.ndarray.copy(self, "A")
    _swap(np.asarray(result))
    return result

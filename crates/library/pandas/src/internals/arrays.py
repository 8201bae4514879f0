"""The base of the extension arrays that keep their items in one ndarray."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np


def __pyx_unpickle_NDArrayBacked(cls: type, checksum: int, state: tuple[Any, ...] | None) -> NDArrayBacked:
    """Real pandas's pickles name this function."""
    array = object.__new__(cls)
    if state is not None:
        NDArrayBacked.__setstate__(array, state)
    return array


_restore = __pyx_unpickle_NDArrayBacked
# Real pandas refuses a pickle that has another number here.
_LAYOUT_CHECKSUM = 82904607


class NDArrayBacked:
    __slots__ = ("_dtype", "_ndarray")

    def __init__(self, values: np.ndarray, dtype: Any) -> None:
        self._ndarray = values
        self._dtype = dtype

    @classmethod
    def _simple_new(cls, values: np.ndarray, dtype: Any) -> Self:
        array = object.__new__(cls)
        array._ndarray = values
        array._dtype = dtype
        return array

    def _from_backing_data(self, values: np.ndarray) -> Self:
        array = object.__new__(type(self))
        array._ndarray = values
        array._dtype = self._dtype
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        attributes = getattr(self, "__dict__", None)
        state = (self._dtype, self._ndarray, attributes) if attributes else (self._dtype, self._ndarray)
        return _restore, (type(self), _LAYOUT_CHECKSUM, None), state

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, tuple) and len(state) == 1:
            (state,) = state
        if isinstance(state, dict):
            attributes = dict(state)
            if "_data" not in attributes and "_ndarray" not in attributes:
                raise ValueError("the pickled array has no data")
            values = attributes.pop("_data" if "_data" in attributes else "_ndarray")
            dtype = attributes.pop("_dtype")
        elif isinstance(state, tuple) and len(state) in (2, 3):
            values, dtype = state[:2] if isinstance(state[0], np.ndarray) else state[1::-1]
            attributes = state[2] if len(state) == 3 else {}
        else:
            raise NotImplementedError(state)
        self._ndarray, self._dtype = values, dtype
        for name, value in attributes.items():
            setattr(self, name, value)

    def __len__(self) -> int:
        return len(self._ndarray)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._ndarray.shape

    @property
    def ndim(self) -> int:
        return self._ndarray.ndim

    @property
    def size(self) -> int:
        return self._ndarray.size

    @property
    def nbytes(self) -> int:
        return self._ndarray.nbytes

    @property
    def T(self) -> Self:
        return self._from_backing_data(self._ndarray.T)

    def copy(self, order: str = "C") -> Self:
        return self._from_backing_data(self._ndarray.copy(order))

    def delete(self, loc: Any, axis: int = 0) -> Self:
        return self._from_backing_data(np.delete(self._ndarray, loc, axis=axis))

    def swapaxes(self, axis1: int, axis2: int) -> Self:
        return self._from_backing_data(self._ndarray.swapaxes(axis1, axis2))

    def repeat(self, repeats: Any, axis: int | None = 0) -> Self:
        return self._from_backing_data(self._ndarray.repeat(repeats, axis=0 if axis is None else axis))

    def reshape(self, *args: Any, **kwargs: Any) -> Self:
        return self._from_backing_data(self._ndarray.reshape(*args, **kwargs))

    def ravel(self, order: str = "C") -> Self:
        return self._from_backing_data(self._ndarray.ravel(order))

    def transpose(self, *axes: Any) -> Self:
        return self._from_backing_data(self._ndarray.transpose(*axes))

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self], axis: int = 0) -> Self:
        return to_concat[0]._from_backing_data(np.concatenate([each._ndarray for each in to_concat], axis=axis))

"""`pd.NA`, which most operations hand on as their result."""

import numbers
from collections.abc import Callable
from datetime import date, time, timedelta
from typing import Any, Self

import numpy as np
from pandas._libs.missing import C_NAType
from pandas._libs.ops_dispatch import maybe_dispatch_ufunc_to_dunder_op

_PLAIN = (str, bytes, numbers.Number, np.bool_)
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ARITHMETIC = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod")


def _all_missing(like: np.ndarray) -> np.ndarray:
    result = np.empty(like.shape, dtype=object)
    result.fill(NA)
    return result


def _outcome(other: object, temporal: type | tuple[type, ...] = ()) -> Any:
    if other is NA or isinstance(other, (_PLAIN, temporal)):
        return NA
    if isinstance(other, np.ndarray):
        return _all_missing(other) if other.ndim else NA
    return NotImplemented


def _propagating(name: str, temporal: tuple[type, ...]) -> Callable[[Any, object], Any]:
    def method(self: Any, other: object) -> Any:
        return _outcome(other, temporal)

    method.__name__ = name
    return method


def _is_bool(value: object) -> bool:
    return isinstance(value, (bool, np.bool_))


class NAType(C_NAType):
    """The type of `NA`, the missing value of the nullable dtypes."""

    __module__ = "pandas.api.typing"
    __array_priority__ = 1000
    _HANDLED_TYPES = (np.ndarray, numbers.Number, str, np.bool_)
    _instance = None

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        if NAType._instance is None:
            NAType._instance = C_NAType.__new__(cls)
        return NAType._instance

    def __repr__(self) -> str:
        return "<NA>"

    def __format__(self, format_spec: str) -> str:
        try:
            return format("<NA>", format_spec)
        except ValueError:
            return "<NA>"

    def __bool__(self) -> bool:
        raise TypeError("boolean value of NA is ambiguous")

    def __hash__(self) -> int:
        # No int has this hash, so a dict never has to compare one with NA.
        return 2**61 - 1

    def __reduce__(self) -> str:
        return "NA"

    def __neg__(self) -> Self:
        return self

    __pos__ = __abs__ = __invert__ = __neg__

    def __divmod__(self, other: object) -> Any:
        result = _outcome(other)
        return result if result is NotImplemented else (result, _outcome(other))

    __rdivmod__ = __divmod__

    def __pow__(self, other: Any) -> Any:
        if isinstance(other, (numbers.Number, np.bool_)):
            return type(other)(1) if other == 0 else NA
        if isinstance(other, np.ndarray):
            return np.where(other == 0, other.dtype.type(1), NA)
        return NA if other is NA else NotImplemented

    def __rpow__(self, other: Any) -> Any:
        if isinstance(other, (numbers.Number, np.bool_)):
            return other if other == 1 else NA
        if isinstance(other, np.ndarray):
            return np.where(other == 1, other, NA)
        return NA if other is NA else NotImplemented

    def __and__(self, other: object) -> Any:
        if _is_bool(other):
            return NA if other else False
        return NA if other is NA else NotImplemented

    def __or__(self, other: object) -> Any:
        if _is_bool(other):
            return True if other else NA
        return NA if other is NA else NotImplemented

    def __xor__(self, other: object) -> Any:
        return NA if other is NA or _is_bool(other) else NotImplemented

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **kwargs: object) -> Any:
        if not all(isinstance(each, (*self._HANDLED_TYPES, NAType)) for each in inputs):
            return NotImplemented
        if method != "__call__":
            raise ValueError(f"ufunc method '{method}' not supported for NA")
        result = maybe_dispatch_ufunc_to_dunder_op(self, ufunc, method, *inputs, **kwargs)
        if result is not NotImplemented:
            return result
        result = np.broadcast_arrays(*inputs)[[each is NA for each in inputs].index(True)]
        if result.ndim == 0:
            result = result.item()
        return (NA,) * ufunc.nout if ufunc.nout > 1 else result


for _name in _COMPARISONS:
    setattr(NAType, f"__{_name}__", _propagating(f"__{_name}__", (date, time, timedelta)))
for _name in _ARITHMETIC:
    for _method in (f"__{_name}__", f"__r{_name}__"):
        setattr(NAType, _method, _propagating(_method, (date, timedelta) if _name in ("add", "sub") else ()))

NA = NAType()
NA.__module__ = "pandas"


def check_na_tuples_nonequal(left: object, right: object) -> bool:
    """Whether both are tuples, and one has NA where the other has not."""
    if not (isinstance(left, tuple) and isinstance(right, tuple)) or len(left) != len(right):
        return False
    return any((ours is NA) != (theirs is NA) for ours, theirs in zip(left, right))

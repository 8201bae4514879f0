"""The operators of Timedelta: the rare ones, and what the native ones leave."""

import operator
from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import (
    LONG_NAMES,
    MAX,
    NAT,
    UNIT_NAMES,
    api,
    compare_unrelated,
    deprecate,
    is_float,
    is_integer,
    is_null,
)
from pandas._libs.tslibs.nattype import NaT
from pandas._libs.tslibs.np_datetime import OutOfBoundsTimedelta, add_to_array


def is_duration(value: object) -> bool:
    return isinstance(value, (timedelta, np.timedelta64)) or (
        isinstance(value, _time._Offset) and isinstance(value, api.Tick)
    )


def _as_duration(value: object) -> object:
    """A Timedelta or NaT if the operand can be one, and otherwise None."""
    if isinstance(value, str):
        try:
            value = api.Timedelta(value)
        except ValueError:
            return None
        deprecate(
            "Scalar operations between Timedelta and string are deprecated and will raise in a future version. "
            "Explicitly cast to Timedelta first."
        )
    return api.Timedelta(value) if value is None or value is NaT or is_duration(value) else None


def _counts(left: timedelta, right: timedelta) -> tuple[int, int]:
    """In the finer of their units."""
    unit = UNIT_NAMES[max(left._creso, right._creso)]
    return left.as_unit(unit)._value, right.as_unit(unit)._value


def _result(count: float, reso: int, overflow: str) -> timedelta:
    if count != count:
        return NaT
    if count == NAT:
        raise OutOfBoundsTimedelta(f"Out of bounds {LONG_NAMES[reso]} timedelta: {NAT}")
    if not NAT < count <= MAX:
        raise OutOfBoundsTimedelta(f"Overflow in {overflow}")
    return api.Timedelta._from_value_and_reso(int(count), reso)


def _as_number(value: object) -> float | None:
    """A whole float becomes an int, with which arithmetic is exact."""
    if is_float(value):
        value = float(value)
        return int(value) if value.is_integer() and abs(value) <= 2**63 else value
    return int(value) if is_integer(value) else None


def _check_reach(estimate: np.ndarray, overflow: str) -> None:
    if (np.abs(estimate) >= 2.0**63).any():
        raise OutOfBoundsTimedelta(f"Overflow in {overflow}")


def _each(values: np.ndarray, operate: Callable) -> np.ndarray:
    return np.array([operate(item) for item in values.flat]).reshape(values.shape)


class Arithmetic(_time._Timedelta):
    __slots__ = ()

    def _compare(self, other: object, name: str) -> object:
        op = getattr(operator, name)
        if other is NaT:
            return name == "ne"
        if is_duration(other):
            return op(self, api.Timedelta(other))
        if isinstance(other, np.ndarray) and other.dtype.kind == "m":
            return op(self.asm8, other)
        if isinstance(other, np.ndarray) and other.dtype.kind == "O":
            return _each(other, lambda item: op(self, item)).astype(bool)
        return compare_unrelated(other, name) if isinstance(other, np.ndarray) else NotImplemented

    def _add(self, other: object) -> object:
        return self._sum(other, 1, 1)

    def _subtract(self, other: object) -> object:
        return self._sum(other, 1, -1)

    def _subtract_from(self, other: object) -> object:
        return self._sum(other, -1, 1)

    def _sum(self, other: object, own_sign: int, other_sign: int) -> object:
        if is_null(other):
            return NaT
        if isinstance(other, (datetime, np.datetime64)):
            return api.Timestamp(other) + own_sign * self if other_sign > 0 else NotImplemented
        if isinstance(other, np.ndarray):
            return self._sum_with_array(other, own_sign, other_sign)
        other = _as_duration(other)
        if other is None or other is NaT:
            return NotImplemented if other is None else NaT
        own, others = _counts(self, other)
        count = own_sign * own + other_sign * others
        if not NAT <= count <= MAX:
            raise OverflowError("int too big to convert")
        return _result(count, max(self._creso, other._creso), "int64 addition")

    def _sum_with_array(self, other: np.ndarray, own_sign: int, other_sign: int) -> object:
        def operate(own: object, others: object) -> object:
            return own - others if other_sign < 0 else others - own if own_sign < 0 else own + others

        kind = other.dtype.kind
        if other.ndim == 0:
            return operate(self, other[()])
        if kind == "O":
            return _each(other, lambda item: operate(self, item))
        if kind not in "mM":
            return NotImplemented
        unit, multiplier = np.datetime_data(other.dtype)
        if multiplier != 1 or unit in ("ps", "fs", "as") or (unit in ("Y", "M") if kind == "m" else other_sign < 0):
            return operate(self.asm8, other)
        return add_to_array(self, other, own_sign, other_sign, kind)

    def __neg__(self) -> timedelta:
        return api.Timedelta._from_value_and_reso(-self._value, self._creso)

    def __pos__(self) -> timedelta:
        return self

    def __abs__(self) -> timedelta:
        return -self if self.days < 0 else self

    def _multiply(self, other: object) -> object:
        if (number := _as_number(other)) is not None:
            kind = "int64" if isinstance(number, int) else "timedelta"
            return _result(number * self._value, self._creso, f"{kind} multiplication")
        if isinstance(other, (bool, np.bool_)) or (isinstance(other, np.ndarray) and other.dtype.kind == "b"):
            raise TypeError("Cannot multiply Timedelta by bool. Explicitly cast to integer instead.")
        if not isinstance(other, np.ndarray):
            return NotImplemented
        if other.ndim == 0:
            return self * other[()]
        if other.dtype.kind == "f":
            other = other.astype("f8")
            _check_reach(other * float(self._value), "timedelta multiplication")
        elif other.dtype.kind in "iu" and other.size:
            if max(-int(other.min()), int(other.max())) * abs(self._value) > MAX:
                raise OutOfBoundsTimedelta("Overflow in int64 multiplication")
            other = other.astype("i8")
        return other * self.asm8

    def _divide(self, other: object, op: Callable = operator.truediv) -> object:
        if (number := _as_number(other)) is not None:
            count = op(self._value, number)
            if op is operator.truediv and isinstance(number, int):
                count = abs(self._value) // abs(number) * (-1 if count < 0 else 1)
            return _result(count, self._creso, "timedelta division")
        if not isinstance(other, np.ndarray):
            other = _as_duration(other)
            return NotImplemented if other is None else np.nan if other is NaT else op(*_counts(self, other))
        if other.ndim == 0:
            return op(self, other[()])
        if other.dtype.kind == "f":
            other = other.astype("f8")
            with np.errstate(all="ignore"):
                _check_reach(float(self._value) / other[other != 0], "timedelta division")
        elif op is operator.floordiv and other.dtype.kind not in "iu":
            return _floor_ratio(self.asm8, other, other)
        return op(self.asm8, other)

    def __floordiv__(self, other: object) -> object:
        return self._divide(other, operator.floordiv)

    def _divide_into(self, other: object, op: Callable) -> object:
        if not isinstance(other, np.ndarray):
            other = _as_duration(other)
            return NotImplemented if other is None else np.nan if other is NaT else op(*_counts(other, self))
        if other.ndim == 0:
            return op(other[()], self)
        if op is operator.floordiv:
            return _floor_ratio(other, self.asm8, other)
        return _each(other, lambda item: item / self) if other.dtype.kind == "O" else other / self.asm8

    def __rtruediv__(self, other: object) -> object:
        return self._divide_into(other, operator.truediv)

    def __rfloordiv__(self, other: object) -> object:
        return self._divide_into(other, operator.floordiv)

    def __divmod__(self, other: object) -> tuple:
        quotient = self // other
        return quotient, self - quotient * other

    def __rdivmod__(self, other: object) -> tuple:
        quotient = other // self
        return quotient, other - quotient * self

    def __mod__(self, other: object) -> object:
        return self.__divmod__(other)[1]

    def __rmod__(self, other: object) -> object:
        return self.__rdivmod__(other)[1]


def _floor_ratio(left: object, right: object, array: np.ndarray) -> np.ndarray:
    """`left // right`, one of which is `array`, with NaN for its NaTs."""
    if array.dtype.kind != "m":
        raise TypeError(f"Invalid dtype {array.dtype} for __floordiv__")
    with np.errstate(invalid="ignore"):
        result = left // right
    missing = np.isnat(array)
    return np.where(missing, np.nan, result) if missing.any() else result


def _divide_objects(left: np.ndarray, right: np.ndarray, op: Callable) -> np.ndarray:
    result = np.empty(len(left), dtype=object)
    for position, (duration, divisor) in enumerate(zip(left, right)):
        if not np.isnat(duration):
            result[position] = op(api.Timedelta(duration), divisor)
        else:
            result[position] = np.nan if divisor is None or divisor is NaT or is_duration(divisor) else duration
    return result


def truediv_object_array(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return _divide_objects(left, right, operator.truediv)


def floordiv_object_array(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return _divide_objects(left, right, operator.floordiv)

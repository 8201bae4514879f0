"""NaT, which stands for a missing moment, duration or period."""

import operator
from collections.abc import Callable
from datetime import date, datetime, timedelta

import numpy as np
from pandas._libs._time import _NaT, _Offset, _Period
from pandas._libs._time_common import NAT, is_float, is_integer, renamed

nat_strings = {"NaT", "nat", "NAT", "nan", "NaN", "NAN"}
iNaT = NAT

_DURATIONS = (timedelta, np.timedelta64)
_TIMES = (datetime, np.datetime64, *_DURATIONS)


def _nat_unpickle(*args: object) -> NaTType:
    return NaT


def _comparison(op: Callable) -> Callable:
    is_equality = op in (operator.eq, operator.ne)

    def compare(self: NaTType, other: object) -> object:
        if isinstance(other, _TIMES):
            return op is operator.ne
        if isinstance(other, np.ndarray):
            if other.dtype.kind == "O":
                return np.array([op(self, item) for item in other.flat], dtype=bool).reshape(other.shape)
            if other.dtype.kind in "mM" or is_equality:
                return np.full(other.shape, op is operator.ne)
        elif isinstance(other, date):
            if is_equality:
                return op is operator.ne
            raise TypeError("Cannot compare NaT with datetime.date object")
        return NotImplemented

    return compare


def _all_missing(other: np.ndarray, kind: str) -> np.ndarray:
    return np.full(other.shape, NAT).view(f"{kind}8[ns]")


class NaTType(_NaT):
    """The class of NaT, "not a time"."""

    __module__ = "pandas.api.typing"
    __array_priority__ = 100
    _value = NAT

    def __new__(cls) -> NaTType:
        return datetime.__new__(cls, 1, 1, 1)

    def __repr__(self) -> str:
        return "NaT"

    __str__ = __repr__

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        return "NaT"

    def __hash__(self) -> int:
        return NAT

    def __reduce_ex__(self, protocol: int = 0) -> tuple:
        return _nat_unpickle, (None,)

    __reduce__ = __reduce_ex__
    __lt__, __le__, __eq__ = _comparison(operator.lt), _comparison(operator.le), _comparison(operator.eq)
    __gt__, __ge__, __ne__ = _comparison(operator.gt), _comparison(operator.ge), _comparison(operator.ne)

    def __add__(self, other: object) -> object:
        if isinstance(other, (*_TIMES, _Period, _Offset)) or is_integer(other):
            return NaT
        if not isinstance(other, np.ndarray):
            return NotImplemented
        if other.dtype.kind in "mM":
            return _all_missing(other, "M")
        raise TypeError(f"Cannot add NaT to ndarray with dtype {other.dtype}")

    __radd__ = __add__

    def __sub__(self, other: object) -> object:
        if not isinstance(other, np.ndarray):
            return self.__add__(other)
        if other.dtype.kind in "mM":
            return _all_missing(other, other.dtype.kind.swapcase())
        raise TypeError(f"Cannot subtract NaT from ndarray with dtype {other.dtype}")

    def __rsub__(self, other: object) -> object:
        if isinstance(other, np.ndarray) and other.dtype.kind in "mM":
            return _all_missing(other, "m")
        return self.__sub__(other)

    def __pos__(self) -> NaTType:
        return NaT

    __neg__ = __pos__

    def __mul__(self, other: object) -> object:
        return NaT if is_integer(other) or is_float(other) else NotImplemented

    __rmul__ = __mul__

    def __rtruediv__(self, other: object) -> object:
        return np.nan if other is NaT or isinstance(other, _DURATIONS) else NotImplemented

    def __truediv__(self, other: object) -> object:
        return NaT if is_integer(other) or is_float(other) else self.__rtruediv__(other)

    __floordiv__, __rfloordiv__ = __truediv__, __rtruediv__

    value = property(lambda self: NAT)
    asm8 = property(lambda self: np.datetime64("NaT", "ns"))
    tz = tzinfo = property(lambda self: None)
    dayofweek = renamed("NaTType", "dayofweek", "day_of_week")
    dayofyear = renamed("NaTType", "dayofyear", "day_of_year")
    daysinmonth = renamed("NaTType", "daysinmonth", "days_in_month")

    def to_datetime64(self) -> np.datetime64:
        return self.asm8

    def to_numpy(self, dtype: object = None, copy: bool = False) -> np.datetime64 | np.timedelta64:
        if dtype is None:
            return self.asm8
        dtype = np.dtype(dtype)
        if dtype.kind not in "mM":
            raise ValueError("NaT.to_numpy dtype must be a datetime64 dtype, timedelta64 dtype, or None.")
        return np.array(NAT).view(dtype)[()]


NaT = NaTType()


def _method(name: str, result: object) -> Callable:
    """A method that gives `result`, or refuses if that is None."""

    def method(*args: object, **kwargs: object) -> object:
        if result is None:
            raise ValueError(f"NaTType does not support {name}")
        return result

    method.__name__, method.__qualname__ = name, f"NaTType.{name}"
    return method


def _add_members() -> None:
    numbers = """year quarter month day hour minute second millisecond microsecond nanosecond week weekofyear qyear
        day_of_year day_of_week days_in_month days seconds microseconds nanoseconds"""
    flags = "is_leap_year is_month_start is_month_end is_quarter_start is_quarter_end is_year_start is_year_end"
    for names, member in (numbers, property(lambda self: np.nan)), (flags, property(lambda self: False)):
        for name in names.split():
            setattr(NaTType, name, member)
    giving_nan = "weekday isoweekday total_seconds month_name day_name"
    giving_nat = "date to_pydatetime now today round floor ceil tz_convert tz_localize replace as_unit"
    refused = """astimezone combine ctime dst fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar strftime
        strptime time timestamp timetuple timetz toordinal tzname utcfromtimestamp utcnow utcoffset utctimetuple"""
    for names, result in (giving_nan, np.nan), (giving_nat, NaT), (refused, None):
        for name in names.split():
            setattr(NaTType, name, _method(name, result))


_add_members()

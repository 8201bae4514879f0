"""Offsets of a fixed length, and the calendar day."""

import operator
from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
from pandas._libs._offsets_base import BaseOffset, SingleConstructorOffset
from pandas._libs._time_common import NANO, PER_DAY, api, is_float, rescale
from pandas._libs.tslibs.np_datetime import add_overflowsafe, py_get_unit_from_dtype
from pandas._libs.tslibs.timedeltas import Timedelta
from pandas._libs.tslibs.timestamps import Timestamp


def _comparison(op: Callable) -> Callable:
    method = f"__{op.__name__}__"

    def compare(self: Tick, other: object) -> object:
        if isinstance(other, Tick):
            return op(self.nanos, other.nanos)
        if isinstance(other, str) and op in (operator.eq, operator.ne):
            try:
                return op(self, api.to_offset(other))
            except ValueError:
                return op is operator.ne
        return getattr(self._as_pd_timedelta, method)(other)

    return compare


def _as_tick(result: object) -> object:
    return delta_to_tick(result) if isinstance(result, timedelta) else result


class Tick(SingleConstructorOffset):
    _adjust_dst = False
    _prefix = "undefined"

    def __init__(self, n: int = 1, normalize: bool = False) -> None:
        self._n, self._normalize, self._cache = n if type(n) is int else self._validate_n(n), False, {}
        if normalize:
            raise ValueError("Tick offset with `normalize=True` is not allowed.")

    def _times(self, n: int) -> Tick:
        return type(self)(n)

    @property
    def nanos(self) -> int:
        return self._n * self._nanos_inc

    @property
    def _as_pd_timedelta(self) -> Timedelta:
        if "timedelta" not in self._cache:
            self._cache["timedelta"] = Timedelta(self)
        return self._cache["timedelta"]

    def is_on_offset(self, dt: datetime) -> bool:
        return True

    __hash__ = BaseOffset.__hash__

    __lt__, __le__, __eq__ = _comparison(operator.lt), _comparison(operator.le), _comparison(operator.eq)
    __gt__, __ge__, __ne__ = _comparison(operator.gt), _comparison(operator.ge), _comparison(operator.ne)

    def _next_higher_resolution(self) -> Tick:
        if type(self) is Nano:
            raise ValueError("Could not convert to integer offset at any resolution")
        finer = _TICKS[_TICKS.index(type(self)) + 1]
        return finer(self.nanos // finer._nanos_inc)

    def __mul__(self, other: object) -> object:
        if not is_float(other):
            return super().__mul__(other)
        n = other * self._n
        # Anything closer than this to a whole number is the noise of floats.
        return (
            type(self)(round(n))
            if abs(n - round(n)) <= 1e-8 and (round(n) or not n)
            else self._next_higher_resolution() * other
        )

    def __truediv__(self, other: object) -> object:
        return _as_tick(self._as_pd_timedelta.__truediv__(other))

    def __rtruediv__(self, other: object) -> object:
        return _as_tick(self._as_pd_timedelta.__rtruediv__(other))

    def _add_datetime(self, other: object) -> Timestamp:
        return Timestamp(other) + self._as_pd_timedelta

    def _add_timedelta(self, other: object) -> object:
        if type(other) is type(self):
            return type(self)(self._n + other._n)
        if isinstance(other, Tick):
            return _tick_of(self.nanos + other.nanos)
        return NotImplemented if isinstance(other, BaseOffset) else self._as_pd_timedelta + other


class Hour(Tick):
    _nanos_inc, _prefix, _period_dtype_code, _creso = 3600 * 10**9, "h", 7000, 5


class Minute(Tick):
    _nanos_inc, _prefix, _period_dtype_code, _creso = 60 * 10**9, "min", 8000, 6


class Second(Tick):
    _nanos_inc, _prefix, _period_dtype_code, _creso = 10**9, "s", 9000, 7


class Milli(Tick):
    _nanos_inc, _prefix, _period_dtype_code, _creso = 10**6, "ms", 10000, 8


class Micro(Tick):
    _nanos_inc, _prefix, _period_dtype_code, _creso = 1000, "us", 11000, 9


class Nano(Tick):
    _nanos_inc, _prefix, _period_dtype_code, _creso = 1, "ns", 12000, 10


_TICKS = (Hour, Minute, Second, Milli, Micro, Nano)


def _tick_of(nanos: int) -> Tick:
    return next(tick(nanos // tick._nanos_inc) for tick in _TICKS if nanos % tick._nanos_inc == 0)


def delta_to_tick(delta: timedelta) -> Tick:
    delta = Timedelta(delta)
    return _tick_of(rescale(delta._value, delta._creso, NANO))


def plus_days(stamp: Timestamp, days: int) -> Timestamp:
    """By the wall clock."""
    delta = Timedelta._from_value_and_reso(days * 86400, 7)
    return stamp + delta if stamp.tzinfo is None else (stamp.tz_localize(None) + delta).tz_localize(stamp.tzinfo)


def array_plus_days(dtarr: np.ndarray, days: int) -> np.ndarray:
    count = days * PER_DAY[py_get_unit_from_dtype(dtarr.dtype)]
    if abs(count) >= 2**63:
        raise OverflowError("Overflow in int64 addition")
    return add_overflowsafe(dtarr.view("i8"), np.array(count)).view(dtarr.dtype)


class Day(SingleConstructorOffset):
    """A day of the calendar, which a change of the clocks makes longer or shorter."""

    _nanos_inc, _prefix, _period_dtype_code, _creso = 86400 * 10**9, "D", 6000, 4

    def __init__(self, n: int = 1, normalize: bool = False) -> None:
        super().__init__(n)
        if normalize:
            raise ValueError("Day offset with `normalize=True` is not allowed.")

    nanos = Tick.nanos

    def is_on_offset(self, dt: datetime) -> bool:
        return True

    def _move(self, stamp: Timestamp) -> Timestamp:
        return plus_days(stamp, self._n)

    def _add_timedelta(self, other: object) -> object:
        if isinstance(other, Day):
            return Day(self._n + other._n)
        if isinstance(other, Tick):
            return Timedelta(self) + other
        return other + (np.timedelta64(self._n, "D") if isinstance(other, np.timedelta64) else timedelta(self._n))

    def _add_datetime_ndarray(self, dtarr: np.ndarray) -> np.ndarray:
        return array_plus_days(dtarr, self._n)

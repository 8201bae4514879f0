"""DateOffset, which adds to some parts of a date and replaces others."""

from datetime import datetime, timedelta

import numpy as np
from pandas._libs import _time
from pandas._libs._offsets_base import BaseOffset, checked, on_day
from pandas._libs._time_common import LENGTHS, NANO, PER_DAY, UNIT_NAMES, deprecate, rescale
from pandas._libs.tslibs.conversion import attach_zone, from_datetime
from pandas._libs.tslibs.dtypes import abbrev_to_npy_unit
from pandas._libs.tslibs.np_datetime import add_to_array, py_get_unit_from_dtype
from pandas._libs.tslibs.timedeltas import Timedelta
from pandas._libs.tslibs.timestamps import Timestamp

_CLOCK_UNITS = {"hours": "h", "minutes": "m", "seconds": "s", "milliseconds": "ms", "microseconds": "us"}
_FIXED_UNITS = {"weeks": "W", "days": "D", **_CLOCK_UNITS, "nanoseconds": "ns"}
_REPLACED = {"year", "month", "day", "weekday", "hour", "minute", "second", "microsecond"}
_BY_CALENDAR = {"years", "months", "weeks", "days", *_REPLACED}
_relativedelta_fast = frozenset({"years", "months", "weeks", "days", *_CLOCK_UNITS})
_relativedelta_kwds = {*_BY_CALENDAR, *_FIXED_UNITS, "millisecond", "nanosecond"}


def _plain(number: object) -> object:
    return number.item() if isinstance(number, np.generic) else number


def _offset_for(parts: dict[str, object]) -> tuple[object, bool]:
    """A `relativedelta` or a `timedelta` for all but the nanoseconds, and whether it is the former."""
    parts = {name: value for name, value in (parts or {"days": 1}).items() if not name.startswith("nanosecond")}
    if "millisecond" in parts:
        raise NotImplementedError(
            "Using DateOffset to replace `millisecond` component in datetime object is not supported. "
            "Use `microsecond=timestamp.microsecond % 1000 + ms * 1000` instead."
        )
    if not parts.keys() <= _relativedelta_kwds:
        raise ValueError(f"Invalid argument/s or bad combination of arguments: {list(parts)}")
    if _BY_CALENDAR.isdisjoint(parts):
        return timedelta(**{name: _plain(value) for name, value in parts.items()}), False
    from dateutil.relativedelta import relativedelta

    if "milliseconds" in parts:
        parts["microseconds"] = parts.get("microseconds", 0) + parts.pop("milliseconds") * 1000
    return relativedelta(**parts), True


class RelativeDeltaOffset(BaseOffset):
    _attributes = ("n", "normalize", *sorted(_relativedelta_kwds))
    _adjust_dst = False

    def __init__(self, n: int = 1, normalize: bool = False, **kwds: object) -> None:
        super().__init__(n, normalize)
        offset, is_relative = _offset_for(kwds)
        vars(self).update(kwds, _offset=offset, _use_relativedelta=is_relative, _parts=kwds)

    @property
    def kwds(self) -> dict:
        return {name: value for name, value in self._parts.items() if value is not None}

    def __reduce__(self) -> tuple:
        return type(self), (), self.__getstate__()

    def __getstate__(self) -> dict:
        state = {
            name: value for name, value in vars(self).items() if name not in ("_n", "_normalize", "_cache", "_parts")
        }
        return state | super().__getstate__()

    def __setstate__(self, state: dict) -> None:
        state = {**state, **state.get("kwds", {})}
        parts = {name: state[name] for name in state if name in _relativedelta_kwds}
        RelativeDeltaOffset.__init__(self, state["n"], state["normalize"], **parts)
        vars(self).update(
            {name: state[name] for name in state if name not in ("n", "normalize", "kwds", "_cache", "offset")}
        )

    @property
    def _pd_timedelta_unit(self) -> str:
        fractions = {"nanoseconds": "ns", "microseconds": "us", "microsecond": "us", "milliseconds": "ms"}
        return next((unit for name, unit in fractions.items() if name in self._parts), "s")

    @property
    def _fixed_nanos(self) -> int:
        """The parts of fixed length, `n` times."""
        parts = self._parts or {"days": 1}
        return self._n * sum(
            round(_plain(parts[name]) * LENGTHS[unit]) for name, unit in _FIXED_UNITS.items() if name in parts
        )

    @property
    def _pd_timedelta(self) -> Timedelta:
        if self._use_relativedelta and not self._parts.keys() <= _relativedelta_fast:
            raise NotImplementedError(
                "DateOffset with relativedelta keyword(s) "
                f"{self._parts.keys() - _relativedelta_fast} not able to be applied vectorized"
            )
        nanos, reso = self._fixed_nanos, abbrev_to_npy_unit(self._pd_timedelta_unit)
        while nanos % LENGTHS[UNIT_NAMES[reso]]:
            reso += 1
        return Timedelta._from_value_and_reso(nanos // LENGTHS[UNIT_NAMES[reso]], reso)

    @property
    def _months(self) -> int:
        return int(self._parts.get("years", 0) * 12 + self._parts.get("months", 0)) * self._n

    def _move(self, stamp: Timestamp) -> Timestamp:
        if not self._use_relativedelta:
            return stamp + self._pd_timedelta
        reso = max(stamp._creso, abbrev_to_npy_unit(self._pd_timedelta_unit))
        wall = stamp.tz_localize(None).as_unit(UNIT_NAMES[reso])
        if self._parts.keys() <= _relativedelta_fast and all(type(part) is int for part in self._parts.values()):
            day = _time.shift_months_of_day(wall._day_number, self._months, None)
            wall = on_day(wall, day, rescale(self._fixed_nanos, NANO, reso))
        else:
            moved = wall.to_pydatetime(warn=False) + self._offset * self._n
            nanos = wall.nanosecond + self._n * self._parts.get("nanoseconds", 0)
            wall = Timestamp(moved).as_unit(UNIT_NAMES[reso])
            wall = wall + Timedelta(nanos) if nanos else wall
        if stamp.tzinfo is None:
            return wall
        aware = attach_zone(wall.to_pydatetime(warn=False), stamp.tzinfo)
        return from_datetime(Timestamp, aware, None, wall.nanosecond, wall._creso)

    def _add_datetime_ndarray(self, dtarr: np.ndarray) -> np.ndarray:
        delta, reso = self._pd_timedelta, py_get_unit_from_dtype(dtarr.dtype)
        if self._months:
            # Whole days go with the months, so that no sum on the way overflows.
            dtarr = checked(_time.shift_months(dtarr, reso, self._months, None, delta.days), reso).view(dtarr.dtype)
            delta = Timedelta._from_value_and_reso(delta._value % PER_DAY[delta._creso], delta._creso)
        return add_to_array(delta, dtarr, 1, 1, "M")

    def _is_on(self, moment: datetime) -> bool:
        return True


class OffsetMeta(type):
    """Every offset counts as a DateOffset, for now."""

    def __instancecheck__(cls, obj: object) -> bool:
        if type.__instancecheck__(cls, obj):
            return True
        if cls is not DateOffset or not isinstance(obj, BaseOffset):
            return False
        deprecate(
            "isinstance(obj, DateOffset) is deprecated for offsets that are not DateOffset instances and will return "
            "False in a future version. Use isinstance(obj, pd.offsets.BaseOffset) instead."
        )
        return True

    def __subclasscheck__(cls, obj: type) -> bool:
        if type.__subclasscheck__(cls, obj):
            return True
        if cls is not DateOffset or not issubclass(obj, BaseOffset):
            return False
        deprecate(
            "issubclass(cls, DateOffset) is deprecated for offset classes that are not DateOffset subclasses and will "
            "return False in a future version. Use issubclass(cls, pd.offsets.BaseOffset) instead."
        )
        return True


class DateOffset(RelativeDeltaOffset, metaclass=OffsetMeta):
    """Adds the parts named in the plural, such as `months=2`, and replaces those in the singular, such as `day=31`."""

    __module__ = "pandas"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("DateOffset objects are immutable.")

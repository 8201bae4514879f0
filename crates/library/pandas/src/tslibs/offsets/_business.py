"""Offsets of business days, hours and months, by the usual week or by a calendar with holidays."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

import numpy as np
from pandas._libs import _time
from pandas._libs._offsets_base import AnchoredOffset, BaseOffset, day_of, on_day
from pandas._libs._offsets_calendar import step_monthly
from pandas._libs._offsets_ticks import Day, Tick, plus_days
from pandas._libs._time_common import PER_DAY, PER_SECOND, read_only
from pandas._libs.tslibs.np_datetime import add_to_array, py_get_unit_from_dtype
from pandas._libs.tslibs.timedeltas import Timedelta
from pandas._libs.tslibs.timestamps import Timestamp

_WEEKDAYS = "Mon Tue Wed Thu Fri"
_NO_TIME = timedelta(0)
_CUSTOM_ATTRIBUTES = ("n", "normalize", "weekmask", "holidays", "calendar")


def _as_day(holiday: object) -> np.datetime64:
    return np.datetime64(holiday.date() if isinstance(holiday, datetime) else holiday).astype("M8[D]")


def _plus(stamp: Timestamp, shift: timedelta) -> Timestamp:
    """By the wall clock, and in the same unit if that loses nothing."""
    if not shift:
        return stamp
    result = (stamp.tz_localize(None) + shift).tz_localize(stamp.tzinfo)
    coarse = result.as_unit(stamp.unit)
    return coarse if coarse == result else result


class BusinessMixin(AnchoredOffset):
    _rule = ()
    _weekmask = _holidays = _calendar = None
    offset, weekmask = read_only("offset"), read_only("weekmask")
    holidays, calendar = read_only("holidays"), read_only("calendar")

    def __init__(self, n: int = 1, normalize: bool = False, offset: timedelta = _NO_TIME) -> None:
        super().__init__(n, normalize)
        self._offset = offset

    def _init_custom(self, weekmask: object, holidays: object, calendar: object) -> None:
        if isinstance(calendar, np.busdaycalendar):
            holidays = tuple(calendar.holidays) if holidays is None or not len(holidays) else tuple(holidays)
        else:
            if calendar is not None and not hasattr(calendar, "holidays"):
                raise TypeError("Custom subclasses only accept np.busdaycalendar.")
            holidays = [*(() if holidays is None else holidays), *(() if calendar is None else calendar.holidays())]
            holidays = tuple(sorted(map(_as_day, holidays)))
            calendar = np.busdaycalendar(weekmask=weekmask, **({"holidays": holidays} if holidays else {}))
        self._weekmask, self._holidays, self._calendar = weekmask, holidays, calendar

    def _repr_attrs(self) -> str:
        return f": offset={self._offset!r}" if self._offset else ""

    def _business_day(self, day: int, n: int) -> int | None:
        """The business day that is `n` on. From a day off, zero steps reach the next."""
        if self._calendar is None:
            return _time.step_day(day, (), n)
        roll = "backward" if n > 0 else "forward"
        return int(np.busday_offset(np.datetime64(day, "D"), n, roll=roll, busdaycal=self._calendar).view("i8"))


class BusinessDay(BusinessMixin):
    _attributes = ("n", "normalize", "offset")
    _prefix, _period_dtype_code = "B", 5000
    _landing = BusinessMixin._business_day

    def _offset_str(self) -> str:
        if not self._offset:
            return ""
        size = abs(self._offset)
        parts = size.days, size.seconds // 3600, size.seconds // 60 % 60, size.seconds % 60, size.microseconds
        text = "".join(f"{part}{unit}" for part, unit in zip(parts, ("D", "h", "Min", "s", "us")) if part)
        return ("+" if self._offset > _NO_TIME else "-") + text

    def _move(self, stamp: Timestamp) -> Timestamp:
        day = self._landing(stamp._day_number, self._n)
        return _plus(on_day(stamp, day) if day is None else plus_days(stamp, day - stamp._day_number), self._offset)

    def _add_timedelta(self, other: object) -> object:
        if isinstance(other, BaseOffset) and not isinstance(other, (Day, Tick)):
            return NotImplemented
        other = other if isinstance(other, timedelta) else Timedelta(other).to_pytimedelta()
        return type(self)(self._n, self._normalize, **self.kwds | {"offset": self._offset + other})

    def _add_datetime_ndarray(self, dtarr: np.ndarray) -> np.ndarray:
        result = self._add_days_to_array(dtarr).view(dtarr.dtype)
        return add_to_array(Timedelta(self._offset), result, 1, 1, "M") if self._offset else result

    @property
    def _supports_daily_offset_mask(self) -> bool:
        return not self._offset

    def _get_daily_offset_mask(self, dt64: np.ndarray) -> np.ndarray:
        if self._calendar is None:
            return _time.fields(dt64, py_get_unit_from_dtype(dt64.dtype), "dow") < 5
        return np.is_busday(dt64.astype("M8[D]"), busdaycal=self._calendar)


class CustomBusinessDay(BusinessDay):
    _attributes = (*_CUSTOM_ATTRIBUTES, "offset")
    _prefix = "C"
    _add_datetime_ndarray = BaseOffset._add_datetime_ndarray

    def __init__(
        self,
        n: int = 1,
        normalize: bool = False,
        weekmask: object = _WEEKDAYS,
        holidays: object = None,
        calendar: object = None,
        offset: timedelta = _NO_TIME,
    ) -> None:
        BusinessMixin.__init__(self, n, normalize, offset)
        self._init_custom(weekmask, holidays, calendar)

    def _is_on(self, moment: datetime) -> bool:
        return np.is_busday(np.datetime64(day_of(moment), "D"), busdaycal=self._calendar)

    @property
    def _period_dtype_code(self) -> int:
        raise AttributeError("'CustomBusinessDay' object has no attribute '_period_dtype_code'")


class _CustomBusinessMonth(BusinessMixin):
    _attributes = CustomBusinessDay._attributes
    __init__ = CustomBusinessDay.__init__
    _landing = step_monthly

    def _move(self, stamp: Timestamp) -> Timestamp:
        return _plus(super()._move(stamp), self._offset)

    def _is_on(self, moment: datetime) -> bool:
        return BaseOffset._is_on(self, moment) if self._offset else super()._is_on(moment)


class CustomBusinessMonthEnd(_CustomBusinessMonth):
    _prefix = "CBME"

    def _day_in(self, first: int) -> int:
        return self._business_day(_time.shift_months_of_day(first, 1, None), -1)


class CustomBusinessMonthBegin(_CustomBusinessMonth):
    _prefix = "CBMS"

    def _day_in(self, first: int) -> int:
        return self._business_day(first, 0)


def _clock_times(given: object, name: str) -> list[time]:
    given = list(given) if np.iterable(given) and not isinstance(given, str) else [given]
    if not given:
        raise ValueError(f"Must include at least 1 {name} time")
    return [_clock_time(item) for item in given]


def _clock_time(given: object) -> time:
    if isinstance(given, str):
        found = _time.read_formatted(given, "%H:%M", True, False)
        if found is None:
            raise ValueError("time data must match '%H:%M' format")
        return time(*_time.parts(found[0])[3:5])
    if not isinstance(given, time):
        raise ValueError("time data must be string or datetime.time")
    if given.second or given.microsecond:
        raise ValueError("time data must be specified only with hour and minute")
    return given


def _seconds_between(start: time, end: time) -> int:
    """Going forward, for up to a whole day."""
    return (((end.hour - start.hour) * 60 + end.minute - start.minute) * 60 - 1) % 86400 + 1


class BusinessHour(BusinessMixin):
    """A shift belongs to the business day on which it opens, though it may close on the next day."""

    _attributes = ("n", "normalize", "start", "end", "offset")
    _prefix, _anchor, _adjust_dst = "bh", 0, False
    start, end = read_only("start"), read_only("end")

    def __init__(
        self,
        n: int = 1,
        normalize: bool = False,
        start: object = "09:00",
        end: object = "17:00",
        offset: timedelta = _NO_TIME,
    ) -> None:
        super().__init__(n, normalize, offset)
        starts, ends = _clock_times(start, "start"), _clock_times(end, "end")
        if len(starts) != len(ends):
            raise ValueError("number of starting time and ending time must be the same")
        self._start, self._end = zip(*sorted(zip(starts, ends)))
        lengths = list(map(_seconds_between, self._start, self._end))
        if sum(lengths) + sum(map(_seconds_between, self._end, self._start[1:] + self._start[:1])) != 86400:
            raise ValueError(
                "invalid starting and ending time(s): opening hours should not touch or overlap with one another"
            )
        # The second of the day at which each opens, and its length.
        self._shifts = [(opens.hour * 3600 + opens.minute * 60, length) for opens, length in zip(self._start, lengths)]

    def _repr_attrs(self) -> str:
        hours = ",".join(f"{opens:%H:%M}-{closes:%H:%M}" for opens, closes in zip(self._start, self._end))
        return f"{super()._repr_attrs()}: {self._prefix}={hours}"

    def _shifts_on(self, day: int, reso: int) -> Iterator[tuple[int, int]]:
        """The counts at which each opens and closes."""
        for opens, length in self._shifts:
            yield (day * 86400 + opens) * PER_SECOND[reso], (day * 86400 + opens + length) * PER_SECOND[reso]

    def _latest_shift(self, stamp: Timestamp) -> tuple[int, int, int]:
        """The business day, the opening and the closing of the last shift to have opened."""
        wall, day = stamp._wall_value, stamp._day_number + 1
        while True:
            day = self._business_day(day, -1)
            if opened := [shift for shift in self._shifts_on(day, stamp._creso) if shift[0] <= wall]:
                return day, *opened[-1]

    def _coming_opening(self, stamp: Timestamp) -> int:
        wall, day = stamp._wall_value, stamp._day_number - 1
        while True:
            day = self._business_day(day, 1)
            for opens, _ in self._shifts_on(day, stamp._creso):
                if opens >= wall:
                    return opens

    def _next_opening_time(self, other: date, sign: int = 1) -> Timestamp:
        stamp = Timestamp(other)
        is_ahead = (self._n >= 0) == (sign > 0)
        return stamp._at_wall(self._coming_opening(stamp) if is_ahead else self._latest_shift(stamp)[1])

    def _prev_opening_time(self, other: date) -> Timestamp:
        return self._next_opening_time(other, -1)

    def _is_on(self, moment: datetime) -> bool:
        stamp = Timestamp(moment)
        return stamp._wall_value <= self._latest_shift(stamp)[2]

    def rollback(self, dt: datetime) -> Timestamp:
        return self._apply_to(dt, lambda it: it if self.is_on_offset(it) else it._at_wall(self._latest_shift(it)[2]))

    def rollforward(self, dt: datetime) -> Timestamp:
        return self._apply_to(dt, lambda it: it if self.is_on_offset(it) else it._at_wall(self._coming_opening(it)))

    def _move(self, stamp: Timestamp) -> Timestamp:
        wall, reso = stamp._wall_value, stamp._creso
        day = self._latest_shift(stamp)[0]
        shifts = list(self._shifts_on(day, reso))
        worked = sum(min(max(wall, opens), closes) - opens for opens, closes in shifts)
        shift, length = self._n * PER_DAY[reso] // 24, sum(closes - opens for opens, closes in shifts)
        # A closing is the same point as the next opening. Only whole days back stop at the closing.
        back = shift < 0 and shift % length == 0
        days, left = divmod(worked + shift - back, length)
        for opens, closes in self._shifts_on(self._business_day(day, days), reso):
            if left < closes - opens:
                break
            left -= closes - opens
        landed = stamp._at_wall(opens + left + back)
        # Outside the hours, all of the time is dropped but its nanoseconds.
        return landed if landed.nanosecond == stamp.nanosecond else landed.replace(nanosecond=stamp.nanosecond)


class CustomBusinessHour(BusinessHour):
    _attributes = (*_CUSTOM_ATTRIBUTES, "start", "end", "offset")
    _prefix = "cbh"

    def __init__(
        self,
        n: int = 1,
        normalize: bool = False,
        weekmask: object = _WEEKDAYS,
        holidays: object = None,
        calendar: object = None,
        start: object = "09:00",
        end: object = "17:00",
        offset: timedelta = _NO_TIME,
    ) -> None:
        super().__init__(n, normalize, start, end, offset)
        self._init_custom(weekmask, holidays, calendar)

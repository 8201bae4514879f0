"""Offsets that land on certain days of weeks, months, quarters and years."""

from datetime import datetime, timedelta

import numpy as np
from pandas._libs import _time
from pandas._libs._offsets_base import (
    AnchoredOffset,
    BaseOffset,
    check_weekday,
    checked,
    day_of,
    on_day,
    roll_convention,
)
from pandas._libs._offsets_ticks import Day, Tick, array_plus_days, plus_days
from pandas._libs._time_common import NANO, read_only
from pandas._libs.tslibs.ccalendar import DAYS, MONTH_ALIASES, MONTH_NUMBERS, weekday_to_int
from pandas._libs.tslibs.timestamps import Timestamp


def shift_months(dtindex: np.ndarray, months: int, day_opt: str | None = None, reso: int = NANO) -> np.ndarray:
    return checked(_time.shift_months(dtindex, reso, months, day_opt, 0), reso)


def shift_month(stamp: datetime, months: int, day_opt: object = None) -> datetime:
    day = _time.shift_months_of_day(day_of(stamp), months, day_opt)
    return on_day(stamp, day) if isinstance(stamp, Timestamp) else stamp + timedelta(day - day_of(stamp))


def roll_qtrday(other: datetime, n: int, month: int, day_opt: str, modby: int) -> int:
    months_since = other.month - month if modby == 12 else other.month % modby - month % modby
    day = day_of(other)
    return roll_convention((months_since, day), n, (0, _time.shift_months_of_day(day, 0, day_opt)))


class MonthsOffset(AnchoredOffset):
    """One that lands on the day `_day_opt` of some months."""

    _add_datetime_ndarray = AnchoredOffset._step_array

    def _get_offset_day(self, other: datetime) -> int:
        return _time.field_of_day(_time.shift_months_of_day(day_of(other), 0, self._day_opt), "D")


class MonthOffset(MonthsOffset):
    @property
    def _rule(self) -> tuple:
        return 1, 1, self._day_opt


class MonthEnd(MonthOffset):
    _prefix, _day_opt, _period_dtype_code = "ME", "end", 3000


class MonthBegin(MonthOffset):
    _prefix, _day_opt = "MS", "start"


class BusinessMonthEnd(MonthOffset):
    _prefix, _day_opt = "BME", "business_end"


class BusinessMonthBegin(MonthOffset):
    _prefix, _day_opt = "BMS", "business_start"


class YearOffset(MonthsOffset):
    _attributes = ("n", "normalize", "month")
    month = read_only("month")

    def __init__(self, n: int = 1, normalize: bool = False, month: int | None = None) -> None:
        super().__init__(n, normalize)
        self._month = self._default_month if month is None else int(month)
        if not 1 <= self._month <= 12:
            raise ValueError("Month must go from 1 to 12")
        self._rule = 12, self._month, self._day_opt

    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        return cls(month=MONTH_NUMBERS[suffix] + 1 if suffix else None)

    @property
    def rule_code(self) -> str:
        return f"{self._prefix}-{MONTH_ALIASES[self._month]}"


class YearEnd(YearOffset):
    _prefix, _day_opt, _default_month = "YE", "end", 12
    _period_dtype_code = property(lambda self: 1000 + self._month % 12)


class YearBegin(YearOffset):
    _prefix, _day_opt, _default_month = "YS", "start", 1


class BYearEnd(YearOffset):
    _prefix, _day_opt, _default_month = "BYE", "business_end", 12


class BYearBegin(YearOffset):
    _prefix, _day_opt, _default_month = "BYS", "business_start", 1


class PartOfYearOffset(MonthsOffset):
    """One that lands every `_length` months."""

    _attributes = ("n", "normalize", "startingMonth")
    startingMonth = read_only("startingMonth")

    def __init__(self, n: int = 1, normalize: bool = False, startingMonth: int | None = None) -> None:
        super().__init__(n, normalize)
        self._startingMonth = self._default_starting_month if startingMonth is None else int(startingMonth)
        self._rule = self._length, self._startingMonth, self._day_opt

    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        return cls(startingMonth=MONTH_NUMBERS[suffix] + 1 if suffix else 12 if cls._day_opt.endswith("end") else 1)

    @property
    def rule_code(self) -> str:
        return f"{self._prefix}-{MONTH_ALIASES[self._startingMonth]}"


class QuarterOffset(PartOfYearOffset):
    _length = _default_starting_month = 3


class QuarterEnd(QuarterOffset):
    _prefix, _day_opt = "QE", "end"
    _period_dtype_code = property(lambda self: 2000 + self._startingMonth % 12)


class QuarterBegin(QuarterOffset):
    _prefix, _day_opt = "QS", "start"


class BQuarterEnd(QuarterOffset):
    _prefix, _day_opt, _output_name = "BQE", "business_end", "BusinessQuarterEnd"


class BQuarterBegin(QuarterOffset):
    _prefix, _day_opt, _output_name = "BQS", "business_start", "BusinessQuarterBegin"


class HalfYearOffset(PartOfYearOffset):
    _length = 6


class HalfYearEnd(HalfYearOffset):
    _prefix, _day_opt, _default_starting_month = "HYE", "end", 6


class HalfYearBegin(HalfYearOffset):
    _prefix, _day_opt, _default_starting_month = "HYS", "start", 1


class BHalfYearEnd(HalfYearOffset):
    _prefix, _day_opt, _default_starting_month, _output_name = "BHYE", "business_end", 6, "BusinessHalfYearEnd"


class BHalfYearBegin(HalfYearOffset):
    _prefix, _day_opt, _default_starting_month, _output_name = "BHYS", "business_start", 1, "BusinessHalfYearBegin"


class SemiMonthOffset(AnchoredOffset):
    _attributes = ("n", "normalize", "day_of_month")
    day_of_month = read_only("day_of_month")
    _add_datetime_ndarray = AnchoredOffset._step_array

    def __init__(self, n: int = 1, normalize: bool = False, day_of_month: int | None = None) -> None:
        super().__init__(n, normalize)
        self._day_of_month = day = 15 if day_of_month is None else int(day_of_month)
        if not self._min_day_of_month <= day <= 27:
            raise ValueError(f"day_of_month must be {self._min_day_of_month}<=day_of_month<=27, got {day}")

    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        return cls(day_of_month=suffix)

    @property
    def rule_code(self) -> str:
        return f"{self._prefix}-{self._day_of_month}"


class SemiMonthEnd(SemiMonthOffset):
    _prefix, _min_day_of_month = "SME", 1
    _rule = property(lambda self: (self._day_of_month, "end"))


class SemiMonthBegin(SemiMonthOffset):
    _prefix, _min_day_of_month = "SMS", 2
    _rule = property(lambda self: ("start", self._day_of_month))


class Week(AnchoredOffset):
    _attributes = ("n", "normalize", "weekday")
    _prefix = "W"
    weekday = read_only("weekday")

    def __init__(self, n: int = 1, normalize: bool = False, weekday: int | None = None) -> None:
        super().__init__(n, normalize)
        if weekday is not None:
            check_weekday(weekday)
        self._weekday, self._rule = weekday, (weekday,)
        self._period_dtype_code = 0 if weekday is None else 4000 + (weekday + 1) % 7

    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        return cls(weekday=weekday_to_int[suffix] if suffix else None)

    @property
    def rule_code(self) -> str:
        return "W" if self._weekday is None else f"W-{DAYS[self._weekday]}"

    def _landing(self, day: int, n: int) -> int | None:
        return day + 7 * n if self._weekday is None else super()._landing(day, n)

    def _move(self, stamp: Timestamp) -> Timestamp:
        return plus_days(stamp, 7 * self._n) if self._weekday is None else super()._move(stamp)

    def _add_timedelta(self, other: object) -> object:
        if self._weekday is not None:
            raise TypeError(f"Cannot add {type(other).__name__} to {type(self).__name__}")
        if isinstance(other, BaseOffset) and not isinstance(other, (Day, Tick)):
            return NotImplemented
        return other + timedelta(weeks=self._n)

    def _add_datetime_ndarray(self, dtarr: np.ndarray) -> np.ndarray:
        return array_plus_days(dtarr, 7 * self._n) if self._weekday is None else self._add_days_to_array(dtarr)


def step_monthly(offset: BaseOffset, day: int, n: int) -> int | None:
    """The landing of an offset whose `_day_in(first)` gives its day in the month that begins on `first`."""
    own = offset._day_in(_time.shift_months_of_day(day, 0, "start"))
    first = _time.shift_months_of_day(day, roll_convention(day, n, own), "start")
    return None if first is None else offset._day_in(first)


class WeekOfMonthMixin(AnchoredOffset):
    week, weekday = read_only("week"), read_only("weekday")
    _landing = step_monthly

    def __init__(self, n: int = 1, normalize: bool = False, weekday: int = 0) -> None:
        super().__init__(n, normalize)
        check_weekday(weekday)
        self._weekday = weekday

    @classmethod
    def _require_suffix(cls, suffix: str | None) -> None:
        if not suffix:
            raise ValueError(f"Prefix {cls._prefix!r} requires a suffix.")


class WeekOfMonth(WeekOfMonthMixin):
    _attributes = ("n", "normalize", "week", "weekday")
    _prefix = "WOM"

    def __init__(self, n: int = 1, normalize: bool = False, week: int = 0, weekday: int = 0) -> None:
        super().__init__(n, normalize, weekday)
        if not 0 <= week <= 3:
            raise ValueError(f"Week must be 0<=week<=3, got {week}")
        self._week = week

    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        cls._require_suffix(suffix)
        return cls(week=int(suffix[0]) - 1, weekday=weekday_to_int[suffix[1:]])

    @property
    def rule_code(self) -> str:
        return f"WOM-{self._week + 1}{DAYS[self._weekday]}"

    def _day_in(self, first: int) -> int:
        return _time.step_day(first, (self._weekday,), 0) + 7 * self._week


class LastWeekOfMonth(WeekOfMonthMixin):
    _attributes = ("n", "normalize", "weekday")
    _prefix, _week = "LWOM", -1

    def __init__(self, n: int = 1, normalize: bool = False, weekday: int = 0) -> None:
        super().__init__(n, normalize, weekday)
        if self._n == 0:
            raise ValueError("N cannot be 0")

    @classmethod
    def _from_name(cls, suffix: str | None = None) -> BaseOffset:
        cls._require_suffix(suffix)
        return cls(weekday=weekday_to_int[suffix])

    @property
    def rule_code(self) -> str:
        return f"LWOM-{DAYS[self._weekday]}"

    def _day_in(self, first: int) -> int:
        return _time.step_day(_time.shift_months_of_day(first, 1, None), (self._weekday,), -1)

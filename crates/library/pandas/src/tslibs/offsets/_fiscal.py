"""Years of 52 or 53 whole weeks, their quarters, and Easter."""

from collections.abc import Callable
from datetime import datetime

from pandas._libs import _time
from pandas._libs._offsets_base import AnchoredOffset, BaseOffset, day_of, on_day
from pandas._libs._time_common import read_only
from pandas._libs.tslibs.ccalendar import DAYS, MONTH_ALIASES, MONTH_NUMBERS, day_number, weekday_to_int
from pandas._libs.tslibs.timestamps import Timestamp


def _step(anchor: Callable[[int], int], above: int, day: int, n: int) -> int:
    """The anchor `n` on from `day`. That with the index `above` is not before it."""
    while anchor(above - 1) >= day:
        above -= 1
    return anchor(above + n - (n > 0 and anchor(above) != day))


class FY5253Mixin(AnchoredOffset):
    weekday, startingMonth, variation = read_only("weekday"), read_only("startingMonth"), read_only("variation")

    def __init__(
        self, n: int = 1, normalize: bool = False, weekday: int = 0, startingMonth: int = 1, variation: str = "nearest"
    ) -> None:
        super().__init__(n, normalize)
        self._weekday, self._startingMonth, self._variation = int(weekday), int(startingMonth), variation
        if self._n == 0:
            raise ValueError("N cannot be 0")
        if variation not in ("nearest", "last"):
            raise ValueError(f"{variation} is not a valid variation")

    @staticmethod
    def _parse_suffix(variation: str, month: str, weekday: str) -> dict:
        if variation not in ("N", "L"):
            raise ValueError(f"Unable to parse varion_code: {variation}")
        variation = "nearest" if variation == "N" else "last"
        return {"weekday": weekday_to_int[weekday], "startingMonth": MONTH_NUMBERS[month] + 1, "variation": variation}

    def get_rule_code_suffix(self) -> str:
        return f"{self._variation[0].upper()}-{MONTH_ALIASES[self._startingMonth]}-{DAYS[self._weekday]}"

    @property
    def rule_code(self) -> str:
        return f"{self._prefix}-{self.get_rule_code_suffix()}"

    def _year_end(self, year: int) -> int:
        last = day_number(year, self._startingMonth + 1, 0)
        return _time.step_day(last - (3 if self._variation == "nearest" else 6), (self._weekday,), 0)


class FY5253(FY5253Mixin):
    _attributes = ("n", "normalize", "weekday", "startingMonth", "variation")
    _prefix = "RE"

    @classmethod
    def _from_name(cls, *args: str) -> BaseOffset:
        return cls(**cls._parse_suffix(*args))

    def _landing(self, day: int, n: int) -> int:
        return _step(self._year_end, _time.field_of_day(day, "Y") + 1, day, n)

    def get_year_end(self, dt: datetime) -> datetime:
        return datetime(*_time.parts(self._year_end(dt.year) * 86400))


class FY5253Quarter(FY5253Mixin):
    _attributes = ("n", "normalize", "weekday", "startingMonth", "qtr_with_extra_week", "variation")
    _prefix = "REQ"
    qtr_with_extra_week = read_only("qtr_with_extra_week")

    def __init__(
        self,
        n: int = 1,
        normalize: bool = False,
        weekday: int = 0,
        startingMonth: int = 1,
        qtr_with_extra_week: int = 1,
        variation: str = "nearest",
    ) -> None:
        super().__init__(n, normalize, weekday, startingMonth, variation)
        self._qtr_with_extra_week = qtr_with_extra_week

    @classmethod
    def _from_name(cls, *args: str) -> BaseOffset:
        return cls(**cls._parse_suffix(*args[:-1]), qtr_with_extra_week=int(args[-1]))

    @property
    def rule_code(self) -> str:
        return f"{super().rule_code}-{self._qtr_with_extra_week}"

    def _quarter_end(self, index: int) -> int:
        year, quarters = divmod(index, 4)
        start = self._year_end(year)
        has_extra = self._year_end(year + 1) - start > 52 * 7 and quarters >= self._qtr_with_extra_week
        return start + 7 * (13 * quarters + has_extra)

    def _landing(self, day: int, n: int) -> int:
        return _step(self._quarter_end, 4 * (_time.field_of_day(day, "Y") + 1), day, n)

    def year_has_extra_week(self, dt: datetime) -> bool:
        end, previous = (_step(self._year_end, dt.year + 1, day_of(dt), n) for n in (0, -1))
        return end - previous > 52 * 7

    def get_weeks(self, dt: datetime) -> list[int]:
        has_extra = self.year_has_extra_week(dt)
        return [13 + (has_extra and quarter == self._qtr_with_extra_week) for quarter in (1, 2, 3, 4)]


class Easter(AnchoredOffset):
    _attributes = ("n", "normalize", "method")
    method = read_only("method")

    def __init__(self, n: int = 1, normalize: bool = False, method: int = 3) -> None:
        super().__init__(n, normalize)
        if not 1 <= method <= 3:
            raise ValueError(f"Method must be 1<=method<=3, got {method}")
        self._method = method

    def _day_in(self, year: int) -> int:
        from dateutil.easter import easter

        return day_of(easter(year, self._method))

    def _move(self, stamp: Timestamp) -> Timestamp:
        # Any time after midnight on the day itself is after Easter.
        own, n = Timestamp(self._day_in(stamp.year), unit="D"), self._n
        wall = stamp.tz_localize(None)
        return on_day(stamp, self._day_in(stamp.year + n - (n >= 0 and wall < own) + (n < 0 and wall > own)))

    def _is_on(self, moment: datetime) -> bool:
        return day_of(moment) == self._day_in(moment.year)

"""Timestamp. Its fields, comparisons, hash and common arithmetic are native."""

import operator
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import (
    LONG_NAMES,
    MAX,
    MICRO,
    NANO,
    NAT,
    NO_INPUT,
    PER_DAY,
    PER_SECOND,
    UNIT_NAMES,
    Limit,
    api,
    compare_unrelated,
    deprecate,
    is_integer,
    renamed,
    rescale,
    supported_reso,
    warn,
)
from pandas._libs._time_stamp_arguments import construct
from pandas._libs.tslibs.base import ABCTimestamp as _Timestamp
from pandas._libs.tslibs.conversion import attach_zone, from_datetime, from_datetime64, from_wall
from pandas._libs.tslibs.fields import RoundTo, _get_locale_names, boundary_rule
from pandas._libs.tslibs.nattype import NaT, NaTType
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime, add_to_array, moment_text, out_of_bounds
from pandas._libs.tslibs.timedeltas import Timedelta, get_unit_for_round, is_duration
from pandas._libs.tslibs.timezones import get_timezone, maybe_get_tz
from pandas._libs.tslibs.tzconversion import NONEXISTENT_CHOICES, localize_one

_BEYOND_DATETIME = "not yet supported on Timestamps which are outside the range of Python's standard library. "


def _unpickle_timestamp(value: int, freq: object, tz: tzinfo | None, reso: int = NANO) -> Timestamp:
    return Timestamp._from_value_and_reso(value, reso, tz)


def integer_op_not_supported(obj: object) -> TypeError:
    return TypeError(
        f"Addition/subtraction of integers and integer-arrays with {type(obj).__name__} is no longer supported.  "
        "Instead of adding/subtracting `n`, use `n * obj.freq`"
    )


def _within_datetime(name: str) -> object:
    """A method of `datetime` that would answer for the wrong year in one that it lacks."""
    method = getattr(datetime, name)

    def checked(self: Timestamp) -> object:
        if not 1 <= self.year <= 9999:
            raise NotImplementedError(f"{name} {_BEYOND_DATETIME}")
        return method(self)

    checked.__name__ = name
    return checked


def _boundary(name: str) -> property:
    rule = boundary_rule(name, None, 12)
    return property(lambda self: _time.step_day(self._day_number, rule, 0) == self._day_number)


class Timestamp(_Timestamp):
    """A `datetime` with nanoseconds, kept as a count of seconds, milliseconds, microseconds or nanoseconds."""

    __module__ = "pandas"
    __array_priority__ = 100

    def __new__(
        cls,
        ts_input: object = NO_INPUT,
        year: int | None = None,
        month: int | None = None,
        day: int | None = None,
        hour: int | None = None,
        minute: int | None = None,
        second: int | None = None,
        microsecond: int | None = None,
        tzinfo: tzinfo | None = None,
        *,
        nanosecond: int | None = None,
        tz: object = NO_INPUT,
        unit: str | None = None,
        fold: int | None = None,
    ) -> Timestamp:
        if (
            tz is NO_INPUT
            and day is hour is minute is second is microsecond is tzinfo is nanosecond is unit is fold is None
        ):
            kind = type(ts_input)
            if year is month is None:
                if kind is cls:
                    return ts_input
                if kind is datetime:
                    return cls._from_datetime(ts_input, 0, MICRO)
                if kind is str and (result := cls._from_plain_text(ts_input)) is not None:
                    return result
            elif kind is type(year) is int:
                return cls._from_datetime(datetime(ts_input, year, month), 0, MICRO)
        parts = (year, month, day, hour, minute, second, microsecond)
        return construct(cls, ts_input, parts, tzinfo, nanosecond, tz, unit, fold)

    @classmethod
    def _from_dt64(cls, dt64: np.datetime64) -> Timestamp:
        return from_datetime64(cls, dt64, None)

    @classmethod
    def now(cls, tz: object = None) -> Timestamp:
        return cls(datetime.now(maybe_get_tz(tz)))

    @classmethod
    def today(cls, tz: object = None) -> Timestamp:
        return cls.now(tz)

    @classmethod
    def utcnow(cls) -> Timestamp:
        deprecate(
            "Timestamp.utcnow is deprecated and will be removed in a future version. Use Timestamp.now('UTC') instead."
        )
        return cls.now(UTC)

    @classmethod
    def fromtimestamp(cls, ts: float, tz: object = None) -> Timestamp:
        return cls(datetime.fromtimestamp(ts, maybe_get_tz(tz)))

    @classmethod
    def utcfromtimestamp(cls, ts: float) -> Timestamp:
        deprecate(
            "Timestamp.utcfromtimestamp is deprecated and will be removed in a future version. "
            "Use Timestamp.fromtimestamp(ts, 'UTC') instead."
        )
        return cls.fromtimestamp(ts, UTC)

    @classmethod
    def fromordinal(cls, ordinal: int, tz: object = None) -> Timestamp:
        return cls(datetime.fromordinal(ordinal), tz=tz)

    @classmethod
    def fromisoformat(cls, date_string: str) -> Timestamp:
        return cls(datetime.fromisoformat(date_string))

    @classmethod
    def combine(cls, date: date, time: time) -> Timestamp:
        return cls(datetime.combine(date, time))

    @classmethod
    def strptime(cls, date_string: str, format: str) -> Timestamp:
        raise NotImplementedError("Timestamp.strptime() is not implemented. Use to_datetime() to parse date strings.")

    min = Limit(lambda reso: Timestamp._from_value_and_reso(NAT + 1, reso, None))
    max = Limit(lambda reso: Timestamp._from_value_and_reso(MAX, reso, None))
    resolution = Limit(lambda reso: Timedelta._from_value_and_reso(1, reso))

    def __reduce_ex__(self, protocol: int = 0) -> tuple:
        return _unpickle_timestamp, (self._value, None, self.tzinfo, self._creso)

    __reduce__ = __reduce_ex__

    # Fields

    is_month_start, is_month_end = _boundary("is_month_start"), _boundary("is_month_end")
    is_quarter_start, is_quarter_end = _boundary("is_quarter_start"), _boundary("is_quarter_end")
    is_year_start, is_year_end = _boundary("is_year_start"), _boundary("is_year_end")
    is_leap_year = property(lambda self: _time.field_of_day(self._day_number, "is_leap_year") == 1)
    weekofyear = property(lambda self: self.week)
    dayofweek = renamed("Timestamp", "dayofweek", "day_of_week")
    dayofyear = renamed("Timestamp", "dayofyear", "day_of_year")
    daysinmonth = renamed("Timestamp", "daysinmonth", "days_in_month")
    date, ctime, toordinal = _within_datetime("date"), _within_datetime("ctime"), _within_datetime("toordinal")
    isocalendar, timetuple = _within_datetime("isocalendar"), _within_datetime("timetuple")
    utctimetuple = _within_datetime("utctimetuple")

    @property
    def unit(self) -> str:
        return UNIT_NAMES[self._creso]

    @property
    def value(self) -> int:
        nanos = rescale(self._value, self._creso, NANO)
        if not NAT < nanos <= MAX:
            raise OverflowError(
                "Cannot convert Timestamp to nanoseconds without overflow. "
                f"Use `.asm8.view('i8')` to cast represent Timestamp in its own unit (here, {self.unit})."
            )
        return nanos

    @property
    def _wall_value(self) -> int:
        return self._value + self._offset * PER_SECOND[self._creso]

    @property
    def tz(self) -> tzinfo | None:
        return self.tzinfo

    @tz.setter
    def tz(self, value: object) -> None:
        raise AttributeError("Cannot directly set timezone. Use tz_localize() or tz_convert() as appropriate")

    def isoweekday(self) -> int:
        return self.day_of_week + 1

    def day_name(self, locale: str | None = None) -> str:
        return _get_locale_names("f_weekday", locale)[self.day_of_week]

    def month_name(self, locale: str | None = None) -> str:
        return _get_locale_names("f_month", locale)[self.month]

    # Text

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        has_nanos = timespec == "nanoseconds" or (timespec == "auto" and self.nanosecond)
        text = datetime.isoformat(self, sep, "microseconds" if has_nanos else timespec)
        if has_nanos:
            text = f"{text[:26]}{self.nanosecond:03}{text[26:]}"
        return text if 0 < self.year < 10000 else f"{self.year:04}{text[4:]}"

    def __str__(self) -> str:
        return self.isoformat(" ")

    def strftime(self, format: str) -> str:
        if not 1 <= self.year <= 9999:
            raise NotImplementedError(
                f"strftime {_BEYOND_DATETIME}For now, please call the components you need "
                "(such as `.year` and `.month`) and construct your string from there."
            )
        if not isinstance(format, str):
            raise TypeError(f"strftime() argument 1 must be str, not {type(format).__name__}")
        if "%N" in format:
            nanos = f"{self.microsecond:06}{self.nanosecond:03}"
            format = "%%".join([part.replace("%N", nanos) for part in format.split("%%")])
        return datetime.strftime(self, format)

    @property
    def _date_repr(self) -> str:
        return f"{self.year:04}-{self.month:02}-{self.day:02}"

    @property
    def _time_repr(self) -> str:
        text = f"{self.hour:02}:{self.minute:02}:{self.second:02}"
        if self.nanosecond:
            return f"{text}.{self.microsecond:06}{self.nanosecond:03}"
        return f"{text}.{self.microsecond:06}" if self.microsecond else text

    @property
    def _repr_base(self) -> str:
        return f"{self._date_repr} {self._time_repr}"

    def __repr__(self) -> str:
        if self.tzinfo is None:
            return f"Timestamp('{self._repr_base}')"
        return f"Timestamp('{self._repr_base}{datetime.strftime(self, '%z')}', tz='{get_timezone(self.tzinfo)}')"

    # Other types

    def to_datetime64(self) -> np.datetime64:
        return np.datetime64(self._value, UNIT_NAMES[self._creso])

    asm8 = property(to_datetime64)

    def to_numpy(self, dtype: object = None, copy: bool = False) -> np.datetime64:
        if dtype is not None or copy is not False:
            raise ValueError("Timestamp.to_numpy dtype and copy arguments are ignored.")
        return self.to_datetime64()

    def to_pydatetime(self, warn: bool = True) -> datetime:
        if warn and self.nanosecond:
            _warn("Discarding nonzero nanoseconds in conversion.")
        clock = self.hour, self.minute, self.second, self.microsecond
        return datetime(self.year, self.month, self.day, *clock, self.tzinfo, fold=self.fold)

    def timestamp(self) -> float:
        return round(self._value / PER_SECOND[self._creso], 6)

    def to_period(self, freq: object = None) -> object:
        if self.tzinfo is not None:
            _warn("Converting to Period representation will drop timezone information.")
        return api.Period(self, freq=freq)

    def to_julian_date(self) -> np.float64:
        if self.tzinfo is not None:
            return self.tz_convert(None).to_julian_date()
        seconds = self.second / 3600 + self.microsecond / 3600 / 1e6 + self.nanosecond / 3600 / 1e9
        return np.float64(self._day_number + 2440587.5 + (self.hour + self.minute / 60 + seconds) / 24)

    # Other Timestamps

    def as_unit(self, unit: str, round_ok: bool = True) -> Timestamp:
        reso = supported_reso(unit)
        if reso == self._creso:
            return self
        count = rescale(self._value, self._creso, reso, round_ok)
        if not NAT < count <= MAX:
            raise OutOfBoundsDatetime(f"Cannot cast {self} to unit='{unit}' without overflow.")
        return self._from_value_and_reso(count, reso, self.tzinfo)

    def _at_wall(self, wall: int, ambiguous: object = "raise", nonexistent: object = "raise") -> Timestamp:
        """The Timestamp in the same unit and zone at another wall time."""
        reso, tz = self._creso, self.tzinfo
        if not NAT < wall <= MAX:
            raise out_of_bounds(reso, moment_text(wall // PER_SECOND[reso]))
        return self._from_value_and_reso(
            wall if tz is None else localize_one(wall, reso, tz, ambiguous, nonexistent), reso, tz
        )

    def normalize(self) -> Timestamp:
        midnight = self._day_number * PER_DAY[self._creso]
        if midnight <= NAT:
            raise ValueError("Cannot normalize Timestamp without integer overflow")
        return self._at_wall(midnight)

    def tz_localize(self, tz: object, ambiguous: object = "raise", nonexistent: object = "raise") -> Timestamp:
        if not isinstance(ambiguous, (bool, np.bool_)) and ambiguous not in ("NaT", "raise"):
            raise ValueError("'ambiguous' parameter must be one of: True, False, 'NaT', 'raise' (default)")
        if nonexistent not in NONEXISTENT_CHOICES and not isinstance(nonexistent, timedelta):
            raise ValueError(
                "The nonexistent argument must be one of 'raise', 'NaT', 'shift_forward', 'shift_backward' "
                "or a timedelta object"
            )
        if tz is not None and self.tzinfo is not None:
            raise TypeError("Cannot localize tz-aware Timestamp, use tz_convert for conversions")
        count, reso, tz = self._wall_value, self._creso, maybe_get_tz(tz)
        if not NAT < count <= MAX:
            raise out_of_bounds(reso, self._repr_base)
        if tz is not None:
            count = localize_one(count, reso, tz, ambiguous, nonexistent)
        return self._from_value_and_reso(count, reso, tz)

    def tz_convert(self, tz: object) -> Timestamp:
        if self.tzinfo is None:
            raise TypeError("Cannot convert tz-naive Timestamp, use tz_localize to localize")
        return self._from_value_and_reso(self._value, self._creso, maybe_get_tz(tz))

    astimezone = tz_convert

    def replace(
        self,
        year: int | None = None,
        month: int | None = None,
        day: int | None = None,
        hour: int | None = None,
        minute: int | None = None,
        second: int | None = None,
        microsecond: int | None = None,
        nanosecond: int | None = None,
        tzinfo: object = object,
        fold: int | None = None,
    ) -> Timestamp:
        parts = [year, month, day, hour, minute, second, microsecond, nanosecond]
        own = self.year, self.month, self.day, self.hour, self.minute, self.second, self.microsecond, self.nanosecond
        for position, part in enumerate(parts):
            if part is None:
                parts[position] = own[position]
            elif is_integer(part):
                parts[position] = int(part)
            else:
                raise ValueError(f"value must be an integer, received {type(part)} for {_PART_NAMES[position]}")
        year, *rest, nanos = parts
        reso = NANO if nanosecond is not None else self._creso if microsecond is None else max(self._creso, MICRO)
        tz, fold = self.tzinfo if tzinfo is object else tzinfo, self.fold if fold is None else fold
        if not 0 <= nanos <= 999:
            raise ValueError("nanosecond must be in 0..999")
        if tz is not None:
            moment = attach_zone(datetime(year, *rest, fold=fold), tz, not fold)
            return from_datetime(type(self), moment, None, nanos, reso)
        if 1 <= year <= 9999 and (result := self._from_datetime(datetime(year, *rest, fold=fold), nanos, reso)):
            return result
        # A year of the same kind checks the other parts.
        moment = datetime(year % 400 + 2000, *rest)
        seconds = _time.seconds_of(year, *rest[:5]) if abs(year) < MAX else None
        if seconds is None or not NAT // PER_SECOND[reso] <= seconds <= MAX // PER_SECOND[reso]:
            raise OutOfBoundsDatetime(
                f"Out of bounds timestamp: {year}{moment:-%m-%d %H:%M:%S} with frequency '{UNIT_NAMES[reso]}'"
            )
        return from_wall(type(self), seconds, moment.microsecond * 1000 + nanos, None, reso, None)

    def _round(self, freq: object, mode: int, ambiguous: object = "raise", nonexistent: object = "raise") -> Timestamp:
        freq = api.to_offset(freq)
        if freq.nanos == 0:
            raise ValueError("Division by zero in rounding")
        unit = get_unit_for_round(freq, self._creso)
        if unit == 0:
            return self
        wall = _time.round_one(self._wall_value, mode, unit)
        if wall is None:
            raise OutOfBoundsDatetime(f"Cannot round {self} to freq={freq} without overflow")
        result = self._from_value_and_reso(wall, self._creso, None)
        return result if self.tzinfo is None else result.tz_localize(self.tzinfo, ambiguous, nonexistent)

    def round(self, freq: object, ambiguous: object = "raise", nonexistent: object = "raise") -> Timestamp:
        return self._round(freq, RoundTo.NEAREST_HALF_EVEN, ambiguous, nonexistent)

    def floor(self, freq: object, ambiguous: object = "raise", nonexistent: object = "raise") -> Timestamp:
        return self._round(freq, RoundTo.MINUS_INFTY, ambiguous, nonexistent)

    def ceil(self, freq: object, ambiguous: object = "raise", nonexistent: object = "raise") -> Timestamp:
        return self._round(freq, RoundTo.PLUS_INFTY, ambiguous, nonexistent)

    # What the native operators leave

    def _compare(self, other: object, name: str) -> object:
        op, is_equality = getattr(operator, name), name in ("eq", "ne")
        if other is NaT:
            return name == "ne"
        if isinstance(other, np.datetime64):
            return op(self, Timestamp(other))
        if isinstance(other, np.ndarray):
            if other.dtype.kind == "O":
                return np.array([op(self, item) for item in other.flat], dtype=bool).reshape(other.shape)
            if other.dtype.kind != "M":
                return compare_unrelated(other, name)
            if self.tzinfo is None:
                return op(self.asm8, other)
            if is_equality:
                return np.full(other.shape, name == "ne")
        elif not isinstance(other, date):
            return NotImplemented
        if is_equality:
            return name == "ne"
        if isinstance(other, (datetime, np.ndarray)):
            raise TypeError("Cannot compare tz-naive and tz-aware timestamps")
        raise TypeError(
            "Cannot compare Timestamp with datetime.date. Use ts == pd.Timestamp(date) or ts.date() == date instead."
        )

    def _add(self, other: object, sign: int = 1) -> object:
        if is_duration(other):
            other = Timedelta(other)
            if other is NaT:
                return NaT
            unit = UNIT_NAMES[reso := max(self._creso, other._creso)]
            count = self.as_unit(unit)._value + sign * other.as_unit(unit)._value
            if not NAT < count <= MAX:
                raise OutOfBoundsDatetime(f"Out of bounds {LONG_NAMES[reso]} timestamp: {count}")
            return self._from_value_and_reso(count, reso, self.tzinfo)
        is_array = isinstance(other, np.ndarray)
        if is_integer(other) or (is_array and other.dtype.kind in "iu"):
            raise integer_op_not_supported(self)
        if not is_array or other.dtype.kind != "m":
            return NotImplemented
        if np.datetime_data(other.dtype)[1] != 1:
            other = other.astype(f"m8[{np.datetime_data(other.dtype)[0]}]")
        if self.tzinfo is None:
            return add_to_array(self, other, 1, sign, "M")
        return np.array([self._add(item, sign) for item in other.flat], dtype=object).reshape(other.shape)

    def _subtract(self, other: object) -> object:
        if not isinstance(other, (datetime, np.datetime64)):
            return self._add(other, -1)
        is_plain, other = type(other) is datetime, Timestamp(other)
        if other is NaT:
            return NaT
        if (self.tzinfo is None) != (other.tzinfo is None):
            raise TypeError("Cannot subtract tz-naive and tz-aware datetime-like objects.")
        unit = UNIT_NAMES[reso := max(self._creso, other._creso)]
        count = self.as_unit(unit)._value - other.as_unit(unit)._value
        if not NAT < count <= MAX:
            if is_plain:
                return self.to_pydatetime(warn=False) - other.to_pydatetime()
            raise OutOfBoundsDatetime(
                "Result is too large for pandas.Timedelta. "
                "Convert inputs to datetime.datetime with 'Timestamp.to_pydatetime()' before subtracting."
            )
        return Timedelta._from_value_and_reso(count, reso)

    def _subtract_from(self, other: object) -> object:
        if not isinstance(other, (datetime, np.datetime64)):
            return NotImplemented
        try:
            return Timestamp(other) - self
        except OutOfBoundsDatetime:
            # A plain `datetime` can give a plain `timedelta`.
            if isinstance(other, datetime):
                return NotImplemented
            raise


_PART_NAMES = ("year", "month", "day", "hour", "minute", "second", "microsecond", "nanosecond")
_warn = warn


def _share_docs() -> None:
    """NaT's methods are described as those that they stand in for."""
    for name, method in vars(NaTType).items():
        if not name.startswith("_") and callable(method):
            method.__doc__ = getattr(Timestamp if hasattr(Timestamp, name) else Timedelta, name).__doc__


_share_docs()

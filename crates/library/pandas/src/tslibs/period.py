"""Period, and columns of periods."""

import operator
import re
from collections.abc import Callable
from datetime import date, datetime

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import (
    LENGTHS,
    MAX,
    MICRO,
    NANO,
    NAT,
    UNIT_NAMES,
    deprecate,
    is_integer,
    is_null,
    is_null_or_na,
    read_only,
    renamed,
    rescale,
    warn,
)
from pandas._libs.tslibs.ccalendar import DAYS
from pandas._libs.tslibs.dtypes import PeriodDtypeBase, Resolution
from pandas._libs.tslibs.nattype import NaT, nat_strings
from pandas._libs.tslibs.np_datetime import moment_text, out_of_bounds
from pandas._libs.tslibs.offsets import INVALID_FREQ_ERR_MSG, BaseOffset, Day, period_dtype_to_offset, to_offset
from pandas._libs.tslibs.parsing import parse_datetime_string_with_reso, quarter_to_myear
from pandas._libs.tslibs.timedeltas import Timedelta, is_duration
from pandas._libs.tslibs.timestamps import Timestamp

DIFFERENT_FREQ = "Input has different freq={other_freq} from {cls}(freq={own_freq})"
INT_TO_PERIOD_DEPR_MSG = (
    "Passing integer data to PeriodArray/PeriodIndex is deprecated and will change behavior in a future version, when "
    "integers will be treated as period ordinals instead of calendar years. To get the future behavior now, use "
    "PeriodIndex.from_ordinals(data, freq=...). To retain the current behavior, pass strings, e.g. data.astype(str)."
)
INT_TO_PERIOD_SCALAR_DEPR_MSG = (
    "Passing an integer to Period is deprecated and will change behavior in a future version, when the integer will be "
    "treated as a period ordinal instead of a calendar year. To retain the current behavior, pass a string, e.g. "
    "Period(str(value), freq=...). To get the future behavior now, use Period(ordinal=value, freq=...)."
)

_BUSINESS, _NANOS = 5000, 12000
_DATE, _CLOCK = "%Y-%m-%d", "%Y-%m-%d %H:%M:%S"
# By thousands of the code.
_FORMATS = (None, "%Y", "%FQ%q", "%Y-%m", _DATE, _DATE, _DATE, "%Y-%m-%d %H:00", "%Y-%m-%d %H:%M", _CLOCK)
_FORMATS += (_CLOCK + ".%l", _CLOCK + ".%u", _CLOCK + ".%N")


class IncompatibleFrequency(TypeError):
    """Periods of different frequencies were combined."""

    __module__ = "pandas.errors"


def freq_to_dtype_code(freq: BaseOffset) -> int:
    try:
        return freq._period_dtype_code
    except AttributeError as error:
        raise ValueError(INVALID_FREQ_ERR_MSG.format(freq)) from error


def validate_end_alias(how: str) -> str:
    letter = {"S": "S", "START": "S", "BEGIN": "S", "E": "E", "END": "E", "FINISH": "E"}.get(str(how).upper())
    if letter is None:
        raise ValueError(f"how must be one of 'start', 'end', 's', 'e', got {how!r}")
    return letter


def _format_for(code: int, format: str | None) -> tuple[str, bool]:
    """The format, and whether it is used for both ends."""
    if format is None:
        return _FORMATS[code // 1000], code // 1000 == 4
    directives = re.findall("%(.?)", format, re.DOTALL)
    if not set(directives) <= set("%ABFHIMNSUWXYZabcdfjlmnpquwxyz"):
        raise ValueError("Invalid format string")
    if "n" in directives:
        deprecate(
            "The %n directive in Period.strftime is deprecated and will be removed in a future version. "
            "Use %N instead to format nanoseconds."
        )
    return format, False


def period_array_strftime(values: np.ndarray, dtype_code: int, na_rep: object, date_format: str | None) -> np.ndarray:
    return _time.format_periods(values, dtype_code, *_format_for(dtype_code, date_format), na_rep)


def _beyond(ordinal: int, code: int, reso: int) -> Exception:
    moment = _time.period_moment(ordinal, code)
    return out_of_bounds(min(max(reso, 4), NANO), ordinal if moment is None else moment_text(moment[0]))


def periodarr_to_dt64arr(periodarr: np.ndarray, freq: int) -> np.ndarray:
    reso = NANO if freq == _NANOS else MICRO
    counts, failed = _time.period_moments(periodarr, freq, reso)
    if failed is not None:
        raise _beyond(failed, freq, reso)
    return counts.view(f"M8[{UNIT_NAMES[reso]}]")


def period_asfreq(ordinal: int, freq1: int, freq2: int, end: bool) -> int:
    result = NAT if ordinal == NAT else _time.convert_period(ordinal, freq1, freq2, end)
    if result is None:
        raise _beyond(ordinal, freq1, freq2 // 1000 - 2)
    return result


def period_asfreq_arr(arr: np.ndarray, freq1: int, freq2: int, end: bool) -> np.ndarray:
    # For a frequency such as "2M", pandas has moved each ordinal to the end of its span, and NaT with them.
    arr = np.where(arr < NAT + 2**31, NAT, arr) if end else arr
    result, failed = _time.convert_periods(arr, freq1, freq2, end)
    if failed is not None:
        raise _beyond(failed, freq1, freq2 // 1000 - 2)
    return result


def period_ordinal(y: int, m: int, d: int, h: int, min: int, s: int, us: int, ps: int, freq: int) -> int:
    seconds = _time.seconds_of(y, m, d, h, min, s)
    ordinal = None if seconds is None else _time.period_at(seconds, us * 1000 + ps // 1000, freq)
    if ordinal is None:
        raise out_of_bounds(max(freq // 1000 - 2, 7), f"{y}-{m:02}-{d:02} {h:02}:{min:02}:{s:02}")
    return ordinal


def period_ordinals_from_fields(
    years: np.ndarray,
    months: np.ndarray,
    days: np.ndarray,
    hours: np.ndarray,
    minutes: np.ndarray,
    seconds: np.ndarray,
    freq: int,
) -> np.ndarray:
    columns = years, months, days, hours, minutes, seconds
    ordinals = _time.assemble_periods(freq, *columns)
    for position in np.flatnonzero(ordinals == NAT)[:1]:
        period_ordinal(*[int(column[position]) for column in columns], 0, 0, freq)
    return ordinals


def get_period_field_arr(field: str, arr: np.ndarray, freq: int) -> np.ndarray:
    if arr.dtype.kind != "i":
        raise ValueError("Buffer dtype mismatch, expected 'const int64_t' but got 'double'")
    return _time.period_fields(arr, freq, field)


def from_calendar_ordinals(values: np.ndarray, dtype: PeriodDtypeBase) -> np.ndarray:
    if dtype is None:
        raise ValueError("freq not specified and cannot be inferred")
    freq = period_dtype_to_offset(dtype)
    ordinals = [NAT if value == NAT else Period(str(value), freq)._ordinal for value in values.ravel().tolist()]
    return np.array(ordinals, dtype="i8").reshape(values.shape)


def extract_ordinals(values: np.ndarray, dtype: PeriodDtypeBase) -> np.ndarray:
    if values.dtype != object:
        raise TypeError("extract_ordinals values must be object-dtype")
    freq, ordinals, has_integers, of_text = period_dtype_to_offset(dtype), [], False, {}
    for item in values.ravel().tolist():
        if isinstance(item, Period):
            if not PeriodDtypeBase.__eq__(item._dtype, dtype):
                names = {"cls": "PeriodIndex", "own_freq": dtype._freqstr, "other_freq": item.freqstr}
                raise IncompatibleFrequency(DIFFERENT_FREQ.format(**names))
        elif is_integer(item):
            has_integers |= item != NAT
            item = NaT if item == NAT else Period(str(item), freq)
        elif isinstance(item, str):
            item = of_text.get(item) or of_text.setdefault(item, Period(item, freq))
        else:
            item = NaT if is_null_or_na(item) else Period(item, freq)
        ordinals.append(NAT if item is NaT else item._ordinal)
    if has_integers:
        deprecate(INT_TO_PERIOD_DEPR_MSG)
    return np.array(ordinals, dtype="i8").reshape(values.shape)


def extract_period_unit(values: np.ndarray) -> PeriodDtypeBase:
    for item in values.flat:
        if isinstance(item, Period):
            return item._dtype
    raise ValueError("freq not specified and cannot be inferred")


class PeriodMixin:
    """What a Period and an array of them share."""

    __slots__ = ()

    @property
    def start_time(self) -> Timestamp:
        return self.to_timestamp(how="start")

    @property
    def end_time(self) -> Timestamp:
        return self.to_timestamp(how="end")

    def _require_matching_unit(self, other_unit: str, base: bool = False) -> None:
        own = self._dtype._freqstr
        multiple = "-0123456789" if base else ""
        if other_unit is None or own.lstrip(multiple) != other_unit.lstrip(multiple):
            raise IncompatibleFrequency(
                DIFFERENT_FREQ.format(cls=type(self).__name__, own_freq=own, other_freq=other_unit)
            )


def _field(name: str) -> property:
    return property(lambda self: _time.period_field(self._ordinal, self._dtype._dtype_code, name))


def _comparison(op: Callable) -> Callable:
    def compare(self: Period, other: object) -> object:
        if isinstance(other, Period):
            if self._dtype is not other._dtype and not PeriodDtypeBase.__eq__(self._dtype, other._dtype):
                if op in (operator.eq, operator.ne):
                    return op is operator.ne
                self._require_matching_unit(other.freqstr)
            return op(self._ordinal, other._ordinal)
        if isinstance(other, np.ndarray):
            return op(self, other.item()) if other.ndim == 0 else np.array([op(self, item) for item in other])
        return op is operator.ne if other is NaT else NotImplemented

    return compare


def _read_week(text: str) -> tuple[Timestamp, str]:
    start, end = map(Timestamp, text.split("/"))
    if (end - start).days != 6:
        raise ValueError("Could not parse as weekly-freq Period")
    return end, f"W-{DAYS[end.day_of_week]}"


def _read(text: str, freq: BaseOffset | None) -> tuple[datetime, str]:
    """A moment in the period, and the frequency that the text suggests."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d", text):
        return _read_week(text)
    rule = None if freq is None else freq.rule_code
    moment, name = parse_datetime_string_with_reso(text.upper(), rule, warn_quarter=False)
    if name == "nanosecond" and not isinstance(moment, Timestamp):
        moment = Timestamp(text)
    return moment, Resolution.from_attrname(name).attr_abbrev


def _ordinal_of_parts(freq: BaseOffset | None, year: int | None, quarter: int | None, parts: tuple) -> int:
    if freq is None:
        raise ValueError("If value is None, freq cannot be None")
    month, day, *clock = parts
    if quarter is not None:
        year, month = quarter_to_myear(year, quarter, freq.freqstr)
    date = year, 1 if month is None else month, 1 if day is None else day
    return period_ordinal(*date, *[part or 0 for part in clock], 0, 0, freq._period_dtype_code)


def _ordinal_of_value(value: object, freq: BaseOffset | None) -> tuple[int, BaseOffset | None]:
    if isinstance(value, Period):
        freq = value.freq if freq is None else freq
        return period_asfreq(value._ordinal, value._dtype._dtype_code, freq._period_dtype_code, True), freq
    if is_integer(value) and value != NAT:
        deprecate(INT_TO_PERIOD_SCALAR_DEPR_MSG)
        value = str(value)
    if isinstance(value, np.datetime64):
        value = Timestamp(value)
    if is_null(value) or is_integer(value) or (isinstance(value, str) and (not value or value in nat_strings)):
        return NAT, freq
    if isinstance(value, str):
        value, suggested = _read(value, freq)
        freq = to_offset(suggested, is_period=True) if freq is None else freq
    if not isinstance(value, date):
        raise ValueError("Value must be Period, string, integer, or datetime")
    if freq is None:
        raise ValueError("Must supply freq for datetime value")
    clock = [getattr(value, name, 0) for name in ("hour", "minute", "second", "microsecond")]
    picos = getattr(value, "nanosecond", 0) * 1000
    return period_ordinal(value.year, value.month, value.day, *clock, picos, freq._period_dtype_code), freq


class Period(_time._Period, PeriodMixin):
    """A span of the calendar, such as a month or an hour."""

    __module__ = "pandas"
    __array_priority__ = 100

    def __new__(
        cls,
        value: object = None,
        freq: object = None,
        ordinal: int | None = None,
        year: int | None = None,
        month: int | None = None,
        quarter: int | None = None,
        day: int | None = None,
        hour: int | None = None,
        minute: int | None = None,
        second: int | None = None,
    ) -> Period:
        if freq is not None:
            freq = cls._maybe_convert_freq(freq)
        parts = month, day, hour, minute, second
        if ordinal is not None:
            if value is not None:
                raise ValueError("Only value or ordinal but not both should be given but not both")
            if not is_integer(ordinal):
                raise ValueError("Ordinal must be an integer")
            if freq is None:
                raise ValueError("Must supply freq for ordinal value")
        elif value is None and (year, quarter, *parts) != (None,) * 7:
            ordinal = _ordinal_of_parts(freq, year, quarter, parts)
        else:
            ordinal, freq = _ordinal_of_value(value, freq)
        if ordinal == NAT:
            return NaT
        if freq._period_dtype_code == _BUSINESS:
            warn(
                "Period with BDay freq is deprecated and will be removed in a future version. "
                "Use a DatetimeIndex with BDay freq instead.",
                FutureWarning,
            )
        if not NAT < ordinal <= MAX:
            raise OverflowError("Python int too large to convert to C long")
        return cls._from_ordinal(ordinal, PeriodDtypeBase(freq._period_dtype_code, freq.n))

    @classmethod
    def _maybe_convert_freq(cls, freq: object) -> BaseOffset:
        freq = to_offset(freq, is_period=True)
        if freq.n <= 0:
            name = PeriodDtypeBase(freq._period_dtype_code, freq.n)._freqstr
            raise ValueError(f"Frequency must be positive, because it represents span: {name}")
        return freq

    @classmethod
    def _from_ordinal(cls, ordinal: int, dtype: PeriodDtypeBase) -> Period:
        if ordinal == NAT:
            return NaT
        self = object.__new__(cls)
        self._ordinal = int(ordinal)
        self._dtype = dtype
        return self

    @classmethod
    def now(cls, freq: object) -> Period:
        return Period(datetime.now(), freq)

    def __reduce__(self) -> tuple:
        return Period, (None, self.freq, self._ordinal)

    def __hash__(self) -> int:
        return hash((self._ordinal, self._dtype._dtype_code, self._dtype._n))

    ordinal, freq = read_only("ordinal"), read_only("freq")
    _freq = property(lambda self: period_dtype_to_offset(self._dtype))
    freqstr = property(lambda self: self._dtype._freqstr)
    year, qyear, quarter, month, day = map(_field, ("year", "qyear", "quarter", "month", "day"))
    hour, minute, second, week, weekofyear = map(_field, ("hour", "minute", "second", "week", "week"))
    day_of_week, day_of_year, days_in_month = map(_field, ("day_of_week", "day_of_year", "days_in_month"))
    weekday, dayofweek = renamed("Period", "weekday", "day_of_week"), renamed("Period", "dayofweek", "day_of_week")
    dayofyear = renamed("Period", "dayofyear", "day_of_year")
    daysinmonth = renamed("Period", "daysinmonth", "days_in_month")

    @property
    def is_leap_year(self) -> bool:
        return _time.period_field(self._ordinal, self._dtype._dtype_code, "is_leap_year") == 1

    def strftime(self, fmt: str | None) -> str:
        code = self._dtype._dtype_code
        return _time.format_period(self._ordinal, code, *_format_for(code, fmt))

    def __str__(self) -> str:
        return self.strftime(None)

    def __format__(self, fmt: str) -> str:
        return self.strftime(fmt or None)

    def __repr__(self) -> str:
        return f"Period('{self}', '{self.freqstr}')"

    def asfreq(self, freq: object, how: str = "E") -> Period:
        freq, at_end = self._maybe_convert_freq(freq), validate_end_alias(how) == "E"
        ordinal = self._ordinal + (self._dtype._n - 1) * at_end
        return Period(
            ordinal=period_asfreq(ordinal, self._dtype._dtype_code, freq._period_dtype_code, at_end), freq=freq
        )

    def to_timestamp(self, freq: object = None, how: str = "start") -> Timestamp:
        own = self._dtype._dtype_code
        code = (
            self._dtype._get_to_timestamp_base() if freq is None else self._maybe_convert_freq(freq)._period_dtype_code
        )
        if validate_end_alias(how) == "E":
            after = (
                self.to_timestamp() + Day() if _BUSINESS in (own, code) else self._plus(self._dtype._n).to_timestamp()
            )
            return after - Timedelta._from_value_and_reso(1, NANO if _NANOS in (own, code) else MICRO)
        if code == _BUSINESS:
            self.asfreq("B")
        ordinal, reso = period_asfreq(self._ordinal, own, code, False), NANO if code == _NANOS else MICRO
        moment = _time.period_moment(ordinal, code)
        count = NAT if moment is None else rescale(moment[0] * 10**9 + moment[1], NANO, reso)
        if not NAT < count <= MAX:
            raise _beyond(ordinal, code, reso)
        return Timestamp._from_value_and_reso(count, reso, None)

    __lt__, __le__, __eq__ = _comparison(operator.lt), _comparison(operator.le), _comparison(operator.eq)
    __gt__, __ge__, __ne__ = _comparison(operator.gt), _comparison(operator.ge), _comparison(operator.ne)

    def _plus(self, steps: int) -> Period:
        ordinal = self._ordinal + steps
        if ordinal == NAT:
            raise OverflowError("Period ordinal is out of bounds")
        if not NAT < ordinal <= MAX:
            raise OverflowError("value too large: int too big to convert")
        if self._dtype._dtype_code == _BUSINESS:
            return Period(ordinal=ordinal, freq=self.freq)
        return self._from_ordinal(ordinal, self._dtype)

    def _plus_duration(self, other: object) -> Period:
        if self._dtype._is_tick_like():
            other = Timedelta(other)
            if other is NaT:
                return NaT
            steps, rest = divmod(rescale(other._value, other._creso, NANO), LENGTHS[self._dtype._td64_unit])
            if not rest:
                return self._plus(steps)
        raise IncompatibleFrequency(f"Input cannot be converted to Period(freq={self.freqstr})")

    def __add__(self, other: object) -> object:
        if is_integer(other):
            return self._plus(int(other) * self._dtype._n)
        if is_duration(other) or isinstance(other, Day):
            return self._plus_duration(other)
        if isinstance(other, BaseOffset):
            self._require_matching_unit(other._period_unit, base=True)
            return self._plus(other.n)
        if isinstance(other, np.ndarray) and other.dtype == object:
            return np.array([self + item for item in other])
        return NaT if other is NaT else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: object) -> object:
        if is_integer(other):
            return self + -int(other)
        if is_duration(other) or isinstance(other, BaseOffset):
            return self + -other
        if isinstance(other, Period):
            self._require_matching_unit(other.freqstr)
            return (self._ordinal - other._ordinal) * self.freq.base
        if isinstance(other, np.ndarray) and other.dtype == object:
            return np.array([self - item for item in other])
        return NaT if other is NaT else NotImplemented

    def __rsub__(self, other: object) -> object:
        if isinstance(other, np.ndarray) and other.dtype == object:
            return np.array([item - self for item in other])
        return NaT if other is NaT else NotImplemented

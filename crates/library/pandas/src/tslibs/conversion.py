"""Making a Timestamp of any one object, and counts of numbers."""

from collections.abc import Callable
from datetime import date, datetime, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import (
    LENGTHS,
    MAX,
    MICRO,
    NANO,
    NAT,
    PER_SECOND,
    SECOND,
    UNIT_NAMES,
    api,
    is_float,
    is_integer,
    is_null_or_na,
    unit_and_count,
)
from pandas._libs.tslibs.dtypes import abbrev_to_npy_unit
from pandas._libs.tslibs.nattype import NaT, nat_strings
from pandas._libs.tslibs.np_datetime import (
    OutOfBoundsDatetime,
    astype_overflowsafe,
    moment_text,
    nanos_of_moment,
    nearest_reso,
    out_of_bounds,
)
from pandas._libs.tslibs.parsing import fixed_zone, read_loosely, warn_of_quarter
from pandas._libs.tslibs.timezones import is_pytz
from pandas._libs.tslibs.tzconversion import localize_one

DT64NS_DTYPE = np.dtype("M8[ns]")
TD64NS_DTYPE = np.dtype("m8[ns]")


def localize_pydatetime(dt: datetime, tz: tzinfo | None) -> datetime:
    if tz is None:
        return dt
    if isinstance(dt, _time._Timestamp):
        return dt.tz_localize(tz)
    return attach_zone(dt, tz)


def attach_zone(moment: datetime, tz: tzinfo, is_dst: bool | None = None) -> datetime:
    if not is_pytz(tz):
        return moment.replace(tzinfo=tz)
    import pytz

    try:
        return tz.localize(moment, is_dst=is_dst)
    except pytz.InvalidTimeError as error:
        raise ValueError(str(error)) from error


def _cannot_convert(number: object, unit: str) -> OutOfBoundsDatetime:
    return OutOfBoundsDatetime(f"cannot convert input {number} with the unit '{unit}'")


def _not_round(unit: str) -> ValueError:
    return ValueError(f"Conversion of non-round float with unit={unit} is ambiguous")


def cast_from_unit(number: float, unit: str, reso: int) -> int:
    """A number of `unit`s as a count. Digits of a fraction that are finer than `reso` are noise, and rounded off."""
    abbrev_to_npy_unit(unit)
    if number in (np.inf, -np.inf):
        raise _cannot_convert(number, unit)
    whole = int(number)
    count = nanos_of_moment(whole, unit) // LENGTHS[UNIT_NAMES[reso]]
    if whole != number:
        if unit in ("Y", "M"):
            raise _not_round(unit)
        factor = LENGTHS.get(unit, 0) // LENGTHS[UNIT_NAMES[reso]]
        digits = len(str(factor)) - 1
        count += int((round(number - whole, digits) if digits else number - whole) * factor)
    if not NAT < count <= MAX:
        raise _cannot_convert(number, unit)
    return count


def cast_from_unit_vectorized(values: np.ndarray, unit: str, out_unit: str = "ns") -> np.ndarray:
    if abbrev_to_npy_unit(unit) > NANO:
        raise ValueError(f"cannot convert floats with the unit '{unit}'")
    missing = np.isnan(values) | (values == NAT)
    values = np.where(missing, 0.0, values)
    whole = np.trunc(values)
    if unit in ("Y", "M") and (whole != values).any():
        raise _not_round(unit)
    if (failed := np.abs(values) >= 2.0**63).any():
        raise _cannot_convert(values[failed][0], unit)
    counts = whole.astype("i8").view(f"M8[{unit}]")
    counts = astype_overflowsafe(counts, np.dtype(f"M8[{out_unit}]"), copy=False, is_coerce=True).view("i8")
    factor = LENGTHS.get(unit, 0) // LENGTHS[out_unit]
    fractions = values - whole
    if digits := len(str(factor)) - 1:
        fractions = np.round(fractions, digits)
    result = counts + (fractions * factor).astype("i8")
    failed = (counts == NAT) | (result == NAT) | ((result ^ counts < 0) & (counts != 0))
    if failed.any():
        raise _cannot_convert(values[failed][0], unit)
    result[missing] = NAT
    return result


def datetime_from_fields(
    years: np.ndarray, months: np.ndarray, days: np.ndarray, hours: np.ndarray, minutes: np.ndarray, seconds: np.ndarray
) -> tuple[np.ndarray, int]:
    """Microseconds, with NaT for what is no date, and the first position of that or -1."""
    counts = _time.assemble(years, months, days, hours, minutes, seconds)
    invalid = np.flatnonzero(counts == NAT)
    return counts, int(invalid[0]) if len(invalid) else -1


def wall_out_of_bounds(seconds: int, nanos: int, reso: int) -> OutOfBoundsDatetime:
    """The fraction is shown if the wall time is in range itself, since then it matters."""
    is_in_range = NAT <= seconds * 10**9 + nanos <= MAX and reso == NANO
    return out_of_bounds(reso, moment_text(seconds) + (f".{nanos:09}" if is_in_range and nanos else ""))


def from_wall(cls: type, seconds: int, nanos: int, offset: int | None, reso: int, tz: tzinfo | None) -> datetime:
    """The Timestamp in `tz` of a wall time, which is at `offset` if it has one."""
    per_second = PER_SECOND[reso]
    count = (seconds - (offset or 0)) * per_second + nanos * per_second // 10**9
    if not NAT < count <= MAX:
        raise wall_out_of_bounds(seconds, nanos, reso)
    if offset is not None:
        tz = fixed_zone(offset) if tz is None else tz
    elif tz is not None:
        count = localize_one(count, reso, tz)
    return cls._from_value_and_reso(count, reso, tz)


def from_datetime(cls: type, moment: datetime, tz: tzinfo | None, nanosecond: int = 0, reso: int = MICRO) -> datetime:
    if isinstance(moment, _time._Timestamp):
        reso = moment._creso
        if tz is not None:
            moment = moment.tz_localize(tz) if moment.tzinfo is None else moment.tz_convert(tz)
    elif tz is not None:
        moment = attach_zone(moment, tz) if moment.tzinfo is None else moment.astimezone(tz)
    result = cls._from_datetime(moment, nanosecond, NANO if nanosecond else reso)
    if result is None:
        seconds = _time.seconds_of(moment.year, moment.month, moment.day, moment.hour, moment.minute, moment.second)
        raise wall_out_of_bounds(seconds, moment.microsecond * 1000 + nanosecond, NANO)
    return result


def from_text(
    cls: type,
    text: str,
    tz: tzinfo | None,
    dayfirst: bool = False,
    yearfirst: bool = False,
    on_quarter: Callable | None = warn_of_quarter,
) -> datetime:
    if not text or text in nat_strings:
        return NaT
    if text in ("now", "today"):
        return cls.now(tz)
    if not dayfirst and (found := _time.read_iso(text)):
        seconds, nanos, offset, precision = found
        return from_wall(cls, seconds, nanos, offset, MICRO if precision else NANO, tz)
    moment, precision, nanosecond = read_loosely(text, dayfirst, yearfirst, on_quarter)
    return from_datetime(cls, moment, tz, nanosecond, MICRO if precision else NANO)


def number_reso(number: float, unit: str) -> int:
    """The unit in which a number of `unit`s is kept."""
    return NANO if abbrev_to_npy_unit(unit) >= NANO or not (is_integer(number) or number.is_integer()) else MICRO


def from_number(cls: type, number: float, tz: tzinfo | None, unit: str | None) -> datetime:
    number = int(number) if is_integer(number) else float(number)
    if number != number or number == NAT:
        return NaT
    unit = "ns" if unit is None else unit
    if not NAT < number <= MAX and abs(number) != np.inf:
        raise OutOfBoundsDatetime(f"Out of bounds timestamp {number}")
    reso = number_reso(number, unit)
    number = int(number) if number.is_integer() else number
    count = number if unit == "ns" and isinstance(number, int) else cast_from_unit(number, unit, reso)
    return cls._from_value_and_reso(count, reso, tz)


def from_datetime64(cls: type, value: np.datetime64, tz: tzinfo | None) -> datetime:
    unit, count = unit_and_count(value)
    if count == NAT:
        return NaT
    reso = nearest_reso(abbrev_to_npy_unit(unit))
    if tz is None and unit == UNIT_NAMES[reso]:
        return cls._from_value_and_reso(count, reso, None)
    return from_wall(cls, *divmod(nanos_of_moment(count, unit), 10**9), None, reso, tz)


def from_object(cls: type, value: object, tz: tzinfo | None, unit: str | None = None, nanosecond: int = 0) -> datetime:
    if isinstance(value, str):
        return from_text(cls, value, tz)
    if isinstance(value, datetime):
        return NaT if value is NaT else from_datetime(cls, value, tz, nanosecond)
    if isinstance(value, np.datetime64):
        return from_datetime64(cls, value, tz)
    if is_integer(value) or is_float(value):
        return from_number(cls, value, tz, unit)
    if isinstance(value, date):
        return from_datetime(cls, datetime(value.year, value.month, value.day), tz, 0, SECOND)
    if is_null_or_na(value):
        return NaT
    if isinstance(value, api.Period):
        raise ValueError("Cannot convert Period to Timestamp unambiguously. Use to_timestamp")
    raise TypeError(f"Cannot convert input [{value}] of type {type(value)} to Timestamp")

"""Reading a date from text of no stated format. dateutil reads what the quick rules here do not."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import NANO, api, deprecate, require, warn
from pandas._libs.tslibs.ccalendar import MONTH_NUMBERS
from pandas._libs.tslibs.dtypes import Resolution
from pandas._libs.tslibs.nattype import NaT, nat_strings
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime, moment_text, out_of_bounds

# What a reading gives: the moment, the number of its `Resolution`, and its nanoseconds.
type Reading = tuple[datetime, int, int]

_NANO, _MICRO, _MILLI, _MONTH, _QUARTER, _YEAR = 0, 1, 2, 7, 8, 9
_PARTS = {"year": 9, "month": 7, "day": 6, "hour": 5, "minute": 4, "second": 3, "microsecond": 1}
_DEFAULT_DATETIME = datetime(1, 1, 1)


class DateParseError(ValueError):
    pass


def _does_string_look_like_datetime(py_string: str) -> bool:
    if py_string.startswith("0"):
        return True
    if py_string in ("a", "A", "m", "M", "p", "P", "t", "T"):
        return False
    return not re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", py_string) or float(py_string) >= 1000


def _check_likely(text: str) -> None:
    if not _does_string_look_like_datetime(text):
        raise ValueError(f'Given date string "{text}" not likely a datetime')


def _unknown_format(text: str) -> DateParseError:
    return DateParseError(f"Unknown datetime string format, unable to parse: {text}")


def _delimited(text: str, dayfirst: bool) -> Reading | None:
    found = _time.read_delimited(text, dayfirst)
    if found is None:
        return None
    year, month, day, precision = found
    if not (1 <= day <= 31 and 1 <= month <= 31 and min(day, month) <= 12):
        raise DateParseError(f"Invalid date specified ({month}/{day})")
    return datetime(year, month, day), precision, 0


def get_rule_month(source: str) -> str:
    return source.upper().split("-")[1] if "-" in source else "DEC"


def quarter_to_myear(year: int, quarter: int, freq: str | None) -> tuple[int, int]:
    """The calendar year and the month in which a fiscal quarter begins."""
    if not 1 <= quarter <= 4:
        raise ValueError("Quarter must be 1 <= q <= 4")
    last_month = 12 if freq is None else MONTH_NUMBERS[get_rule_month(freq)] + 1
    years, month = divmod(last_month + 3 * (quarter - 1), 12)
    return year + years - 1, month + 1


def _quarter(text: str, freq: str | None, on_quarter: Callable[[str, str | None], None] | None) -> Reading | None:
    upper = text.upper()
    if found := re.fullmatch(r"(\d)Q-?(\d\d|\d{4})", upper):
        quarter, year = found.groups()
    elif found := re.fullmatch(r"(\d\d|\d{4})-?Q(\d)", upper):
        year, quarter = found.groups()
    else:
        return None
    if not "1" <= quarter <= "4":
        raise DateParseError(f"Incorrect quarterly string is given, quarter must be between 1 and 4: {upper}")
    try:
        year, month = quarter_to_myear(int(year) + 2000 * (len(year) == 2), int(quarter), freq)
    except KeyError:
        raise DateParseError(f"Unable to retrieve month information from given freq: {freq}") from None
    if on_quarter is not None:
        on_quarter(text, freq)
    return datetime(year, month, 1), _QUARTER, 0


def warn_of_quarter(text: str, freq: str | None) -> None:
    month = get_rule_month(freq or "")
    arguments = repr(text) if month == "DEC" else f"{text!r}, freq='Q-{month}'"
    deprecate(
        f"Parsing '{text}' as a quarterly string is deprecated and will be removed in a future version. "
        f"Use pd.Period({arguments}).to_timestamp(), or a PeriodIndex for indexing, instead."
    )


def _abbreviated(text: str, freq: str | None, on_quarter: Callable | None) -> Reading | None:
    """A year, a quarter or a month."""
    if text in nat_strings:
        return NaT, _NANO, 0
    if len(text) == 4 and text.isdecimal() and int(text):
        return datetime(int(text), 1, 1), _YEAR, 0
    if len(text) > 9:
        return None
    for pattern in ("%Y%m",) * (len(text) == 6 and freq == "ME") + ("%Y-%m", "%b %Y", "%b-%Y"):
        if found := _time.read_formatted(text, pattern, True, False):
            return datetime(*_time.parts(found[0])), _MONTH, 0
    return _quarter(text, freq, on_quarter)


def _zone_found(text: str, name: str | None, offset: int | None) -> object:
    if offset == 0:
        return UTC
    if name and name in time.tzname:
        raise ValueError(
            f"Parsing '{name}' as tzlocal (dependent on system timezone) is no longer supported. "
            "Pass the 'tz' keyword or call tz_localize after construction instead"
        )
    if offset is None:
        if name is not None:
            raise ValueError(f'Parsed string "{text}" included an unrecognized timezone "{name}".')
        return None
    if abs(offset) >= 86400:
        raise ValueError(
            f'Parsed string "{text}" gives an invalid tzoffset, '
            "which must be between -timedelta(hours=24) and timedelta(hours=24)"
        )
    from dateutil.tz import tzoffset

    return tzoffset(name, offset)


def by_dateutil(text: str, default: datetime, dayfirst: bool, yearfirst: bool) -> Reading:
    from dateutil.parser import DEFAULTPARSER

    try:
        found = DEFAULTPARSER._parse(text, dayfirst=dayfirst, yearfirst=yearfirst)[0]
    except ArithmeticError:
        found = None
    if found is None:
        raise _unknown_format(text)
    parts = {name: value for name in _PARTS if (value := getattr(found, name)) is not None}
    if not parts:
        raise DateParseError(f"Unable to parse datetime string: {text}")
    precision, nanos = min(map(_PARTS.get, parts)), 0
    if precision == _MICRO and found.microsecond % 1000 == 0:
        if fraction := re.search(r"\d:\d\d?:\d\d?\.(\d+)", text):
            digits = fraction[1]
            precision = _MILLI if len(digits) <= 3 else _MICRO if len(digits) <= 6 else _NANO
            nanos = int(digits[6:9].ljust(3, "0"))
        else:
            precision = _MILLI if found.microsecond else _PARTS["second"]
    try:
        moment = default.replace(**parts)
    except ValueError as error:
        raise DateParseError(f"{error}: {text}") from error
    except OverflowError as error:
        raise OutOfBoundsDatetime(f'Parsing "{text}" to datetime overflows') from error
    if found.weekday is not None and not found.day:
        raise ValueError("Parsing datetimes with weekday but no day information is not supported")
    return moment.replace(tzinfo=_zone_found(text, found.tzname, found.tzoffset)), precision, nanos


def read_loosely(text: str, dayfirst: bool, yearfirst: bool, on_quarter: Callable | None = warn_of_quarter) -> Reading:
    """Reads what is not ISO 8601."""
    if text.startswith("-"):
        raise _unknown_format(text)
    _check_likely(text)
    if re.match(r"([01]?\d|2[0-3]):[0-5]\d", text):
        return by_dateutil(text, datetime.now().replace(hour=0, minute=0, second=0, microsecond=0), dayfirst, yearfirst)
    found = _delimited(text, dayfirst) or _abbreviated(text, None, on_quarter)
    return found or by_dateutil(text, _DEFAULT_DATETIME, dayfirst, yearfirst)


def py_parse_datetime_string(date_string: str, dayfirst: bool = False, yearfirst: bool = False) -> datetime:
    return read_loosely(date_string, dayfirst, yearfirst)[0]


def fixed_zone(offset: int | None) -> timezone | None:
    return None if offset is None else timezone(timedelta(seconds=offset))


def _iso(text: str) -> Reading | None:
    found = _time.read_iso(text)
    if found is None:
        return None
    seconds, nanos, offset, precision = found
    if precision != _NANO:
        return datetime(*_time.parts(seconds), nanos // 1000, fixed_zone(offset)), precision, 0
    if abs(seconds * 10**9 + nanos) >= 2**63:
        raise out_of_bounds(NANO, moment_text(seconds))
    return api.Timestamp(text), precision, 0


def parse_datetime_string_with_reso(
    date_string: str,
    freq: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool | None = None,
    warn_quarter: bool = True,
) -> tuple[datetime, str]:
    require("date_string", date_string, str)
    if dayfirst is None or yearfirst is None:
        from pandas._config.config import _global_config as config

        display = config["display"]
        dayfirst = display["date_dayfirst"] if dayfirst is None else dayfirst
        yearfirst = display["date_yearfirst"] if yearfirst is None else yearfirst
    _check_likely(date_string)
    moment, precision, _ = (
        _delimited(date_string, dayfirst)
        or (not dayfirst and _iso(date_string))
        or _abbreviated(date_string, freq, warn_of_quarter if warn_quarter else None)
        or by_dateutil(date_string, _DEFAULT_DATETIME, dayfirst, yearfirst)
    )
    return moment, Resolution(precision).attrname


def try_parse_dates(values: np.ndarray, parser: Callable) -> np.ndarray:
    result = np.empty(len(values), dtype=object)
    for position, value in enumerate(values):
        result[position] = np.nan if value == "" else parser(value)
    return result


def _warn_of_order(guess: str, dayfirst: bool) -> None:
    day, month = guess.find("%d"), guess.find("%m")
    if min(day, month) < 0:
        return
    if dayfirst and day > month and not guess.startswith("%Y"):
        given = "True was"
    elif not dayfirst and day < month:
        given = "False (the default) was"
    else:
        return
    warn(
        f"Parsing dates in {guess} format when dayfirst={given} specified. "
        f"Pass `dayfirst={not dayfirst}` or specify a format to silence this warning."
    )


def guess_datetime_format(dt_str: str, dayfirst: bool | None = False) -> str | None:
    require("dt_str", dt_str, str)
    if not dayfirst and dt_str[:1] in "12":
        # The commonest formats need no dateutil.
        guess = {10: "%Y-%m-%d", 16: "%Y-%m-%d %H:%M", 19: f"%Y-%m-%d{'T' if 'T' in dt_str else ' '}%H:%M:%S"}.get(
            len(dt_str)
        )
        if guess and _time.read_formatted(dt_str, guess, True, False) and "  " not in dt_str:
            return guess
    from pandas._libs._time_guess import guess_format

    guess = guess_format(dt_str, bool(dayfirst))
    if guess is not None:
        _warn_of_order(guess, bool(dayfirst))
    return guess

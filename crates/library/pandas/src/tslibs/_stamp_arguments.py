"""The three ways to call Timestamp: with a value, with parts by keyword, and with parts as `datetime` takes them."""

from datetime import date, datetime, tzinfo

import numpy as np
from pandas._libs._time_common import NO_INPUT, is_float, is_integer, is_null, require, warn
from pandas._libs.tslibs.conversion import from_object
from pandas._libs.tslibs.nattype import NaT
from pandas._libs.tslibs.timezones import is_pytz, maybe_get_tz

_NAMES = ("year", "month", "day", "hour", "minute", "second", "microsecond")


def _by_position(first: int, parts: tuple, fold: int | None) -> datetime:
    """Each argument is one place early, so the last is the zone."""
    given = [part is not None for part in parts]
    if given != sorted(given, reverse=True):
        raise ValueError(
            "Cannot leave a gap in the positional date attributes: each stands in for the next datetime.datetime "
            "field, so a keyword argument lands one field early. Pass every component by keyword, or fill the "
            "earlier positions."
        )
    month, day, *clock, zone = parts
    return datetime(first, month, day, *[part or 0 for part in clock], zone, fold=fold or 0)


def _check_fold(value: object, fold: int, tz: object) -> None:
    if fold not in (0, 1):
        raise ValueError("Valid values for the fold argument are None, 0, or 1.")
    if value is not NO_INPUT and not (isinstance(value, datetime) and value.tzinfo is None):
        raise ValueError(
            "Cannot pass fold with possibly unambiguous input: int, float, numpy.datetime64, str, or timezone-aware "
            "datetime-like. Pass naive datetime-like or build Timestamp from components."
        )
    if is_pytz(tz):
        raise ValueError("pytz timezones do not support fold. Please use dateutil timezones.")


def _check_no_parts(value: object, given: dict[str, int], nanosecond: int | None) -> None:
    if isinstance(value, str) and (given or nanosecond is not None):
        raise ValueError(
            "Cannot pass a date attribute keyword argument when passing a date string; 'tz' is keyword-only"
        )
    if given and (isinstance(value, (date, np.datetime64)) or is_integer(value) or is_float(value)):
        raise ValueError(
            f"Cannot pass both a value to convert and date attributes, got {list(given)}; 'tz' is keyword-only"
        )


def construct(
    cls: type,
    value: object,
    parts: tuple,
    zone: tzinfo | None,
    nanosecond: int | None,
    tz: object,
    unit: str | None,
    fold: int | None,
) -> datetime:
    must_be_naive = tz is None
    tz = None if tz is NO_INPUT else tz
    if zone is not None:
        require("tzinfo", zone, tzinfo)
        if tz is not None:
            raise ValueError("Can provide at most one of tz, tzinfo")
        tz = zone
    is_number = is_integer(value) or is_float(value)
    if is_null(value) or (isinstance(value, np.datetime64) and np.isnat(value)):
        parts = ()
    is_positional = is_number and bool(parts) and is_integer(parts[0])
    if unit is not None and not is_number:
        warn(
            "The 'unit' keyword is only used when the Timestamp input is an integer or float, "
            f"not {type(value).__name__}. To specify the storage unit of the output use `ts.as_unit(unit)`"
        )
    if fold is not None:
        _check_fold(NO_INPUT if is_positional else value, fold, tz)

    if is_positional:
        value = _by_position(value, parts, fold)
    else:
        given = {name: part for name, part in zip(_NAMES, parts) if part is not None}
        if value is NO_INPUT:
            value = datetime(**given, fold=fold or 0)
        else:
            _check_no_parts(value, given, nanosecond)
            if fold is not None:
                value = value.replace(fold=fold)

    if tz is not None and isinstance(value, datetime) and value.tzinfo is not None:
        raise ValueError(
            "Cannot pass a datetime or Timestamp with tzinfo with the tz parameter. Use tz_convert instead."
        )
    if nanosecond is not None and not 0 <= nanosecond <= 999:
        raise ValueError("nanosecond must be in 0..999")
    result = from_object(cls, value, maybe_get_tz(tz), unit, nanosecond or 0)
    if must_be_naive and result is not NaT and result.tzinfo is not None:
        raise ValueError("Passed data is timezone-aware, incompatible with 'tz=None'.")
    return result

"""`pandas._libs.tslib`: columns of objects as moments, and moments as text."""

from collections.abc import Callable
from datetime import datetime, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_columns import Column
from pandas._libs._time_common import GENERIC, NANO, NAT, UNIT_NAMES, is_float, is_integer, is_null_or_na
from pandas._libs.tslibs.conversion import cast_from_unit, from_object, from_text, number_reso
from pandas._libs.tslibs.dtypes import abbrev_to_npy_unit
from pandas._libs.tslibs.nattype import NaT, nat_strings
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime, py_get_unit_from_dtype
from pandas._libs.tslibs.parsing import warn_of_quarter
from pandas._libs.tslibs.timestamps import Timestamp
from pandas._libs.tslibs.tzconversion import tz_localize_to_utc
from pandas._libs.tslibs.vectorized import get_resolution

__all__ = ["OutOfBoundsDatetime"]


def _test_parse_iso8601(ts: str) -> Timestamp:
    if ts not in ("now", "today") and _time.read_iso(ts) is None:
        raise ValueError(f'Error parsing datetime string "{ts}"')
    return Timestamp(ts)


def format_array_from_datetime(
    values: np.ndarray, tz: tzinfo | None = None, format: str | None = None, na_rep: object = "NaT", reso: int = NANO
) -> np.ndarray:
    if format is None:
        precision = get_resolution(values, None, reso).value
        format = "%Y-%m-%d %H:%M:%S" + (".%N", ".%f", ".%L", "")[min(precision, 3)] + "%:z"
    elif not isinstance(format, str) or any(letter in format for letter in "ZLs"):
        # Only a Timestamp knows the name of its zone, and what `%s` and `%L` give.
        stamps = _time.box_moments(values, reso, tz, "timestamp")
        texts = [na_rep if stamp is NaT else stamp.strftime(format) for stamp in stamps.flat]
        return np.array(texts, dtype=object).reshape(values.shape)
    return _time.format_moments(values, reso, tz, format, na_rep)


def first_non_null(values: np.ndarray) -> int:
    for position, value in enumerate(values):
        is_blank = isinstance(value, str) and (value in nat_strings or value in ("", "now", "today"))
        if not (is_blank or is_null_or_na(value)):
            return position
    return -1


def _converter(
    column: Column, tz: tzinfo | None, dayfirst: bool, yearfirst: bool, unit: str | None, warned: bool
) -> Callable:
    creso = column.creso

    def on_quarter(text: str, freq: str | None) -> None:
        nonlocal warned
        if not warned:
            warned = True
            warn_of_quarter(text, freq)

    def convert(item: object) -> datetime:
        if isinstance(item, str):
            return from_text(Timestamp, item, tz, dayfirst, yearfirst, on_quarter)
        if is_null_or_na(item):
            return NaT
        if is_integer(item) or is_float(item):
            number = int(item) if is_integer(item) else float(item)
            if number == NAT:
                return NaT
            own_unit = unit or ("ns" if creso == GENERIC else UNIT_NAMES[creso])
            reso = number_reso(number, own_unit) if creso == GENERIC else creso
            # A number that is out of range has its say in the unit too.
            column.finest = max(column.finest, reso)
            return Timestamp._from_value_and_reso(cast_from_unit(number, own_unit, reso), reso, tz)
        if tz is not None:
            return from_object(Timestamp, item, tz)
        raise TypeError(f"{type(item)} is not convertible to datetime")

    return convert


def array_to_datetime(
    values: np.ndarray,
    errors: str = "raise",
    dayfirst: bool = False,
    yearfirst: bool = False,
    utc: bool = False,
    creso: int = GENERIC,
    unit_for_numerics: str | None = None,
    warned_quarter: bool = False,
) -> tuple[np.ndarray, tzinfo | None]:
    abbrev_to_npy_unit(unit_for_numerics)
    items = values.ravel()
    column = Column(items, _time.read_moments(items, utc, dayfirst), utc, creso, errors == "coerce")
    column.fill(_converter(column, None, dayfirst, yearfirst, unit_for_numerics, warned_quarter))
    return column.joined().reshape(values.shape), column.common_zone()


def array_to_datetime_with_tz(
    values: np.ndarray, tz: tzinfo, dayfirst: bool, yearfirst: bool, creso: int, warned_quarter: bool = False
) -> np.ndarray:
    items = values.ravel()
    column = Column(items, _time.read_moments(items, True, dayfirst), True, creso, False)
    column.fill(_converter(column, tz, dayfirst, yearfirst, None, warned_quarter))
    result = column.joined()
    counts, naive = result.view("i8"), np.flatnonzero(~column.is_aware)
    walls = counts[naive]
    counts[naive] = localized = tz_localize_to_utc(walls, tz, "NaT", "NaT", py_get_unit_from_dtype(result.dtype))
    # Whether a skipped or repeated time is an error depends on its type.
    for position in naive[(localized == NAT) & (walls != NAT)]:
        counts[position] = from_object(Timestamp, items[position], tz).as_unit(np.datetime_data(result.dtype)[0])._value
    return result.reshape(values.shape)

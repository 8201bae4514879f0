"""The part of inference that needs pandas's own classes. A `to_` function gives None if the objects are to stay."""

import datetime
import typing
from collections.abc import Set as AbstractSet
from decimal import Decimal
from enum import Enum
from typing import Any, Literal

import numpy as np
import pandas
from pandas._libs import lib


class _NoDefault(Enum):
    no_default = "NO_DEFAULT"

    def __repr__(self) -> str:
        return "<no_default>"


_NoDefault.__module__ = lib.__name__
no_default = _NoDefault.no_default
NoDefault = Literal[no_default]

_NAMES_OF_KINDS = {
    "i": "integer",
    "u": "integer",
    "f": "floating",
    "c": "complex",
    "b": "boolean",
    "S": "bytes",
    "U": "string",
    "M": "datetime64",
    "m": "timedelta64",
}
_NAMES_OF_DTYPES = {"category": "categorical", "categorical": "categorical", "string": "string", "interval": "interval"}
_NAMES_OF_TYPES = {
    str: "string",
    bytes: "bytes",
    Decimal: "decimal",
    datetime.datetime: "datetime64",
    datetime.timedelta: "timedelta64",
    datetime.date: "date",
    datetime.time: "time",
}


def is_collection(iterable: object, allow_sets: bool) -> bool:
    return not isinstance(iterable, typing._GenericAlias) and (allow_sets or not isinstance(iterable, AbstractSet))


def name_or_items(value: Any) -> str | np.ndarray | list[object]:
    """The result of `infer_dtype` if the dtype decides it, and otherwise what to infer it from."""
    if getattr(type(value), "_typ", None) == "multiindex":
        return value.inferred_type
    if not hasattr(value, "dtype"):
        return list(value)
    dtype = value.dtype
    if isinstance(dtype, np.dtype):
        return _NAMES_OF_KINDS.get(dtype.kind) or np.asarray(value)
    scalar_type = getattr(dtype, "type", None)
    return (
        _NAMES_OF_TYPES.get(scalar_type)
        or _NAMES_OF_KINDS.get(getattr(dtype, "kind", None))
        or _NAMES_OF_DTYPES.get(getattr(dtype, "name", None))
        or ("period" if scalar_type is pandas.Period else "unknown-array")
    )


def _present(values: np.ndarray) -> list[Any]:
    return [each for each in values.flat if each is not None and not (lib.is_float(each) and each != each)]


def is_period_array(values: np.ndarray) -> bool:
    return len({each._dtype._dtype_code for each in _present(values) if each is not pandas.NaT}) == 1


def is_interval_array(values: np.ndarray) -> bool:
    intervals = _present(values)
    if not intervals or not all(isinstance(each, pandas.Interval) for each in intervals):
        return False
    ends = [each.left for each in intervals]
    if len({each.closed for each in intervals}) > 1:
        return False
    if all(isinstance(end, pandas.Timestamp) for end in ends):
        return is_datetime_with_singletz_array(lib._object_array(ends))
    return all(lib.is_float(end) or lib.is_integer(end) for end in ends) or all(
        isinstance(end, pandas.Timedelta) for end in ends
    )


def is_datetime_with_singletz_array(values: np.ndarray) -> bool:
    moments = [each for each in _present(values) if each is not pandas.NaT]
    if not moments or not all(isinstance(each, datetime.datetime) for each in moments):
        return False
    zones = {id(each.tzinfo): each.tzinfo for each in moments}.values()
    return all(pandas._libs.tslibs.tz_compare(moments[0].tzinfo, zone) for zone in zones)


def to_masked(values: np.ndarray, mask: np.ndarray) -> Any:
    name = {"b": "BooleanArray", "f": "FloatingArray"}.get(values.dtype.kind, "IntegerArray")
    return getattr(pandas.arrays, name)(values, mask)


def to_strings(objects: np.ndarray, nullable: bool) -> Any:
    if nullable:
        dtype = pandas.StringDtype()
    elif pandas._config.using_string_dtype():
        dtype = pandas.StringDtype(na_value=np.nan)
    else:
        return None
    return dtype.construct_array_type()._from_sequence(objects, dtype=dtype)


def to_all_nat(objects: np.ndarray, dtype: Any) -> Any:
    if dtype is None:
        return None
    if not isinstance(dtype, np.dtype):
        return dtype.construct_array_type()._from_sequence([], dtype=dtype).take([-1] * len(objects), allow_fill=True)
    if dtype.kind not in "mM":
        raise ValueError(dtype)
    return np.full(len(objects), "NaT", dtype)


def to_datetimes(objects: np.ndarray, _: None) -> Any:
    first = next(
        each for each in objects if isinstance(each, (datetime.datetime, np.datetime64)) and each is not pandas.NaT
    )
    is_aware = getattr(first, "tzinfo", None) is not None
    if is_aware and not is_datetime_with_singletz_array(objects):
        return None
    try:
        array = pandas.DatetimeIndex(objects)._data
    except ValueError:
        return None
    if is_aware:
        return array
    return array._ndarray if array.tz is None else None


def to_timedeltas(objects: np.ndarray, _: None) -> np.ndarray | None:
    try:
        return pandas.TimedeltaIndex(objects)._data._ndarray
    except ValueError, OverflowError:
        return None


def to_periods(objects: np.ndarray, _: None) -> Any:
    return pandas.PeriodIndex(objects)._data if is_period_array(objects) else None


def to_intervals(objects: np.ndarray, _: None) -> Any:
    return pandas.IntervalIndex(objects)._data if is_interval_array(objects) else None


def to_stringable(values: Any, na_value: object) -> Any:
    """An ndarray or an iterable with the items of `values`. Datetimes are text already, as their array shows them."""
    if not hasattr(values, "to_numpy"):
        return np.asarray(values, dtype=object) if hasattr(values, "__array__") else values
    if getattr(getattr(values, "dtype", None), "kind", "O") not in "mM":
        return values.to_numpy(dtype=object)
    texts = np.array(values.astype(str), dtype=object)
    texts[values.isna()] = na_value
    return texts

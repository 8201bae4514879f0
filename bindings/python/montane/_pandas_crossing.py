"""Takes pandas's values apart and builds them again, as records whose parts are numpy arrays.

The sandbox runs this file too. It uses only what pandas 2 and 3 both publish, and trusts no field.
"""

from __future__ import annotations

import datetime as dt
import re
from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

_MASKED = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray} | dict.fromkeys("iu", pd.arrays.IntegerArray)
# Some offsets take time in proportion to their multiple.
_FREQUENCY = re.compile(r"-?[0-9]{0,4}[A-Za-z][A-Za-z0-9-]{0,12}")


def _values(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _zone(zone: Any) -> dt.tzinfo:
    if isinstance(zone, dt.timezone):
        return zone
    # pytz calls its key `zone`.
    if key := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return ZoneInfo(key)
    if (offset := zone.utcoffset(None)) is None:
        raise TypeError(f"the time zone {zone!r} has no IANA name; convert to one that has with tz_convert()")
    return dt.timezone(offset)


def _export_column(array: Any) -> tuple[object, ...]:
    dtype = array.dtype
    if isinstance(dtype, pd.StringDtype):
        return "string" if dtype.na_value is pd.NA else "str", array.to_numpy(object, na_value=None).tolist(), None
    if type(array) in _MASKED.values():
        return "masked", array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), array.isna()
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", array.tz_convert(None).to_numpy(), _zone(dtype.tz)
    if isinstance(dtype, pd.CategoricalDtype):
        return "category", array.codes, (array.categories, bool(array.ordered))
    if isinstance(dtype, pd.PeriodDtype):
        return "period", array.asi8, dtype.name.removeprefix("period[").removesuffix("]")
    if isinstance(dtype, pd.IntervalDtype):
        return "interval", (array.left, array.right), array.closed
    if isinstance(getattr(dtype, "numpy_dtype", dtype), np.dtype) and not isinstance(dtype, pd.ArrowDtype):
        return "plain", array.to_numpy(), None
    raise TypeError(f"a column of dtype {dtype} cannot cross; convert it with astype()")


def _export_index(index: Any) -> tuple[object, ...]:
    if isinstance(index, pd.MultiIndex):
        return list(index.names), [_values(level) for level in index.levels], list(map(np.asarray, index.codes)), None
    values = range(index.start, index.stop, index.step) if isinstance(index, pd.RangeIndex) else _values(index)
    frequency = index.freqstr if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) else None
    return [index.name], [values], None, frequency


def _is_beyond_datetime(value: object) -> bool:
    if isinstance(value, pd.Timestamp):
        return bool(value.nanosecond) or not dt.MINYEAR <= value.year <= dt.MAXYEAR
    return bool(value.nanoseconds) if isinstance(value, pd.Timedelta) else isinstance(value, pd.Period | pd.Interval)


def export(value: object) -> tuple[str, tuple[object, ...]] | None:
    if isinstance(value, pd.DataFrame):
        return "DataFrame", (value.columns, value.index, [_values(column) for _, column in value.items()])
    if isinstance(value, pd.Series):
        return "Series", (value.name, value.index, _values(value))
    if isinstance(value, pd.Index):
        return "Index", _export_index(value)
    if isinstance(value, ExtensionArray):
        return "Column", _export_column(value)
    if value is pd.NA or value is pd.NaT:
        return "PandasScalar", ("NA" if value is pd.NA else "NaT", None)
    return ("PandasScalar", (type(value).__name__, pd.array([value]))) if _is_beyond_datetime(value) else None


def _vector(values: Any, kinds: str | None = None) -> Any:
    """With `kinds`, it must be a numpy array of one of them."""
    is_array = type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in (kinds or "biufcmMOS")
    if not is_array and (kinds or not isinstance(values, ExtensionArray)):
        raise TypeError("a column must be an array of one dimension, of a dtype that fits it")
    return values


def _strings(texts: list[Any], has_na: bool) -> Any:
    if not set(map(type, texts)) <= {str, type(None)}:
        raise TypeError("a column of strings holds something else")
    if has_na or int(pd.__version__.partition(".")[0]) >= 3:
        return pd.array(texts, dtype="string" if has_na else "str")
    return np.array(texts, object)


def _restore_column(fields: Any) -> Any:
    match fields:
        case ["str" | "string" as name, list(texts), None]:
            return _strings(texts, name == "string")
        case ["masked", values, mask]:
            return _MASKED[_vector(values, "biuf").dtype.kind](values, _vector(mask, "b"))
        case ["zoned", values, dt.timezone() | ZoneInfo() as zone]:
            return pd.DatetimeIndex(_vector(values, "M"), copy=False).tz_localize(dt.UTC).tz_convert(zone).array
        case ["category", codes, [pd.Index() as categories, bool(ordered)]] if not _is_endless(categories):
            return pd.Categorical.from_codes(_vector(codes, "i"), categories, ordered)
        case ["period", ordinals, str(frequency)] if _FREQUENCY.fullmatch(frequency):
            return pd.arrays.PeriodArray(_vector(ordinals, "i").astype(np.int64), dtype=pd.PeriodDtype(frequency))
        case ["interval", [pd.Index() as left, pd.Index() as right], str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(_vector(_bound(left)), _vector(_bound(right)), closed)
        case ["plain", values, None]:
            return pd.array(_vector(values), dtype=values.dtype)
    raise TypeError("a column is malformed")


def _is_endless(index: Any) -> bool:
    """A range takes no room until pandas lists it."""
    return isinstance(index, pd.RangeIndex) and len(index) > 1 << 20


def _bound(index: Any) -> Any:
    return None if _is_endless(index) else _values(index)


def _level(values: Any, name: object = None) -> Any:
    return pd.Index(_vector(values), dtype=values.dtype, name=name, copy=False, tupleize_cols=False)


def _restore_index(fields: Any) -> Any:
    match fields:
        case [[name], [range() as labels], None, None]:
            return pd.RangeIndex(labels.start, labels.stop, labels.step, name=name)
        case [[name], [values], None, None | str() as frequency]:
            index = _level(values, name)
            # This pandas may not know the frequency, and a custom calendar is not in its name. The labels stand.
            with suppress(ValueError, AttributeError):
                if frequency and _FREQUENCY.fullmatch(frequency) and not isinstance(index, pd.PeriodIndex):
                    index.freq = frequency
            return index
        case [[*names], [*levels], [*codes], None]:
            return pd.MultiIndex(list(map(_level, levels)), [_vector(it, "i") for it in codes], names=names)
    raise TypeError("an index is malformed")


def _restore_frame(columns: Any, index: Any, data: list[Any]) -> Any:
    if len(columns) != len(data) or any(len(_vector(values)) != len(index) for values in data):
        raise ValueError("a DataFrame's columns differ in number or in length from its labels")
    # pandas would infer another dtype for a bare array of objects.
    numbered = {at: pd.Series(it, dtype=object, copy=False) if it.dtype == object else it for at, it in enumerate(data)}
    # Copying joins the columns into blocks, without which a wide frame is slow.
    frame = pd.DataFrame(numbered, index=pd.RangeIndex(len(index)), copy=len(data) > 50)
    frame.index, frame.columns = index, columns
    return frame


def restore(kind: str, fields: Any) -> object:
    match kind, fields:
        case "Column", _:
            return _restore_column(fields)
        case "Index", _:
            return _restore_index(fields)
        case "Series", [name, pd.Index() as index, values] if len(_vector(values)) == len(index):
            return pd.Series(values, index, values.dtype, name, copy=False)
        case "DataFrame", [pd.Index() as columns, pd.Index() as index, list(data)]:
            return _restore_frame(columns, index, data)
        case "PandasScalar", ["NA" | "NaT" as name, None]:
            return getattr(pd, name)
        case "PandasScalar", [str(), values] if len(_vector(values)) == 1:
            return values[0]
    raise TypeError(f"a {kind} is malformed")

"""JSON as `to_json` writes it and `read_json` reads it. `encode.rs` says how objects are described to the encoder."""

import sys
from collections.abc import Callable
from datetime import time

import numpy as np
from pandas._libs import _json
from pandas._libs._time_common import is_null_or_na
from pandas._libs.tslibs import Timedelta, Timestamp, astype_overflowsafe, get_supported_dtype

_UNITS = {"s": 7, "ms": 8, "us": 9, "ns": 10}


class _Described:
    """A part of an object that is described already."""

    def __init__(self, *description: object) -> None:
        self.description = description


def _column(values: object) -> tuple[np.ndarray, bool]:
    """Of an ndarray or one of pandas's arrays."""
    is_utc = getattr(values.dtype, "tz", None) is not None
    if not isinstance(values, np.ndarray):
        values = values._ndarray if is_utc and hasattr(values, "_ndarray") else np.asarray(values._values_for_json())
    if values.dtype.kind in "mM":
        values = astype_overflowsafe(values, get_supported_dtype(values.dtype), copy=False)
    elif values.dtype.kind == "c":
        values = values.astype(object)
    return values, is_utc


def _labels(index: object) -> tuple[np.ndarray, bool]:
    values = index.values if index.nlevels > 1 else index._values
    if hasattr(values, "_ndarray") and values.dtype.kind in "mM":
        return _column(values)
    values = np.asarray(values)
    if values.dtype.kind in "mM":
        return _column(values)
    return values if values.dtype.kind in "iO" else values.astype(str).astype(object), False


def _attributes(obj: object) -> dict[str, object]:
    found = {}
    for name in dir(obj):
        if not isinstance(name, str):
            raise TypeError(f"__dir__ must return str entries, not {type(name).__name__}")
        name.encode()
        if not name.startswith("_"):
            try:
                value = getattr(obj, name)
            except Exception:  # noqa: BLE001, S112
                continue
            if not callable(value):
                found[name] = value
    return found


class _Describer:
    def __init__(self, orient: str, default_handler: Callable | None) -> None:
        self.orient, self.default_handler = orient, default_handler

    def __call__(self, obj: object) -> tuple:
        from pandas import DataFrame, Index, Series

        if isinstance(obj, _Described):
            return obj.description
        if isinstance(obj, (DataFrame, Series, Index)):
            return (self.split(obj),) if self.orient == "split" else self.pandas_object(obj)
        if isinstance(obj, np.ndarray) and obj.ndim:
            return (self, _column(obj), None) if obj.ndim == 1 else (list(obj),)
        if isinstance(obj, (np.generic, np.ndarray)):
            return (self.numpy_scalar(obj),)
        return self.other(obj)

    def pandas_object(self, obj: object) -> tuple:
        orient = self.orient
        if obj.ndim == 1:
            has_keys = orient in ("index", "columns") and hasattr(obj, "iloc")
            values = obj.values if getattr(obj, "nlevels", 1) > 1 else obj._values
            return self, _column(values), _labels(obj.index) if has_keys else None
        columns = [_column(values) for values in obj._iter_column_arrays()]
        row_keys = _labels(obj.index) if orient in ("index", "columns") else None
        return self, columns, row_keys, None if orient == "values" else _labels(obj.columns), orient != "columns"

    def split(self, obj: object) -> dict[str, object]:
        plain = _Describer("values", self.default_handler)
        parts = {"columns": obj.columns} if obj.ndim == 2 else {}
        if hasattr(obj, "iloc"):
            parts["index"] = obj.index
        parts = {name: _Described(*plain.pandas_object(part)) for name, part in (parts | {"data": obj}).items()}
        return parts if obj.ndim == 2 else {"name": obj.name} | parts

    def numpy_scalar(self, obj: np.generic) -> object:
        if isinstance(obj, (np.datetime64, np.timedelta64)):
            return (Timestamp if isinstance(obj, np.datetime64) else Timedelta)(obj)
        if isinstance(obj, (np.integer, np.bool_, np.float16, np.float32, np.bytes_)):
            return obj.item()
        raise TypeError(f"{obj!r} (numpy-scalar) is not JSON serializable at the moment")

    def other(self, obj: object) -> tuple:
        if isinstance(obj, int):
            return None, str(obj).encode().decode()
        if is_null_or_na(obj):
            return (None,)
        if isinstance(obj, bytes):
            return (obj.decode(),)
        if isinstance(obj, getattr(sys.modules.get("decimal"), "Decimal", ())):
            return (None if obj.is_nan() else format(obj, "f"),)
        if isinstance(obj, time):
            if not isinstance(text := obj.isoformat(), str):
                raise TypeError("isoformat() must return str")
            return (text,)
        if isinstance(obj, (set, frozenset)):
            return (list(obj),)
        if hasattr(obj, "toDict"):
            return (found if isinstance(found := obj.toDict(), dict) else None,)
        return (_attributes(obj) if self.default_handler is None else self.default_handler(obj),)


def ujson_dumps(
    obj: object,
    ensure_ascii: bool = True,
    double_precision: int = 10,
    encode_html_chars: bool = False,
    orient: str | None = None,
    date_unit: str | None = None,
    iso_dates: bool = False,
    default_handler: Callable | None = None,
    indent: int = 0,
) -> str:
    if orient not in (None, "records", "index", "split", "values", "columns"):
        raise ValueError(f"Invalid value '{orient}' for option 'orient'")
    if date_unit is not None and date_unit not in _UNITS:
        raise ValueError(f"Invalid value '{date_unit}' for option 'date_unit'")
    describe, unit = _Describer(orient or "columns", default_handler), _UNITS[date_unit or "ms"]
    return _json.encode(obj, describe, ensure_ascii, encode_html_chars, double_precision, indent, unit, iso_dates)


def ujson_loads(obj: str | bytes, precise_float: bool = False) -> object:
    if not isinstance(obj, (str, bytes, bytearray, memoryview)):
        raise TypeError(f"a bytes-like object is required, not '{type(obj).__name__}'")
    return _json.decode(obj if isinstance(obj, str) else str(obj, "utf-8"), precise_float)

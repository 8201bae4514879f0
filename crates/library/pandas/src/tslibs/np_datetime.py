"""Casts and arithmetic of numpy's datetimes and timedeltas that notice overflow."""

import operator
from collections.abc import Callable

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import (
    GENERIC,
    LENGTHS,
    LONG_NAMES,
    MAX,
    NANO,
    NAT,
    PER_SECOND,
    SECOND,
    UNIT_NAMES,
    require,
)
from pandas._libs.tslibs.dtypes import abbrev_to_npy_unit

# In attoseconds. A year and a month of a duration are the calendar's averages.
_LENGTHS = {unit: nanos * 10**9 for unit, nanos in LENGTHS.items()} | {"ps": 10**6, "fs": 1000, "as": 1}
_LENGTHS |= {"Y": 31556952 * 10**18, "M": 2629746 * 10**18}


class OutOfBoundsDatetime(ValueError):
    """A moment is outside the range that its unit can hold."""

    __module__ = "pandas.errors"


class OutOfBoundsTimedelta(ValueError):
    """A duration is outside the range that its unit can hold."""

    __module__ = "pandas.errors"


def moment_text(seconds: int) -> str:
    """As errors show a moment. It may be beyond what any unit holds."""
    eras, seconds = divmod(seconds, 146097 * 86400)
    year, month, day, hour, minute, second = _time.parts(seconds)
    return f"{year + 400 * eras}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"


def out_of_bounds(reso: int, shown: object) -> OutOfBoundsDatetime:
    return OutOfBoundsDatetime(f"Out of bounds {LONG_NAMES[reso]} timestamp: {shown}")


def days_of_months(months: int) -> int:
    """The first day of a month since 1970."""
    eras, months = divmod(months, 4800)
    return eras * 146097 + _time.shift_months_of_day(0, months, None)


def nanos_of_moment(count: int, unit: str) -> int:
    if unit in ("Y", "M"):
        return days_of_months(count * 12 if unit == "Y" else count) * LENGTHS["D"]
    return count * _LENGTHS[unit] // 10**9


def py_get_unit_from_dtype(dtype: np.dtype) -> int:
    return abbrev_to_npy_unit(np.datetime_data(dtype)[0])


def _check_dtype(dtype: np.dtype) -> None:
    require("dtype", dtype, np.dtype)
    if dtype.kind not in "mM":
        raise ValueError("is_unitless dtype must be datetime64 or timedelta64")


def is_unitless(dtype: np.dtype) -> bool:
    _check_dtype(dtype)
    return np.datetime_data(dtype)[0] == "generic"


def is_supported_dtype(dtype: np.dtype) -> bool:
    _check_dtype(dtype)
    unit, multiplier = np.datetime_data(dtype)
    return multiplier == 1 and unit in ("us", "ns", "s", "ms")


def nearest_reso(code: int) -> int:
    return min(max(code, SECOND), NANO)


def get_supported_dtype(dtype: np.dtype) -> np.dtype:
    return np.dtype(f"{dtype.kind}8[{UNIT_NAMES[nearest_reso(py_get_unit_from_dtype(dtype))]}]")


def py_td64_to_tdstruct(td64: int, unit: int) -> dict[str, int]:
    days, nanos = divmod(int(td64) * LENGTHS[UNIT_NAMES[unit]], LENGTHS["D"])
    seconds, nanos = divmod(nanos, 10**9)
    clock = {"hrs": seconds // 3600, "min": seconds // 60 % 60, "sec": seconds % 60}
    fraction = {"ms": nanos // 10**6, "us": nanos // 1000 % 1000, "ns": nanos % 1000}
    totals = {"seconds": seconds, "microseconds": nanos // 1000, "nanoseconds": nanos % 1000}
    return {"days": days, **clock, **fraction, **totals}


def _sole_unit(dtype: np.dtype) -> str:
    unit, multiplier = np.datetime_data(dtype)
    if multiplier != 1:
        raise ValueError(f"units containing a multiplier are not supported, got dtype {dtype}")
    return unit


def _cast_overflow(count: int, source: np.dtype, target: np.dtype) -> ValueError:
    unit = _sole_unit(source)
    if source.kind == "m":
        return OutOfBoundsTimedelta(f"Cannot convert {np.timedelta64(count, unit)} to {target} without overflow")
    return out_of_bounds(py_get_unit_from_dtype(target), moment_text(nanos_of_moment(count, unit) // 10**9))


def _scale_up(values: np.ndarray, source: str, target: str) -> tuple[np.ndarray, int | None]:
    """The counts in a shorter unit, with NaT where they overflow, and the first that does."""
    counts = values.view("i8")
    if source in ("Y", "M") and values.dtype.kind == "M":
        reach = 3 * 10**11 * (12 if source == "M" else 1)
        near = np.where((counts > -reach) & (counts < reach), counts, NAT)
        result = _scale_up(near.view(values.dtype).astype("M8[D]"), "D", target)[0]
    elif (factor := _LENGTHS[source] // _LENGTHS[target]) > MAX:
        result = np.where(counts == 0, 0, NAT)
    else:
        return _time.scale_up(counts, factor)
    failed = counts[(result == NAT) & (counts != NAT)]
    return result, int(failed[0]) if failed.size else None


def astype_overflowsafe(
    values: np.ndarray, dtype: np.dtype, copy: bool = True, round_ok: bool = True, is_coerce: bool = False
) -> np.ndarray:
    kind = values.dtype.kind
    if kind not in "mM" or kind != dtype.kind:
        raise TypeError(
            "astype_overflowsafe values.dtype and dtype must be either both-datetime64 or both-timedelta64."
        )
    source, target = _sole_unit(values.dtype), _sole_unit(dtype)
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if source == "generic" and (values.view("i8") != NAT).any():
        raise TypeError(f"{values.dtype.name} values must have a unit specified")
    if target == "generic":
        raise ValueError("datetime64/timedelta64 dtype must have a unit specified")
    if source == target:
        return values.copy() if copy else values
    if source == "generic":
        return values.view("i8").copy().view(dtype)
    if source in ("Y", "M") and target in ("Y", "M", "W") or target in ("Y", "M"):
        return values.astype(dtype)
    if _LENGTHS[source] > _LENGTHS[target]:
        result, failed = _scale_up(values, source, target)
        if failed is not None and not is_coerce:
            raise _cast_overflow(failed, values.dtype, dtype)
    else:
        result, failed = _time.scale_down(values, min(_LENGTHS[target] // _LENGTHS[source], MAX), not round_ok)
        if failed is not None:
            raise ValueError(f"Cannot losslessly cast '{failed} {source}' to {target}")
    return result.view(dtype) if dtype.isnative else result.view(dtype.newbyteorder("=")).astype(dtype)


def compare_mismatched_resolutions(left: np.ndarray, right: np.ndarray, op: Callable) -> np.ndarray:
    """Compares without casting to the finer unit, which could overflow."""
    resos = py_get_unit_from_dtype(left.dtype), py_get_unit_from_dtype(right.dtype)
    lefts, rights = left.view("i8"), right.view("i8")
    coarse = PER_SECOND[min(resos)]
    (left_whole, left_rest), (right_whole, right_rest) = (
        np.divmod(counts, PER_SECOND[reso] // coarse) for counts, reso in zip((lefts, rights), resos)
    )
    result = np.where(left_whole == right_whole, op(left_rest, right_rest), op(left_whole, right_whole))
    return np.where((lefts == NAT) | (rights == NAT), op is operator.ne, result)


def _pair(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (left, right) if right.ndim == 0 or right.shape == left.shape else np.broadcast_arrays(left, right)


def add_overflowsafe(left: np.ndarray, right: np.ndarray, sentinel_ok: bool = False) -> np.ndarray:
    result = _time.add(*_pair(left, right), sentinel_ok)
    if result is None:
        raise OverflowError("Overflow in int64 addition")
    return result


def mul_overflowsafe(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    result = _time.multiply(*_pair(left, right))
    if result is None:
        raise OverflowError("Overflow in int64 multiplication")
    return result


def add_to_array(scalar: object, values: np.ndarray, scalar_sign: int, values_sign: int, kind: str) -> np.ndarray:
    """The sum of a Timestamp or a Timedelta and an array, with signs, in the finer unit. Its dtype has `kind`."""
    code = py_get_unit_from_dtype(values.dtype)
    unit = UNIT_NAMES[scalar._creso if code == GENERIC else max(code, scalar._creso)]
    count = scalar.as_unit(unit)._value * scalar_sign
    if code != GENERIC:
        values = astype_overflowsafe(values, np.dtype(f"{values.dtype.kind}8[{unit}]"), copy=False)
    counts = values.view("i8")
    result = _time.add(counts if values_sign > 0 else _time.multiply(counts, -1), count, False)
    if result is None:
        error, noun = (OutOfBoundsDatetime, "timestamp") if kind == "M" else (OutOfBoundsTimedelta, "timedelta")
        raise error(f"Out of bounds {LONG_NAMES[abbrev_to_npy_unit(unit)]} {noun}")
    return result.view(f"{kind}8[{unit}]")[()]

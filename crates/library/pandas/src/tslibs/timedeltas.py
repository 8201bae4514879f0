"""Timedelta, and making durations of other objects."""

from collections import namedtuple
from datetime import timedelta

import numpy as np
from pandas._libs import _time
from pandas._libs._time_common import (
    GENERIC,
    LENGTHS,
    MAX,
    MICRO,
    MILLI,
    NANO,
    NAT,
    NO_INPUT,
    PER_SECOND,
    SECOND,
    UNIT_NAMES,
    UNSUPPORTED_UNIT,
    Limit,
    api,
    is_float,
    is_integer,
    is_null_or_na,
    rescale,
    supported_reso,
    unit_and_count,
    warn,
)
from pandas._libs._time_duration_arithmetic import Arithmetic, floordiv_object_array, is_duration, truediv_object_array
from pandas._libs._time_duration_text import NO_NUMBER, parse_timedelta_unit, read_duration
from pandas._libs.tslibs.conversion import cast_from_unit, number_reso
from pandas._libs.tslibs.dtypes import abbrev_to_npy_unit
from pandas._libs.tslibs.fields import RoundTo
from pandas._libs.tslibs.nattype import NaT, nat_strings
from pandas._libs.tslibs.np_datetime import (
    OutOfBoundsDatetime,
    OutOfBoundsTimedelta,
    nearest_reso,
    py_get_unit_from_dtype,
)

__all__ = ["Timedelta", "floordiv_object_array", "truediv_object_array"]

Components = namedtuple("Components", "days hours minutes seconds milliseconds microseconds nanoseconds")
_KEYWORDS = {name: position for position, name in enumerate(("weeks", *Components._fields))}
_NOT_CONVERTIBLE = "Value must be Timedelta, string, integer, float, timedelta or convertible, not "


def disallow_ambiguous_unit(unit: str | None) -> None:
    if unit in ("Y", "y", "M"):
        raise ValueError(
            "Units 'M', 'Y', and 'y' are no longer supported, "
            "as they do not represent unambiguous timedelta values durations."
        )


def _from_keywords(parts: dict[str, float]) -> tuple[int, int]:
    if not parts or not parts.keys() <= _KEYWORDS.keys():
        raise ValueError(
            f"cannot construct a Timedelta from the passed arguments, allowed keywords are [{', '.join(_KEYWORDS)}]"
        )
    numbers = [0] * 8
    for name, number in parts.items():
        if not (is_integer(number) or is_float(number)):
            raise TypeError(f"Invalid type {type(number)}. Must be int or float.")
        numbers[_KEYWORDS[name]] = number.item() if isinstance(number, np.generic) else number
    weeks, days, hours, minutes, seconds, millis, micros, nanos = numbers
    try:
        seconds = int(((((weeks * 7 + days) * 24 + hours) * 60 + minutes) * 60 + seconds) * 10**9)
        total = seconds + int(millis * 10**6) + int(micros * 1000) + int(nanos)
    except OverflowError as error:
        raise OutOfBoundsTimedelta(f"Cannot construct Timedelta from {parts}") from error
    if NAT < total <= MAX:
        return (total, NANO) if "nanoseconds" in parts or total % 1000 else (total // 1000, MICRO)
    for reso in SECOND, MILLI, MICRO:
        count, rest = divmod(total, LENGTHS[UNIT_NAMES[reso]])
        if not rest and NAT < count <= MAX:
            return count, reso
    raise OutOfBoundsTimedelta(f"{seconds=}, milliseconds={millis}, microseconds={micros}, nanoseconds={nanos}")


def _from_timedelta64(value: np.timedelta64) -> tuple[int, int]:
    unit, count = unit_and_count(value)
    if count == NAT or unit == "generic":
        return count, NANO
    if unit not in LENGTHS:
        raise ValueError(
            f"Unit {unit} is not supported. Only unambiguous timedelta values durations are supported. "
            "Allowed units are 'W', 'D', 'h', 'm', 's', 'ms', 'us', 'ns'"
        )
    reso = nearest_reso(abbrev_to_npy_unit(unit))
    count *= LENGTHS[unit] // LENGTHS[UNIT_NAMES[reso]]
    if not NAT < count <= MAX:
        raise OutOfBoundsTimedelta(value)
    return count, reso


def _from_number(number: float, unit: str, reso: int | None = None) -> tuple[int, int]:
    number = int(number) if is_integer(number) else float(number)
    if number != number or number == NAT:
        return NAT, NANO
    reso = reso or number_reso(number, unit)
    try:
        return cast_from_unit(number, unit, reso), reso
    except OutOfBoundsDatetime as error:
        raise OutOfBoundsTimedelta(
            f"Cannot cast {number} from {unit} to '{UNIT_NAMES[reso]}' without overflow."
        ) from error


def _count_of(value: object) -> tuple[int, int] | None:
    """The count and the unit of anything but a number. None if it is no duration."""
    if isinstance(value, _time._Timedelta):
        return value._value, value._creso
    if isinstance(value, timedelta):
        count = (value.days * 86400 + value.seconds) * 10**6 + value.microseconds
        if not NAT < count <= MAX:
            raise OutOfBoundsTimedelta("Python int too large to convert to C long")
        return count, MICRO
    if isinstance(value, str):
        return (NAT, NANO) if not value or value in nat_strings else read_duration(value)[:2]
    if isinstance(value, np.timedelta64):
        return _from_timedelta64(value)
    if isinstance(value, (api.Tick, api.Day)):
        reso = nearest_reso(value._creso)
        count = value.nanos // LENGTHS[UNIT_NAMES[reso]]
        if not NAT < count <= MAX:
            raise OutOfBoundsTimedelta(f"Cannot cast {value} to unit='{UNIT_NAMES[reso]}' without overflow.")
        return count, reso
    return (NAT, NANO) if is_null_or_na(value) else None


def _timedelta_unpickle(value: int, reso: int) -> Timedelta:
    return Timedelta._from_value_and_reso(value, reso)


class Timedelta(Arithmetic):
    """A `timedelta` with nanoseconds, kept as a count of seconds, milliseconds, microseconds or nanoseconds."""

    __module__ = "pandas"
    __array_priority__ = 100

    def __new__(cls, value: object = NO_INPUT, unit: str | None = None, **kwargs: float) -> Timedelta:
        if value is NO_INPUT or (kwargs and not kwargs.keys() <= _KEYWORDS.keys()):
            return cls._from_value_and_reso(*_from_keywords(kwargs))
        if kwargs:
            raise ValueError(f"Cannot pass both a Timedelta input and timedelta keyword arguments, got {list(kwargs)}")
        if type(value) is cls and unit is None:
            return value
        disallow_ambiguous_unit(unit)
        if is_integer(value) or is_float(value):
            return cls._from_value_and_reso(*_from_number(value, parse_timedelta_unit(unit)))
        if unit is not None:
            warn(
                "The 'unit' keyword is only used when the Timedelta input is an integer or float, "
                f"not {type(value).__name__}. To specify the storage unit of the output use `td.as_unit(unit)`"
            )
            if isinstance(value, str):
                raise ValueError("unit must not be specified if the value is a str")
        found = _count_of(value)
        if found is None:
            raise ValueError(_NOT_CONVERTIBLE + type(value).__name__)
        return cls._from_value_and_reso(*found)

    min = Limit(lambda reso: Timedelta._from_value_and_reso(NAT + 1, reso))
    max = Limit(lambda reso: Timedelta._from_value_and_reso(MAX, reso))
    resolution = Limit(lambda reso: Timedelta._from_value_and_reso(1, reso))

    def __reduce__(self) -> tuple:
        return _timedelta_unpickle, (self._value, self._creso)

    @property
    def unit(self) -> str:
        return UNIT_NAMES[self._creso]

    _unit = unit

    @property
    def value(self) -> int:
        nanos = rescale(self._value, self._creso, NANO)
        if not NAT < nanos <= MAX:
            raise OverflowError(
                "Cannot convert Timedelta to nanoseconds without overflow. "
                f"Use `.asm8.view('i8')` to cast represent Timedelta in its own unit (here, {self.unit})."
            )
        return nanos

    @property
    def components(self) -> Components:
        seconds = self.seconds
        clock = seconds // 3600, seconds // 60 % 60, seconds % 60
        return Components(self.days, *clock, *divmod(self.microseconds, 1000), self.nanoseconds)

    @property
    def resolution_string(self) -> str:
        parts = zip(reversed(self.components), ("ns", "us", "ms", "s", "min", "h"))
        return next((name for part, name in parts if part), "D")

    def _repr_base(self, format: str | None = None) -> str:
        days, seconds, micros, nanos = self.days, self.seconds, self.microseconds, self.nanoseconds
        if format not in ("all", "long", "us") and not (seconds or micros or nanos) and (days or format != "sub_day"):
            return f"{days} days"
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        if nanos or format == "all":
            clock = f"{clock}.{micros:06}{nanos:03}"
        elif micros or format == "us":
            clock = f"{clock}.{micros:06}"
        if format == "sub_day" and not days:
            return clock
        return f"{days} days {'+' if days < 0 else ''}{clock}"

    def __str__(self) -> str:
        return self._repr_base("long")

    def __repr__(self) -> str:
        return f"Timedelta('{self._repr_base('long')}')"

    def isoformat(self) -> str:
        days, hours, minutes, seconds, millis, micros, nanos = self.components
        fraction = f".{millis:03}{micros:03}{nanos:03}".rstrip("0").rstrip(".")
        return f"P{days}DT{hours}H{minutes}M{seconds}{fraction}S"

    def to_pytimedelta(self) -> timedelta:
        return timedelta(self.days, self.seconds, self.microseconds + self.nanoseconds / 1000)

    def to_timedelta64(self) -> np.timedelta64:
        return np.timedelta64(self._value, UNIT_NAMES[self._creso])

    asm8 = property(to_timedelta64)

    def to_numpy(self, dtype: object = None, copy: bool = False) -> np.timedelta64:
        if dtype is not None or copy is not False:
            raise ValueError("Timedelta.to_numpy dtype and copy arguments are ignored")
        return self.to_timedelta64()

    def view(self, dtype: object) -> object:
        return self.to_timedelta64().view(dtype)

    def as_unit(self, unit: str, round_ok: bool = True) -> Timedelta:
        reso = supported_reso(unit)
        if reso == self._creso:
            return self
        count = rescale(self._value, self._creso, reso, round_ok)
        if not NAT < count <= MAX:
            raise OutOfBoundsTimedelta(f"Cannot cast {self} to unit='{unit}' without overflow.")
        return self._from_value_and_reso(count, reso)

    def _round(self, freq: object, mode: int) -> Timedelta:
        if api.to_offset(freq).nanos == 0:
            raise ValueError("Division by zero in rounding")
        unit = get_unit_for_round(freq, self._creso)
        count = _time.round_one(self._value, mode, unit or 1)
        if count is None:
            raise OutOfBoundsTimedelta(f"Cannot round {self} to freq={freq} without overflow")
        return Timedelta._from_value_and_reso(count, self._creso)

    def round(self, freq: object) -> Timedelta:
        return self._round(freq, RoundTo.NEAREST_HALF_EVEN)

    def floor(self, freq: object) -> Timedelta:
        return self._round(freq, RoundTo.MINUS_INFTY)

    def ceil(self, freq: object) -> Timedelta:
        return self._round(freq, RoundTo.PLUS_INFTY)


def get_unit_for_round(freq: object, creso: int) -> int:
    """The frequency as a count of the unit. Zero if every count is a multiple of it already."""
    freq = api.to_offset(freq)
    nanos, length = freq.nanos, LENGTHS[UNIT_NAMES[creso]]
    if nanos % length and length % nanos:
        raise ValueError(
            f"freq={freq} is incompatible with unit={UNIT_NAMES[creso]}. Use a lower freq or a higher unit instead."
        )
    return nanos // length


def parse_timedelta_string_reso(ts: str) -> tuple[Timedelta, int]:
    if not ts or ts in nat_strings:
        return NaT, 3
    count, reso, precision = read_duration(ts)
    return Timedelta._from_value_and_reso(count, reso), precision


def delta_to_nanoseconds(delta: object, reso: int = NANO, round_ok: bool = True) -> int:
    if not is_duration(delta):
        raise TypeError(type(delta))
    if isinstance(delta, np.timedelta64) and np.datetime_data(delta.dtype)[0] in ("Y", "M"):
        raise ValueError(
            "delta_to_nanoseconds does not support Y or M units, as their duration in nanoseconds is ambiguous."
        )
    count = rescale(*_count_of(delta), reso, round_ok)
    if not NAT <= count <= MAX:
        raise OutOfBoundsTimedelta(f"Cannot cast {delta} to unit={UNIT_NAMES[reso]} without overflow.")
    return count


def ints_to_pytimedelta(m8values: np.ndarray, box: bool = False) -> np.ndarray:
    reso = py_get_unit_from_dtype(m8values.dtype)
    if reso not in PER_SECOND:
        if box or UNIT_NAMES[reso] not in LENGTHS:
            raise NotImplementedError(UNSUPPORTED_UNIT if box else reso)
        m8values, reso = m8values.astype("m8[s]"), SECOND
    return _time.box_durations(m8values, reso, not box)


def contains_str(values: np.ndarray) -> bool:
    return _time.contains_str(values)


def _item_count(item: object, unit: str, creso: int) -> tuple[int, int | None]:
    """The count of an item of a column, and its unit, if that has a bearing on the column's."""
    if is_integer(item) or is_float(item):
        count, reso = _from_number(item, unit, None if creso == GENERIC else creso)
    elif (found := _count_of(item)) is not None:
        count, reso = found
    else:
        raise TypeError(f"Invalid type for timedelta scalar: {type(item)}")
    if count != NAT:
        return count, reso
    code = py_get_unit_from_dtype(item.dtype) if isinstance(item, np.timedelta64) else GENERIC
    return NAT, None if code == GENERIC else nearest_reso(code)


def array_to_timedelta64(
    values: np.ndarray, unit: str | None = None, errors: str = "raise", creso: int = GENERIC
) -> np.ndarray:
    if values.dtype != object:
        raise TypeError("array_to_timedelta64 'values' must have object dtype")
    if errors not in ("ignore", "raise", "coerce"):
        raise ValueError("errors must be one of {'ignore', 'raise', or 'coerce'}")
    if unit is not None and errors != "coerce" and contains_str(values):
        raise ValueError("unit must not be specified if the input contains a str")
    unit, items, finest = parse_timedelta_unit(unit), values.ravel(), SECOND
    counts, nanos, _, left = _time.read_durations(items)
    for position in left:
        try:
            count, reso = _item_count(items[position], unit, creso)
        except (TypeError, ValueError) as error:
            if errors == "coerce" and isinstance(error, ValueError):
                if is_integer(items[position]) or is_float(items[position]):
                    finest = max(finest, number_reso(items[position], unit))
                continue
            if str(error) == NO_NUMBER:
                raise ValueError(f"Could not convert '{items[position]}' to NumPy timedelta") from error
            raise
        finest = max(finest, reso or SECOND)
        if count != NAT:
            counts[position], nanos[position] = divmod(rescale(count, reso, NANO), 10**9)
    reso = finest if creso == GENERIC else creso
    failed = _time.join(counts, nanos, reso)
    if failed is not None and errors != "coerce":
        shown = Timedelta._from_value_and_reso(*_item_count(items[failed], unit, creso))
        raise OutOfBoundsTimedelta(f"Cannot cast {shown} to unit='{UNIT_NAMES[reso]}' without overflow.")
    return counts.view(f"m8[{UNIT_NAMES[reso]}]").reshape(values.shape)

"""Every offset, and finding one by its name."""

import re
from datetime import timedelta

from pandas._libs import (
    _offsets_base,
    _offsets_business,
    _offsets_calendar,
    _offsets_fiscal,
    _offsets_relative,
    _offsets_ticks,
)
from pandas._libs._offsets_base import BaseOffset
from pandas._libs._offsets_ticks import Day, Hour, Tick, delta_to_tick
from pandas._libs._time_common import deprecate, require
from pandas._libs.tslibs.ccalendar import DAYS, MONTHS
from pandas._libs.tslibs.dtypes import OFFSET_TO_PERIOD_FREQSTR, PERIOD_TO_OFFSET_FREQSTR, PeriodDtypeBase

INVALID_FREQ_ERR_MSG = "Invalid frequency: {0}"

prefix_mapping: dict[str, type] = {}


def _gather_classes() -> None:
    """Makes the classes this module's own, which is where pickles look for them."""
    for part in _offsets_base, _offsets_ticks, _offsets_relative, _offsets_calendar, _offsets_business, _offsets_fiscal:
        for name, member in vars(part).items():
            if isinstance(member, type) and member.__module__ == part.__name__:
                member.__module__ = __name__
                globals()[name] = member
                if isinstance(prefix := vars(member).get("_prefix"), str) and member is not Tick:
                    prefix_mapping[prefix] = member


_gather_classes()
DateOffset, _relativedelta_kwds = _offsets_relative.DateOffset, _offsets_relative._relativedelta_kwds
BDay, CDay = _offsets_business.BusinessDay, _offsets_business.CustomBusinessDay
BMonthEnd, BMonthBegin = _offsets_calendar.BusinessMonthEnd, _offsets_calendar.BusinessMonthBegin
CBMonthEnd, CBMonthBegin = _offsets_business.CustomBusinessMonthEnd, _offsets_business.CustomBusinessMonthBegin
shift_month, shift_months = _offsets_calendar.shift_month, _offsets_calendar.shift_months
roll_convention, roll_qtrday = _offsets_base.roll_convention, _offsets_calendar.roll_qtrday

_ALIASES = {"W": "W-SUN", "Min": "min"}
# These may be written in the other case, with a warning.
_CASELESS = {name.upper(): name for name in ("B", "C", "D", "W", "min", "us", "ns", *[f"W-{day}" for day in DAYS])}
_GONE = {
    "H": "h",
    "BH": "bh",
    "CBH": "cbh",
    "T": "min",
    "S": "s",
    "L": "ms",
    "U": "us",
    "N": "ns",
    "A": "Y",
    "AS": "YS",
}
_NOW_ENDS = ("M", "BM", "SM", "CBM", "Q", "BQ", "Y", "BY")

# Offsets do not change, so those of names that drew no warning are kept.
_offset_map: dict[tuple[str, bool], BaseOffset] = {}


def _invalid(freq: object, cause: Exception | None = None, end: str = "") -> ValueError:
    message = INVALID_FREQ_ERR_MSG.format(freq) + "."
    if cause is not None:
        message += f" Failed to parse with error message: {cause!r}{end}"
    prefix, dash, month = freq.partition("-")
    if prefix in _GONE and (not dash or (prefix[0] == "A" and month in MONTHS)):
        message += f" Did you mean {_GONE[prefix]}{dash}{month}?"
    return ValueError(message)


def _get_offset(name: str) -> BaseOffset:
    prefix, *suffixes = _ALIASES.get(name, name).split("-")
    try:
        return prefix_mapping[prefix]._from_name(*suffixes)
    except (ValueError, TypeError, KeyError) as error:
        raise _invalid(name, error, ".") from error


def _offset_name(name: str, is_period: bool) -> str:
    """Periods are named without the E of the offsets that they end on."""
    upper = name.upper()
    prefix, dash, suffix = upper.partition("-")
    if not is_period:
        if prefix in _NOW_ENDS and (not dash or suffix in MONTHS):
            raise ValueError(
                f"'{name}' is no longer supported for offsets. Please use '{prefix}E{dash}{suffix}' instead."
            )
    elif upper in PERIOD_TO_OFFSET_FREQSTR:
        if name != upper:
            raise ValueError(f"'{name}' is no longer supported, please use '{upper}' instead.")
        return PERIOD_TO_OFFSET_FREQSTR[name]
    elif OFFSET_TO_PERIOD_FREQSTR.get(name, name) != name:
        raise ValueError(f"for Period, please use '{OFFSET_TO_PERIOD_FREQSTR[name]}' instead of '{name}'")
    if name.partition("-")[0] in _GONE or (
        name != upper and OFFSET_TO_PERIOD_FREQSTR.get(upper, upper) != upper and name != "ms"
    ):
        raise _invalid(name)
    return name


def _term(count: str, name: str) -> BaseOffset:
    offset = _get_offset(name)
    if "." not in count or not isinstance(offset, (Tick, Day)):
        return offset * int(count or 1)
    if isinstance(offset, Day):
        return Day(float(count)) if float(count).is_integer() else Hour(24) * float(count)
    return offset * float(count)


def _sum(left: BaseOffset, right: BaseOffset) -> BaseOffset:
    if not (isinstance(left, (Tick, Day)) and isinstance(right, (Tick, Day))):
        left, right = (Hour(24 * it.n) if isinstance(it, Day) else it for it in (left, right))
        return left + right
    total = left + right
    if isinstance(total, BaseOffset):
        return total
    return delta_to_tick(total) if total % timedelta(1) else Day(total.days)


def _parse(freq: str, is_period: bool) -> tuple[BaseOffset, bool]:
    """The offset, and whether it was named without a warning."""
    *terms, rest = re.split(r"([-+]?\d*(?:\.\d*)?)\s*([A-Za-z]+(?:-[\dA-Za-z-]+)?)", freq)
    if rest.strip() or any(gap.strip() for gap in terms[::3]):
        raise ValueError("last element must be blank" if rest.strip() else "separator must be spaces")
    total, is_quiet = None, True
    for count, name in zip(terms[1::3], terms[2::3]):
        name = _offset_name(name, is_period)
        if (proper := _CASELESS.get(name.upper(), name)) != name and name not in _ALIASES:
            deprecate(f"'{name}' is deprecated and will be removed in a future version, please use '{proper}' instead.")
            name, is_quiet = proper, False
        if count in ("+", "-"):
            raise ValueError(f"could not convert string to float: {count!r}")
        # The first sign is that of every term.
        term = _term(count.lstrip("+-"), name) * (-1 if terms[1].startswith("-") else 1)
        total = term if total is None else _sum(total, term)
    return total, is_quiet


def _from_text(freq: str, is_period: bool) -> BaseOffset:
    if (known := _offset_map.get((freq, is_period))) is not None:
        return known
    try:
        offset, is_quiet = _parse(freq, is_period)
    except (ValueError, TypeError) as error:
        raise _invalid(freq, error) from error
    if offset is None:
        raise _invalid(freq)
    if is_quiet and len(_offset_map) < 256:
        _offset_map[freq, is_period] = offset
    return offset


def period_dtype_to_offset(dtype: PeriodDtypeBase) -> BaseOffset:
    return _from_text(dtype._freqstr, True)


def to_offset(freq: object, is_period: bool = False) -> BaseOffset | None:
    if freq is None:
        return None
    if isinstance(freq, BaseOffset):
        offset = freq
    elif isinstance(freq, str):
        offset = _from_text(freq, is_period)
    elif isinstance(freq, timedelta):
        offset = delta_to_tick(freq)
    elif isinstance(freq, PeriodDtypeBase):
        offset = period_dtype_to_offset(freq)
    elif isinstance(freq, tuple):
        raise TypeError(f"to_offset does not support tuples {freq}, pass as a string instead")
    else:
        require("freq", freq, str)
    if is_period and not hasattr(offset, "_period_dtype_code"):
        raise ValueError(f"{freq} is not supported as period frequency")
    return offset

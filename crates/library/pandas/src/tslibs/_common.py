"""What the modules of `tslibs` share.

They refer to each other in circles. One that needs a later one goes through `api`, the package, when it runs.
"""

import sys
import warnings
from operator import attrgetter

import numpy as np
import pandas._libs.tslibs as api

__all__ = ["api"]

NAT = -(2**63)
MAX = 2**63 - 1

# numpy's numbers for units.
SECOND, MILLI, MICRO, NANO, GENERIC = 7, 8, 9, 10, 14
UNIT_NAMES = ("Y", "M", "W", None, "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic")
LONG_NAMES = {4: "day", 5: "hour", 6: "minute", 7: "second", 8: "millisecond", 9: "microsecond", 10: "nanosecond"}
PER_SECOND = {SECOND: 1, MILLI: 10**3, MICRO: 10**6, NANO: 10**9}
PER_DAY = {reso: count * 86400 for reso, count in PER_SECOND.items()}
# The nanoseconds in each unit that has a fixed length.
LENGTHS = {"W": 604800 * 10**9, "D": 86400 * 10**9, "h": 3600 * 10**9, "m": 60 * 10**9}
LENGTHS |= {"s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}
UNSUPPORTED_UNIT = "Only resolutions 's', 'ms', 'us', 'ns' are supported."
EPOCH_ORDINAL = 719163

NO_INPUT = object()


def is_integer(value: object) -> bool:
    if isinstance(value, int):
        return not isinstance(value, bool)
    return isinstance(value, np.integer) and not isinstance(value, np.timedelta64)


def is_float(value: object) -> bool:
    return isinstance(value, (float, np.floating))


def is_null(value: object) -> bool:
    """Whether it is None, NaN or NaT."""
    return value is None or value is api.NaT or (is_float(value) and value != value)


def is_null_or_na(value: object) -> bool:
    return is_null(value) or value is getattr(sys.modules.get("pandas._libs.missing"), "NA", None)


def compare_unrelated(array: np.ndarray, name: str) -> object:
    """The comparison `name` of a scalar with an array of another kind of thing."""
    return np.full(array.shape, name == "ne") if name in ("eq", "ne") else NotImplemented


def require(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        wanted, given = (
            it.__name__ if it.__module__ in ("builtins", "pandas") else f"{it.__module__}.{it.__name__}"
            for it in (kind, type(value))
        )
        raise TypeError(f"Argument '{name}' has incorrect type (expected {wanted}, got {given})")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    from pandas.util._exceptions import find_stack_level

    warnings.warn(message, category, stacklevel=find_stack_level())


def deprecate(message: str) -> None:
    from pandas.errors import Pandas4Warning

    warn(message, Pandas4Warning)


def renamed(owner: str, old: str, new: str) -> property:
    def get(self: object) -> object:
        deprecate(f"{owner}.{old} is deprecated and will be removed in a future version. Use {owner}.{new} instead.")
        return getattr(self, new)

    return property(get)


def read_only(name: str) -> property:
    """The attribute `name`, which is stored as `_name`."""

    def refuse(self: object, value: object) -> None:
        kind = type(self)
        raise AttributeError(f"attribute '{name}' of '{kind.__module__}.{kind.__name__}' objects is not writable")

    return property(attrgetter("_" + name), refuse)


def rescale(count: int, source: int, target: int, round_ok: bool = True) -> int:
    """The count in another of the four units, rounded down. It may be out of range."""
    if target >= source:
        return count * 1000 ** (target - source)
    count, rest = divmod(count, 1000 ** (source - target))
    if rest and not round_ok:
        raise ValueError("Cannot losslessly convert units")
    return count


def supported_reso(unit: str) -> int:
    reso = api.dtypes.abbrev_to_npy_unit(unit)
    if reso not in PER_SECOND:
        raise NotImplementedError(UNSUPPORTED_UNIT)
    return reso


def unit_and_count(value: np.datetime64 | np.timedelta64) -> tuple[str, int]:
    unit, multiplier = np.datetime_data(value.dtype)
    if multiplier != 1:
        raise ValueError(f"np.{type(value).__name__} objects with units containing a multiplier are not supported")
    return unit, int(value.view("i8"))


class Limit:
    """`min`, `max` or `resolution`: that of an instance's own unit, and of nanoseconds for the class."""

    def __init__(self, make: object) -> None:
        self.make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        return self.make(NANO if instance is None else instance._creso)

    def __set__(self, instance: object, value: object) -> None:
        raise AttributeError(f"{self.name} is not settable.")

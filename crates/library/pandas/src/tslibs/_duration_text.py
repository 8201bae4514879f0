"""Reading durations: `1 days 02:00:00`, `1h30m`, `P1DT2H`."""

import re

from pandas._libs._time_common import LENGTHS, MAX, MICRO, NANO, NAT, deprecate
from pandas._libs.tslibs.conversion import cast_from_unit
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime, OutOfBoundsTimedelta

_SPELLINGS = {
    "Y": "y",
    "W": "w",
    "D": "d day days",
    "h": "h hr hour hours",
    "m": "m min minute minutes",
    "s": "s sec second seconds",
    "ms": "ms milli millis millisecond milliseconds",
    "us": "us µs micro micros microsecond microseconds",
    "ns": "ns nano nanos nanosecond nanoseconds",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_DEPRECATED = {"w": "W", "d": "D", "H": "h", "MIN": "min", "S": "s", "MS": "ms", "US": "us", "NS": "ns"}
# The number of each unit's `Resolution`.
_PRECISIONS = {"W": 6, "D": 6, "h": 5, "m": 4, "s": 3, "ms": 2, "us": 1, "ns": 0}

NO_NUMBER = "unit abbreviation w/o a number"


def parse_timedelta_unit(unit: str | None) -> str:
    if unit is None or unit == "M":
        return unit or "ns"
    if unit in _DEPRECATED:
        deprecate(
            f"'{unit}' is deprecated and will be removed in a future version. "
            f"Please use '{_DEPRECATED[unit]}' instead of '{unit}'."
        )
    try:
        return _UNITS[unit.lower()]
    except KeyError:
        raise ValueError(f"invalid unit abbreviation: {unit}") from None


class _Sum:
    """The parts of a duration so far."""

    def __init__(self) -> None:
        self.nanos = 0
        self.precision = 6
        self.shows_nanos = False

    def add(self, sign: int, whole: str, fraction: str, unit: str) -> None:
        try:
            nanos = cast_from_unit(float(f"{whole}.{fraction}"), unit, NANO)
        except OutOfBoundsDatetime as error:
            raise OutOfBoundsTimedelta(*error.args) from None
        self.nanos += sign * (nanos if fraction else int(whole) * LENGTHS[unit])
        self.precision = min(self.precision, _PRECISIONS[unit])
        self.shows_nanos |= unit == "ns" or len(fraction) > 6

    def add_seconds(self, sign: int, seconds: int, fraction: str) -> None:
        self.nanos += sign * (seconds * 10**9 + int(fraction[:9].ljust(9, "0")))
        self.precision = min(self.precision, _PRECISIONS["s"])
        self.shows_nanos |= len(fraction) > 6


def _read_iso(text: str, total: _Sum) -> None:
    invalid = ValueError(f"Invalid ISO 8601 Duration format - {text}")
    part = r"([-+]?)(\d+)(?:([WDHM])|(?:\.(\d{1,9}))?S)"
    if not re.fullmatch(rf"-?P(?:T?{part})+T?", text) or text[1:].count("-") > 1:
        raise invalid
    overall = -1 if text[0] == "-" else 1
    for sign, whole, letter, fraction in re.findall(part, text):
        sign = -overall if sign == "-" else overall
        if not letter:
            total.add_seconds(sign, int(whole), fraction)
        elif letter in "HM" and len(whole) > 2:
            raise invalid
        else:
            total.add(sign, whole, "", letter if letter in "WD" else letter.lower())


def _read_clock(clock: str, text: str, sign: int, total: _Sum) -> None:
    found = re.fullmatch(r"(\d+):(\d+):(\d+)(?:\.(\d*))?([^:]*)", clock)
    if found is None:
        raise ValueError("expected hh:mm:ss format" + (" before ." if re.match(r"\d+:\d+\.", clock) else ""))
    hours, minutes, seconds, fraction, rest = found.groups("")
    if rest:
        raise ValueError(f"unexpected characters, {rest}, after hh:mm:ss format, received: {text}")
    total.add_seconds(sign, int(hours) * 3600 + int(minutes) * 60 + int(seconds), fraction)


def _read_words(text: str, total: _Sum) -> None:
    rest = text.replace(" ", "").replace(",", "").replace("+", "")
    sign, rest = (-1, rest[1:]) if rest.startswith("-") else (1, rest)
    if "-" in rest:
        raise ValueError("only leading negative signs are allowed")
    if not rest:
        raise ValueError("symbols w/o a number")
    is_first = True
    while rest:
        found = re.match(r"([0-9]+)(\.[0-9]*)?([^0-9]*)", rest)
        if found is None:
            raise ValueError(NO_NUMBER)
        whole, fraction, unit = found.groups("")
        if unit.startswith(":"):
            # The sign belongs to the days, if there are any.
            return _read_clock(rest, text, sign if is_first else 1, total)
        if unit in ("M", "Y", "y"):
            raise ValueError(
                "Units 'M', 'Y' and 'y' do not represent unambiguous timedelta values and are not supported."
            )
        if unit:
            total.add(sign, whole, fraction[1:], parse_timedelta_unit(unit))
        elif fraction or not is_first:
            raise ValueError("no units specified" if fraction else "have leftover units")
        else:
            total.nanos, total.precision = sign * int(whole), _PRECISIONS["ns"]
        rest, is_first = rest[found.end() :], False


def read_duration(text: str) -> tuple[int, int, int]:
    """The count, its unit, and the number of the `Resolution` that the text is written in."""
    total = _Sum()
    (_read_iso if text.startswith(("P", "-P")) else _read_words)(text, total)
    if not NAT < total.nanos <= MAX:
        raise OutOfBoundsTimedelta(f"Out of bounds nanosecond timedelta: '{text}'")
    if total.shows_nanos or total.nanos % 1000:
        return total.nanos, NANO, total.precision
    return total.nanos // 1000, MICRO, total.precision

"""Reading by any format, with the regular expressions of the standard library's `strptime`."""

import re
from _strptime import TimeRE
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from pandas._libs import _time
from pandas._libs._time_common import MICRO, NANO, api
from pandas._libs.tslibs.ccalendar import DAYS, MONTH_NUMBERS
from pandas._libs.tslibs.conversion import from_wall
from pandas._libs.tslibs.timezones import maybe_get_tz

_WEEKDAY = "a weekday directive '%A', '%a', '%w', or '%u'."


@lru_cache(1)
def _directives() -> TimeRE:
    directives = TimeRE()
    directives |= {"f": r"(?P<f>[0-9]{1,9})", "N": r"(?P<f>[0-9]{9})"}
    directives["Z"] = r"(?P<Z>[a-z][\w+-]*(?:/[\w+-]+)*)"
    return directives


def _check_weeks(format: str) -> None:
    has_weekday = any(directive in format for directive in ("%A", "%a", "%w", "%u"))
    if "%j" in format and "%G" in format:
        raise ValueError(
            "Day of the year directive '%j' is not compatible with ISO year directive '%G'. Use '%Y' instead."
        )
    if "%G" in format and not ("%V" in format and has_weekday):
        raise ValueError(f"ISO year directive '%G' must be used with the ISO week directive '%V' and {_WEEKDAY}")
    if "%V" in format and "%Y" in format:
        raise ValueError(
            "ISO week directive '%V' is incompatible with the year directive '%Y'. Use the ISO year '%G' instead."
        )
    if "%V" in format and not ("%G" in format and has_weekday):
        raise ValueError(f"ISO week directive '%V' must be used with the ISO year directive '%G' and {_WEEKDAY}")


def _weekday(found: dict[str, str]) -> int | None:
    if name := found.get("a") or found.get("A"):
        return DAYS.index(name[:3].upper())
    number = found.get("w") or found.get("u")
    return number and (int(number) - 1) % 7


def _date(found: dict[str, str]) -> date:
    year = (int(found["y"]) + 31) % 100 + 1969 if "y" in found else int(found.get("Y", 1900))
    weekday = _weekday(found)
    if "j" in found:
        return date(year, 1, 1) + timedelta(int(found["j"]) - 1)
    if weekday is not None and (week := found.get("U") or found.get("W")):
        shift = "U" in found
        first, week = (date(year, 1, 1).weekday() + shift) % 7, int(week)
        return date(year, 1, 1) + timedelta((weekday + shift) % 7 + (-first % 7 + 7 * (week - 1) if week else -first))
    if "G" in found:
        year, week = int(found["G"]), int(found["V"])
        if week > date(year, 12, 28).isocalendar().week:
            raise ValueError(f"Week {week} does not exist in ISO year {year}.")
        return date.fromisocalendar(year, 1, weekday + 1) + timedelta(weeks=week - 1)
    name = found.get("b") or found.get("B")
    return date(year, MONTH_NUMBERS[name[:3].upper()] + 1 if name else int(found.get("m", 1)), int(found.get("d", 1)))


def _offset(text: str) -> int:
    """As in pandas, seconds are dropped."""
    digits = text[1:].replace(":", "")
    return 0 if text == "Z" else int(text[0] + "60") * (int(digits[:2]) * 60 + int(digits[2:4]))


class Pattern:
    def __init__(self, format: str) -> None:
        _check_weeks(format)
        self.format = format
        try:
            self.regex = re.compile(_directives().pattern(format), re.IGNORECASE)
        except KeyError as error:
            directive = error.args[0].replace("\\s", "").replace("\\", "", 1)
            raise ValueError(f"'{directive}' is a bad directive in format '{format}'") from None

    def read(self, text: str, exact: bool) -> datetime:
        match = (self.regex.match if exact else self.regex.search)(text)
        if match is None:
            raise ValueError(f'time data "{text}" doesn\'t match format "{self.format}"')
        if exact and (rest := text[match.end() :]):
            raise ValueError(f'unconverted data remains when parsing with format "{self.format}": "{rest}"')
        found = match.groupdict()
        day, hour = _date(found), int(found.get("H", 0))
        if "I" in found:
            hour = int(found["I"]) % 12 + 12 * (found.get("p", "").lower() == "pm")
        seconds = _time.seconds_of(day.year, day.month, day.day, hour, int(found.get("M", 0)), int(found.get("S", 0)))
        fraction, offset, zone = found.get("f", ""), _offset(found["z"]) if "z" in found else None, None
        if "Z" in found:
            try:
                zone = maybe_get_tz("UTC") if found["Z"] == "UTC" else ZoneInfo(found["Z"])
            except KeyError:
                raise ValueError(f'time data "{text}" doesn\'t match format "{self.format}"') from None
        reso = NANO if len(fraction) > 6 else MICRO
        return from_wall(api.Timestamp, seconds, int(fraction.ljust(9, "0")), offset, reso, zone)


compiled = lru_cache(32)(Pattern)

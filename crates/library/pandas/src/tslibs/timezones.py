"""Naming and comparing the time zones of `datetime`, `zoneinfo`, dateutil and pytz."""

import sys
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from pandas._libs._time_common import is_integer


def dateutil_gettz(name: str | None = None) -> tzinfo | None:
    from dateutil.tz import gettz

    return gettz(name)


def is_dateutil(tz: object, kind: str) -> bool:
    """Whether it is of one of dateutil's classes. It cannot be, unless they have been imported."""
    return isinstance(tz, getattr(sys.modules.get("dateutil.tz"), kind, ()))


def is_pytz(tz: object) -> bool:
    """Whether it is a zone of pytz's whose offset changes."""
    return hasattr(tz, "_utc_transition_times") and hasattr(tz, "_transition_info")


def is_utc(tz: tzinfo | None) -> bool:
    if tz is UTC or tz is None or type(tz) is timezone:
        return tz is UTC
    if isinstance(tz, ZoneInfo):
        return tz.key == "UTC" and tz is ZoneInfo("UTC")
    if is_dateutil(tz, "tzfile"):
        return tz is dateutil_gettz("UTC")
    return is_dateutil(tz, "tzutc") or tz is getattr(sys.modules.get("pytz"), "utc", None)


def _dateutil_name(tz: tzinfo) -> str:
    key = getattr(tz, "key", None)
    return "dateutil/" + (key if isinstance(key, str) and dateutil_gettz(key) == tz else tz._filename)


def get_timezone(tz: tzinfo) -> tzinfo | str:
    """The name that `maybe_get_tz` would take for the zone, or else the zone."""
    if tz is None:
        raise TypeError("tz argument cannot be None")
    if is_utc(tz):
        return tz
    if isinstance(tz, ZoneInfo):
        return tz if tz.key is None else tz.key
    if is_dateutil(tz, "tzfile"):
        return _dateutil_name(tz)
    return getattr(tz, "zone", None) or tz


def _named(name: str) -> tzinfo | None:
    if name in ("UTC", "utc"):
        return UTC
    if name == "tzlocal()":
        from dateutil.tz import tzlocal

        return tzlocal()
    if name.startswith("dateutil/"):
        return dateutil_gettz(name[9:])
    offset = name.removeprefix("UTC")
    if offset[0] in "+-":
        return timezone(timedelta(hours=int(offset[:3]), minutes=int(offset[0] + offset[4:6])))
    return ZoneInfo(name)


def maybe_get_tz(tz: str | int | tzinfo | None) -> tzinfo | None:
    if tz is None or isinstance(tz, tzinfo):
        return tz
    if isinstance(tz, str):
        return _named(tz)
    if is_integer(tz):
        return timezone(timedelta(seconds=int(tz)))
    raise TypeError(type(tz))


def _p_tz_cache_key(tz: tzinfo) -> str | None:
    if isinstance(tz, ZoneInfo):
        return tz.key and f"zoneinfo/{tz.key}"
    return _dateutil_name(tz) if is_dateutil(tz, "tzfile") else getattr(tz, "zone", None)


def is_fixed_offset(tz: tzinfo) -> bool:
    if isinstance(tz, ZoneInfo) or is_dateutil(tz, "tzfile"):
        return tz.utcoffset(None) is not None
    return not is_pytz(tz)


def tz_compare(start: tzinfo | None, end: tzinfo | None) -> bool:
    if start is end:
        return True
    if is_utc(start) or is_utc(end):
        return is_utc(start) and is_utc(end)
    return start is not None and end is not None and get_timezone(start) == get_timezone(end)


def infer_tzinfo(start: datetime | None, end: datetime | None) -> tzinfo | None:
    if start is not None and end is not None and not tz_compare(start.tzinfo, end.tzinfo):
        raise AssertionError(f"Inputs must both have the same timezone, {start.tzinfo} != {end.tzinfo}")
    return getattr(end if start is None else start, "tzinfo", None)


def tz_standardize(tz: tzinfo) -> tzinfo:
    """One object for a whole zone. pytz has one for each of its offsets."""
    return sys.modules["pytz"].timezone(str(tz)) if is_pytz(tz) else tz

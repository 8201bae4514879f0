"""Columns of dates: parsing, fields, time zones, rounding and formatting."""

import zlib
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
from pandas import Timestamp as TS, to_datetime, to_timedelta
import warnings


def show(source):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = describe(eval(source))
        except Exception as error:
            result = f"{type(error).__name__}: {error}".splitlines()[0]
    print(source, "->", result, *[f"{it.category.__name__}: {it.message}" for it in caught])


def describe(value):
    if isinstance(value, (list, tuple)):
        return [describe(item) for item in value]
    if isinstance(value, (pd.Index, pd.Series)):
        return f"{value.astype(str).tolist()} {value.dtype}"
    return " ".join(repr(value).split()) + (f" [{value.unit}]" if hasattr(value, "unit") else "")


for source in """
to_datetime(["2020-01-01", None, "NaT", "2020-12-31"]), to_datetime(["3/4/2020", "12/31/2020"]), to_datetime([])
to_datetime(["13/01/2020", "02/01/2020"])
to_datetime(["03/04/2020"], dayfirst=True), to_datetime(["May 1, 2020"]), to_datetime(["2020-01-01 12:00 PM"])
to_datetime(["2020-01-01", "2020-01-01 10:00"])
to_datetime(["2020-01-01", "junk", "2020-02-30"], errors="coerce")
to_datetime(["2020-01-01", "2020-01-01T10:00:00.123456789"], format="ISO8601")
to_datetime(["2020-01-01", "5 Feb 2021", "1/2/2022"], format="mixed")
to_datetime(["01Feb21 3:04 pm"], format="%d%b%y %I:%M %p"), to_datetime(["2020 366"], format="%Y %j")
to_datetime(["2020 53 7"], format="%G %V %u"), to_datetime(["on 2020-01-05."], format="%Y-%m-%d", exact=False)
to_datetime(["2020 Asia/Tokyo"], format="%Y %Z"), to_datetime(["2020-01-01 10:00:00+01:00"] * 2)
to_datetime(["2020"], format="%Q")
to_datetime(["2023-11-09T20:23:46Z", "2024-01-01T00:00:00Z"])
to_datetime(["2020-01-01 00:00+01:00", "2020-01-01 00:00+02:00"])
to_datetime(["2020-01-01 00:00+01:00", "2020-01-01 00:00+02:00"], utc=True)
to_datetime([date(2020, 1, 1)] * 2), to_datetime([datetime(2020, 1, 1), TS(1), np.datetime64("2021")])
to_datetime([TS(0, tz="UTC"), TS(0, tz="Asia/Tokyo"), TS(1, tz="Asia/Tokyo")], errors="coerce")
to_datetime([1, 2.5, None], unit="D"), to_datetime(np.array([1.25, np.nan]), unit="s"), to_datetime([1], unit="ms")
to_datetime(pd.DataFrame({"year": [2020, 2021], "month": [2, 2], "day": [29, 29]}), errors="coerce")
pd.DatetimeIndex(["2020-06-01", "2020-06-01T00:00Z", datetime(2020, 6, 1), "2020-06-02"], tz="Asia/Tokyo")
to_timedelta(["1 days 02:00:00", "-1 days +02:00:00", "-00:00:01.5", "3min", None, timedelta(1)]), to_timedelta([1, 2.5], unit="h")
to_timedelta(["soon"])
pd.DatetimeIndex(["2021-11-07 01:30"] * 2).tz_localize("US/Eastern", ambiguous="infer")
pd.DatetimeIndex(["2021-11-07 01:30"]).tz_localize("US/Eastern")
[pd.DatetimeIndex(["2021-03-14 02:30"]).tz_localize("US/Eastern", nonexistent=it) for it in ("shift_forward", "shift_backward", "NaT", timedelta(hours=1))]
pd.DatetimeIndex(["1500-01-01"]).as_unit("ns")
""".strip().splitlines():
    show(source)


def digest(values):
    return zlib.crc32(repr(np.asarray(values).tolist()).encode())


seconds = np.random.RandomState(0).randint(-(2**31), 2**32, 400)
moments = pd.DatetimeIndex(np.append(seconds * 1_000_003, -(2**63)).view("M8[us]"))
names = "year month day hour minute second microsecond quarter day_of_week day_of_year days_in_month is_leap_year"
print([digest(getattr(moments, name)) for name in f"{names} is_month_start is_quarter_end".split()])
print(
    digest(moments.isocalendar().astype(float)), digest(moments.day_name()), digest(moments.date), digest(moments.time)
)
print(
    [digest(method("7min").asi8) for method in (moments.round, moments.floor, moments.ceil)],
    digest(moments.normalize().asi8),
)
print(digest(moments.strftime("%a %e %B %Y, %-I:%M %p %j %U")), digest(moments.astype(str)))
for zone in "Europe/London", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kolkata", "+05:30":
    local = moments[moments.year > 1970].tz_localize("UTC").tz_convert(zone)
    hourly = pd.date_range("2017", "2018", freq="170min").tz_localize(
        zone, ambiguous="NaT", nonexistent="shift_forward"
    )
    print(
        zone, digest(local.astype(str)), digest(local.hour), digest([str(it) for it in local[:50]]), digest(hourly.asi8)
    )

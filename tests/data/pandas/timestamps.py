"""Timestamp, Timedelta and NaT: making them, their fields, arithmetic and errors."""

import pickle
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pandas import NaT, Timedelta as TD, Timestamp as TS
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


t = TS("2024-02-29 13:45:10.123456789")
paris = TS("2023-10-29 00:30", tz="UTC").tz_convert("Europe/Paris")
for source in """
TS(1, unit="s"), TS(1.5, unit="s"), TS(3, unit="Y"), TS(date(2020, 1, 1)), TS(2020, 1, 2, 3), TS(np.datetime64("2020"))
TS("-200-01-01"), TS("2020/1"), TS("20200101T1000-0100"), TS(" 2020-1-1 "), TS("1.2.2014"), TS("13/02/2014"), TS("")
TS("Jan 5 2020 10:00 PM"), TS("5 March 2021 10:00:00.1234567 +01:00"), TS("2020", tz=3600), TS("1800", tz="Asia/Tokyo")
TS("2014Q2")
TS("2020-02-30")
TS("banana")
TS(True)
TS(2**64)
TS("2020", year=1)
TS("2021-03-14 02:30", tz="US/Eastern")
TS(datetime(2021, 3, 14, 2, 30), tz="US/Eastern"), TS(datetime(2021, 11, 7, 1, 30), tz="US/Eastern", fold=1)
[getattr(t, name) for name in "year quarter week day_of_week day_of_year days_in_month nanosecond value".split()]
t.is_leap_year, t.is_month_end, t.is_quarter_end, t.day_name(), t.month_name(), t.isocalendar(), t.to_julian_date()
str(t), t.isoformat(), t.isoformat(timespec="milliseconds"), t.strftime("%d %b %y %N"), f"{t:%H:%M}", t.timestamp()
t.round("min"), t.floor("7h"), t.ceil("us"), t.normalize(), t.as_unit("ms"), t.replace(year=2020, nanosecond=1)
t.replace(year=2023)
t.to_pydatetime()
t.dayofweek
paris, paris + TD("1h"), (paris + TD("1h")).fold, paris.tz_localize(None), paris + pd.offsets.Day(), paris.utcoffset()
paris.floor("h")
t - TS("2020"), t - datetime(2020, 1, 1), datetime(2020, 1, 1) - t, t + timedelta(1), t - np.timedelta64(1, "D"), t + NaT
t + np.array([1, 2], dtype="m8[h]"), t < np.array(["2020", "2030"], dtype="M8[s]"), t == paris, t == t.date()
t < paris
t - paris
t + 1
TS.max - TS.min
TS.max + TD(1)
hash(TS("2020-01-01")) == hash(datetime(2020, 1, 1)), hash(paris) == hash(paris.tz_convert("UTC")), hash(TD("1D")) == hash(timedelta(1))
[pickle.loads(pickle.dumps(it)) for it in (t, paris, TD(5), NaT)]
TD(1, "D"), TD(1.5, "h"), TD(days=1, hours=-3), TD(microseconds=1.5), TD(np.timedelta64(3, "m")), TD(pd.offsets.Milli(5))
[TD(text) for text in ["1 days 02:03:04.5", "-1 days +02:00:00", "-1h 30m", "1.5us", "1000", "P1DT2H3M4.5S", "-PT6H3M"]]
TD("10:00")
TD("3 parsecs")
TD("1H")
TD("1000000 days")
TD(1, "Y")
TD(-1500).total_seconds(), TD(10**15 + 1).total_seconds(), TD(-1500).components, TD(-1500).isoformat(), TD("90min").resolution_string
TD(-7) // 2.5, TD(-7) / 2, TD(7) % 2, TD("1h") / TD("7min"), divmod(TD("1h"), TD("7min")), TD("1h") * 1.5, abs(TD(-3)), -TD("1s")
TD("1h") * np.array([1, 2]), np.array([90, "NaT"], dtype="m8[m]") // TD("1h"), TD("1h") + np.array(["2020"], dtype="M8[D]")
TD.max * 2
TD("100min").round("h"), TD("-100min").floor("h"), TD("1s").as_unit("s").ceil("ms")
NaT + TD(1), NaT - t, NaT / TD(1), NaT * 2, NaT == NaT, NaT < t, NaT.year, NaT.is_month_end, NaT.floor("h"), NaT.isoformat()
NaT.strftime("%Y")
""".strip().splitlines():
    show(source)

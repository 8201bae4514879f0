"""Offsets and periods: names, stepping from many starting points, and converting between frequencies."""

import pickle
import zlib
from datetime import timedelta

import numpy as np
import pandas as pd
from pandas import DateOffset, Period, Timestamp as TS, offsets as o
from pandas.tseries.frequencies import to_offset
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


def digest(values):
    return zlib.crc32(repr(list(map(str, values))).encode())


random = np.random.RandomState(1)
starts = pd.DatetimeIndex(TS("2019-12-20") + pd.to_timedelta(random.randint(0, 800 * 24, 12), unit="h")).append(
    pd.DatetimeIndex(["2020-02-29", "2020-06-30 17:00", "2021-01-01 09:00", "2020-08-15"])
)
holidays = ["2020-06-30", "2021-01-01"]
names = "B W W-WED ME MS BME BMS SME SMS-10 QE QS-FEB BQE HYE YE-JUN YS BYS WOM-2FRI LWOM-MON RE-N-DEC-SAT REQ-L-JAN-SUN-2 bh"
kinds = [to_offset(name) for name in names.split()] + [
    o.Easter(),
    o.BusinessHour(start=["22:00", "08:00"], end=["02:00", "12:00"]),
]
kinds += [kind(holidays=holidays) for kind in (o.CDay, o.CBMonthEnd, o.CBMonthBegin, o.CustomBusinessHour)]
kinds += [DateOffset(months=1, days=2), DateOffset(day=31, weekday=4), DateOffset(hours=5)]
warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
for kind in kinds:
    stepped = [digest(start + kind * n for start in starts) for n in (-7, -1, 1, 9)]
    rolled = digest((kind.is_on_offset(start), kind.rollback(start), kind.rollforward(start)) for start in starts)
    print(kind, kind.freqstr, stepped, rolled, digest(starts - kind), pickle.loads(pickle.dumps(kind)) == kind)

frequencies = "Y Y-JUN Q Q-JAN M W W-WED D h s us".split()
for frequency in frequencies:
    periods = starts.to_period(frequency)
    converted = digest(digest(periods.asfreq(other, how).asi8) for other in frequencies for how in "SE")
    fields = digest(getattr(periods, name).tolist() for name in "year qyear quarter month day week hour".split())
    print(periods[0], converted, fields, digest(periods.astype(str)), digest(periods.start_time), periods[0].end_time)

for source in """
[to_offset(name) for name in "1.5D 2.0D 1D1h 1h60min -2h30min 0.25s Min 0D0h 1D24h".split()], to_offset(timedelta(2))
to_offset("M")
to_offset("2H")
to_offset("foo")
to_offset("d")
o.Day() + o.Hour(), o.Hour() + o.Minute(), o.Hour() / 2, o.Hour() * 1.5, o.BDay() + o.Hour(), o.MonthEnd() - o.MonthEnd(3)
o.Hour() == o.Minute(60), hash(o.Hour()) == hash(o.Minute(60)), o.Day() == o.Hour(24), o.Day() == "D", o.Hour() < o.Hour(2)
isinstance(o.Day(), DateOffset)
pd.date_range("2020-01-01", periods=3, freq="BQS"), pd.bdate_range("2020-01-03", periods=3), pd.infer_freq(pd.date_range("2020", periods=5, freq="BME"))
Period("2020Q3"), Period("Jan 2020"), Period("2017-01-23/2017-01-29"), Period(year=2020, quarter=2, freq="Q-MAR"), Period("2020-01-01 10:00")
Period("2020-03") + 2, Period("2020-03") - Period("2019-01"), Period("2020-03-01") + timedelta(2), Period("2020-03", "2M").end_time
Period("2020Q1", "Q-JUN").strftime("%F q%q %f %Y %b")
Period("2020-03") + o.Day()
Period("2020-03") < Period("2020")
Period("2020", "MS")
""".strip().splitlines():
    show(source)

"""Datetimes and timedeltas: units, text, ranges and business days."""

import datetime
import pickle
import warnings
from random import Random
from zlib import crc32

import numpy as np
from numpy import array, datetime64, dtype, strings, timedelta64
from numpy.dtypes import StringDType


CASES = [
    lambda: timedelta64(2**62, "s") * 4.0,
    lambda: timedelta64(7, "s") // True,
    lambda: np.ones(2, "M8"),
    lambda: array([timedelta64(2**62, "s")], "m8[ns]"),
    lambda: (
        [
            array([1], c).astype("S").itemsize
            for c in ["M8[" + u + "]" for u in "Y M W D h m s ms us ns as".split()] + ["m8[s]"]
        ]
    ),
    lambda: array(["NaT"], "M8").astype("U"),
    lambda: array([1], "M8[D]").astype("U3"),
    lambda: array([1], "M8[D]").astype("M8"),
    lambda: array([1], "m8[D]").astype("M8"),
    lambda: array([1], "m8[D]").astype("M8[s]"),
    lambda: array([1], "m8[Y]").astype("m8[D]"),
    lambda: array([1], "m8[M]").astype("m8[s]"),
    lambda: array([1000], "m8[D]").astype("m8[Y]"),
    lambda: array(["NaT"], "M8[D]").astype("f"),
    lambda: array([1], "M8[D]").astype("M8[as]"),
    lambda: array([2**62], "M8[D]").astype("M8[s]"),
    lambda: array([2**62], "m8[D]").astype("m8[s]"),
    lambda: array([1000], "M8[Y]").astype("M8[ns]"),
    lambda: datetime64("3000-01-01", "ns"),
    lambda: datetime64(datetime64("3000-01-01"), "ns"),
    lambda: array([1]).view("M8"),
    lambda: array([1]).view("M8").astype("M8[s]"),
    lambda: array([1]).view("M8").tolist(),
    lambda: datetime64(1),
    lambda: datetime64(1.5, "s"),
    lambda: datetime64(1.5),
    lambda: datetime64("NaT"),
    lambda: datetime64(""),
    lambda: timedelta64(1),
    lambda: timedelta64(1.5, "s"),
    lambda: timedelta64("x"),
    lambda: timedelta64("1.5", "s"),
    lambda: timedelta64(" 12", "s"),
    lambda: timedelta64(True, "s"),
    lambda: timedelta64(timedelta64(1, "Y"), "D"),
    lambda: timedelta64(array(1, "m8[Y]"), "D"),
    lambda: timedelta64(datetime.timedelta(1), "Y"),
    lambda: timedelta64(datetime.timedelta(999999999)),
    lambda: timedelta64(datetime.timedelta(999999999), "D"),
    lambda: timedelta64(datetime.timedelta(1), "fs"),
    lambda: datetime64(timedelta64(1, "s")),
    lambda: timedelta64(datetime64(1, "s")),
    lambda: array([1.5], "m8[s]"),
    lambda: array([np.nan], "M8[s]"),
    lambda: array([None], "M8"),
    lambda: array([None, "2020"], "M8"),
    lambda: array([1], "m8"),
    lambda: array(["1"], "m8"),
    lambda: array([1, 2], "O").astype("M8"),
    lambda: array([np.int8(1)], "M8[s]"),
    lambda: datetime64(np.int8(1), "s"),
    lambda: datetime64(np.float64(1), "s"),
    lambda: datetime64(array(1), "s"),
    lambda: timedelta64(array(1), "s"),
    lambda: timedelta64(np.True_, "s"),
    lambda: datetime64("2020-1"),
    lambda: datetime64("2020-13"),
    lambda: datetime64("2020-01-32"),
    lambda: datetime64("2020-01-01T25"),
    lambda: datetime64("2020-01-01T01:61"),
    lambda: datetime64("2020-01-01T01:01:61"),
    lambda: datetime64("2020-01-01T01+25"),
    lambda: datetime64("2020-01-01T01+01:61"),
    lambda: datetime64("2020-01-01T01 x"),
    lambda: datetime64("2020-01-01T01 "),
    lambda: datetime64("2020-01-01 "),
    lambda: datetime64(" 2020"),
    lambda: datetime64("20200101"),
    lambda: datetime64("-"),
    lambda: datetime64("-01-01"),
    lambda: datetime64("-a"),
    lambda: datetime64("a"),
    lambda: datetime64(" "),
    lambda: datetime64("2020/01/01"),
    lambda: datetime64("2020-01-01T"),
    lambda: datetime64("2020-01-01T1"),
    lambda: datetime64("2020-01-01T01:01:01."),
    lambda: datetime64("2020-01-01T0101"),
    lambda: datetime64("2020-01-01Z"),
    lambda: datetime64("2020-01-01T01:01.5"),
    lambda: datetime64("x" * 200),
    lambda: datetime64("2020", "generic"),
    lambda: datetime64("2020-01-01T01+0"),
    lambda: datetime64("2020-01-01T01+01:"),
    lambda: datetime64("2020-01-01T01+01 "),
    lambda: datetime64("-0002-01-01"),
    lambda: datetime64("2020-01-01T01+01:30"),
    lambda: np.datetime_data("f"),
    lambda: np.datetime_data("M8"),
    lambda: np.datetime_as_string(1),
    lambda: np.datetime_as_string("2020"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), timezone="x"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), unit="D"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), unit="D", casting="safe"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), unit="x"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), unit="auto"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), unit="D", timezone="local"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), timezone="local"),
    lambda: np.datetime_as_string(array([1], "M8[s]"), timezone="UTC"),
    lambda: np.datetime_as_string(array([1], "M8[D]"), timezone="UTC"),
    lambda: np.datetime_as_string(array([1], "M8[h]"), timezone=datetime.UTC),
    lambda: np.datetime_as_string(array([1], "M8[s]"), unit="generic"),
    lambda: np.datetime_as_string(datetime64(1, "s")),
    lambda: np.busday_offset("2011-06-04", 0),
    lambda: np.busday_offset("NaT", 0),
    lambda: np.busday_offset("2011-06-04", 0, "x"),
    lambda: np.busday_offset("2011-06-04", 0, 1),
    lambda: np.busday_offset("2011-06-03", 1.5),
    lambda: np.busday_offset("2011-06-03", array([1.5])),
    lambda: np.busday_count("NaT", "2011"),
    lambda: np.is_busday(datetime64(1, "s")),
    lambda: np.is_busday(array([1], "M8[s]")),
    lambda: np.is_busday(datetime.datetime(2020, 1, 1)),
    lambda: np.is_busday(array(["2020-01-01"])),
    lambda: np.is_busday("2020", ""),
    lambda: np.is_busday("2020", "x"),
    lambda: np.is_busday("2020", [1]),
    lambda: np.is_busday("2020", [2] * 7),
    lambda: np.is_busday("2020", 1),
    lambda: np.is_busday("2020", holidays="2020"),
    lambda: np.is_busday("2020", holidays=array([1], "M8[s]")),
    lambda: np.is_busday("2020", holidays=[]),
    lambda: np.is_busday("2020", holidays=[], busdaycal=np.busdaycalendar()),
    lambda: np.is_busday("2020", out=1),
    lambda: np.busdaycalendar(""),
    lambda: np.busdaycalendar,
    lambda: np.is_busday(1),
    lambda: np.busday_count("2020-01-01T01", "2021"),
    lambda: np.arange(datetime64(1, "D")),
    lambda: np.arange(datetime64(1, "D"), datetime64(3, "D"), 0),
    lambda: np.arange(datetime64(1, "D"), datetime64("NaT", "D")),
    lambda: np.arange(datetime64(1, "D"), datetime64(3, "D"), datetime64(1, "D")),
    lambda: np.arange(datetime64(1, "D"), 2),
    lambda: np.arange(datetime64(1, "D"), datetime64(2, "D"), datetime.timedelta(hours=12)),
    lambda: np.arange(datetime.date(2020, 1, 1), datetime.date(2020, 1, 3)),
    lambda: np.arange(1, 3, dtype="M8[D]"),
    lambda: np.arange(1, 3, dtype="m8"),
    lambda: np.arange("2020", "2021", timedelta64(6, "M"), dtype="M8[D]"),
    lambda: np.arange(datetime64("2020-01-01"), datetime64("2021-01-01"), timedelta64(6, "M")),
]

for number, case in enumerate(CASES):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            outcome = repr(case())
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
    print(number, outcome, *sorted({f"[{entry.category.__name__}: {str(entry.message)[:45]}]" for entry in caught}))

random = Random(2)
UNITS = ["Y", "M", "W", "3D", "h", "m", "s", "25ms", "us"]
counts = [random.randrange(-5000, 5000) for _ in range(20)] + ["NaT"]
for kind in "Mm":
    for unit in UNITS:
        times = array(counts, f"{kind}8[{unit}]")
        print(
            times[-3:].astype("U"),
            times[-3:].tolist(),
            *(crc32(times.astype(f"{kind}8[{to}]").tobytes()) for to in UNITS),
        )

days = array([random.randrange(19000, 19100) for _ in range(40)], "M8[D]")
for mask in ["1111100", "Sat", "0110111"]:
    calendar = np.busdaycalendar(mask, days[:25])
    print(
        calendar.holidays.size,
        np.is_busday(days, busdaycal=calendar).sum(),
        np.busday_count(days, days[::-1], busdaycal=calendar),
    )
    for roll in ["nat", "forward", "backward", "modifiedfollowing", "modifiedpreceding"]:
        print(crc32(np.busday_offset(days, np.arange(-20, 20), roll, busdaycal=calendar).tobytes()))

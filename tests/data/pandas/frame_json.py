"""to_json, read_json and to_csv."""

import io
import warnings
from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
from pandas.io.json import ujson_dumps, ujson_loads

warnings.simplefilter("ignore", pd.errors.Pandas4Warning)
frame = pd.DataFrame(
    {
        "n": [1, 2],
        "x": [0.1 + 0.2, np.nan],
        "text": ["a/é😀\x7f", None],
        "when": pd.to_datetime(["2020-01-01 10:00:00.5", None]),
        "zoned": pd.date_range("2020", periods=2, tz="Asia/Tokyo"),
        "span": pd.to_timedelta(["1 days 00:00:01.5", "-1s"]),
        "kind": pd.Categorical(["u", "v"]),
        "maybe": pd.array([True, None]),
        7: [[1, {"k": None}], (Decimal("1.10"), date(2020, 1, 2), time(1, 2), timedelta(1), np.int8(3))],
    },
    index=[1.5, 2],
)
for orient in "columns", "index", "records", "split", "values":
    print(
        frame.to_json(orient=orient), frame.to_json(orient=orient, date_format="iso", date_unit="s", force_ascii=False)
    )
    print(frame.x.to_json(orient=orient), frame.set_index("when").n.to_json(orient=orient, date_format="iso"))
print(
    frame[["n", 7]].to_json(indent=2),
    frame.iloc[:0, :1].to_json(indent=1),
    frame[["n", "text"]].to_json(orient="records", lines=True),
)
print(frame.to_csv(), frame.set_index(["n", "kind"])[["x"]].to_csv(sep=";"), frame[["text"]].to_csv(index=False))

numbers = (np.random.RandomState(4).standard_normal(24) * 10.0 ** np.arange(-24, 24, 2)).tolist() + [
    0.5,
    0.25,
    -1e-12,
    1e16,
]
for decimals in 0, 1, 10, 15:
    text = ujson_dumps(numbers, double_precision=decimals)
    print(text, ujson_loads(text), ujson_loads(text, precise_float=True))
for text in [
    '{"a":[1,-2,18446744073709551615,NaN,"\\u00e9\\n"],}',
    "[1,]",
    "[1 2]",
    '{"a" 1}',
    "tru",
    "1 x",
    '"a',
    "[" * 2000,
]:
    try:
        print(ujson_loads(text))
    except ValueError as error:
        print(error)
back = pd.read_json(io.StringIO(frame[["n", "x", "when"]].rename(columns={"when": "date"}).to_json(date_format="iso")))
print(back, back.dtypes, sep="\n")

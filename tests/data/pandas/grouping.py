"""Each group-by operation on each kind of column, to the last digit."""

import random
import warnings

import numpy as np
import pandas as pd

warnings.simplefilter("ignore")
draw = random.Random(4)
rows = 19
keys = pd.Series([draw.choice(["a", "b", "b", "c", None]) for _ in range(rows)])
reals = pd.Series([None if draw.random() < 0.2 else draw.uniform(-9, 9) for _ in range(rows)])
whole = pd.Series([draw.randrange(6) for _ in range(rows)])
columns = {
    "float64": reals,
    "float32": reals.astype("f4"),
    "complex": reals * (1 + 2j),
    "int8": whole.astype("i1"),
    "uint64": whole.astype("u8"),
    "bool": whole > 2,
    "Int64": whole.astype("Int64").where(reals.notna()),
    "boolean": (whole > 4).astype("boolean").where(reals.notna()),
    "timedelta": pd.to_timedelta(whole, unit="s").where(reals.notna()),
    "datetime": pd.to_datetime(whole, unit="s").where(reals.notna()),
    "str": whole.astype("str").where(reals.notna()),
    "object": whole.astype(object).where(reals.notna(), None),
}
skipping = "sum prod mean median var std sem skew kurt min max first last idxmin any all cumsum cumprod cummin cummax"
operations = [(name, {"skipna": skipna}) for name in skipping.split() for skipna in (True, False)]
operations += [(name, {"min_count": 4}) for name in ("sum", "min", "last")]
operations += [("quantile", {"q": 0.3, "interpolation": how}) for how in ("linear", "nearest", "midpoint")]
operations += [("rank", {"method": "dense", "pct": True}), ("rank", {"ascending": False, "na_option": "top"})]
operations += [("shift", {"periods": -2}), ("shift", {}), ("ffill", {"limit": 1}), ("bfill", {}), ("count", {})]
operations += [("ohlc", {}), ("nunique", {}), ("diff", {})]

for label, values in columns.items():
    # With rows in no group, pandas takes NaT for a number.
    groups = values.groupby(keys, dropna=values.dtype.kind not in "mM")
    for name, options in operations:
        if label == "complex" and name in ("first", "last"):
            continue
        try:
            result = getattr(groups, name)(**options)
            shown = np.ravel(result.dtypes)[0], *map(str, result.to_numpy(object).ravel())
        except Exception as error:
            shown = (type(error).__name__,)
        print(label, name, *options.values(), "->", *shown)

frame = pd.DataFrame({"k": keys, "j": whole % 2, "x": reals, "y": reals**2, "n": whole})
print(frame.groupby(["k", "j"], dropna=False).agg(["sum", "max"]))
print(frame.groupby("j").agg(total=("x", "sum"), spread=("n", lambda n: n.max() - n.min())))
print(frame.groupby("j")[["x", "y"]].transform("mean").head(3))
print(frame.groupby("k").apply(lambda part: part.nlargest(1, "x")))
print(frame.groupby("j").x.describe(), frame.groupby("k").indices, sep="\n")
print(pd.Series([1, np.inf, 3, 1e308, 1e308]).groupby([0, 0, 0, 1, 1]).agg(["sum", "mean"]))
try:
    pd.Series([pd.Timedelta.max] * 2).groupby([0, 0]).sum()
except pd.errors.OutOfBoundsTimedelta as error:
    print(error)

"""Rolling, expanding and exponential windows give pandas's numbers to the last digit."""

import zlib

import numpy as np
import pandas as pd

rng = np.random.default_rng(4)
times = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 3, 300).cumsum(), "s")
x, y = pd.Series(rng.normal(0.5, 3, 300).round(1), times), pd.Series(rng.normal(size=300).cumsum(), times)
x[rng.random(300) < 0.1] = np.nan
x.iloc[40:52] = 1.1
x.iloc[90:99] = np.nan


def digest(series):
    return f"{zlib.crc32((series.fillna(-99) + 0.0).to_numpy().tobytes()):08x}"


windows = {
    "7": lambda s: s.rolling(7, min_periods=0),
    "centred": lambda s: s.rolling(20, min_periods=5, center=True),
    "stepped": lambda s: s.rolling(6, min_periods=2, step=4),
    "expanding": lambda s: s.expanding(),
    "9s": lambda s: s.rolling("9s"),
    "9s left": lambda s: s.rolling("9s", closed="left"),
    "8s centred": lambda s: s.rolling("8s", closed="neither", center=True),
    "descending": lambda s: s[::-1].rolling("8s", closed="both"),
}
for name, window in windows.items():
    over = window(x)
    print(name, *(digest(getattr(over, it)()) for it in "count sum mean min max median first last nunique".split()))
    print(name, digest(over.var()), digest(window(y).std(ddof=0)), digest(over.apply(np.nansum, raw=True).round(9)))
    print(name, digest(over.skew().round(7)), digest(over.kurt().round(7)))
    print(name, *(digest(over.quantile(0.3, how)) for how in ("linear", "lower", "higher", "nearest", "midpoint")))
    print(name, digest(over.rank()), digest(over.rank("min", False)), digest(over.rank("max", pct=True)))
    if name not in ("stepped", "descending"):
        print(name, digest(over.cov(y).round(9)), digest(over.corr(y).round(9)))

for adjust in True, False:
    for ignore_na in True, False:
        for com in 1, 4.5:
            over = x.ewm(com, min_periods=2, adjust=adjust, ignore_na=ignore_na)
            print(*map(digest, [over.mean(), over.var(), over.std(bias=True), over.cov(y), over.corr(y)]))
    print(digest(x.ewm(halflife="3s", times=times, adjust=adjust).mean().round(9)), digest(x.ewm(span=5).sum()))

long = pd.Series(rng.integers(0, 3000, 12000))
print(digest(long.rolling(5000).median()), digest(long.rolling(5000).nunique()), digest(long.expanding().rank()))
print(
    pd.Series([1e15, 1, 2, 3, 4]).rolling(3).var().tolist()[3:], y.rolling(3).apply(lambda s: s.index[0].second).sum()
)

for kind in "integer", "block":
    a, b = (pd.arrays.SparseArray(it, fill_value=0, kind=kind) for it in ([0, 4, 0, 0, -7, 2], [3, 2, 0, 0, 0, 5]))
    print(*(it.tolist() for it in (a + b, a * b, a / b, a // b, a > b, a & b, a[[4, 0]])), (a - b).sp_index)

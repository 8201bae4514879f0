"""Joins, reshaping, filling, ranking and correlation."""

import random

import numpy as np
import pandas as pd

draw = random.Random(5)


def show(source):
    """Prints what each line gives or raises."""
    for line in source.strip().splitlines():
        try:
            result = eval(line)
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(">>>", line, result, sep="\n")


def keys(dtype, count):
    numbers = pd.Series([draw.randrange(7) for _ in range(count)])
    return numbers if dtype == "int64" else numbers.astype(dtype).where(numbers != 3)


for dtype in "int64", "float64", "str", "Int16", "M8[s]":
    left, right = (pd.DataFrame({"k": keys(dtype, 6), name: range(6)}) for name in "xy")
    for how in "inner", "left", "right", "outer", "left_anti":
        for other, sort in (right, False), (right, True), (right.drop_duplicates("k"), False):
            merged = left.merge(other, how, "k", sort=sort)
            print(dtype, how, sort, merged.x.tolist(), merged.y.tolist())

trades = pd.DataFrame({"t": sorted(draw.randrange(20) for _ in range(9)), "by": draw.choices("ab", k=9)})
quotes = pd.DataFrame(
    {"t": sorted(draw.randrange(20) for _ in range(9)), "by": draw.choices("abc", k=9), "q": range(9)}
)
for direction in "backward", "forward", "nearest":
    for options in {}, {"by": "by"}, {"tolerance": 1}, {"allow_exact_matches": False}:
        print(direction, pd.merge_asof(trades, quotes, on="t", direction=direction, **options).q.tolist())

gaps = pd.Series([None, 3, None, None, 1, 3, None, 2, None])
for dtype in "float64", "float32", "object", "Int64", "m8[s]", "str":
    values = gaps.astype(dtype)
    print(dtype, values.ffill(limit=1).tolist(), values.bfill().tolist(), values.fillna(values[1], limit=2).tolist())
    print("", values.reindex([8, 20, 1]).tolist(), values.to_frame().assign(b=values).ffill(limit=1).b.tolist())
    for method in "average", "min", "max", "first", "dense":
        print(
            "",
            values.rank(method=method).tolist(),
            values.rank(method=method, ascending=False, na_option="bottom", pct=True).tolist(),
        )

table = pd.DataFrame([[draw.choice([None, 1, 2, draw.random(), draw.random()]) for _ in range(3)] for _ in range(30)])
long = pd.DataFrame({"a": list("xxyyz"), "b": list("pqpqp"), "n": range(5), "s": list("abcde"), "f": [True] * 5})
show("""
[table.corr(method).to_numpy().tolist() for method in ("pearson", "spearman", "kendall")]
table.cov().to_numpy().tolist(), table.corr(min_periods=22).isna().sum().tolist()
table.skew().tolist(), table.kurt().tolist(), round(table[0].skew(), 12), table[0].kurt(skipna=False)
round((pd.Series([1, 2, 4, 7, 3.0]) + 1e10).skew(), 12)
table.head(4).rank(axis=1)
table.head(4).diff(-1), long.n.astype("i1").diff(2).tolist(), table.head(2).diff(axis=1)
table[0].nlargest(3).index, table[0].nsmallest(2, keep="all").index
table.ffill(limit=0)
long.set_index(["a", "b"]).unstack()
long.set_index(["a", "b"]).n.unstack(0, fill_value=0)
long.pivot_table("n", "a", "b", "sum", margins=True)
pd.crosstab(long.a, long.b)
long.melt("a", ["n", "s"]).tail(3)
long.set_index("s")[["n"]].stack()
long.reindex([4, 9], columns=["f", "n", "new"])
long[["n"]].reindex(index=[1, 7], columns=["n", "m"])
pd.concat([long[:2], long[["n", "a"]][3:], table[:1]])
pd.concat([long.n, long.s[2:]], axis=1)
pd.merge_ordered(long[["n", "s"]][::2], long[["n", "a"]][1::2], fill_method="ffill")
long.merge(long, on=["a", "b"]).shape, long.join(long.groupby("a").n.sum().rename("total"), on="a").total.tolist()
long.sort_values(["b", "n"], ascending=[True, False]).index
pd.get_dummies(long.a).sum().tolist(), pd.cut(long.n, 2).value_counts().tolist()
pd.Series(range(5), pd.date_range("2020", periods=5, freq="11h")).resample("D").sum()
pd.testing.assert_frame_equal(table, table + 1e-9)
pd.testing.assert_series_equal(long.n * 1.0, long.n * 1.5)
pd.testing.assert_index_equal(pd.Index(["a", "b"]), pd.Index(["a", "c"]))
long.describe(include="all")
long.info()
""")

"""Finding, counting and aligning labels, for each kind of index."""

import pickle
import random

import numpy as np
import pandas as pd

draw = random.Random(3)


def show(source):
    """Prints what each line gives or raises."""
    for line in source.strip().splitlines():
        try:
            result = eval(line)
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(">>>", line, result, sep="\n")


def outcome(action, *args, **options):
    try:
        result = action(*args, **options)
    except Exception as error:
        return type(error).__name__
    parts = result if isinstance(result, tuple) else (result,)
    return [part.tolist() if hasattr(part, "tolist") else part for part in parts]


def column(dtype, count):
    numbers = pd.Series([draw.randrange(9) for _ in range(count)])
    if dtype in ("int8", "int64", "uint64", "bool"):
        return numbers.astype(dtype)
    if dtype == "tuples":
        return numbers.map(lambda number: (number // 2, np.nan if number == 4 else 1))
    if dtype == "wide":
        return numbers * 10**15 - 4
    return numbers.astype(dtype).where(numbers != 4)


for (
    dtype
) in "int8 int64 wide uint64 bool float32 float64 complex128 str object tuples Int32 M8[s] m8[ms] category".split():
    values, others = column(dtype, 12), pd.Index(column(dtype, 5))
    print(dtype, outcome(values.unique), outcome(values.factorize), outcome(values.factorize, use_na_sentinel=False))
    print(
        "", [outcome(values.duplicated, keep=keep) for keep in ("first", "last", False)], outcome(values.isin, others)
    )
    print("", outcome(values.value_counts, dropna=False), outcome(values.mode), outcome(values.mode, dropna=False))
    plain = pd.Index(values, tupleize_cols=False)
    for index in plain, plain.unique(), plain[plain.notna()].sort_values():
        print("", index.is_unique, index.is_monotonic_increasing, index.is_monotonic_decreasing)
        print("", [outcome(index.get_loc, label) for label in (*others[:3], True, 1.0, "1", None, pd.NA)])
        print("", outcome(index.get_indexer, others), outcome(index.get_indexer_non_unique, others))
    left, right = index.unique(), others[others.notna()].sort_values()
    for how in "left", "inner", "outer":
        print("", outcome(left.join, right, how=how, return_indexers=True))
    print("", [outcome(left.get_indexer, right, method, 1) for method in ("pad", "backfill")])

levels = pd.MultiIndex.from_arrays([["a", "a", "b", None], [1, 2, 1, 1]], names=["key", "n"])
wide = pd.MultiIndex.from_arrays([range(300)] * 9)
frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": list("pqrs"), "z": [0.5, None, 2, 3]}, index=levels)
days = pd.Series(range(4), pd.date_range("2020-01-01", periods=4))
show("""
levels.get_loc(("a", 2)), levels.get_loc((np.nan, 1)), levels.get_loc("a"), ("b", 2) in levels
levels.get_indexer(pd.MultiIndex.from_tuples([("b", 1), ("c", 1), (None, 1)]))
wide.get_loc((7,) * 9), wide.get_indexer(wide[::100]), wide.is_unique
frame.loc["a"]
frame.loc[("b", 1), "y"]
frame.iloc[::-2, 1:]
frame.reset_index().set_index("y").loc[["s", "p"]]
frame["w"]
frame[["z", "x"]].T
days["2020-01-03"], days[pd.Timestamp("2020-01-02").as_unit("ns")], days.to_period()["2020-01-04"]
days[pd.Timestamp("2020-01-02 00:00:00.000000001")]
pd.Index([1, 2]).get_loc([1])
pd.Index(pd.cut([1, 5], 2)).get_loc(5)
pd.Index(range(5)).append(pd.Index([9])).to_frame().loc[9].memory_usage()
pickle.loads(pickle.dumps(frame.assign(c=pd.Categorical(list("abab")))))
""")

view = frame[:]
view.iloc[0, 0] = 100
frame.insert(1, "new", 7)
del frame["y"]
print(frame, view, sep="\n")

many = np.arange(150_000) * 1_000_003 % (2**40 - 87) * 7919
codes, uniques = pd.factorize(np.concatenate([many, many[::-3]]))
print(len(uniques), codes[-3:], (uniques == many).all(), pd.Index(many).get_indexer([many[77], 5]))

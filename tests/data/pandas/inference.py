"""The dtype that pandas gives to each mixture of objects."""

import datetime
import decimal
import fractions

import numpy as np
import pandas as pd
from pandas._libs import lib
from pandas.api import types


def show(source):
    """Prints what each line gives or raises."""
    for line in source.strip().splitlines():
        try:
            result = eval(line)
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
        print(">>>", line, result, sep="\n")


def objects(*items):
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array


nan = np.nan
samples = [
    None,
    nan,
    pd.NA,
    pd.NaT,
    1,
    2**63,
    -1,
    1.5,
    True,
    1j,
    "a",
    b"a",
    np.int8(1),
    np.uint8(1),
    np.float32(1),
    [1],
]
samples += [datetime.datetime(2020, 1, 1), pd.Timestamp("2020", tz="UTC"), datetime.date(2020, 1, 1), datetime.time(1)]
samples += [datetime.timedelta(1), np.datetime64("2020-01-01"), np.timedelta64(1, "s")]
samples += [decimal.Decimal(1), pd.Period("2020"), pd.Interval(0, 1)]
for first in samples:
    pairs = [objects(first, second) for second in samples]
    print(repr(first), pd.isna(first), types.is_scalar(first), types.is_list_like(first), types.is_integer(first))
    for skipna in True, False:
        print("", *[types.infer_dtype(pair, skipna=skipna)[-7:] for pair in pairs])
    for nullable in False, True:
        options = {"convert_non_numeric": True, "convert_to_nullable_dtype": nullable}
        print("", *[str(lib.maybe_convert_objects(pair, **options).dtype)[-7:] for pair in pairs])

for text in [
    "1",
    " 1 ",
    "1.0",
    "1e3",
    "-Infinity",
    "nan",
    "0x1",
    "1_0",
    "",
    "+1",
    "1e400",
    ".5",
    "1e",
    str(2**64),
    str(2**63),
]:
    print(repr(text), [repr(pd.to_numeric(objects(text, other), errors="coerce")) for other in ("2", "-2", None)])

show("""
[types.is_scalar(x) for x in (fractions.Fraction(1), bytearray(), np.array(1), object(), pd.offsets.Day(), int)]
[types.is_list_like(x) for x in (list, list[int], bytearray(), np.array(1), iter([]), pd.Series, {1}, range(2))]
[types.is_list_like(x, allow_sets=False) for x in ({1}, {1: 2}.keys(), [1])]
[types.infer_dtype(x) for x in (pd.Series([1]), pd.array([1]), pd.Categorical([1]), pd.Index(["a"]), (1, 2.5), [])]
[types.infer_dtype(x) for x in (pd.MultiIndex.from_tuples([(1, 2)]), pd.period_range("2020", periods=1), pd.array([True]))]
pd.to_numeric(pd.Series(["1", "x"]))
pd.to_numeric(objects("1", [1]))
pd.to_numeric(objects(str(2**64), 1))
pd.to_numeric(pd.Series(["1", None, "3"], dtype="string"))
pd.to_numeric(objects(True, None), dtype_backend="numpy_nullable")
pd.to_numeric(objects(1, 2j, decimal.Decimal("1.5")))
pd.Series([1, None, b"a", 1.5, np.float32(0.1), pd.NaT, [1]]).astype("str")
pd.Series([0.1, nan], dtype="f4").astype("string")
pd.Series(pd.to_datetime(["2020-01-02", None])).astype("str")
pd.Series([1, None], dtype="Int8").astype("str")
pd.Series([1, 2]).map(np.array)
pd.Series(["a", None]).map(str.upper, na_action="ignore")
pd.Series(["a", None]).map({"a": 1})
pd.Series([1.5, 2]).apply(lambda x: (x, type(x)))
pd.Series(["ab", None, "c"]).str.len()
pd.Series(["ab", None, "c"], dtype=object).str.contains("a")
pd.Series(["ab", None, "c"], dtype="string").str.upper()
pd.DataFrame([{"a": 1, "b": "x"}, {"b": "y", "c": 2.5}])
pd.DataFrame([(1, "a"), (2, None)]).dtypes
pd.DataFrame.from_records([(decimal.Decimal(1),)], coerce_float=True).dtypes
pd.Series([1, "a", None, pd.NA]) == 1
pd.Series([1, "a"]) < 1
pd.Series(["a", None, "c"]) >= pd.Series(["b", "b", "b"])
pd.Series([True, None, False]) & pd.Series([True, True, True])
pd.Series([[1, 2], [], 3, "ab", (4,)]).explode()
pd.util.hash_pandas_object(pd.DataFrame({"a": ["x", None, "é"], "b": [1, 2, 3]}))
[pd.NA + 1, pd.NA**0, 1**pd.NA, pd.NA & False, pd.NA | True, divmod(pd.NA, 2), np.log(pd.NA), f"{pd.NA:>6}", pd.NA == "a"]
pd.NA + np.arange(2)
bool(pd.NA)
""")

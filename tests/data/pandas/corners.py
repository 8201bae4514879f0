"""Ordinary calls that reach rarely used branches of the natives."""

import io
import warnings
from datetime import datetime

import numpy as np
import pandas as pd
from pandas._libs import parsers

warnings.simplefilter("error")
square = pd.DataFrame(np.arange(9).reshape(3, 3), list("abc"), list("xyz"))
lists = pd.Series([[1], [1], {}, [2]])
gaps = pd.DataFrame({"a": [1, np.nan, np.nan, 2], "b": [3, np.nan, 4, 4]})
pairs = [pd.MultiIndex.from_arrays([pd.Series(it, dtype="UInt8")] * 2) for it in ([1, None, 2], [2, None, None])]


def after_changing_a_conversion(name):
    original = pd.DataFrame({"a": ["x", "y"]}, dtype=object)
    converted = getattr(original, name)()
    converted.iloc[0, 0] = "changed"
    return original


def named_index():
    labels = pd.Index(["a"])
    frame = pd.DataFrame([[1]], index=labels, columns=labels)
    frame.index.name = "rows"
    return frame.columns.name


def ordered_in_chunks():
    parsers.DEFAULT_BUFFER_HEURISTIC = 8
    text = "a\n" + "\n".join(map(str, range(30, 0, -1)))
    return pd.read_csv(io.StringIO(text), dtype=pd.CategoricalDtype(ordered=True)).a


class Marked(np.ndarray):
    pass


unmasked = pd.Series(pd.arrays.FloatingArray(np.array([1, np.nan, 3, 9]), np.zeros(4, bool)))
for source in """
square.reindex(index=["b", "a"], columns=["z", "x"])
lists.value_counts(), lists.duplicated().tolist(), lists.isin([[2]]).tolist(), lists.mode().tolist()
lists.unique()
after_changing_a_conversion("infer_objects"), after_changing_a_conversion("convert_dtypes")
named_index()
square == pd.Timestamp("2020"), np.arange(2) != pd.Timedelta(1)
pd.Series([10**16, 10**16 + 1]).diff().tolist(), pd.Series([-100, 100], dtype="i1").diff().tolist()
pd.crosstab(gaps.a, gaps.b, margins=True, dropna=False)
pairs[0].union(pairs[1])
pairs[0].append(pd.MultiIndex.from_tuples([(1, 2, 3)]))
pd.Series(1, index=[pd.Series(["a", "b"]), pd.Series([1, 2])])
pd.Series([1, 2]) & datetime(2020, 1, 1)
pd.PeriodIndex(["2001-01", None], freq="2M").asfreq("D")
pd.DataFrame({"on": [pd.NaT], "n": [1]}).groupby(pd.Grouper(freq="ME", key="on")).sum()
pd.DatetimeIndex([pd.Timestamp.max], tz="UTC").tz_convert("Europe/Berlin").hour
pd.DatetimeIndex(["2020", None]).is_normalized
pd.date_range("2020", periods=2, freq="C").is_month_start
pd.date_range("2020", periods=2, freq="1B30min")
ordered_in_chunks()
pd.DatetimeIndex(np.array([2**60], "M8[s]")).year
pd.Timestamp("2020-01-01 19:00:00.000000005") + pd.offsets.BusinessHour(1)
unmasked.groupby([0] * 4).quantile(0.5).tolist(), unmasked.skew()
pd.Series(["a", "b"], dtype=object).str.repeat([2, None]).tolist()
bool(np.void(bytes(2))), np.array([bytes(2), b"a"], "V2").astype(bool), np.count_nonzero(np.zeros(2, "V0"))
type(np.apply_along_axis(lambda row: row.view(Marked), 0, np.eye(2))), np.repeat([1], np.array([2], "u8"))
""".strip().splitlines():
    try:
        print(source, eval(source), sep="\n")
    except (TypeError, ValueError) as error:
        print(source, type(error).__name__, error, sep="\n")

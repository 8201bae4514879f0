"""Sorting, ranking, filling and taking. One native serves all the dtypes for which pandas has a function each."""

from collections.abc import Callable
from math import sqrt
from typing import Any

import numpy as np
from pandas._libs import _algos, hashtable, missing
from pandas._libs._algos import (  # noqa: F401
    ensure_float64,
    ensure_int8,
    ensure_int16,
    ensure_int32,
    ensure_int64,
    ensure_object,
    ensure_platform_int,
    ensure_uint64,
    get_fill_indexer,
    groupsort_indexer,
    is_lexsorted,
    is_monotonic,
    nancorr,
    pad_2d_inplace,
    pad_inplace,
    rank_1d,
    scalar_fillna_2d_inplace,
    scalar_fillna_inplace,
    validate_limit,
)

tiebreakers = {"average": 0, "min": 1, "max": 2, "first": 3, "dense": 5}


def _take_both(
    values: np.ndarray, indexer: Any, out: np.ndarray, fill_value: object = np.nan, allow_fill: bool = True
) -> None:
    is_needed = allow_fill and (out.dtype.kind in "fO" or any((each == -1).any() for each in indexer))
    _algos.take_both(values, *indexer, out, *([fill_value] if is_needed else []))


_TAKES = {
    "take_1d_": _algos.take_across,
    "take_2d_axis0_": _algos.take_down,
    "take_2d_axis1_": _algos.take_across,
    "take_2d_multi_": _take_both,
}


def __getattr__(name: str) -> Callable[..., None]:
    for prefix, take in _TAKES.items():
        if name.startswith(prefix):
            globals()[name] = take
            return take
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class _Extreme:
    """Compares as beyond every value that is not missing, in the direction `_sign`."""

    _sign: int

    def _side(self, other: object) -> float:
        return np.nan if missing.checknull(other) else 0 if isinstance(other, type(self)) else self._sign

    def __eq__(self, other: object) -> bool:
        return self._side(other) == 0

    def __lt__(self, other: object) -> bool:
        return self._side(other) < 0

    def __le__(self, other: object) -> bool:
        return self._side(other) <= 0

    def __gt__(self, other: object) -> bool:
        return self._side(other) > 0

    def __ge__(self, other: object) -> bool:
        return self._side(other) >= 0


class Infinity(_Extreme):
    _sign = 1


class NegInfinity(_Extreme):
    _sign = -1


def _ordinals(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """For each object that is not masked, how many distinct ones are less."""
    present = ~mask.astype(bool, copy=False)
    try:
        items, codes = hashtable.PyObjectHashTable().unique(values[present], return_inverse=True)
    except TypeError:
        items, codes = values[present], slice(None)
    items = items.tolist()
    order = sorted(range(len(items)), key=items.__getitem__)
    ranks = np.zeros(len(items), np.int64)
    ranks[order[1:]] = np.cumsum([bool(items[a] != items[b]) for a, b in zip(order, order[1:])])  # noqa: RUF007
    result = np.zeros(len(values), np.int64)
    result[present] = ranks[codes]
    return result


def rank_2d(in_arr: np.ndarray, axis: int = 0, **options: Any) -> np.ndarray:
    ranks = np.empty(in_arr.shape, order="C" if axis else "F")
    for values, line in zip(in_arr, ranks) if axis else zip(in_arr.T, ranks.T):
        line[:] = rank_1d(values, **options)
    return ranks


def unique_deltas(arr: np.ndarray) -> np.ndarray:
    return np.sort(hashtable.Int64HashTable().unique(arr[1:] - arr[:-1]))


def kth_smallest(arr: np.ndarray, k: int) -> Any:
    arr.partition(k)
    return arr[k].item()


def pad(old: np.ndarray, new: np.ndarray, limit: int | None = None) -> np.ndarray:
    return _algos.nearest_before(old, new, True, limit)


def backfill(old: np.ndarray, new: np.ndarray, limit: int | None = None) -> np.ndarray:
    return _algos.nearest_before(old, new, False, limit)


def backfill_inplace(values: np.ndarray, mask: np.ndarray, limit: int | None = None) -> None:
    pad_inplace(values[..., ::-1], mask[..., ::-1], limit)


backfill_2d_inplace = backfill_inplace


def diff_2d(arr: np.ndarray, out: np.ndarray, periods: int, axis: int, datetimelike: bool = False) -> None:
    if axis:
        arr, out = arr.T, out.T
    count = max(len(arr) - abs(periods), 0)
    head, tail = slice(count), slice(len(arr) - count, None)
    later, earlier = (tail, head) if periods >= 0 else (head, tail)
    with np.errstate(all="ignore"):
        if datetimelike:
            np.subtract(arr[later].view("m8[ns]"), arr[earlier].view("m8[ns]"), out=out[later].view("m8[ns]"))
        else:
            # As in C, only narrow integers are widened first.
            np.subtract(arr[later], arr[earlier], out=out[later], dtype=out.dtype if arr.itemsize < 4 else None)


def _moments(values: np.ndarray, axis: int, skipna: bool, mask: np.ndarray | None, is_kurtosis: bool) -> np.ndarray:
    if axis == 0:
        values, mask = values.T, None if mask is None else mask.T
    return _algos.row_moments(values, mask, skipna, is_kurtosis)


def axis_skew(values: np.ndarray, axis: int, skipna: bool, mask: np.ndarray | None) -> np.ndarray:
    return _moments(values, axis, skipna, mask, False)


def axis_kurt(values: np.ndarray, axis: int, skipna: bool, mask: np.ndarray | None) -> np.ndarray:
    return _moments(values, axis, skipna, mask, True)


def _centred(values: np.ndarray) -> np.ndarray:
    """As one row, and near zero: pandas loses no digits to an offset here, as it does along an axis."""
    finite = np.isfinite(values)
    return (values - values[finite.argmax()] if finite.any() else values)[None]


def scalar_skew(values: np.ndarray, skipna: bool, mask: np.ndarray | None) -> float:
    return _moments(_centred(values), 1, skipna, mask, False).item()


def scalar_kurt(values: np.ndarray, skipna: bool, mask: np.ndarray | None) -> float:
    return _moments(_centred(values), 1, skipna, mask, True).item()


def _pairwise(
    mat: np.ndarray, minp: int, ties_method: str, measure: Callable[[np.ndarray, np.ndarray], float]
) -> np.ndarray:
    """`measure` of the ranks of each two columns, over the rows in which both are finite."""
    finite = np.isfinite(mat).T
    ranks = [rank_1d(column, ties_method=ties_method) for column in mat.T]
    result = np.full((len(ranks), len(ranks)), np.nan)
    for x in range(len(ranks)):
        for y in range(x + 1):
            both = finite[x] & finite[y]
            pair = [ranks[x], ranks[y]]
            if not both.all():
                pair = [rank_1d(each[both], ties_method=ties_method) for each in pair]
            if len(pair[0]) >= minp:
                result[x, y] = result[y, x] = measure(pair[0], pair[0] if x == y else pair[1])
    return result


def _spearman(xs: np.ndarray, ys: np.ndarray) -> float:
    middle = (len(xs) + 1) / 2
    xs, ys = xs - middle, ys - middle
    spread = sqrt((xs * xs).sum() * (ys * ys).sum())
    return (xs * ys).sum() / spread if spread else np.nan


def _tied_pairs(ranks: np.ndarray) -> int:
    counts = hashtable.value_count(ranks, False)[1]
    return int((counts * (counts - 1) // 2).sum())


def _kendall(xs: np.ndarray, ys: np.ndarray) -> float:
    if xs is ys:
        return 1.0
    pairs = len(xs) * (len(xs) - 1) // 2
    joint = xs.astype(np.int64) * (len(xs) + 1) + ys.astype(np.int64)
    discordant = _algos.count_inversions(np.sort(joint) % (len(xs) + 1))
    untied_x, untied_y = pairs - _tied_pairs(xs), pairs - _tied_pairs(ys)
    if not untied_x or not untied_y:
        return np.nan
    balance = untied_x + untied_y - pairs + _tied_pairs(joint) - 2 * discordant
    return min(1.0, max(-1.0, balance / sqrt(float(untied_x) * untied_y)))


def nancorr_spearman(mat: np.ndarray, minp: int = 1) -> np.ndarray:
    return _pairwise(mat, minp, "average", _spearman)


def nancorr_kendall(mat: np.ndarray, minp: int = 1) -> np.ndarray:
    return _pairwise(mat, minp, "dense", _kendall)

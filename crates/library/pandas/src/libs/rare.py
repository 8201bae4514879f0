"""The functions of `pandas._libs.lib` that numpy or a comprehension does as quickly as a native would."""

import sys
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Any

import numpy as np
from pandas._libs import lib, missing
from pandas._libs.missing import NA


def convert_nans_to_NA(arr: np.ndarray) -> np.ndarray:
    """Puts NA in the place of whatever is no string."""
    items = [each if isinstance(each, str) else NA for each in arr.flat]
    arr[...] = lib._object_array(items).reshape(arr.shape)
    return arr


def dicts_to_array(dicts: list[dict[Any, Any]], columns: list[Any]) -> np.ndarray:
    nan = np.nan
    items = [row[column] if column in row else nan for row in dicts for column in columns]  # noqa: SIM401
    return lib._object_array(items).reshape(len(dicts), len(columns))


def eq_NA_compat(arr: np.ndarray, key: object) -> np.ndarray:
    return np.array([each is not NA and bool(each == key) for each in arr], dtype=bool)


def fast_multiget(mapping: dict[Any, Any], keys: np.ndarray, default: object = np.nan) -> np.ndarray:
    return lib.maybe_convert_objects(lib._object_array([mapping.get(key, default) for key in keys]))


def fast_unique_multiple_list_gen(gen: Iterable[Iterable[Any]], sort: bool = True) -> list[Any]:
    uniques = list(dict.fromkeys(chain.from_iterable(gen)))
    try:
        return sorted(uniques) if sort else uniques
    except TypeError:
        return uniques


def fast_zip(ndarrays: list[np.ndarray]) -> np.ndarray:
    if len({len(each) for each in ndarrays}) > 1:
        raise ValueError("all arrays must be same length")
    return lib._object_array(list(zip(*[each.tolist() for each in ndarrays])))


def generate_bins_dt64(
    values: np.ndarray, binner: np.ndarray, closed: str = "left", hasnans: bool = False
) -> np.ndarray:
    """Where each bin ends among the sorted values, of which the NaTs come first."""
    total = len(values)
    if hasnans:
        values = values[values != np.iinfo(np.int64).min]
    if not len(values) or not len(binner):
        raise ValueError("Invalid length for values or for binner")
    if values[0] < binner[0]:
        raise ValueError("Values falls before first bin")
    if values[-1] > binner[-1]:
        raise ValueError("Values falls after last bin")
    bins = values.searchsorted(binner[1:], "right" if closed == "right" else "left")
    nats = total - len(values)
    return np.concatenate([[nats], bins + nats]) if nats else bins


def get_level_sorter(codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
    order = np.empty(len(codes), np.intp)
    for start, end in pairwise(starts.tolist()):
        order[start:end] = start + codes[start:end].argsort(kind="stable")
    return order


def is_all_arraylike(obj: list[object]) -> bool:
    return all(isinstance(each, (list, np.ndarray)) or hasattr(each, "_data") or hasattr(each, "_mgr") for each in obj)


def memory_usage_of_objects(arr: np.ndarray) -> int:
    return sum(map(sys.getsizeof, arr.tolist()))


def are_equivalent(left: Any, right: Any) -> bool:
    """Whether two items of object arrays count as equal, given that they are not both missing."""
    is_array = isinstance(left, np.ndarray), isinstance(right, np.ndarray)
    if all(is_array):
        if left.shape != right.shape:
            return False
        if left.dtype == right.dtype == object:
            return lib.array_equivalent_object(left, right)
        from pandas.core.dtypes.missing import array_equivalent

        return array_equivalent(left, right)
    if left is NA or right is NA or any(is_array) and (left if is_array[0] else right).ndim:
        return False
    try:
        return bool(left == right)
    except ValueError, TypeError:
        if not isinstance(left, type(right)) and not isinstance(right, type(left)):
            return False
        if missing.check_na_tuples_nonequal(left, right):
            return False
        raise

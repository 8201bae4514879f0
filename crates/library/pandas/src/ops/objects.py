"""Any operator on arrays of objects, and the reading of objects as bools."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from pandas._libs import lib

type Operator = Callable[[Any, Any], Any]


def _is_null(item: object) -> bool:
    return item is None or lib.is_float(item) and item != item


def maybe_convert_bool(
    arr: np.ndarray,
    true_values: Iterable[object] | None = None,
    false_values: Iterable[object] | None = None,
    convert_to_masked_nullable: bool = False,
) -> tuple[np.ndarray, np.ndarray | None]:
    trues = {"True", "TRUE", "true", *(() if true_values is None else true_values)}
    falses = {"False", "FALSE", "false", *(() if false_values is None else false_values)}
    truths = []
    for item in arr:
        if lib.is_bool(item):
            truths.append(bool(item))
        elif item in trues or item in falses:
            truths.append(item in trues)
        elif _is_null(item):
            truths.append(None)
        else:
            return arr, None
    if None not in truths:
        return np.array(truths, bool), None
    if convert_to_masked_nullable:
        return np.array([bool(truth) for truth in truths]), np.array([truth is None for truth in truths])
    return lib._object_array([np.nan if truth is None else truth for truth in truths]), None


def _require_objects(*arrays: np.ndarray) -> None:
    """pandas tries these functions on any operands that numpy has refused, and counts on this error."""
    for array in arrays:
        if array.dtype != object:
            raise ValueError(f"Buffer dtype mismatch, expected 'Python object' but got '{array.dtype}'")


def scalar_binop(values: np.ndarray, val: object, op: Operator) -> np.ndarray:
    _require_objects(values)
    if _is_null(val):
        return np.full(len(values), val, object)
    return maybe_convert_bool(lib._object_array([item if _is_null(item) else op(item, val) for item in values]))[0]


def _apply(op: Operator, left: object, right: object) -> object:
    try:
        return op(left, right)
    except TypeError:
        if _is_null(left):
            return left
        if _is_null(right):
            return right
        raise


def vec_binop(left: np.ndarray, right: np.ndarray, op: Operator) -> np.ndarray:
    _require_objects(left, right)
    if len(left) != len(right):
        raise ValueError(f"Arrays were different lengths: {len(left)} vs {len(right)}")
    return maybe_convert_bool(lib._object_array([_apply(op, *pair) for pair in zip(left, right)]))[0]

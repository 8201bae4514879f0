"""Whether two arrays have a byte in common."""

import operator
from typing import Any

import _numpy_support as support
import numpy as np


def _starts(array: Any) -> Any:
    """Where the items begin in their memory, in order."""
    starts = np.array([support.address(array) % 2**32])
    for length, stride in zip(array.shape, array.strides, strict=True):
        if stride:
            starts = np.add.outer(starts, np.arange(length) * stride).ravel()
    return np.sort(starts)


def shares_memory(a: Any, b: Any, /, max_work: int | None = -1) -> bool:
    work = -1 if max_work is None else operator.index(max_work)
    if work < -2:
        raise ValueError("Invalid value for max_work")
    a, b = np.asarray(a), np.asarray(b)
    if not np.may_share_memory(a, b):
        return False
    if work == 0:
        raise np.exceptions.TooHardError("Exceeded max_work")
    if a.flags.forc and b.flags.forc:
        return True
    ours, theirs = _starts(a), _starts(b)
    return bool((theirs.searchsorted(ours + a.itemsize) > theirs.searchsorted(ours - b.itemsize, "right")).any())


def may_share_memory(a: Any, b: Any, max_work: int) -> bool:
    try:
        return shares_memory(a, b, max_work)
    except np.exceptions.TooHardError:
        return True

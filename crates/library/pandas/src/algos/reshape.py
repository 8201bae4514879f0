"""The loops of `unstack` and `explode`."""

import numpy as np
from pandas._libs import _algos, lib


def unstack(values: np.ndarray, mask: np.ndarray, stride: int, length: int, width: int, new_values: np.ndarray) -> None:
    _algos.unstack(values, mask, width, new_values)


def explode(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_list_like, blank = lib.is_list_like, (np.nan,)
    items, counts = [], []
    for value in values.tolist():
        if not is_list_like(value):
            value = (value,)
        count = len(value)
        items += [*value] if count else blank
        counts.append(count or 1)
    return lib._object_array(items), np.array(counts, np.int64)

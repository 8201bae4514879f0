"""`merge_asof`: the tolerance, and the choice between the two directions."""

from collections.abc import Callable

import numpy as np
from pandas._libs.join import _as_of

type Array = np.ndarray


def _distances(left: Array, right: Array, rows: Array, forward: bool) -> Array:
    """They mean nothing where a row is -1."""
    with np.errstate(all="ignore"):
        return right[rows] - left if forward else left - right[rows]


def _joiner(*directions: bool) -> Callable[..., tuple[Array, Array]]:
    def join(
        left_values: Array,
        right_values: Array,
        left_by_values: Array | None,
        right_by_values: Array | None,
        allow_exact_matches: bool = True,
        tolerance: float | None = None,
        use_hashtable: bool = True,
    ) -> tuple[Array, Array]:
        sides = left_values, right_values
        by = (left_by_values, right_by_values) if use_hashtable else (None, None)
        found = [_as_of(*sides, *by, forward, allow_exact_matches) for forward in directions]
        if len(right_values) and (tolerance is not None or len(found) == 2):
            gaps = [_distances(*sides, rows, forward) for rows, forward in zip(found, directions)]
            if tolerance is not None:
                found = [np.where(gap > tolerance, -1, rows) for rows, gap in zip(found, gaps)]
            if len(found) == 2:
                found = [np.where((found[0] < 0) | (found[1] >= 0) & (gaps[1] < gaps[0]), found[1], found[0])]
        return np.arange(len(left_values)), found[0]

    return join


asof_join_backward_on_X_by_Y = _joiner(False)
asof_join_forward_on_X_by_Y = _joiner(True)
asof_join_nearest_on_X_by_Y = _joiner(False, True)

"""The window functions that call the program's own."""

from collections.abc import Callable
from typing import Any

import numpy as np


def roll_apply(
    obj: Any,
    start: Any,
    end: Any,
    minp: int,
    function: Callable[..., Any],
    raw: bool,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    if len(obj) == 0:
        return np.array([], np.float64)
    values = np.ascontiguousarray(obj)
    seen = np.concatenate(([0], np.isfinite(values).cumsum()))
    counts = seen.take(end, mode="clip") - seen.take(start, mode="clip")
    windows = np.flatnonzero(np.maximum(counts, 0) >= minp)
    rows, results = values if raw else obj.iloc, np.full(len(start), np.nan)
    for window, first, last in zip(windows.tolist(), start[windows].tolist(), end[windows].tolist(), strict=True):
        result = function(rows[first:last], *args, **kwargs)
        results[window] = result if isinstance(result, float) else _real(result)
    return results


def _real(result: Any) -> float:
    if not hasattr(result, "__float__") and not hasattr(result, "__index__"):
        raise TypeError(f"must be real number, not {type(result).__name__}")
    return float(result)


def _weighted(*args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError("windows with a win_type need scipy; use rolling(...).apply with weights of your own")


roll_weighted_mean = roll_weighted_sum = roll_weighted_var = _weighted

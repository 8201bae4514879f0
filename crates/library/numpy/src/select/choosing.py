"""The ways of selecting that are short to write in terms of the others."""

from typing import Any

import numpy as np


def compress(self: Any, condition: Any, axis: int | None = None, out: Any = None) -> Any:
    condition = np.asarray(condition)
    if condition.ndim != 1:
        raise ValueError("condition must be a 1-d array")
    return np.ndarray.take(self, condition.nonzero()[0], axis, out)


def choose(self: Any, *choices: Any, out: Any = None, mode: Any = "raise", **named: Any) -> Any:
    given = named.pop("choices") if "choices" in named else choices[0] if len(choices) == 1 else choices
    if named:
        raise TypeError(f"choose() got an unexpected keyword argument {next(iter(named))!r}")
    if not hasattr(given, "__getitem__"):
        raise TypeError("choices must be a sequence")
    options = [option if type(option) in (int, float, complex) else np.asarray(option) for option in given]
    if not options:
        raise ValueError("0-length sequence.")
    dtype = np.result_type(*options)
    chosen = np.asarray(self).astype(np.intp, casting="same_kind", copy=False)
    *options, chosen = np.broadcast_arrays(*(np.asarray(option, dtype) for option in options), chosen)
    if mode in ("raise", 2) and ((chosen < 0) | (chosen >= len(options))).any():
        raise ValueError("invalid entry in choice array")
    chosen = np.arange(len(options)).take(chosen, mode=mode)
    result = np.empty_like(self, dtype, "C", shape=chosen.shape)
    for number, option in enumerate(options):
        np.copyto(result, option, where=chosen == number)
    if out is None:
        return result if result.ndim else result[()]
    if not isinstance(out, np.ndarray):
        raise TypeError("output must be an array")
    if out.shape != result.shape:
        raise TypeError("choose: invalid shape for output array.")
    np.copyto(out, result, casting="unsafe")
    return out


def _place(input: Any, mask: Any, vals: Any) -> None:
    if not isinstance(input, np.ndarray):
        raise TypeError(f"place() argument 1 must be numpy.ndarray, not {type(input).__name__}")
    mask = np.asarray(mask, bool)
    if mask.size != input.size:
        raise ValueError("place: mask and data must be the same size")
    if isinstance(vals, np.ndarray):
        vals = vals.astype(input.dtype, casting="safe")
    positions = np.flatnonzero(mask)
    if positions.size and not np.size(vals):
        raise ValueError("Cannot insert from an empty array!")
    np.ndarray.put(input, positions, vals)

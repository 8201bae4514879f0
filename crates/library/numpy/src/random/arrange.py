"""Choosing and shuffling. Each class here holds methods of the native one of the same name."""

import math
import warnings
from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
from _numpy_sampling import distinct, partner, shuffle_end, shuffle_lanes, shuffle_list, survey, weighted
from numpy._core._multiarray_umath import normalize_axis_index
from numpy.random import mtrand

# What is wrong with `p`: as `Generator` says it, and as `RandomState` does.
_NOT_FLAT = "p must be 1-dimensional", "'p' must be 1-dimensional"
_WRONG_SIZE = "a and p must have same size", "'a' and 'p' must have same size"
_NAN = "Probabilities contain NaN", "probabilities contain NaN"
_NEGATIVE = "Probabilities are not non-negative", "probabilities are not non-negative"
_WRONG_SUM = (
    "Probabilities do not sum to 1. See Notes section of docstring for more information.",
    "probabilities do not sum to 1",
)
_TOLERANCE = 2.0**-26
# From a larger population, many are chosen by shuffling its end.
_FEW = 10_000


def random_bytes(source: Any, length: int) -> bytes:
    draw = source.randint if isinstance(source, mtrand.RandomState) else source.integers
    return draw(1 << 32, size=max(-(-index(length) // 4), length < 0), dtype=np.uint32).tobytes()[:length]


def _chances(p: Any, population: int, is_legacy: bool) -> Any:
    len(p)
    tolerance = _TOLERANCE
    if isinstance(p, np.ndarray) and p.dtype.kind == "f" and p.itemsize < 8:
        tolerance = math.sqrt(np.finfo(p.dtype).eps)
    p = np.asarray(p, np.float64)
    total, has_negative = survey(p)
    if p.ndim != 1:
        raise ValueError(_NOT_FLAT[is_legacy])
    if len(p) != population:
        raise ValueError(_WRONG_SIZE[is_legacy])
    if total != total:
        raise ValueError(_NAN[is_legacy])
    if has_negative:
        raise ValueError(_NEGATIVE[is_legacy])
    if abs(total - 1) > tolerance:
        raise ValueError(_WRONG_SUM[is_legacy])
    return p


def _count(size: Any) -> int:
    if size is None or type(size) is int:
        return 1 if size is None else size
    return int(np.prod(size, dtype=np.intp))


def _weighted_distinct(source: Any, p: Any, count: int) -> Any:
    """Each round draws as many as are missing, from those that are left."""
    if np.count_nonzero(p) < count:
        raise ValueError("Fewer non-zero entries in p than size")
    p = p.copy()
    found: list[int] = []
    while len(found) < count:
        new = list(dict.fromkeys(weighted(source, p, count - len(found)).tolist()))
        found += new
        p[new] = 0
    return np.array(found, np.int64)


def _shaped(positions: Any, size: Any) -> Any:
    if size is None:
        return positions.item(0)
    return positions if type(size) is int else positions.reshape(size)


def _picked(a: Any, positions: Any, axis: int) -> Any:
    if a.ndim == 0:
        return positions
    if a.ndim == 1 and type(positions) is int:
        return a[positions]
    if a.ndim == 1 and positions.ndim == 0:
        return a[positions[None]].reshape(()).copy()
    return a.take(positions, axis)


def _order(source: Any, count: int) -> Any:
    order = np.arange(count)
    shuffle_lanes(source, order)
    return order


def _shuffle_array(source: Any, x: Any, axis: int) -> None:
    if x.size == 0:
        return
    if type(x) is np.ndarray and x.ndim == 1 and x.itemsize == 8 and not x.dtype.hasobject:
        shuffle_lanes(source, x)
    else:
        x = x.swapaxes(0, axis)
        x[...] = x[_order(source, len(x))]


def _shuffle_sequence(source: Any, x: Any) -> None:
    if type(x) is list:
        shuffle_list(source, x)
        return
    if not isinstance(x, Sequence):
        message = (
            f"you are shuffling a '{type(x).__name__}' object which is not a subclass of 'Sequence'; `shuffle` is not "
            "guaranteed to behave correctly. E.g., non-numpy array/tensor objects with view semantics may contain "
            "duplicates after shuffling."
        )
        warnings.warn(message, UserWarning, stacklevel=1)
    for place in range(len(x) - 1, 0, -1):
        other = partner(source, place)
        x[place], x[other] = x[other], x[place]


def _check_shuffled(x: Any) -> None:
    len(x)
    if isinstance(x, np.ndarray) and not x.flags.writeable:
        raise ValueError("array is read-only")


class Generator:
    def choice(
        self: Any, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> Any:
        given, a = a, np.asarray(a)
        if a.ndim:
            population = a.shape[axis]
        elif hasattr(a.item(), "__index__"):
            population = index(a.item())
        else:
            raise ValueError(f"a must be a sequence or an integer, not {type(given)}")
        if population <= 0 and _count(size):
            fault = "cannot be empty" if a.ndim else "must be a positive integer"
            raise ValueError(f"a {fault} unless no samples are taken")
        if p is not None:
            p = _chances(p, population, False)
        if replace:
            drawn = self.integers(0, population, size, int) if p is None else weighted(self, p, size)
            return _picked(a, drawn, axis)
        count = _count(size)
        if count > population:
            raise ValueError("Cannot take a larger sample than population when replace is False")
        if count < 0:
            raise ValueError("negative dimensions are not allowed")
        if p is not None:
            drawn = _weighted_distinct(self, p, count)
        elif population > _FEW and count > population // (50 if shuffle else 20):
            drawn = np.arange(population)
            shuffle_end(self, drawn, population - count)
            drawn = drawn[population - count :].copy()
        else:
            drawn = distinct(self, population, count)
            if shuffle:
                shuffle_end(self, drawn, 0)
        return _picked(a, _shaped(drawn, size), axis)

    def shuffle(self: Any, x: Any, axis: int = 0) -> None:
        _check_shuffled(x)
        if isinstance(x, np.ndarray):
            _shuffle_array(self, x, normalize_axis_index(axis, x.ndim))
        elif axis != 0:
            raise NotImplementedError("Axis argument is only supported on ndarray objects")
        else:
            _shuffle_sequence(self, x)

    def permutation(self: Any, x: Any, axis: int = 0) -> Any:
        if isinstance(x, (int, np.integer)):
            return _order(self, x)
        x = np.asarray(x)
        axis = normalize_axis_index(axis, x.ndim)
        return x[(slice(None),) * axis + (_order(self, x.shape[axis]),)]

    def permuted(self: Any, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        x = np.asarray(x)
        if out is None:
            out = x.copy(order="K")
        elif type(out) is not np.ndarray:
            raise TypeError("out must be a numpy array")
        elif out.shape != x.shape:
            raise ValueError("out must have the same shape as x")
        elif not out.flags.writeable:
            raise ValueError("out is read-only")
        else:
            np.copyto(out, x, casting="safe")
        if axis is None:
            ordered = out.T if out.flags.fnc else out
            ordered[...] = ordered.ravel()[_order(self, out.size)].reshape(ordered.shape)
        else:
            lanes = np.moveaxis(out, normalize_axis_index(axis, out.ndim), -1)
            order = np.broadcast_to(np.arange(lanes.shape[-1]), lanes.shape).copy()
            shuffle_lanes(self, order)
            lanes[...] = np.take_along_axis(lanes, order, -1)
        return out


class RandomState:
    def choice(self: Any, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        a = np.asarray(a)
        if a.ndim == 1:
            population = len(a)
        elif a.ndim:
            raise ValueError("a must be 1-dimensional")
        elif hasattr(a.item(), "__index__"):
            population = index(a.item())
        else:
            raise ValueError("a must be 1-dimensional or an integer")
        if population <= 0 and _count(size):
            fault = "'a' cannot be empty" if a.ndim else "a must be greater than 0"
            raise ValueError(f"{fault} unless no samples are taken")
        if p is not None:
            p = _chances(p, population, True)
        if replace:
            return _picked(a, self.randint(0, population, size) if p is None else weighted(self, p, size), 0)
        count = _count(size)
        if count > population:
            raise ValueError("Cannot take a larger sample than population when 'replace=False'")
        if count < 0:
            raise ValueError("Negative dimensions are not allowed")
        drawn = _order(self, population)[:count] if p is None else _weighted_distinct(self, p, count)
        return _picked(a, _shaped(drawn, size), 0)

    def shuffle(self: Any, x: Any) -> None:
        _check_shuffled(x)
        if not isinstance(x, np.ndarray):
            _shuffle_sequence(self, x)
            return
        if type(x) is not np.ndarray and x.ndim == 1 and x.dtype == object:
            message = (
                "Shuffling a one dimensional array subclass containing objects gives incorrect results for most array "
                "subclasses.  Please use the new random number API instead: "
                "https://numpy.org/doc/stable/reference/random/index.html\nThe new API fixes this issue. This version "
                "will not be fixed due to stability guarantees of the API."
            )
            warnings.warn(message, UserWarning, stacklevel=1)
        _shuffle_array(self, x, 0)

    def permutation(self: Any, x: Any) -> Any:
        if isinstance(x, (int, np.integer)):
            return _order(self, x)
        x = np.asarray(x)
        if x.ndim == 0:
            raise IndexError("x must be an integer or at least 1-dimensional")
        return x[_order(self, len(x))]

"""Interval, and finding the intervals that hold given points."""

import operator
from collections.abc import Callable
from datetime import timedelta

import numpy as np
import pandas._libs.tslibs  # noqa: F401 (it must start before the module that its parts share)
from pandas._libs import _time
from pandas._libs._time_common import is_float, is_integer, is_null, read_only, require
from pandas._libs.tslibs.timedeltas import Timedelta
from pandas._libs.tslibs.timestamps import Timestamp
from pandas._libs.tslibs.timezones import tz_compare

VALID_CLOSED = frozenset(["left", "right", "both", "neither"])


def _check_closed(closed: str) -> None:
    if closed not in VALID_CLOSED:
        raise ValueError(f"invalid option for 'closed': {closed}")


class IntervalMixin:
    """What follows from `left`, `right` and `closed`, be they of one interval or of many."""

    __slots__ = ()

    closed_left = property(lambda self: self.closed in ("left", "both"))
    closed_right = property(lambda self: self.closed in ("right", "both"))
    open_left = property(lambda self: not self.closed_left)
    open_right = property(lambda self: not self.closed_right)
    length = property(lambda self: self.right - self.left)
    is_empty = property(lambda self: (self.right == self.left) & (self.closed != "both"))

    @property
    def mid(self) -> object:
        try:
            return 0.5 * (self.left + self.right)
        except TypeError:
            return self.left + 0.5 * self.length

    def _check_closed_matches(self, other: IntervalMixin, name: str = "other") -> None:
        if self.closed != other.closed:
            raise ValueError(f"'{name}.closed' is {other.closed!r}, expected {self.closed!r}.")


def _comparison(op: Callable) -> Callable:
    def compare(self: Interval, other: object) -> object:
        if isinstance(other, Interval):
            return op((self._left, self._right, self._closed), (other._left, other._right, other._closed))
        if isinstance(other, np.ndarray):
            return np.array([op(self, item) for item in other.flat], dtype=bool).reshape(other.shape)[()]
        return NotImplemented

    return compare


def _arithmetic(op: Callable, takes_durations: bool) -> Callable:
    def operate(self: Interval, y: object) -> object:
        from numbers import Number

        if isinstance(y, Number) or (takes_durations and isinstance(y, (timedelta, np.timedelta64))):
            return Interval(op(self._left, y), op(self._right, y), self._closed)
        return NotImplemented

    return operate


def _before(left: object, right: object, may_touch: bool) -> bool:
    return left <= right if may_touch else left < right


class Interval(_time._Interval, IntervalMixin):
    """The numbers, moments or durations between two ends, each of which is open or closed."""

    __module__ = "pandas"
    __slots__ = ("_closed", "_left", "_right")
    __array_priority__ = 1000
    _typ = "interval"
    left, right, closed = read_only("left"), read_only("right"), read_only("closed")

    def __init__(self, left: object, right: object, closed: str = "right") -> None:
        for end in left, right:
            if not (is_float(end) or is_integer(end) or isinstance(end, (Timestamp, Timedelta))):
                raise ValueError(
                    "Only numeric, Timestamp and Timedelta endpoints are allowed when constructing an Interval."
                )
        _check_closed(closed)
        if not left <= right:
            raise ValueError("left side of interval must be <= right side")
        if isinstance(left, Timestamp) and not tz_compare(left.tzinfo, right.tzinfo):
            raise ValueError(f"left and right must have the same time zone, got {left.tzinfo!r}' and {right.tzinfo!r}")
        self._left, self._right, self._closed = left, right, closed

    def __hash__(self) -> int:
        return hash((self._left, self._right, self._closed))

    def __reduce__(self) -> tuple:
        return type(self), (self._left, self._right, self._closed)

    def __repr__(self) -> str:
        left, right = (
            str(end) if isinstance(end, (np.generic, Timestamp)) else repr(end) for end in (self._left, self._right)
        )
        return f"{type(self).__name__}({left}, {right}, closed={self._closed!r})"

    def __str__(self) -> str:
        return f"{'[' if self.closed_left else '('}{self._left!s}, {self._right!s}{']' if self.closed_right else ')'}"

    def __contains__(self, key: object) -> bool:
        if isinstance(key, Interval):
            return _before(self._left, key._left, self.closed_left or key.open_left) and _before(
                key._right, self._right, self.closed_right or key.open_right
            )
        return _before(self._left, key, self.closed_left) and _before(key, self._right, self.closed_right)

    def overlaps(self, other: Interval) -> bool:
        if not isinstance(other, Interval):
            raise TypeError(f"`other` must be an Interval, got {type(other).__name__}")
        if self.is_empty or other.is_empty:
            return False
        return _before(self._left, other._right, self.closed_left and other.closed_right) and _before(
            other._left, self._right, other.closed_left and self.closed_right
        )

    __lt__, __le__, __eq__ = _comparison(operator.lt), _comparison(operator.le), _comparison(operator.eq)
    __gt__, __ge__, __ne__ = _comparison(operator.gt), _comparison(operator.ge), _comparison(operator.ne)
    __add__ = __radd__ = _arithmetic(operator.add, True)
    __sub__ = _arithmetic(operator.sub, True)
    __mul__ = __rmul__ = _arithmetic(operator.mul, False)
    __truediv__, __floordiv__ = _arithmetic(operator.truediv, False), _arithmetic(operator.floordiv, False)


def intervals_to_interval_bounds(intervals: np.ndarray, validate_closed: bool = True) -> tuple:
    require("intervals", intervals, np.ndarray)
    left, right = np.empty(len(intervals), dtype=intervals.dtype), np.empty(len(intervals), dtype=intervals.dtype)
    sides = set()
    for position, interval in enumerate(intervals):
        if isinstance(interval, Interval):
            left[position], right[position] = interval._left, interval._right
            sides.add(interval._closed)
        elif is_null(interval):
            left[position] = right[position] = np.nan
        else:
            raise TypeError(f"type {type(interval)} with value {interval} is not an interval")
        if len(sides) > 1 and validate_closed:
            raise ValueError("intervals must all be closed on the same side")
    return left, right, sides.pop() if len(sides) == 1 else None


class IntervalTree(IntervalMixin):
    """Finds the intervals that hold each of some points.

    It needs no tree: among sorted points, those in an interval are a run that two binary searches find.
    """

    def __init__(self, left: object, right: object, closed: str = "right", leaf_size: int = 100) -> None:
        _check_closed(closed)
        left, right = np.asarray(left), np.asarray(right)
        self.dtype, self.closed = np.result_type(left, right), closed
        self._given = left, right = left.astype(self.dtype, copy=False), right.astype(self.dtype, copy=False)
        self._positions = np.flatnonzero(left == left)
        self._na_count = len(left) - len(self._positions)
        self.left, self.right = left[self._positions], right[self._positions]
        self._left_sorter = self._is_overlapping = None

    def __reduce__(self) -> tuple:
        return IntervalTree, (*self._given, self.closed)

    def __repr__(self) -> str:
        return f"<IntervalTree[{self.dtype},{self.closed}]: {len(self.left)} elements>"

    def clear_mapping(self) -> None:
        self._left_sorter = None

    @property
    def left_sorter(self) -> np.ndarray:
        if self._left_sorter is None:
            self._left_sorter = np.lexsort((self.right, self.left))
        return self._left_sorter

    @property
    def right_sorter(self) -> np.ndarray:
        return np.argsort(self.right)

    @property
    def is_overlapping(self) -> bool:
        if self._is_overlapping is None:
            order = self.left_sorter
            if self.closed != "both":
                order = order[self.left[order] != self.right[order]]
            self._is_overlapping = bool(
                _before(self.left[order[1:]], self.right[order[:-1]], self.closed == "both").any()
            )
        return self._is_overlapping

    @property
    def is_monotonic_increasing(self) -> bool:
        return self._na_count == 0 and bool((np.diff(self.left_sorter) > 0).all())

    def _points(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points that could be in an interval, and their positions. Integers of two kinds would meet as floats."""
        if self.dtype.kind in "iu" and target.dtype.kind in "iu" and target.dtype != self.dtype:
            limits = np.iinfo(self.dtype)
            positions = np.flatnonzero((target >= limits.min) & (target <= limits.max))
            return target[positions].astype(self.dtype), positions
        positions = np.flatnonzero(target == target)
        return target[positions], positions

    def _matches(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of each point and an interval that holds it, in order of the intervals."""
        points, positions = self._points(target)
        order = np.argsort(points, kind="stable")
        points = points[order]
        starts = np.searchsorted(points, self.left, "left" if self.closed_left else "right")
        counts = np.maximum(np.searchsorted(points, self.right, "right" if self.closed_right else "left") - starts, 0)
        found = np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
        return positions[order[found]], np.repeat(self._positions, counts)

    def _sole_matches(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `_matches` for intervals that do not overlap, without sorting the points."""
        points, positions = self._points(target)
        order = self.left_sorter
        order = order if self.closed == "both" else order[self.left[order] != self.right[order]]
        if not len(order):
            return order, order
        slots = np.searchsorted(self.left[order], points, "right" if self.closed_left else "left") - 1
        is_inside = (slots >= 0) & _before(points, self.right[order][slots], self.closed_right)
        return positions[is_inside], self._positions[order][slots[is_inside]]

    def get_indexer(self, target: np.ndarray) -> np.ndarray:
        points, intervals = (self._matches if self.is_overlapping else self._sole_matches)(target)
        result = np.full(len(target), -1, dtype=np.intp)
        result[points] = intervals
        if np.count_nonzero(result >= 0) != len(points):
            raise KeyError("indexer does not intersect a unique set of intervals")
        return result

    def get_indexer_non_unique(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points, intervals = self._matches(target)
        missing = np.flatnonzero(np.bincount(points, minlength=len(target)) == 0)
        order = np.argsort(np.concatenate([points, missing]), kind="stable")
        return np.concatenate([intervals, np.full(len(missing), -1, dtype=np.intp)])[order], missing

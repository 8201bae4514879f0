"""The engines of a `MultiIndex` and of extension arrays."""

from functools import cached_property
from typing import Any

import numpy as np
from pandas._libs import index, lib
from pandas._libs.missing import checknull

_SHIFT = index.multiindex_nulls_shift


def with_plain_nulls(values: np.ndarray) -> np.ndarray:
    return lib._object_array(
        [(checknull, type(each), getattr(each, "dtype", None)) if checknull(each) else each for each in values]
    )


def _check_hashable(key: object) -> None:
    try:
        hash(key)
    except TypeError:
        raise TypeError(f"'{key}' is an invalid key") from None


class BaseMultiIndexCodesEngine:
    """Packs the codes of each row into one integer, which the engine `_base` then finds."""

    __module__ = index.__name__
    __slots__ = ()
    _base: Any
    _codes_dtype: str

    def __init__(self, levels: list[Any], labels: list[np.ndarray], offsets: np.ndarray) -> None:
        self.levels = levels
        self.offsets = offsets
        self._shifts = offsets.tolist()
        self.level_has_nans = [lib.has_sentinel(codes, -1) for codes in labels]
        self._base.__init__(self, self._pack([np.add(codes, _SHIFT, dtype=np.int64) for codes in labels]))

    def _pack(self, columns: list[np.ndarray]) -> np.ndarray:
        wide = object if self._codes_dtype == "object" else np.uint64
        packed = np.zeros(len(columns[0]), wide)
        for codes, shift in zip(columns, self._shifts):
            packed |= codes.astype(wide) << shift
        return packed.astype(self._codes_dtype, copy=False)

    def _codes_to_ints(self, codes: np.ndarray) -> Any:
        return self._pack(list(codes.T)) if codes.ndim == 2 else self._pack(list(codes[:, None]))[0]

    def _extract_level_codes(self, target: Any) -> np.ndarray:
        columns = []
        for ours, theirs, codes, has_nans in zip(self.levels, target.levels, target.codes, self.level_has_nans):
            found = ours.get_indexer_for(theirs)
            # The last entry serves the code -1. A level may also have the missing value as one of its own.
            of_missing = ours.isna().argmax() + _SHIFT if ours.hasnans and not has_nans else int(has_nans)
            recoded = np.append(np.where(found < 0, 0, found + _SHIFT), of_missing)
            columns.append(recoded.take(codes))
        return self._pack(columns)

    def get_indexer(self, target: np.ndarray) -> np.ndarray:
        return self._base.get_indexer(self, target)

    def get_indexer_non_unique(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._base.get_indexer_non_unique(self, target)

    def get_loc(self, key: object) -> int | slice | np.ndarray:
        _check_hashable(key)
        if not isinstance(key, tuple):
            raise KeyError(key)
        packed = 0
        try:
            for level, label, shift in zip(self.levels, key, self._shifts):
                packed |= (1 if checknull(label) else int(level.get_loc(label) + _SHIFT)) << shift
        except KeyError:
            raise KeyError(key) from None
        return self._base.get_loc(self, packed)

    def __contains__(self, val: object) -> bool:
        try:
            self.get_loc(val)
        except KeyError, TypeError, ValueError:
            return False
        return True


class ExtensionEngine:
    """Finds labels with the comparisons of the array itself."""

    __module__ = index.__name__

    def __init__(self, values: Any) -> None:
        self.values = values
        self.over_size_threshold = len(values) >= index._SIZE_CUTOFF

    @cached_property
    def is_unique(self) -> bool:
        return len(self.values.unique()) == len(self.values)

    @cached_property
    def _order(self) -> tuple[bool, bool]:
        try:
            if self.values._hasna:
                return False, False
            steps = np.diff(self.values._rank())
        except TypeError:
            return False, False
        return bool((steps >= 0).all()), bool((steps <= 0).all())

    @property
    def is_monotonic_increasing(self) -> bool:
        return self._order[0]

    @property
    def is_monotonic_decreasing(self) -> bool:
        return self._order[1]

    def sizeof(self, deep: bool = False) -> int:
        return 0

    __sizeof__ = sizeof

    def clear_mapping(self) -> None:
        pass

    def _update_from_sliced(self, other: ExtensionEngine, reverse: bool) -> None:
        if vars(other).get("is_unique"):
            self.is_unique = True

    def __contains__(self, val: object) -> bool:
        try:
            self.get_loc(val)
        except KeyError:
            return False
        return True

    def _matches(self, val: object) -> np.ndarray:
        if checknull(val):
            return np.asarray(self.values.isna())
        try:
            equal = self.values == val
            return equal if isinstance(equal, np.ndarray) else equal.to_numpy(bool, na_value=False)
        except TypeError, AttributeError:
            return np.zeros(len(self.values), bool)

    def get_loc(self, val: object) -> int | slice | np.ndarray:
        _check_hashable(val)
        mask = self._matches(val)
        rows = np.flatnonzero(mask).tolist()
        if not rows:
            raise KeyError(val)
        if len(rows) == 1:
            return rows[0]
        return slice(rows[0], rows[-1] + 1) if self.is_monotonic_increasing else mask

    def _rows(self, targets: Any) -> list[list[int]]:
        return [np.flatnonzero(self._matches(target)).tolist() for target in targets]

    def get_indexer(self, values: Any) -> np.ndarray:
        return np.array([rows[0] if rows else -1 for rows in self._rows(values)], np.intp)

    def get_indexer_non_unique(self, targets: Any) -> tuple[np.ndarray, np.ndarray]:
        found = self._rows(targets)
        indexer = np.array([row for rows in found for row in rows or [-1]], np.intp)
        return indexer, np.array([place for place, rows in enumerate(found) if not rows], np.intp)

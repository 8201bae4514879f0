"""`pandas._libs.sparse`: the places of the stored values of a sparse array, and arithmetic on two such arrays."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

_OTHER_LENGTH = "Indices must reference same underlying length"


def get_blocks(indices: Any) -> tuple[Any, Any]:
    """Where each run of consecutive indices starts, and its length."""
    firsts = np.flatnonzero(np.diff(indices, prepend=-2) != 1)
    return indices[firsts].astype(np.int32), np.diff(firsts, append=len(indices)).astype(np.int32)


class SparseIndex:
    length: int
    npoints: int
    indices: Any

    def __init__(self) -> None:
        raise NotImplementedError

    @property
    def ngaps(self) -> int:
        return self.length - self.npoints

    def _of_same_kind(self, indices: Any) -> Self:
        raise NotImplementedError

    def to_int_index(self) -> IntIndex:
        return IntIndex(self.length, self.indices, False)

    def to_block_index(self) -> BlockIndex:
        return BlockIndex(self.length, *get_blocks(self.indices))

    def intersect(self, other: SparseIndex) -> Self:
        if self.length != other.length:
            raise Exception(_OTHER_LENGTH)  # noqa: TRY002
        return self._of_same_kind(self.indices[other.lookup_array(self.indices) >= 0])

    def make_union(self, other: SparseIndex) -> Self:
        if self.length != other.length:
            raise (ValueError if isinstance(self, IntIndex) else Exception)(_OTHER_LENGTH)
        return self._of_same_kind(np.union1d(self.indices, other.indices))

    def lookup(self, index: int) -> int:
        """The position of its stored value, or -1."""
        position = int(self.indices.searchsorted(index))
        return position if position < self.npoints and self.indices[position] == index else -1

    def lookup_array(self, indexer: Any) -> Any:
        if self.npoints == 0:
            return np.full(len(indexer), -1, np.int32)
        positions = self.indices.searchsorted(indexer).astype(np.int32)
        positions[self.indices.take(positions, mode="clip") != indexer] = -1
        return positions


class IntIndex(SparseIndex):
    """Lists each place."""

    def __init__(self, length: int, indices: Any, check_integrity: bool = True) -> None:
        self.length, self.indices = operator.index(length), np.ascontiguousarray(indices, np.int32)
        self.npoints = len(self.indices)
        if check_integrity and self.npoints:
            self._check()

    def _check(self) -> None:
        if self.npoints > self.length:
            raise ValueError(f"Too many indices. Expected {self.length} but found {self.npoints}")
        if self.indices.min() < 0:
            raise ValueError("No index can be less than zero")
        if self.indices.max() >= self.length:
            raise ValueError("All indices must be less than the length")
        if (self.indices[1:] <= self.indices[:-1]).any():
            raise ValueError("Indices must be strictly increasing")

    def __reduce__(self) -> Any:
        return IntIndex, (self.length, self.indices)

    def __repr__(self) -> str:
        return f"IntIndex\nIndices: {self.indices!r}\n"

    @property
    def nbytes(self) -> int:
        return self.indices.nbytes

    def equals(self, other: object) -> bool:
        return (
            isinstance(other, IntIndex) and self.length == other.length and np.array_equal(self.indices, other.indices)
        )

    def _of_same_kind(self, indices: Any) -> Any:
        return IntIndex(self.length, indices, False)

    def to_int_index(self) -> Self:
        return self


class BlockIndex(SparseIndex):
    """Lists the runs of places."""

    def __init__(self, length: int, blocs: Any, blengths: Any) -> None:
        self.length = operator.index(length)
        self.blocs, self.blengths = np.ascontiguousarray(blocs, np.int32), np.ascontiguousarray(blengths, np.int32)
        self.nblocks, self.npoints = len(self.blocs), int(self.blengths.sum())
        self._indices: Any = None
        self._check()

    def _check(self) -> None:
        if len(self.blocs) != len(self.blengths):
            raise ValueError("block bound arrays must be same length")
        ends = self.blocs.astype(np.int64) + self.blengths
        is_beyond = ends > np.concatenate((self.blocs[1:], [self.length]))
        for block in np.flatnonzero(is_beyond | (self.blengths <= 0))[:1]:
            if not is_beyond[block]:
                raise ValueError(f"Zero-length block {block}")
            raise ValueError(f"Block {block} {'overlaps' if block + 1 < self.nblocks else 'extends beyond end'}")

    def __reduce__(self) -> Any:
        return BlockIndex, (self.length, self.blocs, self.blengths)

    def __repr__(self) -> str:
        return f"BlockIndex\nBlock locations: {self.blocs!r}\nBlock lengths: {self.blengths!r}"

    @property
    def nbytes(self) -> int:
        return self.blocs.nbytes + self.blengths.nbytes

    @property
    def indices(self) -> Any:
        if self._indices is None:
            skipped = self.blocs - (self.blengths.cumsum() - self.blengths)
            self._indices = (np.arange(self.npoints) + skipped.repeat(self.blengths)).astype(np.int32)
        return self._indices

    def equals(self, other: object) -> bool:
        if not isinstance(other, BlockIndex) or self.length != other.length:
            return False
        return np.array_equal(self.blocs, other.blocs) and np.array_equal(self.blengths, other.blengths)

    def _of_same_kind(self, indices: Any) -> Any:
        return BlockIndex(self.length, *get_blocks(indices))

    def to_block_index(self) -> Self:
        return self


def make_mask_object_ndarray(arr: Any, fill_value: Any) -> Any:
    """Which objects must be stored: all but those that equal the fill value and have its type."""
    return np.array([not (type(item) is type(fill_value) and item == fill_value) for item in arr.tolist()], bool)


def _combine(
    operation: Callable[[Any, Any], Any], dtype: str, x: Any, xindex: Any, xfill: Any, y: Any, yindex: Any, yfill: Any
) -> tuple[Any, SparseIndex, Any]:
    """The stored values of the result, their places, and its fill value."""
    index = xindex.make_union(yindex)

    def spread(values: Any, own: Any, fill: Any) -> Any:
        """The operand at each place of the result, and then its fill value."""
        positions = np.concatenate((own.lookup_array(index.indices), [-1]))
        return np.concatenate((values, np.array([fill], dtype)))[positions]

    with np.errstate(all="ignore"):
        result = operation(spread(x, xindex, xfill), spread(y, yindex, yfill))
    return result[:-1], index, result[-1].item()


def _power(x: Any, y: Any) -> Any:
    return np.where(y < 0, 0, x ** abs(y)) if x.dtype.kind == "i" else x**y


_ARITHMETIC = "add", "sub", "mul", "truediv", "floordiv", "mod", "eq", "ne", "lt", "gt", "le", "ge"
_OPERATIONS = {
    ("float64", "int64"): {"div": operator.truediv, "pow": _power}
    | {name: getattr(operator, name) for name in _ARITHMETIC},
    ("int64", "uint8"): {"and": operator.and_, "or": operator.or_, "xor": operator.xor},
}
globals().update(
    (f"sparse_{name}_{dtype}", partial(_combine, operation, dtype))
    for dtypes, operations in _OPERATIONS.items()
    for dtype in dtypes
    for name, operation in operations.items()
)

"""The bases of pandas's blocks and of the manager of a frame's blocks."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from pandas._libs import internals
from pandas._libs.internals import BlockPlacement, BlockValuesRefs, _locate_columns


def _unpickle_block(values: Any, placement: Any, ndim: int) -> Block:
    from pandas.core.internals.blocks import maybe_coerce_values, new_block

    if not isinstance(placement, BlockPlacement):
        placement = BlockPlacement(placement)
    return new_block(maybe_coerce_values(values), placement, ndim=ndim)


_unpickle_block.__module__ = internals.__name__


class Block:
    __module__ = internals.__name__
    __slots__ = ("_mgr_locs", "ndim", "refs", "values")

    def __init__(self, values: Any, placement: BlockPlacement, ndim: int, refs: BlockValuesRefs | None = None) -> None:
        self.values = values
        self._mgr_locs = placement
        self.ndim = ndim
        if refs is None:
            self.refs = BlockValuesRefs(self)
        else:
            refs.add_reference(self)
            self.refs = refs

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_block, (self.values, self._mgr_locs.indexer, self.ndim)

    def slice_block_rows(self, slicer: slice) -> Self:
        return type(self)(self.values[..., slicer], self._mgr_locs, self.ndim, self.refs)


class BlockManager:
    __module__ = internals.__name__
    __slots__ = (
        "_blklocs",
        "_blknos",
        "_dtypes_cache",
        "_interleaved_dtype",
        "_is_consolidated",
        "_known_consolidated",
        "axes",
        "blocks",
    )

    # pandas's subclass has an `__init__` that does not call its base's.
    def __new__(cls, blocks: Any = (), axes: Any = (), verify_integrity: bool = True) -> Self:
        self = object.__new__(cls)
        self.blocks = tuple(blocks)
        self.axes = axes = list(axes)
        # Naming the index must not name the columns.
        if len(axes) == 2 and axes[0] is axes[1]:
            axes[1] = axes[1].view()
        self._known_consolidated = self._is_consolidated = False
        self._blknos = self._blklocs = self._interleaved_dtype = self._dtypes_cache = None
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.blocks, self.axes)

    def _rebuild_blknos_and_blklocs(self) -> None:
        placements = [block._mgr_locs for block in self.blocks]
        self._blknos, self._blklocs = _locate_columns(placements, len(self.axes[0]))

    def get_slice(self, slobj: slice, axis: int = 0, new_index: Any = None) -> Self:
        if axis not in (0, 1):
            raise IndexError("Requested axis not found in manager")
        if new_index is None:
            new_index = self.axes[axis]._getitem_slice(slobj)
        if axis == 0:
            return type(self)(self._slice_take_blocks_ax0(slobj), [new_index, self.axes[1].view()], False)
        blocks = [block.slice_block_rows(slobj) for block in self.blocks]
        result = type(self)(blocks, [self.axes[0].view(), new_index], False)
        if self._blklocs is not None:
            result._blknos, result._blklocs = self._blknos.copy(), self._blklocs.copy()
        return result


def update_blklocs_and_blknos(
    blklocs: np.ndarray, blknos: np.ndarray, loc: int, nblocks: int
) -> tuple[np.ndarray, np.ndarray]:
    """With a column at `loc` that is a new block."""
    return (
        np.concatenate([blklocs[:loc], [0], blklocs[loc:]]),
        np.concatenate([blknos[:loc], [nblocks], blknos[loc:]]),
    )


def get_concat_blkno_indexers(blknos_list: list[np.ndarray]) -> list[tuple[np.ndarray, BlockPlacement]]:
    """The runs of columns that each frame has in one block, with the numbers of those blocks."""
    blknos = np.array(blknos_list).T
    changes = (blknos[1:] != blknos[:-1]).any(axis=1).nonzero()[0] + 1
    bounds = [0, *changes.tolist(), len(blknos)] if len(blknos) else []
    return [(blknos[start], BlockPlacement(slice(start, stop))) for start, stop in pairwise(bounds)]

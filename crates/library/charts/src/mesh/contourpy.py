"""Contours on a grid. All four algorithms are one here, and differ only in what they accept."""

from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import _charts_mesh
import numpy as np

__version__ = "1.4.0"
NDEBUG = 1
_MOVETO = 1


class _Choice(IntEnum):
    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


LineType = _Choice(
    "LineType", "Separate SeparateCode ChunkCombinedCode ChunkCombinedOffset ChunkCombinedNan", start=101
)
FillType = _Choice(
    "FillType",
    "OuterCode OuterOffset ChunkCombinedCode ChunkCombinedOffset ChunkCombinedCodeOffset ChunkCombinedOffsetOffset",
    start=201,
)
ZInterp = _Choice("ZInterp", "Linear Log")


def max_threads() -> int:
    return 1


def _quads(indices: np.ndarray, hidden: np.ndarray | None, corner_mask: bool) -> np.ndarray:
    """The cells between a grid of points. With `corner_mask`, one with a single hidden corner is a triangle."""
    cells = np.stack([indices[:-1, :-1], indices[:-1, 1:], indices[1:, 1:], indices[1:, :-1]], axis=-1).reshape(-1, 4)
    if hidden is None:
        return cells
    lacking = hidden[cells]
    count = lacking.sum(axis=1)
    cut = count == 1
    cells[cut] = np.column_stack([cells[cut][~lacking[cut]].reshape(-1, 3), np.full(cut.sum(), -1)])
    return cells[count <= corner_mask]


def _quartered(points: np.ndarray, cells: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The mesh with each quadrilateral as four triangles around its middle."""
    quads = cells[cells[:, 3] >= 0]
    middles = np.arange(len(points), len(points) + len(quads), dtype=np.int32)[:, None]
    triangles = np.stack(np.broadcast_arrays(quads, np.roll(quads, -1, axis=1), middles, np.int32(-1)), axis=-1)
    return (
        np.concatenate([points, points[quads].mean(axis=1)]),
        np.concatenate([triangles.reshape(-1, 4), cells[cells[:, 3] < 0]]),
        np.concatenate([heights, heights[quads].mean(axis=1)]),
    )


def _offsets(codes: np.ndarray) -> np.ndarray:
    return np.append(np.flatnonzero(codes == _MOVETO), len(codes)).astype(np.uint32)


def _combined(kind: str, points: list, codes: list) -> tuple:
    """The arrays of one chunk. `kind` is the rest of the name of a type after `ChunkCombined`."""
    if not points:
        return (None,) * (1 + kind.count("Code") + kind.count("Offset"))
    if kind == "Nan":
        return (np.concatenate([part for line in points for part in (np.full((1, 2), np.nan), line)][1:]),)
    joined = np.concatenate(codes)
    arrays = np.concatenate(points), joined if kind.startswith("Code") else _offsets(joined)
    if kind in ("Code", "Offset"):
        return arrays
    sizes = [len(polygon) if kind == "CodeOffset" else (polygon == _MOVETO).sum() for polygon in codes]
    return *arrays, np.cumsum([0, *sizes]).astype(np.uint32)


def _arranged(kind: str, chunks: list[tuple[list, list]]) -> Any:
    """The points and the codes of each chunk, in the form that a line type or a fill type names."""
    if kind.startswith("ChunkCombined"):
        arrays = [_combined(kind.removeprefix("ChunkCombined"), *chunk) for chunk in chunks]
        return tuple(map(list, zip(*arrays, strict=True)))
    points, codes = ([array for chunk in chunks for array in chunk[part]] for part in (0, 1))
    if kind == "Separate":
        return points
    return points, [*map(_offsets, codes)] if kind == "OuterOffset" else codes


def _increasing(levels: Any) -> np.ndarray:
    levels = np.asarray(levels, float)
    if levels.ndim != 1:
        raise ValueError(f"Levels array must be 1D not {levels.ndim}D")
    if len(levels) < 2:
        raise ValueError(f"Levels array must have at least 2 elements, not {len(levels)}")
    return levels


class ContourGenerator:
    default_line_type = LineType.SeparateCode
    default_fill_type = FillType.OuterCode
    thread_count = 1
    # Whether it has every type of result, triangles and logarithms.
    _is_general = False

    def __init__(
        self,
        x: Any,
        y: Any,
        z: Any,
        mask: Any,
        *,
        corner_mask: bool = False,
        line_type: Any = LineType.SeparateCode,
        fill_type: Any = FillType.OuterCode,
        quad_as_tri: bool = False,
        z_interp: Any = ZInterp.Linear,
        x_chunk_size: int = 0,
        y_chunk_size: int = 0,
        thread_count: int = 0,
    ) -> None:
        x, y, z = (np.asarray(array, float) for array in (x, y, z))
        if z.ndim != 2 or not x.shape == y.shape == z.shape or min(z.shape) < 2:
            raise ValueError("x, y and z must be 2D arrays with the same shape, of at least 2x2")
        self.corner_mask, self.quad_as_tri = bool(corner_mask), quad_as_tri
        self.line_type, self.fill_type, self.z_interp = line_type, fill_type, z_interp
        rows, columns = z.shape[0] - 1, z.shape[1] - 1
        self.chunk_size = down, across = min(y_chunk_size or rows, rows), min(x_chunk_size or columns, columns)
        self.chunk_count = -(-rows // down), -(-columns // across)
        hidden = np.ravel(mask).astype(bool) if np.ndim(mask) else None
        if z_interp == ZInterp.Log and (z.ravel()[~hidden if hidden is not None else ...] <= 0).any():
            raise ValueError("z values must be positive if using ZInterp.Log")
        points, heights = np.column_stack([x.ravel(), y.ravel()]), self._scaled(z.ravel())
        indices = np.arange(z.size, dtype=np.int32).reshape(z.shape)
        parts = (
            indices[j : j + down + 1, i : i + across + 1]
            for j in range(0, rows, down)
            for i in range(0, columns, across)
        )
        self._fields = [self._field(points, heights, hidden, part) for part in parts]

    def _field(self, points: np.ndarray, heights: np.ndarray, hidden: Any, chunk: np.ndarray) -> tuple[np.ndarray, ...]:
        own = chunk.ravel()
        indices = np.arange(chunk.size, dtype=np.int32).reshape(chunk.shape)
        field = points[own], _quads(indices, None if hidden is None else hidden[own], self.corner_mask), heights[own]
        return _quartered(*field) if self.quad_as_tri else field

    def _scaled(self, heights: Any) -> Any:
        if self.z_interp != ZInterp.Log:
            return heights
        with np.errstate(all="ignore"):
            return np.log(np.maximum(heights, 0.0))

    @cached_property
    def _neighbours(self) -> list[np.ndarray]:
        return [_charts_mesh.neighbours(points, cells) for points, cells, _ in self._fields]

    def lines(self, level: float) -> Any:
        return _arranged(
            self.line_type.name, [_charts_mesh.lines(*field, self._scaled(level)) for field in self._fields]
        )

    def filled(self, lower_level: float, upper_level: float) -> Any:
        if lower_level != lower_level or upper_level != upper_level:
            raise ValueError("lower_level and upper_level cannot be NaN")
        if lower_level >= upper_level:
            raise ValueError("upper_level must be larger than lower_level")
        levels = self._scaled(lower_level), self._scaled(upper_level)
        meshes = zip(self._fields, self._neighbours, strict=True)
        return _arranged(self.fill_type.name, [_charts_mesh.band(*field, around, *levels) for field, around in meshes])

    create_contour = lines
    create_filled_contour = filled

    def multi_lines(self, levels: Any) -> list:
        return [self.lines(level) for level in levels]

    def multi_filled(self, levels: Any) -> list:
        return [self.filled(*pair) for pair in pairwise(_increasing(levels))]

    @classmethod
    def supports_corner_mask(cls) -> bool:
        return cls is not Mpl2005ContourGenerator

    @classmethod
    def supports_line_type(cls, line_type: Any) -> bool:
        return cls._is_general or line_type == cls.default_line_type

    @classmethod
    def supports_fill_type(cls, fill_type: Any) -> bool:
        return cls._is_general or fill_type == cls.default_fill_type

    @classmethod
    def supports_quad_as_tri(cls) -> bool:
        return cls._is_general

    supports_z_interp = supports_quad_as_tri

    @classmethod
    def supports_threads(cls) -> bool:
        return cls is ThreadedContourGenerator


class Mpl2005ContourGenerator(ContourGenerator):
    name = "mpl2005"


class Mpl2014ContourGenerator(ContourGenerator):
    name = "mpl2014"


class SerialContourGenerator(ContourGenerator):
    name = "serial"
    default_line_type = LineType.Separate
    default_fill_type = FillType.OuterOffset
    _is_general = True


class ThreadedContourGenerator(SerialContourGenerator):
    name = "threaded"

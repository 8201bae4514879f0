"""Meshes of triangles: their edges, their contours, and finding points in them."""

from typing import Any

import _charts_mesh
import numpy as np

_INCOMPATIBLE = "__init__(): incompatible constructor arguments."


class Triangulation:
    def __init__(self, *args: Any) -> None:
        if len(args) != 7:
            raise TypeError(_INCOMPATIBLE)
        x, y, triangles, mask, edges, neighbors, correct_orientations = map(np.asarray, args)
        if x.ndim != 1 or x.shape != y.shape:
            raise ValueError("x and y must be 1D arrays of the same length")
        if triangles.shape[1:] != (3,):
            raise ValueError("triangles must be a 2D array of shape (?,3)")
        self._points = np.column_stack([x, y]).astype(float)
        self._triangles = triangles.astype(np.int32, copy=False)
        if correct_orientations:
            self._turn_anticlockwise()
        self.set_mask(mask)
        if edges.size and edges.shape[1:] != (2,):
            raise ValueError("edges must be a 2D array with shape (?,2)")
        if neighbors.size and neighbors.shape != triangles.shape:
            raise ValueError("neighbors must be a 2D array with the same shape as the triangles array")

    def _turn_anticlockwise(self) -> None:
        """matplotlib sees the change, since it shares the array."""
        a, b, c = self._points[self._triangles.T]
        clockwise = (b - a)[:, 0] * (c - a)[:, 1] < (b - a)[:, 1] * (c - a)[:, 0]
        self._triangles[clockwise] = self._triangles[clockwise][:, [0, 2, 1]]

    def set_mask(self, mask: Any) -> None:
        mask = np.asarray(mask, bool)
        if mask.size and mask.shape != (len(self._triangles),):
            raise ValueError("mask must be a 1D array with the same length as the triangles array")
        self._shown = ~mask if mask.size else np.ones(len(self._triangles), bool)
        self._cells = np.full((len(self._triangles), 4), -1, np.int32)
        self._cells[self._shown, :3] = self._triangles[self._shown]

    def _neighbours(self) -> np.ndarray:
        return _charts_mesh.neighbours(self._points, self._cells)

    def get_neighbors(self) -> np.ndarray:
        return self._neighbours()[:, :3].copy()

    def get_edges(self) -> np.ndarray:
        starts = self._triangles[self._shown].astype(np.int64)
        ends = np.roll(starts, -1, axis=1)
        keys = np.unique(np.maximum(starts, ends) * len(self._points) + np.minimum(starts, ends))
        return np.column_stack(np.divmod(keys, len(self._points))).astype(np.int32)

    def calculate_plane_coefficients(self, z: Any) -> np.ndarray:
        """For each triangle, the a, b and c of z = ax + by + c."""
        z = np.asarray(z, float)
        if z.shape != (len(self._points),):
            raise ValueError("z must be a 1D array with the same length as the triangulation x and y arrays")
        first, second, third = np.column_stack([self._points, z])[self._triangles.T]
        u, v = second - first, third - first
        with np.errstate(all="ignore"):
            normal = np.cross(u, v)
            # Corners on a line get the least slope that fits them best.
            along = (u[:, :2] * u[:, 2:] + v[:, :2] * v[:, 2:]) / (u[:, :2] ** 2 + v[:, :2] ** 2).sum(1, keepdims=True)
            slopes = np.where(normal[:, 2:] == 0, along, -normal[:, :2] / normal[:, 2:])
            planes = np.column_stack([slopes, first[:, 2] - (slopes * first[:, :2]).sum(1)])
        return np.where(self._shown[:, None], planes, 0.0)


class TriContourGenerator:
    def __init__(self, triangulation: Triangulation | None = None, z: Any = None) -> None:
        if not isinstance(triangulation, Triangulation):
            raise TypeError(_INCOMPATIBLE)
        z = np.asarray(z, float)
        if z.shape != (len(triangulation._points),):
            raise ValueError("z must be a 1D array with the same length as the x and y arrays")
        # Here a height that equals a level is above it, so the levels are taken a hair lower.
        self._field = triangulation._points, triangulation._cells, z
        self._neighbours = triangulation._neighbours()

    def create_contour(self, level: float) -> tuple[list, list]:
        return _charts_mesh.lines(*self._field, np.nextafter(float(level), -np.inf))

    def create_filled_contour(self, lower: float, upper: float) -> tuple[list, list]:
        if lower >= upper:
            raise ValueError("filled contour levels must be increasing")
        points, codes = _charts_mesh.band(*self._field, self._neighbours, *np.nextafter([lower, upper], -np.inf))
        return [np.concatenate([np.empty((0, 2)), *points])], [np.concatenate([np.empty(0, np.uint8), *codes])]


class TrapezoidMapTriFinder:
    """It searches a grid of buckets, and has no tree."""

    def __init__(self, triangulation: Triangulation | None = None) -> None:
        if not isinstance(triangulation, Triangulation):
            raise TypeError(_INCOMPATIBLE)
        self._triangulation = triangulation
        self.initialize()

    def initialize(self) -> None:
        self._mesh = self._triangulation._points, self._triangulation._cells

    def find_many(self, x: Any, y: Any) -> np.ndarray:
        if np.ndim(x) != 1 or np.shape(x) != np.shape(y):
            raise ValueError("x and y must be array-like with same shape")
        return _charts_mesh.locate(*self._mesh, np.column_stack([x, y]))

    def get_tree_stats(self) -> list:
        raise NotImplementedError("montane finds triangles without a tree")

    print_tree = get_tree_stats

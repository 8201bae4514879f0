"""Delaunay triangulation."""

from typing import Any

import _charts_mesh
import numpy as np


def version() -> str:
    return "delaunator"


def delaunay(x: Any, y: Any, verbose: int) -> tuple[np.ndarray, np.ndarray]:
    """The triangles, and the neighbours of each."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError("x and y must be 1D arrays of the same length")
    if len(x) < 3:
        raise ValueError("x and y arrays must have a length of at least 3")
    points = np.column_stack([x, y])
    triangles = _charts_mesh.triangulate(points)
    if not len(triangles):
        raise RuntimeError(
            "Error in qhull Delaunay triangulation calculation: singular input data: the points lie on a line"
        )
    cells = np.column_stack([triangles, np.full(len(triangles), -1)])
    return triangles, _charts_mesh.neighbours(points, cells)[:, :3].copy()

"""Contours on grids and on triangles, by their areas and lengths, which do not depend on where they start."""

import random

import contourpy
import numpy as np
from matplotlib import _tri, tri

random.seed(4)


def rings(points, codes):
    return np.split(points, np.flatnonzero(codes == 1)[1:])


def area(ring):
    return float((ring[:-1, 0] * ring[1:, 1] - ring[1:, 0] * ring[:-1, 1]).sum() / 2)


def areas(polygons):
    return sorted([round(sum(map(area, parts)), 6), len(parts)] for parts in map(rings, *polygons))


def lengths(lines):
    return sorted(round(float(np.hypot(*np.diff(line, axis=0).T).sum()), 6) for line in lines[0])


heights = np.array([[random.uniform(1, 9) for _ in range(9)] for _ in range(8)])
masked = np.ma.masked_array(heights, heights > 8.6)
kinds = {"line_type": "SeparateCode", "fill_type": "OuterCode"}
for z, options in (
    (heights, {"name": "mpl2014"}),
    (masked, {}),
    (masked, {"corner_mask": False}),
    (heights, {"chunk_size": 4}),
    (heights, {"quad_as_tri": True}),
    (heights, {"z_interp": "Log"}),
):
    generator = contourpy.contour_generator(z=z, **kinds, **options)
    print(lengths(generator.lines(7)), areas(generator.filled(2, 8)), generator.chunk_count)
print([line[0].round(3).tolist() for line in contourpy.contour_generator(z=heights, name="mpl2014").lines(6)[0]])
peak = [[0, 0, 0], [0, 1, 0], [0, 0, 0]]
for kind in contourpy.FillType.__members__:
    print(
        kind, [array[0].tolist() for array in contourpy.contour_generator(z=peak, fill_type=kind).filled(0.2, 0.5)[1:]]
    )

x, y = (np.array([random.random() for _ in range(40)]) for _ in "xy")
mesh = tri.Triangulation(x, y)
print(sorted(map(sorted, mesh.triangles.tolist()))[:5], len(mesh.edges), int((mesh.neighbors < 0).sum()))
found = mesh.get_trifinder()([0.5, 0.3, 2], [0.5, 0.6, 2])
print(np.sort(mesh.triangles[found[:2]]).tolist(), found[2], tri.LinearTriInterpolator(mesh, x * y)(0.4, 0.4).round(9))
generator = _tri.TriContourGenerator(mesh.get_cpp_triangulation(), np.sin(9 * x) * y)
print(lengths(generator.create_contour(0.2)), areas(generator.create_filled_contour(-0.1, 0.3)))

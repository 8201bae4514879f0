"""matplotlib's geometry on seeded paths."""

import random
from zlib import crc32

import numpy as np
from matplotlib import _path
from matplotlib.path import Path, get_path_collection_extents
from matplotlib.transforms import Affine2D, Bbox

random.seed(3)


def digest(*arrays):
    return [(np.shape(array), crc32((np.round(np.asarray(array, float), 6) + 0.0).tobytes())) for array in arrays]


def points(count, gaps=0.0):
    return [[np.nan if random.random() < gaps else random.uniform(-20, 120) for _ in "xy"] for _ in range(count)]


walk = Path(np.cumsum([[0.02, random.gauss(0, 1)] for _ in range(3000)], axis=0))
line, broken = Path(points(30)), Path(points(40, 0.1))
curves = Path(points(13), [1, 2, 3, 3, 4, 4, 4, 79, 1, 4, 4, 4, 2])
stairs = Path([(0.3, 0.3), (7.7, 0.3), (7.7, 4.2), (0, 0)], [1, 2, 2, 79])
turn = Affine2D().rotate_deg(20).scale(1.5, 0.7).translate(3, 4)

for path in walk, line, broken, curves, stairs:
    for options in {}, {"curves": True}, {"clip": (0, 0, 90, 80)}, {"snap": None}, {"snap": True, "stroke_width": 2}:
        cleaned = path.cleaned(remove_nans=True, **options)
        print(digest(cleaned.vertices[cleaned.codes % 79 > 0], cleaned.codes))
    print(digest(*path.to_polygons(turn, closed_only=False)))
    print(
        crc32(_path.convert_to_string(path, turn, (0, 0, 90, 80), None, None, 3, [b"m", b"l", b"", b"c", b"h"], True))
    )
print(digest(walk.cleaned(simplify=True).vertices[:-1], line.clip_to_bbox(Bbox([[0, 0], [60, 70]])).vertices))

ring = Path.circle((50, 50), 30)
for path in line, curves, ring:
    print(digest(path.contains_points(points(200)), path.contains_points(points(200), turn)))
print([int(ring.contains_points(points(300), radius=radius).sum()) for radius in (-20, 20)])
pieces = [Path(points(3)) for _ in range(12)]
print([int(piece.intersects_path(ring, filled)) for piece in pieces for filled in (False, True)])
print([int(piece.intersects_bbox(Bbox([[30, 30], [60, 50]]))) for piece in pieces])
print(ring.contains_path(Path.circle((50, 50), 9)), ring.contains_path(line))
print(Bbox([[20, 20], [70, 60]]).count_overlaps([Bbox(points(2)) for _ in range(20)]))
bounds = get_path_collection_extents(turn, [ring, broken], [turn.get_matrix()], np.array(points(5)), Affine2D())
print(digest(bounds.extents, bounds.minpos, turn.transform(points(4)), turn.transform((1, 2))))

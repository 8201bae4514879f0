"""Traces rays among spheres, with a vector class."""

from math import sqrt


class Vector:
    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self * (1 / sqrt(self.dot(self)))


class Sphere:
    def __init__(self, centre, radius):
        self.centre, self.radius = centre, radius

    def distance(self, origin, direction):
        gap = self.centre - origin
        along = gap.dot(direction)
        square = self.radius**2 - gap.dot(gap) + along * along
        return along - sqrt(square) if square > 0 and along > 0 else None


SPHERES = [Sphere(Vector(n % 3 * 2.0 - 2, n // 3 * 2.0 - 2, 7.0 + n % 2), 0.9) for n in range(9)]
LIGHT = Vector(1.0, 2.0, -2.0).unit()


def trace(origin, direction, bounces):
    hits = [
        (far, n) for n, it in enumerate(SPHERES) if (far := it.distance(origin, direction)) is not None and far > 1e-6
    ]
    if not hits:
        return 0.1
    far, n = min(hits)
    point = origin + direction * far
    normal = (point - SPHERES[n].centre).unit()
    shade = max(normal.dot(LIGHT), 0.0)
    return shade + (0.5 * trace(point, direction - normal * (2 * direction.dot(normal)), bounces - 1) if bounces else 0)


eye = Vector(0.0, 0.0, 0.0)
print(
    round(
        sum(trace(eye, Vector(x / 200 - 0.5, y / 200 - 0.5, 1.0).unit(), 2) for x in range(200) for y in range(200)), 3
    )
)

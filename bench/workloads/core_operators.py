"""Value classes: properties, `__slots__`, and operators, comparisons and subscripts written in Python."""

ROUNDS = 110_000


class Vector:
    __slots__ = ("x", "y")

    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __mul__(self, factor):
        return Vector(self.x * factor % 97, self.y * factor % 89)

    def __eq__(self, other):
        return self.x == other.x and self.y == other.y

    def __lt__(self, other):
        return self.norm < other.norm

    def __hash__(self):
        return self.x * 31 + self.y

    def __getitem__(self, axis):
        return self.y if axis else self.x

    def __len__(self):
        return 2

    @property
    def norm(self):
        return self.x * self.x + self.y * self.y


class Gauge:
    def __init__(self):
        self._level = 0

    @property
    def level(self):
        return self._level

    @level.setter
    def level(self, value):
        self._level = value % 1000


def main():
    position, step, gauge, seen = Vector(1, 2), Vector(3, 5), Gauge(), set()
    for i in range(ROUNDS):
        moved = (position + step) * 7
        if moved < position or moved == step:
            gauge.level += moved[i & 1] + len(moved)
        seen.add(moved)
        position = moved
    print(gauge.level, len(seen))


main()

"""Conway's life on sets and dicts keyed by tuples."""

STEPS = 130
AROUND = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def step(alive):
    neighbours = {}
    for x, y in alive:
        for dx, dy in AROUND:
            cell = ((x + dx) % 96, (y + dy) % 96)
            neighbours[cell] = neighbours.get(cell, 0) + 1
    return {cell for cell, count in neighbours.items() if count == 3 or (count == 2 and cell in alive)}


alive = {(x, y) for x in range(96) for y in range(96) if (x * x * 7 + y * y * y + x * y) % 11 < 4}
population = 0
for _ in range(STEPS):
    alive = step(alive)
    population += len(alive)
print(population)

"""Seeded keys of every kind, read and written, on arrays of several layouts and dtypes."""

import random
import zlib

import numpy as np

chance = random.Random(21)


def some_index(length):
    inside = lambda: chance.randint(-length, length - (chance.random() > 0.03))
    bound = lambda: chance.choice([None, chance.randint(-length - 2, length + 2)])
    return chance.choice(
        [
            inside,
            lambda: np.int8(inside()),
            lambda: slice(bound(), bound(), chance.choice([None, 2, -1, -3])),
            lambda: slice(None),
            lambda: [inside() for _ in range(chance.choice([0, 1, 2, 2]))],
            lambda: np.array([[inside()], [inside()]]),
            lambda: np.array([chance.random() < 0.5 for _ in range(length)]),
            lambda: chance.choice([None, None, ..., True, False]),
        ]
    )()


def arrays():
    cube = np.arange(60).reshape(3, 4, 5)
    yield from (cube, cube.T, cube[::-1, :, ::2].astype(">f4")[:, ::-1], cube.astype(object), cube.astype("U3"))
    yield np.rec.fromarrays([cube, cube.astype(object)], names="a,b").view(np.ndarray)


def outcome(action):
    try:
        result = action()
    except (IndexError, ValueError, TypeError) as error:
        return type(error).__name__, str(error)
    return type(result).__name__, np.shape(result), np.asarray(result).tolist()


def written(array, key):
    copy = array.copy("K")
    copy[key] = array.ravel()[: np.size(array[key])].reshape(np.shape(array[key]))[()]
    return copy


for array in arrays():
    log = []
    for _ in range(120):
        key = tuple(some_index(length) for length in array.shape[: chance.randint(1, 3)])
        log += [outcome(lambda: array[key]), outcome(lambda: written(array, key))]
    print(array.dtype, array.strides, zlib.crc32(repr(log).encode()))

grid = np.arange(12).reshape(3, 4)
print(grid[grid % 5 == 0], grid[:, [0, 2]].flags.f_contiguous, grid[1:, ::2].base is grid.base)
grid[1:] = grid[:-1]
grid[grid > 5] = -1
grid[[0, 0], [1, 1]] += 10
print(grid, grid.flat[5], grid.T.flat[[1, 4]], grid.T.flat[2:5])
grid.flat[::5] = [7, 8]
print(grid.take([0, 5], 1, mode="wrap"), grid.repeat([1, 0, 2], 0), grid.nonzero(), np.where(grid > 3, grid, 0.5))
np.put(grid.T, [0, 1], [-5])
np.putmask(grid, grid == 0, [1, 2, 3])
np.copyto(grid, [9, 9, 9, 9], where=grid < 0)
print(grid, np.choose([0, 1, 0], [[1, 2, 3], 7]), grid.compress([0, 1], axis=0), grid.diagonal(1))
for key in 3, (0, 0, 0), (..., ...), 1.0, [True], ([0, 1], [0, 1, 2]), "x":
    print(outcome(lambda: grid[key]))

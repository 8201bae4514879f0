"""Seeded takes, puts, repeats and totals, which have quick paths for contiguous rows of any width."""

import zlib

import numpy as np

chance = np.random.default_rng(8)


def show(action):
    try:
        result = np.asarray(action())
    except (IndexError, ValueError) as error:
        return type(error).__name__, str(error)
    return result.dtype.str, result.shape, zlib.crc32(result.tobytes())


def assigned(array, key, value):
    array = array.copy()
    array[key] = value
    return array


for dtype in "?", "i1", "u2", "f4", ">i4", "i8", "f8", "c16", "S3":
    for shape in (7,), (7, 1), (7, 3), (7, 0), (7, 2, 2, 2), (70_000,):
        whole = chance.integers(0, 9, shape).astype(dtype)
        for array in whole, whole[::-1], np.asfortranarray(whole):
            rows, mask = chance.integers(-7, 7, 20), chance.random(len(array)) < 0.5
            actions = [
                lambda: array[rows],
                lambda: array[rows.reshape(4, 5).T],
                lambda: array[rows.astype("i2")],
                lambda: array[np.array([0, len(array)])],
                lambda: array[mask],
                lambda: array.take(rows, axis=0),
                lambda: array.take(rows * 3, axis=0, mode="wrap"),
                lambda: assigned(array, rows, array[1]),
                lambda: assigned(array, rows % 7, array[rows[::-1]]),
                lambda: assigned(array, np.array([1, -len(array) - 1]), array[0]),
                lambda: assigned(array, slice(1, None), array[:-1]),
                lambda: array.repeat(3, axis=0),
                lambda: array.repeat(mask * 2, axis=0),
                lambda: array.argmax(),
            ]
            if dtype != "S3":
                actions += [array.sum, array.max, array.any, array.cumsum, lambda: array.sum(0), lambda: array.min(-1)]
                actions += [lambda: array.sum(-1), lambda: array.T @ array, lambda: array + np.array(True)]
            print(dtype, shape, zlib.crc32(repr(list(map(show, actions))).encode()))

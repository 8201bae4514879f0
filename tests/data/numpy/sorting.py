"""Sorting, selecting and searching, for every kind of dtype."""

import random
import zlib

import numpy as np

draw = random.Random(2)


def digest(*arrays):
    return zlib.crc32(repr([array.tolist() for array in arrays]).encode())


def numbers(dtype, count, spread):
    array = np.array([draw.randint(-spread, spread) for _ in range(count)]).astype(dtype)
    if array.dtype.kind in "fc":
        array /= 4
        array[::7] = np.nan
        array[3::11] = -np.inf
        array[5::13] = -0.0
    if array.dtype.kind == "c":
        array.imag = array.real[::-1]
    if array.dtype.kind in "mM":
        array[::5] = "NaT"
    return array


for dtype in "? i1 u1 i2 u4 i8 >i8 u8 f2 f4 f8 c8 M8[s] S9 U7 T O".split():
    results = []
    for count, spread in (0, 1), (1, 1), (7, 3), (100, 1000), (700, 20), (2500, 30000):
        array = numbers(dtype, count, spread)
        order = array.argsort(stable=True)
        ordered = np.sort(array, stable=True)
        assert np.array_equal(np.sort(array), ordered, equal_nan=array.dtype.kind in "fcM")
        keys = array[:70]
        places = (
            ordered.searchsorted(keys),
            array.searchsorted(keys, "right", order),
            ordered.searchsorted(ordered[:70]),
        )
        results.append(digest(order, ordered, array.argsort(stable=True, descending=True), *places))
        for ranks in ([count // 2], [0, count // 3, -1]) if count else ():
            for parted in np.partition(array, ranks), array[array.argpartition(ranks)]:
                low, high = parted[: ranks[0]], parted[ranks[0] :]
                rejoined = np.concatenate([np.sort(low), np.sort(high)])
                for got, wanted in (parted[ranks], ordered[ranks]), (rejoined, ordered):
                    assert np.array_equal(got, wanted, equal_nan=array.dtype.kind in "fcM")
    print(dtype, results)

wide = np.array([draw.choice([-(2**63), 0, 2**63 - 9]) + draw.randrange(9) for _ in range(900)])
words = np.array(["common prefix " * draw.randrange(3) + draw.choice(["", "a", "é", "\0"]) for _ in range(900)], object)
print(digest(wide.argsort(stable=True), words.argsort(stable=True), np.lexsort((wide, words, wide % 3))))
cube = numbers("f8", 60, 50).reshape(3, 4, 5).transpose(1, 0, 2)
print([digest(np.sort(cube, axis, stable=True), cube.argsort(axis, stable=True)) for axis in (0, 1, 2, None)])
people = np.array([("Bo", 30, {}), ("Al", 30, {}), ("Cy", 7, {})], [("name", "U2"), ("age", ">i2"), ("notes", "O")])
print(np.sort(people), np.sort(people, order="age"), people.argsort(order=["age", "name"]))
print(np.sort(np.array([3, np.nan, 1, 2], object)), np.unique([3, 1, 3, np.nan, np.nan], return_inverse=True))
print(np.sort(np.array([([256, 0],), ([1, 9],), ([1, -1],)], [("pair", "i4", 2)])))
for source in [
    "wide.sort(kind='x')",
    "wide.sort(kind='q', stable=True)",
    "wide.sort(order='a')",
    "wide.partition(900)",
    "wide.partition(1.0)",
    "np.broadcast_to(1, 3).sort()",
    "np.sort(np.array([1, 'a'], object))",
    "wide.searchsorted(1, side='up')",
    "wide.searchsorted(1, sorter=np.full(900, 900))",
    "np.lexsort(([1], [1, 2]))",
]:
    try:
        eval(source)
    except (TypeError, ValueError) as error:
        print(source, repr(error))

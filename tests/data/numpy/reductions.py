"""Reductions give numpy's bits in every layout; accumulate, reduceat, at and argmax agree too."""

import random
import warnings
import zlib

import numpy as np

random.seed(1)
NOISE = np.array([random.uniform(-1, 1) * 10 ** random.randint(-3, 3) for _ in range(1009)])


def noise(*shape):
    return np.resize(NOISE, shape)


def digest(result):
    return f"{zlib.crc32(np.asarray(result).tobytes()) % 65536:x}"


LAYOUTS = {
    "short": noise(7),
    "long": noise(20_011),
    "spaced": noise(20_011)[::-2],
    "matrix": noise(37, 150),
    "fortran": noise(37, 150).T,
    "narrow": noise(3000, 3),
    "window": noise(300, 50)[:, :41],
    "wide window": noise(3, 5000)[:, :4500],
    "cube": noise(9, 20, 17),
    "turned": noise(9, 20, 17).transpose(1, 2, 0),
    "holes": noise(9, 20, 17)[:, ::2, 1:],
    "repeated": np.broadcast_to(noise(40), (30, 40)),
}
for name, array in LAYOUTS.items():
    axes = [None, *range(array.ndim), *([(0, 2), (1, 2)] if array.ndim == 3 else [])]
    print(name, "sum", *(digest(array.sum(axis)) for axis in axes))
    print(name, "cast", *(digest(array.sum(axis, "D")) for axis in axes))
    print(name, "spread", *(digest([array.mean(axis), array.std(axis), array.var(axis, ddof=1)]) for axis in axes))
    print(name, "extremes", digest([array.max(), array.min(), array.argmax()]), digest(array.argmin(-1)))
    print(name, "scan", digest(array.cumsum(0)), array.sum(0).strides, array.cumsum(-1).strides)
for code in "?bHlefF":
    array = (abs(noise(40, 30)) % 5).astype(code)
    results = [array.sum(), array.sum(0), array.mean(1), array.var(), array.max(0), array.all(1), array[:3].cumprod(0)]
    print(code, *(result.dtype.char + digest(result) for result in results))

b, gaps = np.arange(6.0).reshape(2, 3), np.array([1, np.nan, 3, np.nan])
spans = np.array([3, 1, 2], "m8[s]")


def at(ufunc, array, *args):
    ufunc.at(array := np.array(array), *args)
    return array


CASES = """
b.sum(1, keepdims=True), b.sum(where=b > 2), b.max(0, initial=4), b.min(where=b > 1, initial=9), b.sum(())
b.sum(0, where=[True, False, True]), np.add.reduce(b, out=np.ones(3, int)), np.add.reduce(1), np.minmax(b, axis=1)
np.subtract.reduce(b, 1), np.divide.reduce([8, 2, 2]), np.hypot.reduce([3, 4]), np.gcd.reduce([12, 18])
np.bitwise_and.reduce(np.array([], "u1")), np.logaddexp.reduce([]), np.prod([]), np.sum(np.array([], object))
np.array([["a", "b"], ["c", "d"]], object).sum(), np.array([0, 2], object).any(), np.array([1, 2], object).cumsum()
gaps.max(), gaps.argmax(), gaps.argmin(), np.fmax.reduce(gaps), np.maximum.accumulate(gaps), np.sum([-0.0])
spans.sum(), spans.mean(), spans.max(), spans.argmin(), spans.cumsum()
np.sum([1e308, 1e308]), np.sum([np.inf, -np.inf]), np.cumprod([1e200, 1e200])
np.mean([]), np.var([1.0], ddof=1)
np.subtract.reduce(b, axis=None)
np.max([])
b.max(where=b > 1)
np.add.reduce(b, out=np.ones((1, 3)))
np.sqrt.reduce(b)
b.sum(2)
b.sum((0, 0))
np.subtract.accumulate(b, 1), np.logical_or.accumulate([0, 1, 0]), np.cumsum(5), b.cumsum(dtype=int)
np.add.accumulate(1)
np.add.reduceat(np.arange(8), [0, 4, 1, 5]), np.maximum.reduceat(b, [0, 2], axis=1), np.add.reduceat(b, [1, 0])
np.add.reduceat(b, [5])
at(np.add, [0, 0, 0], [0, 0, -1], 1), at(np.negative, [1, 2], [0]), at(np.subtract, b, (0, [1, 1]), [1, 2])
at(np.add, b, [1, 1], [1, 2, 3]), at(np.multiply, b, b > 3, 2), at(np.add, [1, 2], [0, 0], 1.5)
at(np.add, np.zeros(2, "u1"), [0, 0], 200), at(np.maximum, np.zeros(2, "f"), [1, 1], [0.1, -1])
at(np.add, [0], [1], 1)
at(np.add, b, [0, 1], [1, 2])
b.argmax(0, keepdims=True), b.argmax(keepdims=True), np.argmax(["a", "c", "b"]), np.argmin(np.array([2, 1], object))
np.argmax([])
"""

for case in CASES.strip().splitlines():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = repr(eval(case))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
    print(case, "->", result, *(f"[{warning.category.__name__}: {warning.message}]" for warning in caught))

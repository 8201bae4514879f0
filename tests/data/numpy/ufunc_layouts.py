"""Seeded calls on arrays of every layout: strided, reversed, transposed, broadcast, overlapping and masked."""

import random
import zlib

import numpy as np

random.seed(7)
np.seterr(all="ignore")
POOL = np.array([random.randint(-50, 50) / 7 for _ in range(499)])
LENGTHS = [0, 1, 1, 2, 3, 3, 5, 9, 40, 130, 1100]


def any_shape():
    while True:
        shape = random.choices(LENGTHS, k=random.randint(0, 3))
        if np.prod([length or 1 for length in shape]) < 7000:
            return shape


def any_array(shape, codes="ddddflb?"):
    order = random.sample(range(len(shape)), len(shape)) if random.random() < 0.4 else range(len(shape))
    steps = [random.choice([1, 1, 1, -1, 2]) for _ in shape]
    base = np.resize(np.roll(POOL, random.randrange(499)), [shape[at] * abs(steps[at]) for at in order])
    base = base.astype(random.choice(codes)).transpose([list(order).index(at) for at in range(len(shape))])
    return base[(*(slice(None, None, step) for step in steps), ...)]


def thinner(shape):
    return [random.choice([length, length, 1]) for length in shape[random.randint(0, len(shape)) // 2 :]]


def elementwise():
    ufunc, shape = random.choice([np.add, np.multiply, np.divide, np.less, np.remainder]), any_shape()
    left, right = any_array(shape), random.choice([any_array(thinner(shape)), any_array(thinner(shape)), 3, 0.5])
    out = random.choice([None, None, left, np.flip(left) if shape else left, any_array(shape, "df")])
    where = (
        any_array(thinner(shape), "?") if out is not None and ufunc is not np.less and random.random() < 0.3 else True
    )
    operands = random.sample([left, right], 2)
    return ufunc(*operands) if out is None else ufunc(*operands, out=out, where=where, casting="unsafe")


def reduction():
    shape = any_shape()
    axes = tuple(random.sample(range(len(shape)), random.randint(0, len(shape))))
    where = any_array(thinner(shape), "?") if random.random() < 0.2 else True
    ufunc, codes = random.choice([(np.add, "ddlf" if where is True else "l"), (np.maximum, "l"), (np.logical_or, "d?")])
    return ufunc.reduce(any_array(shape, codes), axes, keepdims=random.random() < 0.3, where=where, initial=0)


def along_axis():
    shape = [length or 1 for length in any_shape()] or [4]
    method = random.choice(["cumsum", "argmax", "argmin", "mean", "std"])
    return getattr(any_array(shape), method)(axis=random.choice([None, *range(len(shape))]))


def digest(result):
    result = np.asarray(result)
    steps = [step for step, length in zip(result.strides, result.shape, strict=True) if length > 1 and result.size]
    values = np.where(np.isnan(result), 99, result).astype(float).tobytes()
    return f"{zlib.crc32(values) % 4096:x}{result.dtype.char}{zlib.crc32(str(steps).encode()) % 16:x}"


for make in elementwise, reduction, along_axis:
    for _ in range(12):
        print(make.__name__, *(digest(make()) for _ in range(12)))

"""Floats as text, with every option."""

import random
import zlib

import numpy as np

draw = random.Random(1)


def samples(dtype, count):
    bits = np.frombuffer(draw.randbytes(count * np.dtype(dtype).itemsize), dtype)
    plain = [draw.randint(-99999, 99999) / draw.choice([1, 8, 10, 1000, 10**7]) for _ in range(count)]
    edges = [0.0, -0.0, 0.5, 0.95, 9.5, 0.05, 0.0001, 999.9999, 1.0004, 1024, 2.0**-14, 1048576.25, np.inf, np.nan]
    with np.errstate(over="ignore"):
        return [*bits, *np.array(plain + edges).astype(dtype)]


for dtype in "e", "f", "d":
    print(dtype, zlib.crc32(" ".join(map(str, samples(dtype, 1500))).encode()))
    for number in samples(dtype, 25):
        texts = []
        for _ in range(4):
            options = {"trim": draw.choice("k.0-"), "sign": draw.random() < 0.3, "pad_left": draw.choice([None, 6])}
            options["precision"] = precision = draw.choice([None, 1, 2, 3, 8, 20])
            options["unique"] = precision is None or draw.random() < 0.6
            options["min_digits"] = draw.choice([None, min(precision or 9, 5)])
            texts.append(np.format_float_scientific(number, exp_digits=draw.choice([None, 3]), **options))
            options |= {"fractional": draw.random() < 0.7, "pad_right": draw.choice([None, 5])}
            texts.append(np.format_float_positional(number, **options)[-30:])
        print(*texts, sep="|", end="|\n")

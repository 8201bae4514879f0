"""Writes the tables in src. Run it on CPython with numpy.

jump.bin is the polynomial that moves MT19937 on by 2**128 words, one bit for each coefficient, the lowest first.

ziggurat.bin has the layers of the normal and exponential ziggurats.
A seeded stream depends on the last bit of each layer's width, so the widths and thresholds are measured from what numpy
draws from chosen words. The file has four tables: normal and exponential for doubles, then for floats. Each of their 256
layers is a threshold (u64), a width (f64) and a height (f64), little-endian.
"""

import bisect
import math
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

BITS = np.random.SFC64(0)
GENERATOR = np.random.Generator(BITS)


def draw(method: str, dtype: str, word: int) -> tuple[float, bool]:
    """What `method` makes of `word` when zeros follow, and whether it needed no other word."""
    state = {"state": [word - 1 & 2**64 - 1, 0, 0, 1]}
    BITS.state = {"bit_generator": "SFC64", "state": state, "has_uint32": 0, "uinteger": 0}
    value = getattr(GENERATOR, method)(dtype=dtype)
    after = BITS.state
    return value, after["state"]["state"][3] == 2 and after["has_uint32"] == (dtype == "f")


def table(method: str, dtype: str, layer_shift: int, shift: int, density: Callable[[float], float]) -> bytes:
    span = 2 ** ((64 if dtype == "d" else 32) - shift - (3 if (method, dtype) == ("standard_normal", "d") else 0))

    def layer(index: int) -> bytes:
        def at(place: int) -> tuple[float, bool]:
            return draw(method, dtype, place << shift | index << layer_shift)

        threshold = bisect.bisect_left(range(span), True, key=lambda place: not at(place)[1])
        width = at(1)[0]
        return struct.pack("<Qdd", threshold, width, density(width * span) if index else 1.0)

    return b"".join(map(layer, range(256)))


def bell(x: float) -> float:
    return math.exp(-0.5 * x * x)


def decay(x: float) -> float:
    return math.exp(-x)


def characteristic_polynomial() -> int:
    """That of MT19937, by Berlekamp and Massey's method."""
    current, previous, length, gap, window = 1, 1, 0, 1, 0
    for seen, word in enumerate(np.random.MT19937(0).random_raw(3 * 19937)[19937:].tolist()):
        window = window << 1 | word & 1
        if (window & current).bit_count() & 1:
            corrected = current ^ previous << gap
            if 2 * length <= seen:
                previous, length, gap = current, seen + 1 - length, 0
            current = corrected
        gap += 1
    return int(f"{current:0{length + 1}b}"[::-1], 2)


def jump_polynomial() -> int:
    modulus, power = characteristic_polynomial(), 2
    for _ in range(128):
        power = int(f"{power:b}", 4)
        while (excess := power.bit_length() - modulus.bit_length()) >= 0:
            power ^= modulus << excess
    return power


(Path(__file__).parent / "src/jump.bin").write_bytes(jump_polynomial().to_bytes(2493, "little"))
tables = [
    table("standard_normal", "d", 0, 9, bell),
    table("standard_exponential", "d", 3, 11, decay),
    table("standard_normal", "f", 0, 9, bell),
    table("standard_exponential", "f", 1, 9, decay),
]
(Path(__file__).parent / "src/ziggurat.bin").write_bytes(b"".join(tables))

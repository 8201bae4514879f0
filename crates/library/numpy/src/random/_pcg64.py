"""O'Neill's permuted congruential generators, with 128 bits of state."""

from operator import index
from typing import Any, Self

import numpy as np
from numpy.random.bit_generator import BitGenerator

__all__ = ["PCG64"]

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_PERIOD = 1 << 128
_WORD = 1 << 64
# The golden section of the period.
_JUMP = 0x9E3779B97F4A7C15F39CC0605CEDC835


class _Congruential(BitGenerator):
    __slots__ = ()
    _noun = "RNG"
    _name: str
    _multiplier: int

    def __init__(self, seed: Any = None) -> None:
        BitGenerator.__init__(self, seed)
        a, b, c, d = self._seed_seq.generate_state(4, np.uint64).tolist()
        increment = (c << 65 | d << 1 | 1) % _PERIOD
        self._load(((increment + (a << 64 | b)) * _MULTIPLIER + increment) % _PERIOD, increment)

    def _load(self, state: int, increment: int, has_half: int = 0, half: int = 0) -> None:
        words = [state % _WORD, state >> 64, increment % _WORD, increment >> 64, has_half, half]
        self._stream.load(self._name, words)

    def _describe(self, words: Any) -> dict[str, Any]:
        a, b, c, d, has_half, half = words.tolist()
        return {"state": {"state": b << 64 | a, "inc": d << 64 | c}, "has_uint32": has_half, "uinteger": half}

    def _restore(self, state: dict[str, Any]) -> None:
        self._load(int(state["state"]["state"]), int(state["state"]["inc"]), state["has_uint32"], state["uinteger"])

    def advance(self, delta: int) -> Self:
        """Move on as if `delta` words had been drawn."""
        state, increment = self.state["state"].values()
        less = self._multiplier - 1
        # A wider modulus keeps the geometric series divisible.
        power = pow(self._multiplier, index(delta) % _PERIOD, less * _PERIOD)
        self._load((power * state + (power - 1) // less * increment) % _PERIOD, increment)
        return self

    def jumped(self, jumps: int = 1) -> Self:
        """Return a generator that is far ahead of this one."""
        return self._copy().advance(_JUMP * int(jumps))


class PCG64(_Congruential):
    """The default bit generator."""

    __slots__ = ()
    _name = "PCG64"
    _multiplier = _MULTIPLIER


class PCG64DXSM(_Congruential):
    """PCG64 with a cheaper step and a stronger output function."""

    __slots__ = ()
    _name = "PCG64DXSM"
    _multiplier = 0xDA942042E4DD58B5

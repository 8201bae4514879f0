"""Doty-Humphrey's small fast chaotic generator."""

from typing import Any

import numpy as np
from numpy.random.bit_generator import BitGenerator

__all__ = ["SFC64"]


class SFC64(BitGenerator):
    """A fast bit generator with 256 bits of state."""

    __slots__ = ()
    _noun = "RNG"

    def __init__(self, seed: Any = None) -> None:
        BitGenerator.__init__(self, seed)
        self._stream.load("SFC64", [*self._seed_seq.generate_state(3, np.uint64).tolist(), 1, 0, 0])
        self._stream.raw(12)

    def _describe(self, words: Any) -> dict[str, Any]:
        return {"state": {"state": words[:4]}, "has_uint32": int(words[4]), "uinteger": int(words[5])}

    def _restore(self, state: dict[str, Any]) -> None:
        self._stream.load("SFC64", [*state["state"]["state"], state["has_uint32"], state["uinteger"]])

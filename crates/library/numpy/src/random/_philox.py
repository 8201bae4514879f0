"""The counter-based generator of Salmon and others."""

from typing import Any, Self

import numpy as np
from numpy.random.bit_generator import BitGenerator

__all__ = ["Philox"]

_BLOCK = 4


def _words(value: Any, name: str, count: int) -> list[int]:
    """A number as 64-bit words, the lowest first, unless it is given so."""
    if np.ndim(value):
        if np.shape(value) != (count,):
            raise ValueError(f"{name} must have {count} elements when using array form")
        return np.asarray(value).astype(np.uint64).tolist()
    if not 0 <= int(value) < 1 << 64 * count:
        raise ValueError(f"{name} must be positive and less than 2**{64 * count}.")
    return [(int(value) >> 64 * place) % (1 << 64) for place in range(count)]


class Philox(BitGenerator):
    """Philox 4x64, with ten rounds."""

    __slots__ = ()

    def __init__(self, seed: Any = None, counter: Any = None, key: Any = None) -> None:
        if key is None:
            BitGenerator.__init__(self, seed)
            key = self._seed_seq.generate_state(2, np.uint64)
        elif seed is not None:
            raise ValueError("seed and key cannot be both used")
        self._start(0 if counter is None else counter, key)

    def _start(self, counter: Any, key: Any) -> None:
        words = _words(counter, "counter", 4) + _words(key, "key", 2)
        self._stream.load("Philox", [*words, 0, 0, 0, 0, _BLOCK, 0, 0])

    def _describe(self, words: Any) -> dict[str, Any]:
        state = {"counter": words[:4], "key": words[4:6]}
        rest = zip(("buffer_pos", "has_uint32", "uinteger"), words[10:].tolist(), strict=True)
        return {"state": state, "buffer": words[6:10], **dict(rest)}

    def _restore(self, state: dict[str, Any]) -> None:
        if not 1 <= state["buffer_pos"] <= _BLOCK:
            raise ValueError(f"buffer_pos must be between 1 and {_BLOCK}")
        words = [*state["state"]["counter"], *state["state"]["key"], *state["buffer"]]
        self._stream.load("Philox", [*words, state["buffer_pos"], state["has_uint32"], state["uinteger"]])

    def advance(self, delta: int) -> Self:
        """Add `delta` to the counter."""
        counter, key = self.state["state"].values()
        self._start((int.from_bytes(counter.tobytes(), "little") + int(delta)) % (1 << 256), key)
        return self

    def jumped(self, jumps: int = 1) -> Self:
        """Return a generator whose counter is `jumps * 2**128` ahead of this one's."""
        return self._copy().advance(int(jumps) << 128)

"""Matsumoto and Nishimura's Mersenne Twister."""

from operator import index
from typing import Any, Self

import numpy as np
from numpy.random.bit_generator import BitGenerator, SeedSequence

__all__ = ["MT19937"]

_WORDS = 624
_OUT_OF_RANGE = "Seed must be between 0 and 2**32 - 1"


class MT19937(BitGenerator):
    """The bit generator of `RandomState`."""

    __slots__ = ()

    def __init__(self, seed: Any = None) -> None:
        BitGenerator.__init__(self, seed)
        self._start_from(self._seed_seq, _WORDS - 1)

    def _start_from(self, sequence: Any, position: int) -> None:
        key = sequence.generate_state(_WORDS, np.uint32)
        key[0] = 1 << 31
        self._load(key, position)

    def _load(self, key: Any, position: int) -> None:
        if not 0 <= position <= _WORDS:
            raise ValueError(f"state position must be between 0 and {_WORDS}")
        if len(key) < _WORDS:
            raise IndexError(f"a state of MT19937 has {_WORDS} words, not {len(key)}")
        words = np.zeros(_WORDS + 3, np.uint64)
        words[:_WORDS], words[_WORDS] = key[:_WORDS], position
        self._stream.load("MT19937", words)

    def _legacy_seeding(self, seed: Any) -> None:
        """Seed it as `RandomState` does."""
        if seed is None:
            self._start_from(SeedSequence(), _WORDS)
        else:
            try:
                word = index(seed.squeeze() if hasattr(seed, "squeeze") else seed)
            except TypeError:
                self._seed_from_key(np.asarray(seed))
            else:
                if not 0 <= word < 1 << 32:
                    raise ValueError(_OUT_OF_RANGE)
                self._stream.seed_from_word(word)
        self._seed_seq = None

    def _seed_from_key(self, key: Any) -> None:
        if key.size == 0:
            raise ValueError("Seed must be non-empty")
        key = key.astype(np.int64, casting="safe")
        if key.ndim != 1:
            raise ValueError("Seed array must be 1-d")
        if (key >> 32).any():
            raise ValueError(_OUT_OF_RANGE)
        self._stream.seed_from_key(key)

    def _describe(self, words: Any) -> dict[str, Any]:
        return {"state": {"key": words[:_WORDS].astype(np.uint32), "pos": int(words[_WORDS])}}

    def _restore(self, state: dict[str, Any]) -> None:
        self._load(state["state"]["key"], state["state"]["pos"])

    @BitGenerator.state.setter
    def state(self, value: Any) -> None:
        if isinstance(value, tuple):
            if value[0] != "MT19937" or len(value) not in (3, 5):
                raise ValueError("state is not a legacy MT19937 state")
            value = {"bit_generator": "MT19937", "state": {"key": value[1], "pos": value[2]}}
        BitGenerator.state.fset(self, value)

    def jumped(self, jumps: int = 1) -> Self:
        """Return a generator that is `jumps * 2**128` words ahead of this one."""
        copy = self._copy()
        for _ in range(jumps):
            copy._stream.jump()
        return copy

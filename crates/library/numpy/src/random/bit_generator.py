"""Seed sequences, and what all bit generators have in common."""

import os
from abc import ABC, abstractmethod
from operator import index
from typing import Any, Self

import numpy as np
from _numpy_sampling import Bits, expand, mix

__all__ = ["BitGenerator", "SeedSequence"]


def _words(number: int) -> list[int]:
    """The 32-bit words of a seed, the lowest first."""
    if number < 0:
        raise ValueError("expected non-negative integer")
    if number < 1 << 32:
        return [number]
    return np.frombuffer(number.to_bytes((number.bit_length() + 31) // 32 * 4, "little"), "<u4").tolist()


def _seed_words(seed: Any, is_item: bool = False) -> list[int]:
    if isinstance(seed, (int, np.integer)):
        return _words(int(seed))
    if isinstance(seed, str):
        if not seed[:1].isdecimal():
            raise ValueError("unrecognized seed string")
        return _words(int(seed, 16 if seed.startswith("0x") else 10))
    if isinstance(seed, (float, np.inexact)):
        raise TypeError("seed must be integer")
    len(seed)
    if is_item:
        raise TypeError("SeedSequence does not accept nested sequences.")
    return [word for item in seed for word in _seed_words(item, True)]


def _child_count(n_children: int) -> int:
    if index(n_children) < 0:
        raise ValueError("n_children must be non-negative")
    return index(n_children)


class ISeedSequence(ABC):
    """Whatever can seed a bit generator."""

    @abstractmethod
    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any: ...


class ISpawnableSeedSequence(ISeedSequence):
    """A seed sequence that can make independent ones."""

    @abstractmethod
    def spawn(self, n_children: int) -> list[Self]: ...


@ISpawnableSeedSequence.register
class SeedlessSeedSequence:
    """For bit generators that need no seed."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        raise NotImplementedError("seedless SeedSequences cannot generate state")

    def spawn(self, n_children: int) -> list[Self]:
        return [self] * _child_count(n_children)


@ISpawnableSeedSequence.register
class SeedSequence:
    """Mixes entropy into the states of bit generators."""

    __slots__ = ("entropy", "n_children_spawned", "pool", "pool_size", "spawn_key")

    def __init__(
        self, entropy: Any = None, *, spawn_key: Any = (), pool_size: int = 4, n_children_spawned: int = 0
    ) -> None:
        if pool_size < 4:
            raise ValueError("The size of the entropy pool should be at least 4")
        if entropy is None:
            entropy = int.from_bytes(os.urandom(4 * pool_size))
        elif not isinstance(entropy, (int, np.integer, list, tuple, range, np.ndarray)):
            raise TypeError(f"SeedSequence expects int or sequence of ints for entropy not {entropy}")
        self.entropy, self.spawn_key = entropy, tuple(spawn_key)
        self.pool_size, self.n_children_spawned = index(pool_size), index(n_children_spawned)
        words = _seed_words(entropy)
        if self.spawn_key:
            # Without the padding, a key could pass for more entropy.
            words += [0] * (pool_size - len(words)) + _seed_words(self.spawn_key)
        self.pool = mix(words, pool_size)

    def __repr__(self) -> str:
        defaults = {"spawn_key": (), "pool_size": 4, "n_children_spawned": 0}
        shown = ["entropy"] + [name for name, default in defaults.items() if getattr(self, name) != default]
        return f"{type(self).__name__}(\n" + "".join(f"    {name}={getattr(self, name)!r},\n" for name in shown) + ")"

    def __reduce__(self) -> Any:
        # As real numpy writes it, with its checksum of the fields' names, so that pickles pass both ways.
        state = tuple(getattr(self, name) for name in SeedSequence.__slots__)
        extra = (vars(self),) if hasattr(self, "__dict__") else ()
        return globals()["__pyx_unpickle_SeedSequence"], (type(self), 0x3EAA222, None), state + extra

    def __setstate__(self, state: Any) -> None:
        self.entropy, self.n_children_spawned, self.pool, self.pool_size, self.spawn_key, *extra = state
        if extra:
            vars(self).update(extra[0])

    @property
    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("entropy", "spawn_key", "pool_size", "n_children_spawned")}

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        """Return the words that seed a bit generator."""
        dtype = np.dtype(dtype)
        if dtype.kind != "u" or dtype.itemsize < 4 or not dtype.isnative:
            raise ValueError("only support uint32 or uint64")
        return expand(self.pool, n_words * (dtype.itemsize // 4)).view(dtype)

    def spawn(self, n_children: int) -> list[Self]:
        """Return new sequences that are independent of this one and of each other."""
        count = _child_count(n_children)
        if self.n_children_spawned + count >= 1 << 32:
            raise OverflowError("too many children spawned")
        first, self.n_children_spawned = self.n_children_spawned, self.n_children_spawned + count
        keys = ((*self.spawn_key, number) for number in range(first, first + count))
        return [type(self)(self.entropy, spawn_key=key, pool_size=self.pool_size) for key in keys]


def __pyx_unpickle_SeedSequence(cls: Any, checksum: int, state: Any) -> Any:
    sequence = object.__new__(cls)
    if state is not None:
        sequence.__setstate__(state)
    return sequence


class BitGenerator:
    """The base of the sources of random bits."""

    __slots__ = ("_lock", "_seed_seq", "_stream")

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = object.__new__(cls)
        self._lock, self._seed_seq, self._stream = None, None, Bits()
        return self

    def __init__(self, seed: Any = None) -> None:
        if type(self) is BitGenerator:
            raise NotImplementedError("BitGenerator is a base class and cannot be instantized")
        self._seed_seq = seed if type(seed) is not int and isinstance(seed, ISeedSequence) else SeedSequence(seed)

    def __getstate__(self) -> Any:
        return self.state, self._seed_seq

    def __setstate__(self, state_seed_seq: Any) -> None:
        if isinstance(state_seed_seq, dict):
            self.state = state_seed_seq
        else:
            self.state, self._seed_seq = state_seed_seq

    def __reduce__(self) -> Any:
        return getattr(np.random._pickle, "__bit_generator_ctor"), (type(self),), self.__getstate__()

    @property
    def state(self) -> Any:
        return {"bit_generator": type(self).__name__, **self._describe(self._stream.words())}

    @state.setter
    def state(self, value: Any) -> None:
        if not isinstance(value, dict):
            raise TypeError("state must be a dict")
        if value.get("bit_generator") != type(self).__name__:
            raise ValueError(f"state must be for a {type(self).__name__} {self._noun}")
        self._restore(value)

    _noun = "PRNG"

    def _describe(self, words: Any) -> dict[str, Any]:
        """The state that these words of the native stream mean."""
        raise NotImplementedError("Not implemented in base BitGenerator")

    def _restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError("Not implemented in base BitGenerator")

    def _copy(self) -> Self:
        """One in the same state, which spawns other children."""
        copy = type(self)()
        copy.state = self.state
        return copy

    @property
    def seed_seq(self) -> Any:
        return self._seed_seq

    @property
    def lock(self) -> Any:
        """For programs that ask for it. No other thread runs during a draw."""
        if self._lock is None:
            from threading import RLock

            self._lock = RLock()
        return self._lock

    @property
    def capsule(self) -> Any:
        raise NotImplementedError("a bit generator has no address in the sandbox; draw from it with random_raw()")

    ctypes = cffi = capsule

    def spawn(self, n_children: int) -> list[Self]:
        """Return new bit generators that are independent of this one and of each other."""
        if not isinstance(self._seed_seq, ISpawnableSeedSequence):
            raise TypeError("The underlying SeedSequence does not implement spawning.")
        return [type(self)(seed=child) for child in self._seed_seq.spawn(n_children)]

    def random_raw(self, size: Any = None, output: bool = True) -> Any:
        """Return the generator's own words."""
        words = self._stream.raw(size)
        return words if output else None

    def _benchmark(self, cnt: int, method: str = "uint64") -> None:
        if method not in ("uint64", "double"):
            raise ValueError("Unknown method")
        np.random.Generator(self).random(cnt)

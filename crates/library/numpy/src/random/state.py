"""Seeding, saving and restoring generators. Each class here holds methods of the native one of the same name."""

import warnings
from collections import namedtuple
from collections.abc import Sequence
from typing import Any

import numpy as np
from _numpy_sampling import attach, attached, set_spare_normal, spare_normal
from numpy.random import _generator, mtrand
from numpy.random._mt19937 import MT19937
from numpy.random._pcg64 import PCG64
from numpy.random.bit_generator import BitGenerator

interface = namedtuple("interface", "state_address state next_uint64 next_uint32 next_double bit_generator")


def default_rng(seed: Any = None) -> Any:
    """Return a `Generator`: a new one on PCG64, unless `seed` is or has a bit generator."""
    if isinstance(seed, _generator.Generator):
        return seed
    if isinstance(seed, mtrand.RandomState):
        seed = seed._bit_generator
    return _generator.Generator(seed if isinstance(seed, BitGenerator) else PCG64(seed))


default_rng.__module__ = "numpy.random"


def _is_bit_generator(value: Any) -> bool:
    """Whether it is one, or by mistake the class of one."""
    return issubclass(value if isinstance(value, type) else type(value), BitGenerator)


def set_bit_generator(source: Any, bitgen: Any) -> None:
    if isinstance(bitgen, type):
        raise ValueError("Invalid bit generator. The bit generator must be instantized.")
    attach(source, bitgen)


def seed_shared(source: Any, seed: Any = None) -> None:
    """`numpy.random.seed`, which keeps to the kind of bit generator that is in use."""
    bits = attached(source)
    if bits is None or isinstance(bits, MT19937):
        source.seed(seed)
    else:
        bits.state = type(bits)(seed).state
        set_spare_normal(source, None)


class Generator:
    def __init__(self: Any, bit_generator: Any) -> None:
        if isinstance(bit_generator, type) and _is_bit_generator(bit_generator):
            raise ValueError("Invalid bit generator. The bit generator must be instantiated.")
        attach(self, bit_generator)

    def __getstate__(self) -> None:
        return None

    def __setstate__(self: Any, bit_gen: Any) -> None:
        # Pickles from before numpy 2 have a state.
        if isinstance(bit_gen, dict):
            self.bit_generator.state = bit_gen

    def __reduce__(self: Any) -> Any:
        return getattr(np.random._pickle, "__generator_ctor"), (self.bit_generator,), None

    def spawn(self: Any, n_children: int) -> list[Any]:
        return [type(self)(bits) for bits in self.bit_generator.spawn(n_children)]


class RandomState:
    def __init__(self: Any, seed: Any = None) -> None:
        if _is_bit_generator(seed):
            set_bit_generator(self, seed)
        elif attached(self) is not None:
            attach(self, MT19937(0))
            RandomState.seed(self, seed)
        elif seed is not None:
            RandomState.seed(self, seed)

    def __getstate__(self: Any) -> Any:
        return self.get_state(legacy=False)

    def __setstate__(self: Any, state: Any) -> None:
        self.set_state(state)

    def __reduce__(self: Any) -> Any:
        return getattr(np.random._pickle, "__randomstate_ctor"), (self._bit_generator,), self.__getstate__()

    def seed(self: Any, seed: Any = None) -> None:
        bits = attached(self) or MT19937.__new__(MT19937)
        if not isinstance(bits, MT19937):
            raise TypeError("can only re-seed a MT19937 BitGenerator")
        bits._legacy_seeding(seed)
        attach(self, bits)

    def get_state(self: Any, legacy: bool = True) -> Any:
        state = self._bit_generator.state
        spare = spare_normal(self)
        state.update(has_gauss=int(spare is not None), gauss=spare or 0.0)
        if legacy and state["bit_generator"] == "MT19937":
            return "MT19937", state["state"]["key"], state["state"]["pos"], state["has_gauss"], state["gauss"]
        if legacy:
            message = "get_state and legacy can only be used with the MT19937 BitGenerator. "
            warnings.warn(message + "To silence this warning, set `legacy` to False.", RuntimeWarning, stacklevel=1)
        return state

    def set_state(self: Any, state: Any) -> None:
        if not isinstance(state, dict):
            if not isinstance(state, Sequence):
                raise TypeError("state must be a dict or a tuple.")
            if state[0] != "MT19937":
                raise ValueError("set_state can only be used with legacy MT19937 state instances.")
            spare = {"has_gauss": state[3], "gauss": state[4]} if len(state) > 3 else {}
            state = {"bit_generator": "MT19937", "state": {"key": state[1], "pos": state[2]}, **spare}
        elif "bit_generator" not in state or "state" not in state:
            raise ValueError("state dictionary is not valid.")
        bits = attached(self) or MT19937.__new__(MT19937)
        bits.state = state
        attach(self, bits)
        set_spare_normal(self, state.get("gauss", 0.0) if state.get("has_gauss") else None)

    def random_integers(self: Any, low: Any, high: Any = None, size: Any = None) -> Any:
        low, high = (1, low) if high is None else (low, high)
        message = f"This function is deprecated. Please call randint({low}, {high} + 1) instead"
        warnings.warn(message, DeprecationWarning, stacklevel=1)
        return self.randint(low, int(high) + 1, size=size, dtype="l")

    def tomaxint(self: Any, size: Any = None) -> Any:
        words = self.randint(1 << 64, size=size, dtype=np.uint64)
        if size is None:
            return int(words) >> 1
        words >>= 1
        return words.view(np.int64)

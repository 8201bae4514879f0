"""Seeded calls of the data libraries with hostile arguments. Any outcome will do that is not a crash or an overrun."""

import importlib, random, sys, types, warnings
import numpy as np
import pandas as pd

warnings.simplefilter("ignore")


class Meddler:
    """Its hooks shrink, retype and empty the arrays of the call that is under way."""

    def meddle(self, *args, **kwargs):
        for victim in victims:
            try:
                victim.resize(0, refcheck=False) if chance.random() < 0.5 else victim.__setstate__(np.zeros(1, "i1").__reduce__()[2])
            except Exception:
                pass
        return 1

    __index__ = __hash__ = __eq__ = __lt__ = __gt__ = __add__ = __mul__ = __call__ = __len__ = meddle

    def __float__(self):
        return float(self.meddle())


ARRAYS = """
np.arange(4.0)
np.arange(4)
np.array([3, -1, 0, 2])
np.array([2**62, -2**63, 9, -9])
np.arange(4).reshape(2, 2).T
np.arange(8.0).reshape(4, 2)[::-1]
np.array([[np.nan, np.inf], [0.0, 1e308]])
np.zeros((0, 3))
np.zeros((2, 0, 2**40), "i1")
np.zeros(0, int)
np.array(2)
np.ones(4, bool)
np.ones(4, "u1")
np.arange(4, dtype=">i2")
np.zeros(33, "u1")[1:].view("f8")
np.array([1j, np.nan])
np.array(["a", "é" * 9, "", "1"])
np.array(["a", "2020-01-01"], "T")
np.ndarray(4, "S0")
np.array(["a", None, 1.5, "2020-01-01"], object)
np.array([Meddler(), Meddler(), 1, 2], object)
np.array([2**63 - 1, 0, -2**63, 1], "M8[D]")
np.array([2**63 - 1, 0, -2**63, 1], "m8[ns]")
np.zeros(4, "O,(2,)f4,U2")
np.broadcast_to(1.0, 2**40)
np.broadcast_to(1, (2**20, 2**20))
np.ones((700, 700))
""".strip().splitlines()
OTHERS = [
    "0", "1", "2", "-1", "4", "64", "2**31", "2**62", "-2**63", "0.5", "1e308", "np.nan", "None", "True", "'a'", "'D'",
    "'9' * 99", "b'abcdefgh'", "()", "(2, 2)", "(2**62, 4)", "[0, 1]", "[[1], [2]]", "slice(None, None, -2**62)",
    "float", "object", "'U'", "Meddler()", "np.int8(-128)", "np.timedelta64(2**63 - 1, 'W')",
]  # fmt: skip
RECEIVERS = [
    "np.random.default_rng(0)", "np.random.RandomState(0)", "np.add", "np.maximum", "np.float64(1)", "np.dtype('i4,O')",
    "np.nditer(np.ones((2, 2)), ['multi_index'])", "pd.Timestamp.max", "pd.Timedelta.min", "pd.Period('2020', 'D')",
    "pd._libs.hashtable.Int64HashTable()", "pd._libs.hashtable.PyObjectHashTable()", "pd.Index([3, 1, 1])._engine",
    "pd._libs.internals.BlockPlacement(slice(0, 3))", "pd._libs.sparse.IntIndex(4, [1])",
]  # fmt: skip
# These write files, or change how later calls behave.
SKIPPED = ("test", "info", "show_", "set_", "seterr", "setbufsize", "save", "dump", "tofile", "add_", "__init", "__set")


def members(owner, value):
    found = vars(value) if isinstance(value, types.ModuleType) else {it: getattr(type(value), it, 0) for it in dir(value)}
    return [f"{owner}.{name}" for name in sorted(found) if callable(found[name]) and not name.startswith(SKIPPED)]


MODULES = ["numpy", "numpy.linalg", "numpy.fft", "numpy.strings", "numpy._core._multiarray_umath"]
MODULES += sorted(name for name in sys.modules if name.startswith("pandas._libs."))
TARGETS = [target for name in MODULES for target in members(f"module({name!r})", importlib.import_module(name))]
TARGETS += [target for receiver in RECEIVERS for target in members(receiver, eval(receiver))]
TARGETS += members("kept({})", np.zeros((2, 2))) * 4
module, victims, chance = importlib.import_module, [], random.Random()


def kept(array):
    victims.append(array)
    return array


def call(target):
    """The source of a call."""
    argument = lambda: f"kept({chance.choice(ARRAYS)})" if chance.random() < 0.6 else chance.choice(OTHERS)
    arguments = [argument() for _ in range(chance.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6]))]
    return f"{target.format(chance.choice(ARRAYS))}({', '.join(arguments)})"


def sweep(numbers):
    """Most arguments are of the wrong type, so each function gets several tries."""
    for number in numbers:
        chance.seed(number)
        target = chance.choice(TARGETS)
        for _ in range(25):
            print("\0", number, source := call(target))
            victims.clear()
            try:
                eval(source)
                break
            except Exception:
                pass

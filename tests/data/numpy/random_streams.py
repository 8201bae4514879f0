"""Every distribution, on every bit generator, gives numpy's numbers and leaves the stream where numpy does."""

import pickle
import zlib

import numpy as np
from numpy.random import MT19937, PCG64, PCG64DXSM, SFC64, Generator, Philox, RandomState, SeedSequence

LAWS = {
    "random": [()],
    "uniform": [(-3, 7.5)],
    "standard_normal": [()],
    "normal": [(3, 0.7)],
    "standard_exponential": [()],
    "exponential": [(2.5,)],
    "standard_gamma": [(0,), (0.3,), (1,), (7.5,)],
    "gamma": [(2, 3)],
    "beta": [(0.4, 0.7), (2, 5), (1e-4, 1e-4), (1e-110, 2e-110)],
    "chisquare": [(3,)],
    "noncentral_chisquare": [(3, 2), (0.5, 30), (2, 0)],
    "f": [(3, 8)],
    "noncentral_f": [(3, 8, 1.5)],
    "standard_cauchy": [()],
    "standard_t": [(4,)],
    "vonmises": [(1, 2), (3, 1e-9), (0, 1e-6), (3.1415, 1e7)],
    "pareto": [(2.5,)],
    "weibull": [(1.5,), (0,)],
    "power": [(3,)],
    "laplace": [(1, 2)],
    "gumbel": [(1, 2)],
    "logistic": [(1, 2)],
    "lognormal": [(1, 0.5)],
    "rayleigh": [(2,)],
    "wald": [(3, 2)],
    "triangular": [(1, 2, 5)],
    "binomial": [(10, 0.3), (40, 0.9), (500, 0.5), (10**6, 0.7), (0, 0.5), (5, 0), (5, 1)],
    "negative_binomial": [(5, 0.3)],
    "poisson": [(0,), (3.5,), (12,), (1e4,), (1e14,)],
    "zipf": [(2,), (1.2,)],
    "geometric": [(0.5,), (0.01,)],
    "hypergeometric": [(10, 5, 4), (5, 10, 12), (300, 200, 100), (20, 300, 250), (30, 30, 10)],
    "logseries": [(0.6,), (0.999,)],
}


def digest(values):
    values = np.asarray(values)
    # The last digits of a logarithm or a power depend on the platform.
    rounded = values.astype(np.float32) if values.dtype == np.float64 else values
    return f"{values.dtype}{list(values.shape)}:{zlib.crc32(rounded.tobytes()):08x}"


def both(seed):
    return Generator(PCG64(seed)), RandomState(seed)


np.seterr(all="ignore")
for name, cases in LAWS.items():
    for parameters in cases:
        line = []
        for source in both(7):
            draw = getattr(source, name)
            line += [digest(draw(*parameters, size=1500)), type(draw(*parameters)).__name__]
            line += [digest(draw(*([it] * 3 for it in parameters), size=(2, 3))), source.random()]
        print(name, parameters, *line)

source = Generator(SFC64(1))
for dtype in "fd":
    print(digest(source.random(99, dtype)), digest(source.standard_normal(20000, dtype)))
    print(digest(source.standard_exponential(20000, dtype)), digest(source.standard_exponential(99, dtype, "inv")))
    print([digest(source.standard_gamma(shape, 500, dtype)) for shape in (0.5, 1, 4)], source.random())
print(source.standard_normal(4).tolist(), RandomState(0).randn(3).tolist())

for new, old in [both(3)]:
    for dtype in "?bBhHiIlL":
        top = 2 if dtype == "?" else np.iinfo(dtype).max + 1
        for high in {1, 2, max(top // 3 * 2, 1), top}:
            drawn = [new.integers(high, size=700, dtype=dtype), old.randint(high, size=700, dtype=dtype)]
            drawn += [new.integers([0, 0], high - 1, (9, 2), dtype, True), old.randint([0, 0], high, (9, 2), dtype)]
            print(dtype, high, *map(digest, drawn), repr(new.integers(high, dtype=dtype)))
    print(repr(new.integers(-5, 5)), repr(old.randint(-5, 5)), new.bytes(5), old.bytes(5), old.tomaxint(2))

for source in both(11):
    chances = [0.1, 0.2, 0, 0.7]
    print(source.choice(9), source.choice(list("abcd"), 5, p=chances), source.choice(4, 3, False, chances))
    print([digest(source.choice(count, size, False)) for count, size in [(9, 9), (500, 90), (20000, 900)]])
    items, table = list(range(12)), np.arange(12).reshape(4, 3)
    source.shuffle(items)
    source.shuffle(table)
    print(items, table.tolist(), digest(source.permutation(3000)), source.permutation(list("abcde")))
    print(source.multinomial(20, chances, 3).tolist(), source.multinomial(900, [0, 0.5, 0.5]))
    print(source.dirichlet([1, 2, 3], 2).round(9).tolist(), source.dirichlet([0.01, 0.05, 0.02]).round(9))
    print(source.multivariate_normal([1, 2, 3], [[2, 0.3, 0], [0.3, 1, -0.4], [0, -0.4, 3]], 2).round(9).tolist())
    print(source, pickle.loads(pickle.dumps(source)).random() == source.random())

source = np.random.default_rng(5)
print(
    source.permuted(np.arange(6).reshape(2, 3), axis=1).tolist(), source.permuted(np.arange(6).reshape(2, 3).T).tolist()
)
print(
    [source.multivariate_hypergeometric([9, 30, 21], n, None, how) for n in (7, 45) for how in ("count", "marginals")]
)
print([child.integers(1000) for child in source.spawn(2)], SeedSequence([1, 2**70], spawn_key=[3]).generate_state(2))

for kind in MT19937, PCG64, PCG64DXSM, Philox, SFC64:
    bits = kind(2024)
    line = [bits.random_raw(), digest(bits.random_raw(700)), Generator(bits).random(dtype="f")]
    line += [bits.jumped().random_raw()] if hasattr(bits, "jumped") else []
    line += [bits.advance(-(2**70)).random_raw()] if hasattr(bits, "advance") else []
    print(kind.__name__, *line, pickle.loads(pickle.dumps(bits)).random_raw() == bits.random_raw())

np.random.seed([1, 2, 3])
np.random.normal()
saved = np.random.get_state()
first = np.random.normal(size=2)
np.random.set_state(saved)
print(saved[2:4], first, np.random.normal(size=2))

for call in [
    lambda: source.normal(0, -1),
    lambda: source.normal([1, 2], size=3),
    lambda: source.binomial(3, [0.5, np.nan]),
    lambda: source.integers(5, 5),
    lambda: source.integers(300, dtype="u1"),
    lambda: source.choice(3, p=[0.5, 0.1, 0.1]),
    lambda: np.random.choice(3, 4, replace=False),
    lambda: np.random.seed(-1),
    lambda: source.random(out=np.zeros(3, "f")),
]:
    try:
        call()
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)

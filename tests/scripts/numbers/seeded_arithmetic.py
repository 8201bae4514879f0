# ruff: noqa: SIM905
import cmath
import math
import operator
import random
from zlib import crc32

rng = random.Random(314)


def outcome(function, *args):
    try:
        return repr(function(*args))
    except (ArithmeticError, ValueError, TypeError) as error:
        return f"{type(error).__name__}: {error}"


def digest(name, function, make_args, count=40):
    print(name, crc32("\n".join(outcome(function, *make_args()) for _ in range(count)).encode()))


def integer():
    bits = rng.choice([2, 31, 53, 62, 63, 64, 65, 128, 129, 400, 1100])
    size = rng.choice([rng.getrandbits(bits), (1 << bits) - rng.randrange(2)])
    return rng.choice([size, -size])


def real():
    return rng.choice(
        [rng.uniform(-3, 3), rng.randrange(-9999, 9999) / 1000, math.ldexp(rng.random(), rng.randrange(-1074, 1024))]
    )


for name in "add sub mul floordiv mod truediv and_ or_ xor lt eq".split():
    digest(name, getattr(operator, name), lambda: (integer(), integer()))
for function in operator.lshift, operator.rshift:
    digest(function.__name__, function, lambda: (integer(), rng.randrange(200)))
for function in float, hash, hex, math.isqrt, int.bit_count, operator.invert:
    digest(function.__name__, function, lambda: (integer(),))
digest("gcd", math.gcd, lambda: (integer(), integer()))
digest("modular pow", pow, lambda: (integer(), rng.randrange(-99, 999), integer()))
digest("round int", round, lambda: (integer(), -rng.randrange(30)))
digest("round float", round, lambda: (real(), rng.randrange(-3, 18)), 200)
digest("mixed", lambda a, b: (a < b, a == b, divmod(a, b)), lambda: (integer(), real()))
digest("float parts", lambda x: (hash(x), x.hex(), float.fromhex(x.hex()), x.as_integer_ratio()), lambda: (real(),))
digest("sums", lambda xs: (math.fsum(xs), math.hypot(*xs)), lambda: ([real() for _ in range(5)],))
digest(
    "complex", lambda a, b: (a * b, a / b, cmath.sqrt(a)), lambda: (complex(real(), real()), complex(real(), real()))
)

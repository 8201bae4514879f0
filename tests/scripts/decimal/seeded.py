# ruff: noqa: B023
import decimal
import random
from decimal import Context, Decimal
from zlib import crc32

rng = random.Random(314)


def outcome(function, *args):
    try:
        return repr(function(*args))
    except (ArithmeticError, ValueError, TypeError) as error:
        return f"{type(error).__name__}: {error}"


def digest(name, function, make_args, count=40):
    print(name, crc32("\n".join(outcome(function, *make_args()) for _ in range(count)).encode()))


ROUNDINGS = sorted(name for name in dir(decimal) if name.startswith("ROUND_"))


def number():
    if rng.random() < 0.08:
        return Decimal(rng.choice(["Inf", "-Inf", "NaN", "sNaN12", "0", "-0", "1.00", "-1"]))
    digits = "".join(rng.choices(rng.choice(["0123456789", "09", "01", "05"]), k=rng.choice([1, 2, 5, 20, 45])))
    return Decimal(f"{rng.choice(['', '', '-'])}{digits}E{rng.choice([0, rng.randint(-3, 3), rng.randint(-40, 40)])}")


def context():
    limit = rng.choice([9, 50, 999999])
    return Context(rng.choice([1, 3, 9, 28, 40]), rng.choice(ROUNDINGS), -limit, limit, 1, rng.randrange(2), [], [])


def run(name, context, *operands):
    return getattr(context, name)(*operands), context


OPERATIONS = {
    1: "plus minus exp ln log10 logb sqrt normalize next_plus next_minus to_integral_exact to_eng_string logical_invert",
    2: "add subtract multiply divide divmod remainder_near power quantize compare_total max min_mag next_toward rotate scaleb",
    3: "fma power",
}
for count, names in OPERATIONS.items():
    for name in names.split():
        digest(name, run, lambda: (name, context(), *[number() for _ in range(count)]), 15)
digest(
    "format",
    format,
    lambda: (number(), rng.choice(["", "+", "012,"]) + rng.choice(["", ".0", ".4"]) + rng.choice("efg%")),
    60,
)

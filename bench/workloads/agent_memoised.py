"""`lru_cache`, `partial`, `reduce` and the `operator` module."""

import operator
from functools import cache, lru_cache, partial, reduce

ROUNDS = 9


@cache
def paths(rows, columns):
    return 1 if not rows or not columns else (paths(rows - 1, columns) + paths(rows, columns - 1)) % 1_000_003


@lru_cache(maxsize=256)
def rate(currency, day):
    return len(currency) + day % 7


total = 0
for turn in range(ROUNDS):
    paths.cache_clear()
    total += paths(120 + turn, 150)
    euro = partial(rate, "EUR")
    total += sum(euro(day * day % 300) for day in range(40_000))
    total += reduce(operator.xor, map(operator.itemgetter(1), enumerate(range(turn, 60_000))))
print(total, rate.cache_info().hits)

"""Summaries of seeded samples with `random`, `statistics` and `math`."""

import math
import random
import statistics

ROUNDS = 30

rng = random.Random(7)
total = 0.0
for turn in range(ROUNDS):
    xs = [rng.gauss(50, 12) for _ in range(2500)]
    ys = [x * 0.8 + rng.uniform(-5, 5) for x in xs]
    dice = [rng.randint(1, 6) for _ in range(2500)]
    rng.shuffle(dice)
    total += statistics.mean(xs) + statistics.median(ys) + statistics.stdev(xs) + statistics.mode(dice)
    total += statistics.correlation(xs, ys) + statistics.quantiles(xs, n=10)[8]
    total += math.fsum(math.log1p(abs(x)) for x in rng.sample(xs, 500))
print(f"{total:.6f}")

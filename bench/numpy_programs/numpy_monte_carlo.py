"""Simulates price paths, and reports the value at risk and the price of an option."""

import numpy as np

rng = np.random.default_rng(1)
for volatility in 0.1, 0.2, 0.3:
    steps = rng.normal(0.05 / 252, volatility / np.sqrt(252), (10_000, 252))
    paths = 100 * np.exp(steps.cumsum(axis=1))
    drawdown = (1 - paths / np.maximum.accumulate(paths, axis=1)).max(axis=1)
    payoff = np.maximum(paths.mean(axis=1) - 100, 0)
    print(np.percentile(paths[:, -1], [1, 5, 50]).round(4), drawdown.mean().round(6), payoff.std().round(6))

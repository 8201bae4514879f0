"""Fits a linear model three ways, and trains a small network."""

import numpy as np

rng = np.random.default_rng(4)
x = rng.normal(size=(5000, 40))
y = x @ rng.normal(size=40) + rng.normal(size=5000)
x = (x - x.mean(axis=0)) / x.std(axis=0)
exact, ridge = np.linalg.lstsq(x, y)[0], np.linalg.solve(x.T @ x + np.eye(40), x.T @ y)
print(exact[:3].round(5), ridge[:3].round(5), np.linalg.eigvalsh(np.cov(x.T))[-1].round(5))
hidden, output, target = rng.normal(size=(40, 32)) * 0.1, rng.normal(size=32) * 0.1, y > 0
for _ in range(1500):
    batch = rng.integers(0, len(x), 128)
    active = np.tanh(x[batch] @ hidden)
    error = 1 / (1 + np.exp(-active @ output)) - target[batch]
    hidden -= 0.1 * x[batch].T @ (np.outer(error, output) * (1 - active**2)) / 128
    output -= 0.1 * active.T @ error / 128
print(((np.tanh(x @ hidden) @ output > 0) == target).mean())

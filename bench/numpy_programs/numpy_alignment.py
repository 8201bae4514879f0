"""Aligns two sequences with a table that is filled one item at a time."""

import numpy as np

rng = np.random.default_rng(3)
first, second = ("".join(rng.choice(list("ACGT"), 600)) for _ in range(2))
table = np.zeros((len(first) + 1, len(second) + 1), dtype=int)
table[0], table[:, 0] = -np.arange(len(second) + 1), -np.arange(len(first) + 1)
for i, a in enumerate(first, 1):
    for j, b in enumerate(second, 1):
        table[i, j] = max(table[i - 1, j - 1] + (1 if a == b else -1), table[i - 1, j] - 1, table[i, j - 1] - 1)
print(table[-1, -1], np.unravel_index(table.argmax(), table.shape))

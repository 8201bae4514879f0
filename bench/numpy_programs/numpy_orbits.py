"""Integrates a few bodies step by step, with a small array for each vector."""

import numpy as np

rng = np.random.default_rng(2)
places, speeds, masses = rng.normal(size=(4, 3)) * 5, rng.normal(size=(4, 3)) * 0.1, rng.uniform(1, 2, 4)
for _ in range(6000):
    for i in range(4):
        force = np.zeros(3)
        for j in range(4):
            if i != j:
                apart = places[j] - places[i]
                force += masses[j] * apart / (np.linalg.norm(apart) ** 3 + 1)
        speeds[i] += force * 0.001
    places += speeds * 0.001
print(places.round(5))

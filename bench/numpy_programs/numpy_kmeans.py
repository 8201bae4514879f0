"""Clusters points with k-means, then scores the clusters."""

import numpy as np

rng = np.random.default_rng(0)
points = np.concatenate([rng.normal(centre, 1.0, (8000, 6)) for centre in range(0, 15, 3)])
centres = points[rng.choice(len(points), 5, replace=False)]
for _ in range(25):
    distances = ((points[:, None, :] - centres[None]) ** 2).sum(axis=2)
    labels = distances.argmin(axis=1)
    centres = np.array([points[labels == cluster].mean(axis=0) for cluster in range(5)])
print(np.bincount(labels), round(float(distances.min(axis=1).mean()), 6))

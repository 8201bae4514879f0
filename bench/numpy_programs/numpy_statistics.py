"""Summarises a million measurements: outliers, groups, ranks and a bootstrap."""

import numpy as np

rng = np.random.default_rng(6)
values, groups = rng.lognormal(size=1_000_000), rng.integers(0, 500, 1_000_000)
values[rng.random(len(values)) < 0.01] = np.nan
clean = np.where(np.isnan(values), np.nanmedian(values), values)
low, high = np.quantile(clean, [0.25, 0.75])
kept = clean[(clean > low - 1.5 * (high - low)) & (clean < high + 1.5 * (high - low))]
names, counts = np.unique(groups, return_counts=True)
means = np.bincount(groups, clean) / counts
order = np.argsort(clean)
print(
    len(kept),
    np.histogram(kept, 8)[0],
    names[means.argmax()],
    np.corrcoef(clean[order], np.sort(groups))[0, 1].round(6),
)
sample = kept[:500]
print(np.percentile([np.median(rng.choice(sample, 500)) for _ in range(3000)], [2.5, 97.5]).round(6))

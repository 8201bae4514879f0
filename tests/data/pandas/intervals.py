"""Intervals, and looking points up among them."""

import numpy as np
import pandas as pd
from pandas import Interval, IntervalIndex

print(repr(Interval(1, 2.5)), Interval(pd.Timestamp("2020"), pd.Timestamp("2021"), "both"), Interval(0, 4).mid)
print(
    Interval(1, 2) * 2,
    2 in Interval(1, 2),
    Interval(1, 2) in Interval(1, 2, "left"),
    Interval(0, 1).overlaps(Interval(1, 2)),
)
random = np.random.RandomState(2)
points = np.append(random.randint(-2, 44, 12) / 2, np.nan)
for closed in "left", "right", "both", "neither":
    left = random.randint(0, 20, 6)
    overlapping = IntervalIndex.from_arrays(left, left + random.randint(0, 6, 6), closed)
    print(overlapping.is_overlapping, overlapping.is_monotonic_increasing, *overlapping.get_indexer_non_unique(points))
    print(IntervalIndex.from_arrays([10, 0, 5], [15, 4, 8], closed).get_indexer(np.arange(17)))
print(pd.cut(points, 3).value_counts())

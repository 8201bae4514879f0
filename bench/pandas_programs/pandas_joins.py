"""Joins orders to their customers, products, refunds and prices."""

import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

count = ROWS // 10
emails = np.array([f"user{number}@example.com" for number in range(count)], dtype=object)
customers = pd.DataFrame({"email": emails, "tier": rng.integers(0, 4, count)}).sample(frac=0.9, random_state=1)
products = pd.DataFrame({"sku": np.arange(500) * 7, "cost": rng.random(500)})
orders = pd.DataFrame(
    {
        "order": np.arange(ROWS),
        "email": rng.choice(emails, ROWS),
        "sku": rng.integers(0, 500, ROWS) * 7,
        "time": np.sort(rng.integers(0, 10**7, ROWS)),
    }
)
refunds = pd.DataFrame({"order": rng.integers(0, ROWS, count), "refund": rng.random(count)})
rates = pd.DataFrame({"time": np.arange(0, 10**7, 5000), "rate": rng.random(2000)})
full = orders.merge(customers, on="email", how="left").merge(products, on="sku")
full = pd.merge_asof(full, rates, on="time").merge(refunds, on="order", how="outer", indicator=True)
print(full["_merge"].value_counts(), full.groupby("tier", dropna=False)[["cost", "rate", "refund"]].sum().round(2))
pairs = orders.groupby(["email", "sku"]).size().rename("times").reset_index()
print(orders.merge(pairs, on=["email", "sku"])["times"].value_counts().sort_index())
print((~orders["email"].isin(customers["email"])).sum(), pd.concat([orders, orders[::2]]).duplicated("order").sum())
print(orders.set_index("order").join(refunds.groupby("order").sum())["refund"].count())

"""Cleans an export in which numbers and dates are text, and some rows are missing or repeated."""

import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

raw = pd.DataFrame(
    {
        "id": rng.integers(0, ROWS, ROWS),
        "city": rng.choice(np.array([" Oslo", "oslo ", "LIMA", "Lima", "Pune", "n/a", None], dtype=object), ROWS),
        "amount": rng.choice(
            np.array([f"{cents / 100}" for cents in range(5000)] + ["", "?"] * 50, dtype=object), ROWS
        ),
        "day": rng.choice(pd.date_range("2024-01-01", periods=700).strftime("%Y-%m-%d").to_numpy(), ROWS),
        "age": np.where(rng.random(ROWS) < 0.1, np.nan, rng.integers(18, 90, ROWS)),
    }
)
print(raw.isna().sum())
clean = raw.drop_duplicates("id").copy()
clean["city"] = clean["city"].str.strip().str.title().replace("N/A", np.nan).fillna("Unknown")
clean["amount"] = pd.to_numeric(clean["amount"], errors="coerce")
clean["day"] = pd.to_datetime(clean["day"])
clean["age"] = clean["age"].fillna(clean["age"].median()).astype(int)
clean = clean.dropna(subset="amount")
low, high = clean["amount"].quantile([0.01, 0.99])
clean = clean[clean["amount"].between(low, high)]
clean["band"] = pd.cut(clean["age"], [0, 30, 50, 70, 100], labels=["young", "adult", "middle", "senior"])
print(clean.describe().round(2), clean["city"].value_counts(), clean["band"].value_counts(), sep="\n")
print(clean.sort_values(["amount", "id"], ascending=False).head())

"""Writes a table as CSV and JSON, and reads it back."""

import io
import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

table = pd.DataFrame(
    {
        "id": np.arange(ROWS),
        "name": rng.choice(np.array([f"name, {number}" for number in range(1000)], dtype=object), ROWS),
        "value": rng.random(ROWS).round(4),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, ROWS), unit="D"),
    }
)
text = table.to_csv(index=False)
back = pd.read_csv(io.StringIO(text), parse_dates=["day"])
print(len(text), back.dtypes, back["value"].sum().round(2), back["day"].dt.month.value_counts().sort_index().head(3))
document = back[: ROWS // 5].to_json(orient="records", date_format="iso")
print(len(document), pd.read_json(io.StringIO(document)).tail(2))

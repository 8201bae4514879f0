"""Takes apart, searches and counts the lines of a log."""

import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

paths = [f"/api/{noun}/{number}" for noun in ("users", "orders", "items") for number in range(300)]
parts = zip(
    rng.integers(0, len(paths), ROWS).tolist(), rng.choice([200, 200, 200, 404, 500], ROWS).tolist(), range(ROWS)
)
log = pd.DataFrame({"line": [f"GET {paths[path]} {status} Agent-{number % 97}" for path, status, number in parts]})
log[["path", "status"]] = log["line"].str.extract(r"GET (\S+) (\d+)")
log["status"] = log["status"].astype(int)
log["noun"] = log["path"].str.split("/").str[2]
log["agent"] = log["line"].str.lower().str.replace("agent-", "#").str[-3:].str.strip()
log["label"] = log["noun"] + ":" + log["agent"]
log["verdict"] = log["status"].map({200: "ok", 404: "missing"}).fillna("broken")
log["depth"] = log["path"].apply(lambda path: len(path.rsplit("/", 1)[1]))
print(log["line"].str.contains("orders/1").sum(), log["path"].str.endswith("7").sum(), log["line"].str.len().mean())
print(log["label"].value_counts().sort_index().head(), log["path"].nunique(), (log["verdict"] == "ok").mean())
print(log.groupby(["noun", "verdict"])["depth"].mean().round(3))
print(log.sort_values("path", kind="stable").iloc[:3, 1:], log["noun"].astype("category").cat.codes.sum())

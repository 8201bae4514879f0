"""Works row by row and on many tiny frames, so that the cost of each call is what counts."""

import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

ROUNDS = max(ROWS // 1000, 20)
scores = rng.integers(0, 100, (ROUNDS, 8)).tolist()
summaries, total = [], 0
for number, marks in enumerate(scores):
    team = pd.DataFrame(
        [{"name": f"p{place}", "side": "ab"[place % 2], "score": mark} for place, mark in enumerate(marks)]
    )
    team["bonus"] = team["score"] * 0.1
    team.loc[team["score"] > 50, "bonus"] += 1
    best = team.sort_values("score", kind="stable").iloc[-1]
    sides = team.groupby("side")["score"].mean()
    total += sum(row["score"] for _, row in team.iterrows()) + team.at[3, "score"]
    total += team.apply(lambda row: row["score"] + row["bonus"], axis=1).max()
    summaries.append(pd.DataFrame({"round": [number], "best": [best["name"]], "gap": [sides["a"] - sides["b"]]}))
summary = pd.concat(summaries, ignore_index=True)
print(round(total, 2), summary["best"].value_counts().sort_index().to_dict(), summary.tail(3).to_dict("records"))

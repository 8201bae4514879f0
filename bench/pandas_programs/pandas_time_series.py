"""Resamples, smooths and compares sensor readings."""

import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

index = pd.date_range("2023-01-01", periods=ROWS, freq="min")
readings = pd.DataFrame({"load": rng.normal(size=ROWS).cumsum(), "heat": rng.normal(20, 3, ROWS)}, index)
readings = readings.mask(rng.random(readings.shape) < 0.02)
readings["heat"] = readings["heat"].interpolate()
readings["load"] = readings["load"].ffill()
hourly = readings.resample("h").agg(["mean", "max"])
print(hourly.tail(3).round(3), readings["load"].resample("D").ohlc().head(3).round(3), sep="\n")
readings["smooth"] = readings["load"].rolling(60).mean()
readings["noise"] = readings["load"].diff().rolling("2h").std()
readings["trend"] = readings["load"].ewm(span=200).mean()
readings["drop"] = readings["load"] - readings["load"].cummax()
print(readings.corr().round(3), readings["drop"].idxmin(), readings["heat"].pct_change().abs().max().round(3))
local = readings.tz_localize("UTC").tz_convert("Europe/Paris")
print(local.groupby([local.index.day_of_week, local.index.hour])["heat"].mean().unstack().iloc[:2, :4].round(2))
print(readings.loc["2023-01-01 03:00":"2023-01-01 09:00"].mean().round(3))
print(readings["heat"].groupby(readings.index.to_period("M")).max().head().round(2))

"""Charts of data frames, by pandas and by seaborn."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns


def _orders(rng):
    frame = pd.DataFrame({"day": rng.choice(["Thu", "Fri", "Sat"], 120), "member": rng.choice(["yes", "no"], 120)})
    frame["bill"] = rng.gamma(6, 4, 120)
    return frame.assign(tip=frame["bill"] * 0.15 + rng.normal(size=120), guests=rng.integers(1, 6, 120))


def frame_lines(rng):
    days = pd.date_range("2024-01-01", periods=200)
    pd.DataFrame(rng.normal(size=(200, 3)), days, ["north", "south", "west"]).cumsum().plot(title="Balance")


def frame_bars(rng):
    _orders(rng).pivot_table("bill", "day", "member").plot.bar(rot=0, ylabel="Mean bill")


def frame_distributions(rng):
    orders, (_, axes) = _orders(rng), plt.subplots(2, 2, layout="tight")
    orders.plot.scatter("bill", "tip", ax=axes[0, 0])
    orders["bill"].hist(ax=axes[0, 1])
    orders.boxplot(["tip", "guests"], ax=axes[1, 0])
    orders["day"].value_counts().plot.pie(ax=axes[1, 1])


def seaborn_correlations(rng):
    sns.heatmap(_orders(rng).corr(numeric_only=True), annot=True, cmap="vlag", linewidths=1)


def seaborn_categories(rng):
    sns.set_theme(style="whitegrid")
    orders, (_, axes) = _orders(rng), plt.subplots(2, 2, layout="tight")
    sns.boxplot(orders, x="day", y="bill", hue="member", ax=axes[0, 0])
    sns.violinplot(orders, x="day", y="tip", ax=axes[0, 1])
    sns.barplot(orders, x="day", y="bill", seed=1, n_boot=50, ax=axes[1, 0])
    sns.histplot(orders, x="bill", kde=True, ax=axes[1, 1])


def seaborn_facets(rng):
    sns.lmplot(_orders(rng), x="bill", y="tip", col="member", hue="day", height=3, seed=1, n_boot=30)

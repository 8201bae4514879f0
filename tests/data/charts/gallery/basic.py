"""The everyday charts. Each function draws one on a new figure."""

import datetime

import matplotlib.dates as mdates
import matplotlib.pyplot as plt
import numpy as np
from matplotlib import ticker

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


def lines(rng):
    x = np.linspace(0, 10, 200)
    for shift, style in enumerate(["-", "--", "-.", ":"]):
        plt.plot(x, np.sin(x + shift) * np.exp(-x / 9), style, label=f"phase {shift}")
    plt.gca().set(title="Damped waves", xlabel="Time (s)", ylabel="Offset (mm)")
    plt.grid(alpha=0.3)
    plt.legend()


def markers(rng):
    for row, marker in enumerate("o s ^ D x + * . p | $a$".split()):
        plt.plot(rng.random(8) * 0.4 + row, marker=marker, ms=4 + row, mfc="gold" if row % 2 else None, lw=0.5)


def bars(rng):
    drawn = plt.bar(MONTHS, rng.integers(20, 90, 12), color="skyblue", edgecolor="black")
    plt.bar_label(drawn, fmt="%d€")
    plt.xticks(rotation=45, ha="right")
    plt.title("Official figures", fontweight="bold", fontsize=15)
    plt.tight_layout()


def stacked_and_hatched(rng):
    left = np.zeros(4)
    for hatch in "//", "o", "xx", "*":
        widths = rng.random(4) + 0.3
        plt.barh(list("ABCD"), widths, left=left, hatch=hatch, alpha=0.7, label=hatch)
        left += widths
    plt.legend(loc="upper left", bbox_to_anchor=(1, 1), shadow=True)
    plt.tight_layout()


def scatter(rng):
    x, y = rng.normal(size=(2, 400))
    plt.scatter(x, y, s=rng.random(400) * 120, c=x * y, alpha=0.6, edgecolors="k", linewidths=0.4)
    plt.colorbar(label="Product")


def histograms(rng):
    plt.hist(rng.normal(0, 1, 2000), 40, alpha=0.6, density=True)
    plt.hist(rng.normal(2, 0.6, 2000), 30, histtype="step", lw=2, density=True)
    plt.axvline(1, color="red", ls="--")
    plt.axvspan(-3, -2, color="grey", alpha=0.2)


def pie(rng):
    plt.pie([35, 25, 22, 18], [0.1, 0, 0, 0], ["Rent", "Food", "Travel", "Other"], autopct="%1.1f%%", shadow=True)


def boxes_and_violins(rng):
    samples = [rng.normal(mean, 1 + mean / 2, 120) for mean in range(4)]
    _, (left, right) = plt.subplots(1, 2, sharey=True, layout="constrained")
    left.boxplot(samples, notch=True, patch_artist=True, tick_labels=list("wxyz"))
    right.violinplot(samples, showmedians=True)


def error_bands(rng):
    x, y = np.arange(12), rng.normal(size=12).cumsum()
    plt.errorbar(x, y, yerr=0.5, xerr=0.2, fmt="o-", capsize=4)
    plt.fill_between(x, y - 1, y + 1, where=y < y.mean(), alpha=0.25, interpolate=True)


def steps_and_stems(rng):
    _, axes = plt.subplots(2, 2, layout="tight")
    axes[0, 0].step(range(9), rng.random(9))
    axes[0, 1].stem(rng.normal(size=14))
    axes[1, 0].stackplot(range(9), rng.random((3, 9)))
    axes[1, 1].eventplot(rng.random((4, 15)))


def logarithms(rng):
    x = np.logspace(-2, 3, 60)
    plt.loglog(x, x**1.5, x, 9 / x)
    plt.grid(which="both", lw=0.4)


def dates(rng):
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(300)]
    figure, axes = plt.subplots()
    axes.plot(days, 1e4 + 90 * rng.normal(size=300).cumsum())
    axes.xaxis.set_major_formatter(mdates.DateFormatter("%b %Y"))
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("£{x:,.0f}"))
    figure.autofmt_xdate()


def twin_axes(rng):
    _, rain = plt.subplots(layout="constrained")
    rain.bar(MONTHS, rng.integers(30, 120, 12), color="lightsteelblue")
    rain.set_ylabel("Rain (mm)")
    heat = rain.twinx()
    heat.plot(MONTHS, 12 - 9 * np.cos(np.arange(12) / 1.9), "ro-")
    heat.set_ylabel("Temperature (°C)", color="red")


def dense_with_gaps(rng):
    y = rng.normal(size=50_000).cumsum()
    y[20_000:23_000] = np.nan
    plt.plot(y, lw=0.7)
    plt.ylim(np.nanpercentile(y, [5, 95]))


def polar(rng):
    angles = np.linspace(0, 2 * np.pi, 8)
    axes = plt.subplot(projection="polar")
    axes.fill(angles, [3, 4, 2, 5, 4, 3, 5, 3], alpha=0.3, ec="navy")
    axes.bar(angles, rng.random(8) * 2, width=0.4, color="orange")


def styled(rng):
    with plt.style.context("ggplot"):
        plt.plot(rng.normal(size=(40, 3)).cumsum(0), lw=3)
        plt.title("Serif and slanted", family="serif", style="italic")
        plt.xlabel("fixed width", family="monospace")


def table(rng):
    plt.axis("off")
    plt.table(rng.integers(0, 999, (5, 4)).astype(str), rowLabels=MONTHS[:5], colLabels=list("NESW"), loc="center")

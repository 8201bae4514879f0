"""Text, annotations and layout."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import patches, patheffects


def mathematics(rng):
    plt.title(r"$\int_0^\infty e^{-x^2}\,dx = \frac{\sqrt{\pi}}{2}$")
    for row, fonts in enumerate(["dejavusans", "dejavuserif", "cm", "stix"]):
        formula = r"$\sum_{i=1}^{n} \alpha_i \left(\frac{x_i - \bar{x}}{\sigma}\right)^2 \leq \mathbb{R}$"
        plt.text(0.1, 0.1 + row * 0.22, formula, size=15, math_fontfamily=fonts)


def annotations(rng):
    plt.plot([0, 1, 2, 3], [0, 3, 1, 2])
    box = {"boxstyle": "round,pad=0.4", "fc": "wheat"}
    plt.annotate(
        "The peak,\nat last",
        (1, 3),
        (2, 2.6),
        bbox=box,
        arrowprops={"arrowstyle": "->", "connectionstyle": "arc3,rad=.3"},
    )
    plt.annotate("dip", (2, 1), (1, 0.3), arrowprops={"facecolor": "black", "shrink": 0.05})
    plt.text(0, 2, "Outlined", size=24, color="w", path_effects=[patheffects.withStroke(linewidth=3, foreground="k")])
    plt.text(2.3, -0.2, "clipped at the edge", rotation=30, clip_on=True, size=16)


def scripts(rng):
    samples = ["Příliš žluťoučký kůň", "Ελληνικά и русский", "שלום abc עולם", "مرحبا بالعالم", "office AVATAR ✓ ★ → ½"]
    for row, sample in enumerate(samples):
        plt.text(0.05, 0.1 + row * 0.18, sample, size=9 + 3 * row)
    plt.text(0.9, 0.1, "rough", antialiased=False, rotation=90)


def mosaic(rng):
    figure, axes = plt.subplot_mosaic("AAB;CDB", layout="constrained", width_ratios=[2, 1, 1])
    for name, one in axes.items():
        one.set(title=name, ylabel="up\nand up", xlabel="across")
    figure.colorbar(axes["C"].imshow(rng.random((4, 4))), ax=[axes["C"], axes["D"]], location="bottom")
    axes["A"].inset_axes([0.6, 0.5, 0.35, 0.4]).plot([1, 3, 2], label="inset")
    figure.suptitle("A mosaic")


def shapes(rng):
    axes = plt.subplot(aspect=1, xlim=(0, 8), ylim=(0, 6))
    axes.add_patch(patches.Ellipse((2, 4.5), 3, 1.5, angle=20, fc="pink", ec="k", ls="--", lw=2))
    axes.add_patch(patches.Wedge((6, 4.5), 1.2, 30, 300, width=0.5, antialiased=False))
    for index, (join, cap) in enumerate([("miter", "butt"), ("round", "round"), ("bevel", "projecting")]):
        axes.plot(
            np.array([0.6, 1.4, 2.2]) + 2.5 * index,
            [0.6, 2.6, 0.6],
            lw=12,
            solid_joinstyle=join,
            solid_capstyle=cap,
            alpha=0.6,
        )


def sketched(rng):
    with plt.rc_context({"path.sketch": (1, 100, 2)}):
        plt.plot(np.sin(np.linspace(0, 7)), lw=2)
        plt.bar([10, 30], [0.5, -0.6], 6, color="tan")

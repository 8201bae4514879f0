"""Images, contours, meshes and three dimensions."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import colors, patches, transforms


def _hills(count=60):
    x, y = np.meshgrid(np.linspace(-3, 3, count), np.linspace(-2, 2, count))
    return x, y, np.exp(-(x**2) - y**2) - 0.8 * np.exp(-((x - 1.2) ** 2) - (y - 0.8) ** 2) + 0.05 * x


def heat_map(rng):
    cells = rng.random((6, 9))
    plt.imshow(cells, cmap="coolwarm")
    for (row, column), cell in np.ndenumerate(cells):
        plt.text(column, row, f"{cell:.2f}", ha="center", va="center", size=8)
    plt.colorbar(shrink=0.7)


def interpolations(rng):
    cells = rng.random((5, 5))
    names = "none bilinear bicubic spline16 spline36 hanning hermite kaiser quadric gaussian bessel lanczos".split()
    for axes, name in zip(plt.subplots(3, 4, layout="constrained")[1].flat, names, strict=True):
        axes.imshow(cells, interpolation=name)
        axes.set(title=name, xticks=[], yticks=[])


def shrunk_and_turned(rng):
    x, y, z = _hills(700)
    _, (left, right) = plt.subplots(1, 2)
    left.imshow(np.ma.masked_greater(np.sin(9 * (x**2 + y**2)) + z, 1.5))
    left.images[0].set_clip_path(patches.Circle((350, 350), 340, transform=left.transData))
    turn = transforms.Affine2D().rotate_deg(20) + right.transData
    right.imshow(rng.random((9, 9, 4)), transform=turn, interpolation="bilinear")


def contours(rng):
    plt.clabel(plt.contour(*_hills(), 9, colors="k"), fontsize=8)


def filled_contours(rng):
    x, y, z = _hills()
    plt.colorbar(plt.contourf(x, y, np.ma.masked_where(abs(x + y + 2) < 0.3, z), 12, cmap="RdBu", extend="both"))


def meshes(rng):
    x, y, z = _hills(14)
    _, axes = plt.subplots(2, 2)
    axes[0, 0].pcolormesh(x, y, z)
    axes[0, 1].pcolormesh(x + y / 3, y, z, shading="gouraud")
    axes[1, 0].pcolormesh(x + y / 3, y + x / 5, z + 1, norm=colors.LogNorm())
    axes[1, 1].pcolor(x, y, z, edgecolors="w")


def densities(rng):
    x, y = rng.normal(size=(2, 4000))
    _, (left, right) = plt.subplots(1, 2)
    left.hexbin(x, y, gridsize=18)
    right.hist2d(x, y, 25, cmap="magma")


def triangles(rng):
    x, y = rng.uniform(-2, 2, (2, 90))
    _, (left, right) = plt.subplots(1, 2)
    left.tricontourf(x, y, np.sin(2 * x) * y)
    left.tricontour(x, y, np.sin(2 * x) * y, colors="k", linewidths=0.5, linestyles="solid")
    right.tripcolor(x, y, x * y, shading="gouraud")
    right.triplot(x, y, "w.-", lw=0.5)


def flow(rng):
    x, y, z = _hills(16)
    _, (left, right) = plt.subplots(1, 2)
    left.quiver(x, y, -y, x, z)
    right.streamplot(x, y, -y + z, x, density=0.5)


def surface(rng):
    axes = plt.subplot(projection="3d")
    axes.plot_surface(*_hills(24), cmap="viridis")
    axes.set(xlabel="East", ylabel="North", zlabel="Height")


def cloud(rng):
    axes, turn = plt.subplot(projection="3d"), np.linspace(0, 12, 200)
    axes.scatter(*rng.normal(size=(3, 80)), c=rng.random(80))
    axes.plot(2 * np.cos(turn), 2 * np.sin(turn), turn / 3 - 2)
    axes.bar3d([-2], [-2], [-2], 1, 1, 3)

"""Diffuses heat, plays the game of life and draws a fractal."""

import numpy as np

heat = np.zeros((300, 300))
heat[0] = 100
for _ in range(400):
    heat[1:-1, 1:-1] = (heat[2:, 1:-1] + heat[:-2, 1:-1] + heat[1:-1, 2:] + heat[1:-1, :-2]) / 4
cells = np.random.default_rng(5).random((200, 200)) < 0.3
for _ in range(100):
    around = sum(np.roll(cells, (i, j), (0, 1)).astype(int) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
    cells = (around == 3) | (cells & (around == 2))
across, down = np.meshgrid(np.linspace(-2, 1, 400), np.linspace(-1, 1, 300))
c = across + 1j * down
z, escaped = np.zeros_like(c), np.zeros(c.shape, int)
for step in range(50):
    inside = np.abs(z) <= 2
    z[inside] = z[inside] ** 2 + c[inside]
    escaped[inside] = step
print(heat.mean().round(6), cells.sum(), escaped.sum())

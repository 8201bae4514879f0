"""An image's alpha is applied once. Levels are rounded, since rasterisers differ in the last one."""

import matplotlib.pyplot as plt
import numpy as np

for pixels in np.zeros((2, 2)), np.zeros((2, 2, 3)), np.full((2, 2, 4), 0.5):
    figure, axes = plt.subplots(figsize=(1, 1))
    axes.imshow(pixels, alpha=0.5)
    figure.canvas.draw()
    print(np.round(np.asarray(figure.canvas.buffer_rgba())[50, 50] / 16))

"""A figure is laid out, drawn and saved in each format."""

import re
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

figure, axes = plt.subplots(figsize=(2.4, 1.6), layout="constrained")
axes.bar(["a", "b"], [2, 3], color=["red", "blue"])
axes.set(title="Totals", yticks=[0, 3])


def saved(kind):
    file = BytesIO()
    figure.savefig(file, format=kind)
    return file.getvalue()


picture = Image.open(BytesIO(saved("png")))
print(picture.size, [picture.getpixel(place) for place in ((1, 1), (70, 110), (180, 110))])
print(axes.get_window_extent().extents.round(2), plt.get_backend())
figure.set_layout_engine("none")

canvas = figure.canvas
region = canvas.copy_from_bbox(axes.bbox)
canvas.get_renderer().clear()
canvas.restore_region(region)
print(region.get_extents(), np.asarray(canvas.buffer_rgba())[[1, 110], [1, 70]].tolist())

print(Image.open(BytesIO(saved("jpg"))).size)
print(re.findall(r'<path d="([^"]*)"', saved("svg").decode())[2].split())
document = saved("pdf")
print(document[:8], b"DejaVuSans" in document, document[-6:])

figure.set_size_inches(1e5, 1)
try:
    saved("png")
except ValueError as error:
    print(error)

"""Draw the charts of the gallery: `render.py DIRECTORY [MODULE ...]`. scripts/compare-charts runs it."""

import importlib
import json
import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text

_, directory, *modules = sys.argv


def boxes(figure):
    """Of the axes, the legends and the text that shows."""
    artists = figure.findobj(lambda artist: isinstance(artist, (Axes, Legend, Text)) and artist.get_visible())
    shown = [artist for artist in artists if not isinstance(artist, Text) or artist.get_text()]
    return [artist.get_window_extent().extents.tolist() for artist in shown]


for module in modules or ["basic", "fields", "lettering", "frames"]:
    for name, draw in vars(importlib.import_module(module)).copy().items():
        if getattr(draw, "__module__", None) == module and name[0] != "_":
            try:
                with plt.rc_context():
                    draw(np.random.default_rng(7))
                    plt.savefig(f"{directory}/{name}.png")
                    with open(f"{directory}/{name}.json", "w") as file:
                        json.dump(boxes(plt.gcf()), file)
            except Exception:
                sys.excepthook(*sys.exc_info())
            plt.close("all")

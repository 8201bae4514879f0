"""The rarer parts of pillow's core: bitmap fonts, paths and generated images."""

import math
import struct
from collections.abc import Callable
from typing import Any

from _charts_imaging import ImagingCore, new


class font:
    """Each of 256 characters has an advance, a box on the line and a box in the image."""

    def __init__(self, image: ImagingCore, data: bytes) -> None:
        if len(data) != 256 * 20:
            raise ValueError("descriptor table has wrong size")
        self._image, self._glyphs = image, list(struct.iter_unpack(">10h", data))
        self._top = min(0, *(glyph[3] for glyph in self._glyphs))
        self._height = max(0, *(glyph[5] for glyph in self._glyphs)) - self._top

    def _of(self, text: str | bytes) -> list[tuple[int, ...]]:
        return [self._glyphs[code] for code in (text.encode("latin-1") if isinstance(text, str) else text)]

    def getsize(self, text: str | bytes) -> tuple[int, int]:
        return sum(glyph[0] for glyph in self._of(text)), self._height

    def getmask(self, text: str | bytes, mode: str = "") -> ImagingCore:
        mask, x, y = new(self._image.mode, self.getsize(text)), 0, -self._top
        for across, down, left, top, right, bottom, *source in self._of(text):
            mask.paste(self._image.crop(source), (x + left, y + top, x + right, y + bottom))
            x, y = x + across, y + down
        return mask


class path(list):
    """A list of points."""

    def __init__(self, points: Any) -> None:
        items = [0] * 2 * points if isinstance(points, int) else points
        flat = [float(number) for item in items for number in (item if isinstance(item, (tuple, list)) else [item])]
        if len(flat) % 2:
            raise ValueError("wrong number of coordinates")
        super().__init__(zip(flat[::2], flat[1::2], strict=True))

    def tolist(self, flat: bool = False) -> list:
        return [number for point in self for number in point] if flat else list(self)

    def getbbox(self) -> tuple[float, float, float, float]:
        xs, ys = zip(*self or [(0.0, 0.0)], strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def map(self, function: Callable[[float, float], tuple[float, float]]) -> None:
        self[:] = path([function(x, y) for x, y in self])

    def transform(self, matrix: tuple[float, ...]) -> None:
        a, b, c, d, e, f = matrix
        self.map(lambda x, y: (a * x + b * y + c, d * x + e * y + f))

    def compact(self, distance: float = 2.0) -> int:
        """Drop the points that are close to the one before, and say how many there were."""
        count, kept = len(self), self[:1]
        for x, y in self[1:]:
            if abs(x - kept[-1][0]) + abs(y - kept[-1][1]) >= distance:
                kept.append((x, y))
        self[:] = kept
        return count - len(kept)


class outline(path):
    """The corners of one polygon, among which a curve puts many."""

    def __init__(self) -> None:
        super().__init__([])

    def move(self, x: float, y: float) -> None:
        if self:
            raise ValueError("in montane an outline has one piece: draw each by itself")
        self.line(x, y)

    def line(self, x: float, y: float) -> None:
        self.append((x, y))

    def curve(self, x1: float, y1: float, x2: float, y2: float, x3: float, y3: float) -> None:
        a, b, c, d = complex(*self[-1]), complex(x1, y1), complex(x2, y2), complex(x3, y3)
        for t in (step / 32 for step in range(1, 33)):
            point = a * (1 - t) ** 3 + 3 * t * (1 - t) * (b * (1 - t) + c * t) + d * t**3
            self.line(round(point.real), round(point.imag))

    def close(self) -> None:
        """A polygon is always drawn closed."""


def _generated(mode: str, size: tuple[int, int], level: Callable[[int, int], float]) -> ImagingCore:
    image = new(mode, size)
    if image.bands != 1:
        raise ValueError("image has wrong mode")
    image.putdata([level(x, y) for y in range(size[1]) for x in range(size[0])])
    return image


def linear_gradient(mode: str) -> ImagingCore:
    return _generated(mode, (256, 256), lambda x, y: y)


def radial_gradient(mode: str) -> ImagingCore:
    return _generated(mode, (256, 256), lambda x, y: min(math.isqrt(2 * ((x - 128) ** 2 + (y - 128) ** 2)), 255))


def effect_noise(size: tuple[int, int], sigma: float) -> ImagingCore:
    from random import Random

    gauss = Random().gauss
    return _generated("L", size, lambda x, y: gauss(128, sigma))


def effect_mandelbrot(size: tuple[int, int], extent: tuple[float, float, float, float], quality: int) -> ImagingCore:
    left, top, right, bottom = extent
    if right < left or bottom < top or quality < 2:
        raise ValueError("unrecognized argument value")

    def level(x: int, y: int) -> int:
        c = z = complex(left + x * (right - left) / max(size[0] - 1, 1), top + y * (bottom - top) / max(size[1] - 1, 1))
        for step in range(1, quality + 2):
            if abs(z) > 10:
                return step * 255 // quality & 255
            z = z * z + c
        return 0

    return _generated("L", size, level)

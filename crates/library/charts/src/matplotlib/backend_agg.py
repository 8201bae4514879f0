"""The renderer of pixels. It draws in Rust, and saves and restores parts of itself here."""

from typing import Any

import numpy as np
from _charts_canvas import Canvas


def _copy(source: np.ndarray, target: np.ndarray, x: int, y: int) -> None:
    """Put the corner of `source` at a place in `target`, and drop what lies outside."""
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + source.shape[1], target.shape[1]), min(y + source.shape[0], target.shape[0])
    if left < right and top < bottom:
        target[top:bottom, left:right] = source[top - y : bottom - y, left - x : right - x]


class BufferRegion:
    """Pixels that were copied from a renderer."""

    def __init__(self, left: int, top: int, right: int, bottom: int) -> None:
        self._extents = [left, top, right, bottom]
        self._pixels = np.zeros((bottom - top, right - left, 4), np.uint8)

    def __buffer__(self, flags: int) -> memoryview:
        return memoryview(self._pixels)

    def set_x(self, x: int) -> None:
        self._extents[0] = x

    def set_y(self, y: int) -> None:
        self._extents[1] = y

    def get_extents(self) -> tuple[int, ...]:
        return tuple(self._extents)


class RendererAgg(Canvas):
    __slots__ = ()

    def copy_from_bbox(self, bbox: Any) -> BufferRegion:
        pixels = np.asarray(self)
        left, bottom, right, top = map(int, np.ravel(bbox))
        region = BufferRegion(left, len(pixels) - top, right, len(pixels) - bottom)
        _copy(pixels, region._pixels, -left, top - len(pixels))
        return region

    def restore_region(self, region: BufferRegion, *part: int) -> None:
        """`part` is the corners of what is restored, and then where the corner of the whole region goes."""
        left, top = region._extents[:2]
        x1, y1, x2, y2, x, y = part or (left, top, left + region._pixels.shape[1], top + len(region._pixels), left, top)
        x1, y1 = max(x1 - left, 0), max(y1 - top, 0)
        pixels = region._pixels[y1 : max(y2 - top + 1, 0), x1 : max(x2 - left + 1, 0)]
        _copy(pixels, np.asarray(self), x + x1, y + y1)

"""pillow's core. Images and drawing are in Rust, and the codecs and what is rare are loaded when they are wanted."""

from importlib import import_module
from typing import Any

from _charts_imaging import ImagingCore, ImagingDraw, PixelAccess, alpha_composite, blend, fill, new, read_raw  # noqa: F401

PILLOW_VERSION = "13.0.0"
DEFAULT_STRATEGY, FILTERED, HUFFMAN_ONLY, RLE, FIXED = range(5)
HAVE_LIBJPEGTURBO = HAVE_MOZJPEG = HAVE_LIBIMAGEQUANT = HAVE_ZLIBNG = HAVE_XCB = False
# The versions of the formats' usual libraries that we are compatible with.
jpeglib_version, zlib_version = "6.2", "1.3.1"

draw = ImagingDraw

_CODECS = [f"{name}_{kind}" for name in ("raw", "zip", "gif", "jpeg") for kind in ("decoder", "encoder")]
_EXTRAS = ["font", "outline", "path", "linear_gradient", "radial_gradient", "effect_noise", "effect_mandelbrot"]


def __getattr__(name: str) -> Any:
    if name not in _CODECS and name not in _EXTRAS:
        raise AttributeError(f"module 'PIL._imaging' has no attribute {name!r} in montane")
    globals()[name] = getattr(import_module("PIL._imaging_codecs" if name in _CODECS else "PIL._imaging_extras"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*{*globals(), *_CODECS, *_EXTRAS}]


def merge(mode: str, *bands: ImagingCore) -> ImagingCore:
    if len(bands) == 1:
        return bands[0].copy()
    image = new(mode, bands[0].size)
    for index, band in enumerate(bands):
        image.putband(band, index)
    return image


def map_buffer(data: Any, size: tuple[int, int], codec: str, offset: int, layout: tuple[str, int, int]) -> ImagingCore:
    """An image of the pixels in a buffer. It is a copy, and does not follow changes to the buffer."""
    mode, stride, direction = layout
    image, view = new(mode, size), memoryview(data)
    if all(size) and not read_raw(view.cast("B")[offset:], stride, direction < 0, (image, (0, 0, *size), mode)):
        raise ValueError("buffer is not large enough")
    return image


def getcodecstatus(status: int) -> str | None:
    return {-1: "buffer overrun", -2: "broken data stream", -8: "codec configuration error"}.get(status)


def clear_cache(*size: int) -> None:
    """pillow's allocator keeps blocks and can be tuned. Ours has nothing to clear or to tune."""


set_alignment = set_block_size = set_blocks_max = clear_cache

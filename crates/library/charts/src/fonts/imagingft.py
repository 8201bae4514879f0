"""pillow's interface to FreeType."""

import math
import os
from collections.abc import Callable
from typing import Any

from _charts_fonts import is_bundled, shape
from _charts_sfnt import Sfnt, source_of

from . import __path__, _imaging

# Those whose results we follow.
freetype2_version = "2.14.3"
raqm_version, fribidi_version, harfbuzz_version = "0.10.4", None, None
HAVE_RAQM = HAVE_FRIBIDI = HAVE_HARFBUZZ = True

_RAQM = 1
_NO_HINTING, _TARGET_MONO = 2, 2 << 16


def _pixel(length: int) -> int:
    """The nearest, from 64ths."""
    return (length + 32) >> 6


def _source(path: str | bytes) -> str | bytes:
    """A font that is not there may be one of matplotlib's, which stand in for those of the system."""
    try:
        return source_of(path)
    except OSError:
        name = os.path.basename(os.fsdecode(path)).removesuffix(".ttf")
        bundled = f"{os.path.dirname(__path__[0])}/matplotlib/mpl-data/fonts/ttf/{name}.ttf"
        if is_bundled(bundled):
            return bundled
        raise OSError("cannot open resource") from None


def getfont(
    filename: str | bytes,
    size: float,
    index: int = 0,
    encoding: str = "",
    font_bytes: bytes = b"",
    layout_engine: int = 0,
) -> Font:
    source = _source(filename) if filename else bytes(font_bytes)
    if not 0 < size < 1 << 16:
        raise OSError("invalid pixel size")
    try:
        return Font(Sfnt(source, index), size, layout_engine == _RAQM)
    except ValueError as error:
        raise OSError(f"broken file: {error}") from None


def _with_pillows_errors(method: Callable) -> Callable:
    def call(*args: Any) -> Any:
        try:
            return method(*args)
        except RuntimeError as error:
            raise OSError(*error.args) from None

    return call


class Font:
    def __init__(self, sfnt: Sfnt, size: float, is_shaped: bool) -> None:
        self._sfnt, self._face, self._is_shaped = sfnt, sfnt.face, is_shaped
        self._face.size = int(size * 64)
        self.family, self.style = sfnt.family_and_style
        ascender, descender, height = map(sfnt.scaled, sfnt.line)
        self.ascent, self.descent, self.height = -(-ascender >> 6), -(descender >> 6), _pixel(height)
        self.x_ppem = self.y_ppem = _pixel(self._face.size)
        self.glyphs = sfnt.table("maxp")["numGlyphs"]

    @_with_pillows_errors
    def _layout(self, text: Any, flags: int, direction: Any, features: Any, language: Any) -> tuple[list[tuple], int]:
        """Each glyph with its x and y, and the advance of them all, in 64ths."""
        if not isinstance(text, (str, bytes, bytearray)):
            raise TypeError("expected string or bytes")
        text = text if isinstance(text, str) else text.decode("latin-1")
        if self._is_shaped:
            if direction not in (None, "ltr", "rtl"):
                raise ValueError("direction must be either 'rtl' or 'ltr': montane cannot set text from top to bottom")
            ranges = [(language, 0, len(text))] if language else ()
            glyphs, _ = shape([self._face], text, _NO_HINTING, features or (), ranges, direction and direction == "rtl")
            return [(glyph[1], glyph[3], glyph[4]) for glyph in glyphs], sum([glyph[5] for glyph in glyphs])
        if (direction, features, language) != (None, None, None):
            raise KeyError("setting text direction, language or font features is not supported without libraqm")
        placed, pen = [], 0
        for glyph in map(self._face.glyph_of, map(ord, text)):
            pen += _pixel(self._sfnt.scaled(self._face.kerning(placed[-1][0], glyph))) if placed else 0
            placed.append((glyph, pen, 0))
            pen += self._face.metrics(glyph, flags)[0]
        return placed, pen

    @_with_pillows_errors
    def _measure(
        self, glyphs: list[tuple], advance: int, flags: int, anchor: str | None
    ) -> tuple[tuple[int, int], ...]:
        """The size in pixels, its corner from the anchor, and its corner from the start of the baseline."""
        left, bottom, right, top = 0, 0, _pixel(advance), 0
        for glyph, x, y in glyphs:
            x0, y0, x1, y1 = self._face.metrics(glyph, flags)[2]
            left, right = min(left, (x0 >> 6) + _pixel(x)), max(right, _pixel(x) - (-x1 >> 6))
            bottom, top = min(bottom, (y0 >> 6) + _pixel(y)), max(top, _pixel(y) - (-y1 >> 6))
        across = {"l": 0, "m": _pixel(advance // 2), "r": _pixel(advance)}
        middle = _pixel((self.ascent - self.descent) * 32)
        up = {"a": self.ascent, "t": top, "m": middle, "s": 0, "b": bottom, "d": -self.descent}
        anchor = "la" if anchor is None else anchor
        if len(anchor) != 2 or anchor[0] not in across or anchor[1] not in up:
            raise ValueError(f"bad anchor specified: {anchor}")
        offset = (left - across[anchor[0]], up[anchor[1]] - top) if glyphs else (0, 0)
        return (right - left, top - bottom), offset, (left, top)

    def getlength(self, string: Any, mode: str = "", dir: Any = None, features: Any = None, lang: Any = None) -> int:
        return self._layout(string, _TARGET_MONO * (mode == "1"), dir, features, lang)[1]

    def getsize(
        self, string: Any, mode: str = "", dir: Any = None, features: Any = None, lang: Any = None, anchor: Any = None
    ) -> tuple[tuple[int, int], ...]:
        flags = _TARGET_MONO * (mode == "1")
        return self._measure(*self._layout(string, flags, dir, features, lang), flags, anchor)[:2]

    def render(
        self,
        string: Any,
        fill: Callable[[int, int], Any],
        mode: str,
        dir: Any,
        features: Any,
        lang: Any,
        stroke_width: float,
        stroke_filled: bool,
        anchor: str | None,
        ink: int,
        start: tuple[float, float],
    ) -> tuple[Any, tuple[int, int]]:
        flags = _TARGET_MONO * (mode == "1")
        glyphs, advance = self._layout(string, flags, dir, features, lang)
        size, offset, (left, top) = self._measure(glyphs, advance, flags, anchor)
        image = fill(*(length + math.ceil(2 * stroke_width + extra) for length, extra in zip(size, start, strict=True)))
        colour = (*(ink & 0xFFFFFF).to_bytes(3, "little"), 255) if mode == "RGBA" else 255
        pen_x, pen_y = round((stroke_width + start[0] - left) * 64), round((-top - stroke_width - start[1]) * 64)
        for glyph, x, y in glyphs:
            dx, dy, width, height, covers = self._face.render_bytes(glyph, flags, mode != "1", stroke_width)
            x, y = _pixel(pen_x + x) + dx, -_pixel(pen_y + y) - dy
            mask = _imaging.map_buffer(covers, (width, height), "raw", 0, ("L", 0, 1))
            image.paste(colour, (x, y, x + width, y + height), mask)
        return image, (round(offset[0] - stroke_width), round(offset[1] - stroke_width))

    def getvarnames(self, *args: Any) -> Any:
        raise OSError("invalid argument: montane draws only the default style of a variable font")

    getvaraxes = setvarname = setvaraxes = getvarnames

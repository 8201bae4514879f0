"""matplotlib's interface to FreeType. Lengths are in 64ths of a pixel."""

import math
import os
from enum import Enum, Flag
from typing import Any

import numpy as np
from _charts_fonts import shape
from _charts_sfnt import Sfnt, source_of

from . import _api

# Those whose results we follow.
__freetype_version__ = "2.14.3"
__freetype_build_type__ = "local"
__libraqm_version__ = "0.10.4"

CharacterCodeType = GlyphIndexType = int

FaceFlags = Flag(
    "FaceFlags",
    "SCALABLE FIXED_SIZES FIXED_WIDTH SFNT HORIZONTAL VERTICAL KERNING FAST_GLYPHS MULTIPLE_MASTERS GLYPH_NAMES "
    "EXTERNAL_STREAM HINTER CID_KEYED TRICKY COLOR VARIATION SVG SBIX SBIX_OVERLAY",
)
Kerning = Enum("Kerning", "DEFAULT UNFITTED UNSCALED", start=0)
RenderMode = Enum("RenderMode", "NORMAL LIGHT MONO LCD LCD_V SDF", start=0)
StyleFlags = Flag("StyleFlags", {"NORMAL": 0, "ITALIC": 1, "BOLD": 2})


class LoadFlags(Flag):
    DEFAULT = 0
    NO_SCALE = 1 << 0
    NO_HINTING = 1 << 1
    RENDER = 1 << 2
    NO_BITMAP = 1 << 3
    VERTICAL_LAYOUT = 1 << 4
    FORCE_AUTOHINT = 1 << 5
    CROP_BITMAP = 1 << 6
    PEDANTIC = 1 << 7
    IGNORE_GLOBAL_ADVANCE_WIDTH = 1 << 9
    NO_RECURSE = 1 << 10
    IGNORE_TRANSFORM = 1 << 11
    MONOCHROME = 1 << 12
    LINEAR_DESIGN = 1 << 13
    NO_AUTOHINT = 1 << 15
    COLOR = 1 << 20
    COMPUTE_METRICS = 1 << 21
    BITMAP_METRICS_ONLY = 1 << 22
    NO_SVG = 1 << 24
    TARGET_NORMAL = 0
    TARGET_LIGHT = 1 << 16
    TARGET_MONO = 2 << 16
    TARGET_LCD = 3 << 16
    TARGET_LCD_V = 4 << 16


_NOT_A_FILE = "First argument must be a path to a font file or a binary-mode file object"
_INCOMPATIBLE = "__init__(): incompatible constructor arguments."
# The platform and the encoding of the maps that have a name.
_ENCODINGS = {b"armn": (1, 0), b"symb": (3, 0), b"sjis": (3, 2), b"gb  ": (3, 3), b"big5": (3, 4)}
_UNHINTED = (LoadFlags.NO_SCALE | LoadFlags.NO_HINTING).value


def __getattr__(name: str) -> int:
    """The constants that the enumerations replaced."""
    for prefix, kind in ("KERNING_", Kerning), ("LOAD_", LoadFlags), ("", FaceFlags), ("", StyleFlags):
        member = kind.__members__.get(name.removeprefix(prefix))
        if member is not None and name.startswith(prefix):
            _api.warn_deprecated("3.10", name=name, obj_type="attribute", alternative=f"{kind.__name__}.{member.name}")
            return member.value
    raise AttributeError(f"module 'matplotlib.ft2font' has no attribute {name!r}")


def _value(member: Any, kind: type, name: str = "flags") -> int:
    if isinstance(member, kind):
        return member._value_
    if not isinstance(member, int):
        raise TypeError(f"{name} must be {kind.__name__} or int")
    _api.warn_deprecated("3.10", name=name, obj_type="parameter as int", alternative=f"{kind.__name__} enum values")
    return member


def _failure(function: str, code: int, reason: str) -> RuntimeError:
    return RuntimeError(f"{function} failed with error {code:#04x}: {reason}")


def _content(file: Any) -> bytes:
    try:
        is_binary = isinstance(file.read(0), bytes)
    except AttributeError, OSError:
        is_binary = False
    if not is_binary:
        raise TypeError(_NOT_A_FILE)
    file.seek(0)
    return b"".join(iter(lambda: _piece(file), b""))


def _piece(file: Any, size: int = 1 << 16) -> bytes:
    if len(piece := file.read(size)) > size:
        raise _failure("FT_Open_Face", 0x55, "invalid stream operation")
    return piece


def _overlay(image: np.ndarray, covers: np.ndarray, x: int, y: int) -> None:
    target = image[max(y, 0) : max(y + covers.shape[0], 0), max(x, 0) : max(x + covers.shape[1], 0)]
    target |= covers[max(-y, 0) :, max(-x, 0) :][: target.shape[0], : target.shape[1]]


class FT2Image:
    def __init__(self, width: int, height: int) -> None:
        _api.warn_deprecated("3.11", name="FT2Image", obj_type="class", alternative="a 2D uint8 ndarray")
        self._pixels = np.zeros((max(int(height), 1), max(int(width), 1)), np.uint8)

    def __buffer__(self, flags: int) -> memoryview:
        return memoryview(self._pixels)

    def draw_rect_filled(self, x0: int, y0: int, x1: int, y1: int) -> None:
        self._pixels[int(y0) : int(y1) + 1, int(x0) : int(x1) + 1] = 255


class _PositionedBitmap:
    __slots__ = ("buffer", "left", "top")


class LayoutItem:
    __slots__ = ("char", "ft_object", "glyph_index", "prev_kern", "x", "y")

    def __str__(self) -> str:
        return (
            f"LayoutItem(ft_object={self.ft_object.fname}, char={self.char!r}, glyph_index={self.glyph_index}, "
            f"x={self.x}, y={self.y}, prev_kern={self.prev_kern})"
        )


class Glyph:
    """The measures of a glyph. Those of a hinted one are whole pixels."""

    def __init__(self, font: FT2Font, index: int, flags: int) -> None:
        self._loading = font, index, flags, font._face.size, font._placement
        self.horiAdvance, self.linearHoriAdvance, (left, bottom, right, top), self.bbox = font._face.metrics(
            index, flags
        )
        # A mask that rounds down to the grid.
        grid = -1 if flags & _UNHINTED else -64
        self.horiBearingX, self.horiBearingY = left & grid, -(-top & grid)
        self.width, self.height = -(-right & grid) - self.horiBearingX, self.horiBearingY - (bottom & grid)
        vertical = font._sfnt.scaled(font._vertical_advance())
        self.vertBearingX = (left - self.horiAdvance // 2) & grid
        self.vertBearingY = (vertical - top + bottom) // 2 & grid
        self.vertAdvance = (vertical - grid // 2 - (grid == -1)) & grid


def _as_loaded(loading: tuple, method: str, *args: Any) -> Any:
    """Call a method of a face for a glyph, with the size and the transform that it was loaded with."""
    font, index, flags, size, placement = loading
    face, current = font._face, font._face.size
    face.size = size
    face.place(placement)
    try:
        return getattr(face, method)(index, flags, *args)
    finally:
        face.size = current
        face.place(font._placement)


def _field(table: str, name: str) -> property:
    return property(lambda self: self._sfnt.table(table).get(name, 0))


class FT2Font:
    """A font, and those that it falls back on. It keeps the glyphs that were last loaded or laid out."""

    def __init__(
        self,
        filename: Any,
        hinting_factor: int | None = None,
        *,
        face_index: int = 0,
        _fallback_list: list[FT2Font] | None = None,
        _kerning_factor: int | None = None,
        _warn_if_used: bool = False,
    ) -> None:
        fallbacks = list(_fallback_list or ())
        factors = {"hinting_factor": hinting_factor, "_kerning_factor": _kerning_factor}
        if not all(isinstance(font, FT2Font) for font in fallbacks) or float in map(type, factors.values()):
            raise TypeError(_INCOMPATIBLE)
        for name in (name for name, factor in factors.items() if factor is not None):
            _api.warn_deprecated("3.11", name=name, obj_type="parameter")
        if not 0 <= face_index <= 0xFFFF:
            raise ValueError("face_index must be between 0 and 65535, inclusive")
        is_path = isinstance(filename, (str, bytes, os.PathLike))
        self.fname = os.fspath(filename) if is_path else getattr(filename, "name", filename)
        self._sfnt = self._open(source_of(self.fname) if is_path else _content(filename), face_index)
        self._face, self.face_index, self._warn_if_used = self._sfnt.face, face_index, _warn_if_used
        self._face.size = self._sfnt.units
        self._kerning_factor = _kerning_factor or 0
        self._fallbacks = fallbacks
        self._faces = [self._face, *(font._face for font in fallbacks)]
        self._placement = (1, 0, 0, 0, 1, 0)
        self._last: tuple | None = None
        self.clear()

    @staticmethod
    def _open(source: str | bytes, index: int) -> Sfnt:
        try:
            return Sfnt(source, index)
        except ValueError as error:
            reason = "invalid argument" if index else "broken file"
            raise _failure("FT_Open_Face", 6 if index else 3, f"{reason}: {error}") from None

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle 'matplotlib.ft2font.FT2Font' object")

    def __buffer__(self, flags: int) -> memoryview:
        return memoryview(self.get_image())

    num_glyphs = _field("maxp", "numGlyphs")
    units_per_EM = _field("head", "unitsPerEm")
    max_advance_width = _field("hhea", "advanceWidthMax")
    underline_thickness = _field("post", "underlineThickness")
    family_name = property(lambda self: self._sfnt.family_and_style[0] or "UNAVAILABLE")
    style_name = property(lambda self: self._sfnt.family_and_style[1] or "UNAVAILABLE")
    postscript_name = property(lambda self: self._sfnt.name(6) or "UNAVAILABLE")
    ascender = property(lambda self: self._sfnt.line[0])
    descender = property(lambda self: self._sfnt.line[1])
    height = property(lambda self: self._sfnt.line[2])
    max_advance_height = property(lambda self: self._sfnt.table("vhea").get("advanceHeightMax", self.height))
    bbox = property(lambda self: tuple(self._sfnt.table("head")[edge] for edge in ("xMin", "yMin", "xMax", "yMax")))
    num_charmaps = property(lambda self: len(self._sfnt.charmaps))
    num_faces = property(lambda self: self._face.siblings())
    num_named_instances = property(lambda self: int.from_bytes(self._face.table("fvar")[12:14]))
    num_fixed_sizes = property(lambda self: int.from_bytes(self._face.table("EBLC")[4:8]))
    scalable = property(lambda self: any(map(self._face.has_table, ("glyf", "CFF ", "CFF2"))))

    @property
    def underline_position(self) -> int:
        return self._sfnt.table("post").get("underlinePosition", 0) - int(self.underline_thickness / 2)

    @property
    def face_flags(self) -> Any:
        post, has = self._sfnt.table("post"), self._face.has_table
        flags = FaceFlags.SFNT | FaceFlags.HORIZONTAL | FaceFlags.EXTERNAL_STREAM | FaceFlags.HINTER
        for flag, holds in (
            (FaceFlags.SCALABLE, self.scalable),
            (FaceFlags.FIXED_WIDTH, post.get("isFixedPitch")),
            (FaceFlags.VERTICAL, has("vmtx")),
            (FaceFlags.KERNING, has("kern")),
            (FaceFlags.MULTIPLE_MASTERS, has("fvar")),
            (FaceFlags.GLYPH_NAMES, post.get("format") != (3, 0) or has("CFF ")),
            (FaceFlags.COLOR, has("COLR") or has("CBLC")),
        ):
            if holds:
                flags |= flag
        return flags

    @property
    def style_flags(self) -> Any:
        if windows := self._sfnt.table("OS/2"):
            italic, bold = windows["fsSelection"] & 0x201, windows["fsSelection"] & 0x20
        else:
            italic, bold = (self._sfnt.table("head")["macStyle"] & bit for bit in (2, 1))
        return StyleFlags(bool(italic) | bool(bold) << 1)

    def _vertical_advance(self) -> int:
        windows = self._sfnt.table("OS/2")
        return windows["sTypoAscender"] - windows["sTypoDescender"] if windows else self.ascender - self.descender

    def get_sfnt(self) -> dict[tuple[int, ...], bytes]:
        return dict(self._sfnt.names)

    def get_sfnt_table(self, name: str) -> dict[str, Any] | None:
        return self._sfnt.table(name).copy() or None

    def get_ps_font_info(self) -> tuple:
        raise ValueError("Could not get PS font info")

    def clear(self) -> None:
        self._glyphs: list[tuple] = []
        self._bounds, self._advance, self._image = (0, 0, 0, 0), 0, None

    def set_size(self, ptsize: float, dpi: float) -> None:
        size = (max(int(ptsize * 64), 64) * (int(dpi) or 72) + 36) // 72
        if not 0 < size < 1 << 22:
            raise _failure("FT_Set_Char_Size", 0x17, "invalid pixel size")
        for face in self._faces:
            face.size = size

    def _set_transform(self, matrix: Any, delta: Any) -> None:
        (a, b), (c, d) = matrix.tolist() if isinstance(matrix, np.ndarray) else matrix
        self._placement = placement = (a / 65536, b / 65536, delta[0], c / 65536, d / 65536, delta[1])
        self._face.place(placement)
        for font in self._fallbacks:
            font._placement = placement
            font._face.place(placement)

    def set_charmap(self, i: int) -> None:
        if not 0 <= i < self.num_charmaps:
            raise RuntimeError("i exceeds the available number of char maps")
        self._face.charmap = i

    def select_charmap(self, i: int) -> None:
        name = i.to_bytes(4)
        if _ENCODINGS.get(name) in self._sfnt.charmaps:
            self._face.charmap = self._sfnt.charmaps.index(_ENCODINGS[name])
        elif name != b"unic" or not self._sfnt.select_unicode():
            raise _failure("FT_Select_Charmap", 6, "invalid argument")

    def get_charmap(self) -> dict[int, int]:
        return dict(self._face.characters())

    def get_char_index(self, codepoint: int, *, _fallback: bool = True) -> int:
        fonts = [self, *(font for font in self._fallbacks if _fallback and not font._warn_if_used)]
        return next((index for font in fonts if (index := font._face.glyph_of(codepoint))), 0)

    def get_glyph_name(self, index: int) -> str:
        if not 0 <= index < self.num_glyphs:
            raise _failure("FT_Get_Glyph_Name", 0x10, "invalid glyph index")
        return self._face.glyph_name(index) or f"uni{index:08x}"

    def get_name_index(self, name: str) -> int:
        return self._face.glyph_named(name)

    def get_kerning(self, left: int, right: int, mode: Any) -> int:
        mode, amount = _value(mode, Kerning, "mode"), self._face.kerning(left, right)
        if mode != Kerning.UNSCALED.value:
            amount = self._sfnt.scaled(amount)
        if mode == Kerning.DEFAULT.value:
            # FreeType kerns less below 25 pixels.
            amount = (round(amount * min((self._face.size + 32) // 64, 25) / 25) + 32) & -64
        return int(amount / (1 << self._kerning_factor))

    def _warn_missing(self, character: str) -> None:
        from ._text_helpers import warn_on_missing_glyph

        names = {font.family_name: None for font in (self, *self._fallbacks) if not font._warn_if_used}
        warn_on_missing_glyph(ord(character), ", ".join(names))

    def load_char(self, charcode: int, flags: Any = LoadFlags.FORCE_AUTOHINT) -> Glyph:
        font = next((font for font in (self, *self._fallbacks) if font._face.glyph_of(charcode)), None)
        if font is None or font._warn_if_used:
            self._warn_missing(chr(charcode))
        if font is None:
            raise RuntimeError("FT2Font.load_char: failed to find glyph to load")
        return self._load(font, font._face.glyph_of(charcode), flags)

    def load_glyph(self, glyph_index: int, flags: Any = LoadFlags.FORCE_AUTOHINT) -> Glyph:
        return self._load(self, glyph_index, flags)

    def _load(self, font: FT2Font, index: int, flags: Any) -> Glyph:
        glyph = Glyph(font, index, _value(flags, LoadFlags))
        self._last = glyph._loading
        self._glyphs.append(self._last)
        return glyph

    def get_path(self) -> tuple[np.ndarray, np.ndarray]:
        return _as_loaded(self._last, "outline") if self._last else (np.empty((0, 2)), np.empty(0, np.uint8))

    def _render_glyph(self, glyph_index: int, flags: LoadFlags, render_mode: Any) -> _PositionedBitmap:
        bitmap, is_smooth = _PositionedBitmap(), render_mode is not RenderMode.MONO
        bitmap.left, bitmap.top, bitmap.buffer = self._face.render_array(glyph_index, flags._value_, is_smooth)
        if not is_smooth:
            bitmap.buffer &= 1
        return bitmap

    def _shape(self, text: str, flags: int, features: Any, language: Any) -> tuple[list, list[tuple], tuple]:
        ranges = [(language, 0, len(text))] if isinstance(language, str) else language or ()
        fonts = [self, *self._fallbacks]
        glyphs, bounds = shape(self._faces, text, flags, () if features is None else features, ranges, None)
        return fonts, glyphs, bounds

    def _layout(self, text: str, flags: LoadFlags, *, features: Any = None, language: Any = None) -> list[LayoutItem]:
        fonts, glyphs, _ = self._shape(text, flags._value_, features, language)
        items, pen = [], None
        for font, index, characters, x, y, _, linear_advance in glyphs:
            item = LayoutItem()
            item.ft_object, item.glyph_index, item.char, item.x, item.y = fonts[font], index, characters, x / 64, y / 64
            item.prev_kern = 0.0 if pen is None else item.x - pen
            pen = item.x + linear_advance / 65536
            items.append(item)
        return items

    def set_text(
        self,
        string: str,
        angle: float = 0.0,
        flags: Any = LoadFlags.FORCE_AUTOHINT,
        *,
        features: Any = None,
        language: Any = None,
    ) -> np.ndarray:
        flags, size = _value(flags, LoadFlags), self._face.size
        fonts, glyphs, self._bounds = self._shape(string, flags, features, language)
        for font, index, characters, *_ in glyphs:
            if not index or fonts[font]._warn_if_used:
                self._warn_missing(characters[0])
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        self._glyphs = [
            (fonts[font], index, flags, size, (cos, -sin, x * cos - y * sin, sin, cos, x * sin + y * cos))
            for font, index, _, x, y, _, _ in glyphs
        ]
        self._advance = sum([glyph[5] for glyph in glyphs])
        if angle and glyphs:
            left, bottom, right, top = zip(*(_as_loaded(glyph, "metrics")[3] for glyph in self._glyphs), strict=True)
            self._bounds, self._advance = (min(left), min(bottom), max(right), max(top)), max(right) - min(left)
        return np.array([glyph[3:5] for glyph in glyphs], float).reshape(-1, 2)

    def get_num_glyphs(self) -> int:
        return len(self._glyphs)

    def get_width_height(self) -> tuple[int, int]:
        return self._advance, self._bounds[3] - self._bounds[1]

    def get_descent(self) -> int:
        return -self._bounds[1]

    def get_bitmap_offset(self) -> tuple[int, int]:
        return self._bounds[0], 0

    def draw_glyphs_to_bitmap(self, *, antialiased: bool = True) -> None:
        left, bottom, right, top = self._bounds
        self._image = np.zeros(((top - bottom) // 64 + 2, (right - left) // 64 + 2), np.uint8)
        for glyph in self._glyphs:
            x, y, covers = _as_loaded(glyph, "render_array", antialiased)
            _overlay(self._image, covers, int(x - left / 64), int(top / 64 - y + 1))

    def draw_glyph_to_bitmap(self, image: Any, x: int, y: int, glyph: Glyph, *, antialiased: bool = True) -> None:
        left, _, covers = _as_loaded(glyph._loading, "render_array", antialiased)
        _overlay(np.asarray(image), covers, int(x) + left, int(y))

    def get_image(self) -> np.ndarray:
        return np.zeros((0, 0), np.uint8) if self._image is None else self._image

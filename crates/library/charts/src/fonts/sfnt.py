"""The names and the measures of a font, from its tables, as FreeType reports them."""

import os
import struct
from functools import cached_property
from typing import Any

from _charts_fonts import Face, is_bundled

# The tag of each table, and its fields as a name and a format.
_TABLES = {
    "head": (
        "head",
        (
            "version:hH fontRevision:hH checkSumAdjustment:i magicNumber:i flags:H unitsPerEm:H created:II modified:II "
            "xMin:h yMin:h xMax:h yMax:h macStyle:H lowestRecPPEM:H fontDirectionHint:h indexToLocFormat:h glyphDataFormat:h"
        ),
    ),
    "maxp": (
        "maxp",
        (
            "version:hH numGlyphs:H maxPoints:H maxContours:H maxComponentPoints:H maxComponentContours:H maxZones:H "
            "maxTwilightPoints:H maxStorage:H maxFunctionDefs:H maxInstructionDefs:H maxStackElements:H "
            "maxSizeOfInstructions:H maxComponentElements:H maxComponentDepth:H"
        ),
    ),
    "OS/2": (
        "OS/2",
        (
            "version:H xAvgCharWidth:h usWeightClass:H usWidthClass:H fsType:H ySubscriptXSize:h ySubscriptYSize:h "
            "ySubscriptXOffset:h ySubscriptYOffset:h ySuperscriptXSize:h ySuperscriptYSize:h ySuperscriptXOffset:h "
            "ySuperscriptYOffset:h yStrikeoutSize:h yStrikeoutPosition:h sFamilyClass:h panose:10s ulUnicodeRange:4I "
            "achVendID:4s fsSelection:H usFirstCharIndex:H usLastCharIndex:H sTypoAscender:h sTypoDescender:h sTypoLineGap:h "
            "usWinAscent:H usWinDescent:H ulCodePageRange:II sxHeight:h sCapHeight:h usDefaultChar:H usBreakChar:H "
            "usMaxContext:H usLowerOpticalPointSize:H usUpperOpticalPointSize:H"
        ),
    ),
    "hhea": (
        "hhea",
        (
            "version:hH ascent:h descent:h lineGap:h advanceWidthMax:H minLeftBearing:h minRightBearing:h xMaxExtent:h "
            "caretSlopeRise:h caretSlopeRun:h caretOffset:h8x metricDataFormat:h numOfLongHorMetrics:H"
        ),
    ),
    "vhea": (
        "vhea",
        (
            "version:hH vertTypoAscender:h vertTypoDescender:h vertTypoLineGap:h advanceHeightMax:H minTopSideBearing:h "
            "minBottomSideBearing:h yMaxExtent:h caretSlopeRise:h caretSlopeRun:h caretOffset:h8x metricDataFormat:h "
            "numOfLongVerMetrics:H"
        ),
    ),
    "post": (
        "post",
        (
            "format:hH italicAngle:hH underlinePosition:h underlineThickness:h isFixedPitch:I minMemType42:I maxMemType42:I "
            "minMemType1:I maxMemType1:I"
        ),
    ),
    "pclt": (
        "PCLT",
        (
            "version:hH fontNumber:I pitch:H xHeight:H style:H typeFamily:H capHeight:H symbolSet:H typeFace:16s "
            "characterComplement:8s6x strokeWeight:b widthType:b serifStyle:B"
        ),
    ),
}
# How many fields each version of the OS/2 table has.
_OS2_FIELDS = (27, 28, 33, 33, 33, 35)
_MAC, _WINDOWS, _ENGLISH = 1, 3, 0x409
_USE_TYPO_METRICS = 1 << 7
_WEIGHT_WIDTH_SLOPE = 1 << 8


def source_of(path: str | bytes) -> str | bytes:
    """What a `Face` is made from: the path of a bundled file, which then stays out of dumps, or another's content."""
    name = str(os.fsdecode(path))
    if is_bundled(name):
        return name
    with open(path, "rb") as file:
        return file.read()


def _fields(name: str, data: bytes) -> dict[str, Any]:
    fields = _TABLES[name][1].split()
    if name == "OS/2":
        fields = fields[: _OS2_FIELDS[min(int.from_bytes(data[:2]), 5)]]
    # What a short table lacks is zero.
    data, table, offset = data[:100].ljust(100, b"\0"), {}, 0
    for key, layout in (field.split(":") for field in fields):
        values = struct.unpack_from(">" + layout, data, offset)
        table[key] = values if len(values) > 1 else values[0]
        offset += struct.calcsize(">" + layout)
    if name == "maxp" and table["version"] >= (1, 0):
        table["maxFunctionDefs"] = max(table["maxFunctionDefs"], 64)
    return table


def is_unicode(platform: int, encoding: int) -> bool:
    return (platform == 0 and encoding != 5) or (platform == _WINDOWS and encoding in (1, 10))


class Sfnt:
    """A face that starts with its fullest map of Unicode."""

    def __init__(self, source: str | bytes, index: int) -> None:
        self.face = Face(source, index)
        self.charmaps = self.face.charmaps()
        self._tables: dict[str, dict[str, Any]] = {}
        self.select_unicode()

    def select_unicode(self) -> bool:
        maps = [
            (pair in ((0, 4), (_WINDOWS, 10)), index) for index, pair in enumerate(self.charmaps) if is_unicode(*pair)
        ]
        if maps:
            self.face.charmap = max(maps)[1]
        return bool(maps)

    def table(self, name: str) -> dict[str, Any]:
        """Empty if there is no such table."""
        if name not in self._tables:
            data = name in _TABLES and self.face.table(_TABLES[name][0])
            self._tables[name] = _fields(name, data) if data else {}
        return self._tables[name]

    @cached_property
    def names(self) -> dict[tuple[int, ...], bytes]:
        """By platform, encoding, language and meaning."""
        data = self.face.table("name")
        count, start = int.from_bytes(data[2:4]), int.from_bytes(data[4:6])
        records = struct.iter_unpack(">6H", data[6 : 6 + 12 * max(min(count, len(data) // 12 - 1), 0)])
        return {tuple(key): data[start + at : start + at + size] for *key, size, at in records if size}

    def name(self, *meanings: int) -> str | None:
        """The first of these names that the font has, in English if it can be."""
        for meaning in meanings:
            if keys := [key for key in self.names if key[3] == meaning]:
                key = max(keys, key=lambda key: (key[2] == _ENGLISH, key[0] == _MAC))
                text = self.names[key].decode("latin-1" if key[0] == _MAC else "utf-16-be", "replace")
                return text.encode("ascii", "replace").decode()
        return None

    @cached_property
    def family_and_style(self) -> tuple[str | None, str | None]:
        if self.table("OS/2").get("fsSelection", 0) & _WEIGHT_WIDTH_SLOPE:
            return self.name(16, 1), self.name(17, 2)
        return self.name(21, 16, 1), self.name(22, 17, 2)

    @cached_property
    def units(self) -> int:
        return self.table("head")["unitsPerEm"]

    @cached_property
    def line(self) -> tuple[int, int, int]:
        """The ascender, the descender and the distance between lines."""
        own, windows = self.table("hhea"), self.table("OS/2")
        choices = [(own["ascent"], own["descent"], own["lineGap"])]
        if windows:
            typographic = windows["sTypoAscender"], windows["sTypoDescender"], windows["sTypoLineGap"]
            choices.insert(0 if windows["fsSelection"] & _USE_TYPO_METRICS else 1, typographic)
            choices.append((windows["usWinAscent"], -windows["usWinDescent"], 0))
        ascender, descender, gap = next((choice for choice in choices if any(choice[:2])), choices[0])
        return ascender, descender, ascender - descender + gap

    def scaled(self, units: int) -> int:
        """In 64ths of a pixel."""
        length = (2 * abs(units) * self.face.size + self.units) // (2 * self.units)
        return length if units >= 0 else -length

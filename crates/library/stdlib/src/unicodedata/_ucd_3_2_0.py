"""Unicode 3.2, on which `stringprep` and IDNA rest, by its differences from today's."""

import unicodedata
from bisect import bisect

from _ucd_3_2_0_tables import CHANGED, CORRECTED, NEWER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# It has no property, in any version.
UNASSIGNED = "\u0378"


def is_newer(character: str) -> bool:
    return bisect(NEWER, ord(character)) % 2 == 1


def as_it_was(name: str, if_newer: object = None) -> Any:
    function: Callable[..., object] = getattr(unicodedata, name)
    changed = {character: value for value, characters in CHANGED.get(name, {}).items() for character in characters}

    def look_up(chr: str, /, *default: object) -> object:
        unicodedata.category(chr)
        if is_newer(chr):
            return function(UNASSIGNED, *default) if if_newer is None else if_newer
        if chr not in changed:
            return function(chr, *default)
        return function(UNASSIGNED, *default) if changed[chr] is None else changed[chr]

    return staticmethod(look_up)


class UCD:
    __module__ = "unicodedata"
    unidata_version = "3.2.0"
    bidirectional, east_asian_width = as_it_was("bidirectional", ""), as_it_was("east_asian_width", "F")
    category, combining, decomposition = map(as_it_was, ["category", "combining", "decomposition"])
    decimal, digit, mirrored, name, numeric = map(as_it_was, ["decimal", "digit", "mirrored", "name", "numeric"])
    lookup = staticmethod(unicodedata.lookup)

    def normalize(self, form: Any, unistr: str, /) -> str:
        """A character that came later stays as it is."""
        pieces, start = [], 0
        text = unistr.translate(CORRECTED) if isinstance(unistr, str) else unicodedata.normalize(form, unistr)
        for at, character in enumerate("" if text.isascii() else text):
            if is_newer(character):
                pieces += unicodedata.normalize(form, text[start:at]), character
                start = at + 1
        return "".join(pieces) + unicodedata.normalize(form, text[start:])

    def is_normalized(self, form: str, unistr: str, /) -> bool:
        return self.normalize(form, unistr) == unistr


ucd_3_2_0 = UCD()

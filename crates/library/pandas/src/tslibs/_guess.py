"""Finding the format of a date: read it, then see which part of it each word of the text spells."""

import re
from datetime import datetime

import numpy as np
from pandas._libs.tslibs.parsing import by_dateutil
from pandas._libs.tslibs.strptime import array_strptime

_WORDS = re.compile(r"\s|(?<![.\d])\d+\.\d+(?![.\d])|\d+|[a-zA-Z]+|[./:]+|[^\da-zA-Z./:\s]+")

# In order of preference: a format, the parts that it gives, and whether its leading zero may be left out.
_DAY = ("%d", "d", True)
_CANDIDATES = [
    *((format, format.replace("%", ""), False) for format in ("%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%d%H", "%Y%m%d")),
    ("%Y", "Y", False),
    ("%H%M%S", "HMS", False),
    ("%H%M", "HM", False),
    ("%B", "m", False),
    ("%b", "m", False),
    ("%m", "m", True),
    _DAY,
    ("%H", "H", True),
    ("%M", "M", True),
    ("%S", "S", True),
    ("%S.%f", "Sf", False),
    ("%z", "z", False),
    ("%Z", "z", False),
    ("%a", "a", False),
    ("%A", "a", False),
    ("%p", "p", False),
]


def _words(text: str, moment: datetime) -> list[str]:
    """With an offset at the end as the one word that `%z` would give."""
    words = _WORDS.findall(text.replace("\0", ""))
    if moment.tzinfo is not None:
        for length, first in (1, ("Z",)), (2, ("+", "-")), (4, ("+", "-")):
            if len(words) >= length and words[-length] in first:
                return [*words[:-length], moment.strftime("%z")]
    return words


def _in_full(word: str, may_lack_zero: bool) -> str:
    if fraction := re.fullmatch(r"(\d+)\.(\d+)", word):
        return f"{int(fraction[1]):02}.{fraction[2].ljust(6, '0')[:6]}"
    return word.zfill(2) if may_lack_zero else word


def _spelling(moment: datetime, format: str, word: str) -> str:
    return word if format == "%Z" and word == "GMT" else moment.strftime(format)


def guess_format(text: str, dayfirst: bool) -> str | None:
    try:
        moment = by_dateutil(text, datetime(1970, 1, 1), dayfirst, False)[0]
    except ValueError, OverflowError:
        return None
    words = _words(text, moment)
    formats: dict[int, str] = {}
    found = set() if moment.tzinfo is not None else {"z"}
    for format, parts, may_lack_zero in [_DAY] * dayfirst + _CANDIDATES:
        if not found.isdisjoint(parts):
            continue
        for position, word in enumerate(words):
            if position not in formats and _in_full(word, may_lack_zero) == _spelling(moment, format, word):
                formats[position] = format
                found.update(parts)
                break

    pieces = [formats.get(position, word) for position, word in enumerate(words)]
    is_short = pieces == ["%Y"] or pieces == ["%Y", "-", "%m"]
    if not (found.issuperset("Ymd") or is_short) or any(re.fullmatch(r"[\d.]*\d[\d.]*", piece) for piece in pieces):
        return None
    guess = "".join(pieces)
    if "%p" in pieces:
        guess = guess.replace("%H", "%I")
    try:
        array_strptime(np.array([text], dtype=object), guess)
    except ValueError:
        return None
    return guess

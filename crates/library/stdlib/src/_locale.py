"""The locales that every system has: C, which is also called POSIX, and C.UTF-8. They differ only in their encoding."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
del TYPE_CHECKING

LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL = range(7)
CHAR_MAX = 127

_CATEGORIES = "LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES"
_NAMES = {"": "C.UTF-8", "C": "C", "POSIX": "C", "C.UTF-8": "C.UTF-8", "C.utf8": "C.utf8"}
_chosen = ["C.UTF-8", "C", "C", "C", "C", "C"]

# The items of `nl_langinfo`, by glibc's numbers.
CODESET, RADIXCHAR, THOUSEP, CRNCYSTR, YESEXPR, NOEXPR = 14, 0x10000, 0x10001, 0x4000F, 0x50000, 0x50001
AM_STR, PM_STR, D_T_FMT, D_FMT, T_FMT, T_FMT_AMPM, ERA = range(0x20026, 0x2002D)
ERA_D_FMT, ALT_DIGITS, ERA_D_T_FMT, ERA_T_FMT = range(0x2002E, 0x20032)
_ITEMS = {RADIXCHAR: ".", CRNCYSTR: "-", YESEXPR: "^[yY]", NOEXPR: "^[nN]", AM_STR: "AM", PM_STR: "PM"}
_ITEMS |= {D_T_FMT: "%a %b %e %H:%M:%S %Y", D_FMT: "%m/%d/%y", T_FMT: "%H:%M:%S", T_FMT_AMPM: "%I:%M:%S %p"}
_ITEMS |= dict.fromkeys([THOUSEP, ERA, ERA_D_FMT, ALT_DIGITS, ERA_D_T_FMT, ERA_T_FMT], "")


def _add_names(kind: str, first: int, names: str) -> None:
    words = names.split()
    for index, word in enumerate(words):
        short, long = first + index, first + len(words) + index
        globals().update({f"AB{kind}_{index + 1}": short, f"{kind}_{index + 1}": long})
        _ITEMS.update({short: word[:3], long: word})


_add_names("DAY", 0x20000, "Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
_add_names("MON", 0x2000E, "January February March April May June July August September October November December")


class Error(Exception):
    __module__ = "locale"


def setlocale(category: int, locale: str | None = None, /) -> str:
    """Choose the locale of a category, or with None only ask for it."""
    if category not in range(LC_ALL + 1):
        raise Error("locale query failed" if locale is None else "unsupported locale setting")
    places = range(LC_ALL) if category == LC_ALL else [category]
    if locale is not None:
        each = dict(part.partition("=")[::2] for part in locale.split(";")) if category == LC_ALL else {}
        names = {place: _NAMES.get(each.get(_CATEGORIES[place], locale), "") for place in places}
        if not all(names.values()):
            raise Error("unsupported locale setting")
        _chosen[:] = (names.get(place, name) for place, name in enumerate(_chosen))
    if len({_chosen[place] for place in places}) == 1:
        return _chosen[places[0]]
    return ";".join(map("=".join, zip(_CATEGORIES, _chosen)))


def localeconv() -> dict[str, Any]:
    """Return the conventions for numbers and money."""
    texts = "int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign"
    numbers = (
        "int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space p_sign_posn n_sign_posn"
    )
    conventions = dict.fromkeys(texts.split(), "") | dict.fromkeys(numbers.split(), CHAR_MAX)
    return conventions | {"mon_grouping": [], "decimal_point": ".", "thousands_sep": "", "grouping": []}


def strxfrm(string: str, /) -> str:
    """Return a key for sorting. These locales sort by code point."""
    if not isinstance(string, str):
        raise TypeError(f"strxfrm() argument must be str, not {type(string).__name__}")
    if "\0" in string:
        raise ValueError("embedded null character")
    return string


def strcoll(os1: str, os2: str, /) -> int:
    """Compare two strings."""
    return (strxfrm(os1) > strxfrm(os2)) - (os1 < os2)


def getencoding() -> str:
    """Return the encoding of the locale."""
    return "ANSI_X3.4-1968" if _chosen[LC_CTYPE] == "C" else "UTF-8"


def nl_langinfo(key: int, /) -> str:
    """Return a fact about the locale."""
    if key != CODESET and key not in _ITEMS:
        raise ValueError("unsupported langinfo constant")
    return getencoding() if key == CODESET else _ITEMS[key]

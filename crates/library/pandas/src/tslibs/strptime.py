"""Reading a column of dates by a format."""

import re
from datetime import datetime, tzinfo

import numpy as np
from pandas._libs import _time
from pandas._libs._time_columns import Column
from pandas._libs._time_common import GENERIC, MICRO, NANO, NAT, api, deprecate, is_float, is_integer, is_null_or_na
from pandas._libs.tslibs.conversion import from_wall
from pandas._libs.tslibs.nattype import NaT, nat_strings
from pandas._libs.tslibs.np_datetime import OutOfBoundsDatetime

_ADVICE = """You might want to try:
    - passing `format` if your strings have a consistent format;
    - passing `format='ISO8601'` if your strings are all ISO8601 but not necessarily in exactly the same format;
    - passing `format='mixed'`, and the format will be inferred for each element individually. \
You might want to use `dayfirst` alongside this."""


def format_is_iso(f: str) -> bool:
    clock = r"[ T]%H(:%M(:%S(\.%f)?(%z)?)?)?"
    return f != "%Y%m" and re.fullmatch(rf"%Y(([-/ \\.]?)%m(\2%d({clock})?)?)?", f) is not None


class _Reader:
    """Reads single items."""

    def __init__(self, format: str, exact: bool, utc: bool) -> None:
        self.format, self.exact, self.utc = format, exact, utc
        self.is_iso = format_is_iso(format)
        self.is_plain = format == "ISO8601" or _time.is_plain_format(format)
        self.has_warned = False
        if not self.is_plain:
            self.pattern()

    def pattern(self) -> object:
        from pandas._libs._time_pattern import compiled

        return compiled(self.format)

    def __call__(self, item: object) -> datetime:
        if is_null_or_na(item) or (is_integer(item) and item == NAT):
            return NaT
        if (is_integer(item) or is_float(item)) and not self.has_warned:
            self.has_warned = True
            deprecate(
                "Parsing integer or float values with a format in to_datetime is deprecated. In a future version "
                "these will be interpreted as epochs via the 'unit' keyword instead. "
                "Cast them to strings first to retain the current behavior."
            )
        text = str(int(item) if isinstance(item, float) and item.is_integer() else item)
        if not text or text in nat_strings:
            return NaT
        if text in ("now", "today"):
            return api.Timestamp.now("UTC" if self.utc and text == "now" else None)
        try:
            return self.read(text)
        except OutOfBoundsDatetime:
            raise
        except ValueError as error:
            error.args = (f"{error}. {_ADVICE}",)
            raise

    def read(self, text: str) -> datetime:
        if self.format == "ISO8601":
            found = _time.read_iso(text)
            if found is None:
                raise ValueError(f"Time data {text} is not ISO8601 format")
        elif not (found := self.is_plain and _time.read_formatted(text, self.format, self.exact, self.is_iso)):
            return self.pattern().read(text, self.exact)
        seconds, nanos, offset, precision = found
        return from_wall(api.Timestamp, seconds, nanos, offset, MICRO if precision else NANO, None)


def array_strptime(
    values: np.ndarray, fmt: str, exact: bool = True, errors: str = "raise", utc: bool = False, creso: int = GENERIC
) -> tuple[np.ndarray, tzinfo | None]:
    has_year, has_weekday = "%Y" in fmt or "%y" in fmt, any(f"%{letter}" in fmt for letter in "Aawu")
    if ("%W" in fmt or "%U" in fmt) and not (has_year and has_weekday):
        raise ValueError("Cannot use '%W' or '%U' without day and year")
    if "%Z" in fmt and "%z" in fmt:
        raise ValueError("Cannot parse both %Z and %z")
    reader = _Reader(fmt, exact, utc)
    if fmt == "ISO8601":
        reading = _time.read_iso_moments(values, utc)
    else:
        # No text matches a lone `%`.
        reading = _time.read_formatted_moments(values, utc, fmt if reader.is_plain else "%", exact, reader.is_iso)
    column = Column(values, reading, utc, creso, errors == "coerce")
    column.fill(reader)
    return column.joined(), column.common_zone()

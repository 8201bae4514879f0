"""Getting rows from a file into the native table: reading, skipping lines, and what to do about bad ones."""

import csv
from bisect import bisect_left
from collections.abc import Callable

from pandas._libs._csv import Table
from pandas._libs._time_common import MAX, is_integer, require, warn
from pandas.errors import ParserError, ParserWarning

_RAISE, _WARN = 0, 1


def byte_of(given: str | bytes | None, what: str) -> int | None:
    if given is None:
        return None
    if len(given) != 1:
        raise ValueError(f"Only length-1 {what} supported")
    if ord(given) > 127:
        raise ValueError(f"Only ASCII {what} are supported by the C engine: pass engine='python'")
    return ord(given)


def quote_byte(quotechar: object, quoting: int) -> int | None:
    require("quoting", quoting, int)
    if not csv.QUOTE_MINIMAL <= quoting <= csv.QUOTE_NONE:
        raise TypeError('bad "quoting" value')
    if quotechar is not None and not isinstance(quotechar, (str, bytes)):
        raise TypeError(f'"quotechar" must be string, not {type(quotechar).__name__}')
    if not quotechar and quoting != csv.QUOTE_NONE:
        raise TypeError("quotechar must be set if quoting enabled")
    if quotechar and len(quotechar) > 1:
        raise TypeError('"quotechar" must be a 1-character string')
    return None if quoting == csv.QUOTE_NONE else byte_of(quotechar, "quote characters")


class Rows:
    def __init__(
        self, source: object, table: Table, skiprows: object, on_bad_lines: int, errors: str, size: int
    ) -> None:
        if not hasattr(source, "read"):
            raise OSError(f"Expected file path name or file-like object, got {type(source)} type")
        self.source, self.table, self.on_bad_lines, self.errors, self.size = source, table, on_bad_lines, errors, size
        self.is_complete = False
        # The start of the file, until it is long enough to show whether there is a byte order mark.
        self.head: bytes | None = b""
        # The most fields that a row may have.
        self.widest = MAX
        self.asks: Callable[[int], bool] | None = skiprows if callable(skiprows) else None
        self.asked = -1, False
        if self.asks or skiprows is None:
            self.skipped = ()
        else:
            self.skipped = range(skiprows) if is_integer(skiprows) else sorted(set(skiprows))

    def read_more(self) -> None:
        # Reading as much again keeps a very long row from being split over and over.
        data = self.source.read(max(self.size, self.table.pending))
        if isinstance(data, str):
            data = data.encode("utf-8", self.errors)
        self.is_complete = not data
        if self.head is not None:
            self.head += data
            if len(self.head) <= 3 and data:
                return
            data, self.head = self.head.removeprefix(b"\xef\xbb\xbf"), None
        if data:
            self.table.feed(data)
        if self.is_complete:
            self.table.feed(b"")

    def plan(self, line: int) -> tuple[bool, int]:
        """Whether this line is skipped, and the line up to which the others are treated alike."""
        if self.asks:
            if self.asked[0] != line:
                self.asked = line, bool(self.asks(line))
            return self.asked[1], line + 1
        position = bisect_left(self.skipped, line)
        if position == len(self.skipped):
            return False, MAX
        if self.skipped[position] != line:
            return False, self.skipped[position]
        return True, len(self.skipped) if isinstance(self.skipped, range) else line + 1

    def fill(self, rows: int) -> int:
        """Reads until the table has so many rows, if it can, and gives how many of them it has."""
        table, complaints = self.table, []
        while table.rows < rows and (table.pending or not self.is_complete):
            line, problem = table.lines, None
            if table.pending:
                is_skipped, until = self.plan(line)
                problem = table.skip(until) if is_skipped else table.split(rows, until, self.widest)
            if isinstance(problem, int):
                if self.on_bad_lines == _RAISE:
                    problem = f"Expected {self.widest} fields in line {table.lines}, saw {problem}\n"
                elif self.on_bad_lines == _WARN:
                    complaints.append(f"Skipping line {table.lines}: expected {self.widest} fields, saw {problem}\n")
            if isinstance(problem, str):
                raise ParserError(f"Error tokenizing data. C error: {problem}")
            if table.lines == line:
                self.read_more()
        if complaints:
            warn("".join(complaints), ParserWarning)
        return min(table.rows, rows)

"""The reader under `np.loadtxt`. It takes lines in batches, and never one more than `max_rows` needs."""

import io
from collections.abc import Callable, Iterator
from itertools import chain, combinations, islice
from operator import index
from typing import Any

import numpy as np
from _numpy_files import parse_complex
from _numpy_support import first_width, read_rows

_BATCH = 4096
_NOT_TEXT = "non-string returned while reading data"


def _check_syntax(characters: dict[str, Any]) -> None:
    for name, character in characters.items():
        if character is not None and (not isinstance(character, str) or len(character) != 1):
            wanted = "Text reading control character must be a single unicode character or None"
            raise TypeError(f"{wanted}; but got: {character!r}")
        if character in ("\n", "\r"):
            raise TypeError(f"control character '{name}' cannot be a newline (`\\r` or `\\n`).")
    given = {name: character for name, character in characters.items() if character is not None}
    clashes = [(a, b) for a, b in combinations(given, 2) if given[a] == given[b]]
    clashes += [("delimiter", name) for name in given if "delimiter" not in given and given[name].isspace()]
    for a, b in clashes:
        raise TypeError(f"The values for control characters '{a}' and '{b}' are incompatible")


def _blocks(file: Any, encoding: str) -> Iterator[list[str]]:
    """The lines of a file, in lists."""
    unfinished: list[str] = []
    while text := file.read(1 << 16):
        if not isinstance(text, (str, bytes)):
            raise TypeError(_NOT_TEXT)
        unfinished.append(text if isinstance(text, str) else text.decode(encoding))
        if "\n" in unfinished[-1] or "\r" in unfinished[-1]:
            lines = io.StringIO("".join(unfinished), newline="").readlines()
            unfinished = [lines.pop()]
            yield lines
    yield io.StringIO("".join(unfinished), newline="").readlines()


def _leaves(array: Any) -> Iterator[Any]:
    """A view for each column of text, of an array whose first axis is the rows."""
    for place in np.ndindex(array.shape[1:]):
        item = array[(slice(None), *place)]
        if item.dtype.names is None:
            yield item
        else:
            for name in item.dtype.names:
                yield from _leaves(item[name])


def _column_numbers(usecols: Any) -> list[int]:
    for column in usecols:
        if not hasattr(column, "__index__"):
            wanted = "usecols must be an int or a sequence of ints"
            raise TypeError(f"{wanted} but it contains at least one element of type '{type(column).__name__}'")
    return [index(column) for column in usecols]


def _converters(given: Any, width: int, usecols: list[int] | None) -> list[Any]:
    """The converter of each column, or None."""
    if given is None or callable(given):
        return [given] * width
    if not isinstance(given, dict):
        raise TypeError("converters must be a dictionary mapping columns to converter functions or a single callable.")
    converters: list[Any] = [None] * width
    for key, converter in given.items():
        if not hasattr(key, "__index__"):
            raise TypeError(f"keys of the converters dictionary must be integers; got {key!r}")
        if usecols is not None and key not in usecols:
            continue
        if usecols is None and not -width <= key < width:
            raise ValueError(
                f"converter specified for column {key}, which is invalid for the number of fields {width}."
            )
        if not callable(converter):
            wanted = "values of the converters dictionary must be callable"
            raise TypeError(f"{wanted}, but the value associated with key {key!r} is not")
        converters[key if usecols is None else usecols.index(key)] = converter
    return converters


def _numbers(bits: Any, dtype: Any) -> Any:
    with np.errstate(over="ignore"):
        return bits.view(np.float64 if dtype.kind == "f" else np.int64).astype(dtype, copy=False)


def _latin1(text: str) -> bytes:
    return text.encode("latin1")


class _Reader:
    """Converts batches of lines, once the number of columns is known."""

    def __init__(self, dtype: Any, dtypes: list[Any], usecols: list[int] | None, converters: list[Any]) -> None:
        self.dtype, self.dtypes, self.usecols, self.converters = dtype, dtypes, usecols, converters
        self.is_structured = dtype.names is not None
        pairs = zip(dtypes, converters, strict=True)
        self.numeric = [dtype if converter is None and dtype.kind in "biuf" else None for dtype, converter in pairs]
        self.textual = [column for column, dtype in enumerate(self.numeric) if dtype is None]
        self.rows = 0

    def read(self, lines: list[str], syntax: Any, are_last: bool) -> tuple[int, Any]:
        """How many of the lines it used, and their rows."""
        used, count, bits, texts = read_rows(
            lines, syntax, are_last, self.numeric, self.usecols, self.is_structured, self.rows
        )
        bits = bits.reshape(count, len(self.dtypes) - len(self.textual))
        if self.is_structured or self.textual:
            rows = np.zeros(count if self.is_structured else (count, len(self.dtypes)), self.dtype)
            self._fill(rows, bits, texts)
        else:
            rows = _numbers(bits, self.dtype)
        self.rows += count
        return used, rows

    def _fill(self, rows: Any, bits: Any, texts: list[Any]) -> None:
        if not self.is_structured and self.dtype.kind in "OUT" and not any(self.converters):
            rows.reshape(-1)[:] = texts
            return
        columns = list(_leaves(rows))
        numeric = [column for column, dtype in zip(columns, self.numeric, strict=True) if dtype is not None]
        for column, own in zip(numeric, bits.T, strict=True):
            column[:] = _numbers(own, column.dtype)
        called = [(columns[number], self.converters[number], number) for number in self.textual]
        for position, text in enumerate(texts):
            row, place = divmod(position, len(called))
            column, converter, number = called[place]
            try:
                column[row] = text if converter is None else converter(text)
            except Exception as error:
                field = number if self.usecols is None else self.usecols[number]
                where = f"at row {self.rows + row}, column {field + 1}"
                raise ValueError(f"could not convert string {text!r:.100} to {column.dtype} {where}.") from error


def _with_defaults(converters: list[Any], dtypes: list[Any], unit: str, encoding: str | None, are_bytes: bool) -> Any:
    """Each converter as it is called: given bytes if there is an `encoding`, or else the one that its dtype needs."""

    def adapted(converter: Callable[[Any], Any] | None, dtype: Any) -> Any:
        if converter is not None:
            return converter if encoding is None else lambda text: converter(text.encode(encoding))
        if dtype.kind == "c":
            return lambda text: parse_complex(text, unit)
        return _latin1 if dtype.kind == "S" or (are_bytes and dtype.kind == "O") else None

    return list(map(adapted, converters, dtypes))


def _lines(file: Any, filelike: bool, encoding: str) -> Iterator[Any]:
    if filelike:
        return chain.from_iterable(_blocks(file, encoding))
    if not hasattr(file, "__next__"):
        raise TypeError("error reading from object, expected an iterable.")
    return file


def _load_from_filelike(
    file: Any,
    *,
    delimiter: Any = ",",
    comment: Any = "#",
    quote: Any = '"',
    imaginary_unit: str = "j",
    usecols: Any = None,
    skiplines: int = 0,
    max_rows: int = -1,
    converters: Any = None,
    dtype: Any = None,
    encoding: Any = None,
    filelike: bool = True,
    byte_converters: bool = False,
    c_byte_converters: bool = False,
) -> Any:
    _check_syntax({"comment": comment, "quotechar": quote, "delimiter": delimiter})
    if not isinstance(dtype, np.dtype):
        raise TypeError("internal error: dtype must be provided and be a NumPy dtype")
    if not isinstance(encoding := encoding or "latin1", str):
        raise TypeError("encoding must be a unicode string.")
    source, syntax = _lines(file, filelike, encoding), (delimiter, comment, quote)
    usecols = None if usecols is None else _column_numbers(usecols)
    dtypes = _known_columns(dtype, usecols)
    for _ in islice(source, skiplines):
        pass
    reader, parts, lines, are_last = None, [], [], False
    while not are_last and (left := max_rows - (reader.rows if reader else 0) if max_rows >= 0 else _BATCH):
        # A quote that stays open for long is read on in growing steps.
        wanted = len(lines) if len(lines) > _BATCH else min(left, _BATCH)
        batch = [line.decode(encoding) if isinstance(line, bytes) else line for line in islice(source, wanted)]
        lines, are_last = lines + batch, len(batch) < wanted
        if reader is None and (width := first_width(lines, syntax, are_last)):
            dtypes = [dtype] * width if dtypes is None else dtypes
            own = _converters(converters, len(dtypes), usecols)
            own = _with_defaults(own, dtypes, imaginary_unit, encoding if byte_converters else None, c_byte_converters)
            reader = _Reader(dtype, dtypes, usecols, own)
        if reader is not None:
            used, rows = reader.read(lines, syntax, are_last)
            parts.append(rows)
            del lines[:used]
    if parts:
        whole = np.concatenate(parts, dtype=parts[0].dtype)
        return whole[:max_rows] if 0 <= max_rows < len(whole) else whole
    return np.zeros(0 if dtype.names is not None else (0, len(dtypes or [dtype])), dtype)


def _known_columns(dtype: Any, usecols: list[int] | None) -> list[Any] | None:
    """The dtype of each column, unless the first row must say how many there are."""
    if dtype.shape:
        raise TypeError(f"a subarray dtype, {dtype}, cannot be read from text; read its base type and reshape")
    if dtype.names is None:
        return None if usecols is None else [dtype] * len(usecols)
    dtypes = [leaf.dtype for leaf in _leaves(np.zeros(0, dtype))]
    if usecols is not None and len(usecols) != len(dtypes):
        raise TypeError(
            "If a structured dtype is used, the number of columns in `usecols` must match the effective number of "
            f"fields. But {len(usecols)} usecols were given and the number of fields is {len(dtypes)}."
        )
    return dtypes

"""The C engine of `read_csv`: the header, and which columns are read as what."""

import csv
from collections import defaultdict
from collections.abc import Hashable

import numpy as np
from pandas._libs._csv import Table
from pandas._libs._csv_convert import Column, Dates, Notation, with_gaps
from pandas._libs._csv_rows import Rows, byte_of, quote_byte
from pandas._libs._time_common import MAX, warn
from pandas.errors import EmptyDataError, ParserError, ParserWarning

STR_NA_VALUES = {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
STR_NA_VALUES |= {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}

# With `low_memory`, about so many fields are converted at a time. Each such chunk has its own inferred types.
DEFAULT_BUFFER_HEURISTIC = 2**20


def _sentinels() -> dict:
    sentinels = dict.fromkeys((np.float32, np.float64, np.complex64, np.complex128, np.object_), np.nan)
    for bits in 8, 16, 32, 64:
        sentinels |= {getattr(np, f"int{bits}"): -(2 ** (bits - 1)), getattr(np, f"uint{bits}"): 2**bits - 1}
    sentinels[np.bool_] = 255
    return sentinels | {np.dtype(kind): sentinel for kind, sentinel in sentinels.items()}


na_values = _sentinels()


def _maybe_upcast(
    arr: np.ndarray, use_dtype_backend: bool = False, dtype_backend: str = "numpy", na_mask: np.ndarray | None = None
) -> object:
    kind = arr.dtype.kind
    if na_mask is None and kind != "O":
        na_mask = np.isnan(arr) if kind == "f" else (arr.view("u1") if kind == "b" else arr) == na_values[arr.dtype]
    return with_gaps(arr, na_mask, use_dtype_backend)


def sanitize_objects(values: np.ndarray, na_values: set) -> int:
    """Replaces the markers of missing values with NaN, and counts them."""
    missing, seen, na_values = [], {}, {*na_values, None, np.nan}
    for position, value in enumerate(values.tolist()):
        if value in na_values:
            missing.append(position)
        elif type(value) is str:
            values[position] = seen.setdefault(value, value)
    values[missing] = np.nan
    return len(missing)


class _PendingStringColumn:
    """What a reader gives for pyarrow's strings. This one never does."""


def _encoded(words: object) -> tuple[bytes, ...]:
    return tuple([word if isinstance(word, bytes) else str(word).encode() for word in words or ()])


class TextReader:
    def __init__(
        self,
        source: object,
        delimiter: str | bytes = ",",
        header: object = 0,
        header_start: int = 0,
        header_end: int = 0,
        index_col: object = None,
        names: list | None = None,
        tokenize_chunksize: int = 256 * 1024,
        delim_whitespace: bool = False,
        converters: dict | None = None,
        skipinitialspace: bool = False,
        escapechar: str | None = None,
        doublequote: bool = True,
        quotechar: str | None = '"',
        quoting: int = csv.QUOTE_MINIMAL,
        lineterminator: str | None = None,
        comment: str | None = None,
        decimal: str = ".",
        thousands: str | None = None,
        dtype: object = None,
        usecols: object = None,
        on_bad_lines: int = 0,
        na_filter: bool = True,
        na_values: object = None,
        na_fvalues: object = None,
        keep_default_na: bool = True,
        true_values: list | None = None,
        false_values: list | None = None,
        allow_leading_cols: bool = True,
        skiprows: object = None,
        skipfooter: int = 0,
        float_precision: str | None = None,
        skip_blank_lines: bool = True,
        encoding_errors: str | bytes | None = "strict",
        dtype_backend: str = "numpy",
    ) -> None:
        if float_precision not in (None, "high", "legacy", "round_trip"):
            raise ValueError(f"Unrecognized float_precision option: {float_precision}")
        errors = encoding_errors.decode() if isinstance(encoding_errors, bytes) else encoding_errors or "strict"
        table = Table(
            None if delim_whitespace else byte_of(delimiter, "separators"),
            quote_byte(quotechar, quoting),
            byte_of(escapechar, "escapes"),
            byte_of(comment, "comment characters"),
            byte_of(lineterminator, "line terminators"),
            doublequote,
            skipinitialspace,
            skip_blank_lines,
        )
        self._notation = Notation(
            byte_of(thousands, "thousands markers"),
            byte_of(decimal, "decimal markers"),
            _encoded(["True", "TRUE", "true", *(true_values or ())]),
            _encoded(["False", "FALSE", "false", *(false_values or ())]),
            errors,
            quoting == csv.QUOTE_NONNUMERIC,
            dtype_backend != "numpy",
        )
        self._rows = Rows(source, table, skiprows, on_bad_lines, errors, tokenize_chunksize)
        self.names, self.index_col, self.usecols, self.dtype = names, index_col, usecols, dtype
        self.converters, self.na_filter, self.keep_default_na = converters or {}, na_filter, keep_default_na
        self.na_values, self.na_fvalues = na_values or set(), na_fvalues or set()
        self._shared_markers = None if isinstance(self.na_values, dict) else _encoded(self.na_values)
        self._unconverted: set[int] = set()
        self._date_columns: dict[int, bool] = {}
        self.unnamed_cols: set[str] = set()
        self.leading_cols = 0
        self._has_levels = isinstance(header, list) and len(header) > 1
        self._read_start(header, allow_leading_cols)

    # The header

    def _names_in(self, row: int, level: int) -> tuple[list[str], list[int]]:
        """The names in a row, and the positions of those that had to be made up."""
        names = self._rows.table.row(row, self._notation.errors)
        unnamed = [position for position, name in enumerate(names) if not name]
        for position in unnamed:
            names[position] = f"Unnamed: {position}" + (f"_level_{level}" if self._has_levels else "")
        return names, unnamed

    def _read_header(self, given: int | list[int]) -> tuple[list[list], int]:
        """The rows of the header, and how many rows of the table it takes."""
        from pandas.io.common import mangle_dupe_names

        rows = list(given) if isinstance(given, list) else [given]
        taken = max(rows) + 1
        if (found := self._rows.fill(taken)) < taken:
            if not found:
                raise EmptyDataError("No columns to parse from file")
            shown = f"[{','.join(map(str, rows))}], len of {len(rows)}," if isinstance(given, list) else given
            raise ParserError(f"Passed header={shown} but only {found} lines in file")
        header = []
        for level, row in enumerate(rows):
            names, unnamed = self._names_in(row, level)
            if not self._has_levels and len(set(names)) < len(names):
                names = mangle_dupe_names(names, unnamed, self.dtype)
            self.unnamed_cols.update(names[position] for position in unnamed)
            header.append(names)
        if not self._has_levels:
            return header, taken
        # A row that has nothing but under the index holds the names of the index.
        width, levels = len(header[-1]), 0 if self.index_col in (None, False) else len(self.index_col)
        if levels and self._rows.fill(taken + 1) > taken:
            names, unnamed = self._names_in(taken, len(rows))
            if len(names) - len(unnamed) <= levels:
                unnamed += range(len(names), width)
                names += [f"Unnamed: {position}_level_{len(rows)}" for position in range(len(names), width)]
                self.unnamed_cols.update(names[position] for position in unnamed)
                return [*header, names], taken + 1
        return [*header, [None] * width], taken

    def _read_start(self, given: object, allow_leading_cols: bool) -> None:
        """Reads the header and one row more, which settle how wide the table is."""
        rows, header, header_width = self._rows, None, 0
        if given is not None:
            header, taken = self._read_header(given)
            header_width = len(header[-1])
            rows.table.drop_rows(taken)
        has_data = rows.fill(1)
        # The most fields that have been seen.
        self._found_width = width = max(header_width, rows.table.width(0, 1))
        if self.names is not None:
            header, width = [self.names], max(width, len(self.names))
            if given is None and self.usecols is None:
                self._found_width = width
        if header is not None and not has_data:
            width = len(header[0])
        elif header is not None and allow_leading_cols:
            self.leading_cols = self._count_leading(len(header[0]), width)
        if not width and header is None:
            raise EmptyDataError("No columns to parse from file")
        self.header, self.table_width = header, width
        rows.widest = width if self.usecols is None else MAX

    def _count_leading(self, named: int, width: int) -> int:
        """The columns before those with names, which are the index."""
        if self.usecols is None or callable(self.usecols):
            return width - named
        if len(self.usecols) == named:
            return 0
        if self.names is None and len(self.usecols) < named:
            return width - named
        if named != width:
            raise ValueError("Number of passed names did not match number of header fields in the file")
        return 0

    # The columns

    def set_noconvert(self, i: int) -> None:
        self._unconverted.add(i)

    def remove_noconvert(self, i: int) -> None:
        self._unconverted.remove(i)

    def set_datetime_convert(self, i: int, require_consistent_format: bool = True) -> None:
        self._date_columns[i] = require_consistent_format

    def _name_of(self, index: int, used: int) -> Hashable:
        position = index - self.leading_cols
        if self.usecols is not None and self.names is not None:
            names_only_used = not callable(self.usecols) and len(self.names) == len(self.usecols)
            return self.names[used if names_only_used else position]
        if self.header is None:
            return None
        if position >= len(self.header[0]):
            return str(position)
        return tuple([row[position] for row in self.header]) if self._has_levels else self.header[0][position]

    def _chosen(self) -> list[tuple[int, Hashable]]:
        """The index and the name of each column that is read."""
        usecols, chosen = self.usecols, []
        for index in range(self.leading_cols, self.table_width):
            if usecols and not callable(usecols) and len(chosen) == len(usecols):
                break
            name = self._name_of(index, len(chosen))
            if usecols is None or (usecols(name) if callable(usecols) else index in usecols or name in usecols):
                chosen.append((index, name))
        return [(index, index) for index in range(self.leading_cols)] + chosen

    def _check_width(self, rows: int) -> None:
        found = self._found_width
        if found < self.table_width or self.usecols is not None:
            self._found_width = found = max(found, self._rows.table.width(0, rows))
        if (expected := self.table_width - self.leading_cols) > found:
            raise ParserError(f"Too many columns specified: expected {expected} and found {found}")
        listed = () if self.usecols is None or callable(self.usecols) else self.usecols
        if beyond := [column for column in listed if isinstance(column, int) and column >= found]:
            raise ParserError(
                f"Defining usecols with out-of-bounds indices is not allowed. {beyond} are out of bounds."
            )

    def _markers(self, index: int, name: Hashable) -> tuple[set, tuple[bytes, ...], set]:
        """What marks a missing value: as given, as bytes, and as floats."""
        if not self.na_filter:
            return set(), (), set()
        if self._shared_markers is not None:
            return self.na_values, self._shared_markers, self.na_fvalues
        for key in name, index:
            if key is not None and key in self.na_values:
                return self.na_values[key], _encoded(self.na_values[key]), self.na_fvalues[key]
        markers = STR_NA_VALUES if self.keep_default_na else set()
        return markers, _encoded(markers), set()

    def _dtype_of(self, index: int, name: Hashable) -> object:
        if not isinstance(self.dtype, dict):
            has_fields = getattr(self.dtype, "names", None) and isinstance(self.dtype, np.dtype)
            return self.dtype[index] if has_fields else self.dtype
        if name not in self.dtype and index in self.dtype:
            return self.dtype[index]
        return self.dtype[name] if isinstance(self.dtype, defaultdict) else self.dtype.get(name)

    def _convert(self, rows: int, dates: dict[int, Dates]) -> dict[int, object]:
        self._check_width(rows)
        chunk = {}
        for index, name in self._chosen():
            markers, *missing = self._markers(index, name)
            column, dtype = Column(self._rows.table, index, rows, self._notation, *missing), self._dtype_of(index, name)
            if (converter := self.converters.get(name, self.converters.get(index))) is not None:
                if dtype is not None:
                    message = f"Both a converter and dtype were specified for column {name} - only the converter will be used."
                    warn(message, ParserWarning)
                chunk[index] = column.converted(converter, set(markers))
            elif isinstance(dtype, np.dtype):
                chunk[index] = column.typed(dtype)
            elif dtype is not None:
                chunk[index] = column.categorical(dtype) if dtype.name == "category" else column.extension(dtype)
            elif index in dates:
                chunk[index] = dates[index].read(column, chunk)
            else:
                found = (column.strings(), None) if index in self._unconverted else column.inferred()
                chunk[index] = with_gaps(*found, self._notation.is_nullable)
        self._rows.table.drop_rows(rows)
        return chunk

    def _maybe_infer_categoricals(self, data: dict[int, object]) -> None:
        """Categories that were not given are numbers or booleans if all can be, and are sorted."""
        from pandas import Categorical

        notation = self._notation
        for index, name in self._chosen() if self.dtype is not None else ():
            dtype, values = self._dtype_of(index, name), data.get(index)
            if isinstance(values, Categorical) and dtype.categories is None:
                converted = Categorical._maybe_convert_categories(
                    values.categories,
                    true_values=[word.decode() for word in notation.trues],
                    false_values=[word.decode() for word in notation.falses],
                    convert_numeric=notation.thousands is None and notation.decimal == ord("."),
                    convert_bool=True,
                    float_only=notation.floats_only,
                    bool_case_insensitive=True,
                )
                categories = values.categories if converted is None else converted
                data[index] = Categorical._from_converted_categories(categories, values.codes, dtype.ordered)

    def _read_chunks(self, rows: int | None, chunk_rows: int) -> list[dict[int, object]]:
        if self._rows is None:
            raise ValueError("I/O operation on closed file.")
        chunks, left = [], MAX if rows is None else rows
        # Text that is no date would have to be given as a nullable string.
        dates = (
            {} if self._notation.is_nullable else {index: Dates(strict) for index, strict in self._date_columns.items()}
        )
        while count := self._rows.fill(min(left, chunk_rows)):
            chunks.append(self._convert(count, dates))
            left -= count
        if not chunks:
            raise StopIteration
        return chunks

    def read(self, rows: int | None = None) -> dict[int, object]:
        (chunk,) = self._read_chunks(rows, MAX)
        self._maybe_infer_categoricals(chunk)
        return chunk

    def read_low_memory(self, rows: int | None) -> list[dict[int, object]]:
        bound = DEFAULT_BUFFER_HEURISTIC // max(self.table_width, 1)
        return self._read_chunks(rows, 1 << max((bound - 1).bit_length() - 1, 0))

    def _refuse_threads(self, sink: list) -> None:
        raise ParserError("a file cannot be read by several threads here")

    # Setting this is how pandas starts to read with threads. After a ParserError it reads without them.
    warning_sink = property(lambda self: None, _refuse_threads)

    def close(self) -> None:
        self._rows = None

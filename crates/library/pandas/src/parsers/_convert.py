"""Choosing the type of a column, or giving it the one that was asked for."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pandas._libs import lib
from pandas._libs._csv import Table

# An array, and the mask of its missing values if it has any.
type Masked = tuple[np.ndarray, np.ndarray | None]


class Notation(NamedTuple):
    """How a file writes its values."""

    thousands: int | None
    decimal: int
    trues: tuple[bytes, ...]
    falses: tuple[bytes, ...]
    errors: str
    # Whether integers are read as floats.
    floats_only: bool
    is_nullable: bool


def with_gaps(values: np.ndarray, mask: np.ndarray | None, is_nullable: bool) -> object:
    """An array of a type that can hold the missing values."""
    kind = values.dtype.kind
    if is_nullable:
        from pandas import StringDtype, arrays

        if kind == "O":
            is_text = lib.is_string_array(values, skipna=True)
            return (
                StringDtype().construct_array_type()._from_sequence(values, dtype=StringDtype()) if is_text else values
            )
        mask = np.zeros(len(values), dtype=bool) if mask is None else mask
        return {"f": arrays.FloatingArray, "b": arrays.BooleanArray}.get(kind, arrays.IntegerArray)(values, mask)
    if mask is not None and kind in "iub":
        values = values.astype(object if kind == "b" else np.float64)
        values[mask] = np.nan
    return values


def _is_among(value: object, markers: set) -> bool:
    try:
        return value in markers
    except TypeError:
        return False


class Column:
    """The first `rows` fields of a column."""

    def __init__(
        self, table: Table, index: int, rows: int, notation: Notation, missing: tuple, missing_floats: set
    ) -> None:
        self.table, self.index, self.rows, self.notation = table, index, rows, notation
        self.where, self.missing_floats = (index, rows, missing), missing_floats

    def strings(self) -> np.ndarray:
        return self.table.strings(*self.where, self.notation.errors, np.nan)[0]

    def literal_strings(self) -> np.ndarray:
        return self.table.strings(self.index, self.rows, (), self.notation.errors, None)[0]

    def floats(self) -> Masked | None:
        found = self.table.floats(*self.where, self.notation.thousands, self.notation.decimal)
        if found is None or not self.missing_floats:
            return found
        values = found[0]
        values[np.isin(values, list(self.missing_floats))] = np.nan
        mask = np.isnan(values)
        return values, mask if mask.any() else None

    def booleans(self) -> Masked | None:
        return self.table.booleans(*self.where, self.notation.trues, self.notation.falses)

    def integers(self, keeps_gaps: bool = True) -> Masked | None:
        found = self.table.integers(*self.where, self.notation.thousands)
        return self.large_integers(keeps_gaps) if isinstance(found, str) else found

    def large_integers(self, keeps_gaps: bool) -> Masked | None:
        """`uint64`s, or else Python's ints. What neither can hold stays text, as do `uint64`s with gaps that must be filled."""
        found = self.table.unsigned(*self.where, self.notation.thousands)
        if found and (found[1] is None or keeps_gaps):
            return found
        texts, numbers, is_huge = self.strings(), [], False
        separator = "" if self.notation.thousands is None else chr(self.notation.thousands)
        for text in texts.tolist():
            if isinstance(text, str):
                text = text.replace(separator, "")
                if not re.fullmatch(r"\s*[-+]?[0-9]{1,4000}\s*", text):
                    return (texts, None) if is_huge else None
                text = int(text)
                is_huge = is_huge or not -(2**63) <= text < 2**64
            numbers.append(text)
        return np.array(numbers, dtype=object) if is_huge else self.literal_strings(), None

    def inferred(self) -> Masked:
        found = None if self.notation.floats_only else self.integers(keeps_gaps=False)
        return found or self.floats() or self.booleans() or (self.strings(), None)

    def converted(self, converter: Callable[[str], object], markers: set) -> np.ndarray:
        values = np.empty(self.rows, dtype=object)
        for position, text in enumerate(self.literal_strings().tolist()):
            value = converter(text)
            values[position] = np.nan if _is_among(value, markers) else value
        return lib.maybe_convert_objects(values)

    def categorical(self, dtype: object) -> object:
        from pandas import Categorical, factorize

        codes, texts = self.table.categories(*self.where, self.notation.errors)
        if self.notation.errors != "strict":
            # Different bytes can decode alike.
            merged, texts = factorize(texts)
            codes = np.append(merged, -1)[codes]
        trues = [word.decode() for word in self.notation.trues]
        # Each chunk finds its own categories, and ordered ones could not be joined. The order is restored at the end.
        dtype = None if dtype.categories is None else dtype
        return Categorical._from_inferred_categories(texts, codes, dtype, true_values=trues, sort_categories=False)

    def extension(self, dtype: object) -> object:
        from pandas.core.dtypes.dtypes import BaseMaskedDtype

        kind = dtype.construct_array_type()
        if isinstance(dtype, BaseMaskedDtype):
            found = {"f": self.floats, "b": self.booleans}.get(dtype.kind, self.integers)()
            if found and found[0].dtype.kind != "O":
                return kind._from_sequence(with_gaps(*found, True), dtype=dtype)
        words = {}
        if isinstance(dtype, BaseMaskedDtype) and dtype.kind == "b":
            words["true_values"] = [word.decode() for word in self.notation.trues]
            words["false_values"] = [word.decode() for word in self.notation.falses]
        try:
            return kind._from_sequence_of_strings(self.strings(), dtype=dtype, **words)
        except NotImplementedError:
            raise NotImplementedError(
                f"Extension Array: {kind} must implement _from_sequence_of_strings in order to be used in parser methods"
            ) from None

    def typed(self, dtype: np.dtype) -> np.ndarray:
        kind = dtype.kind
        if kind == "O" or (kind == "U" and not dtype.itemsize):
            return self.strings()
        if kind == "S":
            texts = [text.encode() for text in self.literal_strings().tolist()]
            return np.array(texts, dtype=dtype) if dtype.itemsize else self.strings()
        if kind not in "iufbc":
            advice = ", pass this column using parse_dates instead" if kind == "M" else ""
            raise TypeError(f"the dtype {dtype} is not supported for parsing{advice}")
        if kind == "c":
            return np.array([complex(text) for text in self.strings().tolist()], dtype=dtype)
        found = {"f": self.floats, "b": self.booleans}.get(kind, self.integers)()
        if found and kind != "f":
            if found[1] is not None:
                raise ValueError(f"{'Bool' if kind == 'b' else 'Integer'} column has NA values in column {self.index}")
            if found[0].dtype == object:
                raise OverflowError("Overflow")
        values, mask = found or self.inferred()
        if mask is not None and values.dtype.kind == "b" and kind in "iu":
            raise ValueError(
                f"cannot safely convert passed user dtype of {dtype} for {np.bool_} dtyped data "
                f"in column {self.index} due to NA values"
            )
        values = with_gaps(values, mask, False)
        cast = values.astype(dtype, copy=False)
        if kind != "f" and cast is not values and (cast != values).any():
            raise ValueError(
                f"cannot safely convert passed user dtype of {dtype} for {values.dtype.name} dtyped data in column {self.index}"
            )
        return cast


class Dates:
    """The chunks of a column of dates. They are moments while all are in one ISO format, and otherwise text."""

    def __init__(self, needs_one_format: bool) -> None:
        self.needs_one_format, self.format = needs_one_format, None
        self.is_text = False
        # For each chunk so far: its columns, and the texts of its moments.
        self.receipts: list[tuple[dict, bytes]] = []

    def read(self, column: Column, chunk: dict) -> np.ndarray:
        if self.needs_one_format and self.format is None and not self.is_text:
            self.format = self.guess(column)
            self.is_text = self.format is None
        found = None if self.is_text else column.table.moments(*column.where, self.format)
        if found is not None and found[1]:
            self.receipts.append((chunk, found[1]))
            return found[0].view("M8[us]")
        self.is_text = True
        while self.receipts:
            earlier, texts = self.receipts.pop()
            restored = np.full(len(earlier[column.index]), np.nan, dtype=object)
            restored[~np.isnat(earlier[column.index])] = texts.decode().split("\n")[:-1]
            earlier[column.index] = restored
        return column.strings()

    @staticmethod
    def guess(column: Column) -> str | None:
        from pandas._libs.tslibs.parsing import guess_datetime_format
        from pandas._libs.tslibs.strptime import format_is_iso

        index, rows, missing = column.where
        texts = column.table.strings(index, min(rows, 100), missing, column.notation.errors, "")[0]
        first = next(filter(None, texts.tolist()), "")
        format = guess_datetime_format(first) if first[:4].isdigit() and first[4:5] == "-" else None
        return format if format and format_is_iso(format) else None

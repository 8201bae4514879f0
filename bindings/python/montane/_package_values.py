"""numpy's and pandas's values on the host, which imports either only when one of its values crosses."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from math import prod
from types import ModuleType
from typing import Any

from ._crossing import Record

PACKAGE_OF_KIND = dict.fromkeys(("Array", "NumpyScalar"), "numpy") | dict.fromkeys(
    ("Column", "Index", "Series", "DataFrame", "PandasScalar"), "pandas"
)
_FORMATS = {"|b1": "?", "|i1": "b", "|u1": "B", "<i2": "h", "<u2": "H", "<i4": "i", "<u4": "I", "<i8": "q", "<u8": "Q"}
_FORMATS |= {"<f4": "f", "<f8": "d"}


@cache
def _converter(package: str) -> ModuleType | None:
    return import_module(f"._{package}_crossing", __package__) if find_spec(package) else None


def export(value: object) -> Record | None:
    for cls in type(value).__mro__:
        package = str(cls.__module__).partition(".")[0]
        if package in ("numpy", "pandas") and (converter := _converter(package)):
            return converter.export(value)  # type: ignore[no-any-return]
    return None


def restore(kind: str, fields: list[Any]) -> object:
    package = PACKAGE_OF_KIND[kind]
    if converter := _converter(package):
        return converter.restore(kind, fields)
    match kind, fields:
        case "NumpyScalar", [str(dtype), int() | float() | complex() as number] if dtype[1:2] not in "mM":
            return number
        case "PandasScalar", ["NA" | "NaT", None]:
            return None
        case "Array", [str(dtype), tuple(shape), bytearray(data), None] if dtype in _FORMATS and _is_modest(shape):
            return memoryview(data).cast(_FORMATS[dtype], shape).tolist() if data or shape != (0,) else []  # type: ignore[call-overload]
    raise TypeError(
        f"it is a value of {package}, which the host lacks: install it, or convert the value with tolist() or to_dict()"
    )


def _is_modest(shape: tuple[Any, ...]) -> bool:
    """Whether its nested lists are hardly more than its items."""
    if len(shape) > 64 or not all(type(length) is int and 0 <= length < 1 << 40 for length in shape):
        return False
    return shape == (0,) or (
        0 not in shape and sum(prod(shape[:axis]) for axis in range(len(shape))) <= prod(shape) + 64
    )

"""The exception classes that the host and the sandbox both have."""

import builtins
from contextlib import suppress
from typing import Literal, TypeAlias, get_args

LibraryExcType: TypeAlias = Literal[
    "FrozenInstanceError", "_csv.Error", "asyncio.exceptions.InvalidStateError", "binascii.Error",
    "binascii.Incomplete", "decimal.Clamped", "decimal.ConversionSyntax", "decimal.DecimalException",
    "decimal.DivisionByZero", "decimal.DivisionImpossible", "decimal.DivisionUndefined", "decimal.FloatOperation",
    "decimal.Inexact", "decimal.InvalidContext", "decimal.InvalidOperation", "decimal.Overflow", "decimal.Rounded",
    "decimal.Subnormal", "decimal.Underflow", "io.UnsupportedOperation", "json.JSONDecodeError", "re.PatternError",
    "statistics.StatisticsError", "tomllib.TOMLDecodeError",
]  # fmt: skip

_RESPELLED = {
    "FrozenInstanceError": "dataclasses.FrozenInstanceError",
    "asyncio.exceptions.InvalidStateError": "asyncio.InvalidStateError",
    "re.PatternError": "re.error",  # Its only name before Python 3.13.
}
_PATHS = {name: _RESPELLED.get(name, name) for name in get_args(LibraryExcType)}
"""Where each class of the library is, as `package.attribute`."""

_SHARED = frozenset({*_PATHS, *_PATHS.values()})


def builtin_exception_class(name: str) -> type[BaseException] | None:
    found = getattr(builtins, name, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


def named_exception(name: str, args: tuple[object, ...]) -> BaseException:
    """An instance of the class that an answer's `exc_type` names."""
    if name in _PATHS:
        package, _, attribute = _PATHS[name].partition(".")
        cls: type[BaseException] = getattr(__import__(package), attribute)
    elif (builtin := builtin_exception_class(name)) is not None:
        cls = builtin
        with suppress(TypeError):
            return cls(*args)
    else:
        raise ValueError(f"'exc_type' must name a builtin exception or another ExcType, not {name!r}")
    # Without `__init__`, which may want more than a message.
    return cls.__new__(cls, *args)


def shared_base(cls: type[BaseException]) -> tuple[str, type[BaseException]]:
    """The nearest base of `cls` that the sandbox has too, after the name that it has there."""
    for base in cls.__mro__:
        if base.__module__ == "builtins" and (builtin := builtin_exception_class(base.__name__)):
            return base.__name__, builtin
        if (path := f"{str(base.__module__).partition('.')[0]}.{base.__name__}") in _SHARED:
            return path, base
    return "BaseException", BaseException

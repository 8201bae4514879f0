"""A sandbox's values as bytes, with the classes of its tools on both sides."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from .. import _core
from .._crossing import Record
from .._errors import MontyConversionError
from .._exception_types import shared_base
from .._records import EXPORTERS
from .._values import Values
from .schemas import name_inside

_OS_ATTRIBUTES = ("errno", "strerror", "filename", "filename2")


class ToolValues(Values):
    """Results have been through their tool's annotation, so they hold no instances but members of enums."""

    def __init__(self, classes: dict[str, type], max_memory: int | None) -> None:
        super().__init__(max_memory)
        self.exporters = EXPORTERS
        self._adapters: dict[type, TypeAdapter[Any]] = {}
        self._classes = classes

    def export(self, value: object) -> Record:
        if isinstance(value, Enum):
            name = name_inside(type(value))
            return (
                ("EnumMember", (name, value.value)) if self._classes.get(name) is type(value) else (None, value.value)
            )
        if isinstance(value, Iterator):
            return None, list(value)
        if callable(value):
            raise TypeError(f"a tool cannot return a {type(value).__name__}")
        try:
            return super().export(value)
        except TypeError:
            # Such as a URL or an address, whose schema says that it is text.
            return None, to_jsonable_python(value)

    def restore(self, kind: str, fields: list[Any]) -> object:
        if kind == "EnumMember":
            return self._classes[fields[0]](fields[1])
        cls = self._classes.get(fields[1]) if kind == "Instance" else None
        if cls is not None and issubclass(cls, Enum):
            return cls(fields[3].get("_value_"))
        if cls is not None and fields[2]:
            try:
                given = {name: value for name, value in fields[3].items() if value is not ...}
                return self._adapter(cls).validate_python(given, by_alias=False, by_name=True)
            except ValidationError:
                pass
        return super().restore(kind, fields)

    def _adapter(self, cls: type) -> TypeAdapter[Any]:
        return self._adapters.get(cls) or self._adapters.setdefault(cls, TypeAdapter(cls))

    def crosses(self, value: object) -> bool:
        try:
            _core.encode(self, value, "it")
        except MontyConversionError:
            return False
        return True

    def failure_as_answer(self, error: Exception, raises: tuple[type[Exception], ...]) -> bytes:
        """An exception is known inside by its nearest declared class, and only then keeps its attributes."""
        if isinstance(error, MontyConversionError):
            error = TypeError(str(error))
        (base_name, base), declared = (
            shared_base(type(error)),
            next((it for it in type(error).__mro__ if it in raises), None),
        )
        attributes = {} if declared is None else {key: it for key, it in vars(error).items() if not key.startswith("_")}
        if isinstance(error, OSError):
            attributes |= {name: value for name in _OS_ATTRIBUTES if (value := getattr(error, name)) is not None}
        keeps_args = (declared is not None or type(error).__str__ is base.__str__) and self.crosses(error.args)
        plain = {name: value for name, value in attributes.items() if self.crosses(value)}
        name, message = (declared or type(error)).__name__, str(error)
        return _core.encode(
            self, (name, base_name, error.args if keeps_args else (message,), message, plain), "the error"
        )

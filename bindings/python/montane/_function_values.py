"""Functions that cross as values, and are called by an id of their own."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid4, uuid5
from weakref import WeakKeyDictionary

from ._crossing import FUNCTION_MARK, Record
from ._host_objects import HostObject

_ids: WeakKeyDictionary[Callable[..., object], UUID] = WeakKeyDictionary()
_paths_taken: set[str] = set()


def _marked(id: UUID) -> UUID:
    return UUID(bytes=FUNCTION_MARK + id.bytes[len(FUNCTION_MARK) :])


def _new_id(function: Callable[..., object]) -> UUID:
    """For a function at the top of a module, an id that it has in every process."""
    module, name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "")
    path = f"{module}:{name}"
    if getattr(sys.modules.get(module), name, None) is not function or path in _paths_taken:
        return _marked(uuid4())
    _paths_taken.add(path)
    return _marked(uuid5(NAMESPACE_URL, path))


def _id_of(function: Callable[..., object]) -> UUID:
    # Some callables take no weak reference.
    with suppress(TypeError):
        return _ids.get(function) or _ids.setdefault(function, _new_id(function))
    return _marked(uuid4())


class FunctionValue(HostObject):
    """Its name is only for the program and for snapshots to show."""

    def __init__(self, function: Callable[..., object], name: str | None = None) -> None:
        self.id, self._function = _id_of(function), function
        self._name = name or getattr(function, "__name__", type(function).__name__)

    def _record(self) -> Record:
        return "HostFunction", (self._name, self.id.bytes)

    def _original(self) -> object:
        return self._function

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        return self._function(*args, **kwargs)

    def _annotated(self, name: str | None) -> object:
        return self._function

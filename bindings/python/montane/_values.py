"""One session's side of the boundary: the host objects and exceptions that it has been shown."""

from __future__ import annotations

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ._crossing import HostFunction, Record
from ._errors import MontyConversionError, MontyError, raised_inside
from ._exception_types import shared_base

if TYPE_CHECKING:
    from collections.abc import Callable

    from ._records import Records

_REMEMBERED_EXCEPTIONS = 256

_GROWTH = 5
"""How many times larger a value may be on the host, where a number takes 32 bytes and not 8."""


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _path_text(path: object) -> str | None:
    return _encodable(os.fsdecode(path)) if isinstance(path, str | bytes | os.PathLike) else None


class Values:
    """The native module calls these methods for whatever it cannot convert alone."""

    thread_time = staticmethod(time.thread_time)

    def __init__(self, max_memory: int | None = None) -> None:
        self.max_bytes = None if max_memory is None else _GROWTH * max_memory
        """The most memory that one value from the sandbox may take."""
        self.exporters: dict[type, Callable[[Any], Record]] = {}
        """The encoder's short cut past `export`, by exact type. It is empty until `records` is needed."""
        self._exceptions: dict[int, BaseException] = {}
        self._last_exception_id = 0

    @cached_property
    def records(self) -> Records:
        # It imports a module for each type that it knows, and many sessions pass only core types.
        from ._records import EXPORTERS, Records

        self.exporters = EXPORTERS
        return Records()

    def export(self, value: object) -> Record:
        if type(value) is HostFunction:
            return "HostFunction", (value.name, value.owner)
        return self.records.export(value)

    def restore(self, kind: str, fields: list[Any]) -> object:
        return self.records.restore(kind, fields)

    def describe(self, error: BaseException) -> tuple[object, ...]:
        """Take a host exception apart to be raised inside, and remember it in case it comes back."""
        if isinstance(error, MontyConversionError):
            error = error.exception()
        # Ids start at the time, so that those in a loaded dump match none of this session's.
        self._last_exception_id = max(self._last_exception_id + 1, time.time_ns())
        self._exceptions[self._last_exception_id] = error
        if len(self._exceptions) > _REMEMBERED_EXCEPTIONS:
            del self._exceptions[next(iter(self._exceptions))]
        cls, (base_name, base) = type(error), shared_base(type(error))
        args, os_fields = error.args if cls.__str__ is base.__str__ else None, None
        if isinstance(error, OSError) and type(error.errno) is int and abs(error.errno) < 1 << 31 and args:
            os_fields = (
                error.errno,
                _encodable(str(error.strerror)),
                *map(_path_text, (error.filename, error.filename2)),
            )
        return cls.__name__, base_name, _encodable(str(error)), args, os_fields, self._last_exception_id

    def failure(
        self,
        names: tuple[str, str, str],
        args: object,
        traceback: tuple[list[Any], str],
        host_id: int | None,
        at_compile_time: bool,
    ) -> MontyError:
        """The error for an exception that left the sandbox."""
        error = raised_inside(names, args, traceback, at_compile_time)
        if host_id in self._exceptions:
            error.__cause__ = self._exceptions[host_id]
        self._exceptions.clear()
        return error

"""The terms that every part of the boundary shares."""

from __future__ import annotations

from collections.abc import Awaitable
from typing import Any, TypeAlias, TypeGuard

Record: TypeAlias = tuple[str | None, Any]
"""The name of a kind of record and its fields, or `None` and a plain value that stands for the original."""

MISSING: Any = object()
"""The host has no such name, member or reply."""

FUNCTION_MARK = b"func"
"""How the id of a function that was passed as a value starts, in every binding."""


class HostFunction:
    """A function that is called by name: in the feed's lookup, or on the host object that has this id."""

    __slots__ = ("name", "owner")

    def __init__(self, name: str, owner: bytes | None = None) -> None:
        self.name, self.owner = name, owner


def is_awaitable(value: object) -> TypeGuard[Awaitable[Any]]:
    return hasattr(type(value), "__await__")


def is_function_id(id: bytes) -> bool:
    return id.startswith(FUNCTION_MARK)

"""`os.PathLike`, apart so that importing `os` does not load `abc`."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def defines(candidate: type, method: str) -> Any:
    """The answer of a `__subclasshook__` that asks for one method."""
    found = next((vars(base)[method] for base in candidate.__mro__ if method in vars(base)), None)
    return NotImplemented if found is None else True


class PathLike(ABC):
    """Abstract base class for implementing the file system path protocol."""

    __module__ = "os"
    __slots__ = ()
    __class_getitem__: Any = classmethod(type(list[int]))

    @abstractmethod
    def __fspath__(self) -> str | bytes:
        raise NotImplementedError

    @classmethod
    def __subclasshook__(cls, candidate: type) -> Any:
        return defines(candidate, "__fspath__") if cls is PathLike else NotImplemented

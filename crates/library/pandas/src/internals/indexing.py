"""The base of `.loc`, `.iloc`, `.at` and `.iat`."""

from typing import Any


class NDFrameIndexerBase:
    __slots__ = ("name", "obj")

    def __init__(self, name: str, obj: Any) -> None:
        self.name = name
        self.obj = obj

    @property
    def ndim(self) -> int:
        return self.obj.ndim

"""`PurePath.parents`, apart so that importing `pathlib` does not load the abstract collections."""

from __future__ import annotations

from _collections_abc import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _PathParents(Sequence):  # type: ignore[type-arg]
    __module__ = "pathlib"
    __slots__ = ("_parts", "_path")

    def __init__(self, path: Any) -> None:
        self._path, self._parts = path, path.parts

    def __len__(self) -> int:
        return len(self._parts) - bool(self._path.anchor)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self[each] for each in range(len(self))[index])
        if not -len(self) <= index < len(self):
            raise IndexError(index)
        return self._path.with_segments(*self._parts[: -1 - index % len(self)])

    def __repr__(self) -> str:
        return f"<{type(self._path).__name__}.parents>"

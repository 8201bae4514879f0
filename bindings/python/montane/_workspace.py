"""A filesystem in the session's own memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, MutableMapping
from os import PathLike, fspath
from typing import Any, TypeAlias

from . import _core
from ._errors import MontyRuntimeError

FileName: TypeAlias = "str | PathLike[str]"
FileContent: TypeAlias = "bytes | bytearray | memoryview | str"


def _name(name: FileName) -> str:
    text = fspath(name) if isinstance(name, PathLike) else name
    if not isinstance(text, str):
        raise TypeError(f"the name of a file must be a str or a path, not {type(name).__name__}")
    return text


def _content(content: FileContent) -> bytes:
    if not isinstance(content, bytes | bytearray | memoryview | str):
        raise TypeError(f"the content of a file must be bytes or a str, not {type(content).__name__}")
    return content.encode() if isinstance(content, str) else bytes(content)


def _entries(option: str, given: Mapping[Any, Any] | None) -> list[tuple[Any, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"{option} must be a mapping, not {type(given).__name__}")
    return list((given or {}).items())


class Workspace:
    """A private filesystem and environment, for `pool.checkout(workspace=...)`. Each session gets its own copy.

    It has `/tmp` and the working directory `/workspace`, and answers what mounts and the `os` handler leave. It counts
    towards `max_memory`, lasts across feeds, and is in every dump.

    Args:
        files: What `/workspace` starts with, by relative path. Text is saved as UTF-8.
        environ: The whole environment.
        keep_overlays: Whether changes to overlay mounts also last as long as the session, and are in its dumps.
    """

    def __init__(
        self,
        files: Mapping[Any, FileContent] | None = None,
        environ: Mapping[str, str] | None = None,
        *,
        keep_overlays: bool = False,
    ) -> None:
        contents = [(_name(name), _content(content)) for name, content in _entries("files", files)]
        variables = _entries("environ", environ)
        if not all(isinstance(text, str) for variable in variables for text in variable):
            raise TypeError("environ must have str keys and values")
        self._native = _core.Workspace(contents, variables, bool(keep_overlays))
        self._summary = f"{len(contents)} files, {len(variables)} variables"

    def __repr__(self) -> str:
        return f"<Workspace of {self._summary}>"


def native_workspace(given: Workspace | None) -> _core.Workspace | None:
    if given is not None and not isinstance(given, Workspace):
        raise TypeError(f"workspace must be a Workspace, not {type(given).__name__}")
    return None if given is None else given._native


class WorkspaceFiles(MutableMapping[str, bytes]):
    """The files under a session's `/workspace`, by relative path. It works between feeds, and while one is paused.

    Each operation is a short blocking call to the worker. Writing makes the directories that the name needs.
    """

    def __init__(self, core: _core.Session) -> None:
        self._core = core

    def _ask(self, *request: str | bytes) -> Any:
        try:
            return self._core.ask_workspace(request)
        except MontyRuntimeError as error:
            # No program ran, so the error is the host's own.
            raise error.exception() from None

    def _find(self, operation: str, name: FileName) -> Any:
        """`None` for a name that no file can have, as for one that no file has."""
        try:
            return self._ask(operation, _name(name))
        except ValueError:
            return None

    def __getitem__(self, name: FileName) -> bytes:
        content: bytes | None = self._find("read", name)
        if content is None:
            raise KeyError(name)
        return content

    def __setitem__(self, name: FileName, content: FileContent) -> None:
        self._ask("write", _name(name), _content(content))

    def __delitem__(self, name: FileName) -> None:
        if not self._find("remove", name):
            raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str | PathLike) and self._find("size", name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes())

    def __len__(self) -> int:
        return len(self.sizes())

    def clear(self) -> None:
        for name in self:
            del self[name]

    def sizes(self) -> dict[str, int]:
        """The size of each file in bytes, sorted by name."""
        sizes: dict[str, int] = self._ask("list")
        return sizes

    def take_changed(self) -> dict[str, bytes]:
        """The files that programs have created or changed since the last call. It costs nothing if there are none."""
        return self._core.take_changed_files()

    def __repr__(self) -> str:
        return "<WorkspaceFiles>"

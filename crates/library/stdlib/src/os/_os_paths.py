"""Which file a path names."""

from __future__ import annotations

from _host_os import absolute, ask, fspath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def located(path: Any) -> str:
    """The absolute path without dots. After a link, `..` leads to the parent of its target, which only a mount knows."""
    name = fspath(path)
    text = name if isinstance(name, str) else name.decode("utf-8", "surrogateescape")
    before, dots, after = f"{text}/".rpartition("../")
    if dots and before[-1:] in ("", "/"):
        try:
            if ask("Path.lstat", before + "..") is not ...:
                return absolute(f"{ask('Path.resolve', before + '..')}/{after}")
        except OSError:
            pass
    return absolute(text)

"""Host directories that a feed may reach."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal, Self

from . import _core


class MountDir:
    """A host directory that appears in the sandbox at `virtual_path`, for each feed that is given it.

    The directory is opened at once, and no path, link or rename leads out of it. In the mode 'overlay', writes stay in
    memory until the feed ends; 'read-only' refuses them; 'read-write' lets them reach the host, so keep code and
    configuration out of such a directory. `write_bytes_limit` bounds what one feed writes, and `memory_usage_limit`
    the overlay together with one reply.
    """

    def __init__(
        self,
        *,
        host_path: str | os.PathLike[str],
        virtual_path: str,
        mode: Literal["read-only", "read-write", "overlay"] = "overlay",
        write_bytes_limit: int | None = None,
        memory_usage_limit: int = _core.DEFAULT_MEMORY_USAGE_LIMIT,
    ) -> None:
        opened = _core.Mount(host_path, virtual_path, mode, write_bytes_limit, memory_usage_limit)
        self._opened: _core.Mount | None = opened
        self._host_path, self._virtual_path, self._mode = opened.host_path, opened.virtual_path, mode
        self._write_bytes_limit, self._memory_usage_limit = write_bytes_limit, memory_usage_limit

    @property
    def host_path(self) -> str:
        """The canonical path that the directory had when it was opened."""
        return self._host_path

    @property
    def virtual_path(self) -> str:
        return self._virtual_path

    @property
    def mode(self) -> Literal["read-only", "read-write", "overlay"]:
        return self._mode

    @property
    def write_bytes_limit(self) -> int | None:
        return self._write_bytes_limit

    @property
    def memory_usage_limit(self) -> int:
        return self._memory_usage_limit

    def close(self) -> None:
        """Refuse new feeds. One that is running keeps the directory until it ends."""
        self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"MountDir(host_path={self._host_path!r}, virtual_path={self._virtual_path!r}, mode={self._mode!r})"


def opened_mounts(given: MountDir | Sequence[MountDir] | None) -> list[_core.Mount]:
    if given is None:
        return []
    opened = []
    for mount in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(mount, MountDir):
            raise TypeError(f"mount must be a MountDir or a list of them, not {type(mount).__name__}")
        if mount._opened is None:
            raise ValueError(f"the mount at {mount.virtual_path} is closed")
        opened.append(mount._opened)
    return opened

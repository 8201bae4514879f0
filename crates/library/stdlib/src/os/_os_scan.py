"""`os.scandir`, `os.walk` and `Path.glob`, each from one `Path.scan`."""

from __future__ import annotations

from errno import ENOENT, ENOTDIR
from fnmatch import _select_matches  # type: ignore[attr-defined]
from posixpath import join

import _os_files
from _host_os import ask, change_count, fspath, mounts_below, os_error
from _os_builtin import builtin
from _os_files import checked, like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, Self

    # A name, and whether it is a directory, a file and a link.
    Listing = list[tuple[str, bool, bool, bool]]

# As `followlinks`: a link to a directory is listed with the files.
_walk_symlinks_as_files = object()


def _scan(
    path: Any,
    max_depth: int | None,
    follow_symlinks: bool,
    pattern: list[str] | None = None,
    case_sensitive: bool | None = None,
    recurse_symlinks: bool = False,
) -> Any:
    mounts = mounts_below(path)
    if not mounts:
        return _ask_scan(path, max_depth, follow_symlinks, pattern, case_sensitive, recurse_symlinks)
    # The workspace knows only the directories on which its mounts lie.
    covered = tuple(f"{mount}/" for mount in mounts)
    entries = [entry for entry in _ask_scan(path, max_depth, follow_symlinks) if not entry[0].startswith(covered)]
    for mount in mounts:
        depth = None if max_depth is None else max_depth - mount.count("/") - 1
        if depth is None or depth > 0:
            inside = _ask_scan(join(path, like(path, mount)), depth, follow_symlinks)
            entries += [(f"{mount}/{name}", *kind) for name, *kind in inside if name]
    return entries


def _ask_scan(
    path: Any,
    max_depth: int | None,
    follow_symlinks: bool,
    pattern: list[str] | None = None,
    case_sensitive: bool | None = None,
    recurse_symlinks: bool = False,
) -> Any:
    return ask(
        "Path.scan",
        path,
        max_depth=max_depth,
        follow_symlinks=follow_symlinks,
        pattern=pattern,
        case_sensitive=case_sensitive,
        recurse_symlinks=recurse_symlinks,
    )


def _listings(path: Any, max_depth: int | None, follow_symlinks: bool) -> dict[str, Listing]:
    """The entries of each directory that the scan went into, by its relative path."""
    listings: dict[str, Listing] = {}
    root_error = ENOENT
    for relative, is_dir, is_file, is_symlink in _scan(path, max_depth, follow_symlinks):
        if not relative:
            root_error = 0 if is_dir else ENOTDIR
            continue
        parent, _, name = str(relative).rpartition("/")
        listings.setdefault(parent, []).append((name, is_dir, is_file, is_symlink))
        if is_dir and max_depth is None and (follow_symlinks or not is_symlink):
            listings.setdefault(relative, [])
    if root_error and not listings:
        raise os_error(root_error, path)
    listings.setdefault("", [])
    return listings


class DirEntry:
    __module__ = "posix"
    __slots__ = ("_is_dir", "_is_file", "_is_symlink", "_stat", "name", "path")
    __class_getitem__: Any = classmethod(type(list[int]))

    def __init__(self, directory: Any, name: str, is_dir: bool, is_file: bool, is_symlink: bool) -> None:
        self.name = like(directory, name)
        self.path = join(directory, self.name)
        self._is_dir, self._is_file, self._is_symlink = is_dir, is_file, is_symlink
        self._stat: Any = None

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is_dir and (bool(follow_symlinks) or not self._is_symlink)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is_file and (bool(follow_symlinks) or not self._is_symlink)

    def is_symlink(self) -> bool:
        return self._is_symlink

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        if self._is_symlink and not follow_symlinks:
            return _os_files.lstat(self.path)
        if self._stat is None:
            self._stat = _os_files.stat(self.path)
        return self._stat

    def inode(self) -> Any:
        return self.stat(follow_symlinks=False).st_ino

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"


class ScandirIterator:
    __module__ = "posix"

    def __init__(self, entries: list[DirEntry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> DirEntry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())


@builtin
def scandir(path: Any = None) -> ScandirIterator:
    path = checked("scandir", "." if path is None else path, numbers=True)
    return ScandirIterator([DirEntry(path, *entry) for entry in _listings(path, 1, False)[""]])


def walk(
    top: Any, topdown: bool = True, onerror: Callable[[OSError], object] | None = None, followlinks: Any = False
) -> Iterator[tuple[Any, list[Any], list[Any]]]:
    links_are_files = followlinks is _walk_symlinks_as_files
    follows = bool(followlinks) and not links_are_files
    scanned: dict[str, Listing] | None = None
    scanned_at = change_count()
    pending: list[Any] = [(fspath(top), "")]
    while pending:
        item = pending.pop()
        if len(item) == 3:
            yield item
            continue
        path, relative = item
        try:
            if scanned is None:
                try:
                    scanned = _listings(path, None, follows)
                except MemoryError:
                    scanned = {}
            # Once the program has changed something, each directory is read when the walk gets to it.
            listing = scanned.get(relative) if scanned_at == change_count() else None
            if listing is None:
                listing = _listings(path, 1, False)[""]
        except OSError as error:
            if onerror is not None:
                onerror(error)
            continue

        directories: list[Any] = []
        files: list[Any] = []
        links = set()
        for text, is_dir, _, is_symlink in listing:
            name = like(path, text)
            (directories if is_dir and not (is_symlink and links_are_files) else files).append(name)
            if is_symlink and not follows:
                links.add(name)
        if topdown:
            yield path, directories, files
        else:
            pending.append((path, directories, files))
        pending += [
            (join(path, name), join(relative, str(name))) for name in reversed(directories) if name not in links
        ]


def _is_literal(part: str) -> bool:
    return not ("*" in part or "?" in part or "[" in part)


def glob(root: str, parts: list[str], case_sensitive: bool | None, recurse_symlinks: bool) -> list[str]:
    """The matches under `root`, spelled from it."""
    while len(parts) > 1 and parts[1] and (parts[0] == ".." or (case_sensitive is None and _is_literal(parts[0]))):
        root, parts = join(root, parts[0]), parts[1:]
    max_depth = None if "**" in parts else len(parts) - parts.count("")
    follows = recurse_symlinks or any(part != "**" for part in parts[:-1])
    try:
        reply = _scan(root, max_depth, follows, parts, case_sensitive, recurse_symlinks)
    except OSError, ValueError:
        return []
    matches = (
        reply["matches"] if isinstance(reply, dict) else _select_matches(reply, parts, case_sensitive, recurse_symlinks)
    )
    prefix = join(root, "")
    return [prefix + match for match in matches]

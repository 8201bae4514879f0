"""The directories of `zoneinfo.TZPATH`. Only a program that sets some loads this."""

import os
from collections.abc import Iterable, Iterator


def checked(paths: Iterable[str | os.PathLike[str]]) -> tuple[str, ...]:
    if isinstance(paths, (str, bytes)):
        raise TypeError(f"tzpaths must be a list or tuple, not {type(paths)}: {paths!r}")
    roots = tuple(map(os.fspath, paths))
    if not all(isinstance(root, str) for root in roots):
        raise TypeError(
            "All elements of a tzpath sequence must be strings or os.PathLike objects which convert to strings."
        )
    if relative := "".join(f"\n    {root}" for root in roots if not os.path.isabs(root)):
        raise ValueError(f"Paths should be absolute but found the following relative paths:{relative}")
    return roots


def read(roots: tuple[str, ...], key: str) -> bytes | None:
    """The first file with this key."""
    for root in roots:
        if os.path.isfile(path := os.path.join(root, key)):
            with open(path, "rb") as file:
                return file.read()
    return None


def is_zone(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(4) == b"TZif"
    except OSError:
        return False


def keys(roots: tuple[str, ...]) -> Iterator[str]:
    """Leaves out `posix/`, `right/` and `posixrules`, which repeat other zones."""
    for root in roots:
        for directory, children, names in os.walk(root):
            if directory == root:
                children[:] = [child for child in children if child not in ("posix", "right")]
            for name in names:
                path = os.path.join(directory, name)
                if (key := os.path.relpath(path, root)) != "posixrules" and is_zone(path):
                    yield key

"""The environment, and the rest of `os` that describes a process."""

from __future__ import annotations

from errno import ENOTTY

from _host_os import ask, called_by_library, feed_number, fspath, offer, os_error, random_seed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What the program has set, or deleted (None). It lies over whatever the host of each feed provides.
_changes: dict[str, str | None] = {}


def _require_str(value: object) -> None:
    if not isinstance(value, str):
        raise TypeError(f"str expected, not {type(value).__name__}")


class _Environ(dict):  # type: ignore[type-arg]
    __module__ = "os"
    _loaded_in: int | None = None

    def __setitem__(self, key: str, value: str) -> None:
        _require_str(key)
        _require_str(value)
        if "\0" in key + value:
            raise ValueError("embedded null byte")
        if "=" in key:
            raise ValueError("illegal environment variable name")
        _changes[key] = value
        super().__setitem__(key, value)

    def __delitem__(self, key: str) -> None:
        super().__delitem__(key)
        _changes[key] = None

    def __missing__(self, key: str) -> str:
        _require_str(key)
        raise KeyError(key)

    def pop(self, key: str, *default: Any) -> Any:
        if key in self:
            _changes[key] = None
        return super().pop(key, *default)

    def popitem(self) -> tuple[str, str]:
        key, value = super().popitem()
        _changes[key] = None
        return key, value

    def clear(self) -> None:
        _changes.update(dict.fromkeys(self))
        super().clear()

    def setdefault(self, key: str, value: str) -> Any:  # type: ignore[override]
        if key not in self:
            self[key] = value
        return self[key]

    def update(self, *args: Any, **kwargs: str) -> None:  # type: ignore[override]
        for key, value in dict(*args, **kwargs).items():
            self[key] = value

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        self.update(other)
        return self

    def __repr__(self) -> str:
        return f"environ({super().__repr__()})"


_environ = _Environ()


def environ() -> _Environ:
    """The value of `os.environ`, which the host is asked for once in each feed."""
    if _environ._loaded_in != feed_number():
        provided = offer("os.environ") if called_by_library() else ask("os.environ")
        merged = (_changes if provided is ... else dict(provided) | _changes).items()
        dict.clear(_environ)
        dict.update(_environ, {key: value for key, value in merged if value is not None})
        _environ._loaded_in = None if provided is ... else feed_number()
    return _environ


def getenv(key: str, default: Any = None) -> Any:
    _require_str(key)
    if key in _changes:
        return default if _changes[key] is None else _changes[key]
    # Only text is sure to come back from the host as it went.
    sent = default if isinstance(default, str) else None
    value = (offer if called_by_library() else ask)("os.getenv", key, sent)
    return default if value is None or value is ... else value


def putenv(name: str, value: str, /) -> None:
    """Only child processes would see it, and there are none."""


def unsetenv(name: str, /) -> None:
    """Only child processes would see it, and there are none."""


def get_exec_path(env: Any = None) -> list[str]:
    return str((environ() if env is None else env).get("PATH", "/bin:/usr/bin")).split(":")


_entropy: Any = None


def seeded_bytes(size: int) -> Any:
    """What bundled modules get from `os.urandom` under a seed. It leaves the sequence of `random` as it is."""
    global _entropy
    if _entropy is None:
        from random import Random

        _entropy = Random(repr(random_seed()))
    return _entropy.randbytes(size)


class terminal_size(tuple):  # type: ignore[type-arg]
    __module__ = "os"
    columns = property(lambda self: self[0])
    lines = property(lambda self: self[1])

    def __repr__(self) -> str:
        return f"os.terminal_size(columns={self[0]}, lines={self[1]})"


def get_terminal_size(fd: int = 1, /) -> terminal_size:
    raise os_error(ENOTTY)


def fsencode(filename: Any) -> bytes:
    name = fspath(filename)
    return name.encode("utf-8", "surrogateescape") if isinstance(name, str) else name


def fsdecode(filename: Any) -> str:
    name = fspath(filename)
    return name.decode("utf-8", "surrogateescape") if isinstance(name, bytes) else name

"""The methods of `Path` that reach the host."""

from __future__ import annotations

import _os_files
from _host_os import ask
from _io import open as open_file
from _os_files import DIRECTORY, REGULAR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def stat(self: Any, *, follow_symlinks: bool = True) -> Any:
    return _os_files.stat(self, follow_symlinks=follow_symlinks)


def lstat(self: Any) -> Any:
    return _os_files.lstat(self)


def _is_itself(path: Any, kind: int) -> bool:
    return bool(not ask("Path.is_symlink", path) and ask("Path.is_dir" if kind == DIRECTORY else "Path.is_file", path))


def exists(self: Any, *, follow_symlinks: bool = True) -> Any:
    return ask("Path.exists", self) if follow_symlinks else _os_files.lexists(self)


def is_dir(self: Any, *, follow_symlinks: bool = True) -> Any:
    return ask("Path.is_dir", self) if follow_symlinks else _is_itself(self, DIRECTORY)


def is_file(self: Any, *, follow_symlinks: bool = True) -> Any:
    return ask("Path.is_file", self) if follow_symlinks else _is_itself(self, REGULAR)


def is_symlink(self: Any) -> Any:
    return ask("Path.is_symlink", self)


def samefile(self: Any, other_path: Any) -> bool:
    return _os_files.samefile(self, other_path)


def open(
    self: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> Any:
    return open_file(self, mode, buffering, encoding, errors, newline)


def read_bytes(self: Any) -> Any:
    return ask("Path.read_bytes", self)


def _is_plain(encoding: str | None, errors: str | None, newline: str | None) -> bool:
    """Whether text can cross as text, which a handler takes to be strict UTF-8."""
    if newline not in (None, "", "\n", "\r", "\r\n"):
        raise ValueError(f"illegal newline value: {newline}")
    return errors in (None, "strict") and (encoding is None or encoding.lower() in ("utf-8", "utf8", "locale"))


def read_text(self: Any, encoding: str | None = None, errors: str | None = None, newline: str | None = None) -> Any:
    text = ask("Path.read_text" if _is_plain(encoding, errors, newline) else "Path.read_bytes", self)
    if isinstance(text, bytes):
        text = text.decode("utf-8" if encoding in (None, "locale") else str(encoding), errors or "strict")
    return text.replace("\r\n", "\n").replace("\r", "\n") if newline is None and "\r" in text else text


def write_bytes(self: Any, data: Any) -> Any:
    return ask("Path.write_bytes", self, data if type(data) is bytes else memoryview(data).tobytes())


def write_text(
    self: Any, data: str, encoding: str | None = None, errors: str | None = None, newline: str | None = None
) -> Any:
    if not isinstance(data, str):
        raise TypeError(f"data must be str, not {type(data).__name__}")
    is_plain = _is_plain(encoding, errors, newline)
    text = str.replace(data, "\n", newline) if newline else data
    if not is_plain:
        ask("Path.write_bytes", self, text.encode(encoding or "utf-8", errors or "strict"))
        return len(data)
    if not text.isascii():
        text.encode()  # A surrogate is refused before the file is touched.
    written = ask("Path.write_text", self, text)
    return len(data) if newline else written


def iterdir(self: Any) -> Iterator[Any]:
    return (self / name for name in _os_files.listdir(self))


def glob(self: Any, pattern: Any, *, case_sensitive: bool | None = None, recurse_symlinks: bool = False) -> Any:
    import _os_scan

    text = _os_files.fspath(pattern)
    if text.startswith("/"):
        raise NotImplementedError("Non-relative patterns are unsupported")
    parts = [part for part in text.split("/") if part not in ("", ".")]
    if not parts:
        raise ValueError(f"Unacceptable pattern: {text!r}")
    if text.endswith("/"):
        parts.append("")
    case_sensitive = None if case_sensitive is None else bool(case_sensitive)
    return map(self.with_segments, _os_scan.glob(str(self), parts, case_sensitive, bool(recurse_symlinks)))


def rglob(self: Any, pattern: Any, *, case_sensitive: bool | None = None, recurse_symlinks: bool = False) -> Any:
    from posixpath import join

    return self.glob(join("**", pattern), case_sensitive=case_sensitive, recurse_symlinks=recurse_symlinks)


def walk(self: Any, top_down: bool = True, on_error: Any = None, follow_symlinks: bool = False) -> Iterator[Any]:
    import _os_scan

    links = follow_symlinks or _os_scan._walk_symlinks_as_files
    for path, directories, files in _os_scan.walk(str(self), top_down, on_error, links):
        yield self.with_segments(path), directories, files


def absolute(self: Any) -> Any:
    if self.is_absolute():
        return self
    if not self.parts or ".." in self.parts:
        # A call would collapse the dots, which this method keeps.
        return self.with_segments(self.cwd(), self)
    return self.with_segments(ask("Path.absolute", self))


def resolve(self: Any, strict: bool = False) -> Any:
    return self.with_segments(_os_files.realpath(self, strict=strict))


def touch(self: Any, mode: int = 0o666, exist_ok: bool = True) -> None:
    import _descriptors

    if exist_ok and ask("Path.exists", self):
        _os_files.utime(self)
    else:
        flags = _descriptors.O_WRONLY | _descriptors.O_CREAT
        exclusive = _descriptors.O_EXCL if not exist_ok or mode != 0o666 else _descriptors.O_APPEND
        _descriptors.open_path(str(self), flags | exclusive, mode, False, False)


def mkdir(self: Any, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
    _os_files.make_directory(self, mode, parents, exist_ok)


def unlink(self: Any, missing_ok: bool = False) -> None:
    try:
        _os_files.unlink(self)
    except FileNotFoundError:
        if not missing_ok:
            raise


def rmdir(self: Any) -> None:
    _os_files.rmdir(self)


def rename(self: Any, target: Any) -> Any:
    _os_files.rename(self, target)
    return target if hasattr(target, "with_segments") else self.with_segments(target)

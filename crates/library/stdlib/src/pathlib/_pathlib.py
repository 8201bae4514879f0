"""The classes of `pathlib`, over the native base that computes with a path's text."""

from __future__ import annotations

import _io
import io
import os
from pathlib import _PathText, _set_flavours  # type: ignore[attr-defined]

from _host_os import absolute, ask, masked, open_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class UnsupportedOperation(NotImplementedError):
    """An operation that this kind of path, or this system, does not have."""

    __module__ = "pathlib"


class _FromLibrary:
    """A rarely used attribute, taken from the class of the same name in CPython's module when it is first read."""

    def __set_name__(self, owner: Any, name: str) -> None:
        self.owner, self.name = owner, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        from _pathlib_windows import library_classes

        return vars(library_classes[self.owner])[self.name].__get__(instance, owner)


class PurePath(_PathText):
    """A path that is computed with, and never looked for on a disk."""

    __module__ = "pathlib"
    __slots__ = ()
    parser = os.path
    # What the library's methods read when they compare a Windows path with this one.
    _str_normcase = property(str)
    _parse_path = _FromLibrary()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.as_posix()!r})"

    def __bytes__(self) -> bytes:
        return os.fsencode(self)

    def __reduce__(self) -> Any:
        return type(self), (str(self),)

    @property
    def parents(self) -> Any:
        from _pathlib_parents import _PathParents

        return _PathParents(self)

    @property
    def suffixes(self) -> list[str]:
        return ["." + extension for extension in self.name.lstrip(".").split(".")[1:]]

    def with_stem(self, stem: str) -> Any:
        if not stem and self.suffix:
            raise ValueError(f"{self!r} has a non-empty suffix")
        return self.with_name(stem + self.suffix)

    def with_suffix(self, suffix: str) -> Any:
        if not self.name:
            raise ValueError(f"{self!r} has an empty name")
        if suffix and not suffix.startswith("."):
            raise ValueError(f"Invalid suffix {suffix!r}")
        return self.with_name(self.stem + suffix)

    def _as_path(self, other: Any) -> Any:
        return other if hasattr(other, "with_segments") else self.with_segments(other)

    def is_relative_to(self, other: Any) -> bool:
        other = self._as_path(other)
        same_anchor = other.parser is self.parser and other.anchor == self.anchor
        return bool(same_anchor and self.parts[: len(other.parts)] == other.parts)

    def relative_to(self, other: Any, *, walk_up: bool = False) -> Any:
        other = base = self._as_path(other)
        steps = []
        while not self.is_relative_to(base):
            if not walk_up:
                raise ValueError(f"{str(self)!r} is not in the subpath of {str(other)!r}")
            if base.name == "..":
                raise ValueError(f"'..' segment in {str(other)!r} cannot be walked")
            if not base.name:
                raise ValueError(f"{str(self)!r} and {str(other)!r} have different anchors")
            base = base.parent
            steps.append("..")
        return self.with_segments(*steps, *self.parts[len(base.parts) :])

    def match(self, path_pattern: Any, *, case_sensitive: bool | None = None) -> bool:
        from fnmatch import _match_part  # type: ignore[attr-defined]

        pattern, parts = self._as_path(path_pattern), self.parts
        if not pattern.parts:
            raise ValueError("empty pattern")
        spare = len(parts) - len(pattern.parts)
        if spare < 0 or ((spare == 0 and self.anchor) or "") != pattern.anchor:
            return False
        exact = case_sensitive is None or case_sensitive
        return all(_match_part(part, wanted, exact) for part, wanted in zip(parts[spare:], pattern.parts))

    as_uri, full_match, is_reserved = _FromLibrary(), _FromLibrary(), _FromLibrary()


class PurePosixPath(PurePath):
    __module__ = "pathlib"
    __slots__ = ()


def _is_plain(encoding: str | None, errors: str | None, newline: str | None) -> bool:
    """Whether text can cross as text, which a handler takes to be strict UTF-8."""
    if newline not in (None, "", "\n", "\r", "\r\n"):
        raise ValueError(f"illegal newline value: {newline}")
    return errors in (None, "strict") and (encoding is None or encoding.lower() in ("utf-8", "utf8", "locale"))


class Path(PurePath):
    """A path that can also reach the files that the host provides."""

    __module__ = "pathlib"
    __slots__ = ("_info",)

    @classmethod
    def cwd(cls) -> Any:
        return cls(os.getcwd())

    @classmethod
    def home(cls) -> Any:
        return cls("~").expanduser()

    def expanduser(self) -> Any:
        if not str(self).startswith("~"):
            return self
        home = os.path.expanduser(self.parts[0])
        if home.startswith("~"):
            raise RuntimeError("Could not determine home directory.")
        return self.with_segments(home, *self.parts[1:])

    def stat(self, *, follow_symlinks: bool = True) -> Any:
        return os.stat(self, follow_symlinks=follow_symlinks)

    def lstat(self) -> Any:
        return os.lstat(self)

    def exists(self, *, follow_symlinks: bool = True) -> Any:
        return ask("Path.exists", self) if follow_symlinks else os.path.lexists(self)

    def is_dir(self, *, follow_symlinks: bool = True) -> Any:
        return bool(follow_symlinks or not self.is_symlink()) and ask("Path.is_dir", self)

    def is_file(self, *, follow_symlinks: bool = True) -> Any:
        return bool(follow_symlinks or not self.is_symlink()) and ask("Path.is_file", self)

    def is_symlink(self) -> Any:
        return ask("Path.is_symlink", self)

    def samefile(self, other_path: Any) -> bool:
        return os.path.samefile(self, other_path)

    def open(
        self,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
    ) -> Any:
        return io.open(self, mode, buffering, encoding, errors, newline)  # noqa: UP020 - a mock of it must be seen

    def _opens_its_own_way(self) -> bool:
        """Whether a subclass or a mock has replaced the `open` that CPython reads and writes through."""
        return type(self).open is not _PATH_OPEN or io.open is not _IO_OPEN

    def read_bytes(self) -> Any:
        if self._opens_its_own_way():
            with self.open(mode="rb", buffering=0) as file:
                return file.read()
        return ask("Path.read_bytes", self)

    def read_text(self, encoding: str | None = None, errors: str | None = None, newline: str | None = None) -> Any:
        if self._opens_its_own_way():
            with self.open(mode="r", encoding=encoding or "utf-8", errors=errors, newline=newline) as file:
                return file.read()
        if not _is_plain(encoding, errors, newline):
            # A stream's decoder is not `bytes.decode`: for one, it refuses UTF-16 without a byte order mark.
            return _io.TextIOWrapper(_io.BytesIO(ask("Path.read_bytes", self)), encoding, errors, newline).read()
        text = ask("Path.read_text", self)
        if isinstance(text, bytes):
            text = text.decode()
        return text.replace("\r\n", "\n").replace("\r", "\n") if newline is None and "\r" in text else text

    def _write(self, call: str, content: str | bytes) -> Any:
        if masked(0o666) != 0o644:
            self.touch()
        written = ask(call, self, content)
        if open_files() and (reference := open_files().get(absolute(self))) and (node := reference()):
            node.forget()
        return written

    def write_bytes(self, data: Any) -> Any:
        if self._opens_its_own_way():
            view = memoryview(data)
            with self.open(mode="wb") as file:
                return file.write(view)
        return self._write("Path.write_bytes", data if type(data) is bytes else memoryview(data).tobytes())

    def write_text(
        self, data: str, encoding: str | None = None, errors: str | None = None, newline: str | None = None
    ) -> Any:
        if not isinstance(data, str):
            raise TypeError(f"data must be str, not {type(data).__name__}")
        if self._opens_its_own_way():
            with self.open(mode="w", encoding=encoding or "utf-8", errors=errors, newline=newline) as file:
                return file.write(data)
        is_plain = _is_plain(encoding, errors, newline)
        text = str.replace(data, "\n", newline) if newline else data
        if not is_plain:
            self._write("Path.write_bytes", text.encode(encoding or "utf-8", errors or "strict"))
            return len(data)
        if not text.isascii():
            text.encode()  # A surrogate is refused before the file is touched.
        written = self._write("Path.write_text", text)
        return len(data) if newline else written

    def iterdir(self) -> Iterator[Any]:
        return (self / name for name in os.listdir(self))

    def glob(self, pattern: Any, *, case_sensitive: bool | None = None, recurse_symlinks: bool = False) -> Any:
        import _os_scan

        text = os.fspath(pattern)
        if text.startswith("/"):
            raise NotImplementedError("Non-relative patterns are unsupported")
        parts = [part for part in text.split("/") if part not in ("", ".")]
        if not parts:
            raise ValueError(f"Unacceptable pattern: {text!r}")
        if text.endswith("/"):
            parts.append("")
        case_sensitive = None if case_sensitive is None else bool(case_sensitive)
        return map(self.with_segments, _os_scan.glob(str(self), parts, case_sensitive, bool(recurse_symlinks)))

    def rglob(self, pattern: Any, *, case_sensitive: bool | None = None, recurse_symlinks: bool = False) -> Any:
        return self.glob(os.path.join("**", pattern), case_sensitive=case_sensitive, recurse_symlinks=recurse_symlinks)

    def walk(self, top_down: bool = True, on_error: Any = None, follow_symlinks: bool = False) -> Iterator[Any]:
        import _os_scan

        links = follow_symlinks or _os_scan._walk_symlinks_as_files
        for path, directories, files in _os_scan.walk(str(self), top_down, on_error, links):
            yield self.with_segments(path), directories, files

    def absolute(self) -> Any:
        if self.is_absolute():
            return self
        if not self.parts or ".." in self.parts:
            # A call would collapse the dots, which this method keeps.
            return self.with_segments(os.getcwd(), self)
        return self.with_segments(ask("Path.absolute", self))

    def resolve(self, strict: bool = False) -> Any:
        return self.with_segments(os.path.realpath(self, strict=strict))

    def touch(self, mode: int = 0o666, exist_ok: bool = True) -> None:
        import _descriptors

        if exist_ok and ask("Path.exists", self):
            os.utime(self)
        else:
            flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if exist_ok else os.O_EXCL)
            _descriptors.open_path(str(self), flags, mode, False, False)

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        from _os_files import make_directory

        make_directory(self, mode, parents, exist_ok)

    def unlink(self, missing_ok: bool = False) -> None:
        try:
            os.unlink(self)
        except FileNotFoundError:
            if not missing_ok:
                raise

    def rmdir(self) -> None:
        os.rmdir(self)

    def rename(self, target: Any) -> Any:
        os.rename(self, target)
        return self._as_path(target)

    def replace(self, target: Any) -> Any:
        os.replace(self, target)
        return self._as_path(target)

    def chmod(self, mode: int, *, follow_symlinks: bool = True) -> None:
        os.chmod(self, mode, follow_symlinks=follow_symlinks)

    def readlink(self) -> Any:
        return self.with_segments(os.readlink(self))

    def as_uri(self) -> str:
        from urllib.parse import quote_from_bytes

        if not self.is_absolute():
            raise ValueError("relative paths can't be expressed as file URIs")
        return "file://" + quote_from_bytes(bytes(self))

    @classmethod
    def from_uri(cls, uri: str) -> Any:
        from urllib.parse import unquote, urlsplit

        scheme, authority, quoted = urlsplit(uri)[:3]
        if scheme != "file":
            raise ValueError("URL is missing a 'file:' scheme")
        if authority not in ("", "localhost"):
            raise ValueError("file:// scheme is supported only on localhost")
        if not quoted.startswith("/"):
            raise ValueError(f"URI is not absolute: {uri!r}")
        return cls(unquote(quoted, errors="surrogateescape"))

    info, owner, group, lchmod, symlink_to, hardlink_to = (_FromLibrary() for _ in range(6))
    is_mount, is_junction, is_block_device, is_char_device, is_fifo, is_socket = (_FromLibrary() for _ in range(6))
    copy, copy_into, move, move_into = (_FromLibrary() for _ in range(4))
    _copy_from, _copy_from_file, _copy_from_symlink, _delete = (_FromLibrary() for _ in range(4))


class PosixPath(Path, PurePosixPath):
    __module__ = "pathlib"
    __slots__ = ()


_PATH_OPEN, _IO_OPEN = Path.open, _io.open
_set_flavours(PurePath, PurePosixPath, Path, PosixPath)

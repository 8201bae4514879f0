"""A filesystem and an environment that exist only in the host's memory."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Final, TypeAlias, TypeGuard

from ._memory_files import AbstractFile, ByteTotal, MemoryFile, as_bytes, byte_length, overwrite
from ._os import DEFAULT_MAX_URANDOM_BYTES, AbstractOS, MontyFileHandle, StatResult

_Directory: TypeAlias = "dict[str, _Directory | AbstractFile]"
_Node: TypeAlias = "_Directory | AbstractFile"

_DEFAULT_MAX_TOTAL_FILE_BYTES: Final = 50_000_000
_NAME_MAX: Final = 255
_PATH_MAX: Final = 4095


def _error(code: int, path: PurePosixPath) -> OSError:
    return OSError(code, os.strerror(code), str(path))


def _check_cap(name: str, value: object, *kinds: type) -> None:
    if isinstance(value, bool) or not isinstance(value, kinds):
        raise TypeError(f"{name} must be {' or '.join(kind.__name__ for kind in kinds)}, not {type(value).__name__}")
    if isinstance(value, (int, float)) and not value >= 0:
        raise ValueError(f"{name} must not be negative")


def _edits_in_place(file: AbstractFile) -> TypeGuard[MemoryFile]:
    """A subclass that overrides how content is read or written must see every change."""
    kind = type(file)
    return kind.read_content is MemoryFile.read_content and kind.write_content is MemoryFile.write_content


class OSAccess(AbstractOS):
    """An `os=` handler that serves the given files and environment, and nothing of the host's own.

    Changes last for the life of the object, across feeds and sessions.
    """

    def __init__(
        self,
        files: Iterable[AbstractFile] | None = None,
        environ: Mapping[str, str] | None = None,
        *,
        root_dir: str | PurePosixPath = "/",
        max_urandom_bytes: int = DEFAULT_MAX_URANDOM_BYTES,
        max_sleep: float | None = None,
        max_total_file_bytes: int | None = _DEFAULT_MAX_TOTAL_FILE_BYTES,
    ) -> None:
        _check_cap("max_urandom_bytes", max_urandom_bytes, int)
        _check_cap("max_sleep", max_sleep, int, float, type(None))
        _check_cap("max_total_file_bytes", max_total_file_bytes, int, type(None))
        if not PurePosixPath(root_dir).is_absolute():
            raise ValueError(f"root_dir must be absolute, not {str(root_dir)!r}")
        self.environ = dict(environ or {})
        self.max_urandom_bytes = max_urandom_bytes
        self.max_sleep = max_sleep
        self.max_total_file_bytes = max_total_file_bytes
        self._root: _Directory = {}
        self._files: dict[int, AbstractFile] = {}
        self._total = ByteTotal()
        for file in files or ():
            file.path = root_dir / PurePosixPath(file.path)
            try:
                self._make_directory(file.path.parent, parents=True, exist_ok=True)
                if isinstance(old := self._find_in_parent(file.path), dict):
                    raise _error(errno.EISDIR, file.path)
            except OSError as error:
                raise ValueError(f"cannot add {file.path}: a path is used for both a file and a directory") from error
            if old is not None:
                self._forget(old)
            self._add(file)

    @property
    def files(self) -> list[AbstractFile]:
        """The files that exist now, the oldest first."""
        return list(self._files.values())

    def __repr__(self) -> str:
        return f"OSAccess(files={self.files}, environ={self.environ})"

    def _find(self, path: PurePosixPath) -> _Node:
        node: _Node = self._root
        for name in path.parts[1:]:
            if not isinstance(node, dict):
                raise _error(errno.ENOTDIR, path)
            if name not in node:
                raise _error(errno.ENOENT, path)
            node = node[name]
        return node

    def _find_or_none(self, path: PurePosixPath) -> _Node | None:
        try:
            return self._find(path)
        except OSError:
            return None

    def _directory(self, path: PurePosixPath) -> _Directory:
        if not isinstance(node := self._find(path), dict):
            raise _error(errno.ENOTDIR, path)
        return node

    def _file(self, path: PurePosixPath) -> AbstractFile:
        if isinstance(node := self._find(path), dict):
            raise _error(errno.EISDIR, path)
        return node

    def _find_in_parent(self, path: PurePosixPath) -> _Node | None:
        """What is at a path that may be created: its directory must exist."""
        if len(path.name) > _NAME_MAX or len(str(path)) > _PATH_MAX:
            raise _error(errno.ENAMETOOLONG, path)
        return self._directory(path.parent).get(path.name) if path.name else self._root

    def _add(self, file: AbstractFile) -> None:
        self._directory(file.path.parent)[file.path.name] = self._files[id(file)] = file
        if isinstance(file, MemoryFile):
            file._totals.append(self._total)
            self._total.size += file._size

    def _forget(self, file: AbstractFile) -> None:
        del self._files[id(file)]
        if isinstance(file, MemoryFile):
            file._totals.remove(self._total)
            self._total.size -= file._size

    def _require_room(self, path: PurePosixPath, growth: int) -> None:
        cap = self.max_total_file_bytes
        if cap is not None and growth > 0 and self._total.size + growth > cap:
            raise OSError(errno.ENOSPC, f"No space left on device (max_total_file_bytes is {cap})", str(path))

    def _write(self, path: PurePosixPath, content: str | bytes, permissions: int = 0o644) -> int:
        file = self._find_in_parent(path)
        if isinstance(file, dict):
            raise _error(errno.EISDIR, path)
        if file is None or isinstance(file, MemoryFile):
            self._require_room(path, byte_length(content) - (0 if file is None else file._size))
        if file is None:
            self._add(MemoryFile(path, content, permissions=permissions))
        else:
            file.write_content(content)
        return len(content)

    def _append(self, path: PurePosixPath, data: str | bytes) -> int:
        if self._find_or_none(path) is None:
            return self._write(path, data)
        file = self._file(path)
        if _edits_in_place(file):
            self._require_room(path, byte_length(data))
            file._write_at(file._size, data)
        elif isinstance(old := file.read_content(), str) and isinstance(data, str):
            self._write(path, old + data)
        else:
            self._write(path, as_bytes(old) + as_bytes(data))
        return len(data)

    def _make_directory(self, path: PurePosixPath, parents: bool, exist_ok: bool) -> None:
        if parents:
            if len(str(path)) > _PATH_MAX:
                raise _error(errno.ENAMETOOLONG, path)
            node: _Node = self._root
            for name in path.parts[1:-1]:
                if isinstance(node, dict):
                    node = node.setdefault(name, {})
        found = self._find_in_parent(path)
        if found is None:
            self._directory(path.parent)[path.name] = {}
        elif not (exist_ok and isinstance(found, dict)):
            raise _error(errno.EEXIST, path)

    def path_exists(self, path: PurePosixPath) -> bool:
        return self._find_or_none(path) is not None

    def path_is_file(self, path: PurePosixPath) -> bool:
        node = self._find_or_none(path)
        return node is not None and not isinstance(node, dict)

    def path_is_dir(self, path: PurePosixPath) -> bool:
        return isinstance(self._find_or_none(path), dict)

    def path_is_symlink(self, path: PurePosixPath) -> bool:
        return False

    def path_open(self, path: PurePosixPath, mode: str) -> MontyFileHandle:
        handle = MontyFileHandle(str(path), mode)
        if "x" in mode:
            return self.path_create_exclusive(path, mode)
        if "w" in mode or ("a" in mode and self._find_or_none(path) is None):
            self._write(path, b"" if handle.binary else "")
        else:
            self._file(path)
        return handle

    def path_create_exclusive(self, path: PurePosixPath, mode: str, permissions: int = 0o666) -> MontyFileHandle:
        handle = MontyFileHandle(str(path), mode)
        if self._find_in_parent(path) is not None:
            raise _error(errno.EEXIST, path)
        self._write(path, b"" if handle.binary else "", permissions & 0o755)
        return handle

    def path_read_text(self, path: PurePosixPath) -> str:
        content = self._file(path).read_content()
        return content if isinstance(content, str) else content.decode()

    def path_read_bytes(self, path: PurePosixPath) -> bytes:
        return as_bytes(self._file(path).read_content())

    def path_write_text(self, path: PurePosixPath, data: str) -> int:
        return self._write(path, data)

    def path_write_bytes(self, path: PurePosixPath, data: bytes) -> int:
        return self._write(path, data)

    def path_append_text(self, path: PurePosixPath, data: str) -> int:
        return self._append(path, data)

    def path_append_bytes(self, path: PurePosixPath, data: bytes) -> int:
        return self._append(path, data)

    def path_write_bytes_at(self, path: PurePosixPath, offset: int, data: bytes) -> int:
        file = self._file(path)
        if offset < 0:
            raise _error(errno.EINVAL, path)
        if _edits_in_place(file):
            self._require_room(path, offset + len(data) - file._size)
            file._write_at(offset, data)
        else:
            buffer = bytearray(as_bytes(file.read_content()))
            # The gap is allocated here, whatever kind of file then keeps it.
            self._require_room(path, offset - len(buffer))
            overwrite(buffer, offset, data)
            self._write(path, bytes(buffer))
        return len(data)

    def path_mkdir(self, path: PurePosixPath, parents: bool = False, exist_ok: bool = False) -> None:
        self._make_directory(path, parents, exist_ok)

    def path_unlink(self, path: PurePosixPath) -> None:
        file = self._file(path)
        file.delete()
        self._forget(file)
        del self._directory(path.parent)[path.name]

    def path_rmdir(self, path: PurePosixPath) -> None:
        if self._directory(path):
            raise _error(errno.ENOTEMPTY, path)
        if not path.name:
            raise _error(errno.EBUSY, path)
        del self._directory(path.parent)[path.name]

    def path_iterdir(self, path: PurePosixPath) -> list[PurePosixPath]:
        return [path / name for name in self._directory(path)]

    def path_stat(self, path: PurePosixPath) -> StatResult:
        node = self._find(path)
        if isinstance(node, dict):
            return StatResult.dir_stat()
        size = node._size if _edits_in_place(node) else byte_length(node.read_content())
        return StatResult.file_stat(size, node.permissions)

    def path_rename(self, path: PurePosixPath, target: PurePosixPath) -> None:
        source, displaced = self._find_in_parent(path), self._find_in_parent(target)
        if source is None:
            raise _error(errno.ENOENT, path)
        if path == target:
            return
        if target.is_relative_to(path):
            raise _error(errno.EINVAL, path)
        if path.is_relative_to(target) or (isinstance(source, dict) and displaced and self._directory(target)):
            raise _error(errno.ENOTEMPTY, path)
        if displaced is not None and isinstance(source, dict) != isinstance(displaced, dict):
            raise _error(errno.ENOTDIR if isinstance(source, dict) else errno.EISDIR, path)
        if displaced is not None and not isinstance(displaced, dict):
            displaced.delete()
            self._forget(displaced)
        self._directory(target.parent)[target.name] = self._directory(path.parent).pop(path.name)
        moved = [(source, target)]
        while moved:
            node, new_path = moved.pop()
            if isinstance(node, dict):
                moved.extend((child, new_path / name) for name, child in node.items())
            else:
                node.path, node.name = new_path, new_path.name

    def path_resolve(self, path: PurePosixPath) -> str:
        return str(path)

    def path_absolute(self, path: PurePosixPath) -> str:
        return str(path)

    def getenv(self, key: str, default: str | None = None) -> str | None:
        return self.environ.get(key, default)

    def get_environ(self) -> dict[str, str]:
        return dict(self.environ)

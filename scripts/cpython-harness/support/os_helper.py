"""Files and environment variables for tests."""

import contextlib
import os
import tempfile
import unittest
from collections import UserDict
from collections.abc import Iterator
from typing import Any

from . import _never, _unchanged

TESTFN = TESTFN_ASCII = "@test_tmp"
TESTFN_UNDECODABLE = b"@test_tmp\xff"
FS_NONASCII = "\xe6"
can_symlink = _never
skip_unless_working_chmod = _longpath = _unchanged
skip_unless_dac_override = skip_unless_symlink = skip_unless_hardlink = skip_unless_xattr = unittest.skip(
    "CPython runs it only where the file system can"
)


def skip_if_dac_override(test: Any) -> Any:
    with tempfile.NamedTemporaryFile() as probe:
        os.chmod(probe.name, 0o400)
        try:
            open(probe.name, "wb").close()
        except PermissionError:
            return test
    return unittest.skip("CPython runs it only for a user whom permissions stop")(test)


def unlink(path: str) -> None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)


def rmtree(path: str) -> None:
    import shutil

    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(path)


@contextlib.contextmanager
def change_cwd(path: str, quiet: bool = False) -> Iterator[str]:
    with contextlib.chdir(path):
        yield os.getcwd()


@contextlib.contextmanager
def temp_cwd(name: str = "tempcwd", quiet: bool = False) -> Iterator[str]:
    os.mkdir(path := os.path.abspath(name))
    try:
        with change_cwd(path):
            yield path
    finally:
        rmtree(path)


class FakePath:
    def __init__(self, path: Any) -> None:
        self.path = path

    def __fspath__(self) -> Any:
        if isinstance(self.path, BaseException) or (
            isinstance(self.path, type) and issubclass(self.path, BaseException)
        ):
            raise self.path
        return self.path


class EnvironmentVarGuard(UserDict[str, str]):
    def __enter__(self) -> EnvironmentVarGuard:  # noqa: PYI034
        self.before = dict(os.environ)
        self.data = os.environ  # type: ignore[assignment]
        return self

    def __delitem__(self, name: str) -> None:
        self.data.pop(name, None)

    def set(self, name: str, value: str) -> None:
        self[name] = value

    def unset(self, *names: str) -> None:
        for name in names:
            self.pop(name, None)

    def __exit__(self, *exc_info: object) -> None:
        os.environ.clear()
        os.environ.update(self.before)


def rmdir(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.rmdir(path)


def create_empty_file(path: str) -> None:
    open(path, "wb").close()


def make_bad_fd() -> int:
    with open(TESTFN, "wb") as file:
        number = file.fileno()
    unlink(TESTFN)
    return number


def fs_is_case_insensitive(directory: str) -> bool:
    return False


@contextlib.contextmanager
def temp_dir() -> Iterator[str]:
    import tempfile

    with tempfile.TemporaryDirectory() as path:
        yield path


def fd_count() -> int:
    raise unittest.SkipTest("needs the descriptors of a process")

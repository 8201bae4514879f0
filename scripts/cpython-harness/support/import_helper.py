"""Imports for tests. The sandbox has one version of each module, so a fresh import is an ordinary one."""

import contextlib
import importlib
import sys
import unittest
from collections.abc import Iterator
from types import ModuleType

from . import _DETAIL, _skip_now

ensure_lazy_imports = _skip_now("needs processes")


class _Absent(ModuleType):
    """Skips the tests that use it, where importing it at class level would skip their whole file."""

    def __getattr__(self, name: str) -> object:
        raise AttributeError(name) if name.startswith("__") else unittest.SkipTest(_DETAIL)


def import_module(name: str, deprecated: bool = False, *, required_on: object = ()) -> ModuleType:
    if name == "_testlimitedcapi":
        return _Absent(name)
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise unittest.SkipTest(_DETAIL if name.startswith("_") else str(error)) from None


def import_fresh_module(name: str, fresh: object = (), blocked: object = (), **options: object) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def unload(name: str) -> None:
    sys.modules.pop(name, None)


forget = unload


@contextlib.contextmanager
def CleanImport(*names: str, usefrozen: bool = False) -> Iterator[None]:
    before = dict(sys.modules)
    for name in names:
        unload(name)
    try:
        yield
    finally:
        sys.modules.update(before)


@contextlib.contextmanager
def ready_to_import(name: str = "spam", source: str = "") -> Iterator[tuple[str, str]]:
    import tempfile

    with tempfile.TemporaryDirectory() as directory:
        with open(path := f"{directory}/{name}.py", "w", encoding="utf-8") as file:
            file.write(source)
        sys.path.insert(0, directory)
        try:
            yield name, path
        finally:
            sys.path.remove(directory)
            unload(name)

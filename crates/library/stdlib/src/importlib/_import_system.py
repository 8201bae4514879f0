"""The finders of `sys`, and imports that go through them.

Where a standard finder would search plain directories, the interpreter's own search stands in for it: that is one
request to the host, and knows the host's modules too.
"""

import sys
from importlib import _bootstrap
from importlib._bootstrap import BuiltinImporter, FrozenImporter, ModuleSpec
from importlib._bootstrap_external import (
    FileFinder,
    PathFinder,
    _get_supported_file_loaders,
    _NamespacePath,
    spec_from_file_location,
)
from types import SimpleNamespace
from zipimport import zipimporter

from _runtime import is_archive, is_in_library, load_again, load_directly, search_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType
    from typing import Any

_STANDARD_HOOKS = [zipimporter, FileFinder.path_hook(*_get_supported_file_loaders())]

meta_path = [BuiltinImporter, FrozenImporter, PathFinder]
path_hooks = _STANDARD_HOOKS.copy()
path_importer_cache: dict[str, Any] = {}


class HostImporter:
    """The loader of the modules that the host provides as objects."""

    @staticmethod
    def create_module(spec: ModuleSpec) -> Any:
        return load_directly(spec.name, sys.modules.get(spec.parent), True)

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        """It comes ready made."""


def is_plain(path: Iterable[Any] | None) -> bool:
    """Whether `PathFinder` would search this path for source files and nothing else."""
    if sys.path_hooks != _STANDARD_HOOKS:
        return False
    finders = sys.path_importer_cache
    for entry in sys.path if path is None else path:
        if is_archive(entry) or isinstance(entry, str) and type(finders.get(entry)) not in (FileFinder, type(None)):
            return False
    return True


def search(name: str, path: Iterable[str] | None) -> ModuleSpec | None:
    """What the interpreter's own search finds outside the library."""
    found = search_path(name, None if path is None else SimpleNamespace(__path__=path))
    if found is None:
        return None
    origin, is_package = found
    if origin is None:
        return ModuleSpec(name, HostImporter)
    if isinstance(origin, list):
        return _namespace_spec(name, origin)
    directories = [origin.rpartition("/")[0]] if is_package else None
    return spec_from_file_location(name, origin, submodule_search_locations=directories)


def _namespace_spec(name: str, portions: list[str]) -> ModuleSpec:
    spec = ModuleSpec(name, None)
    spec.submodule_search_locations = _NamespacePath(name, portions, PathFinder._get_spec)
    return spec


def load_namespace_package(name: str, portions: list[str]) -> Any:
    return _bootstrap._load_unlocked(_namespace_spec(name, portions))


def find_and_load(name: str, parent: Any, may_ask_host: bool) -> Any:
    """The module, or None if no finder has it."""
    path = None if parent is None else getattr(parent, "__path__", None)
    if parent is not None and path is None:
        return load_directly(name, parent, may_ask_host)
    for finder in list(sys.meta_path):
        if finder is BuiltinImporter or finder is FrozenImporter:
            if is_in_library(name):
                return load_directly(name, parent, False)
        elif finder is PathFinder and (is_plain(path) or not may_ask_host):
            if (module := load_directly(name, parent, may_ask_host)) is not None:
                return module
        elif hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, None)) is not None:
            # The finder may have imported the module itself.
            return sys.modules[name] if name in sys.modules else _bootstrap._load_unlocked(spec)
    return None


def run_again(name: str, module: ModuleType) -> bool:
    """Runs a module's source in its namespace, and says whether it was found."""
    parent = sys.modules.get(name.rpartition(".")[0])
    if is_in_library(name):
        return load_again(name, parent, module) is not None
    spec = _bootstrap._find_spec(name, getattr(parent, "__path__", None), module)
    return spec is not None and _bootstrap._exec(spec, module) is not None


def describe(namespace: dict[str, Any], attribute: str) -> Any:
    """The `__spec__` or the `__loader__` of a module that the interpreter imported without making either."""
    name, file = namespace["__name__"], namespace.get("__file__")
    if file is None:
        spec = ModuleSpec(name, BuiltinImporter, origin="built-in")
    elif str(file).startswith("<stdlib>/"):
        spec = ModuleSpec(name, FrozenImporter, origin="frozen")
    else:
        spec = spec_from_file_location(name, file) or ModuleSpec(name, None, origin=file)
    spec.submodule_search_locations = namespace.get("__path__")
    made = {"__spec__": spec, "__loader__": spec.loader}
    # Every module would see what `builtins` holds, in place of its own.
    if name != "builtins":
        namespace.update(made | {key: namespace[key] for key in made if key in namespace})
    return made[attribute]

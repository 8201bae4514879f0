"""The import system, for programs that choose a module at run time."""

import sys
from builtins import __import__

from _runtime import load_again

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

__all__ = ["__import__", "import_module", "invalidate_caches", "reload"]


def import_module(name: str, package: str | None = None) -> ModuleType:
    """Imports a module. A relative `name` starts from `package`."""
    if name.startswith("."):
        if not package:
            raise TypeError(f"the 'package' argument is required to perform a relative import for {name!r}")
        from importlib.util import resolve_name

        name = resolve_name(name, package)
    __import__(name)
    return sys.modules[name]


def invalidate_caches() -> None:
    """Nothing is cached about modules that were not found."""


def reload(module: ModuleType) -> ModuleType:
    """Runs the module's source again, in the same namespace."""
    if not isinstance(module, type(sys)):
        raise TypeError("reload() argument must be a module")
    name = module.__name__
    if sys.modules.get(name) is not module:
        raise ImportError(f"module {name} not in sys.modules", name=name)
    if load_again(name, sys.modules.get(name.rpartition(".")[0]), module) is None:
        raise ModuleNotFoundError(f"spec not found for the module {name!r}", name=name)
    return sys.modules[name]

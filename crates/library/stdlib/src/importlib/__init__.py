"""The import system. Its machinery is CPython's, and loads only when a program needs more than `import_module`."""

import sys
from builtins import __import__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

__all__ = ["__import__", "import_module", "invalidate_caches", "reload"]


def import_module(name: str, package: str | None = None) -> ModuleType:
    """Imports a module. A relative `name` starts from `package`."""
    if name.startswith("."):
        if not package:
            raise TypeError(f"the 'package' argument is required to perform a relative import for {name!r}")
        from _runtime import absolute_name

        rest = name.lstrip(".")
        name = absolute_name(rest, package, len(name) - len(rest))
    __import__(name)
    return sys.modules[name]


def invalidate_caches() -> None:
    """Has every finder forget what it knows of directories."""
    if "_import_system" in sys.modules:
        for finder in sys.meta_path:
            if hasattr(finder, "invalidate_caches"):
                finder.invalidate_caches()


def reload(module: ModuleType) -> ModuleType:
    """Runs the module's source again, in the same namespace."""
    from _import_system import run_again

    if not isinstance(module, type(sys)):
        raise TypeError("reload() argument must be a module")
    name = module.__name__
    if sys.modules.get(name) is not module:
        raise ImportError(f"module {name} not in sys.modules", name=name)
    if not run_again(name, module):
        raise ModuleNotFoundError(f"spec not found for the module {name!r}", name=name)
    return sys.modules[name]


def __getattr__(name: str) -> ModuleType:
    # A CPython process has imported these by the time that a program starts.
    if name not in ("_bootstrap", "_bootstrap_external", "machinery", "util"):
        raise AttributeError(f"module 'importlib' has no attribute {name!r}", name=name, obj=sys.modules[__name__])
    return import_module(f"importlib.{name}")

"""Lets a test file import modules that the sandbox cannot have, and notices which of its tests use them."""

import importlib
import sys
from types import ModuleType
from typing import Any

OPERATORS = "add radd sub rsub mul rmul truediv neg getitem"

# The modules that the running test has used. It is None while files load, and then any use gives another stand-in.
used: list[str] | None = None


class StandIn(type):
    _module: str

    def _use(cls, *args: object, **kwargs: object) -> Any:
        if used is None:
            return stand_in(cls._module, cls.__name__)
        used.append(cls._module)
        raise ImportError(f"the sandbox has no {cls._module}")

    locals().update(dict.fromkeys([f"__{name}__" for name in ("call", *OPERATORS.split())], _use))

    def __iter__(cls) -> Any:
        cls._use()
        return iter(())

    def __getattr__(cls, name: str) -> Any:
        # pytest looks for marks and fixtures, and numpy for protocols, on whatever they meet.
        if name.startswith(("_", "pytest")) or (used is None and name in ("dtype", "marks", "values")):
            raise AttributeError(name)
        return cls._use()


def stand_in(module: str, name: str) -> StandIn:
    return StandIn(name, (), {"_module": module, "__module__": module})


class AbsentModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if used is not None:
            used.append(self.__name__)
        # numpy's conftest asks around every test whether it has changed the processor's rounding, which none can.
        return (lambda: None) if name == "get_fpu_mode" else stand_in(self.__name__, name)


def install(name: str) -> None:
    """Stands in for a module, or for one `module:attribute`."""
    owner, _, attribute = name.partition(":")
    if attribute:
        setattr(importlib.import_module(owner), attribute, stand_in(name, attribute))
        return
    parent, _, last = name.rpartition(".")
    sys.modules[name] = module = AbsentModule(name)
    if parent in sys.modules:
        setattr(sys.modules[parent], last, module)

"""Asks about modules without running them."""

from importlib import import_module
from importlib.machinery import ModuleSpec

from _runtime import absolute_name, locate


def resolve_name(name: str, package: str | None) -> str:
    rest = name.lstrip(".")
    if rest == name:
        return name
    if not package:
        raise ImportError(f"no package specified for {name!r} (required for relative module names)")
    return absolute_name(rest, package, len(name) - len(rest))


def find_spec(name: str, package: str | None = None) -> ModuleSpec | None:
    """Describes a module, or gives None if importing it would find nothing. Its parents are imported."""
    name = resolve_name(name, package)
    parent = name.rpartition(".")[0]
    found = locate(name, import_module(parent) if parent else None)
    return ModuleSpec(name, None, origin=found[0], is_package=found[1]) if found else None

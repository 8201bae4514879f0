"""What a sandbox is told of the types of the host's functions, classes and modules."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping

from ._host_objects import ExternalModule


def declarations(modules: Mapping[str, object]) -> dict[str, tuple[str | None, list[str]]]:
    """The stubs and attribute names of each module and submodule, by dotted name."""
    found = list(modules.items())
    declared = {}
    for name, module in found:
        if isinstance(module, ExternalModule):
            declared[name] = (module.stubs, list(module._public))
            found += ((f"{name}.{attr}", value) for attr, value in module._public.items())
    return declared


def _text(hint: object) -> str:
    if isinstance(hint, type):
        return f"{hint.__module__}.{hint.__qualname__}".removeprefix("builtins.")
    return hint if isinstance(hint, str) else repr(hint)


def hints_as_text(target: Callable[..., object]) -> dict[str, str]:
    """The annotations of a function, or of a class's public attributes, as Python source."""
    try:
        hints = typing.get_type_hints(target)
    except NameError:
        hints = {name: hint for name, hint in inspect.get_annotations(target).items() if isinstance(hint, str)}
    except TypeError:
        hints = {}
    is_class = isinstance(target, type)
    return {name: _text(hint) for name, hint in hints.items() if not (is_class and name.startswith("_"))}

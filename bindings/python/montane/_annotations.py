"""What a sandbox is told of the types and signatures of the host's functions, classes and modules."""

from __future__ import annotations

import enum
import functools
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


def _is_literal(value: object) -> bool:
    if type(value) in (tuple, list):
        return all(map(_is_literal, typing.cast(tuple[object, ...], value)))
    return value is None or type(value) in (bool, int, float, str, bytes) or (type(value) is dict and not value)


def _default(parameter: inspect.Parameter, is_hidden: bool) -> str | None:
    """A default may be a client or a secret, so only those that the function's signature is there to tell are shown."""
    value = parameter.default
    if value is parameter.empty:
        return None
    if is_hidden or parameter.name.startswith("_"):
        return "..."
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    return repr(value) if _is_literal(value) else "..."


def _hint(annotation: object) -> str | None:
    return None if annotation is inspect.Parameter.empty else _text(annotation)


def description(target: Callable[..., object]) -> dict[str, object]:
    """What `help`, `__doc__` and `inspect.signature` give inside."""
    function, bound = (target.func, target.keywords) if isinstance(target, functools.partial) else (target, {})
    doc = inspect.getdoc(function)
    # A dataclass without a docstring gets its signature as one, with every default.
    if doc and isinstance(function, type) and doc.startswith(f"{function.__name__}("):
        doc = None
    described: dict[str, object] = {"doc": doc, "is_async": inspect.iscoroutinefunction(target)}
    try:
        signature = inspect.signature(target)
    except (TypeError, ValueError):
        return described
    parameters = [
        (name, parameter.kind, _hint(parameter.annotation), _default(parameter, name in bound))
        for name, parameter in signature.parameters.items()
    ]
    return described | {"parameters": parameters, "returns": _hint(signature.return_annotation)}

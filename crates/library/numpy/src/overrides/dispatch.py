"""Finds the arguments that override a function with `__array_function__`, and asks them in turn."""

from collections.abc import Iterable
from typing import Any

from numpy._core import _multiarray_umath as core

DEFAULT = core.ndarray.__array_function__


def _get_implementing_args(relevant: Iterable[Any], /) -> list[Any]:
    """One argument of each class that has the method. Subclasses precede their bases."""
    if not hasattr(relevant, "__iter__"):
        raise TypeError("dispatcher for __array_function__ did not return an iterable")
    found: list[Any] = []
    seen = set()
    for argument in relevant:
        if (kind := type(argument)) not in seen:
            seen.add(kind)
            if hasattr(kind, "__array_function__"):
                if len(found) == core.MAXDIMS:
                    raise TypeError(
                        "maximum number (64) of distinct argument types implementing __array_function__ exceeded"
                    )
                bases = (place for place, other in enumerate(found) if isinstance(argument, type(other)))
                found.insert(next(bases, len(found)), argument)
    return found


def _ask(function: Any, candidates: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    types = tuple(map(type, candidates))
    for candidate in candidates:
        result = type(candidate).__array_function__(candidate, function, types, args, kwargs)
        if result is not NotImplemented:
            return result
    from numpy._core._internal import array_function_errmsg_formatter

    raise TypeError(array_function_errmsg_formatter(function, types))


def dispatch(function: Any, dispatcher: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if dispatcher is None:
        if not args:
            raise TypeError(
                "`like` argument dispatching, but first argument is not positional in call to "
                f"{function._implementation}."
            )
        kwargs.pop("like", None)
        return dispatch_like(function._implementation, args[0], args[1:], kwargs)
    try:
        relevant = dispatcher(*args, **kwargs)
    except TypeError as error:
        # A wrong call is the function's to report, under its own name.
        message, name = error.args[0] if len(error.args) == 1 else None, getattr(dispatcher, "__qualname__", "?")
        if isinstance(message, str) and message.startswith(name):
            error.args = (getattr(function, "__qualname__", name) + message.removeprefix(name),)
        raise
    candidates = _get_implementing_args(relevant)
    if all(type(candidate).__array_function__ is DEFAULT for candidate in candidates):
        return function._implementation(*args, **kwargs)
    return _ask(function, candidates, args, kwargs)


def dispatch_like(function: Any, like: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if not hasattr(type(like), "__array_function__"):
        raise TypeError("The `like` argument must be an array-like that implements the `__array_function__` protocol.")
    return _ask(function, [like], args, kwargs)


def __array_function__(self: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
    if not isinstance(args, tuple):
        raise TypeError("args must be a tuple.")
    if not isinstance(kwargs, dict):
        raise TypeError("kwargs must be a dict.")
    if not all(issubclass(kind, core.ndarray) for kind in types):
        return NotImplemented
    return getattr(func, "_implementation", func)(*args, **kwargs)


def _wrapit(operand: Any, method: str, /, *args: Any, **kwargs: Any) -> Any:
    converter = core._array_converter(operand)
    result = getattr(converter.as_arrays(subok=False)[0], method)(*args, **kwargs)
    if isinstance(result, tuple):
        return tuple(converter.wrap(part, to_scalar=False) for part in result)
    return converter.wrap(result, to_scalar=not isinstance(result, core.ndarray))


def _wrapfunc(operand: Any, method: str, /, *args: Any, **kwargs: Any) -> Any:
    if (bound := getattr(operand, method, None)) is None:
        return _wrapit(operand, method, *args, **kwargs)
    try:
        return bound(*args, **kwargs)
    except TypeError:
        # The method has that name, but not numpy's parameters.
        return _wrapit(operand, method, *args, **kwargs)

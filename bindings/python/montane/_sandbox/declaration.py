"""The `tool` decorator."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, Generic, ParamSpec, TypeVar, overload

P = ParamSpec("P")
R = TypeVar("R")


class Tool(Generic[P, R]):
    """A function with the options that `tool` gave it. On the host it is still called as the function."""

    def __init__(
        self,
        function: Callable[P, R],
        name: str | None,
        needs_approval: bool | Callable[..., bool],
        raises: tuple[type[Exception], ...],
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function, self.name, self.needs_approval, self.raises = function, name, needs_approval, raises

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Tool[..., R]:
        """As a method it binds its instance, and keeps its options."""
        bind = getattr(self.function, "__get__", None)
        return self if bind is None else Tool(bind(instance, owner), self.name, self.needs_approval, self.raises)


@overload
def tool(
    function: Callable[P, R],
    /,
    *,
    name: str | None = None,
    needs_approval: bool | Callable[..., bool] = False,
    raises: Sequence[type[Exception]] = (),
) -> Tool[P, R]: ...


@overload
def tool(
    *,
    name: str | None = None,
    needs_approval: bool | Callable[..., bool] = False,
    raises: Sequence[type[Exception]] = (),
) -> Callable[[Callable[P, R]], Tool[P, R]]: ...


def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    needs_approval: bool | Callable[..., bool] = False,
    raises: Sequence[type[Exception]] = (),
) -> Any:
    """Give a tool options. A plain function is a tool as it is.

    Args:
        name: What it is called inside, by default the function's name.
        needs_approval: Whether a call waits for `Sandbox.resume`. A predicate decides for each call. It takes any of
            the tool's parameters by name, or all the arguments as one dict.
        raises: The exceptions that a program can catch by name. They keep their attributes that are plain data.
    """
    if not isinstance(needs_approval, bool) and not callable(needs_approval):
        raise TypeError(f"needs_approval must be a bool or a predicate, not {type(needs_approval).__name__}")
    if not all(isinstance(cls, type) and issubclass(cls, Exception) for cls in raises):
        raise TypeError("raises must be a list of exception classes")
    declare = functools.partial(Tool, name=name, needs_approval=needs_approval, raises=tuple(raises))
    return declare if function is None else declare(function)

"""Functions to call when a script that the command line runs has ended."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_callbacks: list[tuple[Callable[..., object], tuple[Any, ...], dict[str, Any]]] = []


def register(func: Callable[..., object], /, *args: Any, **kwargs: Any) -> Callable[..., object]:
    if not callable(func):
        raise TypeError("the first argument must be callable")
    _callbacks.append((func, args, kwargs))
    return func


def unregister(func: Callable[..., object], /) -> None:
    _callbacks[:] = [callback for callback in _callbacks if callback[0] != func]


def _ncallbacks() -> int:
    return len(_callbacks)


def _clear() -> None:
    _callbacks.clear()


def _run_exitfuncs() -> None:
    while _callbacks:
        func, args, kwargs = _callbacks.pop()
        try:
            func(*args, **kwargs)
        except BaseException as error:  # noqa: BLE001
            print(f"Exception ignored in atexit callback {func!r}:", file=sys.stderr)
            sys.excepthook(type(error), error, error.__traceback__)

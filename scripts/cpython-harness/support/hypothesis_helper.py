"""Property tests need a package from outside the standard library, so only their explicit examples run."""

import functools
import unittest
from collections.abc import Callable
from typing import Any

from . import _applies


class _Strategy:
    """Stands for any strategy, however it is built."""

    def __getattr__(self, name: str) -> Any:
        return self

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self

    __or__ = __call__


def _example(*args: object, **kwargs: object) -> Callable[..., Any]:
    def decorator(test: Any) -> Any:
        vars(test).setdefault("examples", []).append((args, kwargs))
        return test

    return decorator


def _given(*strategies: object, **named_strategies: object) -> Callable[..., Any]:
    def decorator(test: Any) -> Any:
        @functools.wraps(test)
        def run_examples(self: unittest.TestCase) -> None:
            for args, kwargs in vars(run_examples).get("examples") or self.skipTest("needs hypothesis"):
                test(self, *args, **kwargs)

        return run_examples

    return decorator


class hypothesis:
    strategies = _Strategy()
    given = staticmethod(_given)
    example = staticmethod(_example)
    settings = staticmethod(_applies)
    errors = unittest

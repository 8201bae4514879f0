"""Property tests need a package from outside the standard library, and are skipped."""

import unittest
from typing import Any

from . import _applies, _skips


class _Strategy:
    """Stands for any strategy, however it is built."""

    def __getattr__(self, name: str) -> Any:
        return self

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self

    __or__ = __call__


class hypothesis:
    strategies = _Strategy()
    given = staticmethod(_skips("needs hypothesis"))
    example = settings = staticmethod(_applies)
    errors = unittest

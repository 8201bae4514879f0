"""Checks which warnings a block gives."""

import contextlib
import re
import types
import unittest
import warnings
from collections.abc import Iterator
from typing import Any

from . import gc_collect


@contextlib.contextmanager
def _recording() -> Iterator[list[warnings.WarningMessage]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


@contextlib.contextmanager
def check_warnings(*filters: tuple[str, type[Warning]], quiet: bool | None = None) -> Iterator[Any]:
    with _recording() as caught:
        yield types.SimpleNamespace(warnings=caught, reset=caught.clear)
    left = [record.message for record in caught]
    for pattern, category in filters or [("", Warning)]:
        matching = [it for it in left if isinstance(it, category) and re.match(pattern, str(it), re.IGNORECASE)]
        if filters and not matching and not quiet:
            raise AssertionError(f"no {category.__name__} matches {pattern!r}")
        left = [it for it in left if it not in matching]
    if left:
        raise AssertionError(f"unhandled warning {left[0]!r}")


@contextlib.contextmanager
def check_no_warnings(
    test: unittest.TestCase, message: str = "", category: type[Warning] = Warning, force_gc: bool = False
) -> Iterator[None]:
    with _recording() as caught:
        yield
        if force_gc:
            gc_collect()
    test.assertEqual([record for record in caught if issubclass(record.category, category)], [])


@contextlib.contextmanager
def ignore_warnings(*, category: type[Warning], message: str = "") -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=category, message=message)
        yield


def check_syntax_warning(test: unittest.TestCase, statement: str, errtext: str = "", **position: object) -> None:
    with _recording() as caught:
        compile(statement, "<testcase>", "exec")
    test.assertEqual([record.category for record in caught], [SyntaxWarning])
    test.assertRegex(str(caught[0].message), errtext or ".")


def check_no_resource_warning(test: unittest.TestCase) -> Any:
    return check_no_warnings(test, category=ResourceWarning, force_gc=True)


save_restore_warnings_filters = warnings.catch_warnings

"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from __future__ import annotations

from typing import Final

name: Final[str] = ""


class MyClass:
    value: Final = 1

"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from typing import ForwardRef

Numbers = list[int]
fw = ForwardRef("Numbers", module=__name__)

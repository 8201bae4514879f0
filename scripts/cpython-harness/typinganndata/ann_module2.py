"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from typing import ClassVar, no_type_check


@no_type_check
class NTC:
    def meth(self, value: complex) -> None: ...


class CV:
    var: ClassVar["CV"]

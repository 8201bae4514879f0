"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

class NoTypeCheck_Outer:
    class Inner:
        x: int


def NoTypeCheck_function(value: int) -> int: ...

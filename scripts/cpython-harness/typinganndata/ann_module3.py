"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

def f_bad_ann():
    __annotations__[1] = 2


def g_bad_ann():
    missing.attribute: int = 0


class D_bad_ann:
    def __init__(self, value):
        missing.attribute: int = value

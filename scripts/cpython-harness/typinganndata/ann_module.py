"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from functools import wraps
from typing import Optional, Tuple

x: int = 1
y: str = ""
f: Tuple[int, int]
u: int | float


class C:
    y: Optional["C"] = None


class M(type):
    o: type = object


class D(C):
    j: str = ""
    k: str = ""


class Y:
    z: int


class h_class(C): ...


class j_class: ...


class S(str):
    x: str = ""
    y: str = ""


def foo(x: int = 1): ...


def dec(function):
    return wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))

"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from typing import Generic, Optional, TypeVar

T = TypeVar("T")
default_a: Optional["A"] = None
default_b: Optional["B"] = None


class A(Generic[T]):
    some_b: "B"


_Outer = A


class B(Generic[T]):
    class A(Generic[T]): ...

    my_inner_a1: "B.A"
    my_inner_a2: A
    my_outer_a: "_Outer"

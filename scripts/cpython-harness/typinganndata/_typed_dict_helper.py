"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from __future__ import annotations

from typing import Annotated, Generic, Optional, Required, TypedDict, TypeVar

T = TypeVar("T")
MaybeInt = Optional[int]


class Foo(TypedDict):
    a: MaybeInt


class FooGeneric(TypedDict, Generic[T]):
    a: Optional[T]


class VeryAnnotated(TypedDict, total=False):
    a: Annotated[Annotated[Annotated[Required[int], "a"], "b"], "c"]

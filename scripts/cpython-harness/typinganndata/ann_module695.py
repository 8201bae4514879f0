"""Annotations that the tests of `typing` read. Some are wrong on purpose."""
# ruff: noqa
# mypy: ignore-errors

from __future__ import annotations

from types import SimpleNamespace
from typing import Callable, get_type_hints

First, Second = int, str


class A[T, *Ts, **P]:
    x: T
    y: tuple[*Ts]
    z: Callable[P, None]


class B[T, *Ts, **P]:
    T, Ts, P = int, str, bytes
    x: T
    y: Ts
    z: P


class C[First, **Second]:
    x: First
    y: Second


def generic_function[T, *Ts, **P](x: T, *y: *Ts, z: P.args, zz: P.kwargs) -> None: ...


def generic_function_2[First, **Second](x: First, y: Second): ...


class D:
    Foo, Bar = int, str

    def generic_method[Foo, **Bar](self, x: Foo, y: Bar) -> None: ...

    def generic_method_2[First, **Second](self, x: First, y: Second): ...


def nested():
    First, Second = bytes, float

    class E[First, **Second]:
        x: First
        y: Second

        def generic_method[First, **Second](self, x: First, y: Second): ...

    def generic_func[First, **Second](x: First, y: Second): ...

    return SimpleNamespace(
        E=E,
        generic_func=generic_func,
        hints_for_E=get_type_hints(E),
        hints_for_E_meth=get_type_hints(E.generic_method),
        hints_for_generic_func=get_type_hints(generic_func),
    )

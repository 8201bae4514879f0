"""The operations of `ImageMath`. Each is known by its name."""

from typing import Any

from _charts_imaging import calculate

_ANY = [
    "abs",
    "neg",
    "add",
    "sub",
    "mul",
    "div",
    "mod",
    "pow",
    "diff",
    "min",
    "max",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
]
_INTEGER = ["invert", "and", "or", "xor", "lshift", "rshift"]

globals().update({f"{name}_F": name for name in _ANY}, **{f"{name}_I": name for name in _ANY + _INTEGER})

binop = calculate


def unop(name: str, out: Any, image: Any) -> None:
    calculate(name, out, image, image)

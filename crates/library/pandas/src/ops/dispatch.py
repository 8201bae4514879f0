"""Turning a ufunc that is also an operator into a call of that operator's method."""

from typing import Any

_OPERATORS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "matmul": "matmul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "divmod": "divmod",
    "power": "pow",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
    "negative": "neg",
    "positive": "pos",
    "absolute": "abs",
}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def maybe_dispatch_ufunc_to_dunder_op(self: Any, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
    name = _OPERATORS.get(ufunc.__name__)
    if name is None or method != "__call__" or kwargs or ufunc.nin > 2:
        return NotImplemented
    if inputs[0] is self:
        others = inputs[1:]
    elif inputs[-1] is self:
        name, others = _MIRRORED.get(name, f"r{name}"), inputs[:1]
    else:
        return NotImplemented
    operator = getattr(self, f"__{name}__", None)
    return NotImplemented if operator is None else operator(*others)

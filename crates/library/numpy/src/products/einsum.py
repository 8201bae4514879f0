"""`einsum`, as sums of single operands and matrix products of pairs. The steps are worked out once for given shapes."""

import warnings
from functools import lru_cache
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
from _numpy_subscripts import Labels, parse, split_arguments
from _numpy_support import multiply_stacks

type Shape = tuple[int, ...]

_MAX_OPERANDS = 63


def _shape_text(lengths: Any) -> str:
    return "(" + ",".join(map(str, lengths)) + ")"


def _mismatch(operands: list[tuple[Labels, Shape]], output: Labels) -> ValueError:
    summed = {label for labels, _ in operands for label in labels} - set(output)
    order, remapped = [*output, *sorted(summed)], ""
    for labels, shape in operands:
        lengths = dict(zip(labels, shape, strict=True))
        axes = [lengths.get(label, "newaxis") for label in order]
        while axes[:1] == ["newaxis"]:
            del axes[0]
        remapped += f"{str(shape).replace(' ', '')}->{_shape_text(axes)} "
    return ValueError(f"operands could not be broadcast together with remapped shapes [original->remapped]: {remapped}")


def _lengths(operands: list[tuple[Labels, Shape]], output: Labels) -> dict[Any, int]:
    """The length of each label's axis, to which a length of one is broadcast."""
    lengths: dict[Any, int] = {}
    for number, (labels, shape) in enumerate(operands):
        for label, length in zip(labels, shape, strict=True):
            if (first := shape[labels.index(label)]) != length:
                place = f"operand {number}" if len(operands) > 1 or label not in output else "single operand"
                raise ValueError(
                    f"dimensions in {place} for collapsing index '{label}' don't match ({first} != {length})"
                )
            if lengths.setdefault(label, length) == 1:
                lengths[label] = length
            elif length not in (1, lengths[label]):
                raise _mismatch(operands, output)
    return lengths


def _diagonal(operand: Any, labels: Labels, wanted: Labels) -> Any:
    """A view with one axis for each of the `wanted` labels, which are all that the operand has."""
    left, view = list(labels), operand
    for label in wanted:
        while left.count(label) > 1:
            first = left.index(label)
            second = left.index(label, first + 1)
            view = view.diagonal(0, first, second)
            view.flags.writeable = operand.flags.writeable
            left = [*left[:first], *left[first + 1 : second], *left[second + 1 :], label]
    return view.transpose([left.index(label) for label in wanted])


class _Preparation:
    """Takes an operand's diagonals, broadcasts it, and sums it over the labels that nothing else has."""

    def __init__(self, labels: Labels, shape: Shape, lengths: dict[Any, int], needed: set[Any]) -> None:
        self.given, self.distinct = labels, tuple(dict.fromkeys(labels))
        self.is_broadcast = shape != tuple(lengths[label] for label in labels)
        self.shape = [lengths[label] for label in self.distinct]
        self.summed = tuple(axis for axis, label in enumerate(self.distinct) if label not in needed)
        self.labels = tuple(label for label in self.distinct if label in needed)

    def apply(self, operand: Any) -> Any:
        if len(self.given) != len(self.distinct):
            operand = _diagonal(operand, self.given, self.distinct)
        if self.is_broadcast:
            operand = np.broadcast_to(operand, self.shape)
        return np.add.reduce(operand, self.summed, operand.dtype.type, out=...) if self.summed else operand


class _Product:
    """Multiplies two operands, and sums over the labels that nothing else has."""

    def __init__(self, a: Labels, b: Labels, lengths: dict[Any, int], needed: set[Any]) -> None:
        stacked = [label for label in a if label in b and label in needed]
        summed = [label for label in a if label not in needed]
        rows, columns = [label for label in a if label not in b], [label for label in b if label not in a]
        count, depth, height, width = (prod(lengths[label] for label in it) for it in (stacked, summed, rows, columns))
        self.axes = [a.index(it) for it in stacked + rows + summed], [b.index(it) for it in stacked + summed + columns]
        self.shapes = (count, height, depth), (count, depth, width)
        self.multiply = np.multiply if depth == 1 else multiply_stacks
        self.labels = (*stacked, *rows, *columns)
        self.shape = [lengths[label] for label in self.labels]

    def apply(self, a: Any, b: Any) -> Any:
        a, b = a.transpose(self.axes[0]).reshape(self.shapes[0]), b.transpose(self.axes[1]).reshape(self.shapes[1])
        return self.multiply(a, b).reshape(self.shape)


class _Plan:
    def __init__(self, inputs: list[Labels], shapes: tuple[Shape, ...], output: Labels, out: Shape | None) -> None:
        operands = list(zip(inputs, shapes, strict=True))
        if out is not None and len(out) != len(output):
            counts = f"has {len(out)} but should have {len(output)}"
            raise ValueError(f"out parameter does not have the correct number of dimensions, {counts}")
        lengths = _lengths(operands if out is None else [*operands, (output, out)], output)
        if out is not None and out != tuple(lengths[label] for label in output):
            raise _mismatch([*operands, (output, out)], output)
        self.given, self.output = inputs[0], output
        self.is_view = len(inputs) == 1 and set(inputs[0]) == set(output)
        self.preparations = [
            _Preparation(labels, shape, lengths, set(output).union(*inputs[:number], *inputs[number + 1 :]))
            for number, (labels, shape) in enumerate(operands)
        ]
        self.products: list[tuple[int, int, _Product]] = []
        left = [preparation.labels for preparation in self.preparations]
        while len(left) > 1:
            # The pair with the smallest result goes first.
            choices = (
                self._paired(left, first, second, lengths) for first, second in combinations(range(len(left)), 2)
            )
            self.products.append(min(choices, key=lambda choice: prod(choice[2].shape)))
            first, second, product = self.products[-1]
            left[first] = product.labels
            del left[second]
        self.axes = [left[0].index(label) for label in output]

    def _paired(self, left: list[Labels], first: int, second: int, lengths: dict[Any, int]) -> Any:
        needed = set(self.output).union(
            *(labels for number, labels in enumerate(left) if number not in (first, second))
        )
        return first, second, _Product(left[first], left[second], lengths, needed)

    def apply(self, operands: list[Any]) -> Any:
        operands = [preparation.apply(operands[number]) for number, preparation in enumerate(self.preparations)]
        for first, second, product in self.products:
            operands[first] = product.apply(operands[first], operands.pop(second))
        return operands[0].transpose(self.axes)


@lru_cache(256)
def _plan(subscripts: str, shapes: tuple[Shape, ...], out: Shape | None) -> _Plan:
    inputs, output = parse(subscripts, tuple(map(len, shapes)))
    return _Plan(inputs, shapes, output, out)


def _check_casts(operands: list[Any], dtype: Any, out: Any, casting: str, is_read: bool = True) -> None:
    rule = f"according to the rule '{casting}'"
    for number, operand in enumerate([*operands, out] if is_read and out is not None else operands):
        if not np.can_cast(operand.dtype, dtype, casting):
            raise TypeError(
                f"Iterator operand {number} dtype could not be cast from {operand.dtype!r} to {dtype!r} {rule}"
            )
    if out is not None and not np.can_cast(dtype, out.dtype, casting):
        cast = f"from {dtype!r} to {out.dtype!r}, the operand {len(operands)} dtype, {rule}"
        raise TypeError(f"Iterator requested dtype could not be cast {cast}")


def _keeps_view(operand: Any, dtype: Any, casting: str) -> bool:
    if dtype is None or operand.dtype == dtype:
        return True
    if np.can_cast(operand.dtype, dtype, casting):
        return False
    message = (
        "einsum ignored `dtype` and returned a view of the operand because `casting` does not allow the cast. This will "
        "raise a TypeError in the future. (Deprecated NumPy 2.6)"
    )
    warnings.warn(message, DeprecationWarning, stacklevel=1)
    return True


def _laid_out(result: Any, operands: list[Any], order: Any) -> Any:
    if result.ndim == 0:
        return result[()]
    if order in ("A", "a"):
        order = "F" if all(operand.flags.f_contiguous for operand in operands) else "C"
    return np.asarray(result, order=order)


def _rearranged(plan: _Plan, operand: Any, out: Any, dtype: Any, casting: str) -> Any:
    """Nothing is summed or multiplied, so the items may be of any dtype."""
    view = _diagonal(operand, plan.given, plan.output)
    if out is None:
        return view if _keeps_view(operand, dtype, casting) else view.astype(dtype)
    _check_casts([operand], out.dtype if dtype is None else dtype, out, casting, is_read=False)
    np.copyto(out, view if dtype is None else view.astype(dtype), casting="unsafe")
    return out


def c_einsum(
    *arguments: Any, out: Any = None, dtype: Any = None, order: Any = "K", casting: str = "safe", **unknown: Any
) -> Any:
    subscripts, given = split_arguments(arguments)
    if len(given) > _MAX_OPERANDS:
        raise ValueError("too many operands")
    for name in unknown:
        raise TypeError(f"einsum() got an unexpected keyword argument '{name}'")
    if out is not None and not isinstance(out, np.ndarray):
        raise TypeError("keyword parameter out must be an array for einsum")
    if order != "K" or casting != "safe":
        np.empty(0).astype(float, order, casting)
    operands, dtype = list(map(np.asarray, given)), dtype if dtype is None else np.dtype(dtype)
    plan = _plan(subscripts, tuple([operand.shape for operand in operands]), None if out is None else out.shape)
    if plan.is_view:
        result = _rearranged(plan, operands[0], out, dtype, casting)
        return result if result.ndim or out is not None else result[()]
    if out is not None and out.dtype.kind in "SUT":
        raise TypeError("einsum cannot accumulate into an output of strings")
    is_checked = dtype is not None or out is not None or casting != "safe"
    if dtype is None:
        dtype = np.result_type(*operands) if out is None else np.result_type(*operands, out)
    if is_checked:
        _check_casts(operands, dtype, out, casting)
    if dtype.kind not in "biufcO":
        raise TypeError("invalid data type for einsum")
    result = plan.apply([operand.astype(dtype, copy=False) for operand in operands])
    if out is None:
        return _laid_out(result, operands, order)
    np.copyto(out, result, casting="unsafe")
    return out

"""`_array_converter`: converts a function's operands, and remembers how to wrap its result."""

from typing import Any

import _numpy_support as support
from numpy._core import _multiarray_umath as core

PYTHON_NUMBERS = (int, float, complex)


class Converter:
    def __init__(self, *operands: Any) -> None:
        self._operands = operands
        self._arrays = tuple(map(core.asanyarray, operands))
        self.scalar_input = tuple(
            array is not operand and array.ndim == 0 and support.is_scalar(operand)
            for operand, array in zip(operands, self._arrays, strict=True)
        )
        self.has_pyscalars = any(type(operand) in PYTHON_NUMBERS for operand in operands)

    def __len__(self) -> int:
        return len(self._arrays)

    def __getitem__(self, index: int) -> Any:
        if not -len(self) <= index < len(self):
            raise IndexError("invalid index")
        return self._arrays[index]

    def _weakly(self, arrays: Any) -> tuple[Any, ...]:
        pairs = zip(self._operands, arrays, strict=True)
        return tuple(operand if type(operand) in PYTHON_NUMBERS else array for operand, array in pairs)

    def as_arrays(self, *, subok: bool = True, pyscalars: str = "convert_if_no_array") -> tuple[Any, ...]:
        if pyscalars not in ("convert", "preserve", "convert_if_no_array"):
            raise ValueError(
                "invalid pyscalar mode, must be 'convert', 'preserve', or 'convert_if_no_array' (default)."
            )
        arrays = self._arrays if subok else tuple(map(core.asarray, self._arrays))
        only_numbers = all(type(operand) in PYTHON_NUMBERS for operand in self._operands)
        return arrays if pyscalars == "convert" or (only_numbers and pyscalars != "preserve") else self._weakly(arrays)

    def result_type(self, extra_dtype: Any = None, ensure_inexact: bool = False) -> Any:
        if ensure_inexact and extra_dtype is not None:
            raise TypeError("extra_dtype and ensure_inexact are mutually exclusive.")
        extra = [0.0] if ensure_inexact else [] if extra_dtype is None else [extra_dtype]
        return core.result_type(*self._weakly(self._arrays), *extra)

    def wrap(self, array: Any, /, to_scalar: bool | None = None) -> Any:
        array = core.asanyarray(array)
        to_scalar = array.ndim == 0 and (all(self.scalar_input) if to_scalar is None else bool(to_scalar))
        chosen = None
        for operand in self._operands:
            if hasattr(operand, "__array_wrap__") and not isinstance(operand, core.generic):
                # Among equals, a subclass wins over ndarray, and the earlier over the later.
                rank = getattr(operand, "__array_priority__", 0.0), type(operand) is not core.ndarray
                if chosen is None or rank > chosen[0]:
                    chosen = rank, operand
        if chosen is None or type(chosen[1]) is core.ndarray:
            return array[()] if to_scalar else array
        return chosen[1].__array_wrap__(array, None, to_scalar)

"""The comparison beneath `pandas.testing`."""

import cmath
import math
from fractions import Fraction
from typing import Any

import numpy as np
from pandas._libs import lib, missing
from pandas.core.dtypes.missing import array_equivalent, isna
from pandas.io.formats.printing import pprint_thing


def _is_dict_like(obj: object) -> bool:
    return hasattr(obj, "keys") and hasattr(obj, "__getitem__")


def _is_iterable(obj: object) -> bool:
    return hasattr(obj, "__iter__") and getattr(obj, "ndim", 1) != 0


def assert_dict_equal(a: Any, b: Any, compare_keys: bool = True) -> bool:
    assert _is_dict_like(a) and _is_dict_like(b), "Cannot compare dict objects, one or both is not dict-like"
    if compare_keys:
        assert frozenset(a.keys()) == frozenset(b.keys())
    for key in a.keys():  # noqa: SIM118
        assert_almost_equal(a[key], b[key])
    return True


def assert_almost_equal(
    a: Any,
    b: Any,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    check_dtype: bool = True,
    obj: object = None,
    lobj: object = None,
    robj: object = None,
    index_values: Any = None,
) -> bool:
    if isinstance(a, set) or isinstance(b, set):
        assert a == b, f"{a} != {b}"
        return True
    if isinstance(a, dict) or isinstance(b, dict):
        return assert_dict_equal(a, b)
    if isinstance(a, str) or isinstance(b, str):
        assert a == b, f"{a} != {b}"
        return True
    are_arrays = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
    if not (are_arrays or _is_iterable(a) or _is_iterable(b)):
        if isinstance(a, np.ndarray) != isinstance(b, np.ndarray):
            _testing().assert_class_equal(a, b, obj=obj or "numpy array")
        return _assert_scalars_close(a, b, rtol, atol)
    if obj is None:
        obj = "numpy array" if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else "Iterable"
    if not (are_arrays or _is_iterable(a) and _is_iterable(b)):
        _testing().assert_class_equal(a, b, obj=obj)
    assert hasattr(a, "__len__") and hasattr(b, "__len__"), (
        f"Can't compare objects without length, one or both is invalid: ({a}, {b})"
    )
    shown = (a if lobj is None else lobj, b if robj is None else robj)
    if are_arrays:
        if a.shape != b.shape:
            _testing().raise_assert_detail(obj, f"{obj} shapes are different", a.shape, b.shape)
        if check_dtype and a.dtype != b.dtype:
            _testing().assert_attr_equal("dtype", a, b, obj=obj)
        if a.ndim == 0:
            return assert_almost_equal(np.asarray(a)[()], np.asarray(b)[()], rtol, atol, check_dtype)
        if not _loses_digits(a, b) and array_equivalent(a, b, strict_nan=True):
            return True
        a, b = a.ravel(), b.ravel()
    return _assert_items_close(a, b, (rtol, atol, check_dtype), obj, shown, index_values)


def _loses_digits(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether numpy would compare large integers as floats."""
    if "f" not in (a.dtype.kind, b.dtype.kind):
        return False
    return any(each.dtype.kind in "iu" and (abs(each * 1.0) >= 2**53).any() for each in (a, b))


def _exact(number: Any) -> Fraction:
    return Fraction(number.item() if isinstance(number, np.generic) else number)


def _testing() -> Any:
    # It imports this module.
    import pandas._testing

    return pandas._testing


def _assert_items_close(
    a: Any, b: Any, options: tuple[float, float, bool], obj: object, shown: tuple[Any, Any], index_values: Any
) -> bool:
    if len(a) != len(b):
        _testing().raise_assert_detail(obj, f"{obj} length are different", len(a), len(b))
    differences = []
    for index in range(len(a)):
        try:
            assert_almost_equal(a[index], b[index], *options)
        except AssertionError:
            differences.append(index)
    if not differences:
        return True
    first = differences[0]
    message = f"{obj} values are different ({np.round(len(differences) * 100.0 / len(a), 5)} %)"
    ours, theirs = (pprint_thing(each[first], quote_strings=isinstance(each[first], str)) for each in (a, b))
    detail = f"At positional index {first}, first diff: {ours} != {theirs}"
    _testing().raise_assert_detail(obj, message, *shown, first_diff=detail, index_values=index_values)


def _assert_scalars_close(a: Any, b: Any, rtol: float, atol: float) -> bool:
    if isna(a) or isna(b):
        if not (isna(a) and isna(b)):
            raise AssertionError(f"{a} != {b}")
        if missing.is_matching_na(a, b, nan_matches_none=False):
            return True
        raise AssertionError(f"Mismatched null-like values {a} != {b}")
    is_real = [lib.is_float(each) or lib.is_integer(each) or lib.is_bool(each) for each in (a, b)]
    if all(is_real) and (lib.is_integer(a) or lib.is_integer(b)) and math.isfinite(a + 0.0 + b + rtol + atol):
        ours, theirs = _exact(a), _exact(b)
        is_close = abs(ours - theirs) <= max(rtol * max(abs(ours), abs(theirs)), atol)
    elif a == b:
        return True
    elif all(is_real):
        is_close = math.isclose(a, b, rel_tol=rtol, abs_tol=atol)
    elif all(real or lib.is_complex(each) for real, each in zip(is_real, (a, b))):
        is_close = cmath.isclose(a, b, rel_tol=rtol, abs_tol=atol)
    else:
        raise AssertionError(f"{a} != {b}")
    assert is_close, f"expected {_digits(b)} but got {_digits(a)}, with rtol={rtol}, atol={atol}"
    return True


def _digits(number: Any) -> str:
    return f"{number}.00000" if lib.is_integer(number) else f"{number:.5f}"

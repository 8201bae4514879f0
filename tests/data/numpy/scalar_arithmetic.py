"""Operators on scalars: result types, values and warnings."""

import datetime as dt
import fractions
import operator
import warnings
import zlib

import numpy as np


def outcome(function, *operands):
    del caught[:]
    try:
        result = repr(function(*operands))
    except Exception as error:
        result = type(error).__name__
    return " ".join([result, *(str(warning.message) for warning in caught)])


class Defers:
    __array_ufunc__ = None

    def __radd__(self, other):
        return "reflected"


NAMES = "add sub mul truediv floordiv mod pow lshift and_ lt eq".split()
numbers = [np.int8(-128), np.uint8(200), np.int64(-1), np.int64(2**63 - 1), np.uint64(3), np.int32(0)]
floats = [np.float16(0.5), np.float32(-4), np.float64(0), np.float64(2.0**1023)]
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for name in NAMES:
        function = getattr(operator, name)
        for group in numbers, floats:
            for left in group:
                rights = [left, type(left)(2), 2, 0, -1, 300, True, 2.0]
                if (name, left.itemsize) != ("mod", 2):
                    print(name, repr(left), *(outcome(function, left, right) for right in rights), sep="; ")
        mixed = [np.True_, np.int8(2), np.uint8(2), np.int64(2), np.uint64(2), np.float16(2), np.float32(2), 2, 2.0]
        table = [outcome(function, left, right) for left in mixed for right in mixed]
        print(name, zlib.crc32(repr(table).encode()))
    for number in [*numbers, *floats, np.True_, np.complex64(3 + 4j)]:
        print(*(outcome(it, number) for it in (operator.neg, operator.pos, abs, operator.invert)), sep="; ")
        print(outcome(divmod, number, 3), outcome(operator.add, number, 1j), outcome(operator.lt, number, 2**62))
    for other in [None, "a", [1, 2], (3,), fractions.Fraction(1, 2), dt.timedelta(1), Defers(), np.arange(2)]:
        for number in np.int64(2), np.float64(2):
            functions = operator.add, operator.mul, operator.eq, operator.lt
            print(*(outcome(it, *pair) for it in functions for pair in [(number, other), (other, number)]), sep="; ")
    with np.errstate(over="raise", divide="ignore"):
        print(outcome(operator.add, np.int8(127), 1), outcome(operator.truediv, np.float64(1), 0))

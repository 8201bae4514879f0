"""The keywords of a ufunc, its hooks, its errors, and the operators that stand on it."""

import warnings

import numpy as np

a, i, b = np.arange(3.0), np.arange(3), np.arange(6.0).reshape(2, 3)
spans, moments = np.array([1, 2, "NaT"], "m8[s]"), np.array(["2020-01-01", "2021-06-01", "NaT"], "M8[D]")
things, truths, records = np.array([1, 2.5], object), np.array([True, False, True]), np.zeros(2, "i4,(2,)f8")


class Tagged(np.ndarray):
    pass


class Louder(np.ndarray):
    __array_priority__ = 10


class Listener:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return ufunc.__name__, method, len(inputs), sorted(keywords)


class Declines:
    def __array_ufunc__(self, *args, **keywords):
        return NotImplemented

    def __repr__(self):
        return "Declines()"


class Aloof:
    __array_ufunc__ = None

    def __radd__(self, other):
        return "reflected"


def changed(array, change):
    array = array.copy()
    change(array)
    return array


def under(action, **settings):
    with np.errstate(**settings):
        return action()


CASES = """
np.add(1)
np.add(a, a, a, out=a)
np.add(a, a, foo=1)
np.add(a, a, out=1)
np.add(a, a, out=(a, a))
np.modf(a, out=a)
np.add(1, 2, out=...)
np.add(a, a, dtype="d", signature="ddd")
np.add(a, a, signature="ff->f"), np.add(i, i, dtype="f"), np.less(a, 1, dtype=object), np.sqrt(i, dtype="f")
np.sqrt(a, dtype=int)
np.add(a, a, dtype=">f8")
np.divide(1, a, out=np.full(3, -1.0), where=a != 0)
np.add(b, a, out=np.zeros((2, 3), "f"), where=truths)
np.add(a, a, where=i, out=a)
np.add(a, b, out=a)
np.add(a, a[:2], out=a)
np.add(a, a, out=np.broadcast_to(a, 3))
np.add(i, 1.5, out=i)
np.add(i, 1.5, dtype=int)
np.add(i, 1.5, out=i.copy(), casting="unsafe")
np.add(a, 1, casting="equiv")
i.astype("u1") + 300
i.astype("u1") / 300, i.astype("u1") < 300, i.astype("u1") > -1, i == 2**70, np.less(2**70, 2**71)
i.astype("f") + 1e300
np.negative(2**63), np.add(1, 2), np.sqrt(4), np.add(np.int8(1), 2), np.multiply([1, 2], (3, 4))
np.sqrt(2**70)
np.subtract(np.array(["a"]), 1)
np.sqrt("a")
a == "a", a != None, moments == 1
a == a[:2]
records == records, records != records[0]
records == 1
truths - truths
-truths
i**-1
(a - 1) ** 0.5, a**-1, truths**2, (a + 1e300) ** 2, 2**i, i**3
divmod(i - 1, 2), divmod(7.5, a), i // 0, i % 0
1 in i, 7 in i, "a" in i
(b.T + 1).strides, np.add(b, 1, order="F").strides, (b.T + b.T.copy()).strides, (b[:, ::-1] * 2).strides
changed(np.arange(6), lambda x: np.add(x[:-1], x[1:], out=x[1:]))
changed(np.arange(6), lambda x: np.negative(x[::-1], out=x))
changed(np.arange(4.0).reshape(2, 2), lambda x: x.__iadd__(x.T))
a.astype(">f8") + i.astype(">i2"), np.frombuffer(bytes(17), "f8", offset=1) + 1
np.frombuffer(bytes(17), "f8", 2) + 1, 2.0 ** np.frombuffer(bytes(17), "f8", 2)
(np.arange(5000).reshape(-1, 2) * [1.5, 2])[-2:], (np.arange(3000)[:, None] + np.arange(3))[-1]
moments + spans, moments - moments[0], spans * 1.5, spans // 2, spans / spans[0], spans % spans[1], -spans, abs(spans)
moments < moments[1], np.maximum(spans, spans[1]), np.fmin(moments, moments[1]), np.isnat(spans), np.sign(spans)
moments + moments
spans * spans
spans + 1
spans // 0
np.array([2**62], "m8[s]") * 4
np.array([1], "m8[Y]") + spans
things + 1, things > 2, -things, np.floor(things), np.maximum(things, 2), np.logical_and(things, 0), np.sign(things)
np.sqrt(things)
np.frompyfunc(divmod, 2, 2)(i, 2), np.frompyfunc(str, 1, 1)(1.5), np.frompyfunc(max, 2, 1).reduce([1, 5, 2])
np.frompyfunc(print, 1, 1)(i)
np.frompyfunc(len, 1, 1), np.frompyfunc(len, 1, 1).types
np.multiply.outer(i, a), np.add.outer(1, [1, 2])
a.view(Tagged) + 1, a.view(Tagged) * a.view(Louder), np.add(a.view(Tagged), 1, subok=False), a.view(Tagged).sum()
np.add(a, Listener()), a * Listener(), np.add(a, a, out=Listener()), np.add.reduce(Listener(), 0, None)
np.add(a, Declines())
a + Aloof()
np.add(a, Aloof())
under(lambda: a / 0, divide="raise")
under(lambda: a / 0, all="ignore")
under(lambda: a / 0, all="call", call=print)
under(lambda: (a + 1e-300) * 1e-300, under="raise")
under(lambda: np.geterr(), over="log")
np.add.resolve_dtypes((np.dtype("f"), int, None)), np.add.resolve_dtypes((None, np.dtype("b"), None), reduction=True)
np.round(b / 7, 2), np.round([15, 25], -1), np.round([0.5, 1.5]), np.round(np.array([1.26 + 2.35j]), 1)
b.clip(1, 4), b.clip(max=2), np.clip(i, 0.5, [1, 1, 1]), (a + 1j).conj(), b.trace(1)
"""

for case in CASES.strip().splitlines():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = repr(eval(case))
        except Exception as error:
            result = f"{type(error).__name__}: {error}"
    print(case, "->", result, *(f"[{warning.category.__name__}: {warning.message}]" for warning in caught))

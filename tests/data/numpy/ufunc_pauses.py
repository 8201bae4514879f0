"""A program can stop inside a vectorised function and inside an operand's hook."""

import numpy as np


def split(x, by):
    print("splitting", x)
    return divmod(x, by)


class Traced:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        print("asked for", ufunc.__name__)
        return NotImplemented if type(self) is Shy else method


class Shy(Traced):
    pass


grid = np.arange(12).reshape(3, 4)
print(*np.frompyfunc(split, 2, 2)(grid.T, 5))
out = np.full((3, 4), "-", object)
np.frompyfunc(lambda x: split(x, 2), 1, 1)(grid, out=out, where=grid % 3 == 0)
print(out)
with np.errstate(divide="raise"):
    for _ in range(5):
        print(np.add(Traced(), Shy()), grid == Traced(), np.geterr()["divide"])

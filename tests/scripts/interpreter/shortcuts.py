"""An instruction that has settled on one kind of operand still gives the right answer for any other."""

import functools
import heapq
import operator
from fractions import Fraction


def show(action, *cases):
    results = []
    for case in cases * 2:
        try:
            results.append(action(*case) if isinstance(case, tuple) else action(case))
        except (TypeError, ValueError, OverflowError, IndexError, KeyError) as error:
            results.append(type(error).__name__)
    print(results)


show(lambda x: (abs(x), int(x), float(x)), -3, -(2**62), -2.5, 5e18, -0.0, True, float("inf"), Fraction(-1, 2))
show(lambda x: int(x), "7", "a", " ", "٣")
show(lambda x, y: (min(x, y), max(x, y)), (1, 2), (2.5, 1.5), (1, 1.0), (0.0, -0.0), (float("nan"), 1.0), ("b", "a"))
show(lambda c: (c.isdigit(), c.isalpha(), c.isalnum(), c.isspace(), ord(c)), "1", "a", "\x1c", "²", b"\x1c", "ab")
show(lambda x: chr(x), 65, 200, -1, True)
show(lambda c: 1 if "a" <= c <= "z" else 0, "a", "z", "zz", "", "A", "é", 1)
show(lambda x: 1 if 0 <= x else 0, 1, -1, 0.5, "a")
show(lambda x, items: 1 if x in items else 0, (1, {1}), (-1, {-2}), (1, {1.0}), (2**61, {1}), (1.0, {1}), (1, [1]))
show(lambda x, items: 1 if x in items else 0, ("a", ("b", "a")), ("a", (1, "a")), ("a", ()), ("a", "cat"))
show(lambda x, y: (x == y, x < y), ([1, [2]], [1, [3]]), ((0.5, (1, 2)), (0.5, (1, 2.5))), ([], []), ((1, "a"), (1, 2)))
show(lambda key: {(1, (2, 0.5)): 1, 1: 2}[key], ((1.0, (2, 0.5)),), 1.0, ((1, [2]),), 3.5)
show(lambda x, y: (x * y % 2**64, x**2, x % y), (2**62, 7), (-(2**63), 2**64), (-2.5, 2.0), (2.5, 0.75), (2**70, -3))


def starred(items):
    first, *middle, last = items
    return first, middle, last


show(starred, [1, 2], ((1, 2, 3, 4),), [1], list(range(20)), "abc")


class Amount:
    def __add__(self, other):
        return NotImplemented if other == 0 else "add"

    def __bool__(self):
        return False


class Larger(Amount):
    def __radd__(self, other):
        return "radd"


def added(x, y):
    x += y
    return x


cases = (Amount(), 1), (Amount(), 0), (Amount(), Larger()), (1, 2), (Amount(), Amount()), (Fraction(1), 1), ("a", "b")
show(added, *cases)
show(added, (Amount(), 1))
Amount.__iadd__ = lambda self, other: NotImplemented if other else "iadd"
show(added, (Amount(), 1), (Amount(), 0))
show(lambda x: (not x, 1 if x else 0), Amount(), [1], 0.0, object())


class Bare:
    pass


def variadic(first=0, /, second=1, *rest, named=2, **others):
    return first, second, rest, named, others


class Holder:
    method = variadic

    def everything(*args, **kwargs):
        return len(args), kwargs


show(lambda f: f(1, 2, 3, named=4, first=5), variadic, lambda *a, **k: (a, k), Holder().everything, lambda *a: a)
show(lambda holder: (holder.everything(1, x=2), holder.method(named=1)[1:]), Holder())
show(lambda f: type(f()).__name__, Bare, functools.cache(list), Holder().everything, functools.partial(int), Bare())

heap = []
for item in [(2, 1), (1.5, 0), (2, 0), (Fraction(1, 2), 0), (3, (1, 2)), (3, (1, 1)), (0, 0)]:
    heapq.heappush(heap, item)
print([heapq.heappop(heap) for _ in range(len(heap))])

show(operator.setitem, ("ab", 2**70, "c"), ("ab", 0, "c"), ((1,), -(2**70), 0), (1, 2**70, 0))
show(operator.delitem, ("ab", 2**70), ("ab", 0), (b"ab", "key"))

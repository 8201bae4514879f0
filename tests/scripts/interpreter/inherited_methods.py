"""What a class leaves to a builtin is done without a call, until the class says otherwise."""

import datetime
import enum
import types
from collections import namedtuple
from dataclasses import dataclass


def outcome(action):
    try:
        return action()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def repeated(action):
    """The outcomes of enough calls for every operation to specialise, without repeats."""
    return list(dict.fromkeys(repr(outcome(action)) for _ in range(20)))


class Plain:
    pass


class Text(str):
    pass


class Level(enum.IntEnum):
    LOW = -1
    HIGH = 2**62


class Pair(namedtuple("Pair", "x y")):
    pass


class Borrower:
    __hash__ = tuple.__hash__


plain = Plain()
table = {int: 1, Plain: 2, plain: 3, "a": 4, -1: 5, 2**62: 6, (1, 2.5): 7, ((1, 2), 3): 8}
keys = [int, Plain, plain, Plain(), Text("a"), Level.LOW, Level.HIGH, Pair(1, 2.5), Pair(Pair(1, 2), 3), Pair([], 1)]
for key in [*keys, Borrower()]:
    print(repeated(lambda: (table.get(key), key in table, key not in set(table))))
print(repeated(lambda: (Pair(1, 2) == (1, 2), (1, 2) != Pair(1, 3), Pair(1, 2) == plain, Pair(1, 2) == [1, 2])))
Pair.__eq__ = Text.__eq__ = lambda self, other: False
Plain.__hash__ = None
for key in plain, Text("a"), Pair(1, 2.5):
    print(repeated(lambda: table.get(key)))


class Bag:
    def __contains__(self, item):
        return [] if item else [1 / item]

    def __radd__(self, other):
        return "radd"


def search(item, container):
    if item not in container:
        return "absent", item in container
    return "present", item not in container


for item, container in (1, Bag()), (0, Bag()), (3, range(5)), (9, range(5)), (1, 2), ({1}, {frozenset({1})}):
    print(repeated(lambda: search(item, container)))
for left in 1, 1.5, True, None:
    print(repeated(lambda: left + Bag()), repeated(lambda: left * Bag()))
for left, right in (True, True), (True, 2), (2, False), (True, 0.5):
    print([outcome(lambda: eval(f"left {op} right")) for op in ["+", "-", "*", "/", "//", "&", "^", "<<", "**"]])


class Later(datetime.date):
    def __rsub__(self, other):
        return "reflected first"


def subtract(left, right):
    return left - right


day = datetime.date(2026, 3, 1)
for left, right in (day, datetime.timedelta(1)), (day, Later(2026, 1, 1)), (5, 2), (day, plain), (day, day):
    print(repeated(lambda: subtract(left, right)))
print([it.day for it in [day, Later(2026, 1, 9), types.SimpleNamespace(day=0), day] * 4])
print(repeated(lambda: (Later.fromordinal(9), day.fromisoformat("2026-01-02"), type(dict.fromkeys).__name__)))
print(repeated(lambda: int.from_bytes()))
items = []
for call in [items.append, items.append, len, "ab".count, items.extend, items.count] * 2:
    print(call("a"), end=" ")
print(items)


@dataclass(frozen=True)
class Point:
    x: int
    y: int


def rebuild():
    point = Point(1, 2)
    object.__setattr__(point, "y", 3)
    return vars(point)


print(repeated(rebuild))
Point.y = property(None, lambda self, value: vars(self).update(z=value))
print(repeated(rebuild))
names = [letter + "_" for letter in "ba"]
for order in names, names[::-1], names:
    target = Bag()
    for name in order * 2:
        setattr(target, name, getattr(target, name, "") + name)
    print(vars(target))

print(sorted(set("mississippi")), max(["b", "ab", "ba"]), min([(2, "a"), (1, "z")]), outcome(lambda: max(["a", 1])))
print(dict([[1, 2], (3, 4)]), outcome(lambda: dict([[1, 2], [3]])), b"abcd"[1:-1], b"abcd"[3:1], b"ab"[:9])
shared, growing = iter(range(7)), bytearray(b"ab")
print(list(zip(shared, "abc", shared)), [growing.append(1) or byte for byte in growing if byte > 1], sum(growing))
print(repr(("_" * 40 + "é_").strip("_" + "x" * 40)), ascii((b"\xe0\x98a" * 30).decode("cp1251", "replace")[:4]))

"""A builtin sequence is concatenated or repeated only once the other operand has declined."""

from array import array
from collections import UserList, deque


class Eager:
    def __radd__(self, other):
        return "added"

    def __rmul__(self, other):
        return "multiplied"

    def __iter__(self):
        return iter([7])

    def __index__(self):
        return 2


class Shy(Eager):
    def __radd__(self, other):
        print("asked", end=" ")
        return NotImplemented

    __rmul__ = __radd__


class Items(list):
    pass


class Own(list):
    def __iadd__(self, other):
        return "own"


for source in "[1]", "(1,)", "'a'", "b'a'", "bytearray(1)", "deque([1])", "array('b', [1])", "Items([1])", "Own([1])":
    for statement in "left = left + right", "left += right", "left = left * right", "left *= right":
        code = compile(statement, "<statement>", "exec")
        for right in 2, Eager(), Shy():
            left = before = eval(source)
            try:
                exec(code)
                print(repr(left), left is before, end="; ")
            except TypeError:
                print("TypeError", end="; ")
        print(source, statement)

items = [1]
items += UserList([2])
print(type(items).__name__, items)
for left in {}, None:
    try:
        left *= ()
    except TypeError as error:
        print(error)

# Keys that hold tuples, bytes and weak references, and containers that inherit from builtin ones.
import array
import collections
import datetime
import itertools
import weakref

Point = collections.namedtuple("Point", "x y")


def nest(depth, leaf):
    return (nest(depth - 1, leaf), Point(depth, b"ab" + bytes([depth]))) if depth else (leaf, 1.5)


table = {nest(depth, leaf): (depth, leaf) for depth in (0, 1, 3, 4, 5, 40) for leaf in (1, "a", None)}
print([table.get(nest(depth, leaf)) for depth in (1, 2, 4, 5, 40) for leaf in (1.0, "b", None)])
print(hash(((1, 2), (3, (4, 5.5)))), hash(Point(1, (2, 3))), hash(tuple(range(40))), nest(9, 1) == nest(9, True))
doubled = (1,)
for _ in range(100):
    doubled = (doubled, doubled)
print(hash(doubled))


class Loose(tuple):
    def __eq__(self, other):
        return True

    __hash__ = tuple.__hash__


print(((1,),) == (Loose((2,)),), (Loose((2,)),) != ((1,),), ((b"a",),) == ((bytearray(b"a"),),), (b"a",) == ("a",))
for key in ((1, (2, [])), (*range(30), {})):
    for _ in range(2):
        try:
            hash(key)
        except TypeError as error:
            print(error)


class Node:
    pass


first, second = Node(), Node()
references = [weakref.ref(first), weakref.ref(first, id), weakref.ref(second), weakref.ref(int), weakref.ref(int, id)]
print(len(set(references)), [a == b for a, b in itertools.pairwise(references)], references[0] != references[1])
kept = hash(references[1])
del first
print(references[0] == references[1], hash(references[1]) == kept)


class Row(list):
    pass


class Backwards(list):
    def __iter__(self):
        return reversed(self)

    def __len__(self):
        return 2


class Never(dict):
    def __bool__(self):
        return False


for items in (Row("abc"), Backwards("abc"), Never({0: 1}), Point(1, 2), collections.deque("xy"), memoryview(b"abcd")[::-2]):
    print(len(items), bool(items), items[0], [item for item in items])

for code in "bBhHiIlLqQfd":
    numbers, outcomes = array.array(code, [1, 2, 3]), []
    for index, value in ((0, 7), (-1, -1), (1, 2**31), (1, 2**64 - 1), (3, 0), (-4, 0), (0, 0.1), (0, True)):
        try:
            numbers[index] = value
            outcomes.append(numbers[index])
        except (OverflowError, IndexError, TypeError) as error:
            outcomes.append(type(error).__name__)
    print(code, outcomes)

day = datetime.date(2026, 3, 1)
pairs = [(day, day), (day, day.replace(day=2)), ({1}, {1, 2}), (1, 2), (day, day), ("a", "a"), (day, None)] * 2
print([a == b for a, b in pairs], [1 if a != b else 0 for a, b in pairs], [a < b for a, b in pairs[:6]])

shared = iter(range(9))
for columns in (("ab", [1, 2, 3], (4, 5)), (shared, shared, shared), ([], "a", "b"), ("a", "b", "c", "d")):
    try:
        print([a + str(c) if type(a) is str else b for a, b, c in zip(*columns)])
    except ValueError as error:
        print(error)

growing = [[1, 2], (3,), [], "ab", [4] * 300, (), iter([5]), [6]]
print(collections.Counter(list(itertools.chain.from_iterable(growing))), list(itertools.permutations(range(4), 2)))
print("%s|%d|%s|%s|%d" % ("é", -5, 7, True, True), "x" * 200 + "%s" % ("y" * 70), sorted(set("añoñ\u01f1ñ")), set(b"aab"))
text = "abcab" * 40 + "xyz" + "-" * 150
print([text[:end].rfind(part) for part in ("ab", "cab", "xyz", "bx", "--") for end in (5, 9, 17, 203, 330, 331, 400)])

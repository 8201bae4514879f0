# Cases at the edges of the direct ways to index, compare, iterate, format and repeat.
import array
import collections
import datetime
import itertools

Point = collections.namedtuple("Point", "x y")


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


for items in (
    Row("abc"),
    Backwards("abc"),
    Never({0: 1}),
    Point(1, 2),
    collections.deque("xy"),
    memoryview(b"abcd")[::-2],
):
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
print(
    "%s|%d|%s|%s|%d" % ("é", -5, 7, True, True), "x" * 200 + "%s" % ("y" * 70), sorted(set("añoñ\u01f1ñ")), set(b"aab")
)
text = "abcab" * 40 + "xyz" + "-" * 150
print([text[:end].rfind(part) for part in ("ab", "cab", "xyz", "bx", "--") for end in (5, 9, 17, 203, 330, 331, 400)])


def repeated(sequence, times):
    return sequence * times


for sequence in ("a", b"a", [1], (1,), collections.deque([1]), array.array("b", [1])):
    for repeat, times in (
        (repeated, 2),
        (repeated, True),
        (repeated, 2.0),
        (repeated, "a"),
        (type(sequence).__mul__, None),
    ):
        try:
            print(repeat(sequence, times))
        except TypeError as error:
            print(error)

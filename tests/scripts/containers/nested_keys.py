# Keys that hold tuples, bytes and weak references.
import collections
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

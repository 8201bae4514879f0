"""An operator may leave its result in an operand that nothing else can see, and in no other."""

import operator
import weakref

import numpy as np


class Holder:
    def __init__(self, array):
        self.array = array

    def __add__(self, other):
        return self.array + other


for size in 4, 100_000:
    fresh = lambda: np.arange(size, dtype=float)
    named, listed, holder = fresh(), [fresh()], Holder(fresh())
    objects = np.array([None, None])
    objects[0], objects[1] = fresh(), fresh()

    def twice(array):
        return array + 1, array * 2, array

    results = [
        (named * 2 + 1) * (named + 3) - named,
        named[:] + 1,
        named.view() * 2,
        listed[0] + 1,
        holder + 1,
        holder.array * 2,
        (objects + 1)[0],
        sum(listed + listed),
        *map(operator.add, listed, [1]),
        *twice(fresh()),
        (kept := fresh()) + 1,
        kept,
        1 - fresh(),
        fresh().astype(np.float32) + fresh(),
        np.arange(size) / 2,
        (fresh() + np.ones((2, 1)))[1],
        np.frombuffer(buffer := bytearray(fresh())) + 1,
        np.frombuffer(buffer),
    ]
    print([(result.dtype.char, result.sum().item()) for result in results])
    print([array.sum().item() for array in (named, listed[0], holder.array, objects[0])])

    def watched():
        references.append(weakref.ref(array := fresh()))
        return array

    def frozen():
        (array := fresh()).flags.writeable = False
        return array

    references = []
    result = frozen() + 1
    print(result.flags.writeable, result.sum(), (watched() + 1).sum())

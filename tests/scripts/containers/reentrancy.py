"""Callbacks that clear or grow the container that is calling them."""

import bisect
import heapq
from collections import OrderedDict, deque

def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


class Meddler:
    """Calls `action` from its first few comparisons."""

    def __init__(self, action, answer=False, times=1):
        self.action, self.answer, self.times = action, answer, times

    def __eq__(self, other):
        if self.times:
            self.times -= 1
            self.action()
        return self.answer

    __lt__ = __eq__

    def __hash__(self):
        return 0

    def __index__(self):
        self.action()
        return 1

    def __repr__(self):
        self.action()
        return "meddler"


def meddled(kind, use, answer):
    items = kind()
    items.extend([Meddler(items.clear, answer), 1, 2])
    return attempt(lambda: (use(items), len(items)))


for use in (
    lambda items: 5 in items,
    lambda items: items.count(5),
    lambda items: items.remove(5),
    lambda items: items == type(items)([7, 8]),
    lambda items: items[items[0]],
    repr,
):
    print([meddled(kind, use, answer) for kind in (list, deque) for answer in (False, True)])

print(meddled(list, lambda items: items[items[0] :], False), meddled(list, lambda items: items * items[0], False))
print(meddled(list, lambda items: heapq.heappush(items, 0), True))
print(meddled(list, lambda items: bisect.bisect_left(items, 0, 0, 1), True))

items = [3, 1, 2]
print(attempt(lambda: items.sort(key=lambda n: items.append(n) or n)), items)
print(attempt(lambda: items.sort(key=lambda n: 1 // (n - 2))), items)

for kind in (set, dict.fromkeys):
    keys = kind([Meddler(lambda: keys.update(dict.fromkeys(range(1, 50))))])
    print(0 in keys, len(keys))
    keys = kind([Meddler(lambda: keys.clear(), True)])
    print(0 in keys, len(keys))


def walk(container, change):
    for item in container:
        change(container, item)


print(attempt(lambda: walk({1: 1}, lambda d, k: d.update({k + 1: 0}))))
print(attempt(lambda: walk({1: 1, 2: 2}, lambda d, k: d.update({k + 10: d.pop(k)}))))
print(attempt(lambda: walk({1, 2}, set.remove)))
print(attempt(lambda: walk(deque([1, 2]), deque.append)))
print(attempt(lambda: walk(OrderedDict(a=1, b=2), OrderedDict.pop)))
seen = set()
seen.update(n for n in (1, 2, 3) if n - 1 not in seen)
print(seen)

"""One loop keeps working as its iterators change kind, are shared, or see their containers change."""

from collections import OrderedDict, deque


def singles(items):
    return [item for item in items]


def pairs(items):
    return [f"{first}{second}" for first, second in items]


def attempt(action):
    try:
        return action()
    except (RuntimeError, ValueError) as error:
        return repr(error)


gappy = dict.fromkeys("abcdef", 0)
del gappy["a"], gappy["c"], gappy["d"]
sparse = set(range(200))
sparse -= set(range(2, 198))
sources = [[1, 2], (3,), range(3), "aé€b", "", b"xy", bytearray(b"z"), gappy, gappy.values(), sparse, set(), {}]
sources += [deque("pq"), OrderedDict(k=1), range(2**62 - 1, 2**62 + 1)]
for source in sources * 2:
    print(singles(source), pairs(enumerate(source)), pairs(zip(source, "12")), pairs(zip([7], source)))
print(singles(reversed([1, 2, 3])), singles(reversed(gappy)), pairs(gappy.items()), pairs(reversed(gappy.items())))
print(pairs(enumerate("abc", 2**62 - 2)), pairs(["ab", (1, 2), [3, 4]]))

for left, right in ([1, 2], [3]), ([1], [2, 3]), ([], [1]), ([1], [2]):
    shared = iter(left)
    print(pairs(zip(shared, right)), list(shared), attempt(lambda: pairs(zip(left, right, strict=True))))
shared = iter([1, 2, 3, 4, 5])
print(pairs(zip(shared, shared)), list(shared))

for make, grow in (list, list.append), (set, set.add), (dict.fromkeys, dict.setdefault):
    container = make([1])
    for wrap in iter, enumerate:
        finished = wrap(container)
        singles(finished) if wrap is iter else pairs(finished)
        grow(container, len(container) + 1)
        print(list(finished))


def changing(container, change):
    seen = []
    for item in container:
        seen.append(item)
        change(container, item)
    return seen


print(attempt(lambda: changing({1: 0}, lambda table, key: table.setdefault(key + 1))))
print(attempt(lambda: changing({1: 0}, lambda table, key: table.setdefault(key + 1, table.pop(key)))))
print(attempt(lambda: changing({1, 2}, set.discard)), changing([1, 2, 3], list.remove))
shrinking = [1, 2, 3, 4]
print(changing(reversed(shrinking), lambda *_: shrinking.__delitem__(slice(1, None))))

for bounds in (3,), (1, 3), (3, 0, -1), (True, 3), (0, 3, 0), (2**62, 2**62 + 1):
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    print(attempt(lambda: [at for at in range(start, stop, step)]), [at for at in range(stop % 5)])

print(dict(zip("abca", [1, 2, 3, 4, 5])), dict(zip([1.5, (1, (2, (3,))), 2], "xyz")))
table = {1: 2, 3: 4}
print(attempt(lambda: table.update(zip(table.values(), table))), table)
print(attempt(lambda: dict(zip([1, 2], [3], strict=True))))

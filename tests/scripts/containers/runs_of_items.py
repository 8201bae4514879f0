"""Iterators that hand over many items at once leave the same state as if they had been stepped."""
import heapq
from array import array
from collections import Counter, OrderedDict, deque
from functools import lru_cache
from itertools import batched, chain, combinations, count, cycle, islice, permutations, repeat
from operator import length_hint


def sources(n):
    numbers = list(range(n))
    table = dict.fromkeys(range(2 * n), 'v')
    for key in range(0, 2 * n, 2):
        del table[key]
    ring = deque(numbers)
    ring.rotate(n // 3)
    for sequence in numbers, tuple(numbers), range(n, -n, -2), 'é😀' * (n // 2), 'a' * n, b'\xff' * n, ring, table.items():
        yield lambda: iter(sequence)
        yield lambda: reversed(sequence)
    yield lambda: chain(numbers, (it for it in 'ab'), (), 'xyz' * n)
    yield lambda: islice(chain(numbers, numbers), 3, 2 * n - 1 if n else 0, 7)
    yield lambda: islice(cycle('abc'), n)
    yield lambda: islice(count(2**62 - 5, 3), n)
    yield lambda: repeat(None, n)


for n in 0, 1, 300:
    for make in sources(n):
        stepped = [item for item in make()]
        assert list(make()) == stepped
        assert [item for batch in batched(make(), 270) for item in batch] == stepped
        for taken in 1, 257:
            rest = make()
            assert list(islice(rest, taken)) == stepped[:taken]
            assert length_hint(rest, len(stepped[taken:])) == len(stepped[taken:])
            assert list(rest) == stepped[taken:] and list(rest) == []
    print(n, 'agree')

items = [1, 2, 3]
items.extend(islice(items, 7))
items.extend(reversed(items))
items[1:3] = items
print(items)

for changed, change in (deque('abc'), deque.pop), (dict.fromkeys('abc'), dict.popitem), (list('abc'), list.pop):
    for iterator in iter(changed), reversed(changed):
        change(changed)
        try:
            print(list(iterator))
        except RuntimeError as error:
            print(error)


class Meddler:
    def __init__(self, verdict):
        self.verdict = verdict

    def __eq__(self, other):
        ring.append(0)
        return self.verdict


for verdict in False, True:
    for search in deque.count, deque.__contains__:
        ring = deque([1, 2, 3])
        try:
            print(search(ring, Meddler(verdict)))
        except RuntimeError as error:
            print(error)

for r in range(6):
    assert list(permutations(range(4), r)) == sorted(p for c in combinations(range(4), r) for p in permutations(c))
print(list(islice(permutations(range(300), 2), 298, 301)))

counts = Counter('mississippi river')
del counts['s']
print(counts.most_common(), counts.most_common(3), counts.most_common(0), counts.total())
counts['x'] = 2.5
print(counts.most_common(3), counts.total(), Counter(dict.fromkeys('abcde', 2**62 - 1)).total())

recent = OrderedDict.fromkeys(range(20))
for key in range(300):
    recent.move_to_end(key * key % 20, key % 11 != 0)
print(list(recent), all(key in recent for key in range(20)))

cached = lru_cache(12)(lambda *args: args)
print([cached(*args) for args in [(1, 2), (1.0, 2), (True, 2), ((1, 2),), (), (), (1,), (True,), ('a',), ('a', None)]])
for key in range(500):
    assert cached(key * key % 31, 'a') == (key * key % 31, 'a')
print(cached.cache_info())

heap = [[key * 7 % 5, f'{"x" * (key % 20)}{key}'] for key in range(40)]
expected = sorted(heap)
heapq.heapify(heap)
print([heapq.heappop(heap) for _ in expected] == expected)

nan = float('nan')
print([nan] == [nan], [0] * 600 + [1] < [0] * 600 + [1.5], [1, 2] < [1.0, 2, 0], (1, nan) < (1, 2), [2**53 + 1] > [2.0**53])
for code in 'bBhiqQ':
    packed = array(code, [1, 127, 0, 127])
    print(packed.index(127, 2), packed.count(127), -129 in packed, 383 in packed, packed.tolist())
print(-1 in array('b', [-1]), 255 in array('b', [-1]), 5 in range(5), -3 in range(-3, 0), range(2, 9).index(4))

"""itertools, operator, heapq and bisect, over generators so that every step can pause."""

import bisect
import heapq
import itertools as it
import operator

def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def lazily(items):
    yield from items


def odd(n):
    return n % 2


for iterator in (
    it.islice(it.count(0.5, 2), 3),
    it.islice(it.cycle(lazily("ab")), 1, 8, 3),
    it.repeat("x", 2),
    it.accumulate(lazily([1, 2, 3]), lambda a, b: a * b, initial=2),
    it.accumulate("abc"),
    it.batched(lazily("abcde"), 2),
    it.chain.from_iterable(lazily([lazily("ab"), [], lazily("c")])),
    it.compress(lazily("abc"), lazily([1, 0, 1])),
    it.dropwhile(odd, lazily([1, 2, 3])),
    it.takewhile(odd, lazily([1, 2, 3])),
    it.filterfalse(odd, lazily(range(5))),
    ((key, list(group)) for key, group in it.groupby(lazily([1, 3, 2, 5]), odd)),
    (list(group) for _, group in list(it.groupby("aab"))),
    it.pairwise(lazily("abc")),
    it.starmap(lambda a, b: a - b, lazily([(3, 1), [5, 1]])),
    it.zip_longest(lazily("abc"), lazily("d"), fillvalue="-"),
    map(list, it.tee(lazily("abc"), 3)),
    map("".join, it.product(lazily("ab"), "c", repeat=2)),
    map("".join, it.permutations(lazily("abcd"), 2)),
    map("".join, it.combinations(lazily("abcd"), 3)),
    map("".join, it.combinations_with_replacement("abc", 2)),
    it.chain(it.product(), it.permutations("a", 2), it.combinations("", 0), it.product("a", "")),
):
    print(list(iterator))
print(attempt(lambda: list(it.batched("abc", 2, strict=True))), attempt(lambda: it.islice("a", -1)), it.count(1, 2))

print(operator.itemgetter(1, 0)("ab"), operator.attrgetter("real.imag", "real")(3), operator.methodcaller("split", sep="b")("abc"))
print(operator.methodcaller("f", 1, a=2), operator.iadd([1], "a"), operator.countOf(lazily("aba"), "a"), operator.length_hint(iter([1])))

heap = [5, 8, 1, 9, 3, 7]
heapq.heapify(heap)
heapq.heappush(heap, 2)
print(heap, heapq.heappushpop(heap, 4), heapq.heapreplace(heap, 6), heapq.heappop(heap), heapq.nlargest(2, heap, key=odd))
heapq.heapify_max(heap)
print(heapq.heappop_max(heap), heap, list(heapq.merge([1, 4], [2, 3])), attempt(lambda: heapq.heappop([])))

words = ["a", "bb", "dddd"]
bisect.insort(words, "cc", key=lambda word: len(word))
print(words, bisect.bisect_left(words, 2, key=lambda word: len(word)), bisect.bisect(range(10**12), 77), bisect.bisect(words, "z", hi=2))

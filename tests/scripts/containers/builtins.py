"""The iterating builtins, and the errors of the containers."""

from types import MappingProxyType

def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


for source in """
sum([0.1] * 10), sum([1e100, 1.0, -1e100]), sum([1, 2.5, 3j]), sum([[1], [2]], []), sum([2**62] * 4), sum(range(5), start=True)
sum(["a"], "")
min(3, 1, 2), max(1.5, 2), max([1, 1.0]), min([], default=7), max("a", "bb", key=len), max([float("nan"), 1.0])
min([])
min(1, 2, default=0)
max(1, "a")
sorted([1, "a"])
sorted([3, 1], len)
list(zip("ab", range(5), [7, 8])), list(zip()), list(map(pow, [2, 3], [3, 2]))
list(zip("ab", "a", strict=True))
list(map(max, "a", "a", "ab", strict=True))
list(enumerate("ab", 2**62 - 1)), list(filter(None, [0, 1, "", "a"])), list(reversed("abc"))
list(iter([1, 2, 3].pop, 1)), next(iter(()), "default"), any([]), all([]), any(n > 1 for n in range(3))
reversed({1})
range(10**20)[-1], range(0, 10**20, 7)[5:9], 10**19 in range(0, 10**20, 10), range(0) == range(5, 2)
len(range(10**20))
[1, 2][2]
[1]["a"]
(1,).index(2)
[].pop()
[1] + (2,)
[1, [2]] < [1, [3]], (1, 2) < (1, 2, 0), [0] * -1, 2 * (1, 2)
dict([(1, 2)], a=3) | {1: 0}, dict.fromkeys("ab"), list(reversed({1: 2, 3: 4}.items()))
dict([(1, 2, 3)])
{}[1, 2]
{[]: 1}
{1: 2}.items() ^ {1: 2, 3: 4}.items(), {1: 2}.keys() == {1}, {1: 2}.values(), {1: 2}.keys().mapping
{frozenset([1])}.__contains__({1}), frozenset([1]) | {2}, {1} < {1, 2}, set(), frozenset()
{1} | [2]
MappingProxyType({1: 2}) | {3: 4}, MappingProxyType({1: 2}).get(5), "__init__" in list.__dict__
list[int], dict[str, set[int]], slice(1, 2) == slice(1, 2, None), {slice(1): 2}
""".strip().splitlines():
    print(attempt(lambda: eval(source)))

cycle = [{}]
cycle[0]["self"] = (cycle, cycle[0], cycle[0].values())
print(cycle)

# -1 and -2 have one hash, so all of these tuples do.
colliding = [(a, b, c, d) for a in (-1, -2) for b in (-1, -2) for c in (-1, -2) for d in (-1, -2)]
as_set, as_dict = frozenset(colliding[1:]), dict.fromkeys(colliding[1:])
print(len(as_set), [key in as_set and key in as_dict for key in colliding].count(True))

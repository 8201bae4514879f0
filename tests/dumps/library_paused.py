"""Native modules, paused halfway."""

import abc, array, bisect, collections, csv, functools, io, itertools, json, math, operator, re

results, armed = [], False


def go(value=None):
    """Its first call in each case starts the next case, so one pause has them all on the stack."""
    global armed
    if armed:
        armed = False
        if cases:
            case, armed = cases.pop(), True
            results.append(case())
            assert not armed, case.__code__.co_firstlineno
        else:
            pause()
    return value


def items(*values):
    for index, value in enumerate(values):
        yield go(value) if index == len(values) // 2 else value


class Slow:
    def __getitem__(self, key):
        return go(key)

    def __getattr__(self, name):
        return go(name)


class File:
    def __init__(self):
        self.written = []

    def read(self, size=-1):
        return go("[1]" if size < 0 else bytes(size))

    def write(self, text):
        self.written.append(go(text))

    @functools.cached_property
    def size(self):
        return go(3)


def filled(target, fill):
    fill(target)
    return target


class Announcing(abc.ABC):
    def __init_subclass__(cls):
        go()


cases = [
    lambda: json.dumps({"a": [1, {2}], "b": 3}, default=lambda item: go(list(item)), indent=1, sort_keys=True),
    lambda: json.loads('[1, {"a": [{"b": 2}]}, 3]', object_hook=go),
    lambda: json.load(File()),
    lambda: abc.ABCMeta("Child", (Announcing,), {}).__abstractmethods__,
    lambda: filled(array.array("b"), lambda it: it.fromfile(File(), 2)),
    lambda: array.array("i", items(1, 2, 3)),
    lambda: math.fsum(items(0.1, 0.2, 0.3)),
    lambda: math.prod(items(2, 3, 4)),
    lambda: math.dist(items(0, 3), [4, 0]),
    lambda: list(itertools.batched(items(1, 2, 3), 2)),
    lambda: list(itertools.pairwise(items(1, 2, 3))),
    lambda: [(key, list(group)) for key, group in itertools.groupby("aab", go)],
    lambda: list(itertools.chain("a", items(1, 2), "b")),
    lambda: list(itertools.accumulate([1, 2, 3], lambda a, b: go(a + b))),
    lambda: list(itertools.starmap(pow, items((2, 3), (3, 2)))),
    lambda: list(itertools.zip_longest("abc", items(1, 2))),
    lambda: list(itertools.islice(itertools.cycle(items(1, 2)), 1, 5)),
    lambda: list(itertools.product("ab", items(1, 2))),
    lambda: list(itertools.permutations(items(1, 2))),
    lambda: list(itertools.takewhile(go, [1, 2, 0, 3])),
    lambda: list(itertools.compress("abc", items(1, 0, 1))),
    lambda: [list(copy) for copy in itertools.tee(items(1, 2, 3))],
    lambda: operator.itemgetter(1, 2)(Slow()),
    lambda: operator.attrgetter("a", "b")(Slow()),
    lambda: operator.countOf(items(1, 2, 1), 1),
    lambda: (key := functools.cmp_to_key(lambda a, b: go(a - b)))(1) < key(2),
    lambda: functools.lru_cache(go)(4),
    lambda: functools.reduce(lambda a, b: go(a * b), [2, 3, 4]),
    lambda: File().size,
    lambda: re.sub("a(.)", lambda match: go(match[1]), "xabyac"),
    lambda: list(csv.DictReader(items("a,b"))),
    lambda: list(csv.DictReader(items("a,b", '1,"x\n', 'y"', "3,4"))),
    lambda: filled(io.StringIO(), lambda it: csv.writer(it).writerows([[1], items(2, 3)])).getvalue(),
    lambda: bisect.bisect([1, 3, 5, 7], 4, key=go),
    lambda: filled(io.StringIO(), lambda it: it.writelines(items("a", "b"))).getvalue(),
    lambda: filled(File(), lambda it: print(1, 2, file=it)).written,
    lambda: collections.defaultdict(go)["key"],
    lambda: collections.deque(items(1, 2, 3), 2),
    lambda: collections.namedtuple("Point", "x y")._make(items(1, 2)),
    lambda: collections.OrderedDict(items((1, 2), (3, 4)), key=5),
    lambda: collections.Counter(items("a", "b", "a")),
]
armed = True
go()
for result in results:
    print(result)

"""deque, defaultdict, Counter, OrderedDict and namedtuple."""

import collections.abc
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
from pprint import pprint

def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


recent = deque(range(5), maxlen=3)
recent.appendleft(9)
recent.rotate(-4)
recent.extendleft("a")
print(recent, recent * 2, recent + deque([1]), recent[-1], list(reversed(recent)), recent.index(2))
print(attempt(lambda: recent.insert(0, 1)), attempt(deque().popleft), attempt(lambda: recent[1:]))
print(isinstance(recent, collections.abc.MutableSequence), deque("ab") < deque("b"))

tree = defaultdict(lambda: defaultdict(list))
tree["a"]["b"].append(1)
print(tree["a"], tree.get("z"), {1: 2} | defaultdict(int, {3: 4}), attempt(lambda: defaultdict()[1]))

letters, others = Counter("mississippi"), Counter(s=1, p=5, z=-1)
print(letters, letters.most_common(2), letters.total(), letters["q"], "".join(letters.elements()))
print(letters + others, letters - others, letters & others, letters | others, -others, +others)
letters.subtract("sss", m=2)
letters -= others
print(letters, Counter(a=1, b=0) == Counter(a=1), Counter("a") < Counter("ab"), attempt(lambda: letters.missing))


class OrderedCounter(Counter, OrderedDict):
    pass


print(OrderedCounter("abb"))

order = OrderedDict.fromkeys("abcd", 0)
order.move_to_end("a")
order.move_to_end("d", last=False)
print(order, order.keys(), order.popitem(last=False), order == OrderedDict(reversed(order.items())), order == dict(order))

Point = namedtuple("Point", "x, y z", defaults=[0])
point = Point(1, y=2)
print(point, point._replace(z=5), point._asdict(), Point._make(range(3)), Point._field_defaults, Point.__doc__, Point.__mro__)
for call in (Point, lambda: Point(1, 2, 3, 4), lambda: Point(1, x=2), lambda: point._replace(w=1), lambda: Point._make([1])):
    print(attempt(call))
for fields in ("a a", "class", "_a", ["1"]):
    print(attempt(lambda: namedtuple("T", fields)), namedtuple("T", fields, rename=True)._fields)


class Named(Point):
    def __new__(cls, both):
        return super().__new__(cls, both, both)


match Named(4):
    case Point(x, y, z=0):
        print(Named(4), x, y, attempt(lambda: setattr(point, "x", 1)))
print(ChainMap({1: 2}).new_child({3: 4}))


@dataclass
class Route:
    stops: deque
    visits: Counter


pprint(Route(deque(["north station", "south station"]), Counter(north=2, south=3)), width=40)

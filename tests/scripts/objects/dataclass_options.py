from collections import defaultdict, namedtuple
from dataclasses import KW_ONLY, MISSING, InitVar, asdict, astuple, dataclass, field, fields, is_dataclass, replace
from typing import ClassVar, List, Optional


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(f'{type(error).__name__}: {error}')


@dataclass(order=True)
class Item:
    name: str
    price: float = 1.0
    tags: List[str] = field(default_factory=list, compare=False, metadata={'unit': 'x'})
    scale: InitVar[int] = 1
    count: ClassVar[int] = 0
    quoted: 'ClassVar[int]' = 1
    _: KW_ONLY
    note: Optional[str] = field(default=None, repr=False)
    total: float = field(init=False)

    def __post_init__(self, scale):
        self.total = self.price * scale


item = Item('a', 2, scale=3, note='n')
print(item, vars(item), Item.__match_args__, Item.__hash__, [f.name for f in fields(item)], Item.price)
print(item == Item('a', 2, ['other'], 3, note='n'), item != item, item < Item('b'), item == 1, is_dataclass(Item), is_dataclass(1))
print(fields(Item)[2].metadata, fields(Item)[2].type, fields(Item)[0].default is MISSING, Item.__dataclass_params__)
item.tags.append(item)
print(item)
attempt(lambda: Item())
attempt(lambda: Item('a', wrong=1))
attempt(lambda: item < 1)
attempt(lambda: replace(item, total=1))
attempt(lambda: replace(Item('z'), price=4))


@dataclass(frozen=True, slots=True)
class Point:
    x: int
    y: int = 0

    def __format__(self, spec):
        return super().__format__(spec) + '!'


@dataclass(frozen=True)
class Labelled(Point):
    label: str = ''


point = Point(1)
print(f'{point}', Point.__slots__, hash(point) == hash((1, 0)), {point: 1}[Point(1, 0)], Labelled(1, 2, 'l'), point.__replace__(y=5))
attempt(lambda: setattr(point, 'x', 2))
attempt(lambda: delattr(Labelled(1), 'label'))
match point:
    case Point(x, y):
        print(x, y)


@dataclass
class Tree:
    points: dict
    pair: tuple


tree = Tree(defaultdict(list, a=[point]), namedtuple('Pair', 'a b')(point, (point,)))
print(asdict(tree), astuple(tree), asdict(point, dict_factory=list))


def define(options, annotations, *bases, **attributes):
    return dataclass(**options)(type('X', bases, {'__annotations__': annotations, **attributes}))


attempt(lambda: define({}, {'a': int, 'b': int}, a=1))
attempt(lambda: define({}, {'a': list}, a=[]))
attempt(lambda: define({}, {}, a=field()))
attempt(lambda: define({}, {}, Labelled))
attempt(lambda: define({'order': True, 'eq': False}, {}))
attempt(lambda: define({'order': True}, {}, __lt__=None))
attempt(lambda: define({'unsafe_hash': True}, {}, __hash__=id))
attempt(lambda: define({'kw_only': True}, {'self': int, 'b': int}, self=1)(b=2))
attempt(lambda: field(default=1, default_factory=list))
attempt(lambda: asdict(Item))
print(Point.__doc__)

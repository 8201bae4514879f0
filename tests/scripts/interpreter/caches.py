"""Each loop warms a fast path, then changes what it relies on."""

import math
import types

# Globals and builtins.
def size(): return len("abc")
seen = [size() for _ in range(3)]
len = lambda _: "shadowed"
seen.append(size())
del len
seen.append(size())
print(seen)

def read():
    try:
        return error
    except NameError:
        return "unbound"
for i in range(4):
    try:
        raise ValueError(i)
    except ValueError as error:
        inside = repr(read())
    if i == 2:
        other = "takes the vacated place"
    print(inside, read())

def builtin(): return id
for i in range(3):
    try:
        raise KeyError
    except KeyError as id:
        print(type(builtin()).__name__, end=" ")
    print(type(builtin()).__name__)

# Methods and class attributes.
class Base:
    count = 0
    def name(self): return "base"
class Leaf(Base):
    def name(self): return "leaf of " + super().name()
def look(x): return x.name(), x.count
leaf = Leaf()
for step in range(9):
    print(look(leaf))
    match step:
        case 0 | 1 | 2: Base.count += 1
        case 3: Base.name = lambda self: "patched"
        case 4: Base.count = property(lambda self: "property")
        case 5: leaf.name = lambda: "own"
        case 6: del leaf.name, Leaf.name
        case 7: leaf.__class__ = type("Other", (), {"name": lambda self: "other", "count": -1})

# Inline attributes keep their order, and yield to descriptors.
class Point:
    def __init__(self, flip):
        if flip:
            self.y, self.x = 2, 1
        else:
            self.x, self.y = 1, 2
points = [Point(i % 2) for i in range(4)]
print([p.x for p in points], [list(vars(p)) for p in points[:2]])
del points[2].x
points[2].x = 5
print(vars(points[2]))
for i in range(3):
    print(points[3].y, Point(0).y if i < 2 else None)
    if i == 1:
        Point.y = property(lambda self: "hidden")

# A class attribute can turn into a descriptor without its owner changing.
class Inert: pass
class Holder: thing = Inert()
for i in range(3):
    print(type(Holder().thing).__name__, type(Holder.thing).__name__)
    if i == 1:
        Inert.__get__ = lambda self, instance, owner: 7

# Constructors, code and defaults.
def one(a=1): return a
for i in range(4):
    print(one(), type(Inert()).__name__)
    if i == 1:
        one.__code__, one.__defaults__ = (lambda a: -a).__code__, (9,)
        Inert.__new__ = lambda cls: "text"

# Modules and dicts with hinted keys.
module = types.ModuleType("module")
module.f = lambda: 1
for owner, row in [(module, {"a": 1, "k": 2}), (module, {"k": 3}), (types.SimpleNamespace(f=int), {"".join("k"): 4})]:
    print(owner.f(), row["k"])
    module.f = lambda: 2

# Numbers that change type, or overflow, at one site.
for a, b in [(1, 2), (1.5, 2.5), (1, 2.5), (2**61, 2**61), (-(2**62), 1), (1e300, 1e-300), (True, 2), (math.nan, 1.0)]:
    print(a + b, a - b, a * b, a < b, "yes" if not a >= b else "no", a * 2, 0.5 + a)

# Appending in place is invisible.
text = "ab" * 2
alias = text
for i in range(3):
    text += "é"
    keys = {text: i}
print(text, alias, keys, text[-1])

# Delegation, resumed from the middle and from the top.
def inner():
    got = yield 1
    yield got
    yield 3
def outer(child):
    yield from child
    yield "end"
child = inner()
parent = outer(outer(child))
print(next(parent), child.send("direct"), next(parent), list(child), list(parent))

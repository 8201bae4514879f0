"""One call instruction keeps working when its callee, or the callee's defaults or code, change under it."""


def attempt(call):
    try:
        return call()
    except TypeError as error:
        return str(error)


def label(name, size=1, *, unit="kg", tags=()):
    return name, size, unit, tags


def swapped(size, name=2, *, tags=None, unit="g"):
    return size, name, unit, tags


def call_label():
    return [attempt(lambda: label("a", unit="lb")) for _ in range(3)][-1]


print(call_label())
label.__defaults__ = (5, 6)
print(call_label())
label.__defaults__ = None
print(call_label())
label.__defaults__ = (7,)
label.__kwdefaults__["tags"] = "changed"
print(call_label())
del label.__kwdefaults__["tags"]
print(call_label())
label.__kwdefaults__ = {"tags": 0}
label.__code__ = swapped.__code__
print(call_label())


def only(name, /, size=3, **rest):
    return name, size, rest


def counting(name, size=4):
    yield name, size


class Box:
    def __init__(self, name, size=8, *, lid=False):
        self.parts = name, size, lid

    def __repr__(self):
        return f"Box{self.parts}"

    def resized(self, name, size=9):
        return self, name, size

    @classmethod
    def made(cls, name, size=10):
        return cls(name, size=size)


class Crate(Box):
    pass


callees = [swapped, only, counting, Box, Crate, Box("b").resized, Crate.made, lambda size: size]
for callee in callees * 3:
    for result in attempt(lambda: callee("x", size=0)), attempt(lambda: callee("x")):
        print(list(result) if callee is counting else result)


def scaled(factor):
    return lambda value, by=factor, *, plus=-factor: value * by + plus


print([scale(value=10) for scale in map(scaled, range(5))])

for step in range(6):
    if step == 2:
        Box.__init__ = lambda self, size, name="n": setattr(self, "parts", (name, size))
    if step == 4:
        Box.__new__ = lambda cls, size: size
    print(attempt(lambda: Box(size=step)))

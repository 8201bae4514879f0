# Each access runs in a loop, so that it is cached before the object or its class changes.
NAMES = [f"a{index}" for index in range(140)]
exec("class Wide:\n def __init__(self):\n" + "".join(f"  self.{name} = {name[1:]}\n" for name in NAMES))


class Narrow:
    shared = "class"

    def __init__(self):
        self.a0, self.a100, self.a139 = "abc"

    def method(self):
        return "method"


class Mixed(Narrow, Wide):
    def __init__(self):
        Wide.__init__(self)
        self.own = 1


def touch(it):
    for count in range(50):
        it.a100 = count
        seen = it.a0, it.a100, it.a139, getattr(it, "late", None), hasattr(it, "absent")
    return seen


def call(it):
    return {(it.method(), it.shared) for _ in range(50)}


for it in Wide(), Narrow(), Mixed(), Wide():
    print(touch(it), len(vars(it)), touch(it))
    it.late = "late"
    del it.a100
    print(touch(it), list(vars(it))[-2:])
    it.__dict__ = {"a139": 1, "a0": 2, "absent": 3}
    print(touch(it), vars(it))

moved = Narrow()
print(vars(moved) and call(moved))
vars(moved).update(method=lambda: "own", shared="instance")
print(call(moved))
del moved.method
Narrow.shared = Narrow.a100 = property(lambda self: "property", lambda self, value: None)
Narrow.absent = 1
print(call(moved), touch(moved))


class Base:
    kind = "base"

    @classmethod
    def make(cls):
        return cls.__name__

    @staticmethod
    def plain():
        return "plain"


class Child(Base):
    @classmethod
    def through(cls):
        return {(super().make(), super().plain(), super().kind) for _ in range(50)}

    def from_instance(self):
        return {(super().make(), super().plain(), super().kind) for _ in range(50)}


class Grandchild(Child):
    pass


for _ in range(2):
    print(Child.through(), Grandchild.through(), Grandchild().from_instance())
    Base.make, Base.plain, Base.kind = staticmethod(lambda: "static"), classmethod(lambda cls: cls.__name__), 2


def keywords(**given):
    return given


print(keywords(a=1, **{"b": 2}, **{"c": 3}))
try:
    keywords(a=1, **{"b": 2}, **{"a": 3})
except TypeError as error:
    print(error)

# One operation meets many classes, which keep an attribute in different places, and then the classes change.
import random

rng = random.Random(3)
NAMES = "abcde"


def make_class(index):
    order = rng.sample(NAMES, 3) if index % 3 else ["a", "b", "c"]
    base = rng.choice([object, object, list, dict, Exception])
    namespace = {"method": lambda self: index, "a": "shared"}
    if index % 7 == 0 and "a" in order:
        namespace = {"method": namespace["method"], "__slots__": tuple(NAMES)}

    def fill(self):
        for name in order:
            setattr(self, name, (index, name))
        return self

    return type(f"C{index}", (base,), {**namespace, "fill": fill})


def visit(item, turn):
    item.b = turn
    return item.a, item.b, item.method()


classes = [make_class(index) for index in range(40)]
items = [cls().fill() for cls in classes for _ in range(2)]
for turn in range(14):
    seen = [visit(item, turn) for item in (items if turn % 2 else rng.sample(items, 60))]
    print(turn, len(repr(seen)), seen[:3], sum(third for _, _, third in seen if type(third) is int))
    target, item = rng.choice(classes), rng.choice(items)
    if turn % 4 == 0:
        target.method = lambda self: "replaced"
    elif turn % 4 == 1:
        target.a = property(lambda self: "property")
    elif hasattr(item, "__dict__"):
        item.method = lambda: "own"


class Tools:
    @classmethod
    def named(cls):
        return cls.__name__

    @staticmethod
    def fixed():
        return "static"

    def plain(self, first=1, second=2):
        return self, first, second


class More(Tools):
    pass


def through(cls):
    return cls.named(), cls.fixed(), cls.plain(0), dict.fromkeys("a")


class Binder:
    def __call__(self, *args):
        return "called"


for turn in range(30):
    if turn == 10:
        vars(Tools)["fixed"].__init__(lambda: "rewrapped")
    if turn == 15:
        Tools.plain = Binder()
    if turn == 20:
        Binder.__get__ = lambda *args: lambda *args: "bound"
    results = through(More if turn > 24 and turn % 2 else Tools)
    if turn % 5 == 0:
        print(results)


class Defaults:
    def run(self, first, second=2, *, third=3):
        return first, second, third


def call(method):
    return method(1), method(1, third=5), method(second=0, first=9)


for turn in range(6):
    Defaults.run.__defaults__ = (turn,)
    print(call(Defaults().run if turn != 3 else lambda first, second=0, third=0: "plain"))

"""Builtins, paused halfway."""

import contextvars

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


def having(name, result, *bases):
    return type("Hooked", bases, {name: lambda *args, **kwargs: go(result)})


def indexed(self, index):
    return [1, 2, 3][go(index) if index == 1 else index]


Indexed = type("Indexed", (), {"__getitem__": indexed, "__len__": lambda self: 3})


class Keyed:
    def keys(self):
        return "ab"

    def __getitem__(self, key):
        return go(key * 2)


class Fallback:
    def __getattribute__(self, name):
        raise AttributeError(go(name))

    def __getattr__(self, name):
        return name


class Made:
    __class_getitem__ = classmethod(type(list[int]))

    def __new__(cls, *args):
        return go(object.__new__(cls))

    def __init__(self, *args):
        self.args = args


class Stepper:
    def __iter__(self):
        return self

    def __next__(self):
        return go(5)


def class_body():
    class Body:
        value = go(1)

    return Body.value


def annotated():
    def function(x: go(int)): ...

    return function.__annotations__


def slice_assignment():
    numbers = [1, 2, 3]
    numbers[1:2] = items(7, 8)
    return numbers


def closing():
    try:
        yield
    finally:
        go()


def delegating():
    try:
        yield from closing()
    finally:
        results.append("delegator closed")


def close(generator):
    next(generator)
    return generator.close()


def unpacking():
    first, *rest = items(1, 2, 3)
    return first, rest


cases = [
    annotated,
    lambda: bytes(items(1, 2, 3)),
    lambda: type("Owner", (), {"field": having("__set_name__", None)()}).__name__,
    class_body,
    lambda: exec("go()", {"go": go}),
    lambda: dict(items((1, 2), (3, 4)), key=5),
    lambda: dict.fromkeys(items(1, 2, 3), 0),
    lambda: dict(Keyed()),
    lambda: format(having("__format__", "formatted")()),
    lambda: close(delegating()),
    lambda: Made[int](1).__orig_class__.__args__,
    lambda: list(enumerate(items("a", "b"), 5)),
    lambda: list(filter(go, [0, 1, 2])),
    lambda: list(zip("abc", items(1, 2, 3), strict=True)),
    lambda: list(map(pow, [2, 3], items(4, 5))),
    lambda: list(map(str, items(4, 5))),
    lambda: list(iter(lambda: go(1), 1)),
    lambda: next(items(1), 0),
    lambda: max([1, 3, 2], key=go),
    lambda: min(items(2, 1, 3), default=0),
    lambda: any(items(0, 0, 1)),
    lambda: list(reversed(Indexed())),
    lambda: sum(items(1, 2, 3)),
    lambda: sum(items(0.1, 0.2, 0.3)),
    lambda: sum(items([1], [2], [3]), []),
    slice_assignment,
    lambda: getattr(having("__getattr__", 1)(), "name", 2),
    lambda: hasattr(having("__getattr__", 1)(), "name"),
    lambda: having("__eq__", True)() != 1,
    lambda: {1}.union(items(2, 3), [4]),
    lambda: {1, 2, 3}.intersection(items(2, 3, 4)),
    lambda: {1, 2, 3}.issubset(items(1, 2, 3, 4)),
    lambda: {1, 2, 3}.issuperset(items(1, 2)),
    lambda: {1, 2, 3}.symmetric_difference(items(1, 5)),
    lambda: frozenset(items(1, 2)),
    lambda: sorted([3, 1, 2], key=go, reverse=True),
    lambda: sorted(items(3, 1, 2)),
    lambda: type("Text", (str,), {})(having("__str__", "text")()),
    lambda: tuple(items(1, 2, 3)),
    lambda: divmod(*items(7, 2)),
    unpacking,
    lambda: Fallback().name,
    lambda: having("__init__", None)(1) is not None,
    lambda: having("__lt__", True)() < 1,
    lambda: bool(having("__bool__", True)()),
    lambda: bool(having("__len__", 0)()),
    lambda: len(having("__len__", 4)()),
    lambda: 3 in items(1, 2, 3),
    lambda: next(zip(Stepper())),
    lambda: items(1).__next__(),
    lambda: [item for item in having("__iter__", iter("ab"))()],
    lambda: list(Indexed()),
    lambda: having("__add__", 3)() + 1,
    lambda: 1 + having("__radd__", 4)(),
    lambda: "-".join(items("a", "b")),
    lambda: contextvars.copy_context().run(go, 6),
]
armed = True
go()
for result in results:
    print(result)

"""Every opcode, each run after the pause."""

x = pause(20)
from math import *
from os import path as where

gone = 1
del gone
counter: int = 0
type Pair[T: int, U: (int, str), *Ts, **P] = tuple[T, U]


class Box[T = int]:
    __match_args__ = ("item",)
    size: int = 1
    hidden = counter
    del hidden

    def __init__(self, item):
        super().__init__()
        self.item = item

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        return kind is KeyError

    def __matmul__(self, other):
        return "matmul"

    def __imatmul__(self, other):
        return "imatmul"


def operators(a, b):
    """Every operator."""
    yield a + b, a - b, a * b, a / b, a // b, a % b, a**b, a << b, a >> b, a & b, a | b, a ^ b, Box(1) @ 2
    yield -a, +a, ~a, not a, a < b, a <= b, a == b, a != b, a > b, a >= b, a is b, a is not b, a in [b], a not in [b]
    a += b
    a *= b
    yield a, a and b, a or b, 1 < a < 100
    yield from [10**30, 1.5, 2j, b"bytes", ..., None, True, a in {1, 2}]


def displays(a, /, b=2, *rest, c=3, **more) -> list:
    numbers = [a, *rest, b]
    numbers[0] = numbers[1:][0] + len(numbers[::2])
    del numbers[-1]
    first, *others = numbers
    table = {"c": c, **more}
    return [numbers, first, (*others,), {a, *rest}, {n for n in rest}, table, f"{a!r:>3}{b!s}{'é'!a}", t"{a}".values]


def scopes():
    global counter
    shared = counter = 1

    def inner():
        nonlocal shared
        shared += 1
        return shared

    result = inner()
    del shared
    if result:
        maybe = result
    return maybe


def errors():
    seen = []
    with Box(1) as box:
        del box.item
        raise KeyError
    try:
        try:
            raise ValueError("inner") from None
        except TypeError:
            raise
        finally:
            seen.append("finally")
    except ValueError as error:
        seen.append(error)
    try:
        raise ExceptionGroup("group", [OSError(1)])
    except* OSError as group:
        seen.append(group)
    assert seen, "empty"
    return seen


def patterns(subject):
    match subject:
        case [first, *_, last]:
            return first, last
        case {"key": value, **rest}:
            return value, rest
        case Box(item, size=1):
            return item


async def stream():
    yield 1


async def waits():
    async with Managed() as managed:
        return [item async for item in stream()], managed, await Managed().__aenter__()


class Managed:
    async def __aenter__(self):
        return "entered"

    async def __aexit__(self, *error): ...


print(list(operators(x, 3)), displays(1, *[4, 5, 6], **{"d": 7}, e=8), scopes(), errors())
print([patterns(subject) for subject in ([1, 2, 3], {"key": 1, "other": 2}, Box(9))])
print(Pair.__value__, Box.__annotations__, Box.__type_params__[0].__default__, floor(2.5), where.basename("a/b"))
try:
    waits().send(None)
except StopIteration as stop:
    print(stop.value)

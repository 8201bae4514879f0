"""functools and copy."""

import copy
from collections import OrderedDict, defaultdict, deque, namedtuple
from functools import Placeholder, cache, cached_property, cmp_to_key, lru_cache, partial, reduce, wraps

def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return f"{type(error).__name__}: {error}"


@cache
def fibonacci(n):
    """Slow without a cache."""
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@lru_cache(maxsize=2, typed=True)
def echo(*args, **kwargs):
    return args, kwargs


print(fibonacci(40), fibonacci.cache_info(), fibonacci.__name__, fibonacci.__doc__, attempt(lambda: fibonacci([])))
print([echo(n) for n in (1, 1.0, 1, 2, 1.0)], echo(a=1), echo.cache_info(), echo.cache_parameters())

bound = partial(partial(echo.__wrapped__, Placeholder, 2, a=1), 1, b=2)
print(bound(3, a=0), bound.args, partial(max, 1, key=abs), attempt(partial(max, Placeholder, 1)))
print(reduce(lambda a, b: a * 10 + b, (n for n in range(4)), initial=9), attempt(lambda: reduce(max, [])))
print(sorted("abC", key=cmp_to_key(lambda a, b: ord(b) - ord(a))), wraps(fibonacci)(lambda: 0).__qualname__)


class Node:
    def __init__(self, *children):
        self.children = list(children)

    @cached_property
    def size(self):
        print("computing")
        return len(self.children)


node = Node([1], {"k": ([],)})
print(node.size, node.size, vars(node))

shared = [1]
node.children += [node, shared, shared, (1, "a")]
twin = copy.deepcopy(node)
print(twin.children[2] is twin, twin.children[3] is twin.children[4] is not shared, twin.children[5] is node.children[5])
print(copy.copy(node).children is node.children, twin.children[1]["k"][0] is not node.children[1]["k"][0])


class Reaches:
    """Asks the memo for an object that only one other refers to."""

    def __deepcopy__(self, memo):
        return copy.deepcopy(outer[0], memo)


outer = [[1], Reaches()]
first, second = copy.deepcopy(outer)
print(first is second is not outer[0])


class Slotted:
    __slots__ = ("value",)


slotted = Slotted()
slotted.value = shared
Pair = namedtuple("Pair", "left right")
print(copy.deepcopy(slotted).value, copy.replace(Pair(1, 2), left=0), attempt(lambda: copy.replace(1)))
print(copy.deepcopy([{1}, deque([[1]], 2), defaultdict(list, a=[1]), OrderedDict(a=[]), Pair([], 1), bytearray(b"a")]))
print(attempt(lambda: copy.deepcopy(n for n in ())))

# Native code heeds a subclass's methods where CPython does, and passes them by where it does.
import array
import hashlib
import io
import json
from collections import Counter, OrderedDict, deque


def subclass(base, **methods):
    return type("Sub", (base,), {f"__{name}__": method for name, method in methods.items()})


def dumped(value):
    json.dump(value, out := io.StringIO())
    return json.dumps(value), out.getvalue()


def rows(_):
    row = {}
    for row["n"] in range(2):
        yield row


for base in list, tuple:
    print(dumped(subclass(base, iter=rows, len=lambda _: 1)()), dumped(subclass(base, bool=lambda _: False)([1])))
    print(array.array("i", subclass(base, iter=lambda _: iter([7]), getitem=lambda _, at: at)([5, 5])))


class Lazy(dict):
    def items(self):
        return [("late", 1)]

    def __len__(self):
        return 1


print(dumped(Lazy()), dumped(Lazy(a=0)))

doubled = dict(getitem=lambda self, key: 2 * dict.__getitem__(self, key))
for sub in (
    subclass(dict, **doubled),
    subclass(dict, iter=lambda _: iter("a"), **doubled),
    subclass(OrderedDict, **doubled),
):
    print(dict(**sub(a=1, b=2)), {**sub(a=1, b=2)}, sub(a=1))

print(subclass(set, iter=lambda _: iter([7]))([1]), {1: 0}.keys() == subclass(set, len=lambda _: 5)([1]))
print(subclass(deque, iter=lambda _: iter([7]))([1]) == deque([7]))
print(subclass(Counter, eq=lambda *_: True)("a") != Counter("b"), subclass(Counter, bool=lambda _: False)("a"))
print(sum([0.5, subclass(int, float=lambda _: 9.0)(1)]))
print(1, 2, sep=subclass(str, str=lambda _: "|")(","))
print(hashlib.md5(subclass(bytes, buffer=lambda *_: memoryview(b"x"))(b"y")).digest() == hashlib.md5(b"x").digest())

counts = subclass(Counter, missing=lambda *_: 5)()
counts |= Counter(a=1)
items = [1]
items += subclass(list, radd=lambda *_: "reflected")()
print(counts, items)

"""An idle session that holds the builtin types, many of them half used."""

import _weakref as weakref, gc, sys, types


def started(iterable):
    iterator = iter(iterable)
    next(iterator)
    return iterator


class Base:
    __slots__ = ("slot", "__weakref__")


class Child(Base):
    def __init__(self):
        self.slot, self.inline = 1, 2

    shown = property(lambda self: self.inline)
    named = classmethod(lambda cls: cls.__name__)
    plain = staticmethod(abs)

    def __getitem__(self, index):
        return "xyz"[index]

    def __len__(self):
        return 3

    def __del__(self):
        print("finalized")


def frames():
    local = 5
    try:
        1 / 0
    except ZeroDivisionError as error:
        yield error
        yield local, sys.exception()


sys.set_int_max_str_digits(5000)
gc.set_threshold(123)
child, suspended = Child(), frames()
error, identity = next(suspended), id(child)
table = {"a": 1, (1, 2): 2, 3.5: 3, None: 4, "gone": 5}
del table["gone"]
subclasses = [type("Sub", (base,), {})(value) for base, value in
              [(str, "é"), (int, 7), (float, 1.5), (tuple, "ab"), (list, "ab"), (dict, table), (bytes, b"b"), (set, [1])]]
values = [
    2**62, 2**200, -(2**70), 1e300, 0.5, 1j, "ascii", "é\U0001f600\ud800", b"bytes", bytearray(b"array"), (), (1,), [1], table,
    {1, 2}, frozenset([3]), range(1, 9, 2), range(2**70), slice(1, 2, 3), table.keys(), table.values(), table.items(),
    types.MappingProxyType(table), types.SimpleNamespace(a=1), int | None, list[int], ..., NotImplemented, subclasses,
    OSError(2, "missing", "name"), ExceptionGroup("group", [KeyError(1)]), UnicodeDecodeError("utf-8", b"x", 0, 1, "why"),
    len, str.upper, int,
]
iterators = [started(source) for source in [
    "abc", "éèê", b"abc", bytearray(b"abc"), (1, 2, 3), [1, 2, 3], {1, 2, 3}, range(3), range(2**70, 2**70 + 3), table,
    table.values(), table.items(), reversed(table), reversed([1, 2, 3]), reversed(child), child, memoryview(b"abc"),
    enumerate("abc"), zip("abc", "def"), map(str.upper, "abc"), filter(None, "abc"), iter([0, 1, 2].pop, 0),
]]
view, reference, proxy = memoryview(bytearray(b"abcdefgh")).cast("H")[::2], weakref.ref(child), weakref.proxy(child)
bound, native, parent, frame = child.__len__, [1, 2].index, super(Child, child), suspended.gi_frame
closure, bare = (lambda cell: lambda: cell)(8), object()


def report():
    global child, bound, parent
    print(ascii(values), [list(iterator) for iterator in iterators], [table[key] for key in list(table)], sep="\n")
    print(view.tolist(), reference() is child, proxy.shown, child.named(), child.plain(-1), child.slot, id(child) == identity)
    print(bound(), native(2), parent.slot, closure(), frame.f_locals["local"], error.__traceback__.tb_lineno, next(suspended))
    print(sys.get_int_max_str_digits(), gc.get_threshold()[0], Base.__subclasses__(), type(bare))
    iterators.clear()
    child = bound = parent = None
    print(reference())

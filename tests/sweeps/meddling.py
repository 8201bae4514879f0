"""Arguments whose hooks meddle with the call that they are passed to, for `catalog.py`. Any outcome but a crash will do."""


class Scene:
    """The call under way. It meddles from the hook number `start` on, a few times at most."""

    action, call, victims, hooks, start, busy = None, None, [], 0, 0, True


def watched(value):
    Scene.victims.append(value)
    return value


def meddle(result=None):
    if not Scene.busy:
        Scene.hooks += 1
        if Scene.start < Scene.hooks <= Scene.start + 4:
            Scene.busy = True
            Scene.action()
            Scene.busy = False
    return result


def each_victim(*attempts):
    for victim in [*Scene.victims]:
        for name, *args in attempts:
            try:
                getattr(victim, name)(*args)
            except BaseException:
                pass


def clear():
    each_victim(["clear"], ["__delitem__", slice(None)], ["truncate", 0], ["release"], ["close"], ["cache_clear"], ["flush"])
    each_victim(["__setattr__", "__dict__", {}])
    gc.collect()


def grow():
    more = range(100 + Scene.hooks * 40, 140 + Scene.hooks * 40)
    each_victim(["extend", [1] * 300], ["update", dict.fromkeys(more)], ["write", "é" * 300], ["write", bytes(300)], ["seek", 999])


def shrink():
    each_victim(["pop"], ["popitem"], ["reverse"], ["rotate"], ["__next__"], ["seek", 0], ["__init__"], ["__init__", [0]])


def reenter():
    each_victim(["__repr__"])
    try:
        Scene.call()
    except BaseException:
        pass


def change_class():
    for victim in [*Scene.victims]:
        kind = type(victim)
        if kind.__name__ == "Meddling":
            object.__setattr__(victim, "__class__", type("Other", kind.__bases__, {}))
    gc.collect()


def giving(result):
    return lambda *args, **kwargs: meddle(result)


def resurrect(self):
    meddle()
    Scene.last = self


def counted(*items):
    for item in items:
        yield meddle(item)
    meddle()


HOOKS = {
    **dict.fromkeys(["__index__", "__int__", "__hash__", "__len__", "__length_hint__", "__trunc__", "__call__"], giving(1)),
    **dict.fromkeys(["__add__", "__radd__", "__sub__", "__rsub__", "__mul__", "__rmul__", "__missing__", "write"], giving(1)),
    **dict.fromkeys(["__repr__", "__str__", "__format__", "__fspath__", "read", "readline"], giving("b")),
    **dict.fromkeys(["__lt__", "__gt__", "__le__", "__ge__", "__bool__", "__contains__"], giving(True)),
    **dict.fromkeys(["__copy__", "__deepcopy__", "__set_name__", "__setitem__"], giving(None)),
    "__eq__": lambda self, other: meddle(Scene.hooks % 3 == 1),
    "__float__": giving(1.5),
    "__complex__": giving(1j),
    "__bytes__": giving(b"b"),
    "__buffer__": lambda self, flags: meddle(memoryview(b"b")),
    "__iter__": lambda self: counted(1, 2),
    "__getitem__": lambda self, key: meddle([1, 2][key] if type(key) is int else 1),
    "__reduce_ex__": giving((int, ())),
    "__del__": resurrect,
    "keys": lambda self: counted("a", "b"),
}


@functools.cache
def meddling(base, **hooks):
    return type("Meddling", (base,), {**HOOKS, **hooks})


def M(base=object, *args, **hooks):
    return watched(meddling(base, **hooks)(*args))


def like_text():
    """It meets the key `'a'` in a table."""
    return M(str, "a", __hash__=hash_of_a)


def hash_of_a(self):
    return meddle(hash("a"))


def zone():
    return M(datetime.tzinfo, utcoffset=no_offset, dst=no_offset, tzname=HOOKS["__str__"])


def half(self):
    return meddle(0.5)


def no_offset(self, moment):
    return meddle(datetime.timedelta())


class Meta(type):
    __instancecheck__ = __subclasscheck__ = __hash__ = __eq__ = __call__ = giving(1)

    def mro(cls):
        return meddle(super().mro())

    def __getattribute__(cls, name):
        return meddle(super().__getattribute__(name))


def over_victim(wrap):
    """An iterator over the call's first argument, which ends."""
    return itertools.islice(wrap(Scene.victims[0] if Scene.victims else [1]), 9)


ALIASES = [f"over_victim({wrap})" for wrap in ("iter", "reversed", "enumerate", "itertools.cycle", "lambda it: map(repr, [it])")]
ITEMS_3, TABLE = "[M(), M(), M()]", "{like_text(): M(), M(): M(), M(): M()}"
MEDDLING = {
    INT: ["M()", "M(int, 2)"],
    FLOAT: ["M()"],
    TEXT: ["like_text()", "M()"],
    BYTES: ["watched(bytearray(b'abcd'))", "M()"],
    BYTEARRAY: ["M(bytearray, b'abcd')"],
    LIST: [ITEMS_3, "[watched([M(), M()]), watched([M(), M()])]", "M(list, [1, 2])"],
    TUPLE: [f"tuple({ITEMS_3})"],
    TEXTS: ["[like_text(), like_text()]"],
    PAIRS: ["[watched([M(), M()]), watched([like_text(), M()])]"],
    ITERATOR: ["counted(M(), M(), M())", "map(meddle, [3, 1, 2])", "map(meddle, ['a', 'b'])", "map(meddle, [(1, 2), (3, 4)])", *ALIASES],
    FUNCTION: ["lambda *args, **kwargs: meddle(first(*args))", "lambda *args, **kwargs: meddle(M())"],
    CLASS: ["Meta('Plain', (), {})"],
    OBJECT: ["M()"],
    DICT: [TABLE, "{'a': M(), 'b': M()}", "M(dict, {'a': 1})"],
    SET: [f"set({TABLE})"],
    FROZEN: [f"frozenset({TABLE})"],
    KEYS: [f"watched({TABLE}).keys()"],
    ITEMS: [f"watched({TABLE}).items()"],
    COUNTER: [f"collections.Counter({TABLE})"],
    ORDERED: [f"collections.OrderedDict({TABLE})"],
    DEFAULT: [f"defaulting({TABLE}, meddle)"],
    DEQUE: [f"collections.deque({ITEMS_3})"],
    VIEW: ["memoryview(watched(bytearray(b'abcd')))"],
    SLICE: ["slice(M(), M(int, 3), M())", "slice(0, M())"],
    MOMENT: ["datetime.datetime(2020, 1, 2, tzinfo=zone())"],
    STRING_IO: ["M()"],
    "random.Random(1)": ["M(random.Random, 1, random=half)"],
    "csv.writer(io.StringIO())": ["csv.writer(M())"],
    "csv.DictWriter(io.StringIO(), 'ab')": ["csv.DictWriter(M(), watched([M(), 'a']))"],
    "csv.reader(['a'])": ["csv.reader(counted('\"a', 'b\"', 'c'))"],
    "csv.DictReader(['a'])": ["csv.DictReader(counted('a,b', 'c'), watched([M(), M()]))"],
    "functools.partial(first, 1)": ["functools.partial(M(), M(), a=M())"],
    "functools.lru_cache(2)(first)": ["(cached := functools.lru_cache(2)(M()), cached(M()), cached(M()))[0]"],
    "Record(1, [2])": [f"Record(M(), watched({ITEMS_3}))"],
    "ValueError(1)": ["ValueError(M(), M())"],
    "types.SimpleNamespace(a=1)": ["types.SimpleNamespace(a=M(), b=M())"],
    "(item for item in 'ab')": ["counted(1, 2)"],
    "itertools.tee('ab')[0]": ["itertools.tee(counted(1, 2))[0]"],
}


for small in LIST, BYTES, BYTEARRAY, DICT, SET, DEQUE, ARRAY, COUNTER, ORDERED, STRING_IO:
    MEDDLING[small] = [*MEDDLING.get(small, ()), f"(Scene.victims or [{small}])[0]"]


def stage(template, expressions, action, start):
    """Makes the call, and takes a few items if it gives an iterator. Returns how many hooks ran."""
    Scene.action, Scene.start, Scene.hooks, Scene.victims = action, start, 0, []
    try:
        values = [watched(maker(expression)()) for expression in expressions]
        Scene.call = lambda: caller(template, len(values))(*values)
        Scene.busy = False
        result = watched(Scene.call())
        if hasattr(type(result), "__next__"):
            for _ in itertools.islice(result, 6):
                meddle()
    except BaseException:
        pass
    Scene.busy = True
    each_victim(["__repr__"])
    return Scene.hooks


def disturb(template, expressions):
    """Whether any hook ran."""
    hooks = stage(template, expressions, int, 0)
    for start in sorted({0, hooks // 2, hooks - 1}) if hooks else ():
        for action in clear, grow, shrink, reenter, change_class:
            stage(template, expressions, action, start)
    return hooks > 0

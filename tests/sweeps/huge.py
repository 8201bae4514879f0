"""Huge counts, large values and endless iterators, for `catalog.py`. The first of each kind is also paired with the others."""

N = 1 << 20


def counting(count=N // 32):
    return dict.fromkeys(map(str, range(count)), 1)


def shared(wrap=list, leaf=1):
    """Small in memory, and endless as a tree."""
    for _ in range(50):
        leaf = wrap([leaf, leaf])
    return leaf


made = []


def prepare(expressions):
    """Binds `a0`, `a1` and so on. If it runs out of time, the next call goes on from the value that it was making."""
    if not made:
        globals().update({f"a{index}": None for index in range(9)})
    for index in range(len(made), len(expressions)):
        globals()[f"a{index}"] = maker(expressions[index])()
        made.append(index)


def finish(result):
    """Lazy results do their work now."""
    if hasattr(type(result), "__next__"):
        collections.deque(result, 0)


BIG_LIST, BIG_SET = "[3, 1] * (N // 16)", "set(range(N // 32))"
HUGE = {
    INT: ["N", "2**30", "2**62", "-(2**62)", "(1 << 4 * N) - 1"],
    FLOAT: ["1e308"],
    TEXT: ["'b' * N", "'é ,\\n' * (N // 5)", "'1' * N", "'(' * N", "'%c{0}\\\\1*/' * (N // 8)"],
    BYTES: ["b'a' * N", "b'\\xff \\n' * (N // 3)"],
    BYTEARRAY: ["bytearray(b'a') * N"],
    LIST: [BIG_LIST, "shared()", "['b' * N] * 9999", "[1 << 4 * N] * 9999", "range(2**62)"],
    TUPLE: [f"tuple({BIG_LIST})", "shared(tuple)"],
    TEXTS: ["list(counting())", "['b' * N] * 9999", "itertools.repeat('a' * 99)"],
    PAIRS: ["list(counting().items())", "zip(itertools.count(), itertools.count())", "itertools.repeat(('a', 1))"],
    ITERATOR: ["itertools.count()", "itertools.repeat(0)", "itertools.repeat(1)", "itertools.repeat(())"],
    DICT: ["counting()", "{'a': shared(), 'b': shared()}", "dict.fromkeys('abcdefghijklmnopqrstuvwxyz', 'b' * N)"],
    SET: [BIG_SET],
    FROZEN: [f"frozenset({BIG_SET})"],
    KEYS: ["counting().keys()"],
    ITEMS: ["counting().items()"],
    COUNTER: ["collections.Counter(counting())", "collections.Counter(a=2**62)"],
    ORDERED: ["collections.OrderedDict(counting())"],
    DEFAULT: ["defaulting(counting())"],
    DEQUE: [f"collections.deque({BIG_LIST})", "collections.deque([1, 2], 2**62)"],
    ARRAY: ["array.array('b', [1]) * N"],
    VIEW: ["memoryview(bytearray(N))", "memoryview(bytearray(N))[::2]"],
    RANGE: ["range(2**62)", "range(0, 1 << 4 * N, 1 << 2 * N)"],
    SLICE: ["slice(-(2**62), 2**62, 2)"],
    DECIMAL: ["decimal.Decimal('1e999999999')", "decimal.Decimal('1e-999999999')", "decimal.Decimal('1' * 20_000)"],
    CONTEXT: ["decimal.Context(10**7)", "decimal.Context(decimal.MAX_PREC, None, decimal.MIN_EMIN, decimal.MAX_EMAX)"],
    PATTERN: ["re.compile('(b*)*c')", "re.compile('()')", "re.compile('(?=(.*))')"],
    STRING_IO: ["io.StringIO('é\\n' * (N // 4))", "(file := io.StringIO(), file.seek(2**40))[0]"],
    BYTES_IO: ["io.BytesIO(b'a\\n' * (N // 2))", "(file := io.BytesIO(), file.seek(2**40))[0]"],
    PATH: ["pathlib.PurePath('b/' * (N // 8))"],
    "zlib.decompressobj()": ["zlib.decompressobj(-15)"],
    "struct.Struct('2b')": ["struct.Struct(f'{2**40}x')", "struct.Struct(f'{N}b')"],
}

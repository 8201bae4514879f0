"""Every native function, and the kinds of argument that it takes. This runs in the sandbox, before a sweep.

A call is a template such as `{0}.index({1})` and an expression for each hole. Expressions are written with small
values here, and a sweep puts its own in their place.
"""

import asyncio, contextvars, itertools, string.templatelib, sys, weakref, xml.etree.ElementTree

MODULES = [name for name in sys.builtin_module_names if "." not in name]
globals().update({name: __import__(name) for name in MODULES})

# These change the interpreter that the sweep itself runs on.
SKIPPED = {
    "sys.setrecursionlimit", "sys.set_int_max_str_digits", "sys.set_asyncgen_hooks", "gc.disable", "gc.get_objects",
    "gc.get_referrers", "builtins.help", "builtins.globals", "builtins.locals", "builtins.vars", "decimal.setcontext",
    "_intrinsics.import_star", "_asyncio._use_loop", "sys.setswitchinterval", "_thread.interrupt_main",
    "_agent.set_hooks",
    # A thread would run on among later calls. `in_a_thread` stands for these.
    "_thread.start_new", "_thread.start_new_thread", "_thread.start_joinable_thread",
}  # fmt: skip

TEXT, BYTES, LIST, TUPLE, DICT, SET = "'b'", "b'abcd'", "[3, 1, 2]", "(3, 1, 2)", "{'a': 1, 'b': 2}", "{3, 1, 2}"
INT, FLOAT, ITERATOR, FUNCTION, CLASS = "2", "1.5", "iter([3, 1, 2])", "first", "Plain"
TEXTS, PAIRS, BYTEARRAY = "['a', 'b']", "[('a', 1), ('b', 2)]", "bytearray(b'abcd')"
DEQUE, ARRAY, VIEW = "collections.deque([3, 1, 2])", "array.array('b', [3, 1, 2])", "memoryview(bytearray(b'abcd'))"
DECIMAL, CONTEXT, PATTERN = "decimal.Decimal('2')", "decimal.Context()", "re.compile('(b)')"
STRING_IO, BYTES_IO, OBJECT = "io.StringIO('a\\nb')", "io.BytesIO(b'a\\nb')", "Plain()"
COUNTER, ORDERED, DEFAULT = f"collections.Counter({DICT})", f"collections.OrderedDict({DICT})", f"defaulting({DICT})"
KEYS, ITEMS, FROZEN, RANGE = f"{DICT}.keys()", f"{DICT}.items()", f"frozenset({SET})", "range(3)"
SLICE, MOMENT, PATH = "slice(0, 2)", "datetime.datetime(2020, 1, 2)", "pathlib.PurePath('a/b.c')"

ARGUMENTS = [INT, TEXT, BYTES, LIST, ITERATOR, FUNCTION, DICT, TUPLE, FLOAT, TEXTS, PAIRS, CLASS, "None"]
# Tried only where there are few holes.
RARE_ARGUMENTS = [SET, BYTEARRAY, SLICE, OBJECT, DECIMAL, STRING_IO, "'utf-8'", "'big'", "'md5'"]

RECEIVERS = [
    TEXT, BYTES, LIST, TUPLE, DICT, SET, INT, FLOAT, ITERATOR, FUNCTION, CLASS, BYTEARRAY, DEQUE, ARRAY, VIEW, DECIMAL,
    CONTEXT, PATTERN, STRING_IO, BYTES_IO, OBJECT, COUNTER, ORDERED, DEFAULT, KEYS, ITEMS, FROZEN, RANGE, SLICE, MOMENT,
    PATH, "True", "1j", f"{DICT}.values()", f"types.MappingProxyType({DICT})", "types.SimpleNamespace(a=1)",
    "re.match('(b)', 'b')", f"{PATTERN}.scanner('bb')", "re.I", "random.Random(1)", "struct.Struct('2b')",
    "datetime.date(2020, 1, 2)", "datetime.time(1)", "datetime.timedelta(1)", "datetime.UTC", "time.gmtime(0)",
    "zoneinfo.ZoneInfo('Europe/Paris')", "hashlib.sha256()", "hashlib.shake_128()", "hashlib.blake2b()",
    "_hashlib.hmac_new(b'k', b'', 'md5')", "zlib.compressobj()", "zlib.decompressobj()", "zlib._ZlibDecompressor()",
    "csv.writer(io.StringIO())", "csv.reader(['a'])", "csv.DictWriter(io.StringIO(), 'ab')", "csv.DictReader(['a'])",
    "_xml_events.Events(None)", "functools.partial(first, 1)", "functools.lru_cache(2)(first)", "Point(1, 2)",
    "functools.cached_property(first)", "functools.cmp_to_key(first)(1)", "operator.itemgetter(0, 1)", "Record(1, [2])",
    "operator.attrgetter('a.b')", "operator.methodcaller('pop')", "ValueError(1)", "OSError(1, 'a', 'b')",
    "ExceptionGroup('a', [KeyError()])", "UnicodeDecodeError('a', b'b', 0, 1, 'c')", "SyntaxError('a', ('b', 1, 1, 'c'))",
    "UnicodeEncodeError('a', 'b', 0, 1, 'c')", "(item for item in 'ab')", "waiting()", "streaming()", "streaming().asend(None)",
    "property(first)", "classmethod(first)", "staticmethod(first)", "types.CellType(1)", "first.__code__", "first.__get__(1)",
    "types.ModuleType('m')", "list[int]", "(int | str)", "t'a{1}'", "weakref.ref(kept)", "weakref.proxy(kept)",
    "contextvars.Context()", "contextvars.ContextVar('v')", "asyncio.Future(loop=asyncio.new_event_loop())", "sys.stdout",
    "super(Plain, kept)", "abc.ABCMeta('Abstract', (), {})", "iter('ab')", "iter(b'ab')", "iter((1, 2))", "iter(range(3))",
    "iter(range(2**70))", f"iter({DICT})", f"iter({SET})", f"iter({DEQUE})", f"iter({ARRAY})", f"reversed({LIST})",
    f"reversed({DEQUE})", "reversed('ab')", "enumerate('ab')", "zip('ab')", "itertools.count()", "itertools.tee('ab')[0]",
    "xml.etree.ElementTree.XML('<a b=\"c\"><b/>d</a>')", "xml.etree.ElementTree.XML('<a><b/></a>').iter('b')",
    "_compressors.bz2_compressor(9)", "_compressors.bz2_decompressor()", "_compressors.lzma_decompressor(0, -1, ())",
    "_compressors.lzma_compressor(1, 4, ((33, *_compressors.lzma_preset(6)),))", "_compressors.zstd_decompressor(b'', 27)",
    "_compressors.zstd_compressor(b'', 19, 31, None, True, True)",
    "itertools.chain('ab')", "itertools.repeat(1, 2)", "_thread.allocate_lock()", "_thread.RLock()",
    "_thread._local()", "_thread._make_thread_handle(9)", "_queue.SimpleQueue()",
]  # fmt: skip


def database():
    con = sqlite3.connect(":memory:")
    con.executescript("create table b as select zeroblob(4) as b")
    return con


if "_sqlite3" in MODULES:
    import sqlite3

    ROWS = "database().execute('values (1), (2), (3)')"
    RECEIVERS += ["database()", ROWS, "database().blobopen('b', 'b', 1)", f"sqlite3.Row({ROWS}, (1,))"]

# Syntax, and the keywords that no signature shows.
TEMPLATES = [
    "f'{{ {0}:{{ {1} }}}}'", "format({0}, f'0{{ {1} }},')", "format({0}, f'.{{ {1} }}f')", "format({0}, f'.{{ {1} }}e')",
    "'%*s' % ({0}, {1})", "'%.*f' % ({0}, {1})", "'%.*d' % ({0}, {1})", "b'%*r' % ({0}, {1})", "'%(a)s%(b)s' % {0}",
    "'{{0[0]}}{{0[1]}}'.format({0})", "'{{a}}{{b}}'.format_map({0})", "first(*{0})", "first(**{0})", "[*{0}]", "{{*{0}}}",
    "{{**{0}}}", "[item for item in {0}]", "unpacked({0})", "matched({0})", "{0}[{1}:]", "{0}[::{1}]", "{0} in {1}",
    "assigned({0}, slice({1}, None), {2})", "assigned({0}, slice(None, None, {1}), {2})", "{0} < {1}", "{0} == {1}",
    "sorted({0}, key={1})", "max({0}, key={1})", "min({0}, key={1})", "json.dumps({0}, indent={1})",
    "json.dumps({0}, default={1}, sort_keys=True)", "json.dumps({0}, separators=({1}, {1}))",
    "json.loads('[{{}}, {{}}]', object_hook={0})", "random.choices({0}, k={1})", "random.choices({0}, {1}, k=9)",
    "random.sample({0}, 2, counts={1})", "print({0}, {0}, sep={1})", "struct.pack(f'{{ {0} }}s', {1})",
    "struct.pack(f'{{ {0} }}x')", "struct.pack_into('bb', {0}, 0, {1}, {1})", "re.compile(f'(a{{{{{{ {0} }}}}}})*').match({1})",
    "hashlib.pbkdf2_hmac('md5', {0}, b's', {1}, {2})", "hashlib.scrypt(b'p', salt=b's', n={0}, r={1}, p={2}, maxmem=2**31 - 1)",
    "__import__('bz2').compress({0})", "__import__('lzma').compress({0})", "__import__('_zstd').ZstdCompressor().compress({0}, 2)",
    "decimal.Context({0}).divide(1, 3)", "decimal.Context({0}).sqrt({1})", "decimal.Context({0}).exp({1})",
    "decimal.Context({0}).ln({1})", "decimal.Context({0}).power({1}, decimal.Decimal('1.5'))", "type('Made', (), {0})",
    "type('Made', (), {{'__slots__': {0}}})", "collections.namedtuple('Made', {0}, rename=True)",
    "dataclasses.make_dataclass('Made', {0})", "dataclasses.asdict(Record({0}, {0}))", "Record({0}, 1) == Record({1}, 1)",
    "in_a_thread(sorted, {0})", "in_a_thread({0}, {1})",
]  # fmt: skip


def first(*args, **kwargs):
    return args[0] if args else 1


def in_a_thread(function, argument):
    _thread.start_joinable_thread(lambda: function(argument)).join()


class Plain:
    pass


@dataclasses.dataclass(order=True)
class Record:
    a: object
    b: object


Point, kept = collections.namedtuple("Point", "x y"), Plain()


def defaulting(items, factory=int):
    return collections.defaultdict(factory, items)


async def waiting():
    pass


async def streaming():
    yield 1


def unpacked(items):
    head, *rest = items


def matched(subject):
    match subject:
        case [1, 2, *rest] | {"a": 1, "b": 2, **rest}:
            return rest


def assigned(target, key, value):
    target[key] = value


@functools.cache
def maker(expression):
    """A function that gives a fresh value of the expression. Calls may change `first` and `Plain`, so those are copies."""
    fresh = {FUNCTION: "types.FunctionType(first.__code__, {})", CLASS: "type('Plain', (), {})"}
    return eval("lambda: " + fresh.get(expression, expression))


@functools.lru_cache(16)
def caller(template, count):
    names = [f"a{index}" for index in range(count)]
    return eval(f"lambda {', '.join(names)}: {template.format(*names)}")


def is_native(member):
    return isinstance(member, (types.BuiltinFunctionType, types.MethodDescriptorType, types.WrapperDescriptorType,
                               types.ClassMethodDescriptorType, staticmethod, classmethod))  # fmt: skip


if "_sqlite3" in MODULES:
    TEMPLATES += [
        "database().execute('select ?, ?', ({0}, {1})).fetchall()", "database().execute('select :a', {0})",
        "database().execute('select ?, ?, ?', {0})", "database().executemany('insert into b values (? || ?)', {0})",
        "database().execute('select length(printf(?, ?, 1))', ('%*d', {0})).fetchall()",
    ]  # fmt: skip


def owners():
    return [*MODULES, *RECEIVERS, *TEMPLATES]


def targets(owner):
    """The text before the arguments of each function, or a whole template, with the holes that are filled already."""
    if owner in TEMPLATES:
        yield owner, (), None
    elif owner in MODULES:
        module = globals()[owner]
        for name in dir(module):
            member = getattr(module, name, None) if f"{owner}.{name}" not in SKIPPED else None
            is_own = getattr(member, "__module__", None) in (owner, owner.lstrip("_"), "_" + owner, None)
            if is_native(member) or (isinstance(member, type) and is_own and not member.__flags__ & 1 << 9):
                yield f"{owner}.{name}", (), member
    else:
        kind = type(maker(owner)())
        for name in dir(kind):
            home = next((base for base in kind.__mro__ if name in vars(base)), object)
            member = vars(home).get(name)
            if home is object and owner != OBJECT and name not in ("__reduce_ex__", "__format__"):
                continue
            if is_native(member) or type(member).__name__ == "_namedtuple_method" or owner.startswith("Record") and callable(member):
                yield f"type({{0}}).{name}({{0}}" if owner == CLASS else f"{{0}}.{name}", (owner,), member
            elif isinstance(member, (types.GetSetDescriptorType, types.MemberDescriptorType)):
                yield f"{{0}}.{name}", (owner,), None
                yield f"(setattr({{0}}, '{name}', {{1}}), repr({{0}}), {{0}})[2]", (owner,), None


WRONG_COUNT = re.compile(r"takes (no|at|exactly|from|\d)|expected (at |exactly )?\w* ?\d+ arg|missing \d* ?required|cannot create")


def attempt(template, expressions):
    """2 if the call returns, 1 if it objects to a value, 0 if to a type, and -1 if to their number."""
    try:
        return 2 * (caller(template, len(expressions))(*[maker(it)() for it in expressions]) is not NotImplemented)
    except (TypeError, AttributeError) as error:
        return -bool(WRONG_COUNT.search(str(error)))
    except BaseException:
        return 1


def accepted(template, known, count):
    """The ways to fill `count` more holes, those with which the call returns first."""
    kinds = list(dict.fromkeys([*known[:1], *ARGUMENTS, *RARE_ARGUMENTS * (count < 3)]))
    found = []
    for rest in itertools.product(kinds, repeat=count):
        if (score := attempt(template, known + rest)) < 0:
            break
        found += [(score, known + rest)] * (score > 0)
    return [(template, expressions) for _, expressions in sorted(found, key=lambda it: -it[0])]


def candidates(start, known, member):
    if member is None:
        holes = len(set(re.findall(r"\{(\d)\}", start)))
        yield from accepted(start, known, holes - len(known))
        return

    def template(count, *keywords):
        holes = [f"{{{index}}}" for index in range(len(known), count)] + [f"{name}={{{count}}}" for name in keywords]
        return (", ".join([start, *holes]) if "({0}" in start else f"{start}({', '.join(holes)}") + ")"

    shortest, found = None, []
    for count in range(8):
        total = len(known) + count
        if count < 3 or (count == 3 and not found):
            found = accepted(template(total), known, count)
        else:
            found = [call for _, shorter in found[:3] for call in accepted(template(total), shorter, 1)]
        shortest = shortest or next((expressions for _, expressions in found if expressions), None)
        yield from found
        if count == 3 and "*args" in (getattr(member, "__text_signature__", None) or "*args"):
            break
    signature = getattr(member, "__text_signature__", None) or ""
    for keyword in re.findall(r"(\w+)=", signature.partition("*")[2]) if shortest else ():
        yield from accepted(template(len(shortest), keyword), shortest, 1)


def calls(target, variants):
    """Calls of the target with one or two of `variants[small]` in place of small values: each in each hole that takes it."""
    seen = set()
    for template, smalls in candidates(*target):
        places = [(template.count("=") and template, index, small) for index, small in enumerate(smalls)]
        new = [index for index, place in enumerate(places) if place not in seen]
        seen.update(places)
        for index in new:
            for variant in variants.get(smalls[index], ()):
                one = (*smalls[:index], variant, *smalls[index + 1 :])
                yield template, one
                for other, small in enumerate(smalls):
                    is_leading = variant == variants[smalls[index]][0] and (other < index or other not in new)
                    if other != index and small in variants and (is_leading or small == smalls[index] and other < index):
                        partner = variant if small == smalls[index] else variants[small][0]
                        yield template, (*one[:other], partner, *one[other + 1 :])


planned = set()


def is_repeat(target, variants):
    """Whether the same native code has been planned under another name, or for another receiver that is never varied."""
    _, known, member = target
    is_error = isinstance(member, type) and issubclass(member, BaseException)
    key = (member.__init__ if is_error else member, known if known and known[0] in variants else ())
    is_known = member is not None and key in planned
    planned.add(key)
    return is_known


def plan(owner, variants, stride=1):
    """The calls of every `stride`th function of the owner."""
    chosen = [it for it in targets(owner) if zlib.crc32(f"{owner} {it[0]}".encode()) % stride == 0]
    chosen = [it for it in chosen if not is_repeat(it, variants)]
    return [list(calls(target, variants)) for target in chosen]

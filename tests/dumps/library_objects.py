"""The types of the native modules, many of them half used."""

import _hashlib, _json, _xml_events, abc, array, collections, csv, dataclasses, datetime, decimal, functools, hashlib, io
import itertools, json, operator, random, re, struct, sys, time, typing, zlib, zoneinfo


def started(iterable):
    iterator = iter(iterable)
    next(iterator)
    return iterator


@dataclasses.dataclass(order=True)
class Item:
    name: str
    tags: list = dataclasses.field(default_factory=list)


class Abstract(abc.ABC): ...


class Concrete(Abstract): ...


Abstract.register(int)
Point = collections.namedtuple("Point", "x y", defaults=[0])
paris = zoneinfo.ZoneInfo("Europe/Paris")
pattern = re.compile(r"(?P<word>\w)(\d)?", re.IGNORECASE)
template = t"a{1!r:>2}b{2}"
values = [
    Item("a"), Point(1), array.array("d", [1.5]), collections.deque("ab", 3), collections.OrderedDict(a=1),
    collections.Counter("aab"), collections.defaultdict(list, a=[1]), decimal.Decimal("-1.50"), decimal.Decimal(7**90),
    decimal.Decimal("sNaN12"), decimal.Context(prec=5), datetime.date(2020, 1, 2), datetime.time(1, 2, 3, 4, datetime.UTC),
    datetime.datetime(2020, 10, 25, 2, 30, tzinfo=paris, fold=1), datetime.timedelta(1, 2, 3), pattern, pattern.search("-a1"),
    datetime.timezone(datetime.timedelta(hours=1), "one"), template, time.gmtime(0), operator.itemgetter(1),
    operator.attrgetter("a.b"), operator.methodcaller("m", 1, k=2), functools.partial(pow, functools.Placeholder, 2),
    struct.Struct("<hq"), typing.Any, isinstance("", Abstract),
]
groups = itertools.groupby("aaabb")
iterators = [started(source) for source in [
    array.array("b", [1, 2]), collections.deque("abc"), reversed(collections.deque("abc")), collections.OrderedDict(a=1, b=2),
    struct.iter_unpack("b", b"abc"), pattern.finditer("a1 b2"), template, csv.reader(["a;b", "c;d"], delimiter=";"),
    csv.DictReader(["a", "1", "2"]), io.StringIO("a\né\n"), io.BytesIO(b"a\nb\n"), itertools.count(1, 2), itertools.count(0.5),
    itertools.repeat(1, 3), itertools.cycle("ab"), itertools.combinations("abc", 2), itertools.product("ab", repeat=2),
    itertools.combinations_with_replacement("ab", 2), itertools.permutations("abc"), next(groups)[1],
    itertools.dropwhile(bool, [1, 0, 2]), itertools.filterfalse(None, [0, 1, 0]),
]]
text = io.StringIO()
writer, cached, decorator = csv.writer(text), functools.lru_cache(2)(abs), functools.lru_cache(3)
cached(-1), cached(-2), csv.register_dialect("tabs", delimiter="\t"), re.match("a+", "a"), json.loads('{"key": 1}')
digests = [hashlib.new(name, b"a" * 150) for name in ("md5", "sha1", "sha224", "sha256", "sha512", "sha3_256", "blake2b", "blake2s")]
digests.append(_hashlib.hmac_new(b"key", b"a", "sha256"))
data = bytes(range(50)) * 4
packer, unpacker, packed = zlib.compressobj(1, zlib.DEFLATED, 9, 1), zlib.decompressobj(9), zlib.compress(data, 6, 9)
head, unpacked = packer.compress(data[:100]), unpacker.decompress(packed[:30])
events = _xml_events.Events(None)
events.feed("<a b='1'>te", False, False)
context, generator, stream = decimal.localcontext(prec=3), random.Random(5), sys.stdout
random.seed(1), generator.gauss(), decimal.getcontext(), zoneinfo.reset_tzpath(["/zones"])
scanner = _json.make_scanner(type("Options", (), dict(
    strict=True, object_hook=None, object_pairs_hook=None, parse_float=float, parse_int=int, parse_constant=float)))
encoder = _json.make_encoder({}, str, _json.encode_basestring, None, ": ", ", ", True, False, True)
key = functools.cmp_to_key(operator.sub)

pause()

print(*values, sep="\n")
print([list(itertools.islice(iterator, 3)) for iterator in iterators])
writer.writerow([1, "a,b"])
print(repr(text.getvalue()), cached(-1), cached.cache_info(), decorator(abs).cache_info(), csv.get_dialect("tabs").delimiter)
for digest in digests:
    digest.update(b"b")
    print(digest.hexdigest())
print(zlib.decompress(head + packer.compress(data[100:]) + packer.flush()) == data, unpacked + unpacker.decompress(packed[30:]) == data)
events.feed("xt</a>", True, False)
print(list(events))
with context:
    print(decimal.Decimal(1) / 3, file=stream)
print(generator.gauss(), generator.random(), random.random(), sorted([2, 1], key=key), isinstance(1, Abstract))
print(Item("a") < Item("b"), Point(1)._replace(y=2), values[13].utcoffset(), paris is zoneinfo.ZoneInfo("Europe/Paris"))
print(scanner("[1, 2.5]", 0), "".join(encoder({"b": 1, "a": [None]}, 0)))

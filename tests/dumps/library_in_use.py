"""Objects of the embedded Python library, made before the dump and used by natives and new imports after it."""
import abc, array, asyncio, codecs, collections, contextlib, contextvars, copy, csv, dataclasses, decimal, enum
import fractions, functools, io, json, logging, os, pathlib, queue, random, re, sys, threading, typing, warnings
import weakref, zoneinfo
import xml.etree.ElementTree as ET


class Colour(enum.Flag):
    RED = enum.auto()
    BLUE = enum.auto()


class Shape(typing.Protocol):
    def area(self) -> float: ...


T = typing.TypeVar("T", bound=Shape)


@dataclasses.dataclass(order=True)
class Box(typing.Generic[T]):
    size: int
    tags: list[str] = dataclasses.field(default_factory=list)
    colour: typing.Optional[Colour] = None


class Row(typing.TypedDict, total=False):
    name: typing.Required[str]


class Pair(typing.NamedTuple):
    left: int
    right: str = "r"


class Base(abc.ABC):
    @abc.abstractmethod
    def go(self): ...


type Tree[K] = dict[K, Tree[K]]


@functools.singledispatch
def kind(value):
    return "other"


kind.register(int, lambda value: "int")
codecs.register_error("star", lambda error: ("*", error.end))
errors = (decimal.DivisionByZero, io.UnsupportedOperation, json.JSONDecodeError, asyncio.CancelledError, queue.Empty)
path, context, flags = pathlib.Path("/files") / "a.txt", decimal.Context(prec=5), decimal.getcontext().flags
digits, generator = decimal.Decimal("1.5").as_tuple(), random.Random(4)
text = io.TextIOWrapper(io.BufferedRandom(io.BytesIO()), encoding="utf-16")
text.write("first\n")
decoder = codecs.getincrementaldecoder("shift_jis")()
decoder.decode(b"\x83")
parser = ET.XMLPullParser(["end"])
parser.feed('<!DOCTYPE r [<!ENTITY e "v">]><r><a k="1">&e;</a><b>unfini')
log = io.StringIO()
logger = logging.getLogger("golden")
logger.addHandler(logging.StreamHandler(log))
lock, reentrant, local, event, jobs = threading.Lock(), threading.RLock(), threading.local(), threading.Event(), queue.Queue()
lock.acquire(), reentrant.acquire(), jobs.put(1)
local.value = "mine"
main_thread = threading.current_thread()
variable = contextvars.ContextVar("variable")
variable.set(3)
sparse = dict.fromkeys(range(9))
del sparse[2], sparse[5]
keys = iter(sparse)
next(keys)
ordered, cache = collections.OrderedDict(a=1, b=2), weakref.WeakValueDictionary(box=(box := Box(1)))
scanner = re.Scanner([(r"\d+", lambda _, token: int(token)), (r" ", None)])
stack = contextlib.ExitStack()
stack.callback(print, "closed")
signal, zone, version = asyncio.Event(), zoneinfo.ZoneInfo("Europe/Oslo"), sys.version_info
pause()

print(Colour.RED | Colour.BLUE, Colour(2), sorted([Box(2), box]), dataclasses.asdict(box), copy.replace(box, size=3))
print(Box[int], T.__bound__, typing.get_type_hints(Box), Row.__required_keys__, Pair(1), Tree[int], Tree.__value__)
print(isinstance(T, typing.TypeVar), isinstance(Box[int], typing._GenericAlias), int | T, kind(1), kind(""))


def first[U](items: list[U]) -> U: ...


print(type(first.__type_params__[0]) is type(T), "é".encode("ascii", "star"), Base.__abstractmethods__)
for wanted, action in zip(errors, [
    lambda: decimal.Decimal(1) / 0, lambda: io.BytesIO().fileno(), lambda: json.loads("{"),
    lambda: (future := asyncio.get_event_loop().create_future()).cancel() and future.result(),
    lambda: queue.Queue().get_nowait(),
]):
    try:
        action()
    except wanted as error:
        print("caught", type(error).__name__)
print(type(path.parent / "b") is type(path) is type(pathlib.Path.cwd()), isinstance(path, os.PathLike), path.suffix)
print(context.divide(1, 3), type(context.flags) is type(flags), type(decimal.Decimal(2).as_tuple()) is type(digits))
print(generator.gauss(0, 1), generator.sample(range(9), 3), fractions.Fraction(1, 3) + 1)
text.write("second\n"), text.seek(0)
print(text.readlines(), isinstance(text, io.IOBase), ascii(decoder.decode(b"e")))
name = sorted(entry.name for entry in os.scandir("/files") if entry.is_file())[0]
with open(f"/files/{name}") as file:
    print(type(file) is type(text), isinstance(os.stat(file.name), os.stat_result), len(file.read()) > 0)
parser.feed("shed</b></r>")
print([(element.tag, element.attrib, element.text) for _, element in parser.read_events()])
logger.error("%s left", 2)
print(repr(log.getvalue()), lock.locked(), lock.acquire(blocking=False), reentrant.acquire(), local.value, jobs.get())
lock.release(), event.set()
print(event.wait(), threading.current_thread() is main_thread, variable.get(), list(keys), ordered.popitem(last=False))
print(dict(cache), scanner.scan("1 22"), zone is zoneinfo.ZoneInfo("Europe/Oslo"), version is sys.version_info)
asyncio.get_running_loop().call_soon(signal.set)
print(await asyncio.wait_for(signal.wait(), 5))
stack.close()
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(~True, caught[0].category.__name__)

import argparse, email.message, inspect, pickle, pprint, statistics, tempfile, unittest.mock, zipfile

print(inspect.signature(Box), pickle.loads(pickle.dumps([box, Colour.RED, path, array.array("b", [1]), Pair(2)])))
print(pprint.pformat(box), statistics.mean([fractions.Fraction(1, 2), 1]), unittest.mock.Mock(return_value=4)())
with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
    archive.writestr(zipfile.ZipInfo("rows.csv"), "a,b\n1,2\n")
print(list(csv.DictReader(io.TextIOWrapper(zipfile.ZipFile(packed).open("rows.csv")))))

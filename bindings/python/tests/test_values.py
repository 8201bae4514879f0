"""Values at the edges of what can cross."""

import collections
import dataclasses
import datetime as dt
import enum
import errno
import pickle
import re
import zoneinfo

import montane
import pytest
from fixtures import pool, session


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


@pytest.mark.parametrize(
    "value",
    [
        "lone \ud800, then a pair \ud83d\udc0d",
        2**62,
        -(2**62) - 1,
        2**63,
        range(2**70, 0, -3),
        dt.time(1, 2, tzinfo=dt.UTC, fold=1),
        dt.datetime(2030, 10, 27, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("Europe/Berlin")),
        dt.timezone(dt.timedelta(minutes=90)),
        {frozenset({(1, "a")}): {None}},
        [int, dt.date, KeyError, type(None), NotImplemented],
    ],
    ids=ascii,
)
def test_round_trip(session, value):
    inside, back = session.feed_run("ascii(v), v", inputs={"v": value})
    assert inside == ascii(back) == ascii(value)


def test_subclasses_cross_as_plain_values(session):
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    values = [ordered, enum.IntEnum("Level", "LOW").LOW, enum.StrEnum("Mode", "fast").fast, collections.deque([1])]
    assert session.feed_run("repr(v)", inputs={"v": values}) == "[{'b': 2, 'a': 1}, 1, 'fast', [1]]"
    code = (
        "import collections as c\nclass Name(str): pass\n[c.Counter('aa'), c.defaultdict(int), c.deque([1]), Name('n')]"
    )
    assert repr(session.feed_run(code)) == "[{'a': 2}, {}, [1], 'n']"


def test_depth_is_bounded_both_ways(session):
    assert session.feed_run("v", inputs={"v": nested(490)}) == nested(490)
    with pytest.raises(montane.MontyConversionError, match="levels deep"):
        session.feed_run("1", inputs={"v": nested(100_000)})
    with pytest.raises(montane.MontyRuntimeError, match="levels deep"):
        session.feed_run("for _ in range(100): v = [v]\nv")


def test_shared_structure_crosses_in_linear_size(session):
    value = session.feed_run("v = []\nfor _ in range(100): v = [v, v]\nv")
    assert value[0] is value[1]
    assert session.feed_run("w[0] is w[1]", inputs={"w": value}) is True


def test_cycles_come_out(session):
    ring = session.feed_run("d = {}\nd['self'] = [d]\nd")
    assert ring["self"][0] is ring
    assert session.feed_run("t = ([],)\nt[0].append(t)\nt") == ([...],)


def test_conversion_runs_no_sandbox_code(session):
    code = "class Loud(list):\n    def __iter__(self): raise SystemExit\n    def __repr__(self): raise SystemExit\n"
    assert session.feed_run(code + "Loud([1]), iter(()), Loud")[0] == [1]


def test_container_that_changes_while_it_is_copied_is_refused(session):
    class Meddler:
        @property
        def field(self):
            table["extra"] = 0

    table = {"first": montane.ClassInstance(Meddler(), eager_attrs=["field"]), "second": 2}
    with pytest.raises(montane.MontyConversionError, match="changed size"):
        session.feed_run("1", inputs={"v": table})


def test_input_larger_than_the_memory_limit_is_refused(pool):
    with pool.checkout(limits={"max_memory": 4 << 20}) as session:
        with pytest.raises(montane.MontyRuntimeError, match="memory limit exceeded"):
            session.feed_run("1", inputs={"v": bytes(5 << 20)})
        code = "try: big()\nexcept MemoryError: out = 'caught'\nout"
        assert session.feed_run(code, external_lookup={"big": lambda: bytes(5 << 20)}) == "caught"


def test_os_error_keeps_its_fields_both_ways(session):
    def missing():
        raise FileNotFoundError(errno.ENOENT, "No such file", "a.txt")

    code = "try: missing()\nexcept OSError as e: out = e.errno, e.strerror, e.filename\nout"
    assert session.feed_run(code, external_lookup={"missing": missing}) == (2, "No such file", "a.txt")
    with pytest.raises(montane.MontyRuntimeError) as caught:
        session.feed_run("raise OSError(13, 'Denied', 'b.txt')")
    native = caught.value.exception()
    assert (type(native), native.errno, native.filename) == (PermissionError, 13, "b.txt")


def test_host_exception_keeps_its_name_and_message(session):
    class Quota(LookupError):
        def __str__(self):
            return "spent"

    def broken():
        raise Quota(object())

    code = "try: broken()\nexcept LookupError as e: out = type(e).__name__, str(e)\nout"
    assert session.feed_run(code, external_lookup={"broken": broken}) == ("Quota", "spent")


def test_errors_and_proxies_can_be_pickled(session):
    with pytest.raises(montane.MontyRuntimeError) as caught:
        session.feed_run("1 / 0")
    assert pickle.loads(pickle.dumps(caught.value)).display() == caught.value.display()
    pair = session.feed_run("import collections\ncollections.namedtuple('P', 'a b')(1, 2)")
    assert pickle.loads(pickle.dumps(pair)).b == 2


@pytest.mark.parametrize(
    "options, name",
    [
        ({"limits": {"max_memory": 1.5}}, "max_memory"),
        ({"limits": {"max_feed_duration_secs": float("nan")}}, "max_feed_duration_secs"),
        ({"os_policy": {"timezone": {"offset_seconds": 10**6}}}, "offset_seconds"),
        ({"os_policy": {"process_time": "real"}}, "process_time"),
        ({"print_flush_interval": "soon"}, "print_flush_interval"),
        ({"script_name": None}, "script_name"),
        ({"external_modules": []}, "external_modules"),
    ],
    ids=str,
)
def test_wrong_option_names_itself(pool, options, name):
    with pytest.raises((TypeError, ValueError), match=re.escape(name)):
        pool.checkout(**options)


def test_every_public_name_exists():
    assert all(hasattr(montane, name) for name in montane.__all__)


@dataclasses.dataclass
class Row:
    name: str
    tags: list


def test_host_dataclass_works_with_the_dataclasses_module(session):
    inputs = {"row": montane.ClassInstance(Row("a", [1]), eager_attrs="all")}
    code = "from dataclasses import *\nis_dataclass(row), asdict(row), vars(row), repr(row), isinstance(row, type(row))"
    fields = {"name": "a", "tags": [1]}
    assert session.feed_run(code, inputs=inputs) == (True, fields, fields, "Row(name='a', tags=[1])", True)


@pytest.mark.parametrize(
    "code",
    [
        "row.name = 1",
        "del row.name",
        "Row.x = 1",
        "class Mine(Row): pass",
        "type(Row)('A', (), {})",
        "object.__new__(Row)",
    ],
)
def test_stand_ins_cannot_be_changed_or_forged(session, code):
    inputs = {"row": montane.ClassInstance(Row("a", []), eager_attrs="all"), "Row": montane.ClassType(Row)}
    with pytest.raises(montane.MontyRuntimeError) as caught:
        session.feed_run(code, inputs=inputs)
    assert type(caught.value.exception()) in (AttributeError, TypeError)


def test_proxy_whose_original_is_gone_keeps_its_attributes(session):
    proxy = session.feed_run("class Cell:\n    __slots__ = ('n',)\n    def __init__(self): self.n = 4\nCell()")
    assert session.feed_run("p.n, type(p).__name__, p", inputs={"p": proxy}) == (4, "Cell", proxy)


def test_restored_host_object_works_again_under_its_id(pool, session):
    shown = montane.ClassInstance([1], allowed_methods=["copy"])
    session.feed_run("1", inputs={"items": shown})
    with pool.checkout() as restored:
        restored.load_session(session.dump())
        again = montane.ClassInstance([2], allowed_methods=["copy"], id=shown.id)
        assert restored.feed_run("items.copy()", inputs={"_": again}) == [2]


def test_result_that_grows_as_it_crosses_is_a_memory_error(pool):
    code = "text = 'a' * 100_000\n[slice(text) for _ in range(10_000)]"
    refused = pytest.raises(montane.MontyRuntimeError, match="memory limit exceeded")
    with pool.checkout(limits={"max_memory": 4 << 20}) as session, refused:
        session.feed_run(code)


def test_huge_message_is_cut(session):
    with pytest.raises(montane.MontyRuntimeError) as caught:
        session.feed_run("raise ValueError('a' * 5_000_000)")
    assert caught.value.display("msg") == str(caught.value.exception()) == "a" * 2**20 + "…"


def test_a_snapshot_names_a_modules_function_by_its_dotted_path(pool):
    modules = {
        "shop": montane.ExternalModule({"orders": montane.ExternalModule({"find": len})}),
        "bank": lambda: montane.ExternalModule({"pay": len}),
    }
    with pool.checkout(external_modules=modules) as session:
        session.feed_run("from shop.orders import find as search\nimport bank")
        first = session.feed_start("search(), bank.pay()")
        assert first.function_name == "shop.orders.find"
        assert first.resume({"return_value": 1}).function_name == "bank.pay"

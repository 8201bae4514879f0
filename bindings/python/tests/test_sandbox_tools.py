"""A tool's annotations are its contract, on both sides of a `Sandbox`."""

import datetime as dt
import enum
import functools
import ipaddress
import math
import socket
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, Generic, Literal, NotRequired, TypeVar

import pytest
from montane import Sandbox, tool
from pydantic import BaseModel, ConfigDict, Field, computed_field
from typing_extensions import TypedDict


class Status(enum.Enum):
    OPEN = "open"
    PAID = "paid"


class Colour(enum.StrEnum):
    RED = "red"


class Access(enum.IntFlag):
    READ = 1
    WRITE = 2


@dataclass
class Line:
    sku: str
    count: int = 1
    tags: list[str] = field(default_factory=list)


class Order(BaseModel):
    """What a customer bought."""

    id: int
    status: Status = Status.OPEN
    total: Decimal = Field(Decimal(0), description="In euros", alias="totalAmount")
    lines: list[Line] = []
    secret: str = Field("", exclude=True)

    @computed_field
    @property
    def pieces(self) -> int:
        return sum(line.count for line in self.lines)

    def erase(self):
        raise AssertionError


class Page(TypedDict):
    orders: list[Order]
    next: NotRequired[str]


@dataclass
class Node:
    name: str
    children: list["Node"]


@dataclass(frozen=True)
class Cat:
    kind: Literal[Status.OPEN]
    name: str


@dataclass
class Dog:
    kind: Literal[Status.PAID]
    name: str


T = TypeVar("T")


class Box(BaseModel, Generic[T]):
    item: T


ORDER = Order(id=7, status=Status.PAID, totalAmount=Decimal("1.50"), lines=[Line("a", 2)], secret="hidden")


def find(status: Status | None = None, *, top: Annotated[int, Field(ge=1)] = 3) -> Page:
    """Orders, newest first."""
    return {"orders": [ORDER] if status in (None, Status.PAID) else []}


def echoing(annotation, seen):
    def echo(value):
        seen.append(value)
        return value

    echo.__annotations__ = {"value": annotation, "return": annotation}
    return echo


def text(code, *tools):
    with Sandbox(tools) as sandbox:
        return sandbox.run(code).text


def test_results_are_instances_with_fields_equality_and_reprs_and_nothing_else():
    code = """
[order] = find(Status.PAID)["orders"]
assert order.status == Status.PAID and order.status is Status("paid") and isinstance(order, Order)
assert order == find()["orders"][0] and order.lines == [Line("a", 2)] and find(Status.OPEN) == Page(orders=[])
assert not hasattr(order, "erase") and not hasattr(order, "secret")
order.total, order.pieces, order.lines
"""
    assert text(code, find) == "(Decimal('1.50'), 2, [Line(sku='a', count=2, tags=[])])"


@pytest.mark.parametrize(
    "annotation, source, value",
    [
        (Order, "Order(id=1, lines=[Line('b')], pieces=1)", Order(id=1, lines=[Line("b")])),
        (Node, "Node('a', [Node('b', [])])", Node("a", [Node("b", [])])),
        (
            list[Cat | Dog],
            "[Dog(Status.PAID, 'd'), Cat(Status.OPEN, 'c')]",
            [Dog(Status.PAID, "d"), Cat(Status.OPEN, "c")],
        ),
        (dict[Status, tuple[Line, int] | None], "{Status.PAID: (Line('a'), 1)}", {Status.PAID: (Line("a"), 1)}),
        (dict[int, set[Colour]], "{1: {Colour.RED}}", {1: {Colour.RED}}),
        (Line | list[Line] | str, "[Line('a')]", [Line("a")]),
        (Box[Line], "BoxLine(Line('a'))", Box[Line](item=Line("a"))),
        (Access, "Access.READ | Access.WRITE", Access(3)),
        (tuple[float, ...], "(float('inf'), 0.1)", (math.inf, 0.1)),
        (bytes, "b'\\xff\\0'", b"\xff\0"),
        (int, "10 ** 30", 10**30),
        (dt.datetime, "datetime(2030, 1, 2, 3)", dt.datetime(2030, 1, 2, 3)),
        (tuple[dt.time, dt.timedelta], "(time_of_day(3), timedelta(1))", (dt.time(3), dt.timedelta(1))),
        (tuple[uuid.UUID, PurePosixPath], "(UUID(int=1), Path('a'))", (uuid.UUID(int=1), PurePosixPath("a"))),
        (ipaddress.IPv4Address, "'192.0.2.1'", ipaddress.IPv4Address("192.0.2.1")),
    ],
)
def test_a_value_crosses_both_ways_unchanged(annotation, source, value):
    seen = []
    assert text(f"sent = {source}\necho(sent) == sent", echoing(annotation, seen)) == "True"
    assert seen == [value] and type(seen[0]) is type(value)


def test_arguments_are_converted_and_lazy_ones_drained():
    seen = []
    code = "echo({'id': '3', 'status': 'paid', 'total': 2, 'lines': ({'sku': s} for s in 'ab')}).pieces"
    assert text(code, echoing(Order, seen)) == "2"
    assert seen == [Order(id=3, status=Status.PAID, totalAmount=Decimal(2), lines=[Line("a"), Line("b")])]


def test_an_enum_stays_a_member_where_the_annotation_says_any():
    def raw() -> dict[str, Any]:
        return {"status": Status.PAID}

    assert text("raw()['status'] is Status.PAID", raw, find) == "True"


@pytest.mark.parametrize(
    "call, message",
    [
        ("find(top='many')", "TypeError: find() argument 'top': Input should be a valid integer"),
        ("find(top=0)", "ValueError: find() argument 'top': Input should be greater than or equal to 1"),
        ("find('late')", "ValueError: find() argument 'status': Input should be 'open' or 'paid'"),
        ("find(None, 2)", "TypeError: find() takes from 0 to 1 positional arguments but 2 were given"),
        ("find(tops=2)", "TypeError: find() got an unexpected keyword argument 'tops'. Did you mean 'top'?"),
        ("find(top=lambda: 1)", "TypeError: find() argument 'top': cannot pass a 'function' object"),
        ("echo()", "TypeError: echo() missing 1 required positional argument: 'value'"),
        (
            "echo([{'sku': 'a', 'cuont': 2}])",
            "TypeError: echo() argument 'value[0].cuont': Unexpected keyword argument",
        ),
    ],
)
def test_a_wrong_argument_raises_inside_and_is_named(call, message):
    seen = []
    shown = text(call, find, echoing(list[Line], seen))
    assert shown.splitlines()[-1].startswith(message) and shown.count("File ") == 1 and not seen


def test_arguments_that_repeat_their_parts_cannot_stall_validation():
    seen = []
    code = """
import _agent
rows = [[[[0] * 1000] * 1000] * 1000] * 1000
echo._result(echo._space.call("echo", _agent.encode({"value": rows})))
"""
    shown = text(f"echo([])\n{code}", echoing(list[list[list[list[int]]]], seen))
    assert "repeats its parts too often" in shown and seen == [[]]


def test_a_result_is_held_to_its_annotation():
    def as_dict() -> Line:
        return {"sku": "a"}

    def lazily() -> Iterator[Line]:
        yield Line("b")

    def wrong() -> list[int]:
        return ["x"]

    assert text("as_dict().sku, lazily()[0].sku", as_dict, lazily) == "('a', 'b')"
    assert "wrong() ran, but its result does not fit its annotation: result[0]" in text("wrong()", wrong)


def test_extra_and_strict_models():
    class Loose(BaseModel):
        model_config = ConfigDict(extra="allow")
        name: str

    class Strict(BaseModel):
        model_config = ConfigDict(strict=True)
        status: Status

    assert text("echo({'name': 'a', 'more': 2}).more", echoing(Loose, [])) == "2"
    assert text("echo(Strict(Status.PAID))", echoing(Strict, [])) == "Strict(status=<Status.PAID: 'paid'>)"


class ShopError(Exception):
    pass


class NotFound(ShopError):
    """No such order."""

    def __init__(self, order_id):
        super().__init__(f"no order {order_id}")
        self.order_id, self.connection, self._private = order_id, socket.socket, 1


def test_declared_exceptions_are_caught_by_name_and_keep_plain_attributes():
    @tool(raises=[NotFound, ShopError])
    def get(order_id: int) -> None:
        raise NotFound(order_id) if order_id else KeyError("key")

    code = """
try:
    get(4)
except NotFound as error:
    print(error, error.order_id, isinstance(error, ShopError), hasattr(error, "connection"), hasattr(error, "_private"))
get(0)
"""
    with Sandbox([get]) as sandbox:
        outcome = sandbox.run(code)
    assert outcome.text.startswith("no order 4 4 True False False\n") and outcome.text.endswith("KeyError: 'key'")
    assert [(call.arguments, type(call.error)) for call in outcome.calls] == [
        ({"order_id": 4}, NotFound),
        ({"order_id": 0}, KeyError),
    ]


def test_methods_partials_closures_and_other_kinds_of_parameter():
    class Shop:
        def __init__(self, name):
            self.name = name

        @tool(name="who")
        def identify(self) -> str:
            return self.name

    def scoped(user: str, word: str, /, size: int = Field(2, le=5), *, tenant: str, **more: int) -> list[Any]:
        return [user, word, size, tenant, more]

    def closure(default):
        def pick(value: int = default) -> int:
            return value

        return pick

    bound = functools.partial(scoped, "me", tenant="t")
    assert (
        text("who(), scoped('w', extra='1')", Shop("a").identify, bound) == "('a', ['me', 'w', 2, 't', {'extra': 1}])"
    )
    assert text("scoped('w', tenant=1)", bound).endswith("unexpected keyword argument 'tenant'")
    assert [text("who()", Shop(name).identify) for name in "bc"] == ["'b'", "'c'"] and Shop("d").identify() == "d"
    assert ["int = 1" in Sandbox([closure(n)]).instructions() for n in (1, 2)] == [True, False]


def test_a_program_can_look_a_tool_up():
    async def fetch() -> None: ...

    code = "import inspect\nhelp(find)\ninspect.iscoroutinefunction(fetch), inspect.iscoroutinefunction(find)"
    shown = text(code, find, fetch)
    assert "find(status: __main__.Status | None = None, *, top: int = 3)" in shown and "Orders, newest first." in shown
    assert shown.endswith("(True, False)")


def test_the_instructions_show_stubs_files_and_limits_and_do_not_vary():
    files, limits = {"b.csv": b"", 'a\n".txt': b""}, {"max_feed_duration_secs": 5}
    shown = Sandbox([find], files, limits=limits).instructions()
    with Sandbox([find], dict(reversed(files.items())), limits=limits) as sandbox:
        assert sandbox.instructions() == shown
    for part in (
        'It holds "a\\n\\".txt", "b.csv".',
        "5 seconds",
        'class Status(Enum):\n    OPEN = "open"',
        '    total: Decimal = Decimal("0")  # In euros',
        "class Page(TypedDict):\n    orders: list[Order]\n    next: NotRequired[str]",
        'def find(status: Status | None = None, *, top: int = 3) -> Page:\n    """Orders, newest first.\n\n    top: (minimum 1)',
    ):
        assert part in shown


def test_the_checker_knows_the_tools_and_nothing_runs_after_a_mistake():
    with Sandbox([find], type_check=True) as sandbox:
        assert sandbox.run("order = Order(id=1)\n[it.status == Status.PAID for it in find()['orders']]").value == [True]
        outcome = sandbox.run("find()['orders'][0].totl")
        assert (outcome.ok, outcome.calls) == (False, []) and "totl" in outcome.text


@dataclass
class Twin:
    name: str
    children: list[Node]


@pytest.mark.parametrize(
    "annotation, reason",
    [
        (socket.socket, "socket"),
        (int | Callable[[], int], "Callable"),
        ("Missing", "Missing"),
        (Node | Twin, "Node and Twin have the same data"),
        (enum.Enum("Odd", {"A": (1, 2)}), "the values of Odd"),
        (tuple[Status, enum.Enum("Status", "X")], "a class Status, and another"),
    ],
)
def test_a_tool_without_a_faithful_schema_is_refused_by_name(annotation, reason):
    with pytest.raises((TypeError, ValueError), match=f"the tool echo cannot be used: .*{reason}"):
        Sandbox([echoing(annotation, [])])


def test_two_tools_of_one_name_are_refused():
    with pytest.raises(ValueError, match="two tools are named find"):
        Sandbox([find, tool(echoing(int, []), name="find")])

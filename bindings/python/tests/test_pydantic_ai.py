"""Pydantic AI's code mode, unchanged, with a scripted model."""

import asyncio
import datetime
import enum
import sys
from typing import Literal

import montane
import pytest

sys.modules["pydantic_monty"] = montane

from pydantic import BaseModel
from pydantic_ai import Agent, ModelResponse, ModelRetry, TextPart, Tool, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai_harness import CodeMode
from pydantic_ai_harness.dynamic_workflow import DynamicWorkflow
from servers import serve


class Status(enum.Enum):
    OPEN = "open"
    PAID = "paid"


class Line(BaseModel):
    item: str
    count: int = 1


class Order(BaseModel):
    number: int
    status: Status
    placed: datetime.date
    lines: list[Line]
    note: str | None = None


def find_orders(status: Literal["open", "paid"] | None = None, limit: int = 10) -> list[Order]:
    """The orders, oldest first."""
    orders = [
        Order(number=n, status=state, placed=datetime.date(2030, n, 1), lines=[Line(item="pear", count=n)])
        for n, state in enumerate(["paid", "open", "paid"], 1)
    ]
    return [order for order in orders if status in (None, order.status.value)][:limit]


async def quote(lines: list[Line]) -> float:
    """The price of these lines."""
    if any(line.item == "moon" for line in lines):
        raise ModelRetry("the moon is not for sale")
    return sum(line.count for line in lines) / 2


def converse(capability, *programs, tools=(find_orders, quote), tool_name="run_code"):
    """Have the model send each program in turn, and return what it was told after each."""
    replies, unsent = [], list(programs)

    def model(messages, info):
        replies.extend(part.content for part in messages[-1].parts if getattr(part, "tool_name", None) == tool_name)
        return ModelResponse([ToolCallPart(tool_name, {"code": unsent.pop(0)}) if unsent else TextPart("done")])

    agent = Agent(FunctionModel(model), tools=tools, capabilities=[capability])
    assert asyncio.run(agent.run("Go.")).output == "done"
    return replies


def test_programs_call_tools_and_share_their_globals():
    first = """
paid = await find_orders(status="paid")
print(len(paid), "orders")
await quote(lines=[line for order in paid for line in order["lines"]])
"""
    assert converse(CodeMode(), first, "[order['placed'] for order in paid]") == [
        {"output": "2 orders\n", "result": 2.0},
        ["2030-01-01", "2030-03-01"],
    ]


@pytest.mark.parametrize(
    "code, result",
    [
        ("await quote(lines=[{'item': 'fig'}, {'item': 'pear', 'count': 3}])", 2.0),
        ("orders = await find_orders()\nreturn [order.get('note') or '-' for order in orders]", ["-", "-", "-"]),
        ("import asyncio\nasync def main(): return len(await find_orders(limit=2))\nawait main()", 2),
        ("import asyncio\nasync def main(): return len(await find_orders(limit=2))\nasyncio.run(main())", 2),
        (
            "from datetime import date\nmax(date.fromisoformat(o['placed']) for o in await find_orders()).month",
            3,
        ),
        (
            "from collections import Counter\ndict(Counter(o['status'] for o in await find_orders()))",
            {"paid": 2, "open": 1},
        ),
        (
            "import itertools, statistics, textwrap\nstatistics.mean(o['number'] for o in await find_orders())",
            2,
        ),
        (
            "match await find_orders(status='open'):\n  case [{'number': n}]: found = n\n  case _: found = 0\nfound",
            2,
        ),
    ],
)
def test_the_type_checker_lets_ordinary_programs_run(code, result):
    assert converse(CodeMode(), code) == [result]


@pytest.mark.parametrize("code", ["await find_orders(limit='ten')", "await find_order()", "import requests"])
def test_a_type_error_is_reported_before_anything_runs(code):
    calls = []

    def audit() -> None:
        calls.append(True)

    report, retried = converse(CodeMode(), f"await audit()\n{code}", "1 + 1", tools=[find_orders, audit])
    assert report.startswith("Type error in code:") and code in report
    assert (calls, retried) == ([], 2)


@pytest.mark.parametrize(
    "code",
    [
        "import asyncio\nawait asyncio.gather(*(meet(n=n) for n in range(3)))",
        "calls = [meet(n=n) for n in range(3)]\n[await call for call in calls]",
        """
import asyncio
async with asyncio.TaskGroup() as group:
    tasks = [group.create_task(meet(n=n)) for n in range(3)]
[task.result() for task in tasks]
""",
    ],
)
def test_calls_run_at_once(code):
    barrier = asyncio.Barrier(3)

    async def meet(n: int) -> int:
        await asyncio.wait_for(barrier.wait(), 20)
        return n

    assert converse(CodeMode(), code, tools=[meet]) == [[0, 1, 2]]


def test_a_sequential_tool_is_called_without_await_even_from_a_sort_key():
    def rank(name: str) -> int:
        return -len(name)

    code = "sorted(['fig', 'quince', 'pear'], key=lambda name: rank(name=name))"
    assert converse(CodeMode(), code, tools=[Tool(rank, sequential=True)]) == [["quince", "pear", "fig"]]


def test_errors_reach_the_model_and_the_session_goes_on():
    caught, raised, crashed, unparsed, last = converse(
        CodeMode(),
        "kept = ''\ntry: await quote(lines=[{'item': 'moon'}])\nexcept Exception as error: kept = str(error)\nkept",
        "await quote(lines=[{'item': 'moon'}])",
        "print('so far')\ndef share(n): return 1 / n\nshare(0)",
        "share(",
        "share(len(kept))",
    )
    assert "the moon is not for sale" in caught and "the moon is not for sale" in raised
    assert all(part in crashed for part in ("so far", "line 2, in share", "ZeroDivisionError: division by zero"))
    assert unparsed.startswith("Syntax error in code:") and "'(' was never closed" in unparsed
    assert last == 1 / len(caught)


@pytest.mark.parametrize(
    "options, code, advice",
    [
        ({"resource_limits": {"max_duration_seconds": 0.05}}, "while True: pass", "ran longer than its time limit"),
        ({"resource_limits": {"max_duration_seconds": 1}}, "import time\ntime.sleep(5)", "would exceed the 1s"),
        (
            {"resource_limits": {"max_memory": 10_000_000}},
            "rows = []\nwhile True: rows.append('x' * len(rows))",
            "ran out of memory",
        ),
        ({"resource_limits": {"max_suspensions": 5}}, "while True: await find_orders()", "suspension limit 5 exceeded"),
        ({"max_tool_calls": 2}, "while True: await find_orders()", "allows 2 nested tool calls"),
    ],
)
def test_the_harness_recognises_each_limit(options, code, advice):
    _, report, after = converse(CodeMode(**options), "0", code, "1 + 1")
    assert advice in report
    assert after == 2


@pytest.mark.parametrize("mode", ["read-write", "overlay", "read-only"])
def test_mounts(tmp_path, mode):
    (tmp_path / "stock.csv").write_text("item,count\npear,3\nfig,4\n")
    code = """
import csv
from pathlib import Path
with open("/work/stock.csv") as rows:
    Path("/work/total.txt").write_text(str(sum(int(row["count"]) for row in csv.DictReader(rows))))
Path("/work/total.txt").read_text()
"""
    [reply] = converse(CodeMode(mount=montane.MountDir(host_path=tmp_path, virtual_path="/work", mode=mode)), code)
    assert "PermissionError" in reply if mode == "read-only" else reply == "7"
    assert (tmp_path / "total.txt").exists() == (mode == "read-write")


def test_the_clock_files_and_environment_are_there_only_if_granted():
    clock = "import datetime\ndatetime.date.today().isoformat()"
    files = "import os\nos.environ['REGION'], open('/motto.txt').read()"
    assert all("Runtime error" in reply for reply in converse(CodeMode(), clock, files))
    granted = CodeMode(
        os_access=montane.OSAccess([montane.MemoryFile("/motto.txt", "Fresh daily")], {"REGION": "eu"}),
        os_policy={"datetime": datetime.datetime(2030, 5, 6, tzinfo=datetime.UTC)},
    )
    assert converse(granted, clock, files) == ["2030-05-06", ("eu", "Fresh daily")]


def test_sleeps_are_the_harnesses_to_wait():
    code = "import asyncio\nawait asyncio.gather(asyncio.sleep(0.02, 'slow'), asyncio.sleep(0.01, 'quick'))"
    assert converse(CodeMode(), code) == [["slow", "quick"]]


def test_host_modules():
    async def rate(currency):
        return {"USD": 2}[currency]

    money = montane.ExternalModule(
        {
            "rate": rate,
            "text": montane.ExternalModule({"show": "{:.2f}".format}, stubs="def show(n: float) -> str: ..."),
        },
        stubs="async def rate(currency: str) -> float: ...",
    )
    code = "import money\nfrom money.text import show\nshow(await money.rate('USD'))"
    assert converse(CodeMode(external_modules={"money": money}), code) == ["2.00"]


def test_programs_run_on_a_server(serve):
    server = serve()
    programs = "orders = await find_orders()", "await quote(lines=orders[-1]['lines'])"
    assert converse(CodeMode(monty_sandbox=server.url), *programs) == [{}, 1.5]
    assert len(server.logged("session_opened")) == 1


class Store:
    state = None

    async def load(self, ctx):
        return self.state

    async def save(self, ctx, state):
        self.state = state


def test_a_dump_carries_the_session_to_the_next_run():
    store = Store()
    first = "import itertools\nnumbers = (o['number'] for o in itertools.cycle(await find_orders()))\nnext(numbers)"
    assert converse(CodeMode(repl_store=store), first) == [1]
    assert converse(CodeMode(repl_store=store), "await quote(lines=[{'item': 'fig', 'count': next(numbers)}])") == [1.0]


def test_a_damaged_dump_gives_a_fresh_session():
    store = Store()
    converse(CodeMode(repl_store=store), "kept = 1")
    store.state = store.state[:-5]
    assert converse(CodeMode(repl_store=store), "'kept' in globals()") == [False]


def test_a_cancelled_run_stops_its_program():
    async def main():
        started = asyncio.Event()

        async def begin() -> None:
            started.set()

        call = ModelResponse([ToolCallPart("run_code", {"code": "await begin()\nwhile True: pass"})])
        code_mode = CodeMode(resource_limits={"max_duration_seconds": 600})
        run = asyncio.create_task(
            Agent(FunctionModel(lambda *_: call), tools=[begin], capabilities=[code_mode]).run("")
        )
        await started.wait()
        await asyncio.sleep(0.05)
        run.cancel()
        await asyncio.wait([run], timeout=30)
        assert run.cancelled()

    asyncio.run(main())


def test_a_dynamic_workflow_fans_out_to_agents():
    def shout(messages, info):
        return ModelResponse([TextPart(messages[-1].parts[-1].content.upper())])

    workflow = DynamicWorkflow(agents=[Agent(FunctionModel(shout), name="shouter", description="Shouts.")])
    code = "import asyncio\nawait asyncio.gather(shouter(task='a'), shouter(task='b'))"
    assert converse(workflow, code, tools=[], tool_name="run_workflow") == [["A", "B"]]

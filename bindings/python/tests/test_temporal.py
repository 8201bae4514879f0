"""Durable runs, against Temporal's development server."""

import asyncio
import datetime as dt
import json
import lzma
import os
import random
import signal
import subprocess
import sys
import uuid
from contextlib import ExitStack, asynccontextmanager, suppress
from decimal import Decimal
from pathlib import Path

import montane
import pytest
from fixtures import on_a_loop
from montane.temporal import MontanePlugin, Program, ProgramWorkflow, Tool, _workflow
from temporal_parent import Parent
from temporal_server import EVENTS_BEFORE_A_NEW_RUN, temporal_address
from temporalio import activity
from temporalio.api.common.v1 import Payload
from temporalio.api.enums.v1 import EventType
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowFailureError, WorkflowHistory
from temporalio.common import RawValue, RetryPolicy
from temporalio.converter import DataConverter, ExternalStorage, PayloadCodec, StorageDriver, StorageDriverClaim
from temporalio.exceptions import ApplicationError, CancelledError
from temporalio.service import RPCError
from temporalio.worker import Replayer, Worker

ONCE = RetryPolicy(maximum_attempts=1)
SOON = dt.timedelta(milliseconds=10)


class Host:
    def __init__(self, client, pool=None):
        self.client, self.pool, self.queue = client, pool, str(uuid.uuid4())

    async def start(self, code, **inputs):
        program = Program(code, inputs)
        return await self.client.start_workflow(
            ProgramWorkflow.run, program, id=str(uuid.uuid4()), task_queue=self.queue
        )

    async def value(self, code, **inputs):
        return (await (await self.start(code, **inputs)).result()).value

    async def failure(self, code, **inputs):
        with pytest.raises(WorkflowFailureError) as raised:
            await self.value(code, **inputs)
        return raised.value.cause

    async def histories(self, handle):
        """Of each run, in order."""
        found, run_id = [], handle.first_execution_run_id
        while run_id:
            found.append(await self.client.get_workflow_handle(handle.id, run_id=run_id).fetch_history())
            run_id = found[-1].events[-1].workflow_execution_continued_as_new_event_attributes.new_execution_run_id
        return found


@asynccontextmanager
async def serving(address, tools=None, converter=DataConverter.default, workflows=(), **options):
    client = await Client.connect(address, data_converter=converter)
    async with montane.AsyncMonty(max_processes=1) as pool:
        host, plugin = Host(client, pool), MontanePlugin(pool, tools, **options)
        host.replay = Replayer(workflows=[], plugins=[plugin], data_converter=converter).replay_workflow
        async with Worker(client, task_queue=host.queue, plugins=[plugin], workflows=workflows):
            yield host


async def until(condition):
    while not await condition():
        await asyncio.sleep(0.05)


async def count_events(handle, kind):
    return sum(event.event_type == kind for event in (await handle.fetch_history()).events)


async def printed(handle, text):
    async def has_printed():
        return text in await handle.query(ProgramWorkflow.output)

    await until(has_printed)


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


async def echo(*args, **kwargs):
    return args, kwargs


@on_a_loop
async def test_a_killed_worker_is_replaced_and_no_completed_call_runs_again(temporal_address, tmp_path):
    code = """
import asyncio, random
token = random.random()
print(token)
paid = sorted([3, 1], key=charge)
shipped = await asyncio.gather(ship(1), ship(2), ship(3))
token, paid, shipped, charge(4)
"""
    host, journal = Host(await Client.connect(temporal_address)), tmp_path / "journal"
    command = [sys.executable, Path(__file__).with_name("temporal_worker.py"), temporal_address, host.queue, journal]
    with ExitStack() as stack:

        def start_worker():
            worker = stack.enter_context(subprocess.Popen(command))
            stack.callback(worker.kill)
            return worker

        async def only_one_call_is_left():
            pending = (await handle.describe()).raw_description.pending_activities
            started = journal.read_text().count("ship") if journal.exists() else 0
            return started == 3 and [it.activity_type.name for it in pending] == ["montane.tool.ship"]

        first, handle = start_worker(), await host.start(code)
        await until(only_one_call_is_left)
        first.kill()
        second = start_worker()
        outcome = await handle.result()
    assert outcome.value == (float(outcome.output), [1, 3], [-1, -2, -3], 40)
    before = [f"{first.pid} {call}" for call in ("charge-3", "charge-1", "ship-1", "ship-2", "ship-3")]
    after = [f"{second.pid} {call}" for call in ("ship-2", "charge-4")]
    assert sorted(journal.read_text().splitlines()) == sorted(before + after)


@on_a_loop
async def test_values_cross_as_they_do_in_a_feed(temporal_address):
    shared = [1]
    values = [
        {"b": 1, "a": [1.0, None, True, "é\0"]},
        {2: (1,), (): {3}},
        [shared, shared],
        [2**70, float("inf"), b"\xff", Decimal("1.10"), dt.date(2030, 1, 2)],
        "\ud83d\ude00",
        "zlib:",
    ]
    async with serving(temporal_address, {"echo": echo}) as host:
        code = "import asyncio\nawait asyncio.gather(*(echo(value, key=value) for value in values))"
        results = await host.value(code, values=values)
        assert repr(results) == repr([((value,), {"key": value}) for value in values])
        assert results[2][0][0][0] is results[2][0][0][1]
        # Written out, this would have 2**60 items.
        doubled = await host.value("x = []\nfor _ in range(60): x = [x, x]\n(await echo(x))[0][0]")
        assert doubled[0] is doubled[1]


@on_a_loop
async def test_a_client_without_montane_can_run_a_program(temporal_address):
    async with serving(temporal_address) as host:

        def run(inputs):
            program = {"code": "print('hi')\n{'sum': a + 1}", "inputs": inputs}
            return host.client.execute_workflow("montane.program", program, id=str(uuid.uuid4()), task_queue=host.queue)

        assert await run({"a": 2}) == {"encoded_value": '{"sum":3}', "output": "hi\n"}


@on_a_loop
async def test_a_malformed_argument_fails_the_run(temporal_address):
    inputs = ["not json", "[1]", "zlib:AAAA", "[" * 100_000, [1], 7]
    programs = [{}, {"code": 1}, "1 + 1", None, b"1", {"code": "1", "progress": {}}]
    programs += [RawValue(Payload(metadata={"encoding": name}, data=b"{")) for name in (b"json/plain", b"other")]
    arguments = [[], [{"code": "1"}, 2], *([it] for it in programs), *([{"code": "1", "inputs": it}] for it in inputs)]
    async with serving(temporal_address) as host:
        for args in arguments:
            with pytest.raises(WorkflowFailureError) as raised:
                await host.client.execute_workflow(
                    "montane.program", args=args, id=str(uuid.uuid4()), task_queue=host.queue
                )
            assert raised.value.cause.message.startswith("the program is malformed")


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("histories").iterdir()), ids=lambda path: path.name)
@on_a_loop
async def test_histories_of_earlier_releases_replay(path):
    history = WorkflowHistory.from_json("recorded", lzma.decompress(path.read_bytes()).decode())
    async with montane.AsyncMonty() as pool:
        await Replayer(workflows=[], plugins=[MontanePlugin(pool)]).replay_workflow(history)


@on_a_loop
async def test_a_call_whose_worker_stops_in_order_times_out(temporal_address):
    started = asyncio.Event()

    async def stuck():
        started.set()
        await asyncio.Event().wait()

    code = "try:\n    await stuck()\nexcept TimeoutError:\n    return 'late'"
    host = Host(await Client.connect(temporal_address))
    async with montane.AsyncMonty() as pool:

        def worker():
            plugin = MontanePlugin(pool, {"stuck": Tool(stuck, retry_policy=ONCE)})
            return Worker(host.client, task_queue=host.queue, plugins=[plugin], max_cached_workflows=0)

        async with worker():
            handle = await host.start(code)
            await started.wait()
        async with worker():
            assert (await handle.result()).value == "late"


@on_a_loop
async def test_a_workflow_runs_a_program_as_its_child(temporal_address):
    async with serving(temporal_address, {"echo": echo}, workflows=[Parent]) as host:
        code = "(await echo(price * 2))[0][0]"
        assert await host.client.execute_workflow(Parent.run, code, id=host.queue, task_queue=host.queue) == "2.50"


@on_a_loop
async def test_gathered_calls_run_at_the_same_time(temporal_address):
    everyone = asyncio.Barrier(8)

    async def meet(n):
        await everyone.wait()
        return n

    async with serving(temporal_address, {"meet": meet}) as host:
        assert await host.value("import asyncio\nawait asyncio.gather(*map(meet, range(8)))") == list(range(8))


@on_a_loop
async def test_each_tool_has_its_own_retry_policy(temporal_address):
    def flaky(needs):
        if (attempt := activity.info().attempt) < needs:
            raise ConnectionError(f"attempt {attempt}")
        return attempt

    async def stuck():
        await asyncio.Event().wait()

    tools = {
        "patient": Tool(flaky, retry_policy=RetryPolicy(initial_interval=SOON, maximum_attempts=3)),
        "hasty": Tool(flaky, retry_policy=ONCE),
        "picky": Tool(flaky, retry_policy=RetryPolicy(non_retryable_error_types=["ConnectionError"])),
        "stuck": Tool(stuck, retry_policy=ONCE, start_to_close_timeout=dt.timedelta(seconds=0.3)),
    }
    code = """
results = [patient(2)]
for tool in (hasty, picky, lambda _: stuck()):
    try:
        await tool(2)
    except OSError as error:
        results.append(repr(error))
results
"""
    async with serving(temporal_address, tools) as host:
        refused = "ConnectionError('attempt 1')"
        assert await host.value(code) == [2, refused, refused, "TimeoutError('the tool did not answer in time')"]


@on_a_loop
async def test_exceptions_of_tools_arrive_as_they_do_in_a_feed(temporal_address):
    class QuotaError(ValueError):
        pass

    errors = [
        KeyError("EUR"),
        QuotaError("no credit", 3),
        FileNotFoundError(2, "No such file or directory", "a.txt"),
        json.JSONDecodeError("Expecting value", "x", 0),
        StopIteration(),
        RuntimeError(object),
    ]

    def fail(index):
        raise errors[index]

    code = """
seen = []
for index in range(count):
    try:
        fail(index)
    except Exception as error:
        seen.append(([cls.__name__ for cls in type(error).__mro__], str(error)))
seen
"""
    async with serving(temporal_address, {"fail": Tool(fail, retry_policy=ONCE)}) as host:
        async with host.pool.checkout() as session:
            expected = await session.feed_run(code, inputs={"count": len(errors)}, external_lookup={"fail": fail})
        assert await host.value(code, count=len(errors)) == expected
        errors[0] = ApplicationError("declined", type="PermissionError")
        assert (await host.failure("fail(0)")).type == "PermissionError"


@on_a_loop
async def test_a_call_that_cannot_be_made_raises_inside(temporal_address):
    calls = []

    def tool(value):
        calls.append(value)
        return {"opaque": object(), "large": noise(1 << 20)}.get(value)

    code = """
import random
class Key:
    def __hash__(self): return tool('hook')
cycle = []
cycle.append(cycle)
seen = []
for attempt in (
    lambda: tool(), lambda: tool(cycle), lambda: tool(random.randbytes(1 << 19)), lambda: {Key()}, lambda: missing(),
    lambda: open('/etc/passwd'), lambda: wait_for_signal(1), lambda: tool('opaque'), lambda: tool('large'),
):
    try:
        attempt()
    except Exception as error:
        seen.append(f'{type(error).__name__}: {error}')
seen
"""
    expected = [
        ("TypeError", "tool() missing a required argument: 'value'"),
        ("ValueError", "contains itself"),
        ("PayloadTooLarge", "the arguments of tool()"),
        ("RuntimeError", "__hash__"),
        ("NameError", "missing"),
        ("PermissionError", "/etc/passwd"),
        ("TypeError", "takes a name"),
        ("TypeError", "builtins.object"),
        ("PayloadTooLarge", "ExternalStorage"),
    ]
    async with serving(temporal_address, {"tool": tool}) as host:
        for text, (name, part) in zip(await host.value(code), expected, strict=True):
            assert text.startswith(f"{name}: ") and part in text
    assert calls == ["opaque", "large"]


@on_a_loop
async def test_a_failure_has_its_type_traceback_and_output(temporal_address):
    async with serving(temporal_address, {"echo": echo}) as host:
        error = await host.failure("print('x' * 10**6 + 'one')\nawait echo()\nprint('two')\n{}['key']")
        assert (error.type, error.message, error.non_retryable) == ("KeyError", "'key'", True)
        assert "line 4" in error.details[0]["traceback"]
        assert error.details[0]["output"] == ("x" * 10**6 + "one\ntwo\n")[-32768:]
        assert (await host.failure("def (")).type == "SyntaxError"
        assert len((await host.failure("raise ValueError('\\ud800' * 10**6)")).message) < 1 << 16


@on_a_loop
async def test_limits_count_over_the_whole_run(temporal_address):
    limits = {"max_suspensions": 5, "max_total_sleep_secs": 60, "max_feed_steps": 250_000}
    async with serving(temporal_address, {"echo": echo}, limits=limits) as host:
        errors = await asyncio.gather(
            host.failure("while True: await echo()"),
            host.failure(
                "import asyncio\nfirst = asyncio.create_task(asyncio.sleep(40))\nawait echo()\nawait asyncio.sleep(40)"
            ),
            host.failure("for _ in range(3):\n    await echo()\n    for _ in range(100_000): pass"),
        )
    assert [error.type for error in errors] == ["RuntimeError", "TimeoutError", "TimeoutError"]
    assert errors[0].message == "suspension limit 5 exceeded"
    assert "sleep limit" in errors[1].message


@on_a_loop
async def test_the_default_budget_of_calls_is_for_the_whole_run(temporal_address):
    code = "for _ in range(2):\n    for _ in range(600):\n        try: missing()\n        except NameError: pass\n    await echo()"
    async with serving(temporal_address, {"echo": echo}) as host:
        assert (await host.failure(code)).message == "suspension limit 1000 exceeded"
    async with serving(temporal_address, {"echo": echo}, limits={"max_suspensions": 2000}) as host:
        assert await host.value(code) is None


@on_a_loop
async def test_sleeps_are_timers(temporal_address):
    code = """
import asyncio, time
start, order = (time.time(), time.monotonic()), []
async def nap(seconds):
    await asyncio.sleep(seconds)
    order.append(seconds)
await asyncio.gather(nap(0.3), nap(0.1), nap(0.2))
time.sleep(0.2)
order, time.time() - start[0] >= 0.5, time.monotonic() - start[1] >= 0.5
"""
    async with serving(temporal_address) as host:
        assert await host.value(code) == ([0.1, 0.2, 0.3], True, True)


@on_a_loop
async def test_a_program_that_waits_for_days_holds_no_worker(temporal_address):
    code = """
import asyncio
week = asyncio.create_task(asyncio.sleep(7 * 86400))
never = asyncio.create_task(asyncio.sleep(float('inf')))
print('waiting')
woken = await asyncio.wait_for(wait_for_signal('wake'), 8 * 86400)
woken, await wait_for_signal('early'), await wait_for_signal('early'), week.done()
"""
    async with serving(temporal_address) as host:
        handle = await host.start(code)
        await printed(handle, "waiting")
        await until(lambda: count_events(handle, EventType.EVENT_TYPE_TIMER_STARTED))
        timer = (await handle.fetch_history()).events[-1].timer_started_event_attributes
        assert timer.start_to_fire_timeout.ToTimedelta() > dt.timedelta(days=6.9)
        # The pool has one worker.
        assert await host.value("1 + 1") == 2
        await handle.signal("early", {"by": "mail"})
        await handle.signal("early", args=[1, 2])
        await handle.signal("wake")
        assert (await handle.result()).value == (None, {"by": "mail"}, [1, 2], False)
        await host.replay(await handle.fetch_history())


@on_a_loop
async def test_a_wait_that_has_timed_out_takes_no_signal(temporal_address):
    code = """
import asyncio
seen = []
for wait in (lambda: wait_for_signal('go', timeout=0.1), lambda: asyncio.wait_for(wait_for_signal('go'), 0.1)):
    try:
        await wait()
    except TimeoutError:
        seen.append('late')
remind()
try:
    await wait_for_signal('bad')
except ValueError:
    seen.append('bad')
seen, await wait_for_signal('go')
"""
    reminded, signalled = asyncio.Event(), asyncio.Event()
    loop = asyncio.get_running_loop()

    def remind():
        loop.call_soon_threadsafe(reminded.set)
        asyncio.run_coroutine_threadsafe(signalled.wait(), loop).result()

    async with serving(temporal_address, {"remind": remind}) as host:
        handle = await host.start(code)
        await reminded.wait()
        await handle.signal("go", 7)
        await handle.signal("bad", RawValue(Payload(metadata={"encoding": b"json/plain"}, data=b"{")))
        signalled.set()
        assert (await handle.result()).value == (["late", "late", "bad"], 7)


@on_a_loop
async def test_cancelling_reaches_the_tool(temporal_address):
    started, stopped = asyncio.Queue(), asyncio.Queue()

    async def slow(name):
        started.put_nowait(name)
        try:
            await asyncio.Event().wait()
        finally:
            stopped.put_nowait(name)

    code = """
call = slow('by the program')
await wait_for_signal('cancel')
call.cancel()
await slow('by the client')
"""
    async with serving(temporal_address, {"slow": slow}, heartbeat_timeout=dt.timedelta(seconds=2)) as host:
        handle = await host.start(code)
        await started.get()
        await handle.signal("cancel")
        assert await stopped.get() == "by the program"
        await handle.cancel()
        with pytest.raises(WorkflowFailureError) as raised:
            await handle.result()
        assert isinstance(raised.value.cause, CancelledError)
        assert await stopped.get() == "by the client"


@on_a_loop
async def test_a_turn_whose_sandbox_dies_is_run_again(temporal_address):
    calls = []
    code = "import time\nonce()\nend = time.time() + 1\nwhile time.time() < end: pass\n'done'"
    async with serving(temporal_address, {"once": lambda: calls.append(1)}) as host:
        async with host.pool.checkout() as session:
            pid = session.worker_pid
        handle = await host.start(code)

        async def is_computing():
            pending = (await handle.describe()).raw_description.pending_activities
            return any(it.activity_type.name == "montane.resume" and it.HasField("last_started_time") for it in pending)

        await until(is_computing)
        await asyncio.sleep(0.2)
        os.kill(pid, signal.SIGKILL)
        assert (await handle.result()).value == "done"
    assert calls == [1]


@on_a_loop
async def test_a_long_history_continues_as_new(temporal_address):
    calls = []
    code = """
import asyncio
nap, last = asyncio.create_task(asyncio.sleep(86400)), wait_for_signal('last')
print('start')
await wait_for_signal('begin')
total = sum(count(n) for n in range(26))
print('end')
total, await wait_for_signal('kept'), await last, nap.done()
"""
    async with serving(temporal_address, {"count": lambda n: calls.append(n) or n}) as host:
        handle = await host.start(code)
        await handle.signal("kept", "from the first run")
        await handle.signal("begin")
        await printed(handle, "end")
        await handle.signal("last", 1)
        outcome = await handle.result()
        assert (outcome.value, outcome.output) == ((325, "from the first run", 1, False), "start\nend\n")
        histories = await host.histories(handle)
        assert len(histories) > 1 and all(len(it.events) < EVENTS_BEFORE_A_NEW_RUN + 30 for it in histories)
        for history in histories:
            await host.replay(history)
    assert calls == list(range(26))


@on_a_loop
async def test_a_run_that_always_has_calls_under_way_still_continues_as_new(temporal_address, monkeypatch):
    monkeypatch.setattr(_workflow, "_OVERDUE_EVENTS", 400)
    calls = []

    async def square(n):
        calls.append(n)
        return n * n

    async with serving(temporal_address, {"square": square}) as host:
        handle = await host.start("import asyncio\nawait asyncio.gather(*map(square, range(220)))")
        assert (await handle.result()).value == [n * n for n in range(220)]
        histories = await host.histories(handle)
        assert len(histories) > 1
        await host.replay(histories[0])
    assert sorted(calls) == list(range(220))


@on_a_loop
async def test_calls_and_results_that_do_not_fit_one_payload_take_several(temporal_address):
    async def fetch(padding, seed):
        return noise(300_000, seed)

    code = """
import asyncio, random
padding = random.randbytes(200_000)
async def first_byte(seed):
    return (await fetch(padding if seed < 2 else b'', seed))[0]
await asyncio.gather(*map(first_byte, range(10)))
"""
    async with serving(temporal_address, {"fetch": fetch}) as host:
        limits = await host.client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace="default"))
        assert limits.namespace_info.limits.blob_size_limit_error == 2 << 20
        handle = await host.start(code)
        assert (await handle.result()).value == [noise(300_000, seed)[0] for seed in range(10)]
        # The server suggests a new run at 4 MiB.
        assert len(await host.histories(handle)) > 1


@pytest.mark.parametrize("size", [170_000, 390_000])
@on_a_loop
async def test_gathered_calls_are_paced_by_the_history_that_is_left(temporal_address, size):
    calls = []

    async def fetch(seed):
        calls.append(seed)
        return noise(size, seed)

    code = """
import asyncio
async def start(seed):
    return (await fetch(seed))[:2000]
await asyncio.gather(*map(start, range(100)))
"""
    async with serving(temporal_address, {"fetch": fetch}) as host:
        assert await host.value(code) == [noise(size, seed)[:2000] for seed in range(100)]
    assert sorted(calls) == list(range(100))


LARGE = "import random\nblob = random.Random(0).randbytes(3 << 20)\n"


@on_a_loop
async def test_without_storage_a_large_dump_or_result_fails_clearly(temporal_address):
    async with serving(temporal_address, {"echo": echo}) as host:
        for last_line, what in (("await echo()", "dump"), ("blob", "result")):
            error = await host.failure(LARGE + last_line)
            assert error.type == "PayloadTooLarge"
            assert f"the program's {what}" in error.message and "ExternalStorage" in error.message


@on_a_loop
async def test_signals_that_cannot_be_carried_fail_the_run_before_the_server_ends_it(temporal_address, monkeypatch):
    monkeypatch.setattr(_workflow, "_FULL_BYTES", 5 << 20)
    async with serving(temporal_address) as host:
        handle = await host.start("print('waiting')\nawait wait_for_signal('never')")
        await printed(handle, "waiting")
        # How many it takes depends on how the server batches them. It refuses those that come after the failure.
        with suppress(RPCError):
            for seed in range(50):
                await handle.signal("unread", noise(350_000, seed))
                await asyncio.sleep(0.05)
        with pytest.raises(WorkflowFailureError) as raised:
            await handle.result()
        assert raised.value.cause.type == "HistoryTooLarge"


class Shelf(StorageDriver):
    def __init__(self):
        self.stored = {}

    def name(self):
        return "shelf"

    async def store(self, context, payloads):
        stored = {str(uuid.uuid4()): payload.SerializeToString() for payload in payloads}
        self.stored |= stored
        return [StorageDriverClaim({"key": key}) for key in stored]

    async def retrieve(self, context, claims):
        return [Payload.FromString(self.stored[claim.claim_data["key"]]) for claim in claims]


class Reverser(PayloadCodec):
    async def encode(self, payloads):
        return [Payload(metadata={"encoding": b"reversed"}, data=it.SerializeToString()[::-1]) for it in payloads]

    async def decode(self, payloads):
        return [Payload.FromString(it.data[::-1]) for it in payloads]


@on_a_loop
async def test_large_dumps_and_values_go_to_storage_through_the_codec(temporal_address):
    shelf = Shelf()
    converter = DataConverter(payload_codec=Reverser(), external_storage=ExternalStorage(drivers=[shelf]))
    async with serving(temporal_address, {"echo": echo}, converter) as host:
        handle = await host.start(LARGE + "(await echo(blob))[0][0] + given", given=noise(3 << 20, 1))
        assert (await handle.result()).value == noise(3 << 20) + noise(3 << 20, 1)
        assert (await handle.describe()).raw_description.workflow_execution_info.history_size_bytes < 50_000
    assert {Payload.FromString(data).metadata["encoding"] for data in shelf.stored.values()} == {b"reversed"}


@on_a_loop
async def test_wrong_options_are_refused_at_once():
    async with montane.AsyncMonty() as pool:
        for error, options in (
            (ValueError, {"tools": {"wait_for_signal": echo}}),
            (ValueError, {"tools": {"a.b": echo}}),
            (TypeError, {"tools": {"limit": 3}}),
            (ValueError, {"limits": {"max_feed_sleep_secs": 1}}),
            (TypeError, {"external_modules": {}}),
            (ValueError, {"os_policy": {"datetime": "call_host"}}),
            ((TypeError, ValueError), {"limits": {"max_time": 1}}),
        ):
            with pytest.raises(error):
                MontanePlugin(pool, **options)
    with pytest.raises(TypeError, match="retries"):
        Tool(echo, retries=3)
    with pytest.raises(montane.MontyConversionError, match=r"inputs\['a'\]"):
        Program("a", {"a": object()})


@on_a_loop
async def test_a_call_that_the_program_forgets_to_await_still_runs(temporal_address):
    paid = []

    async def pay(amount):
        paid.append(amount)

    async with serving(temporal_address, {"pay": pay}) as host:
        outcome = await (await host.start("pay(3)\n'done'")).result()
    assert (outcome.value, paid) == ("done", [3]) and "never awaited" in outcome.output

"""Where the sandbox's event loop meets the host, its limits and its feeds."""

import asyncio
import time

import montane
import pytest

PENDING = {"future": ...}


@pytest.fixture(scope="module")
def pool():
    with montane.Monty(max_processes=2) as pool:
        yield pool


def run(pool, code, **options):
    with pool.checkout(**options) as session:
        return session.feed_run("import asyncio\n" + code)


def run_with_tool(code):
    async def tool(delay):
        await asyncio.sleep(delay)
        return delay

    async def main():
        async with montane.AsyncMonty(max_processes=1) as pool, pool.checkout() as session:
            return await session.feed_run("import asyncio\n" + code, external_lookup={"tool": tool})

    return asyncio.run(main())


@pytest.mark.parametrize("code", ["await asyncio.Event().wait()", "asyncio.run(asyncio.Queue().get())"])
def test_deadlock_is_an_error(pool, code):
    with pytest.raises(montane.MontyRuntimeError, match="deadlock"):
        run(pool, code)


def test_top_level_code_may_also_run_a_loop(pool):
    code = "kept = asyncio.create_task(asyncio.sleep(0.01, 3))\nawait asyncio.sleep(0, 1), asyncio.run(asyncio.sleep(0, 2)), await kept"
    assert run(pool, code) == (1, 2, 3)


def test_skipped_sleeps_end_in_order_and_timeouts_stay_real(pool):
    code = """
woke = []
async def nap(seconds):
    woke.append(await asyncio.wait_for(asyncio.sleep(seconds, seconds), 5))
await asyncio.gather(nap(30), nap(10), nap(20))
await asyncio.wait([asyncio.Future()], timeout=0.05)
woke"""
    started = time.monotonic()
    assert run(pool, code, os_policy={"sleep": "zero"}) == [10, 20, 30]
    assert 0.05 <= time.monotonic() - started < 4


def test_timeout_works_under_a_frozen_clock(pool):
    import datetime

    code = "try:\n    await asyncio.wait_for(asyncio.Future(), 0.01)\nexcept TimeoutError:\n    out = 'late'\nout"
    assert run(pool, code, os_policy={"datetime": datetime.datetime(2030, 1, 1)}) == "late"


def test_host_future_acts_as_a_coroutine():
    code = """
async with asyncio.TaskGroup() as group:
    tasks = [group.create_task(tool(delay)) for delay in (0.02, 0)]
try:
    await asyncio.wait_for(tool(9), 0.01)
except TimeoutError:
    order = [await each for each in asyncio.as_completed([tool(0.1), tool(0)])]
[task.result() for task in tasks], order"""
    assert run_with_tool(code) == ([0.02, 0], [0, 0.1])


def test_busy_loop_still_hears_from_the_host():
    code = "task = asyncio.create_task(tool(0.02))\nwhile not task.done():\n    await asyncio.sleep(0)\ntask.result()"
    assert run_with_tool(code) == 0.02


def test_task_goes_on_in_a_later_feed(pool):
    with pool.checkout() as session:
        session.feed_run(
            "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0.01, 'woke'))\nawait asyncio.sleep(0)"
        )
        assert session.feed_run("await task") == "woke"


def test_call_that_outlives_its_feed_fails(pool):
    with pool.checkout() as session:
        session.feed_start("call = job()").resume(PENDING)
        with pytest.raises(montane.MontyRuntimeError, match=r"called job\(\) ended"):
            session.feed_run("await call")


def test_result_that_comes_after_its_deadline_is_too_late(pool):
    with pool.checkout() as session:
        call = session.feed_start("import asyncio\nawait asyncio.wait_for(job(), 0.2)")
        call_id, waiting = call.call_id, call.resume(PENDING)
        time.sleep(0.25)
        with pytest.raises(montane.MontyRuntimeError, match="TimeoutError"):
            waiting.resume({call_id: {"return_value": 1}})


def test_limit_drops_the_tasks_of_its_feed(pool):
    with pool.checkout(limits={"max_feed_duration_secs": 0.2}) as session:
        with pytest.raises(montane.MontyRuntimeError, match="TimeoutError"):
            session.feed_run(
                "import asyncio\nasync def spin():\n    while True: pass\nawait asyncio.gather(spin(), spin())"
            )
        assert session.feed_run("await asyncio.sleep(0, len(asyncio.all_tasks()))") == 1


LAUGHS = "'<!DOCTYPE a [<!ENTITY e0 \"' + 'x' * 9999 + '\">' + ''.join(f'<!ENTITY e{n + 1} \"' + f'&e{n};' * 9 + '\">' for n in range(9)) + ']>'"
HOARDS = {
    "callbacks": "f = asyncio.Future()\nf.set_result(0)\nwhile True: f.add_done_callback(id)",
    "timers": "await asyncio.sleep(0)\nwhile True: asyncio.get_running_loop().call_later(9, id)",
    "backtracking": "import re\nre.match('(?:(a)|a)*b', 'a' * 10**6)",
    "pattern": "import re\nre.compile(''.join(f'[{chr(n)}x]' for n in range(256, 40_000)))",
    "csv field": "import csv, itertools\ncsv.field_size_limit(2**40)\nnext(csv.reader(itertools.chain('\"', itertools.repeat('x' * 9999))))",
    "json document": "import json\njson.loads('[' + '{\"a\":[]},' * 200_000 + '0]')",
    "entities in text": f"import xml.etree.ElementTree as ET\nET.fromstring({LAUGHS} + '<a>&e9;</a>')",
    "entities in an attribute": f"import xml.etree.ElementTree as ET\nET.fromstring({LAUGHS} + '<a b=\"&e9;\"/>')",
}


@pytest.mark.parametrize("code", HOARDS.values(), ids=HOARDS)
def test_memory_limit_covers(pool, code):
    with pytest.raises(montane.MontyRuntimeError, match="MemoryError"):
        run(pool, code, limits={"max_memory": 6 << 20, "max_feed_duration_secs": 30})


@pytest.mark.parametrize("streamed", [False, True])
def test_a_host_coroutine_starts_at_its_call_unless_calls_are_streamed(streamed, monkeypatch):
    events = []

    async def send(n):
        events.append(n)

    async def main():
        async with montane.AsyncMonty(stream_async_calls=streamed) as pool, pool.checkout() as session:
            # A slow turn would let the event loop run, whatever the option says.
            monkeypatch.setattr(session, "_on_a_thread", on_this_thread)
            code = "calls = [send(1), send(2)]\nnote('next')\nfor call in calls: await call"
            await session.feed_run(code, external_lookup={"send": send, "note": events.append})

    async def on_this_thread(function, *args):
        return function(*args)

    asyncio.run(main())
    assert events == (["next", 1, 2] if streamed else [1, 2, "next"])

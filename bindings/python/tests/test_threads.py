"""Threads in a session, with a real host."""

import asyncio

import montane
import pytest

POOL = """
import asyncio
from concurrent.futures import ThreadPoolExecutor

with ThreadPoolExecutor(4) as pool:
    results = list(pool.map(lambda n: asyncio.run(meet(n)), range(4)))
results
"""


def test_async_calls_from_four_threads_are_under_way_together():
    async def main():
        barrier = asyncio.Barrier(4)

        async def meet(n):
            await asyncio.wait_for(barrier.wait(), 30)
            return n

        async with montane.AsyncMonty() as pool, pool.checkout() as session:
            return await session.feed_run(POOL, external_lookup={"meet": meet})

    assert asyncio.run(main()) == [0, 1, 2, 3]


def test_a_busy_thread_does_not_keep_a_result_from_another():
    code = """
import asyncio, threading
results = []
threading.Thread(target=lambda: results.append(asyncio.run(slowly()))).start()
while not results:
    pass
results
"""

    async def slowly():
        return await asyncio.sleep(0.02, "done")

    async def main():
        async with montane.AsyncMonty() as pool, pool.checkout() as session:
            return await session.feed_run(code, external_lookup={"slowly": slowly})

    assert asyncio.run(main()) == ["done"]


def test_threads_move_with_a_paused_feed():
    code = (
        "from concurrent.futures import ThreadPoolExecutor\nlist(ThreadPoolExecutor(3).map(lambda n: ask(n), range(5)))"
    )
    with montane.Monty() as pool:
        with pool.checkout() as session:
            dump = session.feed_start(code).dump()
        with pool.checkout() as session:
            progress = session.load_snapshot(dump)
            for _ in range(5):
                progress = progress.resume({"return_value": -progress.args[0]})
            assert progress.output == [0, -1, -2, -3, -4]


def test_a_time_limit_covers_a_thread_that_nothing_joins():
    with montane.Monty() as pool, pool.checkout(limits={"max_feed_duration_secs": 0.5}) as session:
        session.feed_run("import threading\ndef spin():\n    while True: pass")
        with pytest.raises(montane.MontyRuntimeError, match="time limit exceeded"):
            session.feed_run("threading.Thread(target=spin).start()")
        assert session.feed_run("threading.active_count()") == 1

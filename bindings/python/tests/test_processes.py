"""A pool among other processes: its size, its end, signals and forks."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import montane
import pytest
from servers import eventually, freeze, linux_only

pytestmark = linux_only


def has_ended(pid):
    try:
        return "\nState:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def host(program, **options):
    return subprocess.Popen([sys.executable, "-c", f"import montane, os, signal, time\n{program}"], **options)


def open_sessions(pool, stack, count):
    sessions = [stack.enter_context(pool.checkout()) for _ in range(count)]
    assert [session.feed_run("n", inputs={"n": n}) for n, session in enumerate(sessions)] == list(range(count))
    return sessions


def address_of(session):
    return Path(f"/proc/{session.worker_pid}/maps").read_text().partition("-")[0]


def test_default_pool_holds_64_sessions_and_retires_their_workers():
    with montane.Monty(idle_timeout=0.1) as pool:
        with ExitStack() as stack:
            pids = {session.worker_pid for session in open_sessions(pool, stack, 64)}
        assert len(pids) == 64
        assert eventually(lambda: sum(not has_ended(pid) for pid in pids) == 1)


def test_wait_for_a_worker_ends_in_an_error_that_names_the_option():
    with montane.Monty(max_processes=1, checkout_timeout=0.01) as pool, ExitStack() as stack:
        open_sessions(pool, stack, 1)
        with pytest.raises(TimeoutError, match="max_processes"):
            open_sessions(pool, stack, 1)


def test_addresses_are_random_and_shared_only_until_a_crash():
    with montane.Monty() as pool, ExitStack() as stack:
        sessions = open_sessions(pool, stack, 5)
        addresses = [address_of(session) for session in sessions]
        assert addresses[0] != addresses[1] and len(set(addresses[1:])) == 1
        assert len({session.feed_run("import random\nrandom.random()") for session in sessions}) == 5
        os.kill(sessions[4].worker_pid, signal.SIGKILL)
        with pytest.raises(montane.MontyCrashedError, match="SIGKILL"):
            sessions[4].feed_run("1")
        assert address_of(*open_sessions(pool, stack, 1)) not in addresses


@pytest.mark.parametrize("code", ["while True: pass", "import time\ntime.sleep(200)"])
def test_closing_a_pool_ends_its_feeds_and_waiters(code):
    running = threading.Event()
    with ThreadPoolExecutor() as threads, ExitStack() as stack:
        with montane.Monty(max_processes=1) as pool:
            session = stack.enter_context(pool.checkout())
            pid = session.worker_pid
            feed = threads.submit(session.feed_run, f"begin()\n{code}", external_lookup={"begin": running.set})
            waiter = threads.submit(pool.checkout().__enter__)
            assert running.wait(20)
            time.sleep(0.1)
        assert [str(job.exception(10)) for job in (feed, waiter)] == ["the pool is closed"] * 2
        assert has_ended(pid)


def test_closing_an_async_pool_ends_its_feeds_and_waiters():
    async def main():
        async def never():
            running.set()
            await asyncio.Event().wait()

        async def use():
            async with pool.checkout() as session:
                await session.feed_run("await never()", external_lookup={"never": never})

        running = asyncio.Event()
        async with montane.AsyncMonty(max_processes=1) as pool:
            users = [asyncio.create_task(use()) for _ in range(3)]
            await running.wait()
        return await asyncio.wait_for(asyncio.gather(*users, return_exceptions=True), 10)

    assert [str(error) for error in asyncio.run(main())] == ["the pool is closed"] * 3


def test_dump_and_variables_give_up_on_a_stopped_worker():
    with montane.Monty() as pool, ExitStack() as stack, ThreadPoolExecutor() as threads:
        first, second = open_sessions(pool, stack, 2)
        for session in first, second:
            freeze(session.worker_pid)
        jobs = [threads.submit(first.dump), threads.submit(second.variables)]
        assert all(job.exception(20).timed_out for job in jobs)


def test_workers_outlast_the_signals_that_start_a_drain():
    with montane.Monty() as pool, ExitStack() as stack:
        for session in open_sessions(pool, stack, 4):
            for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
                os.kill(session.worker_pid, number)
            assert session.dump()


def test_worker_outlasts_the_thread_that_started_it():
    with montane.Monty(min_processes=0) as pool, ExitStack() as stack:
        with ThreadPoolExecutor() as threads:
            sessions = threads.submit(open_sessions, pool, stack, 4).result()
        time.sleep(0.1)
        assert [session.feed_run("n") for session in sessions] == [0, 1, 2, 3]


@pytest.mark.parametrize("size", [1, 1 << 22])
def test_writing_to_a_dead_worker_raises_no_sigpipe(size):
    program = f"""
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
with montane.Monty() as pool, pool.checkout(limits={{'max_feed_duration_secs': None}}) as session:
    os.kill(session.worker_pid, signal.SIGKILL)
    os.waitid(os.P_PID, session.worker_pid, os.WEXITED | os.WNOWAIT)
    try: session.feed_run('1', inputs={{'data': bytes({size})}})
    except montane.MontyCrashedError: exit(7)
"""
    assert host(program).wait(20) == 7


def test_forked_child_is_refused_the_session_and_leaves_it_whole():
    program = """
with montane.Monty() as pool, pool.checkout() as session:
    session.feed_run('owner = "parent"')
    if os.fork():
        os.wait()
        print(session.feed_run('owner'))
    else:
        for use in lambda: session.feed_run('owner = "child"'), session.dump:
            try: use()
            except RuntimeError as error: print('fork' in str(error))
        session.interrupt()
"""
    assert host(program, stdout=subprocess.PIPE).communicate(timeout=20)[0].split() == [b"True", b"True", b"parent"]


def test_workers_end_with_a_killed_host_whose_child_holds_their_pipes():
    program = """
with montane.Monty() as pool:
    sessions = [pool.checkout().__enter__() for _ in range(4)]
    [session.feed_run('1') for session in sessions]
    if not os.fork():
        os.read(0, 1)
        os._exit(0)
    print(*[session.worker_pid for session in sessions], flush=True)
    sessions[-1].feed_run('while True: pass')
"""
    with host(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        pids = process.stdout.readline().decode().split()
        process.kill()
        assert len(pids) == 4 and eventually(lambda: all(map(has_ended, pids)))

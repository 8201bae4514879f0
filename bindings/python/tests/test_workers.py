"""The life of a worker, and a host that is interrupted, cancelled or lied to."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import montane
import pytest
from fixtures import pool, session
from servers import eventually, linux_only


def status(pid, field):
    return Path(f"/proc/{pid}/status").read_text().split(f"\n{field}:")[1].split()[0]


@linux_only
def test_worker_is_confined_and_inherits_nothing(tmp_path):
    with open(tmp_path / "secret", "w") as file:
        os.set_inheritable(file.fileno(), True)
        with montane.Monty() as pool, pool.checkout() as session:
            session.feed_run("1")
            worker = Path(f"/proc/{session.worker_pid}")
            assert (worker / "environ").read_bytes() == b""
            assert {os.readlink(fd).split(":")[0] for fd in (worker / "fd").iterdir()} == {"pipe", os.devnull}
            assert {status(thread.name, "Seccomp") for thread in (worker / "task").iterdir()} == {"2"}


@linux_only
def test_idle_worker_sleeps(session):
    session.feed_run("1")
    threads = [thread.name for thread in Path(f"/proc/{session.worker_pid}/task").iterdir()]
    assert eventually(lambda: all(status(thread, "State") == "S" for thread in threads))
    switches = [status(thread, "voluntary_ctxt_switches") for thread in threads]
    time.sleep(0.2)
    assert [status(thread, "voluntary_ctxt_switches") for thread in threads] == switches


@linux_only
def test_worker_gives_memory_back_after_a_session():
    with montane.Monty(max_processes=1) as pool:
        with pool.checkout() as session:
            session.feed_run("kept = [str(n) * 50_000 for n in range(1000)]")
            pid = session.worker_pid
            assert int(status(pid, "RssAnon")) > 100_000
        assert eventually(lambda: int(status(pid, "RssAnon")) < 30_000)


@linux_only
def test_busy_worker_ends_with_its_host():
    program = (
        "import montane\nwith montane.Monty() as pool, pool.checkout() as s:\n"
        "    s.feed_run('print(pid)\\nwhile True: pass', inputs={'pid': s.worker_pid})"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as host:
        pid = int(host.stdout.readline())
        host.kill()

    def ended():
        try:
            return status(pid, "State") == "Z"
        except OSError:
            return True

    assert eventually(ended)


@pytest.mark.parametrize("code", ["while True: pass", "time.sleep(9)"])
def test_ctrl_c_ends_the_feed_and_keeps_the_session(session, code):
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    session.feed_run("import time\nkept = 1")
    ctrl_c = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        session.feed_run("begin()\n" + code, external_lookup={"begin": ctrl_c.start})
    assert time.monotonic() - started < 4
    assert session.feed_run("kept") == 1


def test_interrupt_between_feeds_does_nothing(session):
    session.interrupt()
    assert session.feed_run("sum(range(100_000))") == 4_999_950_000


def test_feed_from_inside_a_callback_is_refused(session):
    with pytest.raises(montane.MontyRuntimeError, match="running or paused"):
        session.feed_run("again()", external_lookup={"again": lambda: session.feed_run("1")})


def test_session_closed_inside_a_hook_leaves_a_clean_worker():
    with montane.Monty(max_processes=1) as pool:
        with pool.checkout() as session:
            paused = session.feed_start("class K:\n    def __hash__(self): return ask()\n{K()}")
            pid = session.worker_pid
            with pytest.raises(montane.MontyRuntimeError, match="__hash__"):
                paused.dump()
        with pool.checkout() as session:
            assert (session.feed_run("'K' in globals()"), session.worker_pid) == (False, pid)


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
@pytest.mark.parametrize("script", ["exit 3", "echo this is not a frame at all; read line", "exec sleep 30"])
def test_binary_that_is_not_a_worker_is_a_crash(tmp_path, script):
    binary = tmp_path / "worker"
    binary.write_text(f"#!/bin/sh\n{script}\n")
    binary.chmod(0o755)
    with montane.Monty(binary_path=binary, request_timeout=0.5) as pool, pool.checkout() as session:
        with pytest.raises(montane.MontyCrashedError):
            session.feed_run("v", inputs={"v": bytes(1 << 20)})
        assert session.worker_pid is None


def test_missing_binary_is_a_configuration_error(tmp_path):
    with pytest.raises(montane.MontyConfigurationError, match="absent"), montane.Monty(binary_path=tmp_path / "absent"):
        pass


def test_sleeping_task_survives_a_dump(pool):
    with pool.checkout() as session:
        waiting = session.feed_start(
            "import asyncio\nawait asyncio.gather(asyncio.sleep(0.05, 1), asyncio.sleep(0.06, 2))"
        )
        while not isinstance(waiting, montane.FutureSnapshot):
            waiting = waiting.resume_auto()
        saved = waiting.dump()
    with pool.checkout() as session:
        step = session.load_snapshot(saved)
        while not isinstance(step, montane.MontyComplete):
            step = step.resume_auto()
        assert step.output == [1, 2]


def in_async_session(body):
    async def main():
        async with montane.AsyncMonty(max_processes=1) as pool, pool.checkout() as session:
            return await asyncio.wait_for(body(session), 20)

    return asyncio.run(main())


def test_busy_feed_leaves_the_event_loop_free_and_can_be_cancelled():
    async def body(session):
        feed = asyncio.create_task(session.feed_run("n = 0\nwhile True: n += 1"))
        await asyncio.sleep(0.3)
        feed.cancel()
        await asyncio.wait([feed])
        return await session.feed_run("n > 0")

    assert in_async_session(body) is True


def test_interrupt_ends_a_wait_for_a_host_coroutine():
    async def body(session):
        async def forever():
            threading.Timer(0.05, session.interrupt).start()
            await asyncio.Event().wait()

        with pytest.raises(montane.MontyRuntimeError, match="KeyboardInterrupt"):
            await session.feed_run("await forever()", external_lookup={"forever": forever})
        return await session.feed_run("1")

    assert in_async_session(body) == 1


@pytest.mark.parametrize("code", ["await slow()", "import asyncio\nawait asyncio.gather(slow(), slow())"])
def test_interrupt_that_straddles_the_start_of_a_feed_ends_it(code):
    async def body(session):
        def slow():
            # The second half of an `interrupt()` on another thread, whose first half came before the feed.
            session._tasks.interrupt()
            return asyncio.sleep(30)

        with pytest.raises(montane.MontyRuntimeError, match="KeyboardInterrupt"):
            await session.feed_run(code, external_lookup={"slow": slow})
        return await session.feed_run("1")

    assert in_async_session(body) == 1


def test_cancelled_load_leaves_no_paused_feed_behind(session):
    paused = session.feed_start("big = list(range(300_000))\nask()").dump()

    async def body(session):
        load = asyncio.create_task(session.load_snapshot(paused))
        await asyncio.sleep(0)
        load.cancel()
        await asyncio.wait([load])
        return await session.feed_run("1")

    assert in_async_session(body) == 1


def test_timeout_inside_ends_a_wait_for_a_host_coroutine():
    code = "import asyncio\ntry: await asyncio.wait_for(slow(), 0.05)\nexcept TimeoutError: out = 'late'\nout"
    lookup = {"slow": lambda: asyncio.sleep(30)}
    assert in_async_session(lambda session: session.feed_run(code, external_lookup=lookup)) == "late"


def test_more_tasks_than_workers_take_turns():
    async def main():
        async def square(n):
            async with pool.checkout() as session:
                return await session.feed_run("await same(n) * n", inputs={"n": n}, external_lookup=lookup)

        lookup = {"same": lambda n: asyncio.sleep(0, n)}
        async with montane.AsyncMonty(max_processes=2) as pool:
            return await asyncio.gather(*map(square, range(40)))

    assert asyncio.run(main()) == [n * n for n in range(40)]


# A filter under which `seccomp` itself fails with EPERM, as it does on some hosting platforms.
WITHOUT_SECCOMP = """
import ctypes, platform, struct, montane
number = {'x86_64': 317, 'aarch64': 277}[platform.machine()]
steps = (0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)
program, libc = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *step) for step in steps)), ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, struct.pack('HP', len(steps), ctypes.addressof(program))) == 0
try:
    montane.Monty().__enter__()
except montane.MontyConfigurationError as error:
    print('lock_down=False' in str(error))
with montane.Monty(lock_down=False) as pool, pool.checkout() as session:
    print(session.feed_run('6 * 7'))
"""


@linux_only
def test_pool_that_cannot_lock_down_names_the_option_to_run_without():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_SECCOMP], text=True) == "True\n42\n"

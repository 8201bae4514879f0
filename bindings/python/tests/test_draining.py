"""Sessions whose server stops, hands them back or dies."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections import Counter

import montane
import pytest
from servers import BINARY, eventually, freeze, haproxy, in_session, linux_only, serve


def replace(serve, server, *options):
    server.stop()
    return serve(*options, port=server.port)


def test_an_idle_session_moves(serve):
    async def body(session):
        await session.feed_run("x = 40")
        replace(serve, server)
        return await session.feed_run("x += 1\nx + 1")

    server = serve()
    assert in_session(server.url, body) == 42
    assert server.outcomes() == ["drained"]


def test_a_session_moves_during_a_host_call_with_its_tasks_and_overlay(serve, tmp_path):
    calls = []

    async def tool(name):
        calls.append(name)
        if name == "second":
            await asyncio.to_thread(replace, serve, server)
        return name

    code = """
import asyncio
open('/data/note', 'w').write('kept')
results = await asyncio.gather(tool('first'), tool('second'), asyncio.sleep(0.01, 'slept'))
results, open('/data/note').read()
"""
    server, mount = serve(), montane.MountDir(host_path=tmp_path, virtual_path="/data")
    result = in_session(server.url, lambda s: s.feed_run(code, external_lookup={"tool": tool}, mount=mount))
    assert result == (["first", "second", "slept"], "kept")
    assert calls == ["first", "second"] and server.outcomes() == ["drained"]


async def running(session, code):
    """The task of a feed that has printed something."""
    printed = asyncio.Event()
    feed = asyncio.create_task(session.feed_run(code, print_callback=lambda *_: printed.set()))
    await printed.wait()
    return feed


@pytest.mark.parametrize(
    "loop", ["while True: pass", "sum(itertools.count())", "max(itertools.count(), key=lambda n: -n)"]
)
def test_a_busy_session_moves_and_can_still_be_interrupted(serve, loop):
    async def body(session):
        feed = await running(session, f"import itertools\nstarts = globals().get('starts', 0) + 1\nprint()\n{loop}")
        second = await asyncio.to_thread(replace, serve, server)
        await asyncio.to_thread(eventually, lambda: second.events("session_opened"))
        session.interrupt()
        with pytest.raises(montane.MontyRuntimeError, match="KeyboardInterrupt"):
            await feed
        return await session.feed_run("starts")

    server = serve()
    assert in_session(server.url, body, request_timeout=60) == 1
    assert server.outcomes() == ["drained"]


def test_a_signal_to_the_whole_process_group_drains_too(serve):
    async def body(session):
        feed = await running(session, "import time\nx = 42\nprint()\nwhile time.time() > 1e9: pass\nx")
        os.killpg(server.process.pid, signal.SIGTERM)
        with pytest.raises(montane.MontyShutdown) as caught:
            await feed
        return caught.value.dump

    server = serve()
    dump = in_session(server.url, body, auto_resume=False)
    assert server.process.wait(30) == 0 and server.outcomes() == ["drained"]
    with montane.Monty() as pool, pool.checkout(os_policy={"datetime": "call_host"}) as session:
        assert session.load_snapshot(dump).resume({"return_value": 0.0}).output == 42


def test_a_session_waiting_inside_a_hook_moves_after_it(serve):
    def tool():
        server.begin_to_stop()
        replacements.append(serve(port=server.port))
        return 7

    code = "class Key:\n    def __hash__(self): return tool()\nkeys = {Key()}\ndouble(len(keys))"
    server, replacements, lookup = serve(), [], {"tool": tool, "double": lambda n: 2 * n}
    assert in_session(server.url, lambda session: session.feed_run(code, external_lookup=lookup)) == 2
    assert server.process.wait(30) == 0 and server.outcomes() == ["drained"] and len(replacements) == 1


def test_a_session_that_stays_inside_a_hook_is_not_saved(serve):
    server = serve("--drain-timeout", 0.2)
    code = "class Key:\n    def __hash__(self): return tool() or 1\n{Key()}"
    with pytest.raises(montane.MontyShutdown) as caught:
        in_session(server.url, lambda session: session.feed_run(code, external_lookup={"tool": server.stop}))
    assert caught.value.dump is None and server.outcomes() == ["unsaved"]


@pytest.mark.parametrize("options", [{"auto_resume": False}, {"request_timeout": 2}], ids=["off", "no-other-server"])
def test_a_session_that_is_not_resumed_gives_its_dump(serve, options):
    async def body(session):
        await session.feed_run("x = 1")
        server.stop()
        with pytest.raises(montane.MontyShutdown, match="shutting down") as first:
            await session.feed_run("x = 2")
        with pytest.raises(montane.MontyShutdown) as again:
            await session.dump()
        assert again.value.dump == first.value.dump and not first.value.paused
        return first.value.dump

    server = serve()
    dump = in_session(server.url, body, dump_key=b"key", **options)
    with montane.Monty(dump_key=b"key") as pool, pool.checkout() as session:
        session.load_session(dump)
        assert session.feed_run("x") == 1


def test_the_dump_of_a_busy_session_runs_on_in_a_local_pool(serve):
    async def body(session):
        feed = await running(session, "import time\nprint()\nwhile time.time() > 1e9: pass\n'done'")
        server.begin_to_stop()
        with pytest.raises(montane.MontyShutdown) as caught:
            await feed
        assert caught.value.paused
        return caught.value.dump

    server = serve()
    dump = in_session(server.url, body, auto_resume=False)
    with montane.Monty() as pool, pool.checkout(os_policy={"datetime": "call_host"}) as session:
        assert session.load_snapshot(dump).resume({"return_value": 0.0}).output == "done"


def test_an_idle_session_gives_up_its_place_and_comes_back(serve):
    async def body(session):
        await session.feed_run("x = 42")
        eventually(lambda: "idle" in server.outcomes())
        return await session.feed_run("x")

    server = serve("--idle-timeout", 0.5, "--max-sessions", 1)
    assert in_session(server.url, body) == 42


@linux_only
def test_a_frozen_client_loses_its_place_when_it_is_idle_and_keeps_its_session(serve):
    program = """
import asyncio, sys, montane
async def main():
    async with montane.AsyncMontyRemote(sys.argv[1]) as pool, pool.checkout() as session:
        await session.feed_run('x = 42')
        print(flush=True)
        input()
        print(await session.feed_run('x'))
asyncio.run(main())
"""

    def is_admitted():
        try:
            return in_session(server.url, lambda session: session.feed_run("True"))
        except montane.MontyRefusedError:
            return False

    server = serve("--idle-timeout", 1, "--drain-timeout", 600, "--max-sessions", 1)
    command = [sys.executable, "-c", program, server.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        try:
            client.stdout.readline()
            freeze(client.pid)
            eventually(is_admitted, 15)
        finally:
            client.send_signal(signal.SIGCONT)
        assert client.communicate(b"\n")[0] == b"42\n"


def test_a_log_that_nobody_reads_stalls_neither_sessions_nor_the_stop():
    async def main(url):
        async with montane.AsyncMontyRemote(url, token="wrong") as pool:
            # Each is an event, and together they are more than a pipe holds.
            for _ in range(800):
                with pytest.raises(montane.MontyRefusedError):
                    await pool.checkout().__aenter__()

    command = [BINARY, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env={"MONTANE_TOKEN": "right"}) as server:
        try:
            url = "http://" + json.loads(server.stderr.readline())["address"]
            asyncio.run(main(url))
            assert in_session(url, lambda session: session.feed_run("1"), token="right") == 1
            server.terminate()
            assert server.wait(10) == 0
        finally:
            server.kill()


def test_a_lost_connection_is_reported_and_nothing_is_replayed(serve):
    async def body(session):
        feed = await running(session, "print()\nwhile True: pass")
        server.kill()
        second = serve(port=server.port)
        for attempt in (feed, session.feed_run("1")):
            with pytest.raises(montane.MontyDisconnectError, match="may have run") as caught:
                await attempt
            assert caught.value.transport_error
        assert second.events("session_opened") == []

    server = serve()
    in_session(server.url, body)


def test_stopping_one_of_two_servers_under_load_loses_and_repeats_nothing(serve, tmp_path):
    calls, stopped = Counter(), asyncio.Event()
    code = """
import asyncio
def busy(): return sum(n * n for n in range(20_000))
done += [plain(client, len(done))]
busy()
done += await asyncio.gather(later(client, len(done)), later(client, len(done) + 1))
print(len(done))
"""

    def plain(client, number):
        calls[client, number] += 1
        return number

    async def later(client, number):
        await asyncio.sleep(0.002)
        return plain(client, number)

    async def converse(pool, client, rounds):
        """Feeds one session until `rounds` ends."""
        output, lookup, fed = montane.CollectString(), {"plain": plain, "later": later}, 0
        async with pool.checkout(limits={"max_suspensions": 10**9}) as session:
            await session.feed_run("done = []", inputs={"client": client})
            for _ in rounds:
                await session.feed_run(code, external_lookup=lookup, print_callback=output)
                fed += 1
            assert await session.feed_run("done") == list(range(3 * fed))
        assert output.output.split() == [str(3 * n) for n in range(1, fed + 1)]
        return 3 * fed

    async def come_and_go(pool, client):
        made = 0
        while not stopped.is_set():
            made += await converse(pool, f"{client}.{made}", range(1))
        return made

    async def stop_one():
        await asyncio.to_thread(eventually, lambda: len(calls) > 300, 60)
        await asyncio.to_thread(first.stop)
        so_far = len(calls)
        await asyncio.to_thread(eventually, lambda: len(calls) > so_far + 200, 60)
        stopped.set()
        return 0

    async def main(url):
        async with montane.AsyncMontyRemote(url, request_timeout=30) as pool:
            lasting = [converse(pool, f"lasting{n}", iter(stopped.is_set, True)) for n in range(16)]
            return await asyncio.gather(stop_one(), *lasting, *(come_and_go(pool, f"brief{n}") for n in range(4)))

    first, second = serve(), serve()
    with haproxy(tmp_path, [first, second]) as url:
        made = asyncio.run(main(url))
    assert set(calls.values()) == {1} and len(calls) == sum(made)
    assert "drained" in first.outcomes() and "unsaved" not in first.outcomes()

"""The limits that the host counts: host calls, sleep and the time of file calls."""

import datetime
import time

import montane
import pytest
from fixtures import pool, session

TOOLS = {"one": lambda: 1}


def call(session, times):
    return session.feed_run(f"sum(one() for _ in range({times}))", external_lookup=TOOLS)


def test_each_feed_gets_its_own_host_calls(session):
    with pytest.raises(montane.MontyRuntimeError, match="suspension limit 1000 exceeded.*max_feed_suspensions"):
        call(session, 1001)
    assert [call(session, 1000), call(session, 1000)] == [1000, 1000]


def test_explicit_max_suspensions_is_cumulative_and_replaces_the_default(pool):
    with pool.checkout(limits={"max_suspensions": 1500}) as session:
        assert call(session, 1200) == 1200
        with pytest.raises(montane.MontyRuntimeError) as caught:
            call(session, 400)
        assert caught.value.display("msg") == "suspension limit 1500 exceeded"


@pytest.mark.parametrize("key", ["max_suspensions", "max_feed_suspensions"])
def test_none_lifts_the_limit_on_host_calls(pool, key):
    with pool.checkout(limits={key: None}) as session:
        assert call(session, 1100) == 1100


def test_both_limits_on_host_calls_hold_when_both_are_given(pool):
    with pool.checkout(limits={"max_feed_suspensions": 3, "max_suspensions": 100}) as session:
        assert call(session, 3) == 3
        with pytest.raises(montane.MontyRuntimeError, match="limit 3 exceeded"):
            call(session, 4)


def test_dump_keeps_the_limits_of_each_feed(pool):
    with pool.checkout(limits={"max_feed_suspensions": 3, "max_feed_sleep_secs": 1}) as session:
        saved = session.dump()
    with pool.checkout() as session:
        session.load_session(saved)
        with pytest.raises(montane.MontyRuntimeError, match="limit 3 exceeded"):
            call(session, 4)
        with pytest.raises(montane.MontyRuntimeError, match="sleep limit"):
            session.feed_run("import time\ntime.sleep(2)")


def test_reads_and_writes_of_an_open_file_are_no_suspensions(pool):
    code = (
        "with open('/box/f', 'w') as f:\n    for _ in range(50): f.write('ab'); f.flush()\n"
        "with open('/box/f', 'r+b') as f:\n    for n in range(50): f.seek(2 * n); f.write(b'c'); f.flush()\n"
        "open('/box/f').read()"
    )
    files = montane.OSAccess([montane.MemoryFile("/box/f", "")])
    with pool.checkout(limits={"max_suspensions": 10}) as session:
        assert session.feed_run(code, os=files) == "cb" * 50
        with pytest.raises(montane.MontyRuntimeError, match="suspension limit"):
            session.feed_run("import pathlib\nwhile True: pathlib.Path('/box/f').read_text()", os=files)


@pytest.mark.parametrize(
    "loop", ["while True: os.path.exists('/d/a')", "f = open('/box/f', 'wb', 0)\nwhile f.write(b'x'): pass"]
)
def test_all_the_time_of_file_calls_is_counted(pool, tmp_path, loop):
    files = montane.OSAccess([montane.MemoryFile("/box/f", "")])
    mount = montane.MountDir(host_path=tmp_path, virtual_path="/d")
    with pool.checkout(limits={"max_feed_duration_secs": 1, "max_feed_mount_secs": 0.3}) as session:
        session.feed_run("import os")
        started = time.monotonic()
        with pytest.raises(montane.MontyRuntimeError, match="time limit exceeded"):
            session.feed_run(loop, mount=mount, os=files)
        assert time.monotonic() - started < 3


def test_sleep_is_cut_only_where_the_host_asks(pool):
    for policy, seconds in [({}, 12.0), ({"sleep_system_max": 2}, 2.0)]:
        with pool.checkout(os_policy=policy) as session:
            assert session.feed_start("import time\ntime.sleep(12)").args == (seconds,)


@pytest.mark.parametrize(
    "wait", ["time.sleep(301)", "await asyncio.sleep(1e9)", "await asyncio.wait_for(asyncio.Event().wait(), 1e9)"]
)
def test_wait_that_cannot_fit_fails_at_once(session, wait):
    with pytest.raises(montane.MontyRuntimeError, match="TimeoutError: sleep limit.*max_feed_sleep_secs"):
        session.feed_run(f"import asyncio, time\n{wait}")


def test_only_time_really_waited_counts_and_each_feed_starts_afresh(pool):
    code = (
        "import asyncio\nlong = asyncio.create_task(asyncio.sleep(1e6))\n"
        "await asyncio.gather(*[asyncio.sleep(0.2) for _ in range(20)])\nlong.cancel()"
    )
    with pool.checkout(limits={"max_feed_sleep_secs": 0.3}) as session:
        assert session.feed_run(code) and session.feed_run(code)


def test_timeouts_count_toward_the_sleep_of_a_session(pool):
    with pool.checkout(limits={"max_total_sleep_secs": 1}, os_policy={"sleep": "zero"}) as session:
        session.feed_run("import asyncio")
        with pytest.raises(montane.MontyRuntimeError, match="sleep limit exceeded"):
            session.feed_run("await asyncio.wait_for(asyncio.Event().wait(), 2)")


def test_frozen_clock_stops_process_time_too(pool):
    with pool.checkout(os_policy={"datetime": datetime.datetime(2030, 1, 1)}) as session:
        assert session.feed_run("import time\ntime.process_time()") == 0

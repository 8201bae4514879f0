"""Gives the data libraries huge, odd and meddling arguments, and forged dumps. None may crash the worker, or overrun
the time limit by so much that the pool kills it. `SWEEP_CALLS=N` makes more calls, and `SWEEP_DUMPS=N` more dumps.
"""

import os
import random
from contextlib import suppress
from pathlib import Path

import montane
import pytest
import xxhash
from fixtures import standard_binary

SWEEPS = Path(__file__).parents[3] / "tests/sweeps"
PRELUDE = (SWEEPS / "data.py").read_text(encoding="utf-8")
LIMITS = {"max_feed_duration_secs": 0.1, "max_memory": 128 << 20}
BATCH = 50


@pytest.fixture(scope="module")
def pool():
    options = {"execution_clock": "cpu", "request_timeout": 30, "feed_duration_limit_grace": 1}
    with montane.Monty(binary_path=standard_binary(), **options) as shared:
        yield shared


def faults(pool, prelude, first, end):
    begun = [first - 1, ""]

    def note(stream, text):
        for line in text.splitlines():
            if line.startswith("\0"):
                _, number, begun[1] = line.split(" ", 2)
                begun[0] = int(number)

    while begun[0] + 1 < end:
        try:
            with pool.checkout(limits=LIMITS, print_flush_interval=0) as session:
                session.load_session(prelude)
                while (start := begun[0] + 1) < end:
                    try:
                        session.feed_run(f"sweep(range({start}, {min(start + BATCH, end)}))", print_callback=note)
                    except montane.MontyRuntimeError:
                        begun[0] = max(begun[0], start)
        except montane.MontyCrashedError as error:
            yield f"{begun[1]}: {error}"


def test_no_call_crashes_or_overruns(pool):
    first, count = int(os.environ.get("SWEEP_FIRST", "0")), int(os.environ.get("SWEEP_CALLS", "400"))
    with pool.checkout() as session:
        assert session.feed_run(PRELUDE + "len(TARGETS)") > 2000
        prelude = session.dump()
    assert "\n".join(faults(pool, prelude, first, first + count)) == ""


def forged(dump, seed):
    """With a byte or two of its last objects changed, and a checksum to match."""
    chance, body = random.Random(seed), bytearray(dump[:-8])
    for _ in range(chance.choice([1, 1, 2])):
        at = chance.randrange(dump.rindex(b"the objects follow"), len(body) - int.from_bytes(body[-2:], "little") - 2)
        body[at] = chance.choice([body[at] + 1, body[at] - 1, body[at] + 2, 0, 127, chance.randrange(256)]) % 256
    return bytes(body) + xxhash.xxh3_64_intdigest(body).to_bytes(8, "little")


@pytest.mark.parametrize("library", ["numpy", "pandas", "charts"])
def test_no_forged_dump_crashes_or_overruns(pool, library):
    with pool.checkout() as session:
        session.feed_run((SWEEPS / "data_objects.py").read_text(encoding="utf-8"))
        session.feed_run(f"use(buried([*of_{library}()]))\nchain = buried([*of_{library}()])")
        dump = session.dump()
        if dump.startswith(b"MNTZ"):
            dump = session.feed_run("from compression import zstd\nzstd.decompress(frame)", inputs={"frame": dump[8:]})
    count, loaded, crashes = int(os.environ.get("SWEEP_DUMPS", "60")), 0, []
    for seed in range(count):
        try:
            with suppress(montane.MontyRuntimeError, ValueError), pool.checkout(limits=LIMITS) as session:
                session.load_session(forged(dump, seed))
                loaded += 1
                session.feed_run("use(chain)")
        except montane.MontyCrashedError as error:
            crashes.append(f"{seed}: {error}")
    assert "\n".join(crashes) == ""
    assert loaded > count / 10

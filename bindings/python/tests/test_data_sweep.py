"""Calls numpy and pandas with huge, odd and meddling arguments. No call may crash the worker, or overrun the time limit
by so much that the pool kills it. `SWEEP_CALLS=N` makes more calls.
"""

import os
from pathlib import Path

import montane
from fixtures import standard_binary

PRELUDE = (Path(__file__).parents[3] / "tests/sweeps/data.py").read_text(encoding="utf-8")
LIMITS = {"max_feed_duration_secs": 0.1, "max_memory": 128 << 20}
BATCH = 50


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


def test_no_call_crashes_or_overruns():
    first, count = int(os.environ.get("SWEEP_FIRST", "0")), int(os.environ.get("SWEEP_CALLS", "400"))
    options = {"execution_clock": "cpu", "request_timeout": 30, "feed_duration_limit_grace": 1}
    with montane.Monty(binary_path=standard_binary(), **options) as pool:
        with pool.checkout() as session:
            assert session.feed_run(PRELUDE + "len(TARGETS)") > 2000
            prelude = session.dump()
        assert "\n".join(faults(pool, prelude, first, first + count)) == ""

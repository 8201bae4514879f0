"""Calls native functions with huge counts, large values and endless iterators, under small limits.

Each call must stop soon after the time limit, by the worker's CPU time, and stay near the memory limit, by its
resident size. By default a sample of the functions is called; `SWEEP_STRIDE=1` calls all. It needs a release build.
"""

import contextlib
import os
import re
import shlex
from pathlib import Path

import montane
import pytest
from montane._pool import BUNDLED_BINARY
from servers import linux_only

pytestmark = linux_only

SWEEPS = Path(__file__).parents[3] / "tests/sweeps"
PRELUDE = (SWEEPS / "catalog.py").read_text() + (SWEEPS / "huge.py").read_text()
SECONDS, SPARE_SECONDS, MEMORY = 0.01, 0.1, 24 << 20
NOTICEABLE_SECONDS = 0.0003
QUIET = {"print_callback": lambda stream, text: None}


def checkout(pool, **limits):
    return pool.checkout(limits={"max_suspensions": 10**9, **limits}, os_policy={"sleep": "zero"})


class Worker:
    """A new process, with the prelude loaded under the small limits."""

    def __init__(self, binary, prelude):
        self.stack = contextlib.ExitStack()
        options = {"binary_path": binary, "max_processes": 1, "execution_clock": "cpu", "request_timeout": 10}
        pool = self.stack.enter_context(montane.Monty(**options, feed_duration_limit_grace=5))
        self.session = self.stack.enter_context(checkout(pool, max_feed_duration_secs=SECONDS, max_memory=MEMORY))
        self.proc = Path(f"/proc/{self.session.worker_pid}")
        self.empty = self.peak_memory()
        self.session.load_session(prelude)
        self.clocks = [self.stack.enter_context(it.open("rb", 0)) for it in self.proc.glob("task/*/schedstat")]

    def seconds(self):
        return sum(int(os.pread(clock.fileno(), 99, 0).split()[0]) for clock in self.clocks) / 1e9

    def peak_memory(self):
        """Without the pages of the executable."""
        sizes = dict(re.findall(r"(VmHWM|RssFile):\s*(\d+)", (self.proc / "status").read_text()))
        return int(sizes["VmHWM"]) - int(sizes["RssFile"]) << 10

    def feed(self, code):
        """The name of the exception that ends it, and the time that it takes."""
        start, ending = self.seconds(), None
        try:
            self.session.feed_run(code, **QUIET)
        except montane.MontyRuntimeError as error:
            ending = type(error.exception()).__name__
        return ending, self.seconds() - start

    def fault(self, template, expressions, may_repeat):
        call, how = template.format(*(f"a{index}" for index in range(len(expressions)))), ""
        try:
            # On a slow machine, making the values may itself take more than one feed.
            if all(self.feed(f"prepare({expressions!r})")[0] for _ in range(20)):
                return "its arguments cannot be made"
            ending, seconds = self.feed(f"made.clear()\nfinish({call})")
            if may_repeat and ending != "TimeoutError" and NOTICEABLE_SECONDS < seconds < SECONDS:
                # Work that pays no steps never reaches a checkpoint, however often it is done.
                count, how = int(1.5 * SPARE_SECONDS / seconds), " in a loop"
                _, seconds = self.feed(f"for _ in range({count}):\n try: {call}\n except Exception: pass")
        except montane.MontyCrashedError as error:
            return str(error)
        if seconds > SECONDS + SPARE_SECONDS:
            return f"{seconds:.2f} s{how}"
        memory = self.peak_memory() - self.empty
        return f"{memory >> 20} MiB" if memory > 1.5 * MEMORY else None


def faults(binary, prelude, functions):
    """The first fault of each function. One counts if it happens again in a new worker."""
    worker = Worker(binary, prelude)
    for calls in functions:
        met = set()
        for template, expressions in calls:
            may_repeat = not met.issuperset(enumerate(expressions))
            met.update(enumerate(expressions))
            for _ in range(2):
                if not (fault := worker.fault(template, expressions, may_repeat)):
                    break
                worker.stack.close()
                worker = Worker(binary, prelude)
            else:
                yield f"{template.format(*(f'({it})' for it in expressions))}: {fault}"
                break
    worker.stack.close()


@pytest.fixture(scope="module")
def planner():
    with montane.Monty() as pool, checkout(pool) as session:
        session.feed_run(PRELUDE)
        yield session, session.dump()


@pytest.fixture
def binary(tmp_path):
    """The worker, with an allocator that gives freed pages back at once, so that what is resident is what it holds."""
    script = tmp_path / "worker"
    script.write_text(f'#!/bin/sh\nMIMALLOC_PURGE_DELAY=0 exec {shlex.quote(BUNDLED_BINARY)} "$@"\n')
    script.chmod(0o755)
    return script


def test_native_functions_keep_to_the_limits(binary, planner):
    session, prelude = planner
    stride = int(os.environ.get("SWEEP_STRIDE", "24"))
    plans = [session.feed_run(f"plan({owner!r}, HUGE, {stride})", **QUIET) for owner in session.feed_run("owners()")]
    functions = [calls for plan in plans for calls in plan]
    print(f"{sum(map(len, functions))} calls of {len(functions)} functions")
    assert sum(map(len, functions)) > 40_000 // stride // 2
    assert list(faults(binary, prelude, functions)) == []

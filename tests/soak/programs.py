"""What the soak test feeds its sessions, and what each feed must give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import montane


@dataclass(frozen=True)
class Program:
    """Code that takes the input `n`, and calls `begun()` before anything slow."""

    code: str
    value: Callable[[int], object] | None = None
    error: str | None = None
    """The start of the error that it ends with."""
    output: Callable[[int], str] = lambda n: ""
    limits: montane.ResourceLimits = field(default_factory=montane.ResourceLimits)
    needs_async: bool = False

    @property
    def is_endless(self) -> bool:
        return self.value is None and self.error is None


def _lines(n: int) -> str:
    return "".join(f"{n} {i}\n" for i in range(200))


PROGRAMS: dict[str, Program] = {
    "compute": Program("sum(i * n for i in range(2000))", lambda n: n * 1999 * 1000),
    "calls": Program(
        "sorted(range(8), key=lambda i: -double(i + n)), double(n)", lambda n: ([*range(7, -1, -1)], 2 * n)
    ),
    "hook": Program("class K:\n    def __hash__(self): return double(n)\nlen({K(), K()}) + n", lambda n: n + 2),
    "large": Program("double(str(n) * 20_000)[1:]", lambda n: (str(n) * 40_000)[1:]),
    "prints": Program("for i in range(200): print(n, i, flush=i % 50 == 0)\nn", lambda n: n, output=_lines),
    "files": Program(
        "with open('/data/new', 'w') as f: f.write(str(n))\nopen('/data/old').read() + open('/data/new').read()",
        lambda n: f"old{n}",
    ),
    "sleep": Program("import time\ntime.sleep(0.001)\nn", lambda n: n),
    "gather": Program(
        "import asyncio\nawait asyncio.gather(*(later(n + i) for i in range(5))), await later(n)",
        lambda n: ([n + i for i in range(5)], n),
        needs_async=True,
    ),
    "cancelled": Program("never().cancel()\nawait later(n)", lambda n: n, needs_async=True),
    "raise": Program("{}[double(n)]", error="KeyError"),
    "host error": Program("double(None)", error="TypeError"),
    "time limit": Program(
        "while True: pass", error="TimeoutError: time limit", limits={"max_feed_duration_secs": 0.002}
    ),
    "step limit": Program("sum(range(10**12))", error="TimeoutError", limits={"max_feed_steps": 20_000}),
    "memory limit": Program(
        "[str(n) * 10_000 + str(i) for i in range(10**6)]", error="MemoryError", limits={"max_memory": 2 << 20}
    ),
    "recursion limit": Program("def f(): f()\nf()", error="RecursionError", limits={"max_recursion_depth": 100}),
    "call limit": Program(
        "while True: double(n)", error="RuntimeError: suspension limit", limits={"max_suspensions": 9}
    ),
    "spin": Program("while True: pass"),
    "flood": Program("while True: print(n, flush=True)"),
    "chatter": Program("while True: double(n)", limits={"max_suspensions": 10**12}),
    "long sleep": Program("import time\nwhile True: time.sleep(10)"),
    "long call": Program("await never()", needs_async=True),
    "long calls": Program("import asyncio\nawait asyncio.gather(never(), never())", needs_async=True),
}


def double(value: Any) -> Any:
    return value * 2

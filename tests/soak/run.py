"""Runs many sessions, blocking and async, with seeded kills, interrupts, cancellations and limit hits. Linux only.

It fails on a wrong answer, a hang, growth in the host's memory or descriptors, or a worker or task left behind.
"""

import argparse
import asyncio
import faulthandler
import gc
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import montane
from sessions import Plan, Trial

POOLS, WORKERS = 2, 3
CLIENTS = 5
"""More than the workers, so that some always wait for one."""
ROUNDS, WARM_ROUNDS = 10, 3
HANG_SECONDS = 60
ALLOWED_BYTES, ALLOWED_BLOCKS = 16 << 20, 1000
"""Growth after the warm rounds, however many sessions follow. Allocators and caches move by less."""


def children() -> list[int]:
    """Those that have ended and were not reaped, too."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def descriptors() -> int:
    return len(os.listdir("/proc/self/fd"))


class Usage(NamedTuple):
    resident_bytes: int
    python_blocks: int
    descriptors: int
    templates: int
    """The children beyond the workers of full pools."""

    @classmethod
    def now(cls) -> "Usage":
        gc.collect()
        sys._clear_type_cache()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        templates = len(children()) - POOLS * WORKERS
        return cls(pages * os.sysconf("SC_PAGE_SIZE"), sys.getallocatedblocks(), descriptors(), templates)


class Soak:
    def __init__(self, seed: int, mount: montane.MountDir, disturbers: ThreadPoolExecutor) -> None:
        self._seed, self._mount, self._disturbers = seed, mount, disturbers
        self._started: dict[Plan, float] = {}
        self.endings = Counter[str]()
        self.faults: list[str] = []
        threading.Thread(target=self._watch_for_hangs, daemon=True).start()

    def _watch_for_hangs(self) -> None:
        while True:
            time.sleep(1)
            if hung := [plan for plan, at in self._started.copy().items() if time.monotonic() - at > HANG_SECONDS]:
                print(*self.faults[:20], *(f"hangs: {plan}" for plan in hung), sep="\n", flush=True)
                faulthandler.dump_traceback()
                os._exit(1)

    async def _client(self, pool: montane.Monty | montane.AsyncMonty, numbers: Iterator[int]) -> Counter[str]:
        endings = Counter[str]()
        for n in numbers:
            plan = Plan.choose(self._seed, n, isinstance(pool, montane.AsyncMonty))
            self._started[plan] = time.monotonic()
            try:
                endings[await Trial(plan, pool, self._mount, self._disturbers).run()] += 1
            except (Exception, asyncio.CancelledError) as error:  # noqa: BLE001 - any other ending is a fault
                self.faults.append(f"{plan}: {error!r}")
            del self._started[plan]
        return endings

    async def _round(self, blocking: montane.Monty, pool: montane.AsyncMonty, numbers: range) -> None:
        even, odd = iter(numbers[::2]), iter(numbers[1::2])
        with ThreadPoolExecutor(CLIENTS) as threads:
            results = [*threads.map(lambda _: asyncio.run(self._client(blocking, even)), range(CLIENTS))]
        results += await asyncio.gather(*(self._client(pool, odd) for _ in range(CLIENTS)))
        self.endings += sum(results, Counter[str]())

    async def _usage_when_full(self, blocking: montane.Monty, pool: montane.AsyncMonty) -> Usage:
        """With every place taken, which times out if one was lost, and makes the number of workers the same each time."""
        async with AsyncExitStack() as stack:
            for _ in range(WORKERS):
                stack.enter_context(blocking.checkout())
                await stack.enter_async_context(pool.checkout())
            await asyncio.sleep(0.01)
            if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
                self.faults.append(f"tasks were left behind: {tasks}")
            return Usage.now()

    async def run(self, sessions: int) -> None:
        asyncio.get_running_loop().set_exception_handler(lambda _, context: self.faults.append(f"the loop: {context}"))
        usages = []
        with montane.Monty(max_processes=WORKERS, checkout_timeout=HANG_SECONDS) as blocking:
            async with montane.AsyncMonty(max_processes=WORKERS, checkout_timeout=HANG_SECONDS) as pool:
                for index in range(ROUNDS):
                    end = sessions * (index + 1) // ROUNDS
                    await self._round(blocking, pool, range(sessions * index // ROUNDS, end))
                    usages.append(await self._usage_when_full(blocking, pool))
                    print(f"{end:7} sessions, {len(self.faults)} faults, {usages[-1]}", flush=True)
        warm, last = usages[WARM_ROUNDS - 1], usages[-1]
        # A template comes and goes with its pool's crashes, and has one descriptor.
        steady = len({usage.descriptors - usage.templates for usage in usages}) == 1
        if not steady or not all(0 <= usage.templates <= POOLS for usage in usages):
            self.faults.append("the descriptors or the workers changed in number")
        if last.resident_bytes - warm.resident_bytes > ALLOWED_BYTES:
            self.faults.append("the host's memory grew")
        if last.python_blocks - warm.python_blocks > ALLOWED_BLOCKS:
            self.faults.append("the host's Python objects grew in number")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0, help="chooses each session's plan; the timing still varies")
    options = parser.parse_args()
    descriptors_before = descriptors()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        Path(folder, "old").write_text("old")
        mount = stack.enter_context(montane.MountDir(host_path=folder, virtual_path="/data"))
        soak = Soak(options.seed, mount, stack.enter_context(ThreadPoolExecutor(CLIENTS)))
        asyncio.run(soak.run(options.sessions))
    if left := children():
        soak.faults.append(f"workers were left behind: {left}")
    if descriptors() != descriptors_before:
        soak.faults.append(f"{descriptors() - descriptors_before} descriptors were left open")
    print(dict(soak.endings.most_common()), *soak.faults[:20], f"{len(soak.faults)} faults", sep="\n")
    return 1 if soak.faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Measure `montane serve` over loopback, through `AsyncMontyRemote`. It starts its own servers, and needs Linux.

    python remote.py [--feeds N] [--checkouts N] [--sessions N]

Times are wall clock, and every result is checked. Memory is the proportional set size.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from statistics import quantiles

import montane
from boundary import check, proc_field

BINARY = Path(montane.__file__).with_name("montane")
CONCURRENCY = 8


@contextmanager
def server(*options: object) -> Iterator[tuple[str, int]]:
    """Its URL and its process id."""
    with tempfile.NamedTemporaryFile() as log:
        command = [str(BINARY), "serve", "--listen", "127.0.0.1:0", *map(str, options)]
        with subprocess.Popen(command, stderr=log, env={}) as process:
            try:
                while "\n" not in (text := Path(log.name).read_text()):
                    time.sleep(0.01)
                yield f"http://{json.loads(text.splitlines()[0])['address']}", process.pid
            finally:
                process.terminate()


def report(row: str, figure: float, unit: str) -> None:
    print(f"{row:<44}{figure:>10,.1f} {unit}", flush=True)


async def feed_times(session: montane.AsyncMontySession, feeds: int) -> list[float]:
    times = []
    for n in range(feeds):
        start = time.perf_counter()
        result = await session.feed_run("n + 2", inputs={"n": n})
        times.append(time.perf_counter() - start)
        check(result, n + 2)
    return times


def report_latency(row: str, times: list[float]) -> None:
    percentiles = quantiles(times, n=100)
    report(f"{row}, p50", percentiles[49] * 1e6, "µs")
    report(f"{row}, p99", percentiles[98] * 1e6, "µs")


async def latency(feeds: int) -> None:
    with server() as (url, _):
        async with montane.AsyncMontyRemote(url) as pool, pool.checkout() as session:
            await feed_times(session, 100)
            report_latency("feed", await feed_times(session, feeds))


async def throughput(row: str, checkouts: int, *options: object) -> None:
    async def client(pool: montane.AsyncMontyRemote) -> None:
        for _ in turns:
            async with pool.checkout() as session:
                await feed_times(session, 1)

    turns = iter(range(checkouts))
    with server(*options) as (url, _):
        async with montane.AsyncMontyRemote(url, pre_warm=CONCURRENCY) as pool:
            start = time.perf_counter()
            await asyncio.gather(*(client(pool) for _ in range(CONCURRENCY)))
            report(row, checkouts / (time.perf_counter() - start), "/s")


def megabytes(*pids: int) -> float:
    return sum(proc_field(pid, "smaps_rollup", "Pss") for pid in pids) * 1024 / 1e6


async def memory(count: int, feeds: int) -> None:
    with server("--max-sessions", count) as (url, pid):
        async with montane.AsyncMontyRemote(url, max_processes=count) as pool, AsyncExitStack() as stack:
            sessions = [await stack.enter_async_context(pool.checkout()) for _ in range(count)]
            times = [each for session in sessions for each in await feed_times(session, max(feeds // count, 2))]
            report_latency(f"feed with {count} open sessions", times)
            threads = Path(f"/proc/{pid}/task").iterdir()
            workers = [int(child) for thread in threads for child in (thread / "children").read_text().split()]
            check(len(workers), count)
            report(f"memory with {count} open sessions, server", megabytes(pid), "MB")
            report(f"memory with {count} open sessions, workers", megabytes(*workers), "MB")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--feeds", metavar="N", type=int, default=10_000)
    parser.add_argument("--checkouts", metavar="N", type=int, default=1000)
    parser.add_argument("--sessions", metavar="N", type=int, default=500, help="how many to hold open")
    args = parser.parse_args()
    await latency(args.feeds)
    await throughput("sessions, each in a new worker", args.checkouts)
    await throughput("sessions, in reused workers", args.checkouts, "--max-sessions-per-worker", 1000)
    await memory(args.sessions, args.feeds)


if __name__ == "__main__":
    asyncio.run(main())

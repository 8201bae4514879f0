"""Measure what `Sandbox` costs on a warm pool, with the ten tools of examples/support_agent and two more.

    python sandbox.py

Each figure is the median of its rounds, by the wall clock, and every result is checked.
"""

from __future__ import annotations

import datetime
import sqlite3
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from statistics import median

from boundary import check
from montane import Sandbox

sys.path.insert(0, str(Path(__file__).parents[1] / "examples/support_agent"))
from shop import TABLES, Order, Shop, Status

CALLS, RECORDS = 900, 10_000
ORDERS = [
    Order(
        id=n,
        sku=f"S{n}",
        total=Decimal(n) / 100,
        status=Status.PAID,
        placed=datetime.date(2030, 1, 1 + n % 28),
        address="A",
    )
    for n in range(RECORDS)
]


def price(sku: str, count: int, status: Status | None = None) -> float:
    return 1.5 * count


def all_orders() -> list[Order]:
    return ORDERS


def seconds(action: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def main() -> None:
    db = sqlite3.connect(":memory:")
    db.row_factory = sqlite3.Row
    db.executescript(TABLES)

    def first_run(code: str, text: str) -> float:
        def run() -> None:
            with Sandbox(Shop(db, "c-100").tools()) as sandbox:
                check(sandbox.run(code).text, text)

        return seconds(run, 300)

    print(f"A new sandbox and its first run       {1e3 * first_run('1 + 1', '2'):8.3f} ms")
    print(f"The same, calling a tool              {1e3 * first_run('stock([])', '{}'):8.3f} ms")
    print(f"The same, making a class and an enum  {1e3 * first_run('len(find_orders())', '2'):8.3f} ms")
    with Sandbox([price, all_orders]) as sandbox:
        calls = f"sum(price('a', 2, Status.PAID) for _ in range({CALLS}))"
        each = seconds(lambda: check(sandbox.run(calls).value, 3 * CALLS), 30) / CALLS
        print(f"A typed call                          {1e6 * each:8.1f} µs")
        crossing = seconds(lambda: check(sandbox.run("len(all_orders())").value, RECORDS), 30)
        print(f"{RECORDS:,} records of six fields          {1e3 * crossing:8.1f} ms")
    with Sandbox(Shop(db, "c-100").tools()) as sandbox:
        check(len(sandbox.run("refund(1, 5)").approvals), 1)
        print(f"The dump of a run that waits          {len(sandbox.dump()) / 1e3:8.1f} kB")


if __name__ == "__main__":
    main()

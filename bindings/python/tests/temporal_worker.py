"""A Temporal worker for a test to kill: `temporal_worker.py ADDRESS TASK_QUEUE JOURNAL`."""

import asyncio
import os
import sys
from datetime import timedelta

import montane
from montane.temporal import MontanePlugin
from temporalio import activity
from temporalio.client import Client
from temporalio.worker import Worker

address, task_queue, journal = sys.argv[1:]


def note(text):
    with open(journal, "a") as file:
        print(os.getpid(), text, file=file)


def charge(order):
    note(f"charge-{order}")
    return order * 10


async def ship(order):
    note(f"ship-{order}")
    if order == 2 and activity.info().attempt == 1:
        await asyncio.Event().wait()
    return -order


async def main():
    client = await Client.connect(address)
    async with montane.AsyncMonty() as pool:
        plugin = MontanePlugin(pool, {"charge": charge, "ship": ship}, heartbeat_timeout=timedelta(seconds=3))
        sticky = timedelta(seconds=1)
        await Worker(
            client, task_queue=task_queue, plugins=[plugin], sticky_queue_schedule_to_start_timeout=sticky
        ).run()


asyncio.run(main())

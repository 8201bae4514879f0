"""Timeouts, groups, queues and locks. Nothing depends on how long a step takes."""

import asyncio


async def after(turns, result):
    for _ in range(turns):
        await asyncio.sleep(0)
    if isinstance(result, Exception):
        raise result
    return result


async def timeouts():
    print(await asyncio.sleep(0.001, "slept"), await asyncio.wait_for(after(1, "in time"), 60))
    for limit in (0.001, 0):
        try:
            await asyncio.wait_for(asyncio.sleep(9), limit)
        except TimeoutError as error:
            print(repr(error), type(error.__cause__).__name__)
    try:
        async with asyncio.timeout(60) as scope:
            scope.reschedule(asyncio.get_running_loop().time())
            while True:
                await asyncio.sleep(0)
    except TimeoutError:
        print(scope.expired(), asyncio.current_task().cancelling())
    sleeper = asyncio.create_task(asyncio.sleep(0.001))
    while not sleeper.done():
        await asyncio.sleep(0)


async def waits():
    for when in (asyncio.FIRST_COMPLETED, asyncio.FIRST_EXCEPTION, asyncio.ALL_COMPLETED):
        tasks = [asyncio.create_task(after(*plan)) for plan in [(1, "a"), (9, KeyError()), (18, "c")]]
        done, pending = await asyncio.wait(tasks, return_when=when)
        print(when, [task in done for task in tasks], len(pending))
        await asyncio.gather(*tasks, return_exceptions=True)
    print([len(part) for part in await asyncio.wait([asyncio.Future()], timeout=0.001)])
    print([await next_one for next_one in asyncio.as_completed([after(9, "slow"), after(1, "quick")])])
    print([task.result() async for task in asyncio.as_completed([after(9, "slow"), after(1, "quick")])])
    try:
        async with asyncio.TaskGroup() as group:
            survivor = group.create_task(asyncio.sleep(9))
            group.create_task(after(1, KeyError("k")))
    except* KeyError as errors:
        print(repr(errors), survivor.cancelled())


async def cooperation():
    queue, limit, ready, barrier = asyncio.Queue(1), asyncio.Semaphore(2), asyncio.Event(), asyncio.Barrier(3)

    async def worker(name):
        await ready.wait()
        async with limit:
            print(name, "got", await queue.get())
            queue.task_done()
        print(name, "at", await barrier.wait())

    workers = asyncio.gather(*map(worker, "abc"))
    ready.set()
    for number in range(3):
        await queue.put(number)
    await queue.join()
    await workers


for part in (timeouts, waits, cooperation):
    asyncio.run(part())

"""The order in which tasks run, and how they fail and are cancelled."""

import asyncio


async def work(name, turns, fail=False):
    try:
        for turn in range(turns):
            print(name, turn)
            await asyncio.sleep(0)
    except asyncio.CancelledError as cancelled:
        print(name, "cancelled", cancelled.args)
        raise
    if fail:
        raise ValueError(name)
    return name


class Twice:
    def __await__(self):
        yield
        yield
        return "twice"


async def outcome(awaitable):
    try:
        return await awaitable
    except BaseException as error:
        return repr(error)


async def main():
    shared = asyncio.create_task(work("shared", 1))
    print(shared.get_name(), asyncio.current_task().get_name(), len(asyncio.all_tasks()))
    print(await asyncio.gather(work("a", 2), shared, shared, Twice(), work("b", 1)), await asyncio.gather())
    print(await outcome(asyncio.gather(work("slow", 3), work("bad", 1, True))))
    print(await asyncio.gather(work("bad", 0, True), work("good", 1), return_exceptions=True))

    task = asyncio.create_task(work("victim", 9), name="named")
    task.add_done_callback(lambda done: print("done", done.get_name(), done.cancelled()))
    await asyncio.sleep(0)
    print(task.cancel("why"), task.cancelling(), await outcome(task), task.cancel())

    both = asyncio.gather(work("x", 9), work("y", 9))
    await asyncio.sleep(0)
    print(both.cancel(), await outcome(both))

    loop = asyncio.get_running_loop()
    future = loop.create_future()
    print(future, future.get_loop() is loop, loop.is_running())
    loop.call_soon(future.set_result, 5)
    loop.call_soon(print, "never").cancel()
    print(await future, future, future.exception())
    for misuse in (lambda: future.set_result(1), asyncio.Future().result, lambda: asyncio.create_task(5)):
        try:
            misuse()
        except (asyncio.InvalidStateError, TypeError) as error:
            print(repr(error))

    inner = asyncio.create_task(work("shielded", 2))
    asyncio.shield(inner).cancel()
    print(await inner)
    eager = asyncio.create_task(work("eager", 1), eager_start=True)
    print("started", await eager)
    print(await asyncio.to_thread(divmod, 7, 2))
    asyncio.create_task(work("left behind", 9))
    return "result"


print(asyncio.run(main()))
print(asyncio.run(outcome(work("second run", 1, True))))
try:
    asyncio.get_running_loop()
except RuntimeError as error:
    print(error)

loop = asyncio.new_event_loop()
print(loop.run_until_complete(work("own loop", 1)))
loop.set_exception_handler(lambda _, context: print("handled", repr(context["exception"])))
loop.call_soon(divmod, 1, 0)
loop.call_soon(loop.stop)
loop.run_forever()
loop.close()
with asyncio.Runner() as runner:
    print(runner.run(work("runner", 1)), loop.is_closed())

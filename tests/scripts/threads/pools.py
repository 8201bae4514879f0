# Thread pools, alone and beside event loops.
import asyncio
import contextvars
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed, wait

with ThreadPoolExecutor(max_workers=3) as pool:
    print(list(pool.map(abs, [-1, -2])), sorted(f.result() for f in as_completed(pool.submit(pow, 2, n) for n in range(3))))
    print(repr(pool.submit(divmod, 1, 0).exception()))
    barrier = threading.Barrier(3)
    print(sorted(future.result() for future in wait([pool.submit(barrier.wait) for _ in range(3)]).done))

variable = contextvars.ContextVar("variable")


async def double(n):
    await asyncio.sleep(0)
    return 2 * n


async def main():
    variable.set("inherited")
    loop, barrier, told = asyncio.get_running_loop(), threading.Barrier(2), asyncio.Event()
    print(await asyncio.to_thread(variable.get), await loop.run_in_executor(None, divmod, 7, 2))
    print(sorted(await asyncio.gather(asyncio.to_thread(barrier.wait), asyncio.to_thread(barrier.wait))))
    print(await asyncio.gather(asyncio.to_thread(int, "x"), return_exceptions=True))
    print(await asyncio.to_thread(lambda: asyncio.run_coroutine_threadsafe(double(4), loop).result()))
    print(await asyncio.to_thread(asyncio.run, double(5)))
    threading.Thread(target=loop.call_soon_threadsafe, args=[told.set]).start()
    print(await told.wait())


asyncio.run(main())
print([thread.name for thread in threading.enumerate() if thread.name.startswith("asyncio")])

# A loop that gets its first work in one thread, and runs in another.
loop = asyncio.new_event_loop()
early = loop.create_task(double(1))
runner = threading.Thread(target=loop.run_forever)
runner.start()
print(asyncio.run_coroutine_threadsafe(double(3), loop).result(), loop.is_running(), early.result())
loop.call_soon_threadsafe(loop.stop)
runner.join()
loop.close()

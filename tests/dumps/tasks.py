"""Tasks, futures, timers and asynchronous generators."""

import asyncio, contextvars, sys

name = contextvars.ContextVar("name", default="none")
token = name.set("main")
results = [contextvars.Token.MISSING is token.old_value, len(sys.get_asyncgen_hooks())]
missing = token.old_value


async def numbers():
    try:
        yield pause(1)
        yield await later(2)
    finally:
        results.append(pause("closed"))


class Source:
    def __aiter__(self):
        return pause(None) or numbers()


async def job(label):
    name.set(label)
    return await later(label), name.get()


results.append(await asyncio.gather(job("a"), job("b")))
results.append([number async for number in Source()])
generator = numbers()
results.append(await anext(generator, None))
await generator.aclose()
generator = numbers()
await anext(generator)
closing = generator.aclose()
closing.close()
loop = asyncio.get_running_loop()
future = loop.create_future()
waiter, wrapper = future.__await__(), job("unstarted").__await__()
loop.call_soon(lambda: future.set_result(pause("called back")))
results.append(await future)
wrapper.close()
timer = loop.call_later(1e6, results.append, "never")
results.append(await later("timed"))
timer.cancel()
results.append(await asyncio.sleep(1, "slept"))
name.reset(token)
print(results, name.get())

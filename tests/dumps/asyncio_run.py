"""An event loop that the program starts, and an asynchronous generator that is closed halfway through a step."""

import asyncio


class Once:
    def __await__(self):
        try:
            yield
        finally:
            pause()


async def waiting():
    yield await Once()


async def main():
    step = waiting().asend(None)
    step.send(None)
    step.close()
    return await later("done")


print(asyncio.run(main()))

"""Async generators and context variables."""

import asyncio
import contextlib
import contextvars


async def numbers(name):
    try:
        for number in range(3):
            await asyncio.sleep(0)
            try:
                if sent := (yield number):
                    print(name, "got", sent)
            except KeyError:
                yield "caught"
    finally:
        await asyncio.sleep(0)
        print(name, "closed")


async def stubborn():
    try:
        yield 1
    finally:
        yield 2


@contextlib.asynccontextmanager
async def managed():
    yield "inside"
    print("after")


async def failure(awaitable):
    try:
        await awaitable
    except Exception as error:
        return repr(error)


user = contextvars.ContextVar("user", default="nobody")
kept = []


async def act_as(name):
    before = user.get()
    user.set(name)
    await asyncio.sleep(0)
    return before, user.get()


async def main():
    print([number async for number in numbers("all")])
    steps = numbers("steps")
    print(await anext(steps), await steps.asend("hello"), await steps.athrow(KeyError), steps.ag_running)
    print(await steps.aclose(), await anext(steps, "default"), await failure(anext(steps)), aiter(steps) is steps)
    refusing = stubborn()
    first = anext(refusing)
    print(await first, await failure(first), await failure(refusing.aclose()))
    shared = numbers("shared")
    print(await asyncio.gather(anext(shared), failure(anext(shared))), await shared.aclose())
    async with managed() as value:
        print(value)
    try:
        async for _ in [1]:
            pass
    except TypeError as error:
        print(error)

    user.set("main")
    print(await asyncio.gather(act_as("a"), act_as("b")), user.get())
    kept.append(numbers("unfinished"))
    await anext(kept[0])


asyncio.run(main())
with user.set("outer") as token:
    context = contextvars.copy_context()
    context.run(user.set, "inner")
    print(user.get(), context[user], len(context), token.old_value, token.var is user)
print(user.get(), user in contextvars.Context())

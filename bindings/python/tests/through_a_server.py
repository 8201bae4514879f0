"""A `SANDBOX_MODULE` for the acceptance tests, in which every pool is an `AsyncMontyRemote` of the server at
`MONTANE_URL`. Its sessions and snapshots block when they are called with no event loop running."""

import asyncio
import functools
import inspect
import os

import montane
from montane import *

FunctionSnapshot, FutureSnapshot = montane.AsyncFunctionSnapshot, montane.AsyncFutureSnapshot
NameLookupSnapshot, MontySession = montane.AsyncNameLookupSnapshot, montane.AsyncMontySession

loop = asyncio.new_event_loop()


def blocking(method):
    @functools.wraps(method)
    def call(*args, **kwargs):
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            return method(*args, **kwargs)
        return loop.run_until_complete(method(*args, **kwargs))

    return call


class AsyncMonty(montane.AsyncMontyRemote):
    def __init__(self, **options):
        super().__init__(os.environ["MONTANE_URL"], **options)


Monty = AsyncMonty

for cls in (MontySession, FunctionSnapshot, FutureSnapshot, NameLookupSnapshot):
    for name, method in inspect.getmembers(cls, inspect.iscoroutinefunction):
        if not name.startswith("_"):
            setattr(cls, name, blocking(method))
for cls in (Monty, MontySession):
    cls.__enter__, cls.__exit__ = blocking(cls.__aenter__), blocking(cls.__aexit__)

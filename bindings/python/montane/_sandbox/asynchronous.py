"""`AsyncSandbox`, for asyncio."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Coroutine, Mapping
from typing import Any, Self
from weakref import WeakKeyDictionary

from .._async_pool import AsyncMonty
from .._pool import Monty
from .base import BaseSandbox
from .outcome import Outcome
from .run import Job

_shared_pools: WeakKeyDictionary[asyncio.AbstractEventLoop, AsyncMonty] = WeakKeyDictionary()
"""An async pool belongs to one event loop. Its workers end when the loop is collected."""


class _OnTheLoop:
    async def get(self, result: Any) -> Any:
        return await result

    def start(self, call: Coroutine[Any, Any, bytes]) -> Job:
        return asyncio.create_task(call)

    async def wait(self, jobs: Collection[Any], timeout: float | None) -> None:
        await asyncio.wait(jobs, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)


class AsyncSandbox(BaseSandbox):
    """As `Sandbox`, with `await`, for use in an `async with` block. All tools run on the event loop.

    Its pool may be an `AsyncMonty` or an `AsyncMontyRemote`. Cancelling a run ends it and its calls, and keeps the sandbox.
    """

    _waiter = _OnTheLoop()

    def _check_pool(self, pool: object) -> None:
        if isinstance(pool, Monty):
            raise TypeError("the pool of an AsyncSandbox must be an AsyncMonty or an AsyncMontyRemote")

    async def _enter_session(self) -> Any:
        pool, loop = self._pool, asyncio.get_running_loop()
        if pool is None:
            pool = _shared_pools.get(loop) or _shared_pools.setdefault(loop, await AsyncMonty().__aenter__())
        return await pool.checkout(**self._options).__aenter__()

    async def _exit_session(self) -> None:
        await self._session.__aexit__()

    async def __aenter__(self) -> Self:
        await self._open()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._close()

    async def run(self, code: str, inputs: Mapping[str, Any] | None = None) -> Outcome:
        """As `Sandbox.run`."""
        return await self._run(code, inputs)

    async def resume(self, decisions: Mapping[str, bool | str]) -> Outcome:
        """As `Sandbox.resume`."""
        return await self._resume(decisions)

    async def dump(self) -> bytes:
        """As `Sandbox.dump`."""
        return await self._save()

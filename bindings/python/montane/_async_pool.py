"""Pools for asyncio."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Self

from ._async_session import AsyncMontySession
from ._pool import BasePool

if TYPE_CHECKING:
    from ._core import Options
    from ._types import ExternalModules


class Capacity:
    """The places in a pool, waited for on the event loop, and the threads that wait for long turns."""

    def __init__(self, places: int, timeout: float | None) -> None:
        self._free, self._timeout = asyncio.Semaphore(places), timeout
        # Threads start on demand and end with this object. A session can hold three: a turn, and the jobs that abandon
        # the feed and close the session after it. So no session waits for the threads of another.
        self.threads = ThreadPoolExecutor(3 * max(places, 1), thread_name_prefix="montane")

    async def acquire(self) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                await self._free.acquire()
        except TimeoutError:
            raise TimeoutError("no worker became free within the checkout timeout") from None

    def release(self) -> None:
        self._free.release()


class AsyncMonty(BasePool[AsyncMontySession]):
    """As `Monty`, for use in an `async with` block."""

    _capacity: Capacity | None = None

    async def __aenter__(self) -> Self:
        self._core.start()
        self._capacity = Capacity(self._core.max_processes, self._checkout_timeout)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._capacity = None
        self._close()

    def _session(self, options: Options, external_modules: ExternalModules | None) -> AsyncMontySession:
        return AsyncMontySession(self._core, options, external_modules, self._places(), self._stream_async_calls)

    def _places(self) -> Capacity:
        if self._capacity is None:
            raise RuntimeError("the pool is not open: use it in an `async with` block")
        return self._capacity

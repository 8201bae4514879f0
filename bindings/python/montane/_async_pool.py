"""Pools for asyncio."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Self

from . import _core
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
        self._holders: set[AsyncMontySession] = set()
        self._is_closed = False

    async def acquire(self, session: AsyncMontySession) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                await self._free.acquire()
        except TimeoutError:
            raise TimeoutError(_core.POOL_EXHAUSTED) from None
        if self._is_closed:
            self._free.release()
            raise RuntimeError("the pool is closed")
        self._holders.add(session)

    def release(self, session: AsyncMontySession) -> None:
        self._holders.discard(session)
        self._free.release()

    def close(self) -> None:
        """Wake the feeds that wait for host coroutines, and the first waiter for a place, which wakes the next."""
        self._is_closed = True
        self._free.release()
        for session in list(self._holders):
            session.interrupt()


class AsyncMonty(BasePool[AsyncMontySession]):
    """As `Monty`, for use in an `async with` block."""

    _capacity: Capacity | None = None

    async def __aenter__(self) -> Self:
        self._core.start()
        self._capacity = Capacity(self._core.max_processes, self._checkout_timeout)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        capacity, self._capacity = self._capacity, None
        self._close()
        if capacity is not None:
            capacity.close()

    def _session(self, options: Options, external_modules: ExternalModules | None) -> AsyncMontySession:
        return AsyncMontySession(self._core, options, external_modules, self._places(), self._stream_async_calls)

    def _places(self) -> Capacity:
        if self._capacity is None:
            raise RuntimeError("the pool is not open: use it in an `async with` block")
        return self._capacity

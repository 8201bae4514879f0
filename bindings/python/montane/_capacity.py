"""The places in an async pool."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor

from . import _core
from ._base_session import BaseSession


class Capacity:
    """The places in a pool, waited for on the event loop, and the threads that wait for long turns."""

    def __init__(self, places: int, timeout: float | None) -> None:
        self._free, self._timeout = asyncio.Semaphore(places), timeout
        # Threads start on demand and end with this object. A session can hold three: a turn, and the jobs that abandon
        # the feed and close the session after it. So no session waits for the threads of another.
        self.threads = ThreadPoolExecutor(3 * max(places, 1), thread_name_prefix="montane")
        self._holders: set[BaseSession] = set()
        self._is_closed = False

    async def acquire(self, session: BaseSession) -> None:
        try:
            async with asyncio.timeout(self._timeout):
                await self._free.acquire()
        except TimeoutError:
            raise TimeoutError(_core.POOL_EXHAUSTED) from None
        if self._is_closed:
            self._free.release()
            raise RuntimeError("the pool is closed")
        self._holders.add(session)

    def release(self, session: BaseSession) -> None:
        self._holders.discard(session)
        self._free.release()

    def close(self) -> None:
        """Wake the feeds that wait for host coroutines, and the first waiter for a place, which wakes the next."""
        self._is_closed = True
        self._free.release()
        for session in list(self._holders):
            session.interrupt()

"""The host coroutines that one async session has started."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Collection
from functools import partial
from typing import Any, TypeAlias

from ._crossing import MISSING

Outcome: TypeAlias = tuple[bool, object]
"""Whether a call failed, and its exception or its value."""


class Tasks:
    """Tasks by call id, with a wait that costs nothing for the tasks that are not done."""

    def __init__(self) -> None:
        self._running: dict[int, asyncio.Future[Any]] = {}
        self._outcomes: dict[int, Outcome] = {}
        self._changed = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self.interrupted = False

    def start(self, call_id: int, awaitable: Awaitable[Any]) -> None:
        task = self._running[call_id] = asyncio.ensure_future(awaitable)
        task.add_done_callback(partial(self._finish, call_id))

    def _finish(self, call_id: int, task: asyncio.Future[Any]) -> None:
        error = asyncio.CancelledError() if task.cancelled() else task.exception()
        if self._running.get(call_id) is task:
            del self._running[call_id]
            self._outcomes[call_id] = (False, task.result()) if error is None else (True, error)
            self._changed.set()

    def has_any(self, call_ids: Collection[int]) -> bool:
        return any(call_id in self._running or call_id in self._outcomes for call_id in call_ids)

    async def wait(self, call_ids: Collection[int], timeout: float | None = None) -> dict[int, Outcome]:
        """The outcomes of those calls that are done, once there is one; none after the timeout or an interrupt."""
        try:
            async with asyncio.timeout(timeout):
                while not self.interrupted and self._outcomes.keys().isdisjoint(call_ids):
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            pass
        wanted = set(call_ids)
        return {call_id: self._outcomes.pop(call_id) for call_id in list(self._outcomes) if call_id in wanted}

    async def settle(self, call_ids: Collection[int], timeout: float | None) -> dict[int, Outcome]:
        """As `wait`, for calls that the sandbox holds a future of, and so can no longer be declined."""
        outcomes = await self.wait(call_ids, timeout)
        for call_id, (_, value) in outcomes.items():
            if value is MISSING:
                outcomes[call_id] = (True, RuntimeError("the call is not supported in this environment"))
        return outcomes

    def interrupt(self) -> None:
        """End the current wait, from any thread."""
        self.interrupted = True
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._changed.set)

    def cancel(self) -> None:
        for task in self._running.values():
            task.cancel()
        self._running.clear()
        self._outcomes.clear()

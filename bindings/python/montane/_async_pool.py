"""Pools for asyncio."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from ._async_session import AsyncMontySession
from ._capacity import Capacity
from ._pool import BasePool

if TYPE_CHECKING:
    from ._core import Options
    from ._types import ExternalModules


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

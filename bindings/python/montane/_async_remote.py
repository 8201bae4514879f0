"""Pools whose workers are on servers."""

from __future__ import annotations

import asyncio
import contextvars
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

from . import _core
from ._async_pool import AsyncMonty
from ._async_session import AsyncMontySession
from ._errors import MontyConfigurationError, MontyError

if TYPE_CHECKING:
    from ._types import ExternalModules
    from ._values import Values

Headers: TypeAlias = list[tuple[str, str]]


class _Ticket:
    """Opens one session. Its headers are first made by the task that checks out, and later in that task's context."""

    def __init__(self, pool: _core.RemotePool, headers: Callable[[], Headers]) -> None:
        self._pool = pool
        self._headers = chain([headers()], iter(partial(contextvars.copy_context().run, headers), None))

    def checkout(self, options: _core.Options, values: Values) -> _core.Session:
        return self._pool.checkout(options, values, self._headers.__next__)


class _RemoteSession(AsyncMontySession):
    async def _take_worker(self) -> None:
        def close_if_opened(job: Future[None]) -> None:
            if self._opened is not None:
                self._opened.close()

        opening = self._capacity.threads.submit(self._open)
        try:
            await asyncio.wrap_future(opening)
        except asyncio.CancelledError:
            opening.add_done_callback(close_if_opened)
            raise


class AsyncMontyRemote(AsyncMonty):
    """As `AsyncMonty`, with the workers of `montane serve`. Mounts and host functions stay in this process."""

    def __init__(
        self,
        url: str,
        *,
        max_processes: int | None = None,
        checkout_timeout: float | None = 30.0,
        request_timeout: float | None = 10.0,
        metadata: Callable[[], Mapping[str, str]] | Mapping[str, str] | None = None,
        feed_duration_limit_grace: float | None = 1.0,
        turn_duration_limit_grace: float | None = 1.0,
        auto_resume: bool = True,
        max_decode_bytes: int | None = None,
        stream_async_calls: bool = True,
        pre_warm: int = 0,
        pre_warm_wait: bool = True,
        token: str | None = None,
        ca_file: str | PathLike[str] | None = None,
        dump_key: bytes | None = None,
    ) -> None:
        """Nothing connects until a session is opened. The options that are not listed here are those of `Monty`.

        Args:
            url: `http://` or `https://`, a host and a port.
            max_processes: The most sessions at once, by default 64.
            request_timeout: Seconds for one turn or request, and also for opening a session or finding it a new server.
            metadata: gRPC headers, or a function that gives them at each checkout. When a session moves, the function
                is called again, on another thread.
            auto_resume: Carry on at another server when one hands a session back, instead of raising `MontyShutdown`.
            max_decode_bytes: The largest message to take from a server; by default what the memory limit allows.
            pre_warm: Sessions to open and close when the `async with` block starts, so that connections are ready.
            pre_warm_wait: Whether the block waits for that, and fails if it does.
            token: The server's bearer token.
            ca_file: Certificates to trust, in PEM, in place of the system's.
        """
        if not (metadata is None or callable(metadata) or isinstance(metadata, Mapping)):
            raise TypeError(f"metadata must be a mapping or a function, not {type(metadata).__name__}")
        super().__init__(
            min_processes=0,
            max_processes=max(_core.DEFAULT_REMOTE_SESSIONS, pre_warm) if max_processes is None else max_processes,
            checkout_timeout=checkout_timeout,
            request_timeout=request_timeout,
            feed_duration_limit_grace=feed_duration_limit_grace,
            turn_duration_limit_grace=turn_duration_limit_grace,
            dump_key=dump_key,
            packages=[],
            stream_async_calls=stream_async_calls,
        )
        if not 0 <= pre_warm <= self._core.max_processes:
            raise MontyConfigurationError("pre_warm must be from 0 to max_processes")
        certificates = None if ca_file is None else Path(ca_file).read_bytes()
        self._connect = partial(_core.RemotePool, url, self._core, auto_resume, max_decode_bytes, certificates)
        self._metadata, self._token = metadata, token
        self._pre_warm, self._pre_warm_wait = pre_warm, pre_warm_wait
        self._warming: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        remote = self._connect()
        await super().__aenter__()
        self._remote = remote
        if not self._pre_warm_wait:
            self._warming = asyncio.create_task(self._warm_quietly())
            return self
        try:
            await self._warm()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        if self._warming is not None:
            self._warming.cancel()
        self._remote.close()
        del self._remote
        await super().__aexit__()

    async def _warm(self) -> None:
        async with AsyncExitStack() as sessions:
            for _ in range(self._pre_warm):
                await sessions.enter_async_context(self.checkout())

    async def _warm_quietly(self) -> None:
        # The first checkout meets the same error, and has a caller to tell.
        with suppress(MontyError, TimeoutError):
            await self._warm()

    def _headers(self) -> Headers:
        given = self._metadata() if callable(self._metadata) else self._metadata or {}
        if not isinstance(given, Mapping) or not all(isinstance(part, str) for pair in given.items() for part in pair):
            raise TypeError("metadata must be a mapping of str to str, or return one")
        return [*given.items(), *([] if self._token is None else [("authorization", f"Bearer {self._token}")])]

    def _session(self, options: _core.Options, external_modules: ExternalModules | None) -> AsyncMontySession:
        places, ticket = self._places(), _Ticket(self._remote, self._headers)
        return _RemoteSession(ticket, options, external_modules, places, self._stream_async_calls)

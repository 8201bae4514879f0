"""Async sessions, and the loop that runs their feeds."""

from __future__ import annotations

import asyncio
import concurrent.futures
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from ._async_snapshots import AsyncSnapshot, async_snapshot
from ._base_session import BaseSession, NoAutomaticAnswer
from ._errors import MontyCrashedError, MontyRuntimeError, MontySyntaxError, MontyTypingError
from ._tasks import Tasks

if TYPE_CHECKING:
    from ._base_session import Lender
    from ._capacity import Capacity
    from ._core import Options, Step
    from ._responder import Responder
    from ._types import Callbacks, ExternalModules, FeedOptions, Mounts

T = TypeVar("T")

_STEPS_BETWEEN_YIELDS = 128
"""A feed whose steps are all ready at once still lets other tasks run this often."""

_UNNUMBERED = -1
"""The key of the one task at a time whose result is the answer itself."""


class AsyncMontySession(BaseSession):
    """As `MontySession`, with `await`. Host functions, methods, handlers and factories may be coroutine functions.

    A turn that ends within microseconds is taken on the event loop. A longer one is waited for on a thread, which also
    does the work of mounts. Callbacks always run on the event loop. Cancelling a feed interrupts it, cancels the host
    coroutines that it started, and keeps the session.
    """

    _is_async = True

    def __init__(
        self,
        pool: Lender,
        options: Options,
        external_modules: ExternalModules | None,
        capacity: Capacity,
        streams: bool,
    ) -> None:
        super().__init__(pool, options, external_modules)
        self._capacity, self._streams = capacity, streams
        self._tasks: Tasks
        self._job: concurrent.futures.Future[Any] | None = None
        """The last thing given to a thread. It goes on when the task that waited for it is cancelled."""
        self._job_is_orphaned = False

    async def __aenter__(self) -> Self:
        with self._checking_out():
            await self._capacity.acquire(self)
            try:
                self._tasks = Tasks()
                await self._take_worker()
            except BaseException:
                self._capacity.release(self)
                raise
        return self

    async def _take_worker(self) -> None:
        self._open()

    async def __aexit__(self, *exc_info: object) -> None:
        self._tasks.cancel()
        if self._job is None or self._job.done():
            self._core.close()
            self._capacity.release(self)
            return
        self._core.interrupt()
        closing = asyncio.wrap_future(self._after_the_job(self._core.close))
        closing.add_done_callback(lambda _: self._capacity.release(self))
        await asyncio.shield(closing)

    def interrupt(self) -> None:
        """From any thread, end the running feed with a `KeyboardInterrupt` that it cannot catch. Globals are kept."""
        super().interrupt()
        if self._opened is not None:
            self._tasks.interrupt()

    async def feed_run(self, code: str, **options: Unpack[FeedOptions]) -> Any:
        """As `MontySession.feed_run`. Calls of coroutine functions run concurrently, as tasks of the host."""
        await self._ready()
        return (await self._run(self._feed(code, False, **options), False))[1]

    async def feed_start(self, code: str, **options: Unpack[FeedOptions]) -> AsyncSnapshot:
        """As `MontySession.feed_start`."""
        await self._ready()
        return await self._advance(self._feed(code, True, **options))

    async def dump(self) -> bytes:
        """As `MontySession.dump`."""
        await self._ready()
        return await self._on_a_thread(self._core.dump)

    async def load_session(self, state: bytes) -> None:
        """As `MontySession.load_session`."""
        await self._ready()
        await self._on_a_thread(self._load, state)

    async def load_snapshot(
        self, state: bytes, *, mount: Mounts | None = None, **callbacks: Unpack[Callbacks]
    ) -> AsyncSnapshot:
        """As `MontySession.load_snapshot`."""
        responder = self._responder(**callbacks)
        await self._ready()
        try:
            await self._on_a_thread(self._load, state, responder, mount)
        except asyncio.CancelledError:
            # The load goes on, and nobody will have a snapshot of its feed.
            self._after_the_job(self._core.abandon)
            raise
        return await self._advance(responder)

    async def variables(self) -> dict[str, str]:
        """As `MontySession.variables`."""
        await self._ready()
        return dict(await self._on_a_thread(self._core.variables))

    async def get_session_id(self) -> None:
        """The key under which a server stores the session. montane's stores none: the host keeps dumps itself."""

    async def _ready(self) -> None:
        """Wait for what a cancelled call left running."""
        if self._job_is_orphaned and self._job is not None:
            await asyncio.shield(asyncio.wrap_future(self._after_the_job(lambda: None)))
            self._job_is_orphaned = False

    async def _on_a_thread(self, function: Callable[..., T], *args: object) -> T:
        job = self._capacity.threads.submit(function, *args)
        self._job = job
        try:
            return await asyncio.wrap_future(job)
        except asyncio.CancelledError:
            self._job_is_orphaned = True
            raise

    def _after_the_job(self, function: Callable[[], None]) -> concurrent.futures.Future[None]:
        earlier = [] if self._job is None else [self._job]

        def in_turn() -> None:
            concurrent.futures.wait(earlier)
            function()

        self._job, self._job_is_orphaned = self._capacity.threads.submit(in_turn), True
        return self._job

    async def _advance(self, responder: Responder) -> AsyncSnapshot:
        return async_snapshot(self, responder, await self._run(responder, True), self._advance)

    async def _run(self, responder: Responder, shown: bool) -> Step:
        core, tasks, steps = self._core, self._tasks, 0
        tasks.interrupted = False
        unstarted: Step | None = None
        try:
            while True:
                # Another thread's interrupt may reach the native session before this feed, and the tasks during it.
                if tasks.interrupted:
                    core.interrupt()
                step = core.next(False)
                if step[0] == "pending":
                    step = await self._on_a_thread(core.next, True)
                elif (steps := steps + 1) % _STEPS_BETWEEN_YIELDS == 0:
                    await asyncio.sleep(0)
                # Tasks start in order, so a run of calls to one coroutine function needs only one pass of the loop.
                if unstarted is not None and step[:3] != unstarted:
                    unstarted = None
                    await asyncio.sleep(0)
                tag = step[0]
                if tag == "paused":
                    return step
                if tag == "complete":
                    tasks.cancel()
                    return step
                if tag == "print":
                    responder.print(step)
                elif tag == "futures":
                    if tasks.has_any(step[1]):
                        core.reply("settled", await tasks.settle(step[1], step[2]))
                    else:
                        self._decline_futures(shown)
                elif (awaitable := responder.respond(step)) is not None:
                    is_a_future = await self._answer_later(responder, step, awaitable)
                    unstarted = step[:3] if is_a_future and not self._streams else None
        except NoAutomaticAnswer:
            raise
        except (MontyRuntimeError, MontySyntaxError, MontyTypingError, MontyCrashedError):
            tasks.cancel()
            raise
        except BaseException:
            tasks.cancel()
            core.interrupt()
            self._after_the_job(core.abandon)
            raise

    async def _answer_later(self, responder: Responder, step: Step, awaitable: Awaitable[Any]) -> bool:
        """Answer with a future and return true, or else with the result."""
        is_awaited_inside = step[0] in ("function", "async_os")
        if is_awaited_inside and not (step[0] == "function" and step[6]):
            self._tasks.start(step[5], awaitable)
            self._core.reply("started", None)
            return True
        self._tasks.start(_UNNUMBERED, awaitable)
        # With no outcome the feed was interrupted, and the interrupt replaces the answer.
        failed, value = (await self._tasks.wait([_UNNUMBERED])).get(_UNNUMBERED, (False, None))
        if is_awaited_inside:
            self._core.reply("awaited", (failed, value))
        elif failed:
            self._core.reply("raise", value)
        else:
            responder.deliver(step, value)
        return False

"""Waiting for futures: some of them, each in turn, for a limited time, or without cancelling them."""

import asyncio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Iterable
    from typing import Any, Self

    type Future = asyncio.Future[Any]

FIRST_COMPLETED = "FIRST_COMPLETED"
FIRST_EXCEPTION = "FIRST_EXCEPTION"
ALL_COMPLETED = "ALL_COMPLETED"


async def _until(futures: set[Future], timeout: float | None, is_enough: Callable[[Future], bool]) -> None:
    """Wait until all the futures are done, one is enough, or the time is up. None is cancelled."""
    gate: Future = asyncio.Future()
    unfinished = len(futures)

    def release() -> None:
        if not gate.done():
            gate.set_result(None)

    def note(future: Future) -> None:
        nonlocal unfinished
        unfinished -= 1
        if not unfinished or is_enough(future):
            release()

    timer = None if timeout is None else asyncio.get_running_loop().call_later(timeout, release)
    for future in futures:
        future.add_done_callback(note)
    try:
        await gate
    finally:
        if timer is not None:
            timer.cancel()
        for future in futures:
            future.remove_done_callback(note)


async def wait(
    fs: Iterable[Future], *, timeout: float | None = None, return_when: str = ALL_COMPLETED
) -> tuple[set[Future], set[Future]]:
    """Wait for futures, and return the set of those that are done and the set of the others."""
    if asyncio.isfuture(fs) or asyncio.iscoroutine(fs):
        raise TypeError(f"expect a list of futures, not {type(fs).__name__}")
    if not fs:
        raise ValueError("Set of Tasks/Futures is empty.")
    if return_when not in (FIRST_COMPLETED, FIRST_EXCEPTION, ALL_COMPLETED):
        raise ValueError(f"Invalid return_when value: {return_when}")
    futures = set(fs)
    if any(not asyncio.isfuture(item) and asyncio.iscoroutine(item) for item in futures):
        raise TypeError("Passing coroutines is forbidden, use tasks explicitly.")

    def is_enough(future: Future) -> bool:
        if return_when == FIRST_EXCEPTION:
            return not future.cancelled() and future.exception() is not None
        return return_when == FIRST_COMPLETED

    await _until(futures, timeout, is_enough)
    done = {future for future in futures if future.done()}
    return done, futures - done


async def wait_for(fut: Awaitable[object], timeout: float | None) -> object:
    """Await `fut`, but cancel it and raise TimeoutError once `timeout` seconds have passed."""
    if timeout is None or timeout > 0:
        async with asyncio.timeout(timeout):
            return await fut
    future = asyncio.ensure_future(fut)
    if not future.cancel():
        return future.result()
    await _until({future}, None, bool)
    try:
        return future.result()
    except asyncio.CancelledError as cancelled:
        raise TimeoutError from cancelled


class _AsCompletedIterator:
    def __init__(self, awaitables: Iterable[Awaitable[object]], timeout: float | None) -> None:
        # None in the queue stands for a future that was too late.
        self._finished: asyncio.Queue[Future | None] = asyncio.Queue()
        self._unfinished = dict.fromkeys(map(asyncio.ensure_future, dict.fromkeys(awaitables)))
        self._unclaimed = len(self._unfinished)
        self._timer = None
        for future in self._unfinished:
            future.add_done_callback(self._finish)
        if self._unfinished and timeout is not None:
            self._timer = asyncio.get_event_loop().call_later(timeout, self._expire)

    def _finish(self, future: Future) -> None:
        if future in self._unfinished:
            del self._unfinished[future]
            self._finished.put_nowait(future)
        if self._timer is not None and not self._unfinished:
            self._timer.cancel()

    def _expire(self) -> None:
        while self._unfinished:
            self._unfinished.popitem()[0].remove_done_callback(self._finish)
            self._finished.put_nowait(None)

    def _claim(self, end: type[Exception]) -> None:
        if not self._unclaimed:
            raise end
        self._unclaimed -= 1

    async def _next_future(self) -> Future:
        future = await self._finished.get()
        if future is None:
            raise TimeoutError
        return future

    async def _next_result(self) -> object:
        return (await self._next_future()).result()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Awaitable[object]:
        self._claim(StopIteration)
        return self._next_result()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Future:
        self._claim(StopAsyncIteration)
        return await self._next_future()


def as_completed(fs: Iterable[Awaitable[object]], *, timeout: float | None = None) -> _AsCompletedIterator:
    """Iterate over awaitables of the results in the order that they come, or asynchronously over the futures."""
    if hasattr(type(fs), "__await__"):
        raise TypeError(f"expects an iterable of awaitables, not {type(fs).__name__}")
    return _AsCompletedIterator(fs, timeout)


def shield(arg: Awaitable[object]) -> Future:
    """Return a future with the outcome of `arg`, which can be cancelled without cancelling `arg`."""
    inner = asyncio.ensure_future(arg)
    if inner.done():
        return inner
    outer: Future = asyncio.Future()

    def pass_on(_: Future) -> None:
        if outer.done():
            return
        if inner.cancelled():
            outer.cancel()
        elif (error := inner.exception()) is not None:
            outer.set_exception(error)
        else:
            outer.set_result(inner.result())

    inner.add_done_callback(pass_on)
    outer.add_done_callback(lambda _: inner.remove_done_callback(pass_on))
    return outer

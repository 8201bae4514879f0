"""`Sandbox`, for code that is not async."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Collection, Coroutine, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

from .._pool import Monty
from .base import BaseSandbox
from .outcome import Outcome
from .run import Job

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")

_starting = threading.Lock()


@cache
def _shared_pool(_process: int) -> Monty:
    """By process, since a forked child can use neither its parent's workers nor its threads."""
    pool = Monty().__enter__()
    atexit.register(pool.__exit__)
    return pool


@cache
def _background_loop(_process: int) -> asyncio.AbstractEventLoop:
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="montane-tools", daemon=True).start()
    return loop


class _Blocking:
    async def get(self, result: Any) -> Any:
        return result

    def start(self, call: Coroutine[Any, Any, bytes]) -> Job:
        import asyncio

        with _starting:
            loop = _background_loop(os.getpid())
        return asyncio.run_coroutine_threadsafe(call, loop)

    async def wait(self, jobs: Collection[Any], timeout: float | None) -> None:
        from concurrent.futures import FIRST_COMPLETED, wait

        wait(jobs, timeout if timeout is None else min(timeout, threading.TIMEOUT_MAX), FIRST_COMPLETED)


def _now(work: Coroutine[Any, Any, T]) -> T:
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("a blocking sandbox never suspends")


class Sandbox(BaseSandbox):
    """One conversation: a Python session with typed tools and a private workspace.

    It holds a worker from its first use until the end of its `with` block, or `close`. Sync tools run on the calling
    thread, and async ones on an event loop that has a thread of its own.
    """

    _waiter = _Blocking()

    def _check_pool(self, pool: object) -> None:
        if pool is not None and not isinstance(pool, Monty):
            raise TypeError(f"the pool of a Sandbox must be a Monty; for {type(pool).__name__}, use AsyncSandbox")

    async def _enter_session(self) -> Any:
        with _starting:
            pool = self._pool or _shared_pool(os.getpid())
        return pool.checkout(**self._options).__enter__()

    async def _exit_session(self) -> None:
        self._session.__exit__()

    def _require_open(self) -> None:
        if self._state == "new":
            _now(self._open())
        if self._state == "closed":
            raise RuntimeError("the sandbox is closed")

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Give the worker back. What was not dumped is gone."""
        _now(self._close())

    def run(self, code: str, inputs: Mapping[str, Any] | None = None) -> Outcome:
        """Run a program to its end, or until it waits for approval. A fault of the program is an outcome too.

        `inputs` are copied in as globals first.
        """
        return _now(self._run(code, inputs))

    def resume(self, decisions: Mapping[str, bool | str]) -> Outcome:
        """Go on from calls that wait. By its id, `True` approves one, and `False` or a reason refuses it."""
        return _now(self._resume(decisions))

    def dump(self) -> bytes:
        """The whole conversation, with its files and the calls that wait, as bytes for `load`."""
        return _now(self._save())

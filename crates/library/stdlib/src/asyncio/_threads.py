"""Passing work and results between an event loop and other threads."""

import _thread
from _contextvars import copy_context
from asyncio._loop import current_loop, get_running_loop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from concurrent.futures import Executor, Future
    from typing import Any

    native: Any
else:
    import _asyncio as native

# A thread costs little, and most of them wait for the host.
_DEFAULT_WORKERS = 32


def _copy_outcome(source: Any, target: Any) -> None:
    if source.cancelled():
        target.cancel()
    elif (error := source.exception()) is not None:
        target.set_exception(error)
    else:
        target.set_result(source.result())


def wrap_future(future: Any, *, loop: Any = None) -> Any:
    """Return an asyncio future that ends as a `concurrent.futures.Future` does."""
    if native.isfuture(future):
        return future
    if not hasattr(future, "set_running_or_notify_cancel"):
        raise AssertionError(f"concurrent.futures.Future is expected, got {future!r}")
    loop = loop or current_loop()
    wrapper = native.Future()

    def settle() -> None:
        if not wrapper.done():
            _copy_outcome(future, wrapper)

    def when_done(_: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(settle)

    wrapper.add_done_callback(lambda _: wrapper.cancelled() and future.cancel())
    future.add_done_callback(when_done)
    return wrapper


def run_coroutine_threadsafe(coro: Awaitable[object], loop: Any) -> Future[Any]:
    """Run a coroutine in the loop of another thread, and return a `concurrent.futures.Future` of its result."""
    from concurrent.futures import Future

    if not native.iscoroutine(coro):
        raise TypeError("A coroutine object is required")
    future: Future[Any] = Future()

    def when_done(task: Any) -> None:
        if task.cancelled():
            future.cancel()
        if future.set_running_or_notify_cancel():
            _copy_outcome(task, future)

    def start() -> None:
        task = loop.create_task(coro)
        task.add_done_callback(when_done)
        future.add_done_callback(lambda _: future.cancelled() and loop.call_soon_threadsafe(task.cancel))

    loop.call_soon_threadsafe(start)
    return future


async def _call_in_turn(func: Callable[..., Any], args: tuple[object, ...]) -> Any:
    await native._next_turn()
    return func(*args)


def run_in_executor(loop: Any, executor: Executor | None, func: Callable[..., Any], args: tuple[object, ...]) -> Any:
    if executor is None:
        if loop._executor_is_shut_down:
            raise RuntimeError("Executor shutdown has been called")
        if not hasattr(_thread, "_count"):
            # The session comes from a release without threads, and keeps the `_thread` that it had.
            return loop.create_task(_call_in_turn(func, args))
        if loop._default_executor is None or loop._default_executor._broken:
            from concurrent.futures import ThreadPoolExecutor

            loop._default_executor = ThreadPoolExecutor(_DEFAULT_WORKERS, "asyncio")
        executor = loop._default_executor
    return wrap_future(executor.submit(func, *args), loop=loop)


async def shut_down(loop: Any, executor: Executor) -> None:
    """Join the workers from another thread, since they may need the loop before they can end."""
    joined = native.Future()

    def join() -> None:
        executor.shutdown()
        if not loop.is_closed():
            loop.call_soon_threadsafe(lambda: joined.done() or joined.set_result(None))

    _thread.start_new_thread(join, ())
    await joined


async def to_thread(func: Callable[..., Any], /, *args: object, **kwargs: object) -> Any:
    """Call the function in another thread, in a copy of the current context."""
    context = copy_context()
    return await get_running_loop().run_in_executor(None, lambda: context.run(func, *args, **kwargs))

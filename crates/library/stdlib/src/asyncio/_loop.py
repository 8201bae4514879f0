"""Event loop objects. They hold settings, and leave the work to the scheduler of the thread that runs them."""

import _thread
import time
from _contextvars import copy_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable
    from contextvars import Context
    from typing import Any, Self

    type Callback = Callable[..., Any]
    native: Any
else:
    import _asyncio as native


class _Chosen(_thread._local):
    loop: EventLoop | None = None


_chosen = _Chosen()


class Handle:
    """A callback that is scheduled."""

    def __init__(self, callback: Callback, args: tuple[object, ...], context: Context | None) -> None:
        self._callback: Callback | None = callback
        self._args = args
        self._context = copy_context() if context is None else context

    def _run(self) -> None:
        if (callback := self._callback) is None:
            return
        try:
            callback(*self._args)
        except SystemExit, KeyboardInterrupt:
            raise
        except BaseException as error:  # noqa: BLE001
            report_failed_callback(callback, error)

    def cancel(self) -> None:
        self._callback, self._args = None, ()

    def cancelled(self) -> bool:
        return self._callback is None

    def get_context(self) -> Context:
        return self._context

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'cancelled' if self.cancelled() else _name_of(self._callback) + '()'}>"


class TimerHandle(Handle):
    """A callback that is scheduled for a time."""

    def _start(self, now: float, delay: float) -> Self:
        self._when = now + delay
        self._timer = native._call_later(delay, self._run, self._context)
        return self

    def when(self) -> float:
        return self._when

    def cancel(self) -> None:
        if not self.cancelled():
            self._timer.cancel()
            del self._timer
        super().cancel()


class EventLoop:
    """Schedules callbacks and tasks. It has no sockets, processes or signals."""

    _closed = False
    _debug = False
    _stopped: Any = None
    _stop_requested = False
    _exception_handler: Callback | None = None
    _task_factory: Callback | None = None
    _default_executor: Any = None
    _executor_is_shut_down = False
    # The scheduler that has its work: that of the thread which runs it, or else of the last one to give it some.
    _scheduler: Any = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} running={self.is_running()} closed={self._closed} debug={self._debug}>"

    def _check_open(self) -> None:
        if self._closed:
            raise RuntimeError("Event loop is closed")

    def _take_work(self) -> None:
        self._check_open()
        if self._scheduler is None:
            self._scheduler = native._scheduler()

    def _check_can_run(self) -> None:
        self._check_open()
        if self.is_running() and not (native._loop_object() is self and native._can_run()):
            raise RuntimeError("This event loop is already running")
        if native._can_run():
            if self._scheduler is not None:
                native._adopt(self._scheduler)
            return
        raise RuntimeError("Cannot run the event loop while another loop is running")

    def _activate(self) -> None:
        self._scheduler = native._scheduler()
        native._use_loop(self, self._task_factory and self.create_task)

    def _run(self, future: Any) -> None:
        """Run until the future is done or `stop` is called."""
        outer = native._loop_object()
        self._activate()
        self._stopped = future
        try:
            if self._stop_requested:
                self.stop()
            native._run_until(future)
        finally:
            self._stopped, self._stop_requested = None, False
            native._use_loop(outer, outer and outer._task_factory and outer.create_task)

    def run_forever(self) -> None:
        self._check_can_run()
        self._run(native.Future())

    def run_until_complete(self, future: Awaitable[object]) -> Any:
        self._check_can_run()
        task = self.create_task(future) if native.iscoroutine(future) else native.ensure_future(future)
        stopped = native.Future()

        def stop(_: object) -> None:
            self.stop()

        task.add_done_callback(stop)
        try:
            self._run(stopped)
        finally:
            task.remove_done_callback(stop)
        if not task.done():
            raise RuntimeError("Event loop stopped before Future completed.")
        return task.result()

    def stop(self) -> None:
        self._stop_requested = True
        if self._stopped is not None and not self._stopped.done():
            self._stopped.set_result(None)

    def is_running(self) -> bool:
        return self._scheduler is not None and native._running_loop_of(self._scheduler) is self

    def is_closed(self) -> bool:
        return self._closed

    def close(self) -> None:
        if self.is_running():
            raise RuntimeError("Cannot close a running event loop")
        if not self._closed and not native._is_running():
            native._abandon()
        self._closed = True
        executor, self._default_executor = self._default_executor, None
        if executor is not None:
            executor.shutdown(wait=False)

    async def shutdown_asyncgens(self) -> None:
        generators = native._unfinished_generators()
        results = await native.gather(*[generator.aclose() for generator in generators], return_exceptions=True)
        for generator, result in zip(generators, results, strict=True):
            if isinstance(result, Exception):
                message = f"an error occurred during closing of asynchronous generator {generator!r}"
                self.call_exception_handler({"message": message, "exception": result, "asyncgen": generator})

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        self._executor_is_shut_down = True
        if self._default_executor is not None:
            from asyncio import wait_for
            from asyncio._threads import shut_down

            try:
                await wait_for(shut_down(self, self._default_executor), timeout)
            except TimeoutError:
                import warnings

                message = f"The executor did not finish joining its threads within {timeout} seconds."
                warnings.warn(message, RuntimeWarning, stacklevel=2)

    def time(self) -> float:
        return time.monotonic()

    def call_soon(self, callback: Callback, *args: object, context: Context | None = None) -> Handle:
        self._take_work()
        handle = Handle(callback, args, context)
        native._call_soon_in(self._scheduler, handle._run, handle._context)
        return handle

    call_soon_threadsafe = call_soon

    def call_later(
        self, delay: float, callback: Callback, *args: object, context: Context | None = None
    ) -> TimerHandle:
        if delay is None:
            raise TypeError("delay must not be None")
        self._take_work()
        return TimerHandle(callback, args, context)._start(self.time(), delay)

    def call_at(self, when: float, callback: Callback, *args: object, context: Context | None = None) -> TimerHandle:
        if when is None:
            raise TypeError("when cannot be None")
        handle = self.call_later(when - self.time(), callback, *args, context=context)
        handle._when = when
        return handle

    def create_future(self) -> Any:
        return native.Future()

    def create_task(self, coro: Awaitable[object], **kwargs: object) -> Any:
        self._take_work()
        if self._task_factory is None:
            return native.Task(coro, loop=self, **kwargs)
        return self._task_factory(self, coro, **{name: value for name, value in kwargs.items() if value is not None})

    def set_task_factory(self, factory: Callback | None) -> None:
        if factory is not None and not callable(factory):
            raise TypeError("task factory must be a callable or None")
        self._task_factory = factory
        if self.is_running():
            self._activate()

    def get_task_factory(self) -> Callback | None:
        return self._task_factory

    def run_in_executor(self, executor: Any, func: Callback, *args: object) -> Any:
        """Call the function in a thread of the executor, or of the default one, and return a future of its result."""
        from asyncio._threads import run_in_executor

        self._check_open()
        return run_in_executor(self, executor, func, args)

    def set_default_executor(self, executor: object) -> None:
        from concurrent.futures import ThreadPoolExecutor

        if not isinstance(executor, ThreadPoolExecutor):
            raise TypeError("executor must be ThreadPoolExecutor")
        self._default_executor = executor

    def get_debug(self) -> bool:
        return self._debug

    def set_debug(self, enabled: bool) -> None:
        self._debug = enabled

    def get_exception_handler(self) -> Callback | None:
        return self._exception_handler

    def set_exception_handler(self, handler: Callback | None) -> None:
        if handler is not None and not callable(handler):
            raise TypeError(f"A callable object or None is expected, got {handler!r}")
        self._exception_handler = handler

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        import logging

        lines = [context.get("message") or "Unhandled exception in event loop"]
        lines += [f"{key}: {context[key]!r}" for key in sorted(context.keys() - {"message", "exception"})]
        logging.getLogger("asyncio").error("\n".join(lines), exc_info=context.get("exception"))

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if self._exception_handler is not None:
            try:
                self._exception_handler(self, context)
                return
            except Exception as error:  # noqa: BLE001
                context = {"message": "Unhandled error in exception handler", "exception": error, "context": context}
        self.default_exception_handler(context)


AbstractEventLoop = BaseEventLoop = SelectorEventLoop = EventLoop


def current_loop() -> EventLoop:
    """The loop that runs, or that would. `asyncio.run` and the top level make theirs only when it is asked for."""
    loop: EventLoop | None = native._loop_object()
    if loop is None:
        if not native._is_running():
            return _chosen.loop or EventLoop()
        loop = EventLoop()
        loop._activate()
    return loop


def _shut_down(loop: EventLoop, tasks: tuple[Any, ...]) -> None:
    """Cancel the tasks that a run has left, and close its loop unless that is the top level's."""
    try:
        for task in tasks:
            task.cancel()
        if tasks:
            loop.run_until_complete(native.gather(*tasks, return_exceptions=True))
        for task in tasks:
            if not task.cancelled() and task.exception() is not None:
                message = "unhandled exception during asyncio.run() shutdown"
                loop.call_exception_handler({"message": message, "exception": task.exception(), "task": task})
        if not native._is_running():
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.run_until_complete(loop.shutdown_default_executor())
    finally:
        if not loop.is_running():
            loop.close()


def finish_run(tasks: tuple[Any, ...]) -> None:
    try:
        _shut_down(native._loop_object() or EventLoop(), tasks)
    finally:
        if not native._is_running():
            native._use_loop(None, None)


def _get_running_loop() -> EventLoop | None:
    return current_loop() if native._is_running() else None


def get_running_loop() -> EventLoop:
    """Return the loop that is running."""
    if not native._is_running():
        raise RuntimeError("no running event loop")
    return current_loop()


def get_event_loop() -> EventLoop:
    """Return the loop that is running, or else the one given to `set_event_loop`."""
    loop = _get_running_loop() or _chosen.loop
    if loop is None:
        import threading

        raise RuntimeError(f"There is no current event loop in thread {threading.current_thread().name!r}.")
    return loop


def set_event_loop(loop: EventLoop | None) -> None:
    _chosen.loop = loop


def new_event_loop() -> EventLoop:
    return EventLoop()


class Runner:
    """Runs several coroutines, one after another, in one loop and one context."""

    def __init__(self, *, debug: bool | None = None, loop_factory: Callable[[], EventLoop] | None = None) -> None:
        self._debug = debug
        self._loop_factory = loop_factory
        self._loop: EventLoop | None = None
        self._closed = False

    def __enter__(self) -> Self:
        self.get_loop()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def get_loop(self) -> EventLoop:
        if self._closed:
            raise RuntimeError("Runner is closed")
        if self._loop is None:
            self._loop = (self._loop_factory or EventLoop)()
            self._context = copy_context()
            if self._loop_factory is None:
                set_event_loop(self._loop)
            if self._debug is not None:
                self._loop.set_debug(self._debug)
        return self._loop

    def run(self, coro: Awaitable[object], *, context: Context | None = None) -> Any:
        if not native._can_run():
            raise RuntimeError("Runner.run() cannot be called from a running event loop")
        loop = self.get_loop()
        if native.iscoroutine(coro):
            coro = loop.create_task(coro, context=self._context if context is None else context)
        return loop.run_until_complete(coro)

    def close(self) -> None:
        if (loop := self._loop) is None:
            return
        try:
            _shut_down(loop, () if native._is_running() else native._unfinished_tasks())
        finally:
            self._loop, self._closed = None, True
            if self._loop_factory is None:
                set_event_loop(None)


def run_with_options(main: Awaitable[object], debug: bool | None, factory: Callable[[], EventLoop] | None) -> Any:
    with Runner(debug=debug, loop_factory=factory) as runner:
        return runner.run(main)


def create_eager_task_factory(custom_task_constructor: Callback) -> Callback:
    def factory(loop: EventLoop, coro: Awaitable[object], **kwargs: object) -> Any:
        return custom_task_constructor(coro, loop=loop, **{"eager_start": True, **kwargs})

    return factory


eager_task_factory = create_eager_task_factory(native.Task)


def _name_of(item: object) -> str:
    return getattr(item, "__qualname__", None) or repr(item)


def report_failed_callback(callback: object, error: BaseException) -> None:
    current_loop().call_exception_handler(
        {"message": f"Exception in callback {_name_of(callback)}()", "exception": error}
    )


def report_unnoticed(future: Any) -> None:
    message = f"{type(future).__name__} exception was never retrieved"
    current_loop().call_exception_handler({"message": message, "exception": future._exception, "future": future})


def describe(future: Any) -> str:
    import reprlib

    parts = [type(future).__name__, "cancelled" if future.cancelled() else "finished" if future.done() else "pending"]
    if isinstance(future, native.Task):
        if future.cancelling() and not future.done():
            parts[1] = "cancelling"
        parts += [f"name={future.get_name()!r}", f"coro=<{_describe_coroutine(future.get_coro())}>"]
    if future._exception is not None:
        parts.append(f"exception={future._exception!r}")
    elif parts[1] == "finished":
        result = future.result()
        parts.append(f"result={'...' if result is future else reprlib.repr(result)}")
    return f"<{' '.join(parts)}>"


def _describe_coroutine(coroutine: Any) -> str:
    if not hasattr(coroutine, "cr_code"):
        return f"<{type(coroutine).__name__} without __name__>()"
    code, frame = coroutine.cr_code, coroutine.cr_frame
    place = f"running at {code.co_filename}:{frame.f_lineno}" if frame else None
    return f"{coroutine.__qualname__}() {place or f'done, defined at {code.co_filename}:{code.co_firstlineno}'}"


def task_stack(task: Any, limit: int | None) -> list[Any]:
    if frame := getattr(task.get_coro(), "cr_frame", None):
        return [frame][:limit]
    frames = []
    entry = task._exception and task._exception.__traceback__
    while entry:
        frames.append(entry.tb_frame)
        entry = entry.tb_next
    return frames[:limit]

"""Starting threads in tests, and seeing that they end."""

import _thread
import contextlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import SHORT_TIMEOUT, _applies, _unchanged, sleeping_retry

can_start_thread = True
requires_working_threading = _applies
reap_threads = _unchanged


def threading_setup() -> tuple[int]:
    return (_thread._count(),)


def threading_cleanup(count: int) -> None:
    for _ in range(20):
        if _thread._count() > count:
            time.sleep(0.005)


def join_thread(thread: threading.Thread, timeout: float = SHORT_TIMEOUT) -> None:
    thread.join(timeout)
    assert not thread.is_alive(), f"{thread} has not ended"


@contextlib.contextmanager
def wait_threads_exit(timeout: float = SHORT_TIMEOUT) -> Iterator[None]:
    count = _thread._count()
    try:
        yield
    finally:
        next(None for _ in sleeping_retry(timeout) if _thread._count() <= count)


@contextlib.contextmanager
def start_threads(threads: Iterable[threading.Thread], unlock: Callable[[], object] | None = None) -> Iterator[None]:
    threads = list(threads)
    try:
        for thread in threads:
            thread.start()
        yield
    finally:
        if unlock:
            unlock()
        for thread in threads:
            join_thread(thread)


def run_concurrently(worker_func: Any, nthreads: int, args: Any = (), kwargs: Any = None) -> None:
    from concurrent.futures import ThreadPoolExecutor

    barrier = threading.Barrier(nthreads)

    def work(_: int) -> None:
        barrier.wait()
        worker_func(*args, **kwargs or {})

    with ThreadPoolExecutor(nthreads) as pool:
        list(pool.map(work, range(nthreads)))


class catch_threading_exception:
    exc_type = exc_value = exc_traceback = thread = None

    def _catch(self, caught: Any) -> None:
        self.exc_type, self.exc_value, self.exc_traceback, self.thread = caught

    def __enter__(self) -> Any:
        self._hook, threading.excepthook = threading.excepthook, self._catch
        return self

    def __exit__(self, *exception: object) -> None:
        threading.excepthook = self._hook

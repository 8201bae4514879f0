"""Locks and identities for the sandbox's only thread."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

error = RuntimeError
TIMEOUT_MAX = 9223372036.0
_MAIN = 1


def get_ident() -> int:
    return _MAIN


get_native_id = _get_main_thread_ident = get_ident


def daemon_threads_allowed() -> bool:
    return True


_is_main_interpreter = daemon_threads_allowed


def stack_size(size: int = 0) -> int:
    return 0


def _shutdown() -> None:
    """There is no other thread to wait for."""


def start_new_thread(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError(
        "can't start new thread: the sandbox has no threads; use asyncio, or ask the host for a function"
    )


start_joinable_thread = start_new_thread


class _ThreadHandle:
    def __init__(self, ident: int = 0) -> None:
        self.ident = ident

    def is_done(self) -> bool:
        return False


_make_thread_handle = _ThreadHandle


class lock:
    __slots__ = ("__weakref__", "_held")

    def __init__(self) -> None:
        self._held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not self._held:
            self._held = True
            return True
        if blocking and timeout < 0:
            raise RuntimeError("deadlock: the lock is held, and the sandbox has no other thread to release it")
        if blocking:
            import time

            time.sleep(timeout)
        return False

    __enter__ = acquire

    def release(self) -> None:
        if not self._held:
            raise RuntimeError("release unlocked lock")
        self._held = False

    def __exit__(self, *exc_info: object) -> None:
        self.release()

    def locked(self) -> bool:
        return self._held

    def __repr__(self) -> str:
        return f"<{'locked' if self._held else 'unlocked'} _thread.lock object at {id(self):#x}>"


LockType = allocate_lock = lock


class RLock:
    __slots__ = ("__weakref__", "_depth")

    def __init__(self) -> None:
        self._depth = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        self._depth += 1
        return True

    __enter__ = acquire

    def release(self) -> None:
        if not self._depth:
            raise RuntimeError("cannot release un-acquired lock")
        self._depth -= 1

    def __exit__(self, *exc_info: object) -> None:
        self.release()

    def locked(self) -> bool:
        return self._depth > 0

    _is_owned = locked

    def _recursion_count(self) -> int:
        return self._depth

    def _release_save(self) -> int:
        depth, self._depth = self._depth, 0
        return depth

    def _acquire_restore(self, depth: int) -> None:
        self._depth = depth


class _local:
    """With one thread, its attributes are simply the object's."""

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle '_thread._local' object")

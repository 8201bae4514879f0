"""Pools of worker processes."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Generic, Literal, Self, TypeVar

from . import _core
from ._session import MontySession
from ._workspace import Workspace, native_workspace

if TYPE_CHECKING:
    from ._types import ExternalModules, OSPolicy, ResourceLimits, TypeCheckFormat

SessionT = TypeVar("SessionT")

BUNDLED_BINARY = os.path.join(os.path.dirname(__file__), "montane.exe" if sys.platform == "win32" else "montane")


class BasePool(Generic[SessionT]):
    """What blocking and async pools share."""

    def __init__(
        self,
        *,
        binary_path: str | os.PathLike[str] | None = None,
        min_processes: int = 1,
        max_processes: int | None = None,
        pre_warm: int = 0,
        idle_timeout: float | None = 10.0,
        checkout_timeout: float | None = 30.0,
        request_timeout: float | None = None,
        execution_clock: Literal["wall", "cpu"] = "wall",
        max_checkouts_per_worker: int | None = 1000,
        feed_duration_limit_grace: float | None = 1.0,
        turn_duration_limit_grace: float | None = 1.0,
        dump_key: bytes | None = None,
        packages: Sequence[str | os.PathLike[str]] | None = None,
        preload: Sequence[str] = (),
        lock_down: bool = True,
        stream_async_calls: bool = False,
    ) -> None:
        """Check the options. Workers start when the `with` block does.

        Args:
            binary_path: The `montane` executable; by default the one in this package.
            min_processes: Workers to start with the pool, and to keep. Others start when they are needed.
            max_processes: The most sessions at once; by default 64, or the number of CPUs if that is more.
            pre_warm: Workers to start with the pool, if that is more than `min_processes`.
            idle_timeout: Seconds for which a worker beyond those is kept without a session.
            checkout_timeout: Seconds to wait for a free worker before `TimeoutError`.
            request_timeout: Seconds after which a worker that has not finished its turn is killed.
            execution_clock: What duration limits count. 'cpu' needs Linux and a `request_timeout`.
            max_checkouts_per_worker: Sessions after which a worker is replaced.
            feed_duration_limit_grace: Seconds by which a worker may overrun the feed's limit before it is killed.
            turn_duration_limit_grace: The same for the limit of one turn.
            dump_key: A secret that signs dumps. The pool then loads only dumps that it signed.
            packages: The bundles that sessions import from, among which 'standard' is the standard set. By default,
                that set if it is installed.
            preload: Modules that each idle worker imports ahead, for its next session.
            lock_down: Whether workers confine themselves with seccomp and Landlock, on Linux.
            stream_async_calls: For async pools. The feed does not pause for a host coroutine to start: it starts when
                the feed next waits. Otherwise it has started before the host sees what the code did after the call.
        """
        self._binary_path = BUNDLED_BINARY if binary_path is None else binary_path
        self._options: dict[str, object] = {
            "min_processes": min_processes,
            "pre_warm": pre_warm,
            "max_processes": max_processes,
            "idle_timeout": idle_timeout,
            "checkout_timeout": checkout_timeout,
            "request_timeout": request_timeout,
            "execution_clock": execution_clock,
            "max_checkouts_per_worker": max_checkouts_per_worker,
            "feed_duration_limit_grace": feed_duration_limit_grace,
            "turn_duration_limit_grace": turn_duration_limit_grace,
            "dump_key": dump_key,
            "packages": packages,
            "preload": preload,
            "lock_down": lock_down,
        }
        self._checkout_timeout, self._stream_async_calls = checkout_timeout, stream_async_calls
        self._core = _core.Pool(self._binary_path, self._options)

    def _close(self) -> None:
        closing, self._core = self._core, _core.Pool(self._binary_path, self._options)
        closing.close()

    def _session(self, options: _core.Options, external_modules: ExternalModules | None) -> SessionT:
        raise NotImplementedError

    def checkout(
        self,
        *,
        script_name: str = "main.py",
        limits: ResourceLimits | None = None,
        os_policy: OSPolicy | None = None,
        external_modules: ExternalModules | None = None,
        workspace: Workspace | None = None,
        type_check: bool = False,
        type_check_stubs: str | None = None,
        type_check_format: TypeCheckFormat | None = None,
        type_check_color: bool = False,
        assert_message_annotations: bool | int = True,
        print_flush_interval: float | None = None,
    ) -> SessionT:
        """A new session, which takes a worker when its `with` block starts.

        Args:
            script_name: Gives `__file__` its last part.
            limits: What the session may use.
            os_policy: The clock, zone, sleep and randomness that it sees.
            external_modules: Host modules or their factories, by name. Later changes to the mapping are seen.
            workspace: Files and an environment of the session's own, which last as long as it does.
            type_check: Whether to check each feed before it runs, and raise `MontyTypingError` for a mistake.
            type_check_stubs: Declares the types of inputs and host functions, as a `.pyi` file would.
            type_check_format: The form of the checker's report, by default 'full'.
            type_check_color: Whether a 'full' or 'concise' report has ANSI colours.
            assert_message_annotations: Whether a failed `assert` shows its operands; an int cuts their `repr`.
            print_flush_interval: Seconds that output may wait in the worker, by default 0.005. Zero sends each line.
        """
        checking = (bool(type_check), type_check_stubs, type_check_format, bool(type_check_color))
        options = _core.Options(
            script_name,
            limits,
            os_policy,
            assert_message_annotations,
            print_flush_interval,
            checking,
            native_workspace(workspace),
        )
        return self._session(options, external_modules)


class Monty(BasePool[MontySession]):
    """A pool of worker processes, for use in a `with` block. Threads may share it; each session is for one at a time."""

    def __enter__(self) -> Self:
        self._core.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._close()

    def _session(self, options: _core.Options, external_modules: ExternalModules | None) -> MontySession:
        return MontySession(self._core, options, external_modules)


@cache
def _importable_names() -> tuple[str, ...]:
    with Monty() as pool, pool.checkout() as session:
        names: list[str] = session.feed_run("import sys\nsorted(sys.stdlib_module_names)")
    return tuple(name for name in names if not name.startswith("_"))


def stdlib_modules() -> list[str]:
    """The modules that sandbox code can import, sorted. The first call asks a worker."""
    return list(_importable_names())

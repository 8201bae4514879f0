"""What blocking and async sessions share: everything that does not wait."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Protocol

from . import _core, _telemetry
from ._mount import opened_mounts
from ._responder import MAPPINGS, Modules, Responder
from ._values import Values
from ._workspace import WorkspaceFiles

if TYPE_CHECKING:
    from ._tracing import TracedSession
    from ._types import ExternalModules, ImageCallback, Mounts, OsHandler, PrintCallback


class NoAutomaticAnswer(RuntimeError):
    """`resume_auto` could not answer, and the snapshot can still be resumed."""


class Lender(Protocol):
    """Where a session gets its worker."""

    def checkout(self, options: _core.Options, values: Values) -> _core.Session: ...


class BaseSession:
    _is_async = False

    def __init__(self, pool: Lender, options: _core.Options, external_modules: ExternalModules | None) -> None:
        self._pool, self._options = pool, options
        self._modules = Modules(external_modules)
        self._has_modules = external_modules is not None
        self._values = Values(options.max_memory)
        self._opened: _core.Session | None = None
        self._pause: _core.Step | None = None
        """The step of the one snapshot that may be resumed."""
        self._traced: TracedSession | None = None

    @property
    def worker_pid(self) -> int | None:
        """The process that runs this session, or `None` if it has none."""
        return None if self._opened is None else self._opened.worker_pid

    @property
    def files(self) -> WorkspaceFiles:
        """The files under `/workspace`, in a session that has a workspace."""
        return WorkspaceFiles(self._core)

    def interrupt(self) -> None:
        """From any thread, end the running feed with a `KeyboardInterrupt` that it cannot catch. Globals are kept."""
        if self._opened is not None:
            self._opened.interrupt()

    @property
    def _core(self) -> _core.Session:
        if self._opened is None:
            raise RuntimeError("the session is not open: use it in a `with` block")
        return self._opened

    def _checking_out(self) -> AbstractContextManager[None]:
        """Surrounds the wait for a worker, and `_open`."""
        if self._opened is not None:
            raise RuntimeError("a session can be opened only once")
        if _telemetry.instruments is None:
            return nullcontext()
        from ._tracing import TracedSession

        self._traced = TracedSession(_telemetry.instruments)
        return self._traced.checking_out()

    def _open(self) -> None:
        native = self._pool.checkout(self._options, self._values)
        self._opened = native if self._traced is None else self._traced.follow(native)

    def _responder(
        self,
        *,
        external_lookup: Mapping[str, Any] | None = None,
        print_callback: PrintCallback | None = None,
        os: OsHandler | None = None,
        image_callback: ImageCallback | None = None,
    ) -> Responder:
        make = Responder if self._traced is None else self._traced.responder
        return make(
            self._core, self._values, self._modules, self._is_async, external_lookup, print_callback, os, image_callback
        )

    def _feed(
        self,
        code: str,
        shown: bool,
        /,
        *,
        inputs: Mapping[str, Any] | None = None,
        external_lookup: Mapping[str, Any] | None = None,
        print_callback: PrintCallback | None = None,
        mount: Mounts | None = None,
        cwd: str | PathLike[str] | None = None,
        os: OsHandler | None = None,
        image_callback: ImageCallback | None = None,
        skip_type_check: bool = False,
    ) -> Responder:
        """Begin a feed, whose requests are `shown` as snapshots or else answered by the responder."""
        responder = self._responder(
            external_lookup=external_lookup, print_callback=print_callback, os=os, image_callback=image_callback
        )
        if not isinstance(code, str):
            raise TypeError(f"code must be a str, not {type(code).__name__}")
        if inputs is not None:
            if not isinstance(inputs, MAPPINGS) or not all(isinstance(name, str) for name in inputs):
                raise TypeError("inputs must be a mapping with str keys")
            inputs = dict(inputs)
        cwd = None if cwd is None else fspath(cwd)
        self._core.set_answerers(responder.has_handler, self._has_modules, responder.takes_images)
        self._core.start(code, inputs, opened_mounts(mount), cwd, shown, (bool(skip_type_check), external_lookup))
        return responder

    def _load(self, state: bytes, responder: Responder | None = None, mount: Mounts | None = None) -> None:
        """Load a paused feed for `responder`, or with none an idle session."""
        if not isinstance(state, bytes | bytearray | memoryview):
            raise TypeError(f"state must be the bytes of a dump, not {type(state).__name__}")
        has_handler, takes_images = (
            (False, False) if responder is None else (responder.has_handler, responder.takes_images)
        )
        self._core.set_answerers(has_handler, self._has_modules, takes_images)
        self._core.load(bytes(state), responder is not None, opened_mounts(mount))

    def _decline_futures(self, shown: bool) -> None:
        """Answer a wait for futures of which this session runs none."""
        if not shown:
            self._core.reply("not_found", None)
            return
        self._core.pause_again()
        raise NoAutomaticAnswer("these futures have no automatic answer: give their results to resume()")

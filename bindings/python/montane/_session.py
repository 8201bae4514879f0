"""Sessions, and the blocking loop that runs their feeds."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Protocol, Self

from . import _core, _telemetry
from ._mount import opened_mounts
from ._responder import MAPPINGS, Modules, Responder
from ._snapshots import NoAutomaticAnswer, SyncSnapshot, sync_snapshot
from ._values import Values
from ._workspace import WorkspaceFiles

if TYPE_CHECKING:
    from ._tracing import TracedSession
    from ._types import ExternalModules, Mounts, OsHandler, PrintCallback


class Lender(Protocol):
    """Where a session gets its worker."""

    def checkout(self, options: _core.Options, values: Values) -> _core.Session: ...


class BaseSession:
    """What blocking and async sessions share: everything that does not wait."""

    _is_async = False

    def __init__(self, pool: Lender, options: _core.Options, external_modules: ExternalModules | None) -> None:
        self._pool, self._options = pool, options
        self._modules = Modules(external_modules)
        self._has_modules = external_modules is not None
        self._has_handler = False
        """In the feed that is about to start or load."""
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
        self, external_lookup: Mapping[str, Any] | None, print_callback: PrintCallback | None, os: OsHandler | None
    ) -> Responder:
        self._has_handler = os is not None
        make = Responder if self._traced is None else self._traced.responder
        return make(self._core, self._values, self._modules, self._is_async, external_lookup, print_callback, os)

    def _start(
        self,
        code: str,
        inputs: Mapping[str, Any] | None,
        mount: Mounts | None,
        cwd: str | PathLike[str] | None,
        shown: bool,
        type_check: tuple[bool, Mapping[str, Any] | None],
    ) -> None:
        if not isinstance(code, str):
            raise TypeError(f"code must be a str, not {type(code).__name__}")
        if inputs is not None:
            if not isinstance(inputs, MAPPINGS) or not all(isinstance(name, str) for name in inputs):
                raise TypeError("inputs must be a mapping with str keys")
            inputs = dict(inputs)
        self._core.set_answerers(self._has_handler, self._has_modules)
        self._core.start(code, inputs, opened_mounts(mount), None if cwd is None else fspath(cwd), shown, type_check)

    def _load(self, state: bytes, paused: bool, mount: Mounts | None) -> None:
        if not isinstance(state, bytes | bytearray | memoryview):
            raise TypeError(f"state must be the bytes of a dump, not {type(state).__name__}")
        self._core.set_answerers(self._has_handler, self._has_modules)
        self._core.load(bytes(state), paused, opened_mounts(mount))

    def _decline_futures(self, shown: bool) -> None:
        """Answer a wait for futures of which this session runs none."""
        if not shown:
            self._core.reply("not_found", None)
            return
        self._core.pause_again()
        raise NoAutomaticAnswer("these futures have no automatic answer: give their results to resume()")


class MontySession(BaseSession):
    """A sandbox whose globals last from feed to feed. It holds a worker from `with` to the end of the block."""

    def __enter__(self) -> Self:
        with self._checking_out():
            self._open()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._core.close()

    def feed_run(
        self,
        code: str,
        *,
        inputs: Mapping[str, Any] | None = None,
        external_lookup: Mapping[str, Any] | None = None,
        print_callback: PrintCallback | None = None,
        mount: Mounts | None = None,
        cwd: str | PathLike[str] | None = None,
        os: OsHandler | None = None,
        skip_type_check: bool = False,
    ) -> Any:
        """Run `code`, and return the value of its last expression.

        `inputs` are copied in as globals. `external_lookup` serves the names that the code leaves undefined, and its
        callables become host functions. `print_callback` takes the output, which otherwise goes to the host's streams.
        `mount` and then `os` answer calls to the operating system, and `cwd` moves the working directory. Callbacks
        run on the calling thread. `skip_type_check` runs this feed unchecked in a session that checks types.
        """
        responder = self._responder(external_lookup, print_callback, os)
        self._start(code, inputs, mount, cwd, False, (bool(skip_type_check), external_lookup))
        return self._run(responder, False)[1]

    def feed_start(
        self,
        code: str,
        *,
        inputs: Mapping[str, Any] | None = None,
        external_lookup: Mapping[str, Any] | None = None,
        print_callback: PrintCallback | None = None,
        mount: Mounts | None = None,
        cwd: str | PathLike[str] | None = None,
        os: OsHandler | None = None,
        skip_type_check: bool = False,
    ) -> SyncSnapshot:
        """Run `code` until it first needs the host. The options are those of `feed_run`, and serve `resume_auto`."""
        responder = self._responder(external_lookup, print_callback, os)
        self._start(code, inputs, mount, cwd, True, (bool(skip_type_check), external_lookup))
        return self._advance(responder)

    def dump(self) -> bytes:
        """The whole session, idle or paused, as bytes that any pool can load."""
        return self._core.dump()

    def load_session(self, state: bytes) -> None:
        """Make this fresh session a copy of one that was dumped between feeds."""
        self._load(state, False, None)

    def load_snapshot(
        self,
        state: bytes,
        *,
        mount: Mounts | None = None,
        print_callback: PrintCallback | None = None,
        external_lookup: Mapping[str, Any] | None = None,
        os: OsHandler | None = None,
    ) -> SyncSnapshot:
        """Make this fresh session a copy of one that was dumped at a pause, and return that pause."""
        responder = self._responder(external_lookup, print_callback, os)
        self._load(state, True, mount)
        return self._advance(responder)

    def variables(self) -> dict[str, str]:
        """A short `repr` of each global, made without running sandbox code."""
        return dict(self._core.variables())

    def _advance(self, responder: Responder) -> SyncSnapshot:
        return sync_snapshot(self, responder, self._run(responder, True))

    def _run(self, responder: Responder, shown: bool) -> _core.Step:
        core = self._core
        try:
            while True:
                step = core.next(True)
                tag = step[0]
                if tag == "complete" or tag == "paused":
                    return step
                if tag == "print":
                    responder.print(step)
                elif tag == "futures":
                    self._decline_futures(shown)
                elif (awaitable := responder.respond(step)) is not None:
                    getattr(awaitable, "close", lambda: None)()
                    raise RuntimeError(f"the host answered {step[1]!r} with an awaitable, which needs AsyncMonty")
        except NoAutomaticAnswer:
            raise
        except BaseException:
            core.abandon()
            raise

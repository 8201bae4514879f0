"""What `Sandbox` and `AsyncSandbox` share."""

from __future__ import annotations

import copy
import functools
from collections.abc import Awaitable, Callable, Iterable, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, Self

from .. import _core
from .._crossing import HostFunction
from .._errors import MontyConversionError, MontyRuntimeError, MontySyntaxError, MontyTypingError
from .._mount import MountDir
from .._pool import Monty
from .._snapshots import MontyComplete
from .._workspace import Workspace
from .outcome import Approval, Outcome
from .run import Run, Waiter
from .toolset import Arguments, Toolset

if TYPE_CHECKING:
    from .._types import Mounts, OSPolicy, ResourceLimits

_FAULTS_OF_THE_PROGRAM = (MontyRuntimeError, MontySyntaxError, MontyTypingError, MontyConversionError)
_UNOPENED = Monty()
"""It checks options, and starts no worker."""


class BaseSandbox:
    """The state of one conversation. The coroutines here suspend only where `_waiter` does."""

    _waiter: Waiter

    def __init__(
        self,
        tools: Iterable[Callable[..., Any]] = (),
        files: Mapping[str, bytes | str] | None = None,
        *,
        pool: Any = None,
        mount: Mounts | None = None,
        limits: ResourceLimits | None = None,
        environ: Mapping[str, str] | None = None,
        os_policy: OSPolicy | None = None,
        type_check: bool = False,
        max_text: int = _core.Transcript.DEFAULT_LIMIT,
    ) -> None:
        """Check the tools and the options.

        Args:
            tools: Annotated functions, sync or async. `tool` gives one options.
            files: The first files of the workspace, by relative path.
            pool: An open pool to take a worker from; by default one that the process shares.
            mount: Folders of the host. What is written to an overlay lasts as long as the sandbox.
            limits: What each run may use.
            environ: The whole environment that programs see.
            os_policy: The clock, zone, sleep and randomness that they see.
            type_check: Whether to check each program against the tools before any of it runs.
            max_text: The most characters of an outcome's text.
        """
        if not isinstance(max_text, int) or max_text < _core.Transcript.LEAST_LIMIT:
            raise ValueError(f"max_text must be an int of at least {_core.Transcript.LEAST_LIMIT}, not {max_text!r}")
        self._check_pool(pool)
        self._max_text, self._pool = max_text, pool
        self._limits = _UNOPENED.checkout(limits=limits, os_policy=os_policy)._options
        self._tools = Toolset(tools, self._limits.max_memory)
        self._mounts = [mount] if isinstance(mount, MountDir) else list(mount or ())
        self._first_files = list(files or ())
        self._options: dict[str, Any] = {
            "limits": limits,
            "os_policy": os_policy,
            "workspace": Workspace(files, environ, keep_overlays=True),
            "type_check": type_check,
            "type_check_stubs": self._tools.toolbox.stubs() if type_check else None,
            "type_check_format": "concise",
        }
        self._session: Any = None
        # The checker takes these names as defined, though their classes are made on first use.
        self._declared = dict.fromkeys(self._tools.toolbox.names()) if type_check else None
        self._ledger = _core.Ledger()
        self._held: dict[int, Arguments] = {}
        """The arguments of the calls that wait, by call id."""
        self._dump: bytes | None = None
        self._step: Any = None
        """The pause of the feed that waits."""
        self._output = _Output()
        self._state = "new"

    def _check_pool(self, pool: object) -> None:
        raise NotImplementedError

    async def _enter_session(self) -> Any:
        raise NotImplementedError

    async def _exit_session(self) -> None:
        raise NotImplementedError

    @classmethod
    def load(cls, saved: bytes, tools: Iterable[Callable[..., Any]] = (), **options: Any) -> Self:
        """A sandbox that goes on from a `dump`. It takes the options of a new one, but brings its files and environment.

        Raises `ValueError` if the dump is damaged, or the tools no longer fit a call that waits.
        """
        if refused := sorted(options.keys() & {"files", "environ"}):
            raise TypeError(f"a loaded sandbox has its own {refused[0]}")
        self = cls(tools, **options)
        self._ledger, self._dump = _core.Ledger.load(bytes(saved), self._dump_key)
        for _, call_id, name, is_async, given, shown in self._ledger.waiting():
            self._held[call_id] = self._tools.revalidate(name, is_async, given, shown)
        return self

    @property
    def _dump_key(self) -> bytes | None:
        key: bytes | None = None if self._pool is None else self._pool._options["dump_key"]
        return key

    @property
    def approvals(self) -> list[Approval]:
        """The calls that wait, oldest first."""
        waiting = self._ledger.waiting()
        return [Approval(id, name, copy.deepcopy(self._held[call_id])) for id, call_id, name, *_ in waiting]

    @property
    def files(self) -> MutableMapping[str, bytes]:
        """The files of the workspace, by relative path."""
        self._require_open()
        files: MutableMapping[str, bytes] = self._session.files
        return files

    def set_tools(self, tools: Iterable[Callable[..., Any]]) -> None:
        """Give later runs other tools. Variables and files stay."""
        self._require_no_feed()
        if self._declared is not None:
            raise RuntimeError("a sandbox that checks types keeps its tools: dump it, and load it with the new ones")
        self._tools = Toolset(tools, self._limits.max_memory)

    def instructions(self) -> str:
        """For the model's prompt: how to use the sandbox, and its tools, files and limits."""
        files = self._first_files if self._state == "new" and self._dump is None else list(self.files)
        mounts = [(mount.virtual_path, mount.mode != "read-only") for mount in self._mounts]
        packages = (self._pool or _UNOPENED)._core.package_names()
        return self._tools.toolbox.instructions(files, mounts, packages, self._limits, self._max_text)

    def _require_open(self) -> None:
        if self._state in ("new", "closed"):
            raise RuntimeError("the sandbox is not open: use it in an `async with` or a `with` block")

    async def _open(self) -> None:
        if self._state != "new":
            raise RuntimeError("a sandbox can be opened only once")
        self._session = await self._enter_session()
        self._state = "idle"
        try:
            if self._dump is not None and len(self._ledger):
                loading = self._session.load_snapshot(self._dump, mount=self._mounts, **self._output.callbacks())
                self._step = await self._waiter.get(loading)
            elif self._dump is not None:
                await self._waiter.get(self._session.load_session(self._dump))
        except BaseException:
            await self._close()
            raise
        self._dump = None

    async def _close(self) -> None:
        state, self._state = self._state, "closed"
        if state not in ("new", "closed"):
            await self._exit_session()

    def _require_not_running(self) -> None:
        if self._state == "running":
            raise RuntimeError("the sandbox is in the middle of a run")

    def _require_idle(self) -> None:
        self._require_open()
        self._require_not_running()

    async def _save(self) -> bytes:
        self._require_idle()
        return self._ledger.save(await self._waiter.get(self._session.dump()), self._dump_key)

    def _require_no_feed(self) -> None:
        self._require_not_running()
        if len(self._ledger):
            raise RuntimeError("calls are waiting for approval: give `resume` a decision on each of `approvals` first")

    async def _run(self, code: str, inputs: Mapping[str, Any] | None) -> Outcome:
        self._require_open()
        self._require_no_feed()
        return await self._conclude(lambda _: self._begin(code, inputs))

    async def _begin(self, code: str, inputs: Mapping[str, Any] | None) -> Any:
        toolbox = self._tools.toolbox
        if not self._ledger.has_installed(toolbox):
            # As the session's first feed has no mount, the working directory is the workspace.
            setup = {"__tools__": toolbox.definitions(), toolbox.CALL: HostFunction(toolbox.CALL)}
            await self._waiter.get(self._session.feed_run(toolbox.SETUP_CODE, inputs=setup, skip_type_check=True))
            self._ledger.set_installed(toolbox)
        start = self._session.feed_start
        return await self._waiter.get(
            start(code, inputs=inputs, external_lookup=self._declared, mount=self._mounts, **self._output.callbacks())
        )

    async def _resume(self, decisions: Mapping[str, bool | str]) -> Outcome:
        self._require_idle()
        decisions = dict(decisions)
        if not all(isinstance(id, str) and isinstance(decision, bool | str) for id, decision in decisions.items()):
            raise TypeError("decisions must map the ids of approvals to True, False or the reason for a refusal")
        decided = self._ledger.decide(list(decisions))
        if self._step is None:
            raise RuntimeError("no call is waiting for approval")
        return await self._conclude(lambda run: run.decide(decisions, decided, self._step))

    async def _conclude(self, begin: Callable[[Run], Awaitable[Any]]) -> Outcome:
        run, error = Run(self._waiter, self._tools, self._ledger, self._held), None
        self._state, self._output.transcript = "running", _core.Transcript(self._max_text)
        self._output.take_images()
        try:
            try:
                if (step := await begin(run)) is not None:
                    self._step = await run.advance(step, self._session)
            except _FAULTS_OF_THE_PROGRAM as fault:
                error = fault
                self._session._core.abandon()
            await run.finish_calls()
        except BaseException:
            run.cancel()
            self._end_feed()
            self._session._core.abandon()
            raise
        finally:
            self._state = "idle" if self._state == "running" else self._state
        return self._outcome(run, error)

    def _end_feed(self) -> None:
        self._step = None
        self._ledger.end_feed()
        self._held.clear()

    def _outcome(self, run: Run, error: Any) -> Outcome:
        step, convert, ok = self._step, None, error is None and isinstance(self._step, MontyComplete)
        if error is not None:
            ending = str(error) if isinstance(error, MontyConversionError) else error.display()
        elif not ok:
            ending = self._ledger.describe()
        else:
            match step.output:
                case (str(ending), packed):
                    convert = functools.partial(run.value, packed)
                case _:
                    ending = ""
        if ok or error is not None:
            self._end_feed()
        return Outcome(
            ok=ok,
            text=self._output.transcript.finish(ending.encode(errors="backslashreplace").decode()),
            error=error,
            files=self._session.files.take_changed(),
            images=self._output.take_images(),
            approvals=self.approvals,
            calls=run.calls,
            _convert=convert,
        )


class _Output:
    """A feed keeps its callbacks, while each of its outcomes has a text and images of its own."""

    def __init__(self) -> None:
        self.transcript = _core.Transcript(0)
        self._images: list[bytes] = []

    def callbacks(self) -> dict[str, Callable[..., None]]:
        return {
            "print_callback": lambda _stream, text: self.transcript.push(text),
            "image_callback": lambda data, _media_type: self._images.append(data),
        }

    def take_images(self) -> list[bytes]:
        images, self._images = self._images, []
        return images

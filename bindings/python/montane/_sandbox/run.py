"""Takes a feed from one outcome to the next. It is written once, as coroutines: for `Sandbox` they never suspend."""

from __future__ import annotations

from collections.abc import Awaitable, Collection, Coroutine, Mapping
from typing import Any, Protocol

from .. import _core
from .._crossing import is_awaitable
from .._errors import MontyConversionError
from .._snapshots import FunctionPause, FuturePause, MontyComplete, NameLookupPause
from .outcome import ToolCall
from .toolset import Arguments, HostTool, Toolset

_CALL = _core.Toolbox.CALL


class Job(Protocol):
    """A task, or a future of another thread's."""

    def done(self) -> bool: ...
    def cancel(self) -> bool: ...
    def result(self) -> bytes: ...


class Waiter(Protocol):
    """How a sandbox waits: by blocking, or on its event loop."""

    async def get(self, result: Any) -> Any:
        """What a method of the session has given."""

    def start(self, call: Coroutine[Any, Any, bytes]) -> Job: ...

    async def wait(self, jobs: Collection[Any], timeout: float | None) -> None:
        """Until one of the jobs is done."""


class Run:
    """`step` is the feed's pause, whether its session is blocking or async."""

    def __init__(self, waiter: Waiter, tools: Toolset, ledger: _core.Ledger, held: dict[int, Arguments]) -> None:
        self._waiter, self._tools, self._ledger, self._held = waiter, tools, ledger, held
        self._running: dict[int, Job] = {}
        self.calls: list[ToolCall] = []

    async def advance(self, step: Any, session: Any) -> Any:
        """The end of the feed, or a pause at which nothing is left but to wait for approval."""
        while not isinstance(step, MontyComplete):
            if isinstance(step, FunctionPause) and step.function_name == _CALL and not step.is_os_function:
                if (answer := await self._call(step)) is None:
                    self._ledger.keep(list(session._core.pending_calls()))
                    return step
                step._answer(*answer)
                following = step._advance()
            elif isinstance(step, FuturePause) and self._awaits_a_tool(step):
                if (results := await self._settle(step)) is None:
                    return step
                following = step.resume(results)  # type: ignore[attr-defined]
            elif isinstance(step, NameLookupPause):
                following = step.resume()  # type: ignore[attr-defined]
            else:
                following = step.resume_auto()
            step = await self._waiter.get(following)
        return step

    async def _call(self, step: FunctionPause[Any]) -> tuple[_core.AnswerKind, object] | None:
        """The answer to a call, or `None` if the program has to wait at it."""
        match step.args:
            case (str(name), bytes(given)) if name in self._tools.by_name:
                tool = self._tools.by_name[name]
            case _:
                return "raise", NameError("the sandbox no longer has this tool")
        is_async = tool.contract.is_async
        try:
            arguments = self._tools.validate(tool, given)
            if tool.needs_approval is not None and tool.needs_approval(tool.shown(arguments)):
                self._hold(step.call_id, tool, given, tool.shown(arguments))
                return ("started", None) if is_async else None
        except Exception as error:  # noqa: BLE001 - the program is told
            if not is_async:
                return "return", self._tools.failure(error)
            self._ledger.keep_answer(step.call_id, self._tools.failure(error))
            return "started", None
        if not is_async:
            return "return", await self._call_now(tool, arguments)
        self._start(step.call_id, tool, arguments)
        return "started", None

    def _hold(self, call_id: int, tool: HostTool, given: bytes, arguments: Arguments) -> None:
        summary = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        shown = self._tools.as_bytes(tool, arguments)
        self._ledger.hold(call_id, tool.name, tool.contract.is_async, given, shown, summary)
        self._held[call_id] = arguments

    def _note(self, tool: HostTool, arguments: Arguments) -> ToolCall:
        self.calls.append(call := ToolCall(tool.name, arguments))
        return call

    def _failed(self, call: ToolCall, error: Exception) -> bytes:
        call.error = error
        return self._tools.failure(error)

    async def _call_now(self, tool: HostTool, arguments: Arguments) -> bytes:
        call = self._note(tool, arguments)
        try:
            if not is_awaitable(result := tool(arguments)):
                return self._tools.answer(tool, result)
        except Exception as error:  # noqa: BLE001 - the program is told
            return self._failed(call, error)
        job = self._waiter.start(self._finish(tool, call, result))
        await self._waiter.wait([job], None)
        return job.result()

    async def _finish(self, tool: HostTool, call: ToolCall, begun: Awaitable[Any] | None) -> bytes:
        try:
            result = tool(call.arguments) if begun is None else begun
            return self._tools.answer(tool, await result if is_awaitable(result) else result)
        except Exception as error:  # noqa: BLE001 - the program is told
            return self._failed(call, error)

    def _start(self, call_id: int, tool: HostTool, arguments: Arguments) -> None:
        self._running[call_id] = self._waiter.start(self._finish(tool, self._note(tool, arguments), None))

    def _awaits_a_tool(self, step: FuturePause[Any]) -> bool:
        self._collect()
        self._ledger.keep(step.pending_call_ids)
        return (
            self._ledger.has_answers()
            or len(self._ledger) > 0
            or not self._running.keys().isdisjoint(step.pending_call_ids)
        )

    def _collect(self) -> None:
        for call_id in [call_id for call_id, job in self._running.items() if job.done()]:
            self._ledger.keep_answer(call_id, self._running.pop(call_id).result())

    async def _settle(self, step: FuturePause[Any]) -> dict[int, dict[str, bytes]] | None:
        """What the program is told next, or `None` if it waits for approval alone."""
        if not self._ledger.has_answers():
            if not (
                awaited := [self._running[call_id] for call_id in step.pending_call_ids if call_id in self._running]
            ):
                return None
            await self._waiter.wait(awaited, step.timeout)
            self._collect()
            self._ledger.keep(step.pending_call_ids)
        return {call_id: {"return_value": answer} for call_id, answer in self._ledger.take_answers()}

    async def decide(self, decisions: Mapping[str, bool | str], decided: list[_core.Waiting], step: Any) -> Any:
        """Start or refuse the calls that were decided on. `None` if the program still waits at a blocking one."""
        for id, call_id, name, is_async, *_ in decided:
            tool, arguments, decision = self._tools.by_name[name], self._held.pop(call_id), decisions[id]
            if decision is True and is_async:
                self._start(call_id, tool, arguments)
                continue
            if decision is True:
                answer = await self._call_now(tool, arguments)
            else:
                reason = f": {decision}" if decision else ""
                answer = self._tools.failure(PermissionError(f"{name}() was not approved{reason}"))
            if not is_async:
                # The program is paused at this call, so it is the latest.
                return await self._waiter.get(step.resume({"return_value": answer}))
            self._ledger.keep_answer(call_id, answer)
        return step if isinstance(step, FuturePause) else None

    async def finish_calls(self) -> None:
        """Calls that are under way end before the outcome, so that no dump holds half of one."""
        while self._running:
            await self._waiter.wait([next(iter(self._running.values()))], None)
            self._collect()

    def cancel(self) -> None:
        for job in self._running.values():
            job.cancel()

    def value(self, packed: object) -> object:
        if not isinstance(packed, bytes):
            raise MontyConversionError(f"cannot take the value from the sandbox: {packed}")
        return _core.decode(self._tools.values, packed)

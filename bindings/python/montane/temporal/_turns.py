"""Takes a program from one wait to the next, in an activity. A turn touches nothing outside, so it can be repeated."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from temporalio import activity

from .._async_session import AsyncMontySession
from .._async_snapshots import AsyncFunctionSnapshot, AsyncFutureSnapshot, AsyncSnapshot
from .._errors import MontyConversionError, MontyCrashedError, MontyRuntimeError, MontySyntaxError, MontyTypingError
from .._snapshots import MontyComplete
from .._types import ExternalSettledResult
from ._messages import (
    Answer,
    Failure,
    Pause,
    Program,
    Saved,
    Step,
    ToolCall,
    Turn,
    Wait,
    joined_output,
    malformed,
    shortened,
)
from ._pacing import HISTORY_LEFT_AT_START, MAX_RUNNING, call_cost, room_for_calls
from ._parcels import (
    MAX_DUMP,
    MAX_MESSAGE,
    MAX_VALUE,
    PayloadTooLarge,
    decode,
    encode,
    has_storage,
    unwrap,
    unwrap_bytes,
    wire_size,
    wrap,
    wrap_bytes,
)
from ._tools import Tool, check_arguments, exception_of

WAIT_FOR_SIGNAL = "wait_for_signal"

_SLEEPS = ("time.sleep", "asyncio.sleep")
_MAX_SIGNAL_NAME = 1000
_CRASHES_BEFORE_FAILING = 3

_Waiting: TypeAlias = AsyncFunctionSnapshot | AsyncFutureSnapshot


class _LimitExceeded(Exception):
    def __init__(self, type: str, message: str) -> None:
        self.failure = Failure(type, message)


def _wait_for_signal(name: object, *, timeout: object = None) -> tuple[float | None, str]:
    if not isinstance(name, str) or not isinstance(timeout, int | float | None):
        raise TypeError(f"{WAIT_FOR_SIGNAL}() takes a name, and a timeout in seconds or None")
    if not 0 < len(name) <= _MAX_SIGNAL_NAME or name.startswith("__temporal_"):
        raise ValueError(f"{name[:50]!r} cannot be the name of a signal")
    if timeout is not None and not timeout >= 0:
        raise ValueError("the timeout must be zero or more")
    return None if timeout is None else float(min(timeout, 1e19)), name


def _inputs(program: Program) -> Any:
    try:
        return None if program.inputs is None else decode(program.inputs)
    except Exception as error:
        raise ValueError(f"its inputs cannot be read: {error}") from error


async def _result(answer: Answer) -> ExternalSettledResult:
    if answer.error is not None:
        return {"exception": exception_of(answer.error)}
    return {"return_value": await unwrap(answer.value)}


class TurnRunner:
    """Runs one turn, in a fresh session."""

    def __init__(self, session: AsyncMontySession, tools: Mapping[str, Tool]) -> None:
        self._session, self._tools = session, tools
        # These only make the names resolve. Their calls are handed to the workflow.
        self._names = {name: tool.function for name, tool in tools.items()} | {WAIT_FOR_SIGNAL: _wait_for_signal}
        self._turn = Turn(Saved(), [], False, [], MAX_RUNNING, HISTORY_LEFT_AT_START)
        self._saved, self._step = Saved(), Step()
        self._made: dict[int, ToolCall | Wait] = {}

    async def start(self, program: Program) -> Step:
        async def begin() -> None:
            try:
                inputs = _inputs(program)
                snapshot = await self._session.feed_start(
                    program.code, inputs=inputs, external_lookup=self._names, print_callback=self._print
                )
            except (TypeError, ValueError) as error:
                self._step.failure = malformed(error)
            else:
                await self._run(snapshot)

        return await self._reported(begin)

    async def resume(self, turn: Turn) -> Step:
        # A refused dump is a fault of this worker, such as a wrong key or an old release. The turn is tried again.
        dump = await unwrap_bytes(turn.saved.dump)
        snapshot = await self._session.load_snapshot(dump, external_lookup=self._names, print_callback=self._print)
        assert isinstance(snapshot, _Waiting)
        self._turn, self._saved = turn, replace(turn.saved)

        async def go_on() -> None:
            if not turn.answers and not turn.timed_out:
                return await self._hand_out(snapshot)
            results = {answer.call_id: await _result(answer) for answer in turn.answers}
            if not results:
                self._count_suspension()
            resumed = (
                snapshot.resume(results)
                if isinstance(snapshot, AsyncFutureSnapshot)
                else snapshot.resume(results[snapshot.call_id])
            )
            await self._run(await resumed)

        return await self._reported(go_on)

    def _print(self, _stream: str, text: str) -> None:
        self._step.output = joined_output(self._step.output, text)

    async def _reported(self, work: Callable[[], Awaitable[None]]) -> Step:
        """The step, in which whatever would only happen again is the program's failure."""
        try:
            await work()
            if not has_storage() and (size := wire_size(self._step)) > MAX_MESSAGE:
                raise PayloadTooLarge("the program's " + ("state" if self._step.pause else "result"), size, MAX_MESSAGE)
            return self._step
        except (MontyRuntimeError, MontySyntaxError) as error:
            name = error.display("type-msg").partition(":")[0]
            failure = Failure(shortened(name), shortened(error.display("msg")), shortened(error.display()))
        except _LimitExceeded as error:
            failure = error.failure
        except (PayloadTooLarge, MontyConversionError, MontyTypingError, MontyCrashedError) as error:
            if isinstance(error, MontyCrashedError) and activity.info().attempt < _CRASHES_BEFORE_FAILING:
                raise
            failure = Failure(type(error).__name__, shortened(str(error)))
        return Step(failure=failure, output=self._step.output)

    def _count_suspension(self) -> None:
        self._saved.suspensions += 1
        if (limit := self._session._options.max_suspensions) is not None and self._saved.suspensions > limit:
            raise _LimitExceeded("RuntimeError", f"suspension limit {limit} exceeded")

    def _count_sleep(self, seconds: float) -> None:
        self._saved.slept += seconds
        if (limit := self._session._options.max_total_sleep_secs) is not None and self._saved.slept > limit:
            raise _LimitExceeded("TimeoutError", f"sleep limit exceeded: {self._saved.slept:g}s > {limit:g}s")

    async def _run(self, snapshot: AsyncSnapshot) -> None:
        """Run until the program ends, or waits for something that only the workflow can do."""
        while not isinstance(snapshot, MontyComplete):
            if isinstance(snapshot, AsyncFutureSnapshot):
                await self._save(await self._session.dump(), timeout=snapshot.timeout)
                return await self._hand_out(snapshot)
            self._count_suspension()
            if not isinstance(snapshot, AsyncFunctionSnapshot) or not self._is_durable(snapshot):
                snapshot = await snapshot.resume_auto()
                continue
            name = snapshot.function_name
            if name in _SLEEPS:
                self._count_sleep(snapshot.args[0])
            blocks = name == "time.sleep" or (name in self._tools and not self._tools[name].is_async)
            try:
                call = await self._prepare(snapshot.call_id, name, snapshot.args, snapshot.kwargs)
                # It is refused inside a hook such as `__hash__`.
                dump = await self._session.dump() if blocks else None
            except (TypeError, ValueError, MontyConversionError, MontyRuntimeError) as error:
                refusal = error.exception() if isinstance(error, MontyRuntimeError) else error
                snapshot = await snapshot.resume({"exception": refusal})
                continue
            self._made[call.call_id] = call
            if dump is not None:
                await self._save(dump, blocked_on=call.call_id)
                return await self._hand_out(snapshot)
            # A tool's activity must not be cut short by the end of a program that forgot to await it.
            snapshot._answer("started" if name in self._tools else "future", None)
            snapshot = await snapshot._advance()
        self._step.value = await asyncio.to_thread(encode, snapshot.output, "the result")

    def _is_durable(self, call: AsyncFunctionSnapshot) -> bool:
        return call.object_id is None and call.function_name in (_SLEEPS if call.is_os_function else self._names)

    async def _prepare(self, call_id: int, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> ToolCall | Wait:
        if name in _SLEEPS:
            return Wait(call_id, args[0])
        # The tool of a call in an older dump may be gone. Its activity then fails, as any unknown one does.
        if name in self._names:
            check_arguments(name, self._names[name], args, kwargs)
        if name == WAIT_FOR_SIGNAL:
            return Wait(call_id, *_wait_for_signal(*args, **kwargs))
        return ToolCall(call_id, name, await wrap([list(args), kwargs], f"the arguments of {name}()"))

    async def _save(self, dump: bytes, blocked_on: int | None = None, timeout: float | None = None) -> None:
        self._saved.dump = await wrap_bytes(dump, "the program's dump", MAX_DUMP)
        self._step.pause = Pause(self._saved, blocked_on, timeout, call_cost(self._saved.dump))

    def _room(self) -> int:
        turn = self._turn
        if turn.history_left is None:
            return turn.room
        return min(turn.room, room_for_calls(turn.history_left, call_cost(self._saved.dump), turn.running))

    async def _hand_out(self, snapshot: _Waiting) -> None:
        """Give the workflow the calls that it lacks, in order, for as long as they fit."""
        step, bytes_left, taken, room = self._step, MAX_VALUE, set(self._turn.taken), self._room()
        pending = self._session._core.pending_calls()
        if isinstance(snapshot, AsyncFunctionSnapshot):
            pending[snapshot.call_id] = (snapshot.function_name, snapshot.args, snapshot.kwargs)
        step.dropped = sorted(taken - pending.keys())
        for call_id, (name, args, kwargs) in pending.items():
            is_a_tool = name not in _SLEEPS and name != WAIT_FOR_SIGNAL
            if call_id in taken:
                continue
            if is_a_tool and (len(step.calls) >= room or step.has_more_calls):
                step.has_more_calls = True
                continue
            call = self._made.get(call_id) or await self._prepare(call_id, name, args, kwargs)
            if isinstance(call, Wait):
                step.waits.append(call)
            elif (bytes_left := bytes_left - wire_size(call)) >= 0 or not step.calls:
                step.calls.append(call)
            else:
                step.has_more_calls = True

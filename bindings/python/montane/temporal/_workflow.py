"""The workflow: it holds a program's dump, and makes the calls that the program waits for."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from temporalio import workflow
from temporalio.common import RawValue
from temporalio.exceptions import ActivityError, ApplicationError
from temporalio.worker import ExecuteWorkflowInput, WorkflowInboundInterceptor

from ._messages import (
    RESUME_ACTIVITY,
    START_ACTIVITY,
    TOOL_ACTIVITY,
    WORKFLOW,
    Answer,
    Error,
    Failure,
    Outcome,
    Program,
    Progress,
    Signal,
    Step,
    ToolCall,
    Turn,
    Wait,
    joined_output,
    malformed,
    shortened,
)
from ._pacing import MAX_RUNNING, PLANNED_HISTORY, history_cost, room_for_calls
from ._parcels import MAX_MESSAGE, MAX_VALUE, encode, wire_size
from ._tools import DEFAULT_OPTIONS, error_of

SETTINGS = "montane.settings"

# The server suggests continuing as new at 4 MiB or 4,096 events, and terminates a run at 50 MiB or 51,200. Running
# activities cannot be carried over, so a run that always has some stops at the first mark to let them finish.
_OVERDUE_BYTES, _OVERDUE_EVENTS = 10 << 20, 10_000
_FULL_BYTES, _FULL_EVENTS = 45 << 20, 45_000
# A run that began before calls were paced must be replayed by its own rules.
_PACED = "montane.paced-calls"
_FULL_BYTES_UNPACED = 40 << 20

_LONGEST_TIMER = 365 * 86400.0

# The SDK reads the annotation, and must leave the argument to `ArgumentConverter`.
if TYPE_CHECKING:
    _Argument = Program
else:
    _Argument = RawValue


@dataclass(frozen=True)
class Settings:
    """The worker's own, so that whoever starts a program cannot choose them. A replay does not compare them."""

    turn: workflow.ActivityConfig
    tools: dict[str, workflow.ActivityConfig]


def _history_exceeds(size: int, events: int) -> bool:
    return workflow.info().get_current_history_size() > size or workflow.info().get_current_history_length() > events


def _time_after(seconds: float | None) -> float | None:
    return None if seconds is None else workflow.time() + seconds


def _program_of(arguments: Sequence[object]) -> Program:
    match arguments:
        case [RawValue(payload)]:
            program: object = workflow.payload_converter().from_payload(payload, Program)
        case _:
            program = None
    if not isinstance(program, Program):
        raise TypeError("the workflow takes one argument, {'code': ..., 'inputs': {...}}")
    if program.progress is not None and workflow.info().continued_run_id is None:
        raise ValueError("only the workflow itself sets 'progress'")
    return program


def _failure(failure: Failure, output: str) -> ApplicationError:
    details = {"traceback": failure.traceback, "output": output}
    return ApplicationError(failure.message, details, type=failure.type, non_retryable=True)


class ArgumentConverter(WorkflowInboundInterceptor):
    """Fails a run whose argument is malformed. The SDK would fail only its task, and try that again for ever."""

    async def execute_workflow(self, input: ExecuteWorkflowInput) -> Any:
        try:
            input.args = [_program_of(input.args)] if input.type is ProgramWorkflow else input.args
        except Exception as error:  # noqa: BLE001 - a converter can raise anything
            raise _failure(malformed(error), "") from None
        return await super().execute_workflow(input)


# Temporal's sandbox guards against code that is not deterministic, and would import the worker's modules for each run.
@workflow.defn(name=WORKFLOW, sandboxed=False)
class ProgramWorkflow:
    """Runs a `Program` to its `Outcome`. Its signals go to `wait_for_signal`, by name."""

    def __init__(self) -> None:
        self._settings: Settings = workflow.extern_functions()[SETTINGS]()
        self._progress = Progress()
        self._running: dict[int, asyncio.Task[None]] = {}
        self._has_news = self._is_paced = False

    @workflow.run
    async def run(self, program: _Argument) -> Outcome:
        self._is_paced = workflow.patched(_PACED)
        if program.progress is None:
            step = await self._take_turn(START_ACTIVITY, program)
        else:
            # Signals can come before the run starts.
            program.progress.signals += self._progress.signals
            self._progress, step = program.progress, Step()
        while step.value is None:
            if (turn := self._next_turn()) is None:
                await self._wait_for_news()
            else:
                step = await self._take_turn(RESUME_ACTIVITY, turn)
            if step.value is None:
                self._keep_history_short()
        return Outcome(step.value, self._progress.output)

    @workflow.query
    def output(self) -> str:
        """The last 32 KiB that the program has printed."""
        return self._progress.output

    @workflow.signal(dynamic=True)
    def _receive(self, name: str, args: Sequence[RawValue]) -> None:
        try:
            values = [workflow.payload_converter().from_payload(arg.payload) for arg in args]
            signal = Signal(name, encode(values[0] if len(values) == 1 else values or None, "the signal"))
            if (size := wire_size(signal.value)) > MAX_VALUE:
                raise ValueError(f"it takes {size} bytes, and the limit is {MAX_VALUE}")
        except Exception as error:  # noqa: BLE001 - an exception here would block the workflow for ever
            signal = Signal(name, error=Error("ValueError", "ValueError", shortened(f"bad signal {name!r}: {error}")))
        self._progress.signals.append(signal)
        self._has_news = True

    async def _take_turn(self, activity: str, argument: Program | Turn) -> Step:
        step: Step = await workflow.execute_activity(activity, argument, result_type=Step, **self._settings.turn)
        progress, dropped = self._progress, set(step.dropped)
        progress.output = joined_output(progress.output, step.output)
        if step.failure is not None:
            raise _failure(step.failure, progress.output)
        if step.pause is not None:
            progress.pause = replace(step.pause, timeout=_time_after(step.pause.timeout))
        progress.has_more_calls = step.has_more_calls
        progress.answers = [answer for answer in progress.answers if answer.call_id not in dropped]
        progress.waits = [wait for wait in progress.waits if wait.call_id not in dropped]
        progress.waits += (replace(wait, seconds=_time_after(wait.seconds)) for wait in step.waits)
        for call_id in step.dropped:
            if call_id in self._running:
                self._running.pop(call_id).cancel()
        for call in step.calls:
            self._running[call.call_id] = asyncio.create_task(self._call(call))
        return step

    async def _call(self, call: ToolCall) -> None:
        options = self._settings.tools.get(call.name, DEFAULT_OPTIONS)
        try:
            activity = TOOL_ACTIVITY.format(call.name)
            answer = Answer(call.call_id, await workflow.execute_activity(activity, call.arguments, **options))
        except ActivityError as failure:
            answer = Answer(call.call_id, error=error_of(failure))
        if self._running.pop(call.call_id, None) is not None:
            self._progress.answers.append(answer)
            self._has_news = True

    def _is_wanted(self, call: Answer | Wait) -> bool:
        return self._progress.pause.blocked_on in (None, call.call_id)

    def _is_held(self) -> bool:
        return bool(self._running) and _history_exceeds(_OVERDUE_BYTES, _OVERDUE_EVENTS)

    def _next_turn(self) -> Turn | None:
        self._has_news = False
        if self._is_held():
            return None
        progress, answers = self._progress, self._take_answers()
        timed_out = progress.pause.timeout is not None and progress.pause.timeout <= workflow.time()
        # Answers that keep an overdue run from continuing as new go into the dump before anything else starts.
        room = 0 if answers and _history_exceeds(_OVERDUE_BYTES, _OVERDUE_EVENTS) else MAX_RUNNING - len(self._running)
        left, running = self._history_left(answers), len(self._running)
        has_room = room > 0 and (left is None or room_for_calls(left, progress.pause.call_cost, running) > 0)
        if not (answers or timed_out or (progress.has_more_calls and has_room)):
            return None
        taken = [*self._running, *(wait.call_id for wait in progress.waits), *(it.call_id for it in progress.answers)]
        return Turn(progress.pause.saved, answers, timed_out, taken, room, left, running)

    def _history_left(self, answers: list[Answer]) -> int | None:
        """Once the program has these answers, and the others that wait."""
        if not self._is_paced:
            return None
        owed = history_cost(wire_size([*answers, *self._progress.answers]), self._progress.pause.saved.dump)
        return PLANNED_HISTORY - workflow.info().get_current_history_size() - owed

    def _take_answers(self) -> list[Answer]:
        """As many as fit one turn. A wait takes its signal only now, since the program may yet cancel it."""
        progress, taken, bytes_left = self._progress, list[Answer](), MAX_VALUE
        if self._is_paced:
            # Each turn repeats the dump, so the fewer the better. What is spare is for the numbers of the calls.
            bytes_left = max(bytes_left, MAX_MESSAGE - len(progress.pause.saved.dump) - wire_size(progress.waits))

        def take(answer: Answer) -> bool:
            nonlocal bytes_left
            bytes_left -= wire_size(answer)
            if fits := bytes_left >= 0 or not taken:
                taken.append(answer)
            return fits

        progress.answers = [answer for answer in progress.answers if not (self._is_wanted(answer) and take(answer))]
        expired: list[tuple[float, Wait]] = []
        for wait in filter(self._is_wanted, progress.waits):
            if signal := next((signal for signal in progress.signals if signal.name == wait.signal), None):
                if take(Answer(wait.call_id, signal.value, signal.error)):
                    progress.signals.remove(signal)
            elif wait.seconds is not None and wait.seconds <= workflow.time():
                expired.append((wait.seconds, wait))
        for _, wait in sorted(expired, key=lambda pair: pair[0]):
            timeout = Error("TimeoutError", "TimeoutError", f"no signal {wait.signal!r} came in time")
            take(Answer(wait.call_id, error=None if wait.signal is None else timeout))
        answered = {answer.call_id for answer in taken}
        progress.waits = [wait for wait in progress.waits if wait.call_id not in answered]
        return taken

    async def _wait_for_news(self) -> None:
        ends = [self._progress.pause.timeout, *(wait.seconds for wait in self._progress.waits if self._is_wanted(wait))]
        end = None if self._is_held() else min((end for end in ends if end is not None), default=None)
        with suppress(TimeoutError):
            timeout = None if end is None else min(end - workflow.time(), _LONGEST_TIMER)
            await workflow.wait_condition(lambda: self._has_news, timeout=timeout)

    def _keep_history_short(self) -> None:
        is_due = workflow.info().is_continue_as_new_suggested() or _history_exceeds(_OVERDUE_BYTES, _OVERDUE_EVENTS)
        if is_due and not self._running and wire_size(self._progress) <= MAX_MESSAGE:
            workflow.continue_as_new(Program("", progress=self._progress))
        if _history_exceeds(_FULL_BYTES if self._is_paced else _FULL_BYTES_UNPACED, _FULL_EVENTS):
            message = (
                "the history is nearly at Temporal's limit, and the results and signals that the program has not "
                "taken are too large to carry into a new run"
            )
            raise _failure(Failure("HistoryTooLarge", message), self._progress.output)

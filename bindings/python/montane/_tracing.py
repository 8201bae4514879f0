"""Follows one session for telemetry, from between the package and its native module.

A session without telemetry has nothing in between, so its feeds pay nothing.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, cast

from opentelemetry import trace
from opentelemetry.context import Context, attach, detach, get_current

from ._errors import MontyCrashedError, MontyDisconnectError, MontyError, MontyShutdown
from ._instruments import Activity, Instruments
from ._responder import Responder

if TYPE_CHECKING:
    from ._core import AnswerKind, Session, Step

_LOSSES = (MontyCrashedError, MontyDisconnectError, MontyShutdown)

_CALL_KINDS = {
    "function": "function",
    "os": "os",
    "async_os": "os",
    "stubs": "os",
    "hints": "os",
    "description": "os",
    "lookup": "lookup",
    "module": "import",
}

_LONGEST_NAME = 128


def _outcome(error: BaseException) -> str:
    if isinstance(error, _LOSSES):
        return "lost"
    if isinstance(error, TimeoutError):
        return "timeout"
    return "error" if isinstance(error, Exception) else "abandoned"


class _Call(Activity):
    def __init__(self, instruments: Instruments, parent: Context, question: Step) -> None:
        super().__init__(instruments, "call", parent, kind=_CALL_KINDS[question[0]])
        self.question = question

    def end(self, outcome: str) -> None:
        # A name that the host declined is only the program's own text.
        if outcome not in ("declined", "abandoned"):
            self.span.set_attribute("montane.name", self.question[1][:_LONGEST_NAME])
        super().end(outcome)


class TracedSession:
    """Stands in for a native session, and reports what passes through it."""

    def __init__(self, instruments: Instruments) -> None:
        self._instruments = instruments
        self._native: Session
        self._session: Activity | None = None
        self._feed: Activity | None = None
        self._call: _Call | None = None
        """The request that has no answer yet."""
        self._futures: dict[int, _Call] = {}
        self._is_lost = self._is_interrupted = False
        self._opener = self._caller = get_current()
        """The contexts in which the session was opened and last fed. Its methods may run on threads that have neither."""

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_native"), name)

    @contextmanager
    def checking_out(self) -> Iterator[None]:
        self._opener = get_current()
        self._instruments.waiting.add(1)
        try:
            with self._timed("checkout", self._opener):
                yield
        finally:
            self._instruments.waiting.add(-1)

    def follow(self, native: Session) -> Session:
        self._native, self._session = native, Activity(self._instruments, "session", self._opener)
        if (pid := native.worker_pid) is not None:
            self._session.span.set_attribute("montane.worker_pid", pid)
        self._instruments.busy.add(1)
        return cast("Session", self)

    def responder(self, *args: Any) -> Responder:
        self._caller = get_current()
        return _TracedResponder(*args)

    def context(self) -> Context:
        """The context of the innermost operation that is under way."""
        innermost = self._call or self._feed or self._session
        return self._caller if innermost is None else innermost.context

    def start(self, *args: Any) -> None:
        self._watched(self._native.start, *args)
        self._begin_feed()

    def next(self, wait: bool) -> Step:
        try:
            step: Step = self._watched(self._native.next, wait)
        except MontyError as error:
            self._end_feed_with(error)
            raise
        if step[0] == "print":
            self._instruments.log_output(self.context(), step[1], step[2])
        elif step[0] == "complete":
            self._end_feed("ok")
        elif step[0] == "paused":
            self._end_call("automatic")
            self._begin_call(step[1])
        # What `resume_auto` leaves to the host comes a second time, as a question.
        elif step[0] != "pending" and self._call is None:
            self._begin_call(step)
        return step

    def reply(self, kind: AnswerKind, value: Any) -> None:
        self._watched(self._native.reply, kind, value)
        self._answered(kind, value)

    def resume(self, kind: AnswerKind, value: Any) -> None:
        self._watched(self._native.resume, kind, value)
        self._answered(kind, value)

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._native.interrupt()

    def abandon(self) -> None:
        self._native.abandon()
        self._end_feed("abandoned")

    def dump(self) -> bytes:
        with self._timed("dump", self.context()) as activity:
            state: bytes = self._watched(self._native.dump)
            activity.span.set_attribute("montane.size", len(state))
        self._instruments.dump_size.record(len(state))
        return state

    def load(self, state: bytes, paused: bool, *args: Any) -> None:
        with self._timed("load", self.context()):
            self._watched(self._native.load, state, paused, *args)
        if paused:
            self._begin_feed()

    def close(self) -> None:
        self._native.close()
        self._end_feed("abandoned")
        session, self._session = self._session, None
        if session is not None:
            self._instruments.busy.add(-1)
            session.end("lost" if self._is_lost else "ok")

    def _watched(self, method: Callable[..., Any], *args: object) -> Any:
        try:
            return method(*args)
        except _LOSSES as error:
            if not self._is_lost:
                self._is_lost = True
                died = "timeout" if getattr(error, "timed_out", False) else "crash"
                reason = died if isinstance(error, MontyCrashedError) else "disconnect"
                self._instruments.lost.add(1, {"montane.reason": reason})
            self._end_feed_with(error)
            raise

    @contextmanager
    def _timed(self, name: Literal["checkout", "dump", "load"], parent: Context) -> Iterator[Activity]:
        activity = Activity(self._instruments, name, parent)
        try:
            yield activity
        except BaseException as error:
            activity.end(_outcome(error))
            raise
        activity.end("ok")

    def _begin_feed(self) -> None:
        self._end_feed("abandoned")
        self._is_interrupted = False
        session = trace.INVALID_SPAN if self._session is None else self._session.span
        # A session can outlast the request that opened it. A feed then belongs to the request that asked for it.
        is_the_openers = trace.get_current_span(self._caller) is trace.get_current_span(self._opener)
        if is_the_openers and session is not trace.INVALID_SPAN:
            self._feed = Activity(self._instruments, "feed", trace.set_span_in_context(session, self._caller))
        else:
            self._feed = Activity(self._instruments, "feed", self._caller)
            if session.get_span_context().is_valid and self._feed.span.is_recording():
                self._feed.span.add_link(session.get_span_context())

    def _end_feed(self, outcome: str) -> None:
        self._end_call("automatic" if outcome == "ok" else "abandoned")
        while self._futures:
            self._futures.popitem()[1].end("abandoned")
        feed, self._feed = self._feed, None
        if feed is not None:
            feed.end(outcome)

    def _end_feed_with(self, error: MontyError) -> None:
        if self._is_interrupted and isinstance(error.exception(), KeyboardInterrupt):
            self._end_feed("abandoned")
        elif self._feed is not None:
            self._feed.span.set_attribute("error.type", type(error).__name__)
            self._instruments.log_error(self._feed.context, error)
            self._end_feed(_outcome(error))

    def _begin_call(self, question: Step) -> None:
        if question[0] in _CALL_KINDS:
            self._call = _Call(self._instruments, self.context(), question)

    def _end_call(self, outcome: str) -> None:
        call, self._call = self._call, None
        if call is not None:
            call.end(outcome)

    def _answered(self, kind: AnswerKind, value: Any) -> None:
        if kind == "settled":
            for call_id, (failed, _) in value.items():
                if (call := self._futures.pop(call_id, None)) is not None:
                    call.end("error" if failed else "ok")
        elif kind in ("future", "started") and self._call is not None:
            self._futures[self._call.question[5]], self._call = self._call, None
        elif kind == "not_found":
            self._end_call("declined")
        else:
            self._end_call("error" if kind == "raise" or (kind == "awaited" and value[0]) else "ok")


class _TracedResponder(Responder):
    """Runs the host's code in the context of the call that it answers."""

    def respond(self, step: Step) -> Awaitable[Any] | None:
        token = attach(cast(TracedSession, self._core).context())
        try:
            awaitable = super().respond(step)
            if awaitable is None or not self._is_async:
                return awaitable
            from asyncio import ensure_future

            # A task keeps the context in which it is made.
            return ensure_future(awaitable)
        finally:
            detach(token)

"""A feed that is paused, or has ended."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from ._base_session import BaseSession, NoAutomaticAnswer
from ._crossing import MISSING, is_function_id
from ._exception_types import named_exception

if TYPE_CHECKING:
    from uuid import UUID

    from opentelemetry.context import Context

    from ._core import AnswerKind, Session, Step
    from ._responder import Responder
    from ._types import ExternalResult, ExternalSettledResult

FollowingT = TypeVar("FollowingT")
"""What running on gives: the next snapshot, or an awaitable of it."""


class SourceRange:
    """A span of source. `start` and `end` count UTF-8 bytes."""

    def __init__(self, filename: str, start: int, end: int) -> None:
        self.filename, self.start, self.end = filename, start, end

    def dict(self) -> builtins.dict[str, Any]:
        """The fields by name."""
        return vars(self).copy()

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, SourceRange) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.filename, self.start, self.end))

    def __repr__(self) -> str:
        return f"SourceRange(filename={self.filename!r}, start={self.start}, end={self.end})"


class MontyComplete:
    """The end of a feed."""

    def __init__(self, output: Any) -> None:
        self.output = output
        """The value of the last expression."""

    def __repr__(self) -> str:
        return f"MontyComplete(output={self.output!r})"


def _parse_answer(answer: object) -> tuple[AnswerKind, object]:
    if not isinstance(answer, Mapping):
        raise TypeError(f"an answer must be a dict, not {type(answer).__name__}")
    keys = set(answer)
    if keys == {"return_value"}:
        return "return", answer["return_value"]
    if keys == {"future"}:
        return "future", None
    if keys == {"exception"}:
        if not isinstance(answer["exception"], BaseException):
            raise TypeError(f"'exception' must be an exception, not {type(answer['exception']).__name__}")
        return "raise", answer["exception"]
    if keys - {"message"} == {"exc_type"}:
        message = answer.get("message")
        return "raise", named_exception(answer["exc_type"], () if message is None else (message,))
    raise TypeError("an answer must have one of the keys 'return_value', 'exception', 'exc_type' and 'future'")


def _uuid(id: bytes | None) -> UUID | None:
    if id is None or is_function_id(id):
        return None
    from uuid import UUID

    return UUID(bytes=id)


class Pause(Generic[FollowingT]):
    """What every snapshot has. It can be dumped any number of times, and resumed once."""

    def __init__(
        self, session: BaseSession, responder: Responder, step: Step, run_on: Callable[[Responder], FollowingT]
    ) -> None:
        self._session, self._responder, self._step, self._question = session, responder, step, step[1]
        self._run_on = run_on
        session._pause = step

    @property
    def script_name(self) -> str:
        name: str = self._step[2]
        return name

    @property
    def position(self) -> SourceRange:
        """The expression at which the code is paused."""
        return SourceRange(*self._step[3])

    def dump(self) -> bytes:
        """The paused session, as bytes for `load_snapshot`."""
        return self._core.dump()

    def variables(self) -> dict[str, str]:
        """A short `repr` of each global and each local of the innermost frame, made without running sandbox code."""
        return dict(self._core.variables())

    def trace_context(self) -> Context:
        """The OpenTelemetry context in which to do what the code asks. Without telemetry it is the current one."""
        if self._session._traced is not None and self._session._pause is self._step:
            return self._session._traced.context()
        from opentelemetry.context import get_current

        return get_current()

    @property
    def _core(self) -> Session:
        if self._session._pause is not self._step:
            raise RuntimeError("the snapshot has already been resumed")
        return self._session._core

    def _advance(self) -> FollowingT:
        return self._run_on(self._responder)

    def _answer(self, kind: AnswerKind, value: object) -> None:
        self._core.resume(kind, value)
        self._session._pause = None

    @contextmanager
    def _answering_automatically(self) -> Iterator[None]:
        self._core.resume_auto()
        self._session._pause = None
        try:
            yield
        except NoAutomaticAnswer:
            self._session._pause = self._step
            raise


class FunctionPause(Pause[FollowingT]):
    def __init__(
        self, session: BaseSession, responder: Responder, step: Step, run_on: Callable[[Responder], FollowingT]
    ) -> None:
        super().__init__(session, responder, step, run_on)
        tag, name, object_id, args, kwargs, call_id, eager_await = self._question
        self.function_name: str = name if object_id is None else session._modules.qualified(name, object_id)
        """For a function of a host module, its whole dotted name."""
        self.args: tuple[Any, ...] = args
        self.kwargs: dict[str, Any] = kwargs
        self.call_id: int = call_id
        """What settles this call later, if it is answered with a future."""
        self.object_id = _uuid(object_id)
        """The host object, class or module whose member is called."""
        self.is_os_function: bool = tag == "os"
        self.allow_eager_await: bool = eager_await
        """The result is awaited at once, and no other task could run in the meantime."""

    def _answer_with(self, result: ExternalResult) -> None:
        self._answer(*_parse_answer(result))

    def _decline(self) -> None:
        if not self.is_os_function:
            raise TypeError("resume_not_handled() is only for OS calls")
        self._answer("not_found", None)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(function_name={self.function_name!r}, is_os_function={self.is_os_function})"


class NameLookupPause(Pause[FollowingT]):
    def __init__(
        self, session: BaseSession, responder: Responder, step: Step, run_on: Callable[[Responder], FollowingT]
    ) -> None:
        super().__init__(session, responder, step, run_on)
        self.variable_name: str = self._question[1]
        self.object_id = _uuid(self._question[2])
        """The host object or class whose attribute is read."""

    def _answer_with(self, value: object) -> None:
        if value is MISSING:
            self._answer("not_found", None)
        else:
            self._answer("return", self._responder.named(self.variable_name, value))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(variable_name={self.variable_name!r})"


class FuturePause(Pause[FollowingT]):
    def __init__(
        self, session: BaseSession, responder: Responder, step: Step, run_on: Callable[[Responder], FollowingT]
    ) -> None:
        super().__init__(session, responder, step, run_on)
        self.pending_call_ids: list[int] = list(self._question[1])
        self.timeout: float | None = self._question[2]
        """If the code has set a timeout: the seconds after which to resume, with no results if there are none."""

    @property
    def pending_calls(self) -> dict[int, tuple[str, tuple[Any, ...], dict[str, Any]]]:
        """The `(function_name, args, kwargs)` of each pending call, so that a new host can make it again."""
        return self._core.pending_calls()

    def _answer_with(self, results: Mapping[int, ExternalSettledResult]) -> None:
        if not isinstance(results, Mapping):
            raise TypeError(f"results must be a dict of answers by call id, not {type(results).__name__}")
        outcomes, pending = {}, set(self._question[1])
        for call_id, result in results.items():
            kind, value = _parse_answer(result)
            if kind == "future":
                raise TypeError("a future cannot be settled with another future")
            if call_id not in pending:
                raise ValueError(f"call {call_id!r} is not pending")
            outcomes[call_id] = (kind == "raise", value)
        self._answer("settled", outcomes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(pending_call_ids={self.pending_call_ids!r})"


if TYPE_CHECKING:
    _Following: TypeAlias = "SyncSnapshot"
else:
    # A name in quotes would load `annotationlib`, which takes as long as this whole package.
    _Following = Any


class _BlockingPause(Pause[_Following]):
    def resume_auto(self) -> SyncSnapshot:
        """Answer as `feed_run` would, and run to the next pause."""
        with self._answering_automatically():
            return self._advance()


class FunctionSnapshot(FunctionPause[_Following], _BlockingPause):
    """Paused at a call of a host function, a method of a host object, or the operating system."""

    def resume(self, result: ExternalResult) -> SyncSnapshot:
        """Give the call a value, an exception or a future, and run to the next pause."""
        self._answer_with(result)
        return self._advance()

    def resume_not_handled(self) -> SyncSnapshot:
        """Let an OS call fail as it does with no mount and no handler."""
        self._decline()
        return self._advance()


class NameLookupSnapshot(NameLookupPause[_Following], _BlockingPause):
    """Paused at an undefined name, or at a lazy attribute of a host object."""

    def resume(self, *, value: Any = MISSING) -> SyncSnapshot:
        """Give the name a value, or with none leave it undefined, and run to the next pause."""
        self._answer_with(value)
        return self._advance()


class FutureSnapshot(FuturePause[_Following], _BlockingPause):
    """Paused because every task awaits a call that was answered with a future."""

    def resume(self, results: Mapping[int, ExternalSettledResult]) -> SyncSnapshot:
        """Settle any of the pending calls, and run to the next pause."""
        self._answer_with(results)
        return self._advance()


SyncSnapshot: TypeAlias = FunctionSnapshot | NameLookupSnapshot | FutureSnapshot | MontyComplete


def sync_snapshot(
    session: BaseSession, responder: Responder, step: Step, run_on: Callable[[Responder], SyncSnapshot]
) -> SyncSnapshot:
    if step[0] == "complete":
        return MontyComplete(step[1])
    tag = step[1][0]
    cls = NameLookupSnapshot if tag == "lookup" else FutureSnapshot if tag == "futures" else FunctionSnapshot
    return cls(session, responder, step, run_on)

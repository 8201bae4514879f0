"""The snapshots of an async session."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ._crossing import MISSING
from ._snapshots import FunctionPause, FuturePause, MontyComplete, NameLookupPause, Pause

if TYPE_CHECKING:
    from ._base_session import BaseSession
    from ._core import Step
    from ._responder import Responder
    from ._types import ExternalResult, ExternalSettledResult


class _AsyncPause(Pause[Awaitable["AsyncSnapshot"]]):
    async def resume_auto(self) -> AsyncSnapshot:
        """Answer as `feed_run` would, and run to the next pause."""
        with self._answering_automatically():
            return await self._advance()


class AsyncFunctionSnapshot(FunctionPause[Awaitable["AsyncSnapshot"]], _AsyncPause):
    """As `FunctionSnapshot`."""

    async def resume(self, result: ExternalResult) -> AsyncSnapshot:
        """Give the call a value, an exception or a future, and run to the next pause."""
        self._answer_with(result)
        return await self._advance()

    async def resume_not_handled(self) -> AsyncSnapshot:
        """Let an OS call fail as it does with no mount and no handler."""
        self._decline()
        return await self._advance()


class AsyncNameLookupSnapshot(NameLookupPause[Awaitable["AsyncSnapshot"]], _AsyncPause):
    """As `NameLookupSnapshot`."""

    async def resume(self, *, value: Any = MISSING) -> AsyncSnapshot:
        """Give the name a value, or with none leave it undefined, and run to the next pause."""
        self._answer_with(value)
        return await self._advance()


class AsyncFutureSnapshot(FuturePause[Awaitable["AsyncSnapshot"]], _AsyncPause):
    """As `FutureSnapshot`. Its `resume_auto` waits for the coroutines that earlier ones started."""

    async def resume(self, results: Mapping[int, ExternalSettledResult]) -> AsyncSnapshot:
        """Settle any of the pending calls, and run to the next pause."""
        self._answer_with(results)
        return await self._advance()


AsyncSnapshot: TypeAlias = AsyncFunctionSnapshot | AsyncNameLookupSnapshot | AsyncFutureSnapshot | MontyComplete


def async_snapshot(
    session: BaseSession, responder: Responder, step: Step, run_on: Callable[[Responder], Awaitable[AsyncSnapshot]]
) -> AsyncSnapshot:
    if step[0] == "complete":
        return MontyComplete(step[1])
    tag = step[1][0]
    if tag == "lookup":
        return AsyncNameLookupSnapshot(session, responder, step, run_on)
    return (AsyncFutureSnapshot if tag == "futures" else AsyncFunctionSnapshot)(session, responder, step, run_on)

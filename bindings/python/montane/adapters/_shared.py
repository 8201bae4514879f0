"""What the adapters share."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from .._sandbox.asynchronous import AsyncSandbox
from .._sandbox.blocking import Sandbox
from .._sandbox.outcome import Approval, Outcome

Approve: TypeAlias = Callable[[Approval], bool | str | Awaitable[bool | str]]
"""Decides on a call that needs approval: `True`, `False`, or the reason for a refusal. For `AsyncSandbox` it may be async."""

NAME = "run_python"
_NO_OUTPUT = "The code ran, and printed nothing."


def refuse(_: Approval) -> str:
    return "nobody is there to approve it"


def run_to_end(
    sandbox: Sandbox, code: str, approve: Any, inputs: Mapping[str, Any] | None = None
) -> tuple[Outcome, str]:
    """The last outcome, and the text of all."""
    outcomes = [sandbox.run(code, inputs)]
    while outcomes[-1].approvals:
        outcomes.append(sandbox.resume({it.id: approve(it) for it in outcomes[-1].approvals}))
    return outcomes[-1], _joined(outcomes)


def _joined(outcomes: list[Outcome]) -> str:
    return "\n".join(outcome.text for outcome in outcomes if outcome.text)


def as_function(sandbox: Sandbox | AsyncSandbox, approve: Approve) -> Callable[[str], Any]:
    """`run_python(code)`. A model may ask for several runs at once, and they take turns."""
    if isinstance(sandbox, Sandbox):
        lock = threading.Lock()

        def blocking(code: str) -> str:
            with lock:
                return run_to_end(sandbox, code, approve)[1] or _NO_OUTPUT

        return blocking
    turn = asyncio.Lock()

    async def decide(approval: Approval) -> bool | str:
        return await decision if inspect.isawaitable(decision := approve(approval)) else decision

    async def awaited(code: str) -> str:
        async with turn:
            outcomes = [await sandbox.run(code)]
            while outcomes[-1].approvals:
                outcomes.append(await sandbox.resume({it.id: await decide(it) for it in outcomes[-1].approvals}))
            return _joined(outcomes) or _NO_OUTPUT

    return awaited

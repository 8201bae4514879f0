"""Registers the workflow and its activities with a Temporal worker."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial, wraps
from typing import Any, TypeVar

from temporalio import activity
from temporalio.plugin import SimplePlugin
from temporalio.worker import Interceptor, WorkflowInterceptorClassInput, WorkflowRunner
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner

from .._async_pool import AsyncMonty
from .._core import VERSION
from .._types import OSPolicy
from ._messages import RESUME_ACTIVITY, START_ACTIVITY, TOOL_ACTIVITY, Program, Step, Turn
from ._tools import Tool, run_tool
from ._turns import WAIT_FOR_SIGNAL, TurnRunner
from ._workflow import SETTINGS, ArgumentConverter, ProgramWorkflow, Settings

ArgumentT = TypeVar("ArgumentT")
ResultT = TypeVar("ResultT")

_LONGEST_TURN = timedelta(days=1)
"""Temporal wants a timeout. It is the session's limits that end a turn, and heartbeats that show a lost worker."""


class MontanePlugin(SimplePlugin):
    """Lets a `Worker` run `ProgramWorkflow`. Every worker of a task queue needs the same tools and options."""

    def __init__(
        self,
        pool: AsyncMonty,
        tools: Mapping[str, Tool | Callable[..., Any]] | None = None,
        *,
        heartbeat_timeout: timedelta = timedelta(seconds=30),
        os_policy: OSPolicy | None = None,
        **session_options: Any,
    ) -> None:
        """
        Args:
            pool: An open pool. A program holds one of its workers only while it computes.
            tools: The host functions, by name.
            heartbeat_timeout: How soon the work of a Temporal worker that has died goes to another.
            os_policy: As for `pool.checkout`, but without 'call_host'. A sleep is a timer, unless it is 'zero'.
            session_options: The other options of `pool.checkout`, such as `limits`, except `external_modules`.
        """
        granted = {name: tool if isinstance(tool, Tool) else Tool(tool) for name, tool in (tools or {}).items()}
        for name in granted:
            if not isinstance(name, str) or not name.isidentifier() or name == WAIT_FOR_SIGNAL:
                raise ValueError(f"{name!r} cannot be the name of a tool")
        if "external_modules" in session_options:
            raise TypeError("a durable run has no external_modules: grant their functions as tools")
        if (session_options.get("limits") or {}).get("max_feed_sleep_secs") is not None:
            raise ValueError("a durable run has no max_feed_sleep_secs: max_total_sleep_secs bounds its sleeps")
        if heartbeat_timeout <= timedelta():
            raise ValueError("heartbeat_timeout must be more than zero")
        checkout = partial(pool.checkout, os_policy=_durable_policy(os_policy or {}), **session_options)
        checkout()  # Checks the options, and takes no worker.

        async def start(program: Program) -> Step:
            async with checkout() as session:
                return await TurnRunner(session, granted).start(program)

        async def resume(turn: Turn) -> Step:
            async with checkout() as session:
                return await TurnRunner(session, granted).resume(turn)

        activities = [_activity(START_ACTIVITY, start), _activity(RESUME_ACTIVITY, resume)]
        settings = Settings(
            turn={"start_to_close_timeout": _LONGEST_TURN, "heartbeat_timeout": heartbeat_timeout},
            tools={name: {"heartbeat_timeout": heartbeat_timeout, **tool.options} for name, tool in granted.items()},
        )
        super().__init__(
            "montane",
            version=VERSION,
            workflows=[ProgramWorkflow],
            activities=[*activities, *(_tool_activity(name, tool) for name, tool in granted.items())],
            interceptors=[_WorkflowSupport(settings)],
            workflow_runner=_passing_montane_through,
        )


def _durable_policy(given: OSPolicy) -> OSPolicy:
    if "call_host" in given.values() or "sleep_system_max" in given:
        raise ValueError("a durable run has no `os` handler for 'call_host', and no sleep_system_max")
    return {**given, "sleep": "call_host"} if given.get("sleep", "system") == "system" else given


def _tool_activity(name: str, tool: Tool) -> Callable[..., Any]:
    async def call(arguments: str) -> str:
        return await run_tool(name, tool, arguments)

    return _activity(TOOL_ACTIVITY.format(name), call)


def _activity(name: str, function: Callable[[ArgumentT], Awaitable[ResultT]]) -> Callable[..., Any]:
    """An activity that sends heartbeats, which are also how it hears that it is cancelled."""

    @wraps(function)
    async def run(argument: ArgumentT) -> ResultT:
        heart = asyncio.create_task(_beat())
        try:
            return await function(argument)
        finally:
            heart.cancel()

    return activity.defn(name=name)(run)


async def _beat() -> None:
    while timeout := activity.info().heartbeat_timeout:
        await asyncio.sleep(timeout.total_seconds() / 3)
        activity.heartbeat()


class _WorkflowSupport(Interceptor):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def workflow_interceptor_class(self, input: WorkflowInterceptorClassInput) -> type[ArgumentConverter]:
        input.unsafe_extern_functions[SETTINGS] = lambda: self._settings
        return ArgumentConverter


def _passing_montane_through(runner: WorkflowRunner | None) -> WorkflowRunner:
    """For the user's workflows that run a program as a child: a native module cannot be imported twice."""
    runner = runner or SandboxedWorkflowRunner()
    if isinstance(runner, SandboxedWorkflowRunner):
        return replace(runner, restrictions=runner.restrictions.with_passthrough_modules("montane"))
    return runner

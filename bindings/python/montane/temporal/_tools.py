"""Host functions as activities, and the way of their exceptions back into the program."""

import asyncio
import contextvars
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from typing import Any, Unpack

from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, FailureError
from temporalio.exceptions import TimeoutError as ActivityTimeout
from temporalio.workflow import ActivityConfig

from .._errors import MontyConversionError
from .._exception_types import builtin_exception_class, named_exception, shared_base
from ._messages import Error, shortened
from ._parcels import PayloadTooLarge, decode, encode, unwrap, wrap

DEFAULT_OPTIONS: ActivityConfig = {
    "start_to_close_timeout": timedelta(minutes=5),
    "retry_policy": RetryPolicy(maximum_attempts=3),
}

_MAX_EXCEPTION_ARGS = 8 << 10


class Tool:
    """A host function, with the options of the activity that runs it.

    The program awaits a coroutine function, and can gather its calls. A plain function blocks the program.
    """

    def __init__(self, function: Callable[..., Any], **options: Unpack[ActivityConfig]) -> None:
        """`options` are those of `workflow.execute_activity`. By default a call has three attempts of five minutes."""
        if not callable(function):
            raise TypeError(f"a tool must be callable, not {type(function).__name__}")
        if wrong := [name for name in options if name not in ActivityConfig.__annotations__ or name == "activity_id"]:
            raise TypeError(f"a tool has no option {wrong[0]!r}")
        self.function = function
        self.is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
        self.options: ActivityConfig = DEFAULT_OPTIONS | options
        self.options["start_to_close_timeout"] = (
            options.get("start_to_close_timeout")
            or options.get("schedule_to_close_timeout")
            or DEFAULT_OPTIONS["start_to_close_timeout"]
        )


def check_arguments(name: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """Raise the `TypeError` that every attempt would."""
    try:
        # Some builtins have no signature.
        with suppress(ValueError):
            inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{name}() {error}") from None


async def run_tool(name: str, tool: Tool, arguments: str) -> str:
    args, kwargs = await unwrap(arguments)
    if tool.is_async:
        try:
            value = await tool.function(*args, **kwargs)
        except Exception as error:  # noqa: BLE001 - whatever the host raises is raised inside
            raise _as_failure(error) from None
    else:
        value = await _on_a_thread(tool.function, args, kwargs)
    try:
        return await wrap(value, f"the result of {name}()")
    except (MontyConversionError, PayloadTooLarge) as error:
        # The tool has done its work, and must not do it again.
        cause = error.exception() if isinstance(error, MontyConversionError) else error
        raise _as_failure(cause, non_retryable=True) from None


async def _on_a_thread(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    def call() -> Any:
        try:
            return function(*args, **kwargs)
        except Exception as error:  # noqa: BLE001 - converted here, since a future cannot hold `StopIteration`
            raise _as_failure(error) from None

    # The worker's activity slots bound these threads. In the loop's own small executor, slow tools would starve turns.
    thread = ThreadPoolExecutor(1, thread_name_prefix="montane-tool")
    job = thread.submit(contextvars.copy_context().run, call)
    thread.shutdown(wait=False)
    return await asyncio.wrap_future(job)


def _as_failure(error: BaseException, non_retryable: bool = False) -> BaseException:
    if isinstance(error, FailureError):
        return error
    # The SDK replaces an empty message, so the details have it too.
    message = shortened(str(error))
    details = {"base": shared_base(type(error))[0], "message": message}
    with suppress(MontyConversionError):
        if len(args := encode(list(error.args), "args")) <= _MAX_EXCEPTION_ARGS:
            details["args"] = args
    failure = ApplicationError(message, {"montane": details}, type=type(error).__name__, non_retryable=non_retryable)
    return failure.with_traceback(error.__traceback__)


def error_of(failure: ActivityError) -> Error:
    """In the workflow: what a call raises once its attempts are used up."""
    cause = failure.cause
    # The SDK reports this of a call that its worker gave up in order to stop.
    was_stopped = isinstance(cause, ApplicationError) and cause.type == "WorkerShutdown" and not cause.details
    if isinstance(cause, ActivityTimeout) or was_stopped:
        return Error("TimeoutError", "TimeoutError", "the tool did not answer in time")
    if not isinstance(cause, ApplicationError):
        return Error("RuntimeError", "RuntimeError", shortened(str(cause or failure)))
    name, message = cause.type or "ApplicationError", shortened(cause.message)
    match cause.details:
        case [{"montane": {"base": str(base), "message": str(original)} as details}]:
            return Error(name, base, original, details.get("args"))
    return Error(name, name if builtin_exception_class(name) else "Exception", message)


def exception_of(error: Error) -> BaseException:
    """A host exception that crosses as the tool's own would have."""
    base = type(named_exception(error.base, ()))
    args = (error.message,) if error.args is None else decode(error.args)
    with suppress(Exception):
        cls: type[BaseException] = base if error.name == base.__name__ else type(error.name, (base,), {})
        if str(exception := cls(*args)) == error.message:
            return exception
    return base.__new__(type(error.name, (base,), {"__str__": lambda _: error.message}))

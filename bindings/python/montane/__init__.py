"""Run Python that you do not trust in a sandbox that has only what you grant it.

>>> import montane
>>> with montane.Monty() as pool, pool.checkout() as session:
...     session.feed_run("double(x)", inputs={"x": 21}, external_lookup={"double": lambda n: 2 * n})
42
"""

from typing import TYPE_CHECKING

from ._core import VERSION as __version__
from ._errors import (
    Frame,
    MontyConfigurationError,
    MontyConnectError,
    MontyConversionError,
    MontyCrashedError,
    MontyDisconnectError,
    MontyError,
    MontyRefusedError,
    MontyRuntimeError,
    MontyShutdown,
    MontySyntaxError,
    MontyTypingError,
)
from ._mount import MountDir
from ._output import CollectStreams, CollectString
from ._pool import Monty, stdlib_modules
from ._session import MontySession
from ._snapshots import FunctionSnapshot, FutureSnapshot, MontyComplete, NameLookupSnapshot, SourceRange, SyncSnapshot
from ._telemetry import instrument_telemetry
from ._workspace import Workspace, WorkspaceFiles

if TYPE_CHECKING:
    from ._async_pool import AsyncMonty
    from ._async_remote import AsyncMontyRemote
    from ._async_session import AsyncMontySession
    from ._async_snapshots import AsyncFunctionSnapshot, AsyncFutureSnapshot, AsyncNameLookupSnapshot, AsyncSnapshot
    from ._host_objects import ClassInstance, ClassType, ExternalModule
    from ._memory_files import AbstractFile, CallbackFile, MemoryFile
    from ._os import NOT_HANDLED, AbstractOS, MontyFileHandle, OsFunction, ScanEntry, StatResult
    from ._os_access import OSAccess
    from ._proxies import MontyClassProxy, MontyClassTypeProxy, MontyNamedTuple, MontyStdTypeProxy
    from ._sandbox.asynchronous import AsyncSandbox
    from ._sandbox.blocking import Sandbox
    from ._sandbox.declaration import tool
    from ._sandbox.outcome import Approval, Outcome, ToolCall
    from ._types import (
        ExcType,
        ExternalException,
        ExternalExceptionData,
        ExternalFuture,
        ExternalResult,
        ExternalReturnValue,
        ExternalSettledResult,
        ImageCallback,
        OsHandler,
        OSPolicy,
        PrintCallback,
        RandomSeed,
        ResourceLimits,
        TimeCaller,
        TimeZone,
        TypeCheckFormat,
    )
else:

    def __getattr__(name: str) -> object:
        """Load the rest on first use: it needs asyncio, pathlib or uuid, each slower to import than this package."""
        if name in __all__:
            from importlib import import_module

            asynchronous = (
                "_async_snapshots",
                "_async_session",
                "_async_pool",
                "_async_remote",
                "_sandbox.asynchronous",
            )
            others = ("_types", "_os", "_proxies", "_host_objects", "_memory_files", "_os_access")
            agents = ("_sandbox.declaration", "_sandbox.outcome", "_sandbox.blocking")
            for module in asynchronous if name.startswith("Async") else (*others, *agents):
                if (value := getattr(import_module(f"{__name__}.{module}"), name, None)) is not None:
                    return globals().setdefault(name, value)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "NOT_HANDLED",
    "AbstractFile",
    "AbstractOS",
    "Approval",
    "AsyncFunctionSnapshot",
    "AsyncFutureSnapshot",
    "AsyncMonty",
    "AsyncMontyRemote",
    "AsyncMontySession",
    "AsyncNameLookupSnapshot",
    "AsyncSandbox",
    "AsyncSnapshot",
    "CallbackFile",
    "ClassInstance",
    "ClassType",
    "CollectStreams",
    "CollectString",
    "ExcType",
    "ExternalException",
    "ExternalExceptionData",
    "ExternalFuture",
    "ExternalModule",
    "ExternalResult",
    "ExternalReturnValue",
    "ExternalSettledResult",
    "Frame",
    "FunctionSnapshot",
    "FutureSnapshot",
    "ImageCallback",
    "MemoryFile",
    "Monty",
    "MontyClassProxy",
    "MontyClassTypeProxy",
    "MontyComplete",
    "MontyConfigurationError",
    "MontyConnectError",
    "MontyConversionError",
    "MontyCrashedError",
    "MontyDisconnectError",
    "MontyError",
    "MontyFileHandle",
    "MontyNamedTuple",
    "MontyRefusedError",
    "MontyRuntimeError",
    "MontySession",
    "MontyShutdown",
    "MontyStdTypeProxy",
    "MontySyntaxError",
    "MontyTypingError",
    "MountDir",
    "NameLookupSnapshot",
    "OSAccess",
    "OSPolicy",
    "OsFunction",
    "OsHandler",
    "Outcome",
    "PrintCallback",
    "RandomSeed",
    "ResourceLimits",
    "Sandbox",
    "ScanEntry",
    "SourceRange",
    "StatResult",
    "SyncSnapshot",
    "TimeCaller",
    "TimeZone",
    "ToolCall",
    "TypeCheckFormat",
    "Workspace",
    "WorkspaceFiles",
    "__version__",
    "instrument_telemetry",
    "stdlib_modules",
    "tool",
]

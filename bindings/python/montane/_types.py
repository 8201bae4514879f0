"""The shapes of options, answers and callbacks."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal, NotRequired, Protocol, TypeAlias, TypedDict

from ._exception_types import LibraryExcType
from ._mount import MountDir
from ._output import CollectStreams, CollectString

if TYPE_CHECKING:
    from ._host_objects import ExternalModule
    from ._os import OsFunction


class ResourceLimits(TypedDict, total=False):
    """What a session may use. `None` lifts a limit on time, steps, memory or host calls."""

    max_feed_duration_secs: float | None
    """Running time of one feed, without time on the host. The default is 60."""
    max_turn_duration_secs: float | None
    """Running time between two host calls."""
    max_feed_mount_secs: float | None
    """Time that one feed waits for file calls. The default is 300."""
    max_feed_sleep_secs: float | None
    """Time for which one feed does nothing but sleep or wait for a timeout. The default is 300."""
    max_total_sleep_secs: float | None
    """Sleeps and such waits over the whole session."""
    max_memory: int | None
    """Bytes of heap. The default is 1 GiB."""
    max_feed_steps: int | None
    """Steps of one feed, which stops at the same place on every run."""
    max_recursion_depth: int | None
    """The default is 1000."""
    max_feed_suspensions: int | None
    """Host calls in one feed, apart from those to a mount or an open file. The default is 1000."""
    max_suspensions: int | None
    """The same calls over the whole session. Giving it, even as `None`, lifts the default for each feed."""
    gc_interval: int | None
    """Allocations between two collections of cycles."""


class TimeZone(TypedDict):
    """A zone with a fixed offset."""

    offset_seconds: int
    name: NotRequired[str | None]


class RandomSeed(TypedDict):
    """Start `random` as `random.seed(seed)` would."""

    seed: int | float | str | bytes


class OSPolicy(TypedDict, total=False):
    """The clock, zone, sleep and randomness that a session sees. The first value of each is its default."""

    datetime: Literal["system", "call_host"] | dt.datetime
    timezone: str | TimeZone
    """'utc', an IANA name or a fixed offset."""
    sleep: Literal["system", "call_host", "zero"]
    sleep_system_max: float | None
    """Seconds to which each sleep is cut. By default none is."""
    process_time: Literal["elapsed", "zero"]
    """The default is 'zero' where a `datetime` stops the other clocks."""
    random_start: Literal["system", "call_host"] | RandomSeed


TimeCaller: TypeAlias = Literal[
    "time.time", "time.time_ns", "time.monotonic", "time.monotonic_ns", "time.perf_counter", "time.perf_counter_ns",
    "time.gmtime", "time.localtime", "time.asctime", "time.ctime", "time.strftime",
]  # fmt: skip

TypeCheckFormat: TypeAlias = Literal[
    "full", "concise", "azure", "json", "jsonlines", "rdjson", "pylint", "gitlab", "github"
]

ExcType: TypeAlias = Literal[
    "ArithmeticError", "AssertionError", "AttributeError", "BaseException", "BlockingIOError", "BrokenPipeError",
    "BufferError", "ChildProcessError", "ConnectionAbortedError", "ConnectionError", "ConnectionRefusedError",
    "ConnectionResetError", "EOFError", "Exception", "FileExistsError", "FileNotFoundError", "FloatingPointError",
    "GeneratorExit", "ImportError", "IndentationError", "IndexError", "InterruptedError", "IsADirectoryError",
    "KeyError", "KeyboardInterrupt", "LookupError", "MemoryError", "ModuleNotFoundError", "NameError",
    "NotADirectoryError", "NotImplementedError", "OSError", "OverflowError", "PermissionError", "ProcessLookupError",
    "RecursionError", "ReferenceError", "RuntimeError", "StopAsyncIteration", "StopIteration", "SyntaxError",
    "SystemError", "SystemExit", "TabError", "TimeoutError", "TypeError", "UnboundLocalError", "UnicodeDecodeError",
    "UnicodeEncodeError", "UnicodeError", "UnicodeTranslateError", "ValueError", "ZeroDivisionError",
    LibraryExcType,
]  # fmt: skip
"""The name of an exception class, for an answer that has no instance to give."""


class ExternalReturnValue(TypedDict):
    return_value: Any


class ExternalException(TypedDict):
    exception: BaseException


class ExternalExceptionData(TypedDict):
    exc_type: ExcType
    message: NotRequired[str]


class ExternalFuture(TypedDict):
    """The call gives an awaitable, which a `FutureSnapshot` settles later."""

    future: EllipsisType


ExternalSettledResult: TypeAlias = ExternalReturnValue | ExternalException | ExternalExceptionData
ExternalResult: TypeAlias = ExternalSettledResult | ExternalFuture

PrintCallback: TypeAlias = Callable[[Literal["stdout", "stderr"], str], object] | CollectString | CollectStreams
ImageCallback: TypeAlias = Callable[[bytes, str], object]
Mounts: TypeAlias = MountDir | Sequence[MountDir]
ExternalModules: TypeAlias = Mapping[str, "ExternalModule | Callable[[], Any]"]


class OsHandler(Protocol):
    """Answers an OS call, or declines it by returning `NOT_HANDLED`."""

    def __call__(self, *, name: "OsFunction", args: tuple[Any, ...], kwargs: dict[str, Any], is_async: bool) -> Any: ...


class Callbacks(TypedDict, total=False):
    """The host's code for one feed."""

    external_lookup: Mapping[str, Any] | None
    print_callback: PrintCallback | None
    os: OsHandler | None
    image_callback: ImageCallback | None


class FeedOptions(Callbacks, total=False):
    """The keywords of `feed_run` and `feed_start`."""

    inputs: Mapping[str, Any] | None
    mount: Mounts | None
    cwd: str | PathLike[str] | None
    skip_type_check: bool

"""What passes between the client, the workflow and its activities.

Histories hold these, so a name is never changed, and a new field has a default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ._parcels import MAX_VALUE, decode, encode

WORKFLOW = "montane.program"
START_ACTIVITY = "montane.start"
RESUME_ACTIVITY = "montane.resume"
TOOL_ACTIVITY = "montane.tool.{}"

_MAX_MESSAGE_TEXT = 8 << 10
_MAX_OUTPUT = 32 << 10


def shortened(text: str) -> str:
    """The ends of a long message or traceback, as text that protobuf takes."""
    if len(text) > _MAX_MESSAGE_TEXT:
        text = f"{text[: _MAX_MESSAGE_TEXT // 2]}...{text[-_MAX_MESSAGE_TEXT // 2 :]}"
    return text.encode(errors="backslashreplace").decode()


def joined_output(earlier: str, later: str) -> str:
    """The end of the output: a program that runs for months cannot keep it all."""
    return (earlier + later[-_MAX_OUTPUT:]).encode()[-_MAX_OUTPUT:].decode(errors="ignore")


@dataclass
class Error:
    """An exception to raise inside."""

    name: str
    base: str
    message: str
    args: str | None = None


@dataclass
class Answer:
    """How a call ended."""

    call_id: int
    value: str = "null"
    error: Error | None = None


@dataclass
class ToolCall:
    call_id: int
    name: str
    arguments: str


@dataclass
class Wait:
    """A sleep, or a wait for a signal."""

    call_id: int
    seconds: float | None
    """A length in a `Step`; the workflow makes it a time."""
    signal: str | None = None


@dataclass
class Signal:
    name: str
    value: str = "null"
    error: Error | None = None


@dataclass
class Saved:
    """A paused program. A session counts suspensions and sleep from its load, so the totals travel beside the dump."""

    dump: str = ""
    suspensions: int = 0
    slept: float = 0.0


@dataclass
class Turn:
    """What the workflow has for a paused program. With no answer and no timeout, it only asks for more calls."""

    saved: Saved
    answers: list[Answer]
    timed_out: bool
    taken: list[int]
    """The calls that the workflow has in hand, apart from those that it now answers."""
    room: int
    """How many more tool calls it can start, if the history holds them."""
    history_left: int | None = None
    """The bytes of history that are left for calls, those under way included."""
    running: int = 0


@dataclass
class Pause:
    """Where a turn left the program."""

    saved: Saved
    blocked_on: int | None = None
    """The call that the whole program waits for. Without one, it takes any answer."""
    timeout: float | None = None
    """When to resume it without an answer: a length in a `Step`; the workflow makes it a time."""
    call_cost: int = 2 * MAX_VALUE
    """The most history that one tool call can take, in bytes."""


@dataclass
class Failure:
    type: str
    message: str
    traceback: str = ""


def malformed(error: Exception) -> Failure:
    return Failure(type(error).__name__, shortened(f"the program is malformed: {error}"))


@dataclass
class Step:
    """The result of a turn. It has a pause, a value or a failure, or none if the program did not run."""

    pause: Pause | None = None
    value: str | None = None
    failure: Failure | None = None
    output: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    """Calls that the program has cancelled."""
    has_more_calls: bool = False
    """Calls that did not fit stay in the dump until a later turn."""


@dataclass
class Progress:
    """All that the workflow knows, apart from its running activities."""

    pause: Pause = field(default_factory=lambda: Pause(Saved()))
    has_more_calls: bool = False
    waits: list[Wait] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    output: str = ""


@dataclass
class Program:
    """The argument of `ProgramWorkflow`."""

    code: str
    inputs: Any = None
    """A mapping of globals, as for `feed_run`. It is encoded at once, and kept as text."""
    progress: Progress | None = field(default=None, kw_only=True, repr=False)
    """Set only by the workflow, when it continues as new."""

    def __post_init__(self) -> None:
        if not isinstance(self.code, str):
            raise TypeError(f"code must be a str, not {type(self.code).__name__}")
        if isinstance(self.inputs, Mapping):
            self.inputs = encode(dict(self.inputs), "inputs")
        elif not isinstance(self.inputs, str | None):
            raise TypeError("inputs must be a mapping with str keys")


@dataclass
class Outcome:
    """The result of `ProgramWorkflow`."""

    encoded_value: str
    output: str
    """The last 32 KiB that the program printed."""

    @property
    def value(self) -> Any:
        """The value of the program's last expression."""
        return decode(self.encoded_value)

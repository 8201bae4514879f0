"""What a run comes to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .._errors import MontyConversionError, MontyRuntimeError, MontySyntaxError, MontyTypingError


@dataclass(frozen=True)
class Approval:
    """A call that waits for `resume`. If it is approved, the tool gets these arguments."""

    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass
class ToolCall:
    """A call that reached its tool."""

    tool: str
    arguments: dict[str, Any]
    error: Exception | None = None
    """What the tool raised, with the host's traceback."""


@dataclass(kw_only=True)
class Outcome:
    """The end of a run, or the point at which it waits for approval."""

    ok: bool
    """The program ended without an error. It is false while calls wait."""
    text: str
    """What to send the model: the output, and then the last value, the traceback or the calls that wait."""
    error: MontyRuntimeError | MontySyntaxError | MontyTypingError | MontyConversionError | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    """The files of the workspace that this run created or changed."""
    images: list[bytes] = field(default_factory=list, repr=False)
    """The figures that it showed, as PNG."""
    approvals: list[Approval] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    _convert: Callable[[], Any] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def value(self) -> Any:
        """The value of the last expression, or `None`. One that cannot cross raises `MontyConversionError`."""
        return None if self._convert is None else self._convert()

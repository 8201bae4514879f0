"""The collections that `decimal` hands out."""

from _collections_abc import Iterator, MutableMapping
from collections import namedtuple

import _decimal_signals as signals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DecimalTuple = namedtuple("DecimalTuple", "sign digits exponent", module="decimal")

_SIGNALS = (
    signals.InvalidOperation,
    signals.FloatOperation,
    signals.DivisionByZero,
    signals.Overflow,
    signals.Underflow,
    signals.Subnormal,
    signals.Inexact,
    signals.Rounded,
    signals.Clamped,
)


class SignalDict(MutableMapping[type, bool]):
    """A live view of a context's traps or flags."""

    __slots__ = ("_context", "_of_traps")

    def __init__(self, context: Any, of_traps: bool) -> None:
        self._context = context
        self._of_traps = of_traps

    def __getitem__(self, signal: type) -> bool:
        return bool(self._context._has_signal(self._of_traps, signal))

    def __setitem__(self, signal: type, on: bool) -> None:
        self._context._set_signal(self._of_traps, signal, on)

    def __delitem__(self, signal: type) -> None:
        raise ValueError("signal keys cannot be deleted")

    def __iter__(self) -> Iterator[type]:
        return iter(_SIGNALS)

    def __len__(self) -> int:
        return len(_SIGNALS)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{signal}:{on}" for signal, on in self.items()) + "}"

    def copy(self) -> dict[type, bool]:
        return dict(self.items())

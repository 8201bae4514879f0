"""Standard input, where the host has one."""

import _io_open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_standard_input: Any = None


def standard_input() -> Any:
    """`sys.stdin`, where the host has one."""
    global _standard_input
    if _standard_input is None:
        _standard_input = _io_open.open(0, encoding="utf-8", newline="\n", closefd=False)
        _standard_input.buffer.raw.name = "<stdin>"
    return _standard_input

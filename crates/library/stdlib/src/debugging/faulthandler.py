"""Tracebacks on demand. No fatal signal reaches a sandboxed program, so a handler that is enabled never runs."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_enabled = False


def enable(file: object = None, all_threads: bool = True, c_stack: bool = True) -> None:
    global _enabled
    _enabled = True


def disable() -> bool:
    global _enabled
    was_enabled, _enabled = _enabled, False
    return was_enabled


def is_enabled() -> bool:
    return _enabled


def dump_traceback(file: Any = None, all_threads: bool = True) -> None:
    """Write the stack of the current thread to a file, or to the number of one."""
    text, frame = "Stack (most recent call first):\n", sys._getframe(1)
    while frame is not None:
        text += f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}\n'
        frame = frame.f_back
    if isinstance(file, int):
        os.write(file, text.encode())
    else:
        (file or sys.stderr).write(text)


def dump_traceback_later(timeout: float, *args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("the sandbox has no watchdog; ask the host for a time limit")


def cancel_dump_traceback_later() -> None:
    """None can be pending."""

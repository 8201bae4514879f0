"""The exceptions that montane raises on the host."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any, Literal

from ._exception_types import builtin_exception_class


class Frame:
    """One line of a sandbox traceback. Lines and columns count from 1, and the end column is exclusive."""

    def __init__(
        self,
        filename: str,
        line: int,
        column: int,
        end_line: int,
        end_column: int,
        function_name: str | None,
        source_line: str | None,
    ) -> None:
        self.filename = filename
        self.line = line
        self.column = column
        self.end_line = end_line
        self.end_column = end_column
        self.function_name = function_name
        self.source_line = source_line

    def dict(self) -> builtins.dict[str, Any]:
        """The fields by name."""
        return vars(self).copy()

    def __repr__(self) -> str:
        place = f"filename={self.filename!r}, line={self.line}, column={self.column}"
        return f"Frame({place}, function_name={self.function_name!r})"


class MontyError(Exception):
    """The base of montane's errors."""

    _native: BaseException | None = None

    def exception(self) -> BaseException:
        """The same error, as an instance of the nearest builtin class."""
        return RuntimeError(str(self)) if self._native is None else self._native


class _RaisedInside(MontyError):
    _message = _summary = _rendered = ""
    _frames: Sequence[Frame] = ()

    def display(self, format: Literal["traceback", "type-msg", "msg"] = "traceback") -> str:
        """The whole traceback as CPython prints it, its last line, or only the message."""
        forms = {"traceback": self._rendered or self._summary, "type-msg": self._summary, "msg": self._message}
        if format not in forms:
            raise ValueError(f"format must be 'traceback', 'type-msg' or 'msg', not {format!r}")
        return forms[format]

    def traceback(self) -> list[Frame]:
        """The frames of the sandbox, outermost first."""
        return list(self._frames)


class MontyRuntimeError(_RaisedInside):
    """Sandbox code raised an exception or passed a limit, or a dump was refused. The session lives on."""


class MontySyntaxError(_RaisedInside):
    """A feed did not compile, so none of it ran."""


class MontyTypingError(MontyError):
    """The type checker rejected a feed, so none of it ran."""

    def display(self) -> str:
        """The checker's report."""
        return str(self)

    def exception(self) -> BaseException:
        """A `TypeError` with the report."""
        return TypeError(str(self))


class MontyConversionError(MontyError):
    """A value cannot cross the boundary. The session lives on."""


class MontyConfigurationError(MontyError):
    """The options contradict each other or ask for what this build lacks, or a worker cannot be started."""


class MontyCrashedError(MontyError):
    """The worker died or was killed. The session is lost, and the pool starts a new worker."""

    def __init__(self, message: str, timed_out: bool = False, exit_status: int | None = None) -> None:
        super().__init__(message)
        self.timed_out = timed_out
        """Whether the pool killed the worker for missing a deadline."""
        self.exit_status = exit_status
        """The worker's exit code, or `None` if a signal ended it."""


class _RemoteError(MontyError):
    def __init__(self, message: str, status_code: str | None, status_message: str | None, cause: str | None) -> None:
        super().__init__(message)
        self.status_code = status_code
        """The gRPC code that the server or a proxy gave, such as 'UNAVAILABLE'; `None` if the connection failed."""
        self.status_message = status_message
        self.cause = cause
        """A montane server's reason in one word, such as 'full'."""


class _ConnectionError(_RemoteError):
    def __init__(
        self,
        message: str,
        status_code: str | None = None,
        status_message: str | None = None,
        cause: str | None = None,
        transport_error: str | None = None,
    ) -> None:
        super().__init__(message, status_code, status_message, cause)
        self.transport_error = transport_error
        """How the connection failed, or `None` if the other side gave a status."""


class MontyConnectError(_ConnectionError):
    """A remote server could not be reached. Nothing ran."""


class MontyDisconnectError(_ConnectionError):
    """The connection to a remote server was lost, and the session with it. The last request may have run."""


class MontyRefusedError(_RemoteError):
    """A remote server turned the session away. Nothing ran."""

    def __init__(
        self,
        message: str,
        status_code: str | None = None,
        status_message: str | None = None,
        cause: str | None = None,
        retryable: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, status_code, status_message, cause)
        self.retryable = retryable
        """Whether the same checkout may succeed later."""
        self.retry_after = retry_after
        """Seconds that the server asks to be left alone for."""


class MontyShutdown(MontyError):
    """A remote server handed the session back, and it was not resumed. The server did not take the last request."""

    def __init__(self, message: str, dump: bytes | None = None, paused: bool = False) -> None:
        super().__init__(message)
        self.dump = dump
        """The session, if it could be saved."""
        self.paused = paused
        """Whether the dump holds a feed that is under way, and so is for `load_snapshot` and not `load_session`."""


def native_exception(base: str, args: tuple[Any, ...]) -> BaseException:
    """An instance of the builtin class `base`, or of the nearest of its bases that takes `args`."""
    # These classes make a tuple of their second argument, which could be a range of any length.
    unfit = () if len(args) < 2 or isinstance(args[1], tuple | list) else (SyntaxError, BaseExceptionGroup)
    for cls in (builtin_exception_class(base) or Exception).__mro__:
        if issubclass(cls, BaseException) and not issubclass(cls, unfit):
            try:
                return cls(*args)
            except (TypeError, ValueError):
                continue
    return Exception(*args)


def raised_inside(
    names: tuple[str, str, str], args: object, traceback: tuple[list[Any], str], at_compile_time: bool
) -> MontyError:
    type_name, base, message = names
    summary = f"{type_name}: {message}" if message else type_name
    error = MontySyntaxError(message) if at_compile_time else MontyRuntimeError(summary)
    error._native = native_exception(base, args if isinstance(args, tuple) else (message,) if message else ())
    error._message, error._summary = message, summary
    error._frames = [Frame(*fields) for fields in traceback[0]]
    error._rendered = traceback[1].removesuffix("\n")
    return error


def conversion_error(message: str, cause: Exception) -> MontyConversionError:
    error = MontyConversionError(message)
    error._native = (ValueError if isinstance(cause, ValueError) else TypeError)(message)
    return error

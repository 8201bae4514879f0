"""Every span, metric and log record that montane reports."""

from __future__ import annotations

from time import perf_counter
from typing import Literal, TypeAlias

try:
    from opentelemetry import trace
    from opentelemetry.context import Context
    from opentelemetry.logs import Logger, SeverityNumber
    from opentelemetry.metrics import Histogram, Meter, NoOpMeter
except ImportError as error:
    raise ImportError("telemetry needs the OpenTelemetry API: pip install 'montane[opentelemetry]'") from error

Operation: TypeAlias = Literal["checkout", "session", "feed", "call", "dump", "load"]

_DURATIONS: dict[Operation, str] = {
    "checkout": "The wait for a worker",
    "session": "The time for which a session held its worker",
    "feed": "The time from the start of a feed to its end, with its host calls",
    "call": "The time from a request of the sandbox to the host's answer",
    "dump": "The time to make a dump",
    "load": "The time to load a dump",
}

# The SDK's default buckets suit milliseconds, and would put nearly every value in the first.
_SECONDS = [0.00001, 0.0001, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 30, 60, 300]
_BYTES = [4.0**power for power in range(5, 16)]

_FAILURES = frozenset({"error", "lost", "timeout"})


class Instruments:
    """The host's tracer, meter and logger. One that was not given does nothing."""

    def __init__(self, tracer: trace.Tracer | None, meter: Meter | None, logger: Logger | None) -> None:
        self.tracer, self._logger = tracer, logger
        meter = meter or NoOpMeter("montane")
        self.durations: dict[Operation, Histogram] = {
            name: meter.create_histogram(
                f"montane.{name}.duration", "s", description, explicit_bucket_boundaries_advisory=_SECONDS
            )
            for name, description in _DURATIONS.items()
        }
        self.dump_size = meter.create_histogram(
            "montane.dump.size", "By", "The size of a dump", explicit_bucket_boundaries_advisory=_BYTES
        )
        self.waiting = meter.create_up_down_counter(
            "montane.checkout.waiting", "{session}", "Sessions that are waiting for a worker"
        )
        self.busy = meter.create_up_down_counter("montane.workers.busy", "{worker}", "Workers that sessions hold")
        self.lost = meter.create_counter("montane.workers.lost", "{worker}", "Workers that sessions have lost")

    def log_output(self, context: Context, stream: str, text: str) -> None:
        self._log(context, "montane.print", SeverityNumber.INFO, text, {"montane.stream": stream})

    def log_error(self, context: Context, error: BaseException) -> None:
        self._log(context, "montane.error", SeverityNumber.ERROR, str(error), {"error.type": type(error).__name__})

    def _log(self, context: Context, event: str, severity: SeverityNumber, body: str, labels: dict[str, str]) -> None:
        if self._logger is not None:
            self._logger.emit(
                context=context,
                event_name=event,
                severity_number=severity,
                severity_text=severity.name,
                body=body,
                attributes=labels,
            )


class Activity:
    """An operation that is under way: a span now, and a duration when it ends.

    `labels` go on both, so each must be one of a few fixed words. Anything else goes on `span` alone.
    """

    def __init__(self, instruments: Instruments, name: Operation, parent: Context, **labels: str) -> None:
        self._duration, self._started = instruments.durations[name], perf_counter()
        self._labels = {f"montane.{key}": value for key, value in labels.items()}
        self.span: trace.Span = trace.INVALID_SPAN
        self.context = parent
        """For what the operation causes."""
        if instruments.tracer is not None:
            self.span = instruments.tracer.start_span(f"montane.{name}", parent, attributes=self._labels)
            self.context = trace.set_span_in_context(self.span, parent)

    def end(self, outcome: str) -> None:
        self._duration.record(
            perf_counter() - self._started, {**self._labels, "montane.outcome": outcome}, self.context
        )
        self.span.set_attribute("montane.outcome", outcome)
        if outcome in _FAILURES:
            self.span.set_status(trace.StatusCode.ERROR)
        self.span.end()

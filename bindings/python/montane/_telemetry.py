"""The switch for telemetry. OpenTelemetry is not imported until it is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.logs import Logger
    from opentelemetry.metrics import Meter
    from opentelemetry.trace import Tracer

    from ._instruments import Instruments

instruments: Instruments | None = None
"""What new sessions report to."""


def instrument_telemetry(
    *, tracer: Tracer | None = None, meter: Meter | None = None, logger: Logger | None = None
) -> None:
    """Report later sessions, of every pool in the process, to OpenTelemetry. A second call replaces the first.

    It needs the extra `montane[opentelemetry]`.

    Args:
        tracer: Gets a span for each session, feed, host call, dump and load.
        meter: Gets counts of workers, and the lengths of waits, sessions, feeds and host calls.
        logger: Gets what programs print, and the errors that end their feeds. The other two get neither.
    """
    global instruments
    if tracer is None and meter is None and logger is None:
        raise ValueError("instrument_telemetry() needs a tracer, a meter or a logger")
    from ._instruments import Instruments

    instruments = Instruments(tracer, meter, logger)

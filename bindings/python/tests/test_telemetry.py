"""Spans, metrics and log records, as the OpenTelemetry SDK collects them."""

import asyncio
import os
import signal
import subprocess
import sys

import montane
import pytest
from fixtures import pool
from opentelemetry import baggage, context, trace
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from servers import in_session, serve


class Collector:
    def __init__(self):
        self._spans, self._metrics, self._logs = (
            InMemorySpanExporter(),
            InMemoryMetricReader(),
            InMemoryLogRecordExporter(),
        )
        traces, logs = TracerProvider(), LoggerProvider()
        traces.add_span_processor(SimpleSpanProcessor(self._spans))
        logs.add_log_record_processor(SimpleLogRecordProcessor(self._logs))
        self.tracer, self.logger = traces.get_tracer("test"), logs.get_logger("test")
        self.meter = MeterProvider(metric_readers=[self._metrics]).get_meter("test")

    def spans(self, name=None):
        spans = sorted(self._spans.get_finished_spans(), key=lambda span: span.start_time)
        return [span for span in spans if name in (None, span.name)]

    def tree(self, parent=None):
        """Each span as 'name [called name] [outcome]', indented under its parent."""
        lines = []
        for span in self.spans():
            if (span.parent and span.parent.span_id) == parent:
                words = [span.name, span.attributes.get("montane.name"), span.attributes.get("montane.outcome")]
                lines += [" ".join(filter(None, words)), *("  " + line for line in self.tree(span.context.span_id))]
        return lines

    def metrics(self):
        """By name, then by the values of the attributes: a counter's value, or how many values a histogram has."""
        return {
            metric.name: {
                " ".join(point.attributes.values()): point.count if hasattr(point, "count") else point.value
                for point in metric.data.data_points
            }
            for metric in self._metrics.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
        }

    def logs(self):
        return [entry.log_record for entry in self._logs.get_finished_logs()]


@pytest.fixture
def seen(monkeypatch):
    monkeypatch.setattr("montane._telemetry.instruments", None)
    collector = Collector()
    montane.instrument_telemetry(tracer=collector.tracer, meter=collector.meter, logger=collector.logger)
    return collector


def test_spans_nest_from_the_caller_to_the_hosts_own(pool, seen):
    def search():
        with seen.tracer.start_as_current_span("query"):
            return 1

    with seen.tracer.start_as_current_span("request"), pool.checkout() as session:
        assert session.feed_run("search() + offset", external_lookup={"search": search, "offset": 2}) == 3
        session.dump()
    assert seen.tree() == [
        "request",
        "  montane.checkout ok",
        "  montane.session ok",
        "    montane.feed ok",
        "      montane.call search ok",
        "        query",
        "      montane.call offset ok",
        "    montane.dump ok",
    ]


def test_a_feed_belongs_to_the_request_that_made_it(pool, seen):
    with pool.checkout() as session, seen.tracer.start_as_current_span("later request"):
        session.feed_run("1")
    assert seen.tree()[-2:] == ["later request", "  montane.feed ok"]
    assert [link.context for link in seen.spans("montane.feed")[0].links] == [seen.spans("montane.session")[0].context]


def test_concurrent_coroutines_each_run_under_their_own_call(seen):
    async def fetch(name):
        await asyncio.sleep(60 if name == "c" else 0)
        with seen.tracer.start_as_current_span(name):
            if name == "bad":
                raise ValueError(name)

    async def main():
        async with montane.AsyncMonty() as pool, pool.checkout() as session:
            code = (
                "import asyncio\nawait asyncio.gather(f('a'), f('bad'), return_exceptions=True)\nawait f('b')\n"
                "f('c').cancel()"
            )
            await session.feed_run(code, external_lookup={"f": fetch})

    asyncio.run(main())
    assert [line.strip() for line in seen.tree()[3:]] == [
        *("montane.call f ok", "a"),
        *("montane.call f error", "bad"),
        *("montane.call f ok", "b"),
        "montane.call abandoned",
    ]


def test_trace_context_is_that_of_the_call_across_a_dump(pool, seen):
    token = context.attach(baggage.set_baggage("tenant", "acme"))
    with pool.checkout() as session:
        saved = session.feed_start("await ask()").dump()
    with pool.checkout() as session:
        call = session.load_snapshot(saved)
        context.detach(token)
        assert baggage.get_baggage("tenant", call.trace_context()) == "acme"
        seen.tracer.start_span("answering", call.trace_context()).end()
        waiting = call.resume({"future": ...})
        seen.tracer.start_span("waiting", waiting.trace_context()).end()
        assert waiting.resume({call.call_id: {"return_value": 7}}).output == 7
    assert seen.tree() == [
        "montane.checkout ok",
        "montane.session ok",
        "  montane.feed abandoned",
        "    montane.call abandoned",
        "      montane.dump ok",
        "montane.checkout ok",
        "montane.session ok",
        "  montane.load ok",
        "  montane.feed ok",
        "    montane.call ask ok",
        "      answering",
        "    waiting",
    ]


def test_resume_auto_gives_one_span_for_each_call(pool, seen, tmp_path):
    mount = montane.MountDir(host_path=tmp_path, virtual_path="/data")
    with pool.checkout() as session:
        step = session.feed_start("import os\nos.listdir('/data'), f()", external_lookup={"f": int}, mount=mount)
        while not isinstance(step, montane.MontyComplete):
            step = step.resume_auto()
    calls = [
        (span.attributes["montane.kind"], span.attributes["montane.outcome"]) for span in seen.spans("montane.call")
    ]
    assert calls == [("os", "automatic"), ("function", "ok")]


def test_only_the_logger_gets_the_programs_text(pool, seen):
    code = "print(echo('secret'))\ntry: secret()\nexcept NameError: raise type('secret', (Exception,), {})('secret')"
    with pool.checkout() as session, pytest.raises(montane.MontyRuntimeError):
        session.feed_run(code, external_lookup={"echo": str}, print_callback=montane.CollectString())
    assert "secret" not in repr([[span.to_json() for span in seen.spans()], seen.metrics()])
    assert seen.metrics()["montane.call.duration"] == {"function ok": 1, "function declined": 1}
    [feed] = seen.spans("montane.feed")
    assert (feed.status.status_code, feed.attributes["error.type"]) == (trace.StatusCode.ERROR, "MontyRuntimeError")
    assert [(record.event_name, record.body, record.span_id) for record in seen.logs()] == [
        ("montane.print", "secret\n", feed.context.span_id),
        ("montane.error", "secret: secret", feed.context.span_id),
    ]


def test_workers_and_waits_are_counted(seen):
    async def main():
        async with montane.AsyncMonty(max_processes=1, checkout_timeout=0.05) as pool, pool.checkout() as session:
            second = asyncio.ensure_future(pool.checkout().__aenter__())
            await asyncio.sleep(0)
            during = seen.metrics()
            assert (during["montane.workers.busy"], during["montane.checkout.waiting"]) == ({"": 1}, {"": 1})
            with pytest.raises(TimeoutError):
                await second
            os.kill(session.worker_pid, signal.SIGKILL)
            for _ in range(2):
                with pytest.raises(montane.MontyCrashedError):
                    await session.feed_run("1")

    asyncio.run(main())
    after = seen.metrics()
    assert (after["montane.workers.busy"], after["montane.checkout.waiting"]) == ({"": 0}, {"": 0})
    assert after["montane.checkout.duration"] == {"ok": 1, "timeout": 1}
    assert (after["montane.workers.lost"], after["montane.session.duration"]) == ({"crash": 1}, {"lost": 1})


def test_a_remote_session_that_loses_its_server(seen, serve):
    server = serve()
    with pytest.raises(montane.MontyDisconnectError):
        in_session(server.url, lambda session: session.feed_run("stop()", external_lookup={"stop": server.kill}))
    assert seen.tree()[:3] == ["montane.checkout ok", "montane.session lost", "  montane.feed lost"]
    assert (seen.metrics()["montane.workers.lost"], seen.metrics()["montane.workers.busy"]) == (
        {"disconnect": 1},
        {"": 0},
    )


def test_a_cancelled_feed_ends_its_spans(seen):
    async def main():
        async with montane.AsyncMonty() as pool, pool.checkout() as session:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(session.feed_run("while True: pass"), 0.05)
            await session.feed_run("1")

    asyncio.run(main())
    assert seen.tree()[2:] == ["  montane.feed abandoned", "  montane.feed ok"]


def test_a_meter_alone_leaves_the_callers_span_current(pool, seen):
    montane.instrument_telemetry(meter=seen.meter)
    with seen.tracer.start_as_current_span("request") as request, pool.checkout() as session:
        assert trace.get_current_span(session.feed_start("f()").trace_context()) is request
    assert seen.tree() == ["request"]
    assert seen.metrics()["montane.feed.duration"] == {"abandoned": 1}


def test_without_telemetry_trace_context_is_the_current_one(pool):
    with pool.checkout() as session:
        call = session.feed_start("f()")
        with Collector().tracer.start_as_current_span("request"):
            assert call.trace_context() is context.get_current()


def test_without_telemetry_opentelemetry_is_not_imported():
    program = """
import sys, montane
with montane.Monty() as pool, pool.checkout() as session:
    session.feed_start("f()").resume({"return_value": 1})
print([name for name in sys.modules if "opentelemetry" in name or name == "montane._tracing"])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_instrumenting_with_nothing_is_refused():
    with pytest.raises(ValueError, match="needs a tracer, a meter or a logger"):
        montane.instrument_telemetry()

"""`AsyncMontyRemote` and `montane serve`: sessions, admission and limits."""

import asyncio
import contextvars
import os
import signal
import socket
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import grpc
import montane
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from montane import AsyncMontyRemote
from servers import BINARY, eventually, freeze, in_session, linux_only, serve

TESTS = Path(__file__).parent

NEED_A_LOCAL_WORKER = [
    "test_closing_the_pool_ends_its_workers",
    "test_interrupt_ends_the_feed_and_keeps_the_session",
    "test_killed_worker_is_reported_and_replaced",
    "test_open_sessions_share_nothing",
    "test_workers_are_recycled",
]
NEED_A_BLOCKING_POOL = [
    "test_concurrent_feeds_have_separate_overlays",
    "test_handler_is_called_with_keywords_only",
    "test_host_function_runs_in_the_callers_thread_and_context",
    "test_sync_pool_refuses_coroutine_functions",
    "test_threads_queue_for_workers",
]


def evaluate(url, code="6 * 7", **options):
    return in_session(url, lambda session: session.feed_run(code), **options)


def test_the_acceptance_tests_pass_through_a_server(serve):
    topics = "sessions snapshots mounts mount_imports host_objects os_handler os_policy virtual_fs control type_check"
    files = [TESTS.parents[2] / "tests" / "acceptance" / f"test_{topic}.py" for topic in topics.split()]
    environment = {
        "SANDBOX_MODULE": "through_a_server",
        "MONTANE_URL": serve().url,
        "PYTHONPATH": os.pathsep.join([str(TESTS), str(BINARY.parents[1])]),
    }
    chosen = " and ".join(f"not {name}" for name in NEED_A_LOCAL_WORKER + NEED_A_BLOCKING_POOL)
    command = [sys.executable, "-m", "pytest", "--quiet", "--runxfail", "-k", chosen, *files]
    subprocess.run(command, env=os.environ | environment, check=True)


def test_more_sessions_than_one_connection_holds(serve):
    async def main(url):
        async with AsyncMontyRemote(url, max_processes=70) as pool, AsyncExitStack() as stack:
            sessions = [await stack.enter_async_context(pool.checkout()) for _ in range(70)]
            return await asyncio.gather(*(s.feed_run("n", inputs={"n": n}) for n, s in enumerate(sessions)))

    server = serve()
    assert asyncio.run(main(server.url)) == list(range(70))
    assert len({event["peer"] for event in server.logged("session_opened", 70)}) == 2
    eventually(lambda: server.outcomes() == ["closed"] * 70)


def test_large_values_and_much_output_cross(serve):
    async def body(session):
        output = montane.CollectString()
        code = "for n in range(20_000): print(n)\ndata[::-1]"
        assert await session.feed_run(code, inputs={"data": data}, print_callback=output) == data[::-1]
        return output.output

    data = bytes(range(251)) * 40_000
    printed = in_session(serve().url, body, checkout={"print_flush_interval": 0}, request_timeout=60)
    assert printed.split() == [str(n) for n in range(20_000)]


def test_a_full_server_refuses_until_a_session_ends(serve):
    async def main(url):
        async with AsyncMontyRemote(url) as pool:
            async with pool.checkout():
                with pytest.raises(montane.MontyRefusedError) as caught:
                    await pool.checkout().__aenter__()
            await asyncio.to_thread(eventually, server.outcomes)
            async with pool.checkout() as session:
                assert await session.feed_run("1") == 1
            return caught.value

    server = serve("--max-sessions", 1)
    error = asyncio.run(main(server.url))
    assert (error.status_code, error.cause, error.retryable, error.retry_after) == (
        "RESOURCE_EXHAUSTED",
        "full",
        True,
        1,
    )


@linux_only
def test_a_cancelled_checkout_gives_its_place_back(serve):
    async def main():
        async with AsyncMontyRemote(server.url, max_processes=1) as pool:
            session = pool.checkout()
            freeze(server.process.pid)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(session.__aenter__(), 0.2)
            server.process.send_signal(signal.SIGCONT)
            async with pool.checkout() as other:
                assert await other.feed_run("1") == 1
            await asyncio.to_thread(eventually, lambda: server.outcomes() == ["closed"] * 2)

    server = serve()
    asyncio.run(main())


@pytest.mark.parametrize("reuse, processes", [([], 3), (["--max-sessions-per-worker", 10], 1)])
def test_a_worker_serves_one_session_unless_told_otherwise(serve, reuse, processes):
    server = serve(*reuse)
    for done in range(1, 4):
        assert evaluate(server.url, "seen = 'seen' in globals()\nseen") is False
        eventually(lambda done=done: len(server.outcomes()) == done)
    assert len({event["worker_pid"] for event in server.events("session_opened")}) == processes


def test_tokens(serve, tmp_path):
    (tmp_path / "tokens").write_text("old-secret\n\nnew-secret\n")
    server = serve("--token-file", tmp_path / "tokens", environment={"MONTANE_TOKEN": "env-secret"})
    for token in ("old-secret", "new-secret", "env-secret"):
        assert evaluate(server.url, token=token) == 42
    assert evaluate(server.url, metadata={"Authorization": "bearer new-secret"}) == 42
    for options in [{}, {"token": ""}, {"token": "old-secre"}, {"metadata": {"authorization": "Basic old-secret"}}]:
        with pytest.raises(montane.MontyRefusedError) as caught:
            evaluate(server.url, **options)
        assert (caught.value.status_code, caught.value.retryable) == ("UNAUTHENTICATED", False)
    assert len(server.logged("session_opened", 4)) == len(server.logged("session_refused", 4)) == 4
    assert "secret" not in server.log.read_text()


def test_metadata_is_made_for_each_server_in_the_context_of_the_checkout(serve):
    tenant, seen = contextvars.ContextVar("tenant"), []

    def metadata():
        seen.append(tenant.get())
        return {"authorization": f"Bearer secret{min(len(seen), 2)}"}

    async def body(session):
        await asyncio.to_thread(first.stop)
        serve(port=first.port, environment={"MONTANE_TOKEN": "secret2"})
        return await session.feed_run("1")

    first = serve(environment={"MONTANE_TOKEN": "secret1"})
    tenant.set("a")
    assert in_session(first.url, body, metadata=metadata) == 1
    assert set(seen) == {"a"}


def serve_with_tls(serve, folder, extensions):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    subprocess.run([*f"{request} {extensions}".split(), "-out", certificate, "-keyout", key], check=True)
    return serve("--tls-cert", certificate, "--tls-key", key), certificate


def test_certificate_of_an_authority_is_refused_with_the_remedy(serve, tmp_path):
    server, certificate = serve_with_tls(serve, tmp_path, "")
    with pytest.raises(montane.MontyConnectError, match="certificate authority.*CA:FALSE"):
        evaluate(f"https://{server.address}", ca_file=certificate)


def test_tls(serve, tmp_path):
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    server, certificate = serve_with_tls(serve, tmp_path, extensions)
    assert evaluate(f"https://{server.address}", ca_file=certificate) == 42
    with pytest.raises(montane.MontyConnectError, match="certificate"):
        evaluate(f"https://{server.address}")
    with pytest.raises(montane.MontyConnectError):
        evaluate(server.url)
    assert len(server.logged("session_opened")) == 1


@pytest.mark.parametrize(
    "options, environment, complaint",
    [
        (["--listen", "0.0.0.0:0"], {}, "needs a token"),
        (["--listen", "[::]:0"], {}, "needs a token"),
        ([], {"MONTANE_TOKEN": ""}, "one or more"),
        (["--token-file", os.devnull], {}, "holds no token"),
        (["--tls-cert", os.devnull], {}, "go together"),
        (["--tls-cert", os.devnull, "--tls-key", os.devnull], {}, "cannot read"),
        (["--max-sessions", "0"], {}, "at least one"),
        (["--max-memory", "lots"], {}, "expected a size"),
    ],
)
def test_the_server_does_not_start_with(options, environment, complaint):
    command = [BINARY, "serve", "--listen", "127.0.0.1:0", *options]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=30, check=False)
    assert result.returncode == 2 and complaint in result.stderr


def test_nothing_listens():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(montane.MontyConnectError) as caught:
            evaluate(url)
        assert caught.value.status_code is None and "refused" in caught.value.transport_error
        with pytest.raises(montane.MontyConnectError):
            asyncio.run(AsyncMontyRemote(url, pre_warm=1).__aenter__())
        unused.listen()
        with pytest.raises(montane.MontyConnectError, match="did not answer"):
            evaluate(url, request_timeout=0.2)


@pytest.mark.parametrize("wait", [True, False])
def test_pre_warm(serve, wait):
    async def body(session):
        await asyncio.to_thread(eventually, lambda: server.outcomes() == ["closed"] * 2)

    server = serve()
    in_session(server.url, body, pre_warm=2, pre_warm_wait=wait)


def test_wrong_options(serve):
    server = serve()
    for url in ["", server.address, f"ws://{server.address}", f"{server.url}/path", f"http://me:pw@{server.address}"]:
        with pytest.raises(montane.MontyConfigurationError, match="http:// or https://"):
            evaluate(url)
    for options in [{"metadata": {"a b": "c"}}, {"token": "a\r\nb: c"}, {"ca_file": __file__}]:
        with pytest.raises(montane.MontyConfigurationError):
            evaluate(server.url, **options)
    for metadata in [7, {"a": 1}, lambda: None]:
        with pytest.raises(TypeError, match="metadata"):
            evaluate(server.url, metadata=metadata)
    assert server.events("session_opened") == []


def test_the_servers_limits_cap_the_clients(serve):
    async def body(session):
        await session.load_session(unlimited)
        runaways = {"while True: pass": "time limit", "b'x' * 50_000_000": "memory limit", "f(200)": "recursion"}
        for code, message in runaways.items():
            with pytest.raises(montane.MontyRuntimeError, match=message):
                await session.feed_run(code)
        return await session.feed_run("f(20)")

    limits = {"max_feed_duration_secs": None, "max_memory": None}
    with montane.Monty() as pool, pool.checkout(limits=limits) as local:
        local.feed_run("def f(n): return n and 1 + f(n - 1)")
        unlimited = local.dump()
    server = serve("--max-feed-duration", 0.5, "--max-memory", "20MB", "--max-recursion-depth", 100)
    assert in_session(server.url, body, checkout={"limits": limits}) == 20


def test_the_clients_limits_hold_below_the_servers(serve):
    with pytest.raises(montane.MontyRuntimeError, match="memory limit"):
        evaluate(serve().url, "b'x' * 50_000_000", checkout={"limits": {"max_memory": 10_000_000}})


def test_message_sizes(serve):
    async def body(session):
        with pytest.raises(montane.MontyRuntimeError, match="message limit"):
            await session.feed_run("1", inputs={"data": bytes(100_000)})
        code = "try:\n    big()\nexcept MemoryError:\n    caught = True\ncaught"
        assert await session.feed_run(code, external_lookup={"big": lambda: bytes(100_000)})
        with pytest.raises(montane.MontyDisconnectError, match="too large"):
            await session.feed_run("bytes(300_000)")

    in_session(serve("--max-message-size", "64KB").url, body, max_decode_bytes=200_000)


def test_a_crashed_worker_ends_only_its_session(serve):
    async def body(session):
        os.kill(server.logged("session_opened")[0]["worker_pid"], signal.SIGKILL)
        with pytest.raises(montane.MontyCrashedError, match="SIGKILL"):
            await session.feed_run("1")

    server = serve()
    in_session(server.url, body)
    assert evaluate(server.url) == 42


@linux_only
@pytest.mark.parametrize("request_timeout, outcome", [(None, "crashed"), (0.5, "closed")])
def test_either_side_ends_a_stuck_worker(serve, request_timeout, outcome):
    async def body(session):
        pid = server.logged("session_opened")[0]["worker_pid"]
        freeze(pid)
        with pytest.raises(montane.MontyCrashedError) as caught:
            await session.feed_run("1")
        assert caught.value.timed_out
        eventually(lambda: server.outcomes() == [outcome])
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)

    server = serve("--max-feed-duration", 0.1)
    in_session(server.url, body, request_timeout=request_timeout, feed_duration_limit_grace=None)


def test_health_needs_no_token_and_tells_of_draining(serve):
    server, statuses = serve(environment={"MONTANE_TOKEN": "secret"}), health_pb2.HealthCheckResponse
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        health = health_pb2_grpc.HealthStub(channel)
        assert health.Check(health_pb2.HealthCheckRequest(), timeout=30).status == statuses.SERVING
        changes = health.Watch(health_pb2.HealthCheckRequest(service="montane.Sandbox"), timeout=30)
        assert next(changes).status == statuses.SERVING
        server.begin_to_stop()
        assert next(changes).status == statuses.NOT_SERVING
        assert server.process.wait(30) == 0


MANY_RESULTS = b"\x02\x05\x80\x80\x80\x01" + bytes(3 << 21)
"""The answer to a wait for futures, with 2**21 results of `None`."""


@pytest.mark.parametrize(
    "version, messages, complaint",
    [
        ("0.0.0", [], "FAILED_PRECONDITION: the client must be of release"),
        (montane.__version__, [b""], "INVALID_ARGUMENT: a message is malformed"),
        (montane.__version__, [b"\xff" * 100], "INVALID_ARGUMENT: a message is malformed"),
        (montane.__version__, [b"\x02\x05\x01" + bytes(3)], "INVALID_ARGUMENT: the first message must open"),
        (montane.__version__, [MANY_RESULTS], "too many parts"),
        (montane.__version__, [bytes(9 << 20)], "OUT_OF_RANGE"),
    ],
    ids=["release", "empty", "garbage", "answer-before-open", "many-parts", "oversized"],
)
def test_a_client_that_breaks_the_protocol_loses_only_its_session(serve, version, messages, complaint):
    server = serve("--max-message-size", "8MB")
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        call = channel.stream_stream("/montane.Sandbox/Session")
        with pytest.raises(grpc.RpcError) as caught:
            list(call(iter(messages), metadata=[("montane-version", version)], timeout=30))
    assert complaint in f"{caught.value.code().name}: {caught.value.details()}"
    assert evaluate(server.url) == 42


def test_a_sandbox_runs_on_a_remote_pool(serve):
    @montane.tool(needs_approval=True)
    async def double(number: int) -> int:
        return 2 * number

    async def main(url):
        async with AsyncMontyRemote(url) as pool:
            async with montane.AsyncSandbox([double], {"in": b"21"}, pool=pool) as sandbox:
                assert "async def double(" in sandbox.instructions()
                await sandbox.run("open('out', 'w').write(str(await double(open('in').read())))")
                saved = await sandbox.dump()
            async with montane.AsyncSandbox.load(saved, [double], pool=pool) as sandbox:
                return (await sandbox.resume({sandbox.approvals[0].id: True})).files

    assert asyncio.run(main(serve().url)) == {"out": b"42"}

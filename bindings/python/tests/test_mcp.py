"""`montane mcp`, between the official Python client and servers on the official SDK."""

import asyncio
import base64
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from fixtures import on_a_loop
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult, ToolListChangedNotification
from servers import BINARY, eventually, linux_only

UPSTREAM = [sys.executable, str(Path(__file__).with_name("mcp_upstream.py"))]
SHOP = {"command": UPSTREAM[0], "args": UPSTREAM[1:]}


class Bench:
    """Starts processes that end with the test."""

    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder

    def start(self, command, **options):
        process = self.stack.enter_context(subprocess.Popen(command, text=True, **options))
        self.stack.callback(process.terminate)
        return process

    def upstream(self, port=0):
        return self.start([*UPSTREAM, str(port)], stdout=subprocess.PIPE).stdout.readline().strip()

    def config(self, **servers):
        path = self.folder / "servers.json"
        path.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8-sig")
        return "--config", str(path)

    def listening(self, *options, **settings):
        command = [BINARY, "mcp", "--listen", "127.0.0.1:0", *options]
        self.server = self.start(command, stderr=subprocess.PIPE, **settings)
        return next(json.loads(line)["url"] for line in self.server.stderr if line.startswith("{"))

    def address(self, transport, *options):
        return self.listening(*options) if transport == "http" else stdio(*options)


@pytest.fixture
def bench(tmp_path):
    with ExitStack() as stack:
        yield Bench(stack, tmp_path)


def stdio(*options):
    return StdioServerParameters(command=str(BINARY), args=["mcp", *options])


async def run(client, code, fails=False):
    result = await client.call_tool("run_python", {"code": code})
    assert result.is_error == fails, result.content[0].text
    return result.content[0].text


async def error(client, code):
    return (await run(client, code, fails=True)).splitlines()[-1]


both_transports = pytest.mark.parametrize("transport", ["stdio", "http"])


@both_transports
@on_a_loop
async def test_a_sandbox_keeps_its_variables_and_files(bench, transport):
    picture = b"\x89PNG\r\n\x1a\n\0"
    async with Client(bench.address(transport)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["run_python"]
        assert (await client.list_resources()).resources == []
        assert await run(client, "x = 20\nprint('set')\nstr(x)") == "set\n'20'"
        assert await error(client, "x += 1\n1 / 0") == "ZeroDivisionError: division by zero"
        code = f"open('a b#.txt', 'w').write(str(2 * x))\nopen('plot.png', 'wb').write({picture})"
        image = (await client.call_tool("run_python", {"code": code})).content[1]
        assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", picture)
        code = f"from _host_os import show_image\nfor n in range(9): show_image({picture} + bytes([n]), 'image/png')"
        text, *shown = (await client.call_tool("run_python", {"code": code})).content
        assert [base64.b64decode(it.data)[-1] for it in shown] == [*range(8)] and "left out" in text.text
        note, plot = (await client.list_resources()).resources
        assert (note.name, (await client.read_resource(note.uri)).contents[0].text) == ("a b#.txt", "42")
        assert base64.b64decode((await client.read_resource(plot.uri)).contents[0].blob) == picture
        await run(client, "open('/tmp/private', 'w').close()")
        for name in "absent", "..%2Ftmp/private", "%2Ftmp/private":
            with pytest.raises(MCPError, match="has no file"):
                await client.read_resource(f"file:///workspace/{name}")
        assert len(await run(client, "print('x' * 10**6)")) <= 20_000
        assert (await client.call_tool("run_python", {"source": "1"})).is_error


@on_a_loop
async def test_it_takes_mounts_and_limits_and_a_run_can_be_cancelled(tmp_path):
    (tmp_path / "june.txt").write_text("sunny")
    async with Client(stdio("-m", f"{tmp_path}::/data::overlay", "--max-memory", "20MB")) as client:
        assert "/data" in (await client.list_tools()).tools[0].description
        await run(client, "import os\nopen('/data/june.txt', 'a').write('!')")
        assert await run(client, "open('/data/june.txt').read(), os.getcwd()") == "('sunny!', '/workspace')"
        assert (await error(client, "'x' * 10**8")).startswith("MemoryError")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(run(client, "started = True\nwhile True: pass"), 1)
        assert await asyncio.wait_for(run(client, "started"), 20) == "True"
    assert (tmp_path / "june.txt").read_text() == "sunny"


@both_transports
@on_a_loop
async def test_code_chains_two_servers_and_outlives_the_death_of_either(bench, transport):
    url = bench.upstream()
    remote = {"url": url, "headers": {"Authorization": "Bearer remote-secret"}}
    options = bench.config(shop=SHOP | {"env": {"API_KEY": "local-secret"}}, time=remote, gone={"command": "absent"})
    async with Client(bench.address(transport, *options)) as client:
        [tool] = (await client.list_tools()).tools
        assert "async def find_orders(count: int = 2) -> list[Order]" in tool.description
        code = """
import asyncio, shop, time, time_tools as far
orders = await shop.find_orders(5000)
await far.greet(str(sum(order['total'] for order in orders))), await far.first_order(), time.time() > 0
"""
        assert await run(client, code) == "('hello 18746250.0', {'id': 0, 'total': 0.0}, True)"
        for server in "shop", "far":
            assert await run(client, f"sum(await asyncio.gather(*[{server}.meet(5) for _ in range(5)]))") == "25"
            refusal = await error(client, f"await {server}.log_in()")
            assert refusal.startswith("RuntimeError") and "[hidden]" in refusal and "secret" not in refusal
        assert await run(client, "import os\ndict(os.environ)") == "{}"

        code = "[type(it).__name__ for it in await asyncio.gather({}.die(), {}.pid(), return_exceptions=True)]"
        first = await run(client, "await shop.pid()")
        assert await run(client, code.format("shop", "far")) == "['ConnectionError', 'int']"
        assert await run(client, "await shop.pid()") != first
        assert await run(client, code.format("far", "shop")) == "['ConnectionError', 'int']"
        assert (await error(client, "await far.pid()")).startswith("ConnectionError")
        bench.upstream(urlsplit(url).port)
        assert await run(client, "len(orders), await far.greet('again')") == "(5000, 'hello again')"


@on_a_loop
async def test_a_server_gets_only_the_variables_that_are_meant_for_it(bench):
    options = bench.config(shop=SHOP | {"env": {"KEY": "<${ITS_OWN}>"}})
    async with Client(bench.listening(*options, env={"ITS_OWN": "1", "ANOTHERS": "2", "HOME": "/home"})) as client:
        code = "import shop\nlist(map((await shop.environment()).get, ['KEY', 'ANOTHERS', 'HOME']))"
        assert await run(client, code) == "['<1>', None, '/home']"


@linux_only
@on_a_loop
async def test_a_machine_without_certificates_still_reaches_plain_http(bench):
    url = bench.upstream()
    options = bench.config(plain={"url": url + "/"}, secure={"url": url.replace("http:", "https:")})
    async with Client(bench.listening(*options, env={"SSL_CERT_FILE": os.devnull})) as client:
        assert await run(client, "import plain\nawait plain.greet('you')") == "'hello you'"
        assert "certificates" in bench.server.stderr.readline()


@on_a_loop
async def test_a_server_that_starts_late_joins_the_sandboxes_that_are_open(bench):
    changed = asyncio.Event()

    async def listen(message):
        if isinstance(message, ToolListChangedNotification):
            changed.set()

    late = SHOP | {"cwd": str(bench.folder / "later")}
    async with Client(stdio(*bench.config(shop=SHOP, late=late)), message_handler=listen) as client:
        assert (await error(client, "import shop, late")).startswith("ModuleNotFoundError")
        (bench.folder / "later").mkdir()
        await changed.wait()
        assert await run(client, "import late\nawait late.pid() != await shop.pid()") == "True"


@on_a_loop
async def test_a_server_that_hangs_is_replaced_and_one_that_is_slow_is_not(bench):
    async with Client(stdio(*bench.config(shop=SHOP | {"timeout": 1}))) as client:
        first = await run(client, "import shop\nawait shop.pid()")
        assert (await error(client, "await shop.hang(False)")).startswith("TimeoutError")
        assert await run(client, "await shop.pid()") == first
        assert (await error(client, "await shop.hang(True)")).startswith("TimeoutError")
        code = "while True:\n    try: return await shop.pid()\n    except ConnectionError: pass"
        assert await run(client, code) != first


@both_transports
@on_a_loop
async def test_approval_is_asked_of_the_user(bench, transport):
    asked = []

    async def elicit(_context, question):
        asked.append(question.message)
        return ElicitResult(action="accept", content={}) if "7" in question.message else ElicitResult(action="decline")

    address = bench.address(transport, *bench.config(shop=SHOP | {"needsApproval": ["refund"]}))
    async with Client(address, elicitation_callback=elicit) as client:
        assert (await error(client, "import shop\nawait shop.refund(8)")).startswith("PermissionError")
        assert await run(client, "await shop.pid()\nawait shop.refund(7)") == "[7]"
    assert len(asked) == 2 and "shop.refund" in asked[0] and '"order": 8' in asked[0]


@on_a_loop
async def test_many_tools_are_searched_and_a_mistyped_approval_holds_them_all(bench):
    shop = SHOP | {"env": {"MORE_TOOLS": "30"}, "needsApproval": ["refnud"]}
    async with Client(stdio(*bench.config(shop=shop))) as client:
        python, search = (await client.list_tools()).tools
        assert "`shop`" in python.description and "find_orders" not in python.description
        stubs = (await client.call_tool(search.name, {"query": "newest"})).content[0].text
        assert "def find_orders" in stubs and "class Order" in stubs and "filler" not in stubs
        assert "cannot ask" in await error(client, "import shop\nawait shop.refund(1)")


@on_a_loop
async def test_http_clients_need_the_token_and_have_a_sandbox_each(bench):
    @asynccontextmanager
    async def connected():
        async with (
            httpx2.AsyncClient(headers={"Authorization": "Bearer right"}) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            yield client

    url = bench.listening("--max-sessions", "2", env={"MONTANE_TOKEN": "right"})
    for headers in {}, {"Authorization": "Bearer wrong"}:
        assert httpx2.post(url, headers=headers).status_code == 401
    async with connected() as first, connected() as third:
        await run(first, "x = open('mine', 'w').close()")
        async with connected() as second:
            assert (await error(second, "x")).startswith("NameError")
            assert (await second.list_resources()).resources == []
            assert "--max-sessions" in await error(third, "1")
        assert await run(third, "1") == "1"


def test_without_a_token_a_web_page_is_refused(bench):
    url = bench.listening()
    for headers in {"Origin": "https://example.com"}, {"Host": "example.com"}:
        assert httpx2.post(url, headers=headers).status_code == 403


@linux_only
@on_a_loop
async def test_a_lost_sandbox_is_replaced_and_a_stop_ends_the_other_servers(bench):
    def children():
        lists = Path(f"/proc/{bench.server.pid}/task").glob("*/children")
        return {int(pid) for path in lists for pid in path.read_text().split()}

    async with Client(bench.listening(*bench.config(shop=SHOP))) as client:
        upstream = int(await run(client, "import shop\nawait shop.pid()"))
        for worker in children() - {upstream}:
            os.kill(worker, signal.SIGKILL)
        assert "The sandbox was lost" in await error(client, "1")
        assert await run(client, "import shop\nawait shop.pid()") == str(upstream)
    bench.server.terminate()
    assert bench.server.wait(10) == 0
    eventually(lambda: not Path(f"/proc/{upstream}/cwd").exists())


@pytest.mark.parametrize(
    "servers, problem",
    [
        ({"a": {}}, 'either a "command"'),
        ({"a": SHOP | {"needApproval": True}}, "unknown field `needApproval`"),
        ({"a": SHOP | {"timeout": 0}}, "timeout"),
        ({"a": SHOP | {"env": {"KEY": "${NOT_SET}"}}}, "no variable NOT_SET"),
        ({"a-b": SHOP, "a_b": SHOP}, "rename one"),
    ],
)
def test_a_wrong_configuration_is_refused(bench, servers, problem):
    done = subprocess.run(
        [BINARY, "mcp", *bench.config(**servers)], input="", capture_output=True, text=True, check=False
    )
    assert done.returncode == 2 and problem in done.stderr

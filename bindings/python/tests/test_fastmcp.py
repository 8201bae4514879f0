"""FastMCP's code mode, unchanged, from an MCP client that sends what a model would."""

import asyncio
import sys

import montane
import pytest
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.experimental.transforms.code_mode import CodeMode, MontySandboxProvider

sys.modules["pydantic_monty"] = montane


def shop(**options):
    server = FastMCP("Shop", transforms=[CodeMode(**options)])

    @server.tool
    def price(item: str) -> dict[str, float]:
        """The price of an item."""
        if item == "moon":
            raise ToolError("not for sale")
        return {"euros": len(item) / 2}

    @server.resource("shop://motto")
    def motto() -> str:
        return "Fresh daily"

    return server


def execute(server, code):
    async def main():
        async with Client(server) as client:
            return await client.call_tool("execute", {"code": code}, raise_on_error=False)

    return asyncio.run(main())


def failure(server, code):
    result = execute(server, code)
    assert result.is_error
    return result.content[0].text


def test_a_program_chains_tools_and_resources():
    code = """
from dataclasses import asdict, dataclass
@dataclass
class Quote:
    motto: str
    total: float
prices = [await call_tool("price", {"item": item}) for item in ("pear", "quince")]
return asdict(Quote(await read_resource("shop://motto"), sum(price["euros"] for price in prices)))
"""
    assert execute(shop(), code).data == {"motto": "Fresh daily", "total": 5.0}


def test_gathered_calls_run_at_once():
    server, barrier = shop(), asyncio.Barrier(3)

    @server.tool
    async def meet(n: int) -> int:
        await barrier.wait()
        return n

    code = "import asyncio\n{'all': await asyncio.gather(*(call_tool('meet', {'n': n}) for n in range(3)))}"
    assert execute(server, code).data == {"all": [{"result": 0}, {"result": 1}, {"result": 2}]}


def test_the_program_can_catch_a_tools_error():
    code = "try: await call_tool('price', {'item': 'moon'})\nexcept Exception as e: return {type(e).__name__: str(e)}"
    assert execute(shop(), code).data == {"ToolError": "call_tool('price') failed: not for sale"}


@pytest.mark.parametrize(
    "code, message",
    [
        ("await call_tool('price', {'item': 'moon'})", "call_tool('price') failed: not for sale"),
        ("await call_tool('price', {'name': 'pear'})", "Valid parameters for price (* = required): item*"),
        ("await call_tool('steal', {})", "Unknown tool: steal"),
        ("{}['pear']", "KeyError: 'pear'"),
        ("price(", "'(' was never closed"),
        ("open('/data/prices.csv')", "PermissionError"),
    ],
)
def test_the_model_is_told_what_failed(code, message):
    assert message in failure(shop(), code)


@pytest.mark.parametrize(
    "limits, code, message",
    [
        ({"max_feed_duration_secs": 0.05}, "while True: pass", "time limit exceeded"),
        ({"max_feed_steps": 10_000}, "while True: pass", "TimeoutError"),
        ({"max_memory": 10_000_000}, "rows = []\nwhile True: rows.append('x' * len(rows))", "memory limit exceeded"),
        ({"max_recursion_depth": 20}, "def f(n): return n and f(n - 1)\nf(50)", "RecursionError"),
    ],
)
def test_limits(limits, code, message):
    assert message in failure(shop(sandbox_provider=MontySandboxProvider(limits=limits)), code)


def test_the_limit_on_tool_calls():
    assert "at most 2" in failure(shop(max_tool_calls=2), "while True: await call_tool('price', {'item': 'fig'})")


@pytest.mark.parametrize("code", ["while True: pass", "await call_tool('hang', {})"])
def test_the_wall_clock_ends_a_program_and_its_tools(code):
    server, running = shop(wall_clock_timeout_secs=0.3), []

    @server.tool
    async def hang() -> None:
        running.append(True)
        try:
            await asyncio.Event().wait()
        finally:
            running.pop()

    async def main():
        async with Client(server) as client:
            with pytest.raises(ToolError, match="wall-clock limit"):
                await client.call_tool("execute", {"code": code})
            assert not running

    asyncio.run(main())

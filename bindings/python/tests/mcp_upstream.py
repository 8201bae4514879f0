"""An MCP server on the official SDK: `mcp_upstream.py [PORT]`. With a port it serves HTTP, and prints its URL."""

import asyncio
import os
import signal
import socket
import sys
import time

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

server = MCPServer("shop", log_level="CRITICAL")
refunds, waiting = [], []


class Order(BaseModel):
    id: int
    total: float


@server.tool(name="find-orders")
def find_orders(count: int = 2) -> list[Order]:
    """The newest orders."""
    return [Order(id=n, total=1.5 * n) for n in range(count)]


@server.tool()
def first_order() -> Order:
    return Order(id=0, total=0)


@server.tool(structured_output=False)
def greet(name: str):
    return f"hello {name}"


@server.tool()
def refund(order: int) -> list[int]:
    refunds.append(order)
    return refunds


@server.tool()
async def meet(count: int) -> int:
    """Returns once so many calls are under way."""
    waiting.append(1)
    while len(waiting) < count:
        await asyncio.sleep(0.01)
    return count


@server.tool()
def log_in(context: Context) -> None:
    raise ToolError(f"bad key {os.environ.get('API_KEY') or context.request_context.request.headers['authorization']}")


@server.tool()
def environment() -> dict[str, str]:
    return dict(os.environ)


@server.tool()
def pid() -> int:
    return os.getpid()


@server.tool()
def die() -> None:
    os.kill(os.getpid(), signal.SIGKILL)


@server.tool()
async def hang(whole_server: bool) -> None:
    time.sleep(600) if whole_server else await asyncio.sleep(600)  # noqa: ASYNC251


for number in range(int(os.environ.get("MORE_TOOLS", "0"))):
    server.add_tool(pid, name=f"filler{number}")

if len(sys.argv) == 1:
    server.run()
else:
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])

"""A FastMCP server whose code mode runs on montane, and a client that sends it a program, as a model would.

Run it with:

    pip install fastmcp
    python examples/fastmcp_code_mode.py
"""

import asyncio
import sys

import montane
from fastmcp import Client, FastMCP
from fastmcp.experimental.transforms.code_mode import CodeMode

sys.modules["pydantic_monty"] = montane  # Before the first `execute`.

CODE = """
import asyncio
from collections import Counter

orders = await asyncio.gather(*(call_tool("order", {"number": n}) for n in range(1, 6)))
return dict(Counter(order["status"] for order in orders))
"""

server = FastMCP("Shop", transforms=[CodeMode()])


@server.tool
def order(number: int) -> dict[str, str]:
    """The order with this number."""
    return {"status": "paid" if number % 2 else "open"}


async def main() -> None:
    async with Client(server) as client:
        print((await client.call_tool("execute", {"code": CODE})).data)


if __name__ == "__main__":
    asyncio.run(main())

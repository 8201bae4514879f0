"""A sandbox as a tool of Pydantic AI."""

from __future__ import annotations

from typing import Any

from pydantic_ai import Tool

from .._sandbox.asynchronous import AsyncSandbox
from .._sandbox.blocking import Sandbox
from ._shared import NAME, Approve, as_function, refuse


def sandbox_tool(sandbox: Sandbox | AsyncSandbox, approve: Approve = refuse) -> Tool[Any]:
    """The tool `run_python`, described by the sandbox's instructions. `approve` decides on the calls that wait."""
    return Tool(as_function(sandbox, approve), takes_ctx=False, name=NAME, description=sandbox.instructions())

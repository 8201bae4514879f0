"""A sandbox as a tool of the OpenAI Agents SDK."""

from __future__ import annotations

from agents import FunctionTool, function_tool

from .._sandbox.asynchronous import AsyncSandbox
from .._sandbox.blocking import Sandbox
from ._shared import NAME, Approve, as_function, refuse


def sandbox_tool(sandbox: Sandbox | AsyncSandbox, approve: Approve = refuse) -> FunctionTool:
    """The tool `run_python`, described by the sandbox's instructions. `approve` decides on the calls that wait."""
    return function_tool(as_function(sandbox, approve), name_override=NAME, description_override=sandbox.instructions())

"""A sandbox as a tool of LangChain."""

from __future__ import annotations

from langchain_core.tools import BaseTool, tool

from .._sandbox.asynchronous import AsyncSandbox
from .._sandbox.blocking import Sandbox
from ._shared import NAME, Approve, as_function, refuse


def sandbox_tool(sandbox: Sandbox | AsyncSandbox, approve: Approve = refuse) -> BaseTool:
    """The tool `run_python`, described by the sandbox's instructions. `approve` decides on the calls that wait."""
    return tool(NAME, description=sandbox.instructions())(as_function(sandbox, approve))

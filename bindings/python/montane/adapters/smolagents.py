"""A sandbox as the executor of a smolagents `CodeAgent`."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from smolagents.local_python_executor import CodeOutput, InterpreterError, PythonExecutor

from .._errors import MontyRuntimeError
from .._sandbox.blocking import Sandbox
from .._sandbox.declaration import tool
from ._shared import refuse, run_to_end

_FINAL_ANSWER = "def final_answer(*args, **kwargs):\n    _final_answer(*args, **kwargs)\n    raise SystemExit"


def _as_tool(name: str, target: Any, keep: Callable[[Any], Any] = lambda result: result) -> Callable[..., Any]:
    """A smolagents tool lists its parameters in `inputs`, and so does a managed agent."""

    def call(**arguments: Any) -> Any:
        return keep(target(**arguments))

    declared = [
        Parameter(key, Parameter.POSITIONAL_OR_KEYWORD, default=None if about.get("nullable") else Parameter.empty)
        for key, about in target.inputs.items()
    ]
    call.__doc__ = target.description
    call.__signature__ = Signature(sorted(declared, key=lambda it: it.default is None))  # type: ignore[attr-defined]
    return tool(call, name=name)


class SandboxExecutor(PythonExecutor):  # type: ignore[misc]
    """For `CodeAgent(executor=...)`. It takes the options of `Sandbox`, and its tools from the agent."""

    def __init__(self, **options: Any) -> None:
        self.sandbox = Sandbox(**options)
        self._answers: list[Any] = []

    def send_tools(self, tools: dict[str, Any]) -> None:
        others = [_as_tool(name, target) for name, target in tools.items() if name != "final_answer"]
        self.sandbox.set_tools([*others, _as_tool("_final_answer", tools["final_answer"], self._answers.append)])
        self.sandbox.run(_FINAL_ANSWER)

    def send_variables(self, variables: dict[str, Any]) -> None:
        if (error := self.sandbox.run("", variables).error) is not None:
            raise error

    def __call__(self, code_action: str) -> CodeOutput:
        self._answers.clear()
        outcome, text = run_to_end(self.sandbox, code_action, refuse)
        if self._answers:
            return CodeOutput(
                self._answers[0],
                text.removesuffix(outcome.error.display() if isinstance(outcome.error, MontyRuntimeError) else ""),
                True,
            )
        if not outcome.ok:
            raise InterpreterError(text)
        return CodeOutput("(the end of the logs)" if text else None, text, False)

    def cleanup(self) -> None:
        self.sandbox.close()

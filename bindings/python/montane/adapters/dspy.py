"""A sandbox as the interpreter of `dspy.RLM`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dspy.primitives.code_interpreter import CodeExecutionError, CodeInterpreterError, FinalOutput
from dspy.primitives.sandbox_guest import LM_TOOL

from .._errors import MontyError
from .._sandbox.blocking import Sandbox
from .._sandbox.declaration import tool
from ._shared import refuse, run_to_end

_SUBMIT = "def SUBMIT(*args, **kwargs):\n    _submit(args, kwargs)\n    raise SystemExit"


class SandboxInterpreter:
    """For `dspy.RLM(interpreter_factory=...)`. To give it the options of `Sandbox`, use `functools.partial`."""

    def __init__(self, **options: Any) -> None:
        self.sandbox = Sandbox(**options)
        self.tools: dict[str, Callable[..., Any]] = {}
        self.output_fields: list[dict[str, str]] = [{"name": "output"}]
        self._installed: dict[str, Callable[..., Any]] | None = None
        self._submitted: list[dict[str, Any]] = []

    def start(self) -> None:
        self.sandbox.__enter__()

    def _submit(self, args: list[Any], kwargs: dict[str, Any]) -> None:
        if len(args) > len(names := [field["name"] for field in self.output_fields]):
            raise TypeError(f"SUBMIT() takes {', '.join(names)}, but {len(args)} values were given")
        self._submitted.append(dict(zip(names, args)) | kwargs)

    def execute(self, code: str, variables: dict[str, Any] | None = None) -> FinalOutput | str:
        if LM_TOOL in self.tools:
            # RLM takes this to mean that there are no sub-agents, and goes on without them.
            raise CodeExecutionError("dspy itself cannot be imported in the sandbox")
        self._submitted.clear()
        try:
            if self._installed != self.tools:
                self.sandbox.set_tools([self._submit, *(tool(it, name=name) for name, it in self.tools.items())])
                self.sandbox.run(_SUBMIT)
                self._installed = dict(self.tools)
            outcome, text = run_to_end(self.sandbox, code, refuse, variables)
        except MontyError as error:
            raise CodeInterpreterError(str(error)) from error
        if self._submitted:
            return FinalOutput(self._submitted[0])
        if not outcome.ok:
            raise CodeExecutionError(text)
        return text

    def shutdown(self) -> None:
        self.sandbox.close()

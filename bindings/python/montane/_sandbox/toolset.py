"""A sandbox's tools: checked when it is made, and called as its programs ask."""

from __future__ import annotations

import copy
import inspect
import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from pydantic import PydanticUndefinedAnnotation, PydanticUserError

from .. import _core
from .contract import Contract, contract_of, default_name, describe_raised
from .declaration import Tool
from .wire import ToolValues

Arguments = dict[str, Any]


class HostTool:
    def __init__(self, given: Callable[..., Any]) -> None:
        declared = given if isinstance(given, Tool) else None
        self.function: Callable[..., Any] = given if declared is None else declared.function
        if not callable(self.function) or isinstance(self.function, type):
            raise TypeError(f"a tool must be a function, not {self.function!r}")
        self.name = (declared and declared.name) or default_name(self.function)
        self.raises = () if declared is None else declared.raises
        try:
            if not self.name.isidentifier():
                raise TypeError("that is no Python name; give it one with tool(function, name=...)")
            self.contract = contract_of(self.function)
            self.needs_approval = _predicate(declared is not None and declared.needs_approval, self.contract)
        except (TypeError, NameError, PydanticUserError, PydanticUndefinedAnnotation) as error:
            reason = str(error).partition(". Set `arbitrary")[0].partition("\n")[0]
            raise TypeError(f"the tool {self.name} cannot be used: {reason}") from error

    def __call__(self, arguments: Arguments) -> Any:
        if not self.contract.positional:
            return self.function(**arguments)
        rest = self.contract.defaults | arguments
        return self.function(*[rest.pop(name) for name in self.contract.positional], **rest)

    def shown(self, arguments: Arguments) -> Arguments:
        """Every argument, defaults too, in a copy that the viewer cannot change for the tool."""
        every = self.contract.defaults | arguments
        return copy.deepcopy({name: every[name] for name in self.contract.names} | every)


def _predicate(given: bool | Callable[..., bool], contract: Contract) -> Callable[[Arguments], bool] | None:
    if isinstance(given, bool):
        return (lambda _: True) if given else None
    if inspect.iscoroutinefunction(given):
        raise TypeError("needs_approval cannot be async")
    parameters = inspect.signature(given).parameters.values()
    if any(it.kind is it.VAR_KEYWORD for it in parameters):
        return lambda arguments: given(**arguments)
    wanted = [it.name for it in parameters if it.name in contract.names or it.default is it.empty]
    if set(wanted) <= set(contract.names):
        return lambda arguments: given(**{name: arguments[name] for name in wanted})
    if len(wanted) == 1:
        return given
    raise TypeError("needs_approval must take parameters of the tool by name, or one dict of them all")


@lru_cache(maxsize=128)
def _toolbox(tools: tuple[tuple[str, Contract, bool, tuple[type[Exception], ...]], ...]) -> _core.Toolbox:
    every_raised = tuple(dict.fromkeys(cls for *_, raises in tools for cls in raises))
    described = [
        {
            "name": name,
            "description": contract.doc,
            "parameters": contract.parameters,
            "returns": contract.returns,
            "is_async": contract.is_async,
            "needs_approval": needs_approval,
            "raises": describe_raised(tuple(it for it in every_raised if any(issubclass(cls, it) for cls in raises))),
        }
        for name, contract, needs_approval, raises in tools
    ]
    # A bound of infinity is not JSON, and says nothing.
    return _core.Toolbox(json.dumps(json.loads(json.dumps(described), parse_constant=lambda _: None)))


class Toolset:
    def __init__(self, given: Iterable[Callable[..., Any]], max_memory: int | None) -> None:
        tools = [HostTool(function) for function in given]
        shapes: Any = tuple((it.name, it.contract, it.needs_approval is not None, it.raises) for it in tools)
        self.toolbox = _toolbox(shapes)
        self.by_name = {tool.name: tool for tool in tools}
        self.raises = tuple(cls for tool in tools for cls in tool.raises)
        self.values = ToolValues(
            {name: cls for tool in tools for name, cls in tool.contract.classes.items()}, max_memory
        )

    def validate(self, tool: HostTool, given: bytes) -> Arguments:
        return tool.contract.validate(tool.name, _core.decode_arguments(self.values, given))

    def as_bytes(self, tool: HostTool, arguments: Arguments) -> bytes:
        return _core.encode(self.values, tool.contract.as_data(arguments), "the arguments")

    def revalidate(self, name: str, is_async: bool, given: bytes, shown: bytes) -> Arguments:
        """The arguments of a call that waited in a dump, which must come out as they were shown."""
        tool, reason = self.by_name.get(name), "there is no such tool"
        if tool is not None and tool.contract.is_async != is_async:
            reason = f"the tool was {'async' if is_async else 'not async'} then"
        elif tool is not None:
            wanted = _core.decode(self.values, shown)
            # What was given repeats the validation exactly. What was shown keeps a default such as a new UUID.
            for source in given, shown:
                try:
                    arguments = tool.shown(self.validate(tool, source))
                except (TypeError, ValueError) as error:
                    reason = str(error)
                    continue
                # Tables have no plain equality.
                if (encoded := self.as_bytes(tool, arguments)) == shown:
                    return arguments
                data = _core.decode(self.values, encoded)
                if data == wanted or repr(data) == repr(wanted):
                    return arguments
                reason = "the tool would now get other arguments than were shown"
        raise ValueError(f"the tools no longer fit the call of {name} that waits for approval: {reason}")

    def answer(self, tool: HostTool, result: object) -> bytes:
        return _core.encode(
            self.values, (tool.contract.result_as_data(tool.name, result),), f"the result of {tool.name}"
        )

    def failure(self, error: Exception) -> bytes:
        return self.values.failure_as_answer(error, self.raises)

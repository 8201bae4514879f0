"""A Pydantic AI agent whose code mode runs on montane.

    pip install pydantic-ai-harness
    python examples/pydantic_ai_code_mode.py

The model is scripted, so this needs no key. To use a real one, give `Agent` its name in place of the `FunctionModel`.
"""

import asyncio
import sys

import montane

sys.modules["pydantic_monty"] = montane  # Before the harness is imported.

from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai_harness import CodeMode

CODE = """
import asyncio

cities = ["Oslo", "Lisbon", "Cairo"]
degrees = await asyncio.gather(*(temperature(city=city) for city in cities))
max(zip(degrees, cities))[1]
"""


def scripted_model(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        return ModelResponse([TextPart(f"{last.content} is the warmest.")])
    return ModelResponse([ToolCallPart("run_code", {"code": CODE})])


agent = Agent(FunctionModel(scripted_model), capabilities=[CodeMode()])


@agent.tool_plain
def temperature(city: str) -> float:
    """The temperature in a city, in degrees Celsius."""
    return {"Oslo": 4.0, "Lisbon": 17.5, "Cairo": 26.0}[city]


if __name__ == "__main__":
    print(asyncio.run(agent.run("Which is the warmest of Oslo, Lisbon and Cairo?")).output)

"""Each adapter under its real framework, with a scripted model."""

import asyncio
import subprocess
import sys

import pytest
from montane import AsyncSandbox, Sandbox, tool

CODE = "print(double(4))\ndouble(21)"
TEXT = "8\nWaiting for approval: double(number=21)\n42"


@tool(needs_approval=lambda number: number > 10)
def double(number: int) -> int:
    """Twice a number."""
    return 2 * number


async def agree(approval):
    return approval.arguments == {"number": 21}


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch, tmp_path):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("DSPY_CACHEDIR", str(tmp_path))
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")


def test_the_package_imports_no_framework():
    frameworks = {"pydantic_ai", "smolagents", "dspy", "langchain_core", "agents"}
    code = f"import sys, montane, montane.adapters\nmontane.Sandbox\nassert not {frameworks} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_pydantic_ai():
    from montane.adapters.pydantic_ai import sandbox_tool
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
    from pydantic_ai.models.function import FunctionModel

    def model(messages, info):
        assert "def double(number: int) -> int" in info.function_tools[0].description
        if results := [part.content for part in messages[-1].parts if isinstance(part, ToolReturnPart)]:
            return ModelResponse([TextPart("|".join(results))])
        return ModelResponse([ToolCallPart("run_python", {"code": code}) for code in (CODE, "x = 1")])

    async def main():
        async with AsyncSandbox([double]) as sandbox:
            return (await Agent(FunctionModel(model), tools=[sandbox_tool(sandbox, agree)]).run("Go")).output

    assert asyncio.run(main()) == f"{TEXT}|The code ran, and printed nothing."


def test_langchain_and_that_a_call_is_refused_where_nobody_decides():
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from montane.adapters.langchain import sandbox_tool

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            assert "def double(" in tools[0].description
            return self

    script = [AIMessage("", tool_calls=[{"name": "run_python", "args": {"code": CODE}, "id": "1"}]), AIMessage("Done")]
    with Sandbox([double]) as sandbox:
        agent = create_agent(Scripted(messages=iter(script)), [sandbox_tool(sandbox)])
        shown = agent.invoke({"messages": [("user", "Go")]})["messages"][2].content
    assert shown.startswith("8\n") and shown.endswith("double() was not approved: nobody is there to approve it")


def test_openai_agents():
    from agents import Agent, RunConfig, Runner
    from agents.testing import ScriptedModel, assistant_message, function_call
    from montane.adapters.openai_agents import sandbox_tool

    async def main():
        model = ScriptedModel([[function_call("run_python", {"code": CODE}, call_id="1")], [assistant_message("Done")]])
        async with AsyncSandbox([double]) as sandbox:
            agent = Agent(name="test", model=model, tools=[sandbox_tool(sandbox, agree)])
            return await Runner.run(agent, "Go", run_config=RunConfig(tracing_disabled=True))

    assert asyncio.run(main()).new_items[1].output == TEXT


def test_smolagents():
    import smolagents
    from montane.adapters.smolagents import SandboxExecutor

    @smolagents.tool
    def scale(number: int, by: int | None = None) -> int:
        """Multiply a number.

        Args:
            number: The number.
            by: The factor, or 2.
        """
        return number * (by or 2)

    steps = iter(
        [
            "total = scale(start)\nprint('so far', total)\n1 / 0",
            "total",
            "final_answer([scale(total, by=10)])\nscale(0, 0, 0)",
        ]
    )

    class Scripted(smolagents.Model):
        def generate(self, messages, **_):
            return smolagents.ChatMessage(role="assistant", content=f"<code>\n{next(steps)}\n</code>")

    with smolagents.CodeAgent([scale], Scripted(), executor=SandboxExecutor(), verbosity_level=0) as agent:
        assert agent.run("Go", additional_args={"start": 3}) == [60]
        _, failed, shown, last = agent.memory.steps
    assert str(failed.error).startswith("so far 6\n") and "ZeroDivisionError" in str(failed.error)
    assert shown.observations.startswith("Execution logs:\n6") and "Traceback" not in last.observations


def test_dspy():
    import dspy
    from dspy.utils import DummyLM
    from montane.adapters.dspy import SandboxInterpreter

    def length(word: str) -> int:
        """The letters in a word."""
        return len(word)

    steps = [
        "longest = max(text.split(), key=length)\nprint(longest)",
        "missing",
        "SUBMIT(llm_query(longest)[:0] + longest)",
    ]
    script = [{"plan": "Go on.", "code": code} for code in steps]
    with dspy.context(lm=DummyLM(script)):
        rlm = dspy.RLM(
            "text -> word", tools=[length], sub_lm=DummyLM([{"answer": "a"}]), interpreter_factory=SandboxInterpreter
        )
        result = rlm(text="a longer one")
    assert result.word == "longer" and result.trajectory[0]["output"] == "longer\n"
    assert "NameError" in result.trajectory[1]["output"]

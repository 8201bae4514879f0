"""A user's workflow. It has a module of its own because Temporal's sandbox imports that again."""

from decimal import Decimal

from montane.temporal import Program, ProgramWorkflow
from temporalio import workflow


@workflow.defn
class Parent:
    @workflow.run
    async def run(self, code: str) -> str:
        outcome = await workflow.execute_child_workflow(ProgramWorkflow.run, Program(code, {"price": Decimal("1.25")}))
        return str(outcome.value)

"""Runs, outcomes, files, approvals and dumps of `Sandbox` and `AsyncSandbox`."""

import asyncio
import subprocess
import sys
import uuid
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import montane
import pytest
from montane import AsyncSandbox, Sandbox, tool
from pydantic import BaseModel, Field


@dataclass
class Receipt:
    order_id: int
    amount: Decimal


class Blocking:
    """Gives a `Sandbox` the methods of an `AsyncSandbox`, so that each test covers both."""

    def __init__(self, *args, saved=None, **options):
        self.sandbox = Sandbox(*args, **options) if saved is None else Sandbox.load(saved, *args, **options)

    @classmethod
    def load(cls, saved, *args, **options):
        return cls(*args, saved=saved, **options)

    async def __aenter__(self):
        self.sandbox.__enter__()
        return self

    async def __aexit__(self, *_):
        self.sandbox.close()

    def __getattr__(self, name):
        async def call(*args):
            return getattr(self.sandbox, name)(*args)

        return call if name in ("run", "resume", "dump") else getattr(self.sandbox, name)


def with_both(test):
    @pytest.mark.parametrize("kind", [Blocking, AsyncSandbox])
    def run(kind):
        asyncio.run(test(kind))

    return run


def shop(log, **options):
    @tool(needs_approval=True, **options)
    async def refund(order_id: int, amount: Decimal = Decimal(1)) -> Receipt:
        log.append(order_id)
        return Receipt(order_id, amount)

    @tool(needs_approval=lambda order_id: order_id > 0)
    def cancel(order_id: int) -> str:
        log.append(-order_id)
        return "cancelled"

    async def slow(name: str) -> str:
        await asyncio.sleep(0.05)
        log.append(name)
        return name

    return [refund, cancel, slow]


def approve(sandbox):
    return {approval.id: True for approval in sandbox.approvals}


@with_both
async def test_the_text_is_the_output_and_then_the_value_or_the_traceback(kind):
    async with kind() as sandbox:
        outcome = await sandbox.run("import sys\nprint('a')\nsys.stderr.write('b')\nx = 'c'\nx")
        assert (outcome.ok, outcome.text, outcome.value) == (True, "a\nb\n'c'", "c")
        assert (await sandbox.run("y = 1")).text == ""
        failed = await sandbox.run("print(x)\n1 / 0")
        assert (
            not failed.ok
            and failed.text.startswith("c\nTraceback")
            and isinstance(failed.error.exception(), ZeroDivisionError)
        )
        for code, ending in [
            ("(", "SyntaxError"),
            ("nothing", "NameError"),
            ("nothing()", "NameError"),
            ("exit(2)", "SystemExit"),
        ]:
            outcome = await sandbox.run(code)
            assert not outcome.ok and outcome.text.splitlines()[-1].startswith(ending)


def test_a_limit_is_an_outcome_and_the_sandbox_goes_on():
    with Sandbox(limits={"max_feed_duration_secs": 0.2}) as sandbox:
        assert "time limit exceeded" in sandbox.run("kept = 1\nwhile True: pass").text
        assert sandbox.run("kept").text == "1"


def test_long_text_keeps_both_ends_and_says_what_it_left_out():
    with Sandbox() as sandbox:
        shown = sandbox.run("for n in range(100_000): print(n)\nraise ValueError('end')").text
    assert len(shown) <= 20_000 and shown.startswith("0\n1\n") and shown.endswith("ValueError: end")
    assert "characters left out" in shown


def test_the_value_is_that_of_its_run_and_is_converted_only_on_demand():
    with Sandbox(shop([])) as sandbox:
        first = sandbox.run("rows = [Receipt(1, Decimal(2))]\nrows")
        endless = sandbox.run("import itertools\nrows.clear()\nitertools.count()")
        deep = sandbox.run("for _ in range(600): rows = [rows]\nrows")
    assert first.value == [Receipt(1, Decimal(2))] and endless.text == "count(0)" and deep.ok
    with pytest.raises(montane.MontyConversionError, match="nested"):
        _ = deep.value


@with_both
async def test_files_last_and_each_outcome_has_those_that_it_changed(kind):
    async with kind(files={"in.txt": b"a", "kept.txt": b"k"}, environ={"USER": "u"}) as sandbox:
        outcome = await sandbox.run("import os\nopen('out.txt', 'w').write(open('in.txt').read() + os.environ['USER'])")
        assert outcome.files == {"out.txt": b"au"} and (await sandbox.run("1")).files == {}
        sandbox.files["in.txt"] = b"b"
        for name in "../out.txt", "/etc/passwd":
            with pytest.raises(ValueError):
                sandbox.files[name] = b""
        saved = await sandbox.dump()
    async with kind.load(saved) as sandbox:
        assert dict(sandbox.files) == {"in.txt": b"b", "kept.txt": b"k", "out.txt": b"au"}


def test_an_overlay_lasts_as_long_as_the_sandbox(tmp_path):
    mount = montane.MountDir(host_path=tmp_path, virtual_path="/data")
    with Sandbox(mount=mount) as sandbox:
        assert sandbox.run("import os\nopen('/data/note', 'w').write('kept')\nos.getcwd()").value == "/workspace"
        assert sandbox.run("open('/data/note').read()").value == "kept"
        saved = sandbox.dump()
    with Sandbox.load(saved, mount=mount) as sandbox:
        assert sandbox.run("open('/data/note').read()").value == "kept" and not list(tmp_path.iterdir())


@with_both
async def test_async_calls_overlap_and_none_is_cut_short(kind):
    arrived, log = [], []

    async def meet(name: str) -> int:
        arrived.append(name)
        while len(arrived) < 3:
            await asyncio.sleep(0.001)
        return len(arrived)

    async with kind([meet, *shop(log)]) as sandbox:
        assert (await sandbox.run("import asyncio\nawait asyncio.gather(*map(meet, 'abc'))")).value == [3, 3, 3]
        outcome = await sandbox.run("await asyncio.wait_for(slow('late'), 0.001)")
        assert outcome.text.endswith("TimeoutError") and log == ["late"]
        outcome = await sandbox.run("slow('forgotten')\n1")
        assert "'slow' was never awaited" in outcome.text and log == ["late"]


@with_both
async def test_a_call_starts_only_once_approved_and_survives_a_dump(kind):
    log = []
    code = """
import asyncio
print("before")
results = await asyncio.gather(refund(1, 5), slow("s"), refund(2), refund(3), return_exceptions=True)
print(*map(repr, results), sep="\\n")
"""
    async with kind(shop(log)) as sandbox:
        outcome = await sandbox.run(code)
        assert (outcome.ok, log, [call.tool for call in outcome.calls]) == (False, ["s"], ["slow"])
        assert outcome.text.startswith("before\nWaiting for approval: refund(order_id=1, amount=Decimal('5'))\n")
        outcome.approvals[0].arguments["amount"] = 500
        with pytest.raises(RuntimeError, match="waiting for approval"):
            await sandbox.run("1")
        saved, shown = await sandbox.dump(), sandbox.approvals
    async with kind.load(saved, shop(log)) as sandbox:
        first, second, third = sandbox.approvals
        assert sandbox.approvals == shown and second.arguments == {"order_id": 2, "amount": 1}
        with pytest.raises(ValueError, match='no call waits under the id "other"'):
            await sandbox.resume({first.id: True, "other": True})
        with pytest.raises(TypeError):
            await sandbox.resume({first.id: 1})
        assert log == ["s"] and (await sandbox.resume({first.id: True})).approvals == [second, third]
        with pytest.raises(ValueError):
            await sandbox.resume({first.id: True})
        outcome = await sandbox.resume({second.id: False, third.id: "too late"})
    assert (outcome.ok, log) == (True, ["s", 1])
    assert outcome.text.splitlines() == [
        "Receipt(order_id=1, amount=Decimal('5'))",
        "'s'",
        "PermissionError('refund() was not approved')",
        "PermissionError('refund() was not approved: too late')",
    ]


@with_both
async def test_calls_under_way_finish_while_a_blocking_one_waits(kind):
    log = []
    code = """
import asyncio
tasks = [asyncio.create_task(slow("s")), asyncio.create_task(refund(1))]
await asyncio.sleep(0)
cancel(0), sorted([2], key=cancel), await tasks[0], (await tasks[1]).order_id
"""
    async with kind(shop(log)) as sandbox:
        refund, _ = (await sandbox.run(code)).approvals
        assert sorted(log, key=str) == [0, "s"]
        assert [it.tool for it in (await sandbox.resume({refund.id: True})).approvals] == ["cancel"]
        saved = await sandbox.dump()
    async with kind.load(saved, shop(log)) as sandbox:
        assert (await sandbox.resume(approve(sandbox))).value == ("cancelled", [2], "s", 1)
    assert log[2:] == [1, -2]


def test_a_call_in_a_task_that_nothing_awaits_still_waits_for_its_decision():
    log = []
    with Sandbox(shop(log)) as sandbox:
        assert sandbox.run("import asyncio\nasyncio.create_task(refund(1))\nawait asyncio.sleep(0)").approvals
        assert sandbox.resume(approve(sandbox)).ok and log == [1]


def test_a_call_that_the_program_cancels_no_longer_waits():
    log = []
    with Sandbox(shop(log)) as sandbox:
        code = "import asyncio\ntask = asyncio.create_task(refund(1))\nawait asyncio.sleep(0)\ntask.cancel()\nawait refund(2)"
        assert [it.arguments["order_id"] for it in sandbox.run(code).approvals] == [2]
        assert sandbox.resume(approve(sandbox)).ok and log == [2]


@pytest.mark.parametrize(
    "predicate", [lambda amount: amount > 9, lambda **every: every["amount"] > 9, lambda it: it["amount"] > 9]
)
def test_a_predicate_sees_validated_arguments_and_defaults(predicate):
    @tool(needs_approval=predicate)
    def pay(to: str, amount: int = 10) -> None: ...

    with Sandbox([pay]) as sandbox:
        assert sandbox.run("pay('a', '9')").ok and sandbox.run("pay('a')").approvals


def test_a_default_that_is_made_anew_keeps_the_value_that_was_shown():
    class Payment(BaseModel):
        key: uuid.UUID = Field(default_factory=uuid.uuid4)

    @tool(needs_approval=True)
    def pay(payment: Payment) -> uuid.UUID:
        return payment.key

    with Sandbox([pay]) as sandbox:
        [shown], saved = sandbox.run("pay(Payment())").approvals, sandbox.dump()
    with Sandbox.load(saved, [pay]) as sandbox:
        assert sandbox.resume({shown.id: True}).value == shown.arguments["payment"].key


def test_a_load_is_refused_if_the_tools_no_longer_fit_or_the_dump_is_damaged():
    with Sandbox(shop([])) as sandbox:
        sandbox.run("cancel(1)")
        saved = sandbox.dump()

    def stricter(order_id: int, reason: str) -> str: ...
    def wider(order_id: int, everything: bool = True) -> str: ...
    async def awaited(order_id: int) -> str: ...

    for changed in [], *([tool(function, name="cancel")] for function in (stricter, wider, awaited)):
        with pytest.raises(ValueError, match="no longer fit the call of cancel"):
            Sandbox.load(saved, changed)
    for damaged in b"", saved[:20], saved[:8] + b"x" + saved[9:]:
        with pytest.raises(ValueError, match="cannot load the dump"):
            Sandbox.load(damaged, shop([]))


def test_a_pool_with_a_key_signs_the_calls_that_wait_too():
    with montane.Monty(dump_key=b"k" * 32) as pool:
        with Sandbox(shop([]), pool=pool) as sandbox:
            sandbox.run("cancel(1)")
            saved = sandbox.dump()
        with pytest.raises(ValueError, match="signed with another key"):
            Sandbox.load(saved.replace(b"cancel", b"refund", 1), shop([]), pool=pool)
        with Sandbox.load(saved, shop([]), pool=pool) as sandbox:
            assert sandbox.resume(approve(sandbox)).value == "cancelled"


def test_a_loaded_sandbox_takes_other_tools_and_keeps_its_classes():
    def latest() -> Receipt:
        return Receipt(1, Decimal(2))

    with Sandbox(shop([])) as sandbox:
        sandbox.run("import os\nos.chdir('/tmp')\nkept = Receipt(1, Decimal(2))")
        saved = sandbox.dump()
    with Sandbox.load(saved, [latest]) as sandbox:
        assert sandbox.run("latest() == kept, os.getcwd()").value == (True, "/tmp")
        assert "NameError" in sandbox.run("cancel(0)").text


def test_a_dump_resumes_in_another_process(tmp_path):
    with Sandbox(shop([])) as sandbox:
        sandbox.run("await refund(4)")
        (tmp_path / "saved").write_bytes(sandbox.dump())
    script = f"""
import sys; sys.path[:0] = {[str(Path(__file__).parent), str(Path(montane.__file__).parents[1])]}
from test_sandbox import *
sandbox = Sandbox.load(Path("saved").read_bytes(), shop([]))
assert sandbox.resume(approve(sandbox)).value == Receipt(4, 1)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=60)


def test_cancelling_a_run_ends_its_calls_and_keeps_the_sandbox():
    async def main():
        started, ended = asyncio.Event(), asyncio.Event()

        async def hang() -> None:
            started.set()
            try:
                await asyncio.sleep(60)
            finally:
                ended.set()

        async with AsyncSandbox([hang]) as sandbox:
            for code in (
                "kept = 1\nawait hang()",
                "import asyncio\nasyncio.create_task(hang())\nawait asyncio.sleep(0)\nwhile True: pass",
            ):
                started.clear(), ended.clear()
                run = asyncio.create_task(sandbox.run(code))
                await started.wait()
                with pytest.raises(RuntimeError, match="middle of a run"):
                    await sandbox.run("1")
                run.cancel()
                await ended.wait()
                assert (await sandbox.run("kept")).text == "1"

    asyncio.run(main())


# Saved with the tools of `shop` and a file note.txt, while `cancel` and `refund` waited and `slow` had ended:
#
#     import asyncio
#     tasks = [asyncio.create_task(slow("s")), asyncio.create_task(refund(1, 5))]
#     await asyncio.sleep(0)
#     cancel(2), await tasks[0], await tasks[1], open("note.txt").read()
def test_a_sandbox_that_was_stored_loads_for_ever():
    log = []
    with Sandbox.load((Path(__file__).parents[3] / "tests/dumps/sandbox.saved").read_bytes(), shop(log)) as sandbox:
        assert sandbox.resume(approve(sandbox)).value == ("cancelled", "s", Receipt(1, Decimal(5)), "kept")
        assert sorted(log) == [-2, 1] and sandbox.run("cancel(0)").value == "cancelled"

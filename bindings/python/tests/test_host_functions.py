"""What a feed's lookup defines, functions as values, their descriptions, and calls that are never awaited."""

import asyncio
import dataclasses
import functools
import json
import subprocess
import sys

import montane
import pytest
from fixtures import pool, session


def test_later_feed_gives_a_name_another_value(session):
    session.feed_run("def who(): return user")
    assert [session.feed_run("who()", external_lookup={"user": user}) for user in "aba"] == ["a", "b", "a"]
    assert session.feed_run("user") == "a"
    assert session.feed_run("user()", external_lookup={"user": lambda: "called"}) == "called"


def test_value_that_a_later_feed_replaced_does_not_come_back(session):
    session.feed_run("user", external_lookup={"user": "a"})
    session.feed_run("1", external_lookup={"user": "b"})
    with pytest.raises(montane.MontyRuntimeError, match="NameError"):
        session.feed_run("user")


def test_same_value_keeps_the_changes_of_the_program(session):
    lookup = {"cart": [["tea"]]}
    session.feed_run("cart.append(1)", external_lookup=lookup)
    alias = lookup["cart"][0]
    assert session.feed_run("cart", external_lookup=lookup) == [alias, 1]
    alias.append("milk")
    assert session.feed_run("cart", external_lookup=lookup) == [["tea", "milk"]]


def test_later_value_wins_after_a_load(pool, session):
    session.feed_run("user", external_lookup={"user": "a"})
    with pool.checkout() as loaded:
        loaded.load_session(session.dump())
        assert loaded.feed_run("user", external_lookup={"user": "b"}) == "b"


def test_entry_hides_a_builtin_for_its_feed(session):
    session.feed_run("def sizes(): return [len('ab') for _ in range(3)]")
    lookups = [{}, {"len": lambda _: 9}, {}]
    assert [session.feed_run("sizes()", external_lookup=lookup) for lookup in lookups] == [[2] * 3, [9] * 3, [2] * 3]


def test_modules_keep_their_builtins(session, tmp_path):
    (tmp_path / "sizes.py").write_text("def size(text): return len(text)")
    with montane.MountDir(host_path=tmp_path, virtual_path="/lib", mode="read-only") as mount:
        code = "import sizes\nsizes.size('ab'), len"
        assert session.feed_run(code, external_lookup={"len": 9}, mount=mount) == (2, 9)


def test_snapshot_shows_a_function_value_by_its_name(session):
    call = session.feed_start("f([1])", inputs={"f": json.dumps})
    assert (call.function_name, call.object_id, call.resume_auto().output) == ("dumps", None, "[1]")
    call = session.feed_start("g = tool\ng()").resume(value=lambda: 4)
    assert (call.function_name, call.resume_auto().output) == ("tool", 4)


def test_loaded_function_value_never_calls_a_namesake(pool, session):
    session.feed_run("1", inputs={"f": json.dumps})
    with pool.checkout() as loaded:
        loaded.load_session(session.dump())
        with pytest.raises(montane.MontyRuntimeError, match="no longer has the function 'dumps'"):
            loaded.feed_run("f(1)", external_lookup={"dumps": lambda value: "another"})


def test_function_of_a_module_is_found_again_in_another_process(session):
    session.feed_run("1", inputs={"f": json.dumps})
    host = """
import json, sys, montane
with montane.Monty() as pool, pool.checkout() as session:
    session.load_session(sys.stdin.buffer.read())
    print(session.feed_run("f([1])", external_lookup={"dumps": json.dumps}))"""
    assert subprocess.check_output([sys.executable, "-c", host], input=session.dump()).strip() == b"[1]"


@dataclasses.dataclass
class Shelf:
    width: int = 2

    def label(self, upper: bool = False) -> str:
        """Text for the shelf."""

    def hidden(self):
        """Not for the sandbox."""


async def find(word: str, /, top: int = 3, *tags: "Shelf", unit="cm", client=sys.stdout, key=None) -> list[str]:
    """Look up products."""


def test_signature_has_hints_and_only_plain_defaults(session):
    lookup = {"find": functools.partial(find, key="secret")}
    code = "import inspect\nfound = inspect.signature(find)\nstr(found), found.parameters['top'].annotation is int"
    text = "(word: str, /, top: int = 3, *tags: Shelf, unit='cm', client=..., key=...) -> list[str]"
    assert session.feed_run(code, external_lookup=lookup) == (text, True)


def test_help_shows_what_the_policy_allows(session):
    output = montane.CollectString()
    inputs = {"shelf": montane.ClassInstance(Shelf(), allowed_methods=["label"]), "find": find}
    session.feed_run("help(find)\nhelp(shelf)", inputs=inputs, print_callback=output)
    for part in ("async find(word: str", "Look up products.", "label(upper: bool = False) -> str", "for the shelf"):
        assert part in output.output
    assert "hidden" not in output.output and "width" not in output.output
    code = "import inspect\nstr(inspect.signature(Shelf))"
    assert session.feed_run(code, inputs={"Shelf": montane.ClassType(Shelf, init=True)}) == "(width: int = 2) -> None"


def test_reading_a_docstring_is_no_pause(session):
    assert session.feed_start("f.__doc__", inputs={"f": find}).output == "Look up products."


def run_with_transfer(*feeds):
    """The last result or error, what the tool did, and the output."""
    log, output = [], montane.CollectString()

    async def transfer(seconds=0.01, fails=False):
        log.append("debit")
        await asyncio.sleep(seconds)
        log.append("credit")
        return 1 / (not fails)

    async def main():
        async with montane.AsyncMonty(max_processes=1) as pool, pool.checkout() as session:
            await session.feed_run("import asyncio")
            for code in feeds:
                try:
                    result = await session.feed_run(code, external_lookup={"transfer": transfer}, print_callback=output)
                except montane.MontyRuntimeError as error:
                    result = str(error)
            return result

    return asyncio.run(main()), log, output.output


@pytest.mark.parametrize(
    "code",
    [
        "transfer()\n1",
        "held = transfer()",
        "transfer()['n']",
        "async def main(): transfer()\nasyncio.run(main())",
        "transfer(0); await asyncio.sleep(0.05)",
    ],
)
def test_forgotten_call_finishes_with_a_warning(code):
    _, log, output = run_with_transfer(code)
    assert log == ["debit", "credit"]
    assert output.count("<python-input-1>:1: RuntimeWarning: coroutine 'transfer' was never awaited\n") == 1


@pytest.mark.parametrize("wrapper", ["create_task", "gather", "ensure_future"])
def test_call_under_a_forgotten_task_finishes(wrapper):
    assert run_with_transfer(f"await asyncio.sleep(0)\nkept = asyncio.{wrapper}(transfer())") == (
        None,
        ["debit", "credit"],
        "",
    )


def test_call_that_the_program_gave_up_on_is_cancelled():
    assert run_with_transfer("await asyncio.wait([transfer(60)], timeout=0.05)\n1") == (1, ["debit"], "")


def test_later_feed_can_await_a_forgotten_call():
    assert run_with_transfer("held = transfer()", "await held")[0] == 1


def test_error_of_a_forgotten_call_is_reported():
    result, _, output = run_with_transfer("transfer(fails=True)\n1")
    assert result == 1 and "ZeroDivisionError" in output


def test_forgotten_call_as_the_result_mentions_await():
    assert run_with_transfer("transfer()")[0] == "<call of transfer(): await it to get its result>"

"""Iterators and views as results, and under limits and dumps. `tests/boundary` has them as arguments."""

import montane
import pytest
from fixtures import pool, session


@pytest.mark.parametrize(
    "code, items",
    [
        ("zip([1], [2])", [(1, 2)]),
        ("(n for n in [1])", [1]),
        ("held = {'a': 1}\nheld.items()", [("a", 1)]),
        ("{'rows': [map(iter, ['ab'])]}", {"rows": [[["a", "b"]]]}),
        ("import itertools\nitertools.groupby('aab')", [("a", ["a", "a"]), ("b", ["b"])]),
        ("import collections\ncollections.namedtuple('Row', 'cells')(iter([1]))", ([1],)),
        ("import asyncio\nawait asyncio.sleep(0)\nreversed([1, 2])", [2, 1]),
        ("def numbers():\n    yield 1\nreturn numbers()", [1]),
        ("import io\nio.BytesIO(b'a')", b"a"),
    ],
)
def test_result_gives_its_items(session, code, items):
    assert session.feed_run(code) == items


@pytest.mark.parametrize("result", ["held", "[held]", "box", "[box]", "box.values()", "(it for it in [held])", "cell"])
def test_result_leaves_an_iterator_that_the_program_holds(session, result):
    setup = "import types\nheld = iter([1])\nbox = {'k': iter([2])}\ncell = types.SimpleNamespace(it=iter([3]))\n"
    assert "list_iterator" in repr(session.feed_run(setup + result))
    assert session.feed_run("next(held), next(box['k']), next(cell.it)") == (1, 2, 3)


def test_error_of_a_result_fails_the_feed(session):
    with pytest.raises(montane.MontyRuntimeError, match="ZeroDivisionError"):
        session.feed_run("(1 / n for n in [0])")


@pytest.mark.parametrize("code", ["{}", "send({})"])
@pytest.mark.parametrize(
    "endless, limits, error",
    [
        ("itertools.repeat(0)", {"max_memory": 2 << 20}, "MemoryError"),
        ("filter(None, itertools.repeat(0))", {"max_feed_steps": 10_000}, "TimeoutError"),
        ("[table.items() for _ in range(1000)]", {"max_memory": 2 << 20}, "MemoryError"),
    ],
)
def test_limits_hold_while_items_are_taken(pool, code, endless, limits, error):
    with pool.checkout(limits=limits) as session:
        session.feed_run("import itertools\ntable = dict.fromkeys(range(1000))")
        with pytest.raises(montane.MontyRuntimeError, match=error):
            session.feed_run(code.format(endless), external_lookup={"send": pytest.fail})
        assert session.feed_run("len(table)") == 1000


@pytest.mark.parametrize("code", ["(ask(n) for n in range(3))", "ask(rows=(ask(n) for n in range(3)))"])
def test_draining_can_be_dumped(pool, code):
    with pool.checkout() as session:
        saved = session.feed_start(code).resume({"return_value": "first"}).dump()
    with pool.checkout() as session:
        step = session.load_snapshot(saved, external_lookup={"ask": lambda rows: rows})
        while not isinstance(step, montane.MontyComplete):
            step = step.resume_auto()
    assert step.output == ["first", 1, 2]


def test_pending_call_has_the_items(session):
    waiting = session.feed_start("await send(iter([1]))").resume({"future": ...})
    assert list(waiting.pending_calls.values()) == [("send", ([1],), {})]

"""Host functions: by name, as values, and when the program forgets to await them."""

import asyncio
import functools
import json


def test_a_function_value_is_called_and_not_its_namesake():
    same([each() for each in numbered], [1, 2])
    same([each.__name__ for each in numbered], ["number", "number"])
    same(number(), 9)


def test_a_function_may_be_a_result():
    same(adder(2)(3), 5)


def test_a_function_value_goes_back_as_itself():
    same(echo(numbered[1])(), 2)
    assert echo(numbered[1]) == numbered[1] != numbered[0]


def test_an_entry_hides_a_builtin():
    same([format("x") for _ in range(3)], ["host x"] * 3)
    same(id, 7)
    same(f"{1:>2}", " 1")


def test_an_entry_that_is_data_cannot_be_called():
    with raises(TypeError, "'int' object is not callable"):
        LIMIT()
    with raises(TypeError, "'list' object is not callable"):
        numbered()


def test_an_unknown_function_is_a_name_error():
    with raises(NameError, "name 'nothing' is not defined"):
        nothing()


def test_a_function_has_its_docstring():
    same([echo.__doc__, number.__doc__, account.deposit.__doc__], ["Give the value back.", None, "Add to the balance."])


def test_wraps_asks_for_the_docstring_in_place():
    same(functools.wraps(echo)(lambda: 0).__doc__, "Give the value back.")


async def test_a_future_that_is_used_as_its_result_mentions_await():
    call = later({"n": 1})
    uses = [lambda: call["n"], lambda: call.get("n"), lambda: list(call), lambda: len(call), lambda: call + 1]
    for use in [*uses, lambda: json.dumps(call), lambda: int(call), lambda: f"{call:.2f}", lambda: {**call}]:
        try:
            text = f"gave {use()!r}"
        except (TypeError, AttributeError) as error:
            text = str(error)
        assert "await" in text, text
    same(str(call), "<call of later(): await it to get its result>")
    assert asyncio.isfuture(call)
    same(await call, {"n": 1})

"""What a host function gets. `echo` gives its argument back, and JavaScript makes a list of a tuple."""

import array
import collections
import io
import itertools
import re
import sys
import types


def test_views_give_their_items():
    ages = {"a": 1, "b": 2}
    for mapping in (ages, collections.OrderedDict(ages), collections.UserDict(ages), collections.ChainMap(ages)):
        same(echo([mapping.keys(), mapping.values()]), [["a", "b"], [1, 2]])
        same([list(pair) for pair in echo(mapping.items())], [["a", 1], ["b", 2]])
        same(echo(mapping), ages)
    same(echo([types.MappingProxyType(ages), collections.UserList([1]), collections.UserString("s")]), [ages, [1], "s"])


def test_buffers_give_their_contents():
    written = io.BytesIO()
    written.write(b"png")
    numbers = array.array("i", [1, 2])
    same(echo([written, io.StringIO("text"), memoryview(b"abc")[1:]]), [b"png", "text", b"bc"])
    same(echo([numbers, memoryview(numbers)]), [[1, 2], [1, 2]])
    same(written.tell(), 3)


def test_iterators_are_drained():
    class Countdown:
        left = 2

        def __next__(self):
            self.left -= 1
            if self.left < 0:
                raise StopIteration
            return self.left

    held = (n * n for n in range(3))
    same(echo([held, map(str, [1]), reversed([1, 2]), Countdown()]), [[0, 1, 4], ["1"], [2, 1], [1, 0]])
    same(list(held), [])


def test_nested_iterators_are_drained():
    same(echo({"rows": (iter([n, iter("a")]) for n in range(2))}), {"rows": [[0, ["a"]], [1, ["a"]]]})
    same(echo([[0] * 100 + [iter([1])]].__iter__()), [[0] * 100 + [[1]]])
    same(keywords(rows=iter([1])), {"rows": [1]})


def test_groups_are_drained_before_the_next_one_ends_them():
    same([list(group) for group in echo(itertools.groupby("aab"))], [["a", ["a", "a"]], ["b", ["b"]]])


def test_an_iterator_that_occurs_twice_gives_its_items_twice():
    once = iter([1])
    same(echo([once, once]), [[1], [1]])


def test_an_iterator_may_call_the_host():
    same(echo(echo(n) for n in range(3)), [0, 1, 2])


async def test_an_async_function_gets_the_items_too():
    call = later(iter([1]))
    same([await call, await later(iter([2]))], [[1], [2]])


def test_the_error_of_an_iterator_is_raised_before_the_call():
    with raises(ZeroDivisionError):
        account.deposit(1 // n for n in [1, 0])
    same(account.balance, 10)


def test_what_has_no_data_is_refused():
    class Own:
        pass

    for value in (lambda: 1, Own, re, re.compile("a"), re.match("a", "a"), slice(1), object(), [].append, list[int]):
        with raises(TypeError, "cannot pass a '", "' object to the host: pass plain data"):
            echo({"nested": [value]})
    closed = io.BytesIO()
    closed.close()
    for stream in (closed, sys.stdout):
        with raises(TypeError, "cannot pass a '", "read it while it is open"):
            echo(stream)


async def test_an_awaitable_is_refused_with_advice():
    async def work():
        pass

    call, coroutine = later(1), work()
    with raises(TypeError, "cannot pass a call of later() to the host: write `await later(...)` to pass its result"):
        echo(call)
    with raises(TypeError, "cannot pass a 'coroutine' object to the host: await it, and pass its result"):
        echo(coroutine)
    await call, await coroutine


def test_an_instance_comes_back_as_itself():
    namespace = types.SimpleNamespace(n=1)
    same(echo(namespace).n, 1)
    namespace.n = print.__call__
    with raises(TypeError, "cannot pass a '", "to the host"):
        echo(namespace)

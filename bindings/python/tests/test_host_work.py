"""No value makes the host work, or take memory, out of proportion to its size."""

import decimal
import fractions

import montane
import pytest
from fixtures import pool, session

# The sandbox hashes and compares these by identity. On the host they are plain values.
PRELUDE = """
def anonymous(base):
    return type('Anonymous', (base,), {'__hash__': object.__hash__, '__eq__': object.__eq__})
I, T, F = anonymous(int), anonymous(tuple), anonymous(frozenset)
def doubled(times):
    tree = ()
    for _ in range(times): tree = (tree, tree)
    return tree
"""

COSTLY = {
    "hash of shared tuples": "{T([doubled(60)])}",
    "comparison of shared sets": """
x, y = F(), F()
for _ in range(40):
    x, y = F([F([x, 1]), F([x, 2])]), F([F([y, 1]), F([y, 2])])
{x, y}""",
    "hash of a shared int": "big = I(1 << 8_000_000)\n[{big} for _ in range(5000)]",
    "ints of one hash": "{I(n * (2**61 - 1)) for n in range(40_000)}",
    "tuples of one hash": "import itertools\ndict.fromkeys(map(T, itertools.product([-1, -2], repeat=15)))",
    "deep key": "chain = [()]\nfor _ in range(1000): chain.append((chain[-1],))\nchain, {T([chain[-1]])}",
    "fields of a dataclass": """
import dataclasses
@dataclasses.dataclass(eq=False)
class Node: below: object
{Node(doubled(60))}""",
    "int against a decimal": """
import decimal
big = 1 << 4_000_000
{I(big), decimal.Decimal(hash(big))}""",
    "shared members of groups": """
members = [ValueError()] * 20_000
groups = [ExceptionGroup('', [ValueError()]) for _ in range(2000)]
for group in groups: group.args = '', members
groups""",
}


@pytest.mark.parametrize("code", COSTLY.values(), ids=COSTLY)
def test_costly_value_is_refused(session, code):
    with pytest.raises(montane.MontyConversionError, match="too long to build"):
        session.feed_run(PRELUDE + code)
    assert session.feed_run("1") == 1


def test_costly_argument_fails_the_call(session):
    code = PRELUDE + "try: send({T([doubled(60)])})\nexcept ValueError as error: reason = str(error)\nreason"
    assert "too long to build" in session.feed_run(code, external_lookup={"send": pytest.fail})


def test_value_that_outgrows_the_memory_limit_on_the_host_is_refused():
    from montane import _core, _values

    sets = _core.encode(_values.Values(), [set() for _ in range(1000)], "sets")
    many = b"\x0b\xe8\x07" + sets * 1000
    with pytest.raises(montane.MontyConversionError, match="max_memory"):
        _core.decode(_values.Values(max_memory=1 << 20), many)


def test_huge_fraction_crosses_without_being_reduced_again(session, monkeypatch):
    expected = fractions.Fraction(7, 3) ** 1000
    monkeypatch.setattr(fractions.math, "gcd", pytest.fail)
    assert session.feed_run("import fractions\nfractions.Fraction(7, 3) ** 1000") == expected


@pytest.mark.parametrize("last", ["error", "raise error"])
def test_exception_does_not_iterate_its_arguments(session, last):
    try:
        found = session.feed_run(f"error = SyntaxError('m')\nerror.args = 'm', range(10**12)\n{last}")
    except montane.MontyRuntimeError as error:
        found = error.exception()
    assert found.args[0] == "m"


def test_names_of_a_tuple_are_not_printed(session):
    assert session.feed_run(PRELUDE + "class Row(tuple): _fields = (doubled(60),)\nRow([1])") == (1,)


@pytest.mark.parametrize(
    "code",
    [
        "{(x, y): x for x in range(-50, 50) for y in range(-50, 50)}",
        "{2**n for n in range(3000)}",
        "{n << 32: n for n in range(20_000)}",
        "(lambda shared: {(n, shared) for n in range(5000)})(frozenset(range(5000)))",
        "{decimal.Decimal(n): 10**30 for n in range(1000)}",
        "{'a': 1, 2: 2, 'b': 3, (): 4}",
    ],
)
def test_ordinary_keys_cross(session, code):
    found, expected = session.feed_run("import decimal\n" + code), eval(code)
    if isinstance(expected, dict):
        assert list(found.items()) == list(expected.items())
    assert len(found) == len(expected)


def test_dataclasses_with_lists_make_a_large_set(session):
    code = "import dataclasses\n@dataclasses.dataclass(eq=False)\nclass Node:\n    n: int\n    near: list\n"
    assert len(session.feed_run(code + "{Node(n, []) for n in range(3000)}")) == 3000

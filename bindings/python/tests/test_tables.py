"""numpy's and pandas's values cross both ways, and the host checks what it gets."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import montane
import numpy as np
import pandas as pd
import pytest
from fixtures import pool, session, standard_binary, standard_pool
from montane import _core
from montane._values import Values

GRID = np.arange(6).reshape(2, 3)
ARRAYS = {
    **{
        code: GRID.astype(code)
        for code in [
            "?",
            "i1",
            "i2",
            "i4",
            "i8",
            "u1",
            "u8",
            "f2",
            "f4",
            "f8",
            "c8",
            "c16",
            "U3",
            "S2",
            "m8[s]",
            "M8[ns]",
            "M8[D]",
            "O",
        ]
    },
    "strided": GRID.T[::-1],
    "empty": np.zeros((0, 3)),
    "no dimensions": np.array(2.5),
    "objects": np.array([[1, 2], None, {"a": Decimal(1)}], object),
    "structured": np.array([(1, "ab", [1, 2])], [("n", "u1"), ("s", "U2"), ("v", "f8", 2)]),
    "masked": np.ma.array([1, 2, 3], mask=[0, 1, 0]),
}
SCALARS = [np.True_, np.int8(-3), np.uint64(2**64 - 1), np.float32(0.1), np.float64(0.1), np.complex128(1j)]
SCALARS += [np.datetime64("2024-02-29T01", "h"), np.timedelta64(5, "ns")]
DAYS = pd.date_range("2024-03-30", periods=3)
FRAME = pd.DataFrame(
    {
        "int": [1, 2, 3],
        "float": [0.5, np.nan, 2],
        "text": ["a", None, "é"],
        "string": pd.array(["a", None, "c"], "string"),
        "objects": pd.Series(["a", "b", "c"], dtype=object),
        "mixed": [dt.date(2024, 1, 1), pd.NA, Decimal(1)],
        "nullable": pd.array([1, None, 3], "Int16"),
        "flags": pd.array([True, None, False], "boolean"),
        "ratio": pd.array([0.5, None, 1], "Float32"),
        "naive": DAYS.insert(1, pd.NaT)[:3],
        "zoned": DAYS.tz_localize("Europe/Paris"),
        "offset": DAYS.tz_localize(dt.timezone(dt.timedelta(hours=5))),
        "span": DAYS - DAYS[0],
        "grade": pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True),
        "month": pd.period_range("2024-01", periods=3, freq="M"),
        "bin": pd.cut([1, 5, 9], 2),
    }
)
TABLES = {
    "every dtype": FRAME,
    "no rows": FRAME[:0],
    "no columns": FRAME[[]],
    "repeated names": pd.DataFrame(GRID, columns=["a", "a", 0], index=pd.RangeIndex(10, 0, -5, name="n")),
    "wide": pd.DataFrame(np.eye(60)),
    "levels": FRAME.set_index(["text", "zoned", "grade"])[["int"]],
    "levels of columns": FRAME.set_index(["int", "objects"])[["float"]].T,
    "frequency": pd.Series([1, 2, 3], DAYS, name=("a", 1)),
    "periods": FRAME.set_index("month")["objects"],
}


def through_the_encoding(value):
    return _core.decode(Values(), _core.encode(Values(), value, "it"))


@pytest.fixture(scope="module", params=["encoding", "sandbox"])
def echo(request):
    if request.param == "encoding":
        yield through_the_encoding
    else:
        with request.getfixturevalue("standard_pool").checkout() as opened:
            yield lambda value: opened.feed_run("value", inputs={"value": value})


@pytest.mark.parametrize("array", ARRAYS.values(), ids=ARRAYS)
def test_array_comes_back_as_it_went(echo, array):
    back = echo(array)
    assert (type(back), back.dtype, back.shape, repr(back)) == (type(array), array.dtype, array.shape, repr(array))
    assert back.flags.writeable


def test_numpy_scalar_keeps_its_type(echo):
    assert [(type(it), repr(it)) for it in echo(SCALARS)] == [(type(it), repr(it)) for it in SCALARS]
    assert echo(GRID.astype(">i4")).tolist() == GRID.tolist()


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_table_comes_back_as_it_went(echo, table):
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    # pandas 2 names its zones with pytz, and gets them back from zoneinfo.
    if pd.__version__ < "3":
        assert echo(table).to_string() == table.to_string()
    else:
        same(echo(table), table, check_index_type=True, check_exact=True)


def test_parts_of_tables_cross_too(echo):
    precise = pd.Timestamp("2024-01-01 00:00:00.000000001", tz="UTC")
    parts = [pd.NA, pd.NaT, precise, pd.Timedelta(1), pd.Period("2024Q1"), pd.Interval(0, 1), DAYS, DAYS.array]
    parts += [FRAME["grade"].unique(), FRAME["int"].array]
    assert repr(echo(parts)) == repr(parts)
    assert echo(DAYS[0]) == dt.datetime(2024, 3, 30)


def test_what_cannot_cross_says_what_to_do():
    for value in pd.Series(pd.arrays.SparseArray([1])), np.zeros(1, [("a", object)]):
        with pytest.raises(montane.MontyConversionError, match="astype"):
            through_the_encoding(value)


def test_sandbox_without_the_package_says_how_to_get_it(session):
    with pytest.raises(montane.MontyError, match="montane bundle --standard"):
        session.feed_run("1", inputs={"grid": GRID})


def test_program_computes_with_what_it_is_given(standard_pool):
    code = "report(sales.groupby('shop')['sum'].sum(), (prices() * 2).max())"
    sales, got = pd.DataFrame({"shop": ["a", "b", "a"], "sum": [1, 2, 3]}), []
    with standard_pool.checkout() as opened:
        lookup = {"prices": lambda: GRID, "report": lambda *values: got.extend(values)}
        opened.feed_run(code, inputs={"sales": sales}, external_lookup=lookup)
    assert (got[0].to_dict(), got[1]) == ({"a": 4, "b": 2}, 10)


def test_tools_take_and_give_tables(standard_pool):
    def load(rows: int) -> pd.DataFrame:
        return FRAME[:rows]

    def total(values: pd.Series, weights: np.ndarray, extra: list[float]) -> float:
        return float(values @ weights) + sum(extra)

    with montane.Sandbox(tools=[load, total], pool=standard_pool) as sandbox:
        assert "def load(rows: int) -> DataFrame" in sandbox.instructions()
        outcome = sandbox.run("import numpy as np\ntotal(load(np.int64(2))['int'], np.ones(2), np.arange(3))")
        assert outcome.value == 6, outcome.text
        assert "instance of Series" in sandbox.run("total([1], np.ones(1), [])").text
        assert sandbox.run("load(2)").value.shape == (2, FRAME.shape[1])


def test_host_without_the_packages_gets_plain_values():
    program = f"""
import sys
sys.modules.update(numpy=None, pandas=None)
import montane
with montane.Monty(binary_path={str(standard_binary())!r}) as pool, pool.checkout() as session:
    print(session.feed_run("import numpy as np; np.arange(3).reshape(3, 1), np.ones(0), np.float32(2), np.True_"))
    session.feed_run("np.array(['a'])")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.stdout == "([[0], [1], [2]], [], 2.0, True)\n"
    assert "numpy, which the host lacks" in done.stderr


class Forged:
    def __init__(self, kind, *fields):
        self.record = kind, fields


class Forger(Values):
    def export(self, value):
        return value.record if isinstance(value, Forged) else super().export(value)


def doubled(times):
    tree = ()
    for _ in range(times):
        tree = tree, tree
    return tree


def chain(length):
    links = [()]
    for _ in range(length):
        links.append((links[-1],))
    return links


ENDLESS, ONE = pd.RangeIndex(10**15), np.zeros(1, int)
FORGERIES = {
    "pointers": Forged("Array", "|O", (1,), b"AAAAAAAA", None),
    "pointers in a field": Forged("Array", (("a",), (("|O", ()),), (0,), 8), (1,), b"AAAAAAAA", None),
    "too few bytes": Forged("Array", "<f8", (2,), bytes(8), None),
    "items of no size": Forged("Array", "|V0", (10**15,), b"", None),
    "unit of no length": Forged("Array", "<M8[0s]", (1,), bytes(8), None),
    "negative length": Forged("Array", "<f8", (-1,), bytes(8), None),
    "scalar that allocates": Forged("NumpyScalar", "|V8", 10**12),
    "code past the categories": Forged("Column", "category", ONE + 1, (pd.Index(["a"]), False)),
    "endless categories": Forged("Column", "category", ONE, (ENDLESS, False)),
    "endless bounds": Forged("Column", "interval", (ENDLESS, ENDLESS), "left"),
    "short mask": Forged("Column", "masked", np.zeros(2, int), np.zeros(1, bool)),
    "code past the level": Forged("Index", [None], [ONE], [ONE + 1], None),
    "endless level": Forged("Index", [None], [range(10**15)], [ONE], None),
    "endless rows": Forged("DataFrame", pd.Index(["a"]), ENDLESS, [ONE]),
    "endless series": Forged("Series", None, ENDLESS, ONE),
    "name that takes long to hash": Forged("Series", doubled(60), pd.Index([0]), ONE),
    "name too deep to hash": [links := chain(2000), Forged("Index", [links[-1]], [ONE], None, None)],
    "one column many times": Forged("DataFrame", pd.RangeIndex(10**4), pd.RangeIndex(10**6), [np.zeros(10**6)] * 10**4),
}


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_forged_record_is_refused(forgery):
    encoded = _core.encode(Forger(), forgery, "it")
    with pytest.raises(montane.MontyConversionError):
        _core.decode(Values(), encoded)

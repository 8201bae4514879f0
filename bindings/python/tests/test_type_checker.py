"""The type checker agrees with the interpreter, and obeys its limits."""

import asyncio
import datetime
import json
import keyword
import subprocess
import sys
import threading
from typing import Literal

import montane
import pytest
from fixtures import pool
from servers import BINARY

WRONG = "count: int = 'three'"


@pytest.fixture
def checked(pool):
    with pool.checkout(type_check=True, type_check_format="concise") as session:
        yield session


def report(session, code, **options):
    with pytest.raises(montane.MontyTypingError) as caught:
        session.feed_run(code, **options)
    return caught.value.display()


def fails(session, code, **options):
    with pytest.raises(montane.MontyRuntimeError) as caught:
        session.feed_run(code, **options)
    return caught.value.display("type-msg")


def finish(step):
    while not isinstance(step, montane.MontyComplete):
        step = step.resume_auto()
    return step.output


def mounted(folder, files, mode="read-only"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return montane.MountDir(host_path=folder, virtual_path="/work", mode=mode)


# The library


def test_it_accepts_the_modules_that_are_shipped_and_rejects_the_others(checked):
    shipped = montane.stdlib_modules()
    checked.feed_run("\n".join(f"import {name}" for name in shipped), print_callback=montane.CollectString())
    others = {name for name in sys.stdlib_module_names if not name.startswith("_")} - set(shipped)
    assert {"socket", "subprocess", "tkinter"} <= others
    for name in others | {"numpy", "typing_extensions", "_typeshed", "ty_extensions"}:
        assert f"Cannot resolve imported module `{name}`" in report(checked, f"import {name}")


SUBMODULES = """
    asyncio.locks asyncio.streams asyncio.subprocess collections.abc concurrent.futures concurrent.futures.thread
    email.mime.text html.parser http.client http.cookies importlib.metadata importlib.util json.decoder json.tool
    logging.handlers math.nothing os.path pyexpat.errors string.templatelib unittest.mock urllib.parse urllib.request
    xml.etree.ElementTree xml.parsers.expat.errors
"""


@pytest.mark.parametrize("name", SUBMODULES.split())
def test_it_knows_which_submodules_there_are(checked, name):
    for code in f"import {name}", "from {} import {} as it".format(*name.rsplit(".", 1)):
        try:
            checked.feed_run(code)
        except montane.MontyTypingError:
            assert "Error: " in fails(checked, code, skip_type_check=True)


def test_it_knows_every_public_name_of_the_library(pool):
    listing = """
import sys, types
def public(module):
    names = getattr(module, '__all__', None) or [n for n in dir(module) if not n.startswith('_')]
    return [n for n in names if not isinstance(getattr(module, n, sys), types.ModuleType)]
{name: public(__import__(name)) for name in names}
"""
    names = [name for name in montane.stdlib_modules() if name != "this"]
    with pool.checkout() as session:
        public = session.feed_run(listing, inputs={"names": names})
    # Modules without `__all__` show what they use themselves.
    incidental = {"TYPE_CHECKING", "Enum", "Events", "bytes_", "int_", "xmlparser", *keyword.kwlist}
    # CPython has these too, and typeshed leaves them out.
    unlisted = {"functools": {"RLock"}, "sqlite3": {"Timestamp"}, "stringprep": {"unicodedata"}}
    unlisted |= dict.fromkeys(["sre_constants", "sre_parse"], frozenset({"PatternError"}))
    public = {
        module: sorted(set(members) - incidental - unlisted.get(module, set())) for module, members in public.items()
    }
    lines = [f"from {module} import {', '.join(members)}" for module, members in public.items() if members]
    with pool.checkout(type_check=True, type_check_format="concise") as session:
        for line in lines:
            session.feed_run(f"def uses():\n    {line}")


# Programs that run


@pytest.mark.parametrize(
    "code",
    [
        "import asyncio\nawait asyncio.sleep(0)\nreturn 1",
        "if len('a'):\n    return 1\n2",
        "try:\n    import numpy\nexcept ImportError:\n    numpy = None\n1",
        "from contextlib import suppress\nwith suppress(ModuleNotFoundError):\n    import yaml\n1",
        "import sys\nif sys.platform == 'win32':\n    import winreg\n1",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from pandas import DataFrame\n1",
        "def first(rows: List[Row] = None) -> Any: return 1\nfirst()",
        "try:\n    1 + 'a'\nexcept TypeError:\n    pass\n1",
        "try:\n    unicode\nexcept NameError:\n    pass\n1",
        "class A:\n    def f(self): ...\nclass B(A):\n    def f(self, n): ...\n1",
        "def later() -> int: ...\n1",
        "def start():\n    global ready\n    ready = 1\nstart()\nready",
        "from __future__ import annotations\n1",
        "\ufeff1",
        f"{WRONG}  # type: ignore\n1",
        "import sys, types\nsys.modules['made'] = types.ModuleType('made')\nimport made\n1",
    ],
)
def test_what_runs_is_accepted(checked, code):
    assert checked.feed_run(code) == 1


@pytest.mark.parametrize(
    "code",
    [
        "import re\nint(re.match('1', '1').group())",
        "row = {'name': 'a', 'age': 0}\nrow['age'] += 1\nrow['age'] * len(row['name'])",
        "counts = {1: 2}\nmax(counts, key=counts.get)",
        "items = [1]\nitems.append('a')\nitems[1] = None\n1",
        "seen = {'a': 1}\nseen[2] = 'b'\nseen['a']",
        "def f(): ...\nf.calls = 1\nf.calls",
        "from typing import TypedDict\nclass P(TypedDict):\n    n: int\ndef f(p: P): return 1\np = {'n': 1}\nf(p)",
        "from typing import Literal\ndef f(s: Literal['a']): return 1\nf('A'.lower())",
        "def f(values: list[float]): return 1\nwhole = [len('')]\nf(whole)",
        "import os\nint(os.path.basename('1' if len('a') else None))",
        "import time\ntime.CLOCK_BOOTTIME\n1",
    ],
)
def test_what_is_wrong_for_only_some_values_is_accepted(checked, code):
    assert checked.feed_run(code) == 1


@pytest.mark.parametrize(
    "code",
    [
        "import re\nre.match('1', '1').grup()",
        "def price() -> float: ...\nlen(price())",
        "items: list[int] = []\nitems.append('a')",
        "items = [1]\nitems['a']",
        "row = {'name': 'a', 'age': 0}\nrow.sort()",
        "from typing import TypedDict\nclass P(TypedDict):\n    n: int\ndef f(p: P): ...\nf({'m': 1})",
        "from typing import Literal\ndef f(s: Literal['a']): ...\nf(s='b')",
        "async def f() -> list[int]: ...\nf()[0]",
        "def f(n: int): ...\nf(n={'a': 1})",
    ],
)
def test_what_is_wrong_for_every_value_is_rejected(checked, code):
    assert report(checked, code)


ROWS = """
from typing import Protocol, TypedDict
class Row(TypedDict):
    name: str
    qty: int
class Priced(Row):
    price: float
class Named(Protocol):
    name: str
class Point:
    x: int
def row() -> Row: ...
def rows() -> list[Priced]: ...
"""
ROW_TOOLS = {"row": lambda: {"name": "7", "qty": 2}, "rows": lambda: [{"name": "7", "qty": 2, "price": 0.5}]}


@pytest.fixture
def with_rows(pool):
    with pool.checkout(type_check=True, type_check_stubs=ROWS, type_check_format="concise") as session:
        session.feed_run("r = row()", external_lookup=ROW_TOOLS)
        yield session


@pytest.mark.parametrize(
    "code",
    [
        "[r[key] for key in r]",
        "[it[column] for it in rows() for column in ['name', 'qty']]",
        "def pick(it: Row, key: str): return it[key], it.get(key), it.pop(key)\npick(r, 'qty')",
        "r['double'] = r['qty'] * 2\nr['double'] + 1",
        "for it in rows():\n    it['total'] = it['qty'] * it['price']\n    print(f\"{it['total']:.2f}\")",
        "for key in r.copy():\n    r[key + '_text'] = str(r[key])\nr['qty_text'].upper()",
        "r['name'] = int(r['name'])\nnumber = r['name']\nnumber + 1",
        "r['qty'] /= 4",
        "r.update(note='x')\nr['note']",
        "r.update({'note': len('x')})\nr['note']",
        "r.update(rows()[0])\nr['price']",
        "r.update(dict(a=1), qty=str(1))",
        "it = row()\nit |= {'note': 'x'}\nit['note']",
        "(r | {'note': 'x'})['note'], {**r, 'note': 'x'}['note']",
        "r.setdefault('tags', []).append(1)\nr['tags']",
        "r.pop('qty') + 1, r.pop('absent', None)",
        "del r['qty']",
        "for key in list(r):\n    del r[key]",
        "r.popitem(), r.clear()",
        "if r and 'note' in r:\n    r['note']\nif r:\n    r.pop('qty')",
        "def show(it: dict): return len(it)\nshow(r), show(it=r)",
        "def load() -> list[dict[str, int]]: return rows()\nfound: list[dict] = rows()",
        "import csv, io\ncsv.DictWriter(io.StringIO(), fieldnames=list(r)).writerows([r])",
        "type Table = list[Row]\ndef first(table: Table) -> Row: return table[0]\nfirst([r])",
        "def f(Row): return Row\nf(1)",
    ],
)
def test_a_typed_dict_can_be_used_as_a_dict(with_rows, code):
    with_rows.feed_run(code, external_lookup=ROW_TOOLS, print_callback=montane.CollectString())


def test_a_key_that_an_earlier_feed_stored_is_known(with_rows):
    assert "invalid-key" in report(with_rows, "r['note']")
    with_rows.feed_run("r['note'] = 'x'")
    assert with_rows.feed_run("r['note']") == "x"
    assert "main.py:1:16: error[invalid-key]" in report(with_rows, "r['note'] + (r['nmae'])")


@pytest.mark.parametrize(
    "code",
    [
        "r['qtty']",
        "r['qtty'] += 1",
        "r[0]",
        "del r['qtty']",
        "r.pop('qtty')",
        "r.qty",
        "r['name'] + 1",
        "r.update(n=len(1))",
        "totals = {}\ntotals[r['name']] = r['qtty']",
    ],
)
def test_a_mistake_with_a_typed_dict_is_rejected(with_rows, code):
    assert report(with_rows, code)


@pytest.mark.parametrize("code", ["Row(name='a', qty=1)", "isinstance(r, Point)", "class Mine(Named): ...", "Point()"])
def test_a_class_that_only_the_stubs_have_is_rejected_outside_annotations(with_rows, code):
    assert "exists only in the stubs" in report(with_rows, code)
    assert fails(with_rows, code, skip_type_check=True).startswith("NameError")


def test_a_class_of_the_stubs_that_the_host_supplies_is_accepted(with_rows):
    assert with_rows.feed_run("Row(name='a', qty=1)", external_lookup={"Row": dict}) == {"name": "a", "qty": 1}
    asked = with_rows.feed_start("Point()")
    assert asked.variable_name == "Point" and asked.resume(value=int).function_name == "Point"


def test_a_class_that_only_the_stubs_of_a_module_have_is_rejected(pool):
    with pool.checkout(type_check=True, external_modules={"kit": montane.ExternalModule(ROW_TOOLS, stubs=ROWS)}) as it:
        for code in "from kit import Row", "import kit\nkit.Point()", "import kit as k\nk.Point()":
            assert "exists only in the stubs" in report(it, code)
        assert it.feed_run("import kit\nfirst: kit.Row = kit.row()\nfirst['qty']") == 2


@pytest.mark.parametrize(
    "clause",
    ["elif x == 'a{0}': return {0}", "elif (x in ('a{0}', 'b{0}')):\n        return {0}", "if x == 'a{0}': return {0}"],
)
def test_a_long_chain_of_clauses_is_checked_within_the_time_limit(checked, clause):
    clauses = "".join(f"    {clause.format(n)}\n" for n in range(1500))
    code = f"def f(x: str) -> int:\n    if not x == x: return -1\n{clauses}"
    assert checked.feed_run(code + "    else: return -2\nf('a1499')") == 1499
    lines = code.count("\n")
    found = report(checked, code + "    elif x.uper() == 'b': return x.lowr()")
    assert f"main.py:{lines + 1}:10:" in found and f"main.py:{lines + 1}:34:" in found


def test_a_long_match_is_checked_within_the_time_limit(checked):
    cases = "".join(f"        case 'a{n}' | 'b{n}': return {n}\n" for n in range(1500))
    code = f"def f(x: str) -> int:\n    match x:\n{cases}"
    assert checked.feed_run(code + "        case other: return len(other)\nf('b1499'), f('')") == (1499, 0)
    assert "main.py:1503:24:" in report(checked, code + "        case _: return x.lowr()")


def test_what_the_tests_of_a_long_chain_establish_is_accepted(checked):
    classes = "class A: ...\n" + "".join(f"class A{n}(A):\n    n{n} = {n}\n" for n in range(40))
    clauses = "".join(f"    elif isinstance(x, A{n}): return x.n{n} + y\n" for n in range(40))
    assert checked.feed_run(f"{classes}def f(x: A):\n    if not (y := 1): pass\n{clauses}f(A39())") == 40


def test_catching_everything_excuses_only_imports(checked):
    found = report(checked, "try:\n    import numpy\n    len(1, 2)\nexcept Exception:\n    pass")
    assert "main.py:3" in found and "numpy" not in found


def test_a_syntax_error_is_the_compilers(checked):
    with pytest.raises(montane.MontySyntaxError, match="was never closed"):
        checked.feed_run("f(")


# Inputs and the host's names


def test_inputs_have_the_types_of_their_values(checked):
    rows = [{"n": "n"}]
    inputs = {"rows": rows, "n": 2, "again": rows, "nothing": None, "day": datetime.date(2030, 1, 2), "not a name": 0}
    assert checked.feed_run("len(rows + again) + n + day.day, nothing", inputs=inputs) == (6, None)
    assert "no attribute `upper`" in report(checked, "n.upper()")
    assert checked.feed_run("n.upper()", inputs={"n": "a"}) == "A"
    assert "no attribute `keys`" in report(checked, "rows.keys()", inputs=inputs)


def test_the_hosts_names_need_no_stubs(checked):
    lookup = {"double": lambda n: 2 * n, "size": 4}
    assert checked.feed_run("double(size)", external_lookup=lookup) == 8
    assert checked.feed_run("size") == 4
    assert "`triple`" in report(checked, "triple(size)", external_lookup=lookup)


def test_what_stubs_import_is_not_defined(pool):
    with pool.checkout(type_check=True, type_check_stubs="import json\ndef load() -> str: ...") as session:
        assert "`json` used when not defined" in report(session, "json.loads(load())")


def test_a_name_that_a_feed_rebinds_is_free_of_its_stub(pool):
    with pool.checkout(type_check=True, type_check_stubs="def orders() -> list[int]: ...") as session:
        session.feed_run("orders = orders()", external_lookup={"orders": lambda: [3]})
        assert session.feed_run("orders[0]") == 3


def test_stubs_that_do_not_compile_reject_nothing(pool):
    with pool.checkout(type_check=True, type_check_stubs="def send(from: str) -> int: ...") as session:
        assert session.feed_start("send()").function_name == "send"


# Earlier feeds


def test_names_outlive_a_feed_that_raised(checked):
    fails(checked, "def half(n: int): return n / 2\nkind = 1\nint('x')\nkind = 'text'\nunreached = 1\nraise KeyError")
    assert checked.feed_run("half(kind + 1)") == 1
    assert "invalid-argument-type" in report(checked, "half('8')")
    assert "`unreached`" in report(checked, "unreached")


def test_a_feed_can_redefine_anything(checked):
    checked.feed_run("data: list[int] = [1]\ndef f(a): ...\nclass Box:\n    old = 1\nreturn data")
    assert "no attribute `keys`" in report(checked, "data.keys()")
    code = "data = {'a': 1}\ndef f(): return data['a']\nclass Box:\n    new = 1\ndef g(b: Box): return f() + b.new"
    checked.feed_run(code)
    assert checked.feed_run("g(Box())") == 2
    assert "no attribute `old`" in report(checked, "Box.old")
    checked.feed_run("del data")
    assert "`data`" in report(checked, "data")


def test_names_that_no_statement_binds_are_known(checked):
    checked.feed_run(
        "exec('made = 1')\nfrom math import *\nstate = None\ndef start():\n    global state\n    state = 'on'"
    )
    assert checked.feed_run("start()\nstate.upper(), floor(made + 0.5)") == ("ON", 1)


def test_an_unchecked_feed_is_context_but_its_annotations_are_not_believed(checked):
    checked.feed_run(f"{WRONG}\ndef half(n: int): ...", skip_type_check=True)
    assert checked.feed_run("count.upper()") == "THREE"
    assert "invalid-argument-type" in report(checked, "half('8')")


def test_a_long_session_keeps_a_bounded_context(checked):
    checked.feed_run("n0 = 0")
    for n in range(1, 700):
        checked.feed_run(f"n{n} = n{n - 1} + 1" + "  # padding" * 100)
    assert checked.feed_run("n0 + n699") == 699
    assert len(checked.dump()) < 400_000


def test_a_report_points_into_earlier_feeds_and_stubs(pool):
    with pool.checkout(type_check=True, type_check_stubs="\ndef send(text: str): ...") as session:
        session.feed_run("import math")
        session.feed_run("math\n\ndef half(n: int): ...")
        found = report(session, "half('8'), send(8)")
    assert "<python-input-1>:3:5" in found and "type_check_stubs.pyi:2:5" in found and "__" not in found


def test_no_session_sees_the_code_of_another():
    kit = montane.ExternalModule({"n": 1})
    with montane.Monty(max_processes=1) as pool:
        with pool.checkout(type_check=True, type_check_stubs="code: int", external_modules={"kit": kit}) as session:
            session.feed_run("import kit\nsecret = 'hidden'")
            pid = session.worker_pid
        with pool.checkout(type_check=True) as session:
            assert session.worker_pid == pid
            for code in "secret", "code", "import kit", "from __feed_0__ import secret\nsecret.x":
                assert "hidden" not in report(session, code)
        with pool.checkout() as session:
            session.feed_run(WRONG)


# Modules of the host and of mounts


def test_host_modules_are_known_with_or_without_stubs(pool):
    text = montane.ExternalModule({"shout": str.upper}, stubs="def shout(text: str) -> str: ...")
    kit = montane.ExternalModule(
        {"size": len, "extra": 1, "text": text, "class": 0}, stubs="def size(s: str) -> int: ..."
    )
    made = []
    modules = {"kit": lambda: made.append(1) or kit, "socket": montane.ExternalModule({"fetch": abs})}
    with pool.checkout(type_check=True, external_modules=modules) as session:
        assert "invalid-argument-type" in report(session, "import kit\nkit.text.shout(1)")
        assert "no member `sise`" in report(session, "from kit import sise")
        assert "`kit.other`" in report(session, "import kit.other")
        code = "import kit, socket\nfrom kit.text import shout\nkit.size(shout('ab')) + kit.extra + socket.fetch(-1)"
        assert session.feed_run(code) == 4
        assert "invalid-argument-type" in report(session, "kit.size(1)")
    assert made == [1]


def test_a_factory_may_be_async_or_fail():
    async def kit():
        return montane.ExternalModule({"size": len}, stubs="def size(s: str) -> int: ...")

    async def main():
        modules = {"kit": kit, "other": kit, "broken": lambda: 1 / 0}
        async with montane.AsyncMonty() as pool, pool.checkout(type_check=True, external_modules=modules) as session:
            with pytest.raises(montane.MontyTypingError, match="invalid-argument-type"):
                await session.feed_run("import kit, other\nother.size(1)")
            with pytest.raises(montane.MontyRuntimeError, match="ZeroDivisionError"):
                await session.feed_run("import broken")

    asyncio.run(main())


def test_mounted_modules_are_read(checked, tmp_path):
    files = {
        "shop/__init__.py": "from .prices import *\nfrom . import stock",
        "shop/prices.py": "def price(n: int) -> int: return 2 * n\n" + WRONG,
        "shop/stock.py": "from shop.prices import price\ndef worth(n: int): return price(n)",
        "shop/late.py": "def name() -> str: return 'late'",
        "select.py": "def best() -> int: return 1",
    }
    mount = mounted(tmp_path, files)
    assert "invalid-argument-type" in report(checked, "import shop\nshop.price('1')", mount=mount)
    assert "invalid-argument-type" in report(checked, "import shop\nshop.stock.worth('1')", mount=mount)
    assert "unsupported-operator" in report(checked, "from shop import late\nlate.name() + 1", mount=mount)
    assert "`shop.absent`" in report(checked, "import shop.absent", mount=mount)
    assert checked.feed_run("import shop, select\nshop.price(select.best())", mount=mount) == 2
    assert "invalid-argument-type" in report(checked, "from shop import price\nprice('1')")


def test_a_module_is_read_again_until_it_is_imported(checked, tmp_path):
    mount = mounted(tmp_path, {"tool.py": "old = 1"})
    checked.feed_run("def later():\n    from tool import old", mount=mount)
    (tmp_path / "tool.py").write_text("new = 2")
    assert checked.feed_run("from tool import new\nnew", mount=mount) == 2


def test_modules_that_a_program_writes_or_puts_on_the_path(checked, tmp_path):
    mount = mounted(tmp_path, {"lib/a.py": "n = 1", "lib/b.py": "n = 2", "bad.py": "def ("}, "read-write")
    assert checked.feed_run("open('new.py', 'w').write('n = 3')\nimport new\nnew.n", mount=mount) == 3
    assert checked.feed_run("import sys\nsys.path.append('lib')\nimport a\na.n", mount=mount) == 1
    assert "no member `m`" in report(checked, "from b import m", mount=mount)
    assert fails(checked, "import bad", mount=mount).startswith("SyntaxError")


# Dumps


def test_a_check_can_be_dumped_while_it_waits_for_the_host(pool):
    modules = {"kit": montane.ExternalModule({"size": len}, stubs="def size(s: str) -> int: ...")}
    dumps = []
    for code in "import kit\nkit.size(word)", "import kit\nkit.size(len(word))":
        with pool.checkout(type_check=True, external_modules=modules) as session:
            step = session.feed_start(code, inputs={"word": "abc"})
            assert (step.function_name, step.args) == ("import_stubs", (["kit"],))
            dumps.append(step.dump())
    with pool.checkout(external_modules=modules) as session:
        assert finish(session.load_snapshot(dumps[0])) == 3
    with pool.checkout(external_modules=modules) as session, pytest.raises(montane.MontyTypingError):
        finish(session.load_snapshot(dumps[1]))


def test_the_context_of_a_paused_feed_survives(pool, checked):
    checked.feed_run("n = 0")
    dump = checked.feed_start("n = 'text'\nwait()", external_lookup={"wait": int}).dump()
    with pool.checkout() as session:
        finish(session.load_snapshot(dump, external_lookup={"wait": int}))
        assert "unsupported-operator" in report(session, "n + 1")
        assert session.feed_run("double(n)", external_lookup={"double": lambda it: 2 * it}) == "texttext"


def test_the_loaders_options_come_first(pool, checked):
    checked.feed_run("n = 1")
    with pool.checkout(type_check=True, type_check_format="json") as session:
        session.load_session(checked.dump())
        assert json.loads(report(session, "n.upper()"))


def test_a_dump_of_an_unchecked_session_can_be_checked(pool, checked):
    with pool.checkout() as session:
        session.feed_run("n = 1")
        checked.load_session(session.dump())
    assert checked.feed_run("n + 1") == 2
    assert "`m`" in report(checked, "m")


def test_a_damaged_context_is_refused(pool, checked):
    checked.feed_run("marker = 1")
    with pool.checkout() as session, pytest.raises(montane.MontyRuntimeError, match="damaged"):
        session.load_session(checked.dump().replace(b"marker = 1", b"marker = 2", 1))


# Limits

SLOW = "def never():\n    n = 0\n" + "".join(f"    while len(str(n)) > {i}: n = [n, {i}]\n" for i in range(4000))


def test_the_time_limit_stops_a_check_and_the_session_lives():
    with montane.Monty(max_processes=1, feed_duration_limit_grace=30) as pool:
        with pool.checkout(type_check=True, limits={"max_feed_duration_secs": 0.01}) as session:
            session.feed_run("n = 1", skip_type_check=True)
            for _ in range(3):
                assert fails(session, SLOW).startswith("TimeoutError: time limit exceeded")
            assert "stopped 3 times" in fails(session, "n")
            assert session.feed_run("n", skip_type_check=True) == 1
            worn = session.worker_pid
        with pool.checkout(type_check=True) as session:
            assert session.worker_pid != worn
            assert "invalid-assignment" in report(session, WRONG)


def test_an_interrupt_stops_a_check(checked):
    checked.feed_run("n = 1")
    threading.Timer(0.1, checked.interrupt).start()
    assert fails(checked, SLOW) == "KeyboardInterrupt"
    assert "unresolved-attribute" in report(checked, "n.upper()")


def test_the_memory_limit_stops_a_check(pool):
    with pool.checkout(type_check=True, limits={"max_memory": 8 << 20}) as session:
        assert fails(session, "[" + "[0]," * 1_900_000 + "]").startswith("MemoryError: memory limit exceeded")
        assert session.feed_run("1 + 1") == 2


@pytest.mark.parametrize(
    "code",
    [
        "n = " + "1 + " * 4000 + "1",
        "n = " + "(" * 150 + "1," + ")," * 150,
        "n: '" + "[" * 1_000_000 + "' = 1",
        "n: '" + "list[" * 800 + "' = 1",
        "n = ''" + ".strip()" * 2000,
    ],
    ids=["sum", "tuples", "long annotation", "deep annotation", "calls"],
)
def test_deep_source_does_not_crash_the_worker(checked, code):
    assert checked.feed_run(code + "\n1") == 1


# Type hints of the host


def test_type_hints_of_the_host(pool):
    class Order:
        number: int
        _secret: str

        def total(self, rate: float) -> float: ...

    def find(ids: list[int | None], day: datetime.date, kind: Literal["a"], order: Order, bare) -> None: ...

    code = """
import datetime, typing
hints = typing.get_type_hints(find)
assert hints.pop('order').endswith('Order')
assert hints == {'ids': list[int | None], 'day': datetime.date, 'kind': typing.Literal['a'], 'return': type(None)}
[typing.get_type_hints(it) for it in (Order, order.total, size)]
"""
    inputs = {"Order": montane.ClassType(Order), "order": montane.ClassInstance(Order(), allowed_methods="all")}
    with pool.checkout() as session:
        hints = session.feed_run(code, inputs=inputs, external_lookup={"find": find, "size": len})
        assert hints == [{"number": int}, {"rate": float, "return": float}, {}]
        assert session.feed_run("typing.get_type_hints(find)") == {}


# The command line


def command(*arguments, **options):
    return subprocess.run([BINARY, *arguments], capture_output=True, text=True, check=False, **options)


def test_the_command_line_checks_before_it_runs(tmp_path):
    (tmp_path / "tool.py").write_text("def half(n: int): return n // 2")
    options = ["-m", f"{tmp_path}::/work", "--type-check-format", "concise", "-c"]
    wrong = command(*options, "import tool\nprint('ran')\ntool.half('8')")
    assert (wrong.returncode, wrong.stdout) == (1, "")
    assert wrong.stderr.startswith("<string>:3:11: error[invalid-argument-type]")
    assert command(*options, "import atexit, sys, tool\nprint(tool.half(len(sys.argv)))", "one").stdout == "1\n"
    assert command("--type-check-format", "fancy").returncode == 2


def test_the_repl_checks_each_statement():
    run = command("-t", "-i", input="n = 1\nn.upper()\nn + 1\n_ + 1\n")
    assert run.stdout.split() == ["2", "3"] and "unresolved-attribute" in run.stderr

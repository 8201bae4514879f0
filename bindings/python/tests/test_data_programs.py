"""Runs the programs of tests/data on numpy, pandas and matplotlib. Each must print what it does with the real packages."""

import lzma
from pathlib import Path

import montane
import pytest
from fixtures import standard_pool

DATA = Path(__file__).parents[3] / "tests/data"
PROGRAMS = {f"{path.parent.name}/{path.stem}": path for path in sorted(DATA.glob("*/*.out"))}
# The program stops for the host at some of the lines that it prints.
STOPPING = """
def print(*args, lines=[0], print=print, **options):
    print(*args, **options)
    lines[0] += 1
    if lines[0] in (1, 3, 8, 20, 50, 150):
        stop()
"""


def source(name):
    return PROGRAMS[name].with_suffix(".py").read_text(encoding="utf-8")


def moved_at_each_pause(pool, code, answer, **host):
    """The result of the code, which goes on in a new session after each call of the host."""
    with pool.checkout(workspace=montane.Workspace()) as session:
        snapshot = session.feed_start(code, **host)
        saved = None if isinstance(snapshot, montane.MontyComplete) else snapshot.dump()
    while saved:
        with pool.checkout() as session:
            call = session.load_snapshot(saved, **host)
            snapshot = call.resume({"return_value": answer(*call.args)})
            saved = None if isinstance(snapshot, montane.MontyComplete) else snapshot.dump()
    return snapshot.output


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_prints_what_the_real_packages_do(standard_pool, name):
    printed = montane.CollectStreams()
    moved_at_each_pause(standard_pool, STOPPING + source(name), lambda: None, print_callback=printed)
    assert "".join(text for stream, text in printed.output if stream == "stdout") == PROGRAMS[name].read_text(
        encoding="utf-8"
    )


CALLBACKS = {
    "np.vectorize(twice, otypes=[int])([1, 2])": [2, 4],
    "np.frompyfunc(twice, 1, 1)(np.array([1, 2]))": [2, 4],
    "np.apply_along_axis(lambda row: twice(int(row[1])), 1, np.eye(2))": [0, 2],
    "np.fromiter((twice(n) for n in (1, 2)), int)": [2, 4],
    "pd.Series([1, 2]).map(twice)": [2, 4],
    "pd.Series([1, 2]).apply(twice)": [2, 4],
    "frame.apply(lambda row: twice(row.n), axis=1)": [2, 4, 6],
    "frame.groupby('key').n.transform(lambda group: twice(len(group)))": [4, 4, 2],
    "frame.groupby('key').n.agg(lambda group: twice(len(group)))": [4, 2],
    "frame.groupby('key').apply(lambda group: twice(len(group)))": [4, 2],
    "frame.n.rolling(1).apply(lambda window: twice(float(window.sum())))": [2, 4, 6],
    "pd.read_csv(io.StringIO('a\\nx\\ny'), converters={'a': twice}).a": ["xx", "yy"],
}


@pytest.mark.parametrize("code", CALLBACKS)
def test_program_moves_from_inside_a_callback(standard_pool, code):
    setup = "import io, numpy as np\ndef twice(item): return double(item)\n"
    if not code.startswith("np."):
        setup += "import pandas as pd\nframe = pd.DataFrame({'key': list('aab'), 'n': [1, 2, 3]})\n"
    assert moved_at_each_pause(standard_pool, f"{setup}{code}.tolist()", lambda item: item * 2) == CALLBACKS[code]


def test_views_and_generators_are_still_shared_after_a_move(standard_pool):
    code = """
import numpy as np
whole = np.arange(6)
part, seen, first = whole[::2], memoryview(whole), np.random.default_rng(1)
second = np.random.Generator(first.bit_generator)
stop()
part[1] = seen[0] = 9
whole.tolist(), [first.random(), second.random()] == np.random.default_rng(1).random(2).tolist()
"""
    assert moved_at_each_pause(standard_pool, code, lambda: None) == ([9, 1, 9, 3, 4, 5], True)


@pytest.mark.parametrize(
    "code",
    [
        "np.lib.stride_tricks.as_strided(np.zeros(2), (3,), (8,))",
        "np.lib.stride_tricks.as_strided(np.zeros(2), (2,), (-8,))",
        "np.ndarray(2, buffer=bytes(16), strides=(2**62,))",
        "np.asarray(types.SimpleNamespace(__array_interface__={'data': (4096, 0), 'shape': (1,), 'typestr': '<i8'}))",
        "np.frombuffer(bytes(8), object)",
        "np.ndarray(1, object, bytes(8))",
        "np.zeros(1).view(object)",
        "np.zeros(1).__setstate__((1, (9,), np.dtype(float), False, bytes(8)))",
    ],
)
def test_nothing_reaches_outside_its_memory(standard_pool, code):
    with standard_pool.checkout() as session, pytest.raises(montane.MontyRuntimeError, match="ValueError|TypeError"):
        session.feed_run(f"import types, numpy as np\n{code}")


@pytest.mark.parametrize("path", sorted(DATA.parent.glob("dumps/data/*.xz")), ids=lambda path: path.name)
def test_stored_session_goes_on(standard_pool, path):
    """It was dumped at the first `pause` of the program beside it, and is never recorded again."""
    printed = montane.CollectString()
    with standard_pool.checkout() as session:
        snapshot = session.load_snapshot(lzma.decompress(path.read_bytes()), print_callback=printed)
        while not isinstance(snapshot, montane.MontyComplete):
            snapshot = snapshot.resume({"return_value": 2 * snapshot.args[0]})
    assert printed.output == path.with_suffix(".out").read_text(encoding="utf-8")

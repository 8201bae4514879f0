"""One of each object that the data libraries save, and a way to use whatever a forged dump makes of them."""

import copy, io, itertools, warnings
import numpy as np

warnings.simplefilter("ignore")


def of_numpy():
    grid = np.arange(6).reshape(2, 3)
    yield from (grid[::-1, 1:], grid.flat, iter(grid), grid.flags, np.broadcast(grid, 1), np.frombuffer(b"abcd", "<i2"))
    yield from (np.array(["a", None], object), np.array(["é", "b"], "T"), np.array([1], "M8[s]"), np.array(["ab"]))
    yield from (records := np.ones(2, ">i2,(2,)O"), records[0], records.dtype, np.dtype(("f4", (2, 2))))
    yield from (np.float32(1.5), np.timedelta64(2, "D"), np.busdaycalendar(holidays=["2020-01-01"]), memoryview(grid.T))
    yield np.nditer(grid.T, ["multi_index"])
    yield np.nditer([grid.T, None], ["buffered", "external_loop"], op_dtypes=["f8", "f8"], buffersize=2)
    yield from (np.add, np.frompyfunc(max, 2, 1), np.random.RandomState(np.random.SFC64(1)))
    yield from (np.random.Generator(kind(1)) for kind in (np.random.PCG64, np.random.Philox))


def of_pandas():
    import pandas as pd

    labels = [pd.Index([3, 1, 1]), pd.Index(["b", "a"]), pd.date_range("2020", periods=3, tz="UTC")]
    for index in labels:
        index.get_loc(index[0])
    table = pd._libs.hashtable.Int64HashTable()
    table.map_locations(np.array([5, 7]))
    chunks = pd.read_csv(io.StringIO('a,b\n1,"x""y"\n2,z\n3,w'), chunksize=1)
    yield from (*labels, *(index._engine for index in labels), table, chunks._engine._reader._rows.table, chunks)
    yield from (pd._libs.internals.BlockPlacement(slice(0, 3)), pd._libs.internals.BlockPlacement(np.array([2, 0])))
    yield pd.DataFrame({"key": pd.Categorical(list("ab")), "n": pd.array([1, None]), "x": 0.5})


def of_charts():
    import kiwisolver
    from matplotlib.backends.backend_agg import RendererAgg
    from PIL import Image, ImageDraw

    picture, solver, width = Image.new("RGB", (3, 2), "red"), kiwisolver.Solver(), kiwisolver.Variable()
    solver.addConstraint(width >= 2)
    solver.addEditVariable(width, "strong")
    yield from (picture.im, picture.load(), picture.convert("1").im, ImageDraw.Draw(picture).draw)
    yield from (solver, RendererAgg(2, 2, 72)._renderer)


def buried(objects):
    """A dump lists objects as it first meets them, so these come after all that the modules hold."""
    chain = [b"the objects follow", objects]
    for _ in range(300):
        chain = [chain]
    return chain


def attempts(it):
    yield from (lambda: repr(it), lambda: list(itertools.islice(it, 9)), lambda: copy.deepcopy(it), lambda: it + it)
    yield from (lambda: it[0], lambda: it[-1, -1], lambda: it[[0]], lambda: np.array(it).astype(str))
    for name in dir(it):
        if not name.startswith(("_", "to_", "tofile", "dump", "save", "plot", "hist", "boxplot", "style")):
            yield from (lambda: getattr(it, name)(), lambda: getattr(it, name)(1), lambda: getattr(it, name)((1, 1)))


def use(chain):
    while len(chain) == 1:
        chain = chain[0]
    for it in chain[1]:
        for attempt in itertools.islice(attempts(it), 12 if hasattr(it, "to_numpy") else None):
            try:
                attempt()
            except Exception:
                pass

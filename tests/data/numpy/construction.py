"""What `np.array` makes of other objects, and how arrays share memory with them."""

import array
import copy
import io
import pickle

import numpy as np


def show(code):
    try:
        print(code, "->", repr(eval(code)))
    except Exception as error:
        print(code, "->", type(error).__name__, str(error).splitlines()[0])


class Offers:
    def __array__(self, dtype=None, copy=None):
        return np.arange(2)


class Tagged(np.ndarray):
    def __array_finalize__(self, parent):
        self.tag = getattr(parent, "tag", 0) + 1


class Takes:
    def __array_function__(self, function, types, args, kwargs):
        return function.__name__, sorted(kwargs)


grid = np.arange(6).reshape(2, 3)
for code in """
np.array([[1, 2.5], (True, 4)])
np.array([1, "a", 2.5])
np.array([2**63, -1]), np.array([2**64]), np.array([])
np.array([[1], [1, 2]])
np.array([[1], [1, 2]], object)
np.array([Offers(), range(2), array.array("b", [5, 6])])
np.array([np.float32(1), np.int8(2)]), np.array([None, {}])
np.array([(1, "ab")], "i2,U1"), np.array([1, 2], "(2,)i4")
np.array([1], copy=False)
np.array(grid.T, ndmin=3).strides, np.asarray(grid) is grid, np.asfortranarray(grid).strides
np.arange(1, 2, 0.3), np.arange(5, 0, -2, "u1"), np.arange(0, 1, 0.25, "f2")
np.fromiter((n * n for n in range(99)), "i4", 3)
np.concatenate([grid, grid.T.T * 0.5], 1), np.concatenate([grid, 7], None)
np.concatenate([grid, grid.T])
grid.T.reshape(6), grid.reshape(3, -1, order="F"), grid.T.ravel("K")
grid.reshape(4, -1)
grid.view("i4")[:, ::2], grid.T.view("i4")
grid.view(Tagged)[1:].copy().tag, type(np.concatenate([grid.view(Tagged)]))
np.sum(Takes(), axis=0), np.concatenate([grid, Takes()]), np.zeros(2, dtype=int, like=Takes())
np.lib.stride_tricks.sliding_window_view(np.arange(4), 3)
np.shares_memory(grid[:, 0], grid[:, 1]), np.may_share_memory(grid[:, 0], grid[:, 1])
[pickle.loads(pickle.dumps(grid.T, protocol)).strides for protocol in (2, 5)]
copy.deepcopy(np.array([[], None], object)), grid.astype("i2").byteswap()
memoryview(grid.T[::-1]).tolist(), memoryview(grid.T).strides, memoryview(grid.T).tobytes("F") == grid.tobytes()
np.array([([1, 2],)], [("a", "i2", 2)]).astype("(2,)i4")
(np.asarray((table := np.zeros(1, "i1,i1"))[0])["f0"].fill(3), table)
np.frombuffer(b"abcd", "u1", offset=1).setflags(write=True)
""".strip().splitlines():
    show(code)

memory = bytearray(4)
shared = np.frombuffer(memory, "<u2")
shared[1] = 258
memoryview(shared)[0] = 7
print(memory, shared)
show("memory.append(0)")

file = io.BytesIO()
np.savez(file, a=grid.T, b=np.array(["é"]))
file.seek(0)
print(dict(np.load(file)))

exec("from numpy import *\nprint(linspace(0, 1, 3))", {})

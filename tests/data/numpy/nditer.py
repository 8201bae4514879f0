"""nditer, nested_iters and broadcast."""

import numpy as np

cube = np.arange(24).reshape(2, 3, 4)
for view in cube, cube.T, cube[::-1, :, ::-2], cube.swapaxes(0, 1)[1:]:
    for order in "KCF":
        it = np.nditer(view, ["multi_index", "c_index"], order=order)
        print([(int(item), it.index, it.multi_index) for item in it][1::5])
        print([run.tolist() for run in np.nditer(view, ["external_loop"], order=order)][:3])
        runs = np.nditer(
            view, ["external_loop", "buffered"], op_dtypes="f4", casting="unsafe", order=order, buffersize=5
        )
        print(np.concatenate([run.copy() for run in runs]))

halves = np.arange(6, dtype="f4")
for flags, access in (["buffered"], ["readwrite"]), ([], ["readwrite", "updateifcopy"]):
    with np.nditer(halves[::-1], flags, access, "f8", casting="same_kind", buffersize=4) as it:
        for item in it:
            item[...] /= 2
    print(halves)

flags, access = ["reduce_ok", "buffered", "delay_bufalloc"], [["readonly"], ["readwrite", "allocate"]]
with np.nditer([cube, None], flags, access, ["f8", "f8"], op_axes=[None, [0, -1, 1]], buffersize=3) as it:
    it.operands[1][...] = 0
    it.reset()
    for item, total in it:
        total += item
        print(total, end=" ")
    print(it.operands[1])

access = [["readwrite", "writemasked"], ["readonly", "arraymask"]]
with np.nditer([halves, halves > 0.6], ["buffered"], access, ["f8", None], casting="same_kind") as it:
    for item, _ in it:
        item[...] = 9
print(halves)

outer, inner = np.nested_iters(cube, [[1], [0, 2]], ["multi_index"])
print([(outer.multi_index, [int(item) for item in inner]) for _ in outer])
pairs = np.broadcast([1, 2], [[10], [20]])
print(pairs.shape, pairs.size, next(pairs), pairs.index, list(pairs), pairs.reset(), [list(it) for it in pairs.iters])
for source in [
    "np.broadcast([1, 2], 1, [1, 2, 3])",
    "np.broadcast_to([1, 2, 3], (2, 2))",
    "np.nditer([[1, 2], [1, 2, 3]])",
    "np.nditer(cube, op_dtypes='f8')",
    "np.nditer(cube, ['buffered'], op_dtypes='i1')",
    "np.nditer(np.zeros(0))",
    "np.nditer(cube).multi_index",
    "np.nditer([cube, np.zeros(4)], [], [['readonly'], ['readwrite']])",
    "next(np.nditer(cube)).fill(0)",
]:
    try:
        eval(source)
    except (TypeError, ValueError) as error:
        print(repr(error))

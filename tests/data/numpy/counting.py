"""bincount, interp, packed bits and flat indices."""

import numpy as np

bits = np.arange(66).reshape(2, 3, 11) % 3 * 256
for source in [
    "np.bincount([3, 1, 1], minlength=6), np.bincount([]), np.bincount([0, 2, 2], [0.5, 1, 2])",
    "np.bincount([-1])",
    "np.bincount([1.5])",
    "np.bincount([1], [1, 2])",
    "np.interp([-1, 0, 0.3, 2, 3, 9, np.nan], [0, 2, 2, 4], [0, 1, 5, 6], left=-7).tolist()",
    "np.interp(0.5, [0, 1], [1j, 2]), np.interp([0.5, 1.5], [0, 1, 2], [np.inf, np.inf, 0])",
    "np.interp(np.linspace(-1, 9, 200), np.arange(9), np.arange(9) ** 2).sum(), np.interp(370, [0, 90], [0, 9], period=360)",
    "np.interp(1, [], [])",
    "[np.packbits(bits, axis, bitorder=order).tolist() for axis in (None, 0, 2) for order in ('big', 'little')]",
    "[np.unpackbits(np.uint8([[129, 6]]), 1, count, 'little').tolist() for count in (None, 3, 18, -3)]",
    "np.unpackbits(np.uint8([[1], [130]]), axis=0).T",
    "np.packbits([1.0])",
    "np.unwrap([[0, 7, 1], [0, -4, 9]]), np.unwrap([0, 1, 2, -1, 0, 2], period=4), np.unwrap([0, 5], 6, period=4)",
    "np.vectorize(np.sum, signature='(n)->()')(bits)",
    "np.put_along_axis(bits, np.array([1]), 5, None), bits[0, 0]",
    "np.ravel_multi_index(([1, 2], [[0], [3]]), (3, 4), order='F'), np.ravel_multi_index((5, -1), (3, 4), ('clip', 'wrap'))",
    "np.ravel_multi_index((3, 2), (3, 4))",
    "np.unravel_index(5, (2, 3)), np.unravel_index([[7, 23]], (2, 3, 4), 'F')",
    "np.unravel_index(6, (2, 3))",
    "np.unravel_index([], 2)",
]:
    try:
        print(eval(source))
    except (TypeError, ValueError) as error:
        print(repr(error))

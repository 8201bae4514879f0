"""Sums of products, for each dtype and layout."""

import warnings
from fractions import Fraction

import numpy as np

rng = np.random.default_rng(1)


def show(*arrays):
    sums = (np.sum(np.ravel(it).astype(complex) * np.arange(1, np.size(it) + 1)) for it in arrays)
    print(
        *(f"{np.result_type(it)}{list(np.shape(it))}={total + 0:.9g}" for it, total in zip(arrays, sums, strict=True))
    )


for code in "?bHlefdFD":
    a, b, c = (rng.integers(0, 4, shape).astype(code) for shape in [(5, 37), (37, 9), (2, 3, 5, 37)])
    if code in "FD":
        a = a + 1j * a[::-1]
    show(a @ b, a.T @ a, b.T @ a.T, a[:, ::2] @ b[::2], c @ b, c @ c.mT, a @ a[0], a[0] @ b, a[0] @ a[1])
    show(np.dot(c, b), np.dot(a[0], c.mT), np.inner(a, c), np.vdot(a, a), np.dot(2, a), a[:, :0] @ b[:0])
    show(np.vecdot(a, c), np.matvec(c, a[0]), np.vecmat(a, b), np.tensordot(c, a, 2))
    for mode in "valid", "same", "full":
        show(np.correlate(a[0], a[1, :4], mode), np.correlate(a[1, :18], a[0], mode), np.convolve(a[0], a[1, :3], mode))

wide = rng.integers(-3, 4, (40, 300)).astype(float)
show(wide.T @ wide, wide @ wide.T)
halves = np.array([[Fraction(1, 2), 1], [2, Fraction(1, 3)]])
print(halves @ halves, np.dot(halves, [1, 2]), np.convolve(halves[0], halves[1]), np.einsum("ij,ji", halves, halves))

a, b, c = rng.integers(-4, 5, (3, 3)), rng.integers(-4, 5, (3, 4)), rng.integers(-4, 5, (2, 3, 4))
for subscripts, *operands in [
    ("ii", a),
    ("ii->i", a),
    ("ji", b),
    ("...j->...", c),
    ("ij,jk", a, b),
    ("ij,ij->i", b, b),
    ("i,j", a[0], b[0]),
    ("ij,bjk,ik->b", a, c, b),
    ("...k,...k->...", c, b[:1]),
    ("ij,->ji", b, 2.5),
    ("bij,ii->jb", c, a),
]:
    show(np.einsum(subscripts, *operands), np.einsum(subscripts, *operands, optimize=True))
np.einsum("ii->i", a)[:] = 0
print(a.trace(), np.einsum(b, [0, 1], b, [0, 1], [1], out=np.zeros(4)))

warnings.simplefilter("error")
for call in [
    lambda: np.dot(b, b),
    lambda: b @ b,
    lambda: np.dot(a, b, out=np.zeros((3, 4))),
    lambda: np.dot([1e308, 1e308], [9, 9]),
    lambda: np.matmul([np.inf, 1], [0, 1]),
    lambda: np.einsum("ij,jk->ik", b, b),
    lambda: np.einsum("ij->k", b),
    lambda: np.convolve([1], [1], "wide"),
]:
    try:
        call()
    except (ValueError, RuntimeWarning) as error:
        print(type(error).__name__, error)

"""Decompositions have LAPACK's signs and order while they are small, and are accurate when they are large."""

import numpy as np
from numpy import linalg

rng = np.random.default_rng(0)


def matrix(*shape, is_complex=False):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape) if is_complex else rng.normal(size=shape)


def digest(*arrays):
    """A number for each array that a change of sign or order would alter."""
    sums = [np.sum(array.ravel() * np.cos(np.arange(array.size))) for array in map(np.asarray, arrays)]
    return " ".join(f"{round(it.real + 2 * it.imag, 6) + 0.0}" for it in sums)


for is_complex in False, True:
    for size in 1, 2, 3, 4, 7, 12, 25:
        a = matrix(size, size, is_complex=is_complex)
        h = a @ a.conj().T + np.eye(size)
        print(size, "solve", digest(linalg.inv(a), linalg.solve(a, a[0]), *linalg.slogdet(a)))
        print(size, "cholesky", digest(linalg.cholesky(h), linalg.cholesky(h, upper=True)))
        print(size, "eigh", digest(*linalg.eigh(a), *linalg.eigh(a, "U"), linalg.eigvalsh(h)))
        print(size, "eig", digest(*linalg.eig(a), linalg.eigvals(a), *linalg.eig(np.tril(a))[:1]))
    for shape in (1, 1), (2, 2), (1, 4), (4, 1), (3, 3), (4, 3), (3, 4), (9, 3), (3, 9), (12, 10), (10, 12), (90, 20):
        a = matrix(*shape, is_complex=is_complex)
        print(shape, "svd", digest(*linalg.svd(a), *linalg.svd(a, False), linalg.svdvals(a), linalg.pinv(a)))
        print(shape, "qr", digest(*linalg.qr(a), *linalg.qr(a, "complete"), *linalg.lstsq(a, matrix(shape[0], 2))))

for rows in [[1, 2], [3, 4]], [[2, 1], [1, 2]], [[4, -2], [1, 1]], [[0, -1], [1, 0]], [[1, 1], [0, 1]], np.eye(3):
    print(digest(*linalg.eig(rows), *linalg.eigh(rows), *linalg.svd(rows)), round(linalg.det(rows), 12))

for is_complex in False, True:
    a = matrix(90, 90, is_complex=is_complex)
    h, tall = a @ a.conj().T + np.eye(90), matrix(110, 60, is_complex=is_complex)
    (w, v), (x, y), (u, s, vh), (q, r) = linalg.eig(a), linalg.eigh(h), linalg.svd(tall, False), linalg.qr(tall)
    lower = linalg.cholesky(h)
    pairs = [(a @ v, v * w), (h @ y, y * x), (u * s @ vh, tall), (q @ r, tall), (lower @ lower.conj().T, h)]
    print([np.allclose(*pair) for pair in pairs], np.allclose(linalg.inv(a) @ a, np.eye(90)), digest(q, s, x))

print(linalg.svdvals([[1e200, 0], [0, 3e200]]), linalg.eigvalsh([[2e-200, 1e-200], [1e-200, 2e-200]]))
print(linalg.det(np.ones((2, 0, 0))), linalg.svd(np.ones((0, 2))).Vh.tolist(), linalg.matrix_rank(np.ones((4, 3))))
for call in [
    lambda: linalg.inv([[1, 2], [2, 4]]),
    lambda: linalg.solve(np.zeros((3, 40, 40)), np.ones(40)),
    lambda: linalg.cholesky([[1, 2], [2, 1]]),
    lambda: linalg.svd([[np.nan, 1], [1, 1]]),
]:
    try:
        call()
    except linalg.LinAlgError as error:
        print(error)

for length in 1, 2, 7, 12, 97, 256:
    x = matrix(2, length)
    halves = np.fft.rfft(x, norm="ortho")
    print(digest(np.fft.fft(x), np.fft.ifft(x, 9), halves, np.fft.irfft(halves, length + 3), np.fft.fft2(x)))
print(np.fft.fft([1, 2, 3, 4]), np.fft.rfft(np.float32([1, 0, 1])).dtype)

"""Distributions whose draws are rows. Each class here holds methods of the native one of the same name."""

import warnings
from collections.abc import Callable
from operator import index
from typing import Any

import numpy as np
from _numpy_sampling import ball_counts, colour_counts, multinomial, result_shape, stick_shares, survey

_MAX = (1 << 63) - 1
_NOT_DEFINITE = "covariance is not symmetric positive-semidefinite."


def _shape(size: Any) -> tuple[int, ...]:
    if size is None:
        return ()
    try:
        return (index(size),)
    except TypeError:
        return tuple(size)


def _flat(values: Any) -> Any:
    len(values)
    if (flat := np.array(values, np.float64, ndmax=1)).ndim != 1:
        raise ValueError("object too deep for desired array")
    return flat


def _check_chances(chances: Any, given: Any) -> None:
    if not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError("pvals < 0, pvals > 1 or pvals contains NaNs")
    for row in chances.reshape(-1, chances.shape[-1]) if chances.size else ():
        if survey(row[:-1])[0] <= 1 + 1e-12:
            continue
        if isinstance(given, np.ndarray) and given.dtype.kind == "f" and given.itemsize < 8 and given.sum() < 1.0001:
            raise ValueError(
                "sum(pvals[:-1].astype(np.float64)) > 1.0. The pvals array is cast to 64-bit floating point prior to "
                "checking the sum. Precision changes when casting may cause problems even if the sum of the original "
                "pvals is valid."
            )
        raise ValueError(f"sum(pvals[{'...,' * (chances.ndim > 1)}:-1]) > 1.0")


def _gamma_shares(source: Any, alpha: Any, size: Any) -> Any:
    gammas = source.standard_gamma(alpha, (*_shape(size), len(alpha)))
    with np.errstate(all="ignore"):
        return gammas * (1 / gammas.cumsum(-1)[..., -1:])


def _standard_rows(source: Any, mean: Any, cov: Any, size: Any) -> Any:
    if mean.ndim != 1:
        raise ValueError("mean must be 1 dimensional")
    if cov.ndim != 2 or cov.shape[0] != cov.shape[1]:
        raise ValueError("cov must be 2 dimensional and square")
    if len(mean) != len(cov):
        raise ValueError("mean and cov must have same length")
    return source.standard_normal((*_shape(size), len(mean)))


def _check_definite(check_valid: str, is_definite: Callable[[], Any]) -> None:
    if check_valid not in ("warn", "raise", "ignore"):
        raise ValueError("check_valid must equal 'warn', 'raise', or 'ignore'")
    if check_valid == "ignore" or is_definite():
        return
    if check_valid == "raise":
        raise ValueError(_NOT_DEFINITE)
    warnings.warn(_NOT_DEFINITE, RuntimeWarning, stacklevel=1)


def _checked_svd(cov: Any, check_valid: str, tol: float) -> Any:
    u, s, vh = np.linalg.svd(cov)
    _check_definite(check_valid, lambda: np.allclose(np.dot(vh.T * s, vh), cov, rtol=tol, atol=tol))
    return u, s, vh


def _colours(colors: Any) -> Any:
    try:
        colors = np.asarray(colors)
    except ValueError:
        colors = np.empty(())
    if colors.ndim != 1 or (colors.size and (colors.dtype.kind not in "iu" or colors.min() < 0 or colors.max() > _MAX)):
        raise ValueError(f"colors must be a one-dimensional sequence of nonnegative integers not exceeding {_MAX}.")
    return colors.astype(np.int64)


class Generator:
    def multinomial(self: Any, n: Any, pvals: Any, size: Any = None) -> Any:
        trials, chances = np.asarray(n, np.int64), np.asarray(pvals, np.float64)
        if chances.ndim == 0 or chances.shape[-1] == 0:
            raise ValueError(
                "pvals must have at least 1 dimension and the last dimension of pvals must be greater than 0."
            )
        _check_chances(chances, pvals)
        if (trials < 0).any():
            raise ValueError("n < 0")
        shape = result_shape(trials.shape, chances.shape[:-1], size)
        if trials.ndim:
            trials = np.broadcast_to(trials, shape)
        if chances.ndim > 1:
            chances = np.broadcast_to(chances, shape + chances.shape[-1:])
        return multinomial(self, trials, chances, shape)

    def dirichlet(self: Any, alpha: Any, size: Any = None) -> Any:
        alpha = _flat(alpha)
        if (alpha < 0).any():
            raise ValueError("alpha < 0")
        if not (alpha < 0.1).all():
            return _gamma_shares(self, alpha, size)
        if not alpha.any():
            return np.zeros((*_shape(size), len(alpha)))
        return stick_shares(self, alpha, alpha[::-1].cumsum()[-2::-1], _shape(size))

    def multivariate_normal(
        self: Any,
        mean: Any,
        cov: Any,
        size: Any = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> Any:
        if method not in ("eigh", "svd", "cholesky"):
            raise ValueError("method must be one of {'eigh', 'svd', 'cholesky'}")
        mean, cov = np.array(mean), np.array(cov)
        if "c" in (mean.dtype.kind, cov.dtype.kind):
            raise TypeError("mean and cov must not be complex")
        rows, cov = _standard_rows(self, mean, cov, size), cov.astype(np.float64)
        if method == "cholesky":
            factor = np.linalg.cholesky(cov)
        elif method == "svd":
            u, s, _ = _checked_svd(cov, check_valid, tol)
            factor = u * np.sqrt(s)
        else:
            s, u = np.linalg.eigh(cov)
            _check_definite(check_valid, lambda: not (s < -tol).any())
            factor = u * np.sqrt(abs(s))
        return (mean + rows.reshape(-1, len(mean)) @ factor.T).reshape(rows.shape)

    def multivariate_hypergeometric(
        self: Any, colors: Any, nsample: int, size: Any = None, method: str = "marginals"
    ) -> Any:
        if method not in ("count", "marginals"):
            raise ValueError('method must be "count" or "marginals".')
        if not hasattr(nsample, "__index__"):
            raise ValueError("nsample must be an integer")
        if not 0 <= (nsample := index(nsample)) <= _MAX:
            raise ValueError("nsample must be nonnegative." if nsample < 0 else f"nsample must not exceed {_MAX}")
        colors = _colours(colors)
        if (total := sum(colors.tolist())) > _MAX:
            raise ValueError(f"sum(colors) must not exceed the maximum value of a 64 bit signed integer ({_MAX})")
        if method == "marginals" and total >= 1_000_000_000:
            raise ValueError('When method is "marginals", sum(colors) must be less than 1000000000.')
        if total > _MAX // 8:
            raise ValueError(f"When method is 'count', sum(colors) must not exceed {_MAX // 8}")
        draw = ball_counts if method == "count" else colour_counts
        # It is quicker to draw what is left behind.
        if nsample > total // 2:
            return colors - draw(self, colors, total - nsample, _shape(size))
        return draw(self, colors, nsample, _shape(size))


class RandomState:
    def multinomial(self: Any, n: int, pvals: Any, size: Any = None) -> Any:
        if np.ndim(pvals) == 0:
            raise TypeError("pvals must be a 1-d sequence")
        chances = _flat(pvals)
        _check_chances(chances, pvals)
        if np.ndim(n):
            raise TypeError("an integer is required")
        if n < 0:
            raise ValueError("n < 0")
        return multinomial(self, int(n), chances, _shape(size))

    def dirichlet(self: Any, alpha: Any, size: Any = None) -> Any:
        alpha = _flat(alpha)
        if (alpha <= 0).any():
            raise ValueError("alpha <= 0")
        return _gamma_shares(self, alpha, size)

    def multivariate_normal(
        self: Any, mean: Any, cov: Any, size: Any = None, check_valid: str = "warn", tol: float = 1e-8
    ) -> Any:
        mean, cov = np.array(mean), np.array(cov)
        rows = _standard_rows(self, mean, cov, size)
        _, s, vh = _checked_svd(cov.astype(np.float64), check_valid, tol)
        drawn = np.dot(rows.reshape(-1, len(mean)), np.sqrt(s)[:, None] * vh)
        drawn += mean
        return drawn.reshape(rows.shape)

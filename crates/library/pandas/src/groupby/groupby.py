"""The group-by operations under the names and signatures by which pandas calls them.

`values` has a row for each item and `out` one for each group, unless the operation is a running one.
"""

from typing import Any

import numpy as np
from pandas._libs import _groupby, algos, missing
from pandas._libs._groupby import group_fillna_indexer, group_shift_indexer  # noqa: F401

type Array = np.ndarray
type Mask = np.ndarray | None


def _reduce(how: str, job: tuple[Any, ...], ddof: int = 0) -> None:
    out, counts, values, labels, mask, *rest = job
    if values.dtype.kind != "c":
        _groupby.reduce(how, job, ddof)
        return
    if how not in ("sum", "mean"):
        raise TypeError("No matching signature found")
    if mask is None:
        mask = np.isnan(values)
    _groupby.reduce(how, (out.real, counts, values.real, labels, mask, *rest), ddof)
    _groupby.reduce(how, (out.imag, counts, values.imag, labels, mask, *rest), ddof)
    out.imag[np.isnan(out.real) & np.isnan(out.imag)] = 0


def _refuse_min_count(min_count: int) -> None:
    if min_count != -1:
        raise AssertionError("'min_count' only used in sum and prod")


def _sum_objects(out: Array, values: Array, labels: Array, min_count: int, initial: object, skipna: bool) -> None:
    for column, results in zip(values.T, out.T):
        groups = [[] for _ in results]
        for label, item in zip(labels.tolist(), column.tolist()):
            if label >= 0:
                groups[label].append(item)
        for label, items in enumerate(groups):
            present = [item for item in items if not missing.checknull(item)]
            if len(present) < min_count:
                results[label] = None
            elif not skipna and len(present) < len(items):
                results[label] = np.nan
            else:
                results[label] = _total(present) if present else initial


def _total(items: list[Any]) -> Any:
    if all(type(item) is str for item in items):
        return "".join(items)
    total = items[0]
    for item in items[1:]:
        total = total + item
    return total


def group_sum(
    out: Array, counts: Array, values: Array, labels: Array, mask: Mask, result_mask: Mask = None, min_count: int = 0,
    is_datetimelike: bool = False, initial: object = 0, skipna: bool = True,
) -> None:  # fmt: skip
    if values.dtype == object:
        _sum_objects(out, values, labels, min_count, initial, skipna)
    else:
        _reduce("sum", (out, counts, values, labels, mask, result_mask, min_count, is_datetimelike, skipna))


def group_prod(
    out: Array, counts: Array, values: Array, labels: Array, mask: Mask, result_mask: Mask = None, min_count: int = 0,
    skipna: bool = True,
) -> None:  # fmt: skip
    _reduce("prod", (out, counts, values, labels, mask, result_mask, min_count, False, skipna))


def group_mean(
    out: Array, counts: Array, values: Array, labels: Array, min_count: int = -1, is_datetimelike: bool = False,
    mask: Mask = None, result_mask: Mask = None, skipna: bool = True,
) -> None:  # fmt: skip
    _refuse_min_count(min_count)
    _reduce("mean", (out, counts, values, labels, mask, result_mask, 1, is_datetimelike, skipna))


def group_median_float64(
    out: Array, counts: Array, values: Array, labels: Array, min_count: int = -1, mask: Mask = None,
    result_mask: Mask = None, is_datetimelike: bool = False, skipna: bool = True,
) -> None:  # fmt: skip
    _refuse_min_count(min_count)
    _reduce("median", (out, counts, values, labels, mask, result_mask, 1, is_datetimelike, skipna))


def group_var(
    out: Array, counts: Array, values: Array, labels: Array, min_count: int = -1, ddof: int = 1, mask: Mask = None,
    result_mask: Mask = None, is_datetimelike: bool = False, name: str = "var", skipna: bool = True,
) -> None:  # fmt: skip
    _refuse_min_count(min_count)
    _reduce(name, (out, counts, values, labels, mask, result_mask, int(ddof) + 1, is_datetimelike, skipna), int(ddof))


def group_skew(
    out: Array, counts: Array, values: Array, labels: Array, mask: Mask = None, result_mask: Mask = None,
    skipna: bool = True,
) -> None:  # fmt: skip
    _reduce("skew", (out, counts, values, labels, mask, result_mask, 3, False, skipna))


def group_kurt(
    out: Array, counts: Array, values: Array, labels: Array, mask: Mask = None, result_mask: Mask = None,
    skipna: bool = True,
) -> None:  # fmt: skip
    _reduce("kurt", (out, counts, values, labels, mask, result_mask, 4, False, skipna))


def group_nth(
    out: Array, counts: Array, values: Array, labels: Array, mask: Mask, result_mask: Mask = None, min_count: int = -1,
    rank: int = 1, is_datetimelike: bool = False, skipna: bool = True,
) -> None:  # fmt: skip
    job = (out, counts, values, labels, mask, result_mask, min_count, is_datetimelike, skipna)
    _groupby.choose("nth", job, rank, False)


def group_last(
    out: Array, counts: Array, values: Array, labels: Array, mask: Mask, result_mask: Mask = None, min_count: int = -1,
    is_datetimelike: bool = False, skipna: bool = True,
) -> None:  # fmt: skip
    job = (out, counts, values, labels, mask, result_mask, min_count, is_datetimelike, skipna)
    _groupby.choose("last", job, 0, False)


def _extreme(how: str) -> Any:
    def group_extreme(
        out: Array, counts: Array, values: Array, labels: Array, min_count: int = -1, is_datetimelike: bool = False,
        mask: Mask = None, result_mask: Mask = None, skipna: bool = True,
    ) -> None:  # fmt: skip
        job = (out, counts, values, labels, mask, result_mask, min_count, is_datetimelike, skipna)
        _groupby.choose(how, job, 0, False)

    group_extreme.__name__ = f"group_{how}"
    return group_extreme


def group_idxmin_idxmax(
    out: Array, counts: Array, values: Array, labels: Array, min_count: int = -1, is_datetimelike: bool = False,
    mask: Mask = None, name: str = "idxmin", skipna: bool = True, result_mask: Mask = None,
) -> None:  # fmt: skip
    job = (out, counts, values, labels, mask, None, 1, is_datetimelike, skipna)
    _groupby.choose(name.removeprefix("idx"), job, 0, True)


def group_first_last_indexer(
    labels: Array, mask: Array, ngroups: int, skipna: bool, is_last: bool
) -> tuple[Array, Array]:
    rows, result_mask = np.empty(ngroups, np.intp), np.zeros(ngroups, np.uint8)
    job = (rows[:, None], None, labels[:, None], labels, mask[:, None], result_mask[:, None], 1, False, skipna)
    _groupby.choose("last" if is_last else "nth", job, 1, True)
    return rows, result_mask


def group_ohlc(
    out: Array, counts: Array, values: Array, labels: Array, min_count: int = -1, mask: Mask = None,
    result_mask: Mask = None,
) -> None:  # fmt: skip
    _refuse_min_count(min_count)
    if out.shape[1] != 4:
        raise ValueError("Output array must have 4 columns")
    if values.shape[1] > 1:
        raise NotImplementedError("Argument 'values' must have only one dimension")
    for index, how in enumerate(("nth", "max", "min", "last")):
        # The mask of a masked result has one column or all four.
        unknown = None if result_mask is None else result_mask[:, index % result_mask.shape[1], None]
        _groupby.choose(how, (out[:, index, None], counts, values, labels, mask, unknown, 1, False, True), 1, False)


def group_any_all(
    out: Array, values: Array, labels: Array, mask: Array, val_test: str, skipna: bool, result_mask: Mask
) -> None:
    if val_test not in ("any", "all"):
        raise ValueError("'val_test' must be either 'any' or 'all'!")

    def in_any_row(flags: Array) -> Array:
        found = np.zeros(out.shape, np.uint8)
        _groupby.choose("max", (found, None, flags.view(np.uint8), labels, None, None, 1, False, True), 0, False)
        return found.view(bool)

    mask = mask.astype(bool, copy=False)
    deciding = values != 0 if val_test == "any" else values == 0
    is_decided = in_any_row(deciding & ~mask if skipna or result_mask is not None else deciding)
    out[...] = is_decided if val_test == "any" else ~is_decided
    if result_mask is not None and not skipna:
        result_mask[...] = in_any_row(mask) & ~is_decided


def _running(how: str) -> Any:
    def group_running(
        out: Array, values: Array, labels: Array, ngroups: int, is_datetimelike: bool, skipna: bool = True,
        mask: Mask = None, result_mask: Mask = None,
    ) -> None:  # fmt: skip
        _groupby.accumulate(how, (out, None, values, labels, mask, result_mask, 0, is_datetimelike, skipna), ngroups)

    group_running.__name__ = f"group_cum{how}"
    return group_running


def group_rank(
    out: Array, values: Array, labels: Array, ngroups: int, is_datetimelike: bool, mask: Mask = None, **options: Any
) -> None:
    for index, column in enumerate(values.T):
        flags = None if mask is None else mask[:, index]
        out[:, index] = algos.rank_1d(column, labels, is_datetimelike, mask=flags, **options)


def group_quantile(
    out: Array, values: Array, labels: Array, mask: Array, qs: Array, starts: Array, ends: Array, interpolation: str,
    result_mask: Mask, is_datetimelike: bool,
) -> None:  # fmt: skip
    if values.dtype.kind not in "iuf":
        raise TypeError("No matching signature found")
    results = _groupby.quantiles(values, mask, qs, starts, ends, interpolation)
    if result_mask is not None:
        result_mask[...] = np.isnan(results)
    if result_mask is not None or is_datetimelike:
        results[np.isnan(results)] = np.iinfo(np.int64).min if is_datetimelike else 0
    out[...] = results


group_min, group_max = _extreme("min"), _extreme("max")
group_cumsum, group_cumprod, group_cummin, group_cummax = map(_running, ("sum", "prod", "min", "max"))

# pandas looks here to see whether an operation takes objects.
for _function in (group_sum, group_nth, group_last, group_rank):
    _function.__signatures__ = {"object": _function}
for _function in (group_prod, group_mean, group_var, group_min, group_max, group_ohlc):
    _function.__signatures__ = {}
for _function in (group_cumsum, group_cumprod, group_cummin, group_cummax):
    _function.__signatures__ = {}

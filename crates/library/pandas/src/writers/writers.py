"""Helpers of the writers of CSV, JSON, HDF and Stata files."""

import numpy as np
from pandas._libs._json import convert_json_to_lines

__all__ = ["convert_json_to_lines"]


def write_csv_rows(
    data: list[np.ndarray], data_index: np.ndarray, nlevels: int, cols: np.ndarray, writer: object
) -> None:
    columns = [column.tolist() if column.dtype == object else list(column) for column in data[: len(cols)]]
    if nlevels == 1:
        columns.insert(0, data_index.tolist())
    elif nlevels > 1:
        columns[:0] = zip(*data_index.tolist())
    writer.writerows(zip(*columns) if columns else [()] * len(data_index))


def word_len(val: object) -> int:
    return len(val) if isinstance(val, (str, bytes)) else 0


def max_len_string_array(arr: np.ndarray) -> int:
    if arr.dtype != object:
        raise TypeError("No matching signature found")
    return max(map(word_len, arr.tolist()), default=0)


def string_array_replace_from_nan_rep(arr: np.ndarray, nan_rep: object) -> None:
    arr[arr == nan_rep] = np.nan

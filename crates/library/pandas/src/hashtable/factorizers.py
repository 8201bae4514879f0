"""The classes that number the keys of both sides of a merge with one table."""

import numpy as np
from pandas._libs import hashtable


class Vector:
    """An array that grows."""

    __module__ = hashtable.__name__

    def __init__(self, dtype: str) -> None:
        self._parts = [np.empty(0, dtype)]

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def _extend(self, items: np.ndarray) -> None:
        self._parts.append(items.astype(self._parts[0].dtype, copy=False))

    def to_array(self) -> np.ndarray:
        return np.concatenate(self._parts)


class Factorizer:
    __module__ = hashtable.__name__
    _table: type
    _dtype: str

    def __init__(self, size_hint: int, uses_mask: bool = False) -> None:
        self.table = self._table(size_hint)
        self.uniques = Vector(self._dtype)
        self.count = 0

    def get_count(self) -> int:
        return self.count

    def factorize(
        self, values: np.ndarray, na_sentinel: int = -1, na_value: object = None, mask: np.ndarray | None = None
    ) -> np.ndarray:
        labels = self.table.get_labels(values, self.uniques, self.count, na_sentinel, na_value, mask)
        self.count = len(self.table)
        return labels

    def hash_inner_join(self, values: np.ndarray, mask: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        found = self.table.lookup(values, mask)
        rows = np.flatnonzero(found != -1)
        return found[rows], rows


def __getattr__(name: str) -> type:
    """The class for one dtype, such as `Int8Factorizer` or `ObjectVector`."""
    prefix = name.removesuffix("Factorizer").removesuffix("Vector")
    if prefix == name:
        raise AttributeError(name)
    dtype = "object" if prefix == "String" else prefix.lower()
    if name.endswith("Vector"):
        base, members = Vector, {"__init__": lambda self: Vector.__init__(self, dtype)}
    else:
        table = getattr(hashtable, "PyObjectHashTable" if prefix == "Object" else f"{prefix}HashTable")
        base, members = Factorizer, {"_table": table, "_dtype": dtype}
    return type(name, (base,), {"__module__": hashtable.__name__, **members})

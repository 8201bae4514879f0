"""The hashes of `pd.util.hash_array`, which are the same in every process."""

import numpy as np
from pandas._libs import _algos, lib


def _encoded(item: object, encoding: str) -> bytes:
    if isinstance(item, bytes):
        return item
    if isinstance(item, str):
        return item.encode(encoding)
    if isinstance(item, tuple):
        hash(item)
    elif item is not None and not (lib.is_float(item) and item != item):
        raise TypeError(f"{item} of type {type(item)} is not a valid type for hashing, must be string or null")
    return str(item).encode(encoding)


def hash_object_array(arr: np.ndarray, key: str, encoding: str = "utf8") -> np.ndarray:
    secret = key.encode(encoding)
    if len(secret) != 16:
        raise ValueError(f"key should be a 16-byte string encoded, got {secret} (len {len(secret)})")
    items = lib._object_array([_encoded(item, encoding) for item in arr.tolist()])
    return _algos.sip_hashes(items, *np.frombuffer(secret, "<i8").tolist())

"""The rarer ways in which other objects give or take arrays."""

import warnings
from typing import Any

import _numpy_support as support
import numpy as np

CPU = (1, 0)


def call_array(method: Any, dtype: Any, copy: bool) -> tuple[Any, bool]:
    """What an `__array__` method gives, and whether it has made the copy that was asked for."""
    positional = () if dtype is None else (dtype,)
    try:
        return method(*positional, copy=copy), copy
    except TypeError as error:
        if "unexpected keyword argument 'copy'" not in str(error) and "takes no keyword" not in str(error):
            raise
    warnings.warn(
        "__array__ implementation doesn't accept a copy keyword, so passing copy=False failed. __array__ must "
        "implement 'dtype' and 'copy' keyword arguments. To learn more, see the migration guide "
        "https://numpy.org/devdocs/numpy_2_0_migration_guide.html#adapting-to-changes-in-the-copy-keyword",
        DeprecationWarning,
        stacklevel=1,
    )
    if not copy:
        np.array([], copy=False)
    return method(*positional), False


def interface_of(array: Any) -> dict[str, Any]:
    dtype = array.dtype
    try:
        description = dtype.descr
    except ValueError:
        description = [("", dtype.str)]
    return {
        "data": (support.address(array), not array.flags.writeable),
        "strides": None if array.flags.c_contiguous else array.strides,
        "descr": description,
        "typestr": dtype.str,
        "shape": array.shape,
        "version": 3,
    }


def read_interface(owner: Any, interface: Any) -> Any:
    if not isinstance(interface, dict):
        raise ValueError("Invalid __array_interface__ value, must be a dict")
    if "typestr" not in interface:
        raise ValueError("Missing __array_interface__ typestr")
    if not isinstance(interface["typestr"], str | bytes):
        raise TypeError("__array_interface__ typestr must be a string")
    dtype = np.dtype(interface["typestr"])
    if dtype.kind == "V" and interface.get("descr", [("", interface["typestr"])]) != [("", interface["typestr"])]:
        dtype = np.dtype(interface["descr"])
    if "shape" not in interface and "data" in interface:
        raise ValueError("Missing __array_interface__ shape")
    shape, strides, data = interface.get("shape", ()), interface.get("strides"), interface.get("data")
    for name, value in ("shape", shape), ("strides", strides or ()):
        if not isinstance(value, tuple):
            raise TypeError(f"{name} must be a tuple")
    if "data" not in interface:
        return _scalar(owner, shape, dtype)
    if not isinstance(data, tuple):
        return np.ndarray(shape, dtype, owner if data is None else data, interface.get("offset", 0), strides)
    if len(data) != 2:
        raise TypeError("__array_interface__ data must be a 2-tuple with (data pointer integer, read-only flag)")
    if not isinstance(data[0], int):
        raise TypeError("first element of __array_interface__ data tuple must be an integer.")
    return support.at_address(owner, data[0], not data[1], dtype, shape, strides)


def _scalar(owner: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    """An interface without data describes its owner, which is one item."""
    array = np.empty(shape, dtype)
    if array.size > 1:
        raise ValueError("cannot coerce scalar to array with size > 1")
    array.fill(owner)
    return array


class Capsule:
    """What `__dlpack__` gives. With no C in the sandbox, only `from_dlpack` can take it."""

    def __init__(self, array: Any) -> None:
        self.array = array


def __dlpack_device__(self: Any) -> tuple[int, int]:
    return CPU


def __dlpack__(
    self: Any, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
) -> Capsule:
    if stream is not None:
        raise ValueError("NumPy only supports stream=None.")
    if dl_device not in (None, CPU):
        raise BufferError("unsupported device requested")
    if self.dtype.kind not in "biufc":
        raise BufferError(
            "DLPack only supports signed/unsigned integers, float and complex dtypes (or dtypes registered by "
            "third-party packages)."
        )
    if not self.dtype.isnative:
        raise BufferError("DLPack only supports native byte order.")
    array = self.copy() if copy else self
    if any(stride % array.itemsize for stride, length in zip(array.strides, array.shape, strict=True) if length > 1):
        raise BufferError("DLPack only supports strides which are a multiple of itemsize.")
    if not array.flags.writeable and (max_version or (0,))[0] < 1:
        raise BufferError(
            "Cannot export readonly array since signalling readonly is unsupported by DLPack (supported by newer "
            "DLPack version)."
        )
    return Capsule(array)


def _layout(array: Any) -> tuple[Any, ...]:
    return array.flags.writeable, array.dtype, array.shape, array.strides


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Any:
    np.empty(0, device=device)
    try:
        capsule = x.__dlpack__(max_version=(1, 0), dl_device=None, copy=copy)
    except TypeError:
        if copy is not None:
            raise
        capsule = x.__dlpack__()
    if not isinstance(capsule, Capsule):
        raise ValueError("PyCapsule_GetPointer called with invalid PyCapsule object")
    return support.at_address(capsule, support.address(array := capsule.array), *_layout(array))


def __array_namespace__(self: Any, *, api_version: Any = None) -> Any:
    if not isinstance(api_version, str | None):
        raise ValueError(f"Only None and strings are allowed as the Array API version, but received: {api_version}.")
    if api_version is not None and api_version not in {f"{year}.12" for year in range(2021, 2025)}:
        raise ValueError(f'Version "{api_version}" of the Array API Standard is not supported.')
    return np


def to_device(self: Any, device: str, /, *, stream: Any = None) -> Any:
    if stream is not None:
        raise ValueError("The stream argument in to_device() is not supported")
    if device != "cpu":
        raise ValueError(f"Unsupported device: {device}. Only 'cpu' is accepted.")
    return self

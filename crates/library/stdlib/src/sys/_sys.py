"""The parts of `sys` that few programs use."""

import builtins
import sys

from _runtime import bundled_modules, native_modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def _record(name: str, /, **fields: object) -> Any:
    """The only instance of a new class of named tuples."""

    def describe(self: object) -> str:
        return f"sys.{name}({', '.join([f'{field}={value!r}' for field, value in fields.items()])})"

    members = {"__module__": "sys", "__slots__": (), "__repr__": describe, "__match_args__": tuple(fields)}
    return type(name, (tuple,), members | fields)(fields.values())


def _implementation() -> object:
    from types import SimpleNamespace

    version = __getattr__("version_info")
    return SimpleNamespace(name="montane", cache_tag=None, version=version, hexversion=sys.hexversion)


_FLAGS = (
    "debug inspect interactive optimize dont_write_bytecode no_user_site no_site ignore_environment verbose "
    "bytes_warning quiet hash_randomization isolated dev_mode utf8_mode warn_default_encoding safe_path "
    "int_max_str_digits thread_inherit_context context_aware_warnings"
)
_SET_FLAGS = {
    "dont_write_bytecode": 1,
    "dev_mode": False,
    "utf8_mode": 1,
    "safe_path": False,
    "int_max_str_digits": 4300,
}
_MADE_ON_USE = {
    "builtin_module_names": lambda: tuple(sorted(native_modules())),
    "stdlib_module_names": lambda: frozenset(bundled_modules()),
    "implementation": _implementation,
    "version_info": lambda: _record("version_info", major=3, minor=14, micro=0, releaselevel="final", serial=0),
    "flags": lambda: _record("flags", **{flag: _SET_FLAGS.get(flag, 0) for flag in _FLAGS.split()}),
    "float_info": lambda: _record(
        "float_info",
        max=1.7976931348623157e308,
        max_exp=1024,
        max_10_exp=308,
        min=2.2250738585072014e-308,
        min_exp=-1021,
        min_10_exp=-307,
        dig=15,
        mant_dig=53,
        epsilon=2.220446049250313e-16,
        radix=2,
        rounds=1,
    ),
    "int_info": lambda: _record(
        "int_info", bits_per_digit=30, sizeof_digit=4, default_max_str_digits=4300, str_digits_check_threshold=640
    ),
    "hash_info": lambda: _record(
        "hash_info",
        width=64,
        modulus=2**61 - 1,
        inf=314159,
        nan=0,
        imag=1000003,
        algorithm="montane",
        hash_bits=64,
        seed_bits=64,
        cutoff=0,
    ),
}


def __getattr__(name: str) -> Any:
    if name not in _MADE_ON_USE:
        raise AttributeError(name)
    return globals().setdefault(name, _MADE_ON_USE[name]())


def displayhook(value: object, /) -> None:
    if value is not None:
        print(repr(value))
        setattr(builtins, "_", value)  # noqa: B010


__displayhook__ = displayhook


def getsizeof(object: Any, default: Any = None) -> int:
    """An estimate of the object's own bytes, close to CPython's figure."""
    if (measure := getattr(type(object), "__sizeof__", None)) and hasattr(measure, "__code__"):
        return int(measure(object)) + (32 if hasattr(object, "__dict__") else 16)
    if getattr(measure, "__objclass__", int).__module__ != "builtins":
        return int(measure(object))
    if isinstance(object, int):
        return 24 + 4 * max(1, -(-object.bit_length() // 30))
    if isinstance(object, str):
        widest = ord(max(object, default="a"))
        return (
            41 + len(object) if widest < 128 else 56 + (len(object) + 1) * (1 + (widest > 255) + 2 * (widest > 65535))
        )
    sizes = (
        (bytes, 33, 1),
        (bytearray, 56, 1),
        (tuple, 48, 8),
        (list, 56, 8),
        (dict, 64, 36),
        ((set, frozenset), 216, 32),
    )
    for kind, fixed, each in sizes:
        if isinstance(object, kind):
            return fixed + each * len(object)
    return 16 if object is None else 24 if isinstance(object, float) else 48


def settrace(function: object, /) -> None:
    if function is not None:
        raise RuntimeError("the sandbox cannot trace or profile")


setprofile = settrace


def addaudithook(hook: object) -> NoReturn:
    raise RuntimeError("the sandbox has no audit events")


def breakpointhook(*args: object, **kwargs: object) -> object:
    """Call the function that `PYTHONBREAKPOINT` names, or nothing if that is 0."""
    import os
    import pkgutil
    import warnings

    if not (name := os.environ.get("PYTHONBREAKPOINT")):
        raise RuntimeError("the sandbox has no debugger")
    if name == "0":
        return None
    try:
        hook = pkgutil.resolve_name(name if "." in name else f"builtins.{name}")
    except ImportError, AttributeError, ValueError:
        return warnings.warn(f'Ignoring unimportable $PYTHONBREAKPOINT: "{name}"', RuntimeWarning, 2)
    return hook(*args, **kwargs)


__breakpointhook__ = breakpointhook

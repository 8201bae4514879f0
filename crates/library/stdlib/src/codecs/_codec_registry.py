"""The registries of codecs and of error handlers."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_searchers: list[Callable[[str], Any]] = []
_found: dict[str, Any] = {}
# Some of the same, by their names as callers spell them.
_spelled: dict[str, Any] = {}
_handlers: dict[str, Callable[[Any], Any]] = {}
_BUILT_IN_HANDLERS = [
    "strict",
    "ignore",
    "replace",
    "xmlcharrefreplace",
    "backslashreplace",
    "namereplace",
    "surrogateescape",
    "surrogatepass",
]


def _check_name(function: str, name: object, which: str = "") -> None:
    if not isinstance(name, str):
        raise TypeError(
            f"{function}() argument{which} must be str, not {'None' if name is None else type(name).__name__}"
        )
    if "\0" in name:
        raise ValueError("embedded null character")
    name.encode()


def register(search_function: Callable[[str], Any], /) -> None:
    """Register a function that returns the CodecInfo for an encoding's name, or None."""
    if not callable(search_function):
        raise TypeError("argument must be callable")
    # Importing it registers the standard codecs, which are searched first.
    __import__("encodings")
    _searchers.append(search_function)


def unregister(search_function: Callable[[str], Any], /) -> None:
    """Unregister a search function, and forget what has been found."""
    if search_function in _searchers:
        _searchers.remove(search_function)
        _found.clear()
        _spelled.clear()


def _search_multibyte(name: str) -> Any:
    return __import__("_codec_multibyte").search(name)


def lookup(encoding: str, /) -> Any:
    """Return the CodecInfo of an encoding."""
    if type(encoding) is str and encoding in _spelled:
        return _spelled[encoding]
    _check_name("lookup", encoding)
    name = " ".join("".join(c if c.isascii() and c.isalnum() or c == "." else " " for c in encoding).split())
    name = name.lower().replace(" ", "_")
    if name in _found:
        if type(encoding) is str and len(_spelled) < 100:
            _spelled[encoding] = _found[name]
        return _found[name]
    if "encodings" not in sys.modules:
        __import__("encodings")
    for search in *_searchers, _search_multibyte:
        if (info := search(name)) is not None:
            if not isinstance(info, tuple) or len(info) != 4:
                raise TypeError("codec search functions must return 4-tuples")
            _found[name] = info
            return info
    raise LookupError(f"unknown encoding: {encoding}")


def _run(info: Any, verb: str, value: object, encoding: str, errors: str | None) -> Any:
    convert = info[verb == "decod"]
    try:
        result = convert(value) if errors is None else convert(value, errors)
    except Exception as error:
        error.add_note(f"{verb}ing with '{encoding}' codec failed")
        raise
    if not isinstance(result, tuple) or len(result) != 2:
        raise TypeError(f"{verb}er must return a tuple (object,{' ' if verb == 'encod' else ''}integer)")
    return result[0]


def encode(obj: object, encoding: str = "utf-8", errors: str | None = None) -> Any:
    """Encode an object with the codec registered for encoding."""
    _check_name("encode", encoding, " 'encoding'")
    return _run(lookup(encoding), "encod", obj, encoding, errors)


def decode(obj: object, encoding: str = "utf-8", errors: str | None = None) -> Any:
    """Decode an object with the codec registered for encoding."""
    _check_name("decode", encoding, " 'encoding'")
    return _run(lookup(encoding), "decod", obj, encoding, errors)


def _run_text_codec(verb: str, value: object, encoding: str, errors: str | None, expected: type) -> Any:
    info = lookup(encoding)
    if not getattr(info, "_is_text_encoding", True):
        raise LookupError(f"'{encoding}' is not a text encoding; use codecs.{verb}e() to handle arbitrary codecs")
    result = _run(info, verb, value, encoding, errors)
    if not isinstance(result, expected):
        raise TypeError(
            f"'{encoding}' {verb}er returned '{type(result).__name__}' instead of '{expected.__name__}'; "
            f"use codecs.{verb}e() to {verb}e to arbitrary types"
        )
    return result


def encode_text(text: str, encoding: str, errors: str | None) -> Any:
    return _run_text_codec("encod", text, encoding, errors, bytes)


def decode_text(data: bytes, encoding: str, errors: str | None) -> Any:
    return _run_text_codec("decod", memoryview(data), encoding, errors, str)


def register_error(errors: str, handler: Callable[[Any], Any], /) -> None:
    """Register a function that is given a UnicodeError, and returns a replacement and the position to go on from."""
    _check_name("register_error", errors, " 1")
    if not callable(handler):
        raise TypeError("handler must be callable")
    _handlers[errors] = handler


def _unregister_error(errors: str, /) -> bool:
    _check_name("_unregister_error", errors)
    if errors in _BUILT_IN_HANDLERS:
        raise ValueError(f"cannot un-register built-in error handler '{errors}'")
    return _handlers.pop(errors, None) is not None


def lookup_error(name: str, /) -> Any:
    """Return the error handler registered under the name."""
    _check_name("lookup_error", name)
    if name in _handlers:
        return _handlers[name]
    if name in _BUILT_IN_HANDLERS:
        return getattr(__import__("_codec_handlers"), name)
    raise LookupError(f"unknown error handler name '{name}'")


# Pickles of bytes name `encode`, and CPython must find it.
for _function in register, unregister, lookup, encode, decode, register_error, lookup_error:
    _function.__module__ = "_codecs"

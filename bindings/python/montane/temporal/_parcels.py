"""Values and dumps as text, which a workflow can carry without opening.

Temporal's own JSON would sort a dict, turn its keys into strings and refuse most types. A parcel is one of:

    JSON              a small value that JSON gives back unchanged, which Temporal's UI can show
    zlib:BASE64       a dump, or a value in the boundary's encoding
    stored:BASE64     the reference to those bytes in the client's external storage
"""

import asyncio
import json
import zlib
from base64 import b64decode, b64encode
from typing import Any

from temporalio import activity
from temporalio.api.common.v1 import Payloads

from .. import _core
from .._values import Values

# The server refuses a payload over 2 MiB (`limit.blobSize.error`). One message holds a dump, values and output.
MAX_MESSAGE = 1900 << 10
MAX_DUMP = 1024 << 10
MAX_VALUE = 512 << 10

_COMPRESSED, _STORED = "zlib:", "stored:"
_MAX_JSON = 16 << 10
_MAX_JSON_DEPTH = 32
_MAX_JSON_ESCAPE = 14
"""What one character can grow to: a pair of escapes, in a parcel that is itself a JSON string."""


class PayloadTooLarge(ValueError):
    def __init__(self, what: str, size: int, limit: int) -> None:
        super().__init__(
            f"{what} takes {size} bytes, and Temporal's payload limit leaves it {limit}: "
            "give the client's DataConverter an ExternalStorage"
        )


def wire_size(message: object) -> int:
    """What a message, or a parcel in one, takes of a payload."""
    return len(json.dumps(message, default=vars, separators=(",", ":")))


def _is_small_json(value: Any) -> bool:
    size, containers, todo = 0, set[int](), [(value, 0)]
    for item, depth in todo:
        kind = type(item)
        size += 1 + (len(item) if kind in (str, list, dict) else 0)
        if size > _MAX_JSON or depth > _MAX_JSON_DEPTH:
            return False
        if kind is list or kind is dict:
            if id(item) in containers or (kind is dict and any(type(key) is not str for key in item)):
                return False
            containers.add(id(item))
            todo += ((child, depth + 1) for child in (item if kind is list else [*item, *item.values()]))
        elif kind is str:
            # JSON would join two lone surrogates.
            if item.encode(errors="replace").decode() != item:
                return False
        elif not (item is None or kind is bool or (kind in (int, float) and -(2**63) < item < 2**63)):
            return False
    return True


def _text(prefix: str, data: bytes) -> str:
    return prefix + b64encode(data).decode()


def encode(value: object, what: str) -> str:
    """A parcel that needs no storage, and so can be made and opened anywhere."""
    if _is_small_json(value):
        return json.dumps(value, separators=(",", ":"))
    return _text(_COMPRESSED, zlib.compress(_core.encode(Values(), value, what)))


def decode(parcel: str) -> Any:
    if parcel.startswith(_COMPRESSED):
        return _core.decode(Values(), zlib.decompress(b64decode(parcel.removeprefix(_COMPRESSED))))
    return json.loads(parcel)


def has_storage() -> bool:
    return activity.client().data_converter.external_storage is not None


def largest_value() -> int:
    """In an activity: the most that the parcel of a value can take."""
    storage = activity.client().data_converter.external_storage
    if storage is None:
        return MAX_VALUE
    return min(max(storage.payload_size_threshold * 4 // 3, _MAX_JSON * _MAX_JSON_ESCAPE), MAX_VALUE)


async def wrap_bytes(data: bytes, what: str, limit: int) -> str:
    """In an activity. The SDK would store a large message too, but the workflow would then fetch it at each replay."""
    data = await asyncio.to_thread(zlib.compress, data, 1)
    converter = activity.client().data_converter
    if converter.external_storage is not None and len(data) >= converter.external_storage.payload_size_threshold:
        parcel = _text(_STORED, (await converter.encode_wrapper([data])).SerializeToString())
    else:
        parcel = _text(_COMPRESSED, data)
    if len(parcel) > limit:
        raise PayloadTooLarge(what, len(parcel), limit)
    return parcel


async def unwrap_bytes(parcel: str) -> bytes:
    data = b64decode(parcel.partition(":")[2])
    if parcel.startswith(_STORED):
        [data] = await activity.client().data_converter.decode_wrapper(Payloads.FromString(data))
    return await asyncio.to_thread(zlib.decompress, data)


async def wrap(value: object, what: str) -> str:
    if _is_small_json(value):
        return encode(value, what)
    return await wrap_bytes(_core.encode(Values(), value, what), what, MAX_VALUE)


async def unwrap(parcel: str) -> Any:
    return _core.decode(Values(), await unwrap_bytes(parcel)) if parcel.startswith(_STORED) else decode(parcel)

"""The part of hashlib that reads files."""

import hashlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def file_digest(fileobj: Any, digest: Any, /, *, _bufsize: int = 2**18) -> Any:
    """Hash a binary file, with the algorithm of that name or with what calling digest returns."""
    hasher = hashlib.new(digest) if isinstance(digest, str) else digest()
    if hasattr(fileobj, "getbuffer"):
        hasher.update(fileobj.getbuffer())
        return hasher
    if not (hasattr(fileobj, "readinto") and hasattr(fileobj, "readable") and fileobj.readable()):
        raise ValueError(f"'{fileobj!r}' is not a file-like object in binary reading mode.")
    piece = memoryview(bytearray(_bufsize))
    while (size := fileobj.readinto(piece)) != 0:
        if size is None:
            raise BlockingIOError("I/O operation would block.")
        hasher.update(piece[:size])
    return hasher

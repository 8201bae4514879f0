"""Flushing an open file, whichever release made it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def flush_descriptor(descriptor: Any) -> None:
    # A dump may bring a `_descriptors` of release 0.1.0, whose files hold no writes.
    if hasattr(descriptor, "flush"):
        descriptor.flush()

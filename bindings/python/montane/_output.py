"""Where the output of `print` goes."""

from __future__ import annotations

import sys
from itertools import groupby
from typing import Literal

Stream = Literal["stdout", "stderr"]


def to_host_streams(stream: Stream, text: str) -> None:
    file = sys.stdout if stream == "stdout" else sys.stderr
    if file is not None:
        file.write(text)
        file.flush()


class _Collector:
    def __init__(self, max_bytes: int | None = 10 << 20) -> None:
        if max_bytes is not None and max_bytes < 0:
            raise ValueError(f"max_bytes must be zero or more, not {max_bytes}")
        self._max_bytes = max_bytes
        self._size = 0
        self._chunks: list[tuple[Stream, str]] = []

    def __call__(self, stream: Stream, text: str) -> None:
        size = self._size + (len(text) if text.isascii() else len(text.encode()))
        if self._max_bytes is not None and size > self._max_bytes:
            raise MemoryError(f"memory limit exceeded: the output passed {self._max_bytes} bytes")
        self._size = size
        self._chunks.append((stream, text))


class CollectString(_Collector):
    """A `print_callback` that keeps both streams as one text. Past `max_bytes`, the feed ends with `MemoryError`."""

    @property
    def output(self) -> str:
        """Everything printed so far."""
        return "".join([text for _, text in self._chunks])


class CollectStreams(_Collector):
    """A `print_callback` that keeps the streams apart. Past `max_bytes`, the feed ends with `MemoryError`."""

    @property
    def output(self) -> list[tuple[Stream, str]]:
        """Everything printed so far, with one `(stream, text)` for each run of output to one stream."""
        runs = groupby(self._chunks, key=lambda chunk: chunk[0])
        return [(stream, "".join([text for _, text in chunks])) for stream, chunks in runs]

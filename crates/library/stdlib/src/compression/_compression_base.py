"""What the classes of `_bz2`, `_lzma` and `_zstd` share."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer, Callable
    from typing import Any, NoReturn

    native: Any
    index: Callable[[Any], int]
else:
    from _operator import index

    import _compressors as native

END = 2


def c_int(value: Any, bits: int = 32) -> int:
    if not -(1 << bits - 1) <= (number := index(value)) < 1 << bits - 1:
        raise OverflowError(f"Python int too large to convert to C {'int' if bits == 32 else 'ssize_t'}")
    return number


class Stream:
    __slots__ = ("_stream",)
    _stream: Any

    @staticmethod
    def _error(kind: str) -> Exception:
        """The exception for a kind of failure."""
        raise NotImplementedError

    def _call(self, function: Callable[..., Any], *args: object) -> Any:
        try:
            return function(*args)
        except native.Failure as failure:
            error = self._error(failure.args[0])
        raise error

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle '{type(self).__module__}.{type(self).__name__}' object")


class Compressor(Stream):
    __slots__ = ()

    def compress(self, data: Buffer, /) -> Any:
        """Take more data, and return the output that is ready."""
        if self._stream is None:
            raise ValueError("Compressor has been flushed")
        return self._call(self._stream.write, data, 0)

    def flush(self) -> Any:
        """End the stream, and return the rest of the output."""
        stream, self._stream = self._stream, None
        if stream is None:
            raise ValueError("Repeated call to flush()")
        return self._call(stream.write, b"", END)


class Decompressor(Stream):
    __slots__ = ()
    _ENDED = "End of stream already reached"

    eof = property(lambda self: self._stream.eof, doc="Whether the end of the stream has been reached.")
    needs_input = property(lambda self: self._stream.needs_input, doc="Whether more output takes more input.")
    unused_data = property(lambda self: self._stream.unused_data, doc="What followed the end of the stream.")

    def decompress(self, data: Buffer, max_length: int = -1) -> Any:
        """Take more data, and return at most max_length bytes of output, or all if that is negative."""
        if self._stream.eof:
            raise EOFError(self._ENDED)
        return self._call(self._stream.read, data, max_length)

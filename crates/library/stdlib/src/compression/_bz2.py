"""The classes beneath `bz2`."""

from _compression_base import Compressor, Decompressor, c_int, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class BZ2Compressor(Compressor):
    """Compresses data a piece at a time."""

    __slots__ = ()

    def __new__(cls, compresslevel: int = 9, /) -> Self:
        self = super().__new__(cls)
        if not 1 <= c_int(compresslevel) <= 9:
            raise ValueError("compresslevel must be between 1 and 9")
        self._stream = native.bz2_compressor(compresslevel)
        return self


class BZ2Decompressor(Decompressor):
    """Decompresses one stream, a piece at a time."""

    __slots__ = ()

    def __new__(cls) -> Self:
        self = super().__new__(cls)
        self._stream = native.bz2_decompressor()
        return self

    @staticmethod
    def _error(kind: str) -> Exception:
        return OSError("Invalid data stream")

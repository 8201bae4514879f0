"""Numbers of either byte order in a SAS file."""

from collections.abc import Callable
from struct import unpack_from


def _reader(code: str) -> Callable[[bytes, int, bool], float]:
    def read(data: bytes, offset: int, byteswap: bool) -> float:
        return unpack_from((">" if byteswap else "<") + code, data, offset)[0]

    return read


read_float_with_byteswap = _reader("f")
read_double_with_byteswap = _reader("d")
read_uint16_with_byteswap = _reader("H")
read_uint32_with_byteswap = _reader("I")
read_uint64_with_byteswap = _reader("Q")

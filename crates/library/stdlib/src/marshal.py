"""CPython's format for plain data. Code objects are refused: the sandbox gives no access to bytecode."""

import struct
from io import BytesIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, BinaryIO

__all__ = ["dump", "dumps", "load", "loads", "version"]

version = 5

_SINGLETONS = {b"N": None, b"F": False, b"T": True, b"S": StopIteration, b".": ...}
_COLLECTIONS = {tuple: b"(", list: b"[", set: b"<", frozenset: b">"}
_END = object()
_IS_REFERRED_TO = 0x80
_DIGIT_BITS = 15


def _count(number: int) -> bytes:
    return struct.pack("<i", number)


def _pieces(value: Any) -> Iterator[bytes]:
    kind = type(value)
    if tags := [tag for tag, singleton in _SINGLETONS.items() if value is singleton]:
        yield tags[0]
    elif kind is int and -(2**31) <= value < 2**31:
        yield b"i" + _count(value)
    elif kind is int:
        bits = f"{abs(value):b}"
        digits = [int(bits[max(end - _DIGIT_BITS, 0) : end], 2) for end in range(len(bits), 0, -_DIGIT_BITS)]
        yield b"l" + struct.pack(f"<i{len(digits)}H", len(digits) if value > 0 else -len(digits), *digits)
    elif kind is float:
        yield b"g" + struct.pack("<d", value)
    elif kind is complex:
        yield b"y" + struct.pack("<dd", value.real, value.imag)
    elif kind is str or isinstance(value, (bytes, bytearray, memoryview)):
        data = value.encode("utf-8", "surrogatepass") if kind is str else bytes(value)
        yield (b"u" if kind is str else b"s") + _count(len(data)) + data
    elif kind in _COLLECTIONS:
        yield _COLLECTIONS[kind] + _count(len(value))
        yield from map(_encoded, value)
    elif kind is dict:
        yield b"{" + b"".join([_encoded(part) for item in value.items() for part in item]) + b"0"
    elif kind is slice:
        yield b":" + _encoded(value.start) + _encoded(value.stop) + _encoded(value.step)
    elif kind is type(_count.__code__):
        raise ValueError("unmarshallable object: bytecode is not available in this sandbox")
    else:
        raise ValueError("unmarshallable object")


def _encoded(value: object) -> bytes:
    return b"".join(list(_pieces(value)))


class _Reader:
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self.read = read
        self.seen: list[Any] = []

    def take(self, size: int) -> bytes:
        if size < 0:
            raise ValueError("bad marshal data (size out of range)")
        if len(data := self.read(size)) < size:
            raise EOFError("marshal data too short")
        return data

    def number(self, layout: str) -> Any:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))[0]

    def value(self, may_end: bool = False) -> Any:
        if not (first := self.read(1)):
            raise EOFError("EOF read where object expected")
        tag, place = bytes([first[0] & ~_IS_REFERRED_TO]), len(self.seen)
        if tag == b"0" and may_end:
            return _END
        # A list or a dict is made first, since its items can refer to it.
        made = [] if tag == b"[" else {} if tag == b"{" else _END
        if first[0] & _IS_REFERRED_TO:
            self.seen.append(made)
        value = self.content(tag, made)
        if first[0] & _IS_REFERRED_TO:
            self.seen[place] = value
        return value

    def content(self, tag: bytes, made: Any) -> Any:
        match tag:
            case b"N" | b"F" | b"T" | b"S" | b".":
                return _SINGLETONS[tag]
            case b"i" | b"g":
                return self.number("<i" if tag == b"i" else "<d")
            case b"y":
                return complex(self.number("<d"), self.number("<d"))
            case b"l":
                count = self.number("<i")
                digits = [f"{self.number('<H'):015b}" for _ in range(abs(count))]
                return int("".join(digits[::-1]) or "0", 2) * (-1 if count < 0 else 1)
            case b"s":
                return self.take(self.number("<i"))
            case b"u" | b"t" | b"a" | b"A" | b"z" | b"Z":
                return self.take(self.number("B" if tag in b"zZ" else "<i")).decode("utf-8", "surrogatepass")
            case b"(" | b")" | b"<" | b">" | b"[":
                items = [self.value() for _ in range(self.number("B" if tag == b")" else "<I"))]
                return {b"<": set, b">": frozenset, b"[": getattr(made, "__iadd__", None)}.get(tag, tuple)(items)
            case b"{":
                while (key := self.value(may_end=True)) is not _END:
                    made[key] = self.value()
                return made
            case b":":
                return slice(self.value(), self.value(), self.value())
            case b"r":
                if (place := self.number("<I")) >= len(self.seen) or self.seen[place] is _END:
                    raise ValueError("bad marshal data (invalid reference)")
                return self.seen[place]
            case b"c":
                raise ValueError("unmarshalling code objects is disallowed: bytecode cannot be loaded in this sandbox")
        raise ValueError("bad marshal data (unknown type code)")


def dumps(value: object, version: int = version, /, *, allow_code: bool = True) -> bytes:
    """Return the bytes that stand for a value."""
    try:
        return _encoded(value)
    except RecursionError:
        raise ValueError("object too deeply nested to marshal") from None


def dump(value: object, file: BinaryIO, version: int = version, /, *, allow_code: bool = True) -> int:
    """Write a value to a binary file."""
    return file.write(dumps(value))


def load(file: BinaryIO, /, *, allow_code: bool = True) -> Any:
    """Read one value from a binary file."""
    try:
        return _Reader(file.read).value()
    except RecursionError:
        raise ValueError("recursion limit exceeded") from None


def loads(data: bytes, /, *, allow_code: bool = True) -> Any:
    """Return the first value in some bytes."""
    return load(BytesIO(memoryview(data)))

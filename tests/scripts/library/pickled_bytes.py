"""Protocols 4 and 5 give CPython's bytes, and read them back from memory and from files."""

import collections
import dataclasses
import datetime
import decimal
import enum
import io
import pickle
import zlib


@dataclasses.dataclass
class Row:
    name: str
    tags: list


class Shade(enum.Enum):
    DARK = 1


class Named(int):
    def __new__(cls, *, number):
        return super().__new__(cls, number)

    def __getnewargs_ex__(self):
        return (), {"number": int(self)}


loop = ([],)
loop[0].append(loop)
VALUES = [
    [None, True, 255, 256, 65536, -1, 2**31, -(2**63), 2**2100, -128 << 32, 1.5, "é\ud800", b"", bytearray(b"a")],
    [(), (1,), (1, 2, 3, 4), {1}, frozenset([2]), {"one": 1}, [0], type(None), len, Row],
    [list(range(1001)), dict.fromkeys(range(1001)), "x" * 70_000, [float(n) for n in range(9000)]],
    [Row("a", ["b"]), Shade.DARK, Named(number=3), decimal.Decimal("1.5"), datetime.date(2020, 1, 2)],
    collections.deque([1, 2]),
    collections.OrderedDict(left=1),
]
for protocol in 4, 5:
    file = io.BytesIO()
    for value in VALUES:
        data = pickle.dumps(value, protocol)
        print(len(data), zlib.crc32(data), pickle.loads(data) == value)
        pickle.dump(value, file, protocol)
    pickle.dump("old", file, 0)
    file.seek(0)
    print([pickle.load(file) for _ in VALUES] == VALUES, pickle.load(file), file.read())

again = pickle.loads(pickle.dumps(loop))
print(again[0][0] is again)
for attempt in [
    lambda: pickle.dumps([n for n in [iter(n for n in ())]]),
    lambda: pickle.loads(b"\x80\x04h\x01."),
    lambda: pickle.loads(b"\x80\x04Ne."),
    lambda: pickle.loads(b"\x80\x04\x85."),
    lambda: pickle.load(io.BytesIO()),
]:
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, error if error.args else "Ran out of input", getattr(error, "__notes__", ""))

"""Hooks, custom classes and files."""

import collections
import enum
import io
import json


def show(function, *args, **kwargs):
    try:
        print(ascii(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__, ascii(str(error)), *getattr(error, "__notes__", ()))


class Level(enum.IntEnum):
    HIGH = 3


class SetEncoder(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)


class Tagging(json.JSONDecoder):
    def __init__(self, *, tag, **options):
        super().__init__(object_hook=lambda found: (tag, found), **options)


loop = []
loop.append({"again": loop})
show(json.dumps, loop)
show(json.dumps, {"a": [1, {2: object}]})
show(json.dumps, [{1, 2}, 3j], default=lambda o: sorted(o) if isinstance(o, set) else {"complex": [o.imag]})
show(json.dumps, [3j], default=lambda o: o)
show(json.dumps, {Level.HIGH: Level.HIGH, None: 1.0, True: ()})
show(json.dumps, collections.OrderedDict(b=1, a={}), indent=1, sort_keys=True)
show(json.dumps, {"s": {2, 1}}, cls=SetEncoder, indent=1)
show(json.dumps, [b""], cls=SetEncoder)
show(json.dumps, obj=[1], separators=[";", "="])
show(list, json.JSONEncoder().iterencode({"a": [1, "é"]}))

source = '{"a": [1, 2.50, NaN], "b": {"a": 1, "a": 2}}'
show(json.loads, source, object_hook=sorted)
show(json.loads, source, object_pairs_hook=list, object_hook=sorted)
show(json.loads, source, parse_float=str, parse_int=float, parse_constant=str.lower)
show(json.loads, source, cls=Tagging, tag="t")
show(json.loads, '"a\tb"', strict=False)
show(json.JSONDecoder().raw_decode, "é [1] tail", 2)
show(json.JSONDecoder().decode, "[1, ]")
for document in (
    source.encode(),
    '["é"]'.encode("utf-16"),
    b"\xef\xbb\xbf1",
    "\ufeff1",
    None,
    "",
    r'"\ud83d\ude00\u12"',
):
    show(json.loads, document)

try:
    json.loads('{\n "é": tru}')
except json.JSONDecodeError as error:
    print(error.msg, error.pos, error.lineno, error.colno, isinstance(error, json.decoder.JSONDecodeError))

with open("data.json", "w", encoding="utf-8") as file:
    json.dump({"é": [1, None]}, file, ensure_ascii=False, indent=1)
with open("data.json", encoding="utf-8") as file:
    show(json.load, file, parse_int=str)
with open("data.json", "rb") as file:
    show(json.load, file)
partial = io.StringIO()
show(json.dump, {"a": 1, "b": {2}}, partial)
print(partial.getvalue())

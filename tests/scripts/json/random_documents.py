"""Random values under random options, and the errors of damaged documents."""

import json
import zlib

state = 2026


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


def pick(items):
    return items[below(len(items))]


SCALARS = [None, True, False, 0, -7, 10**18, -(10**30), 0.1, -0.0, 1e22, 1.5e-9, 123456.789, float("inf"), float("nan")]
LETTERS = 'abcdefgh "\\/\n\t\x00\x7fé€😀\ud800'
OPTIONS = [{}, {"indent": 2}, {"indent": 0}, {"indent": "\t"}, {"sort_keys": True}, {"ensure_ascii": False}]
OPTIONS += [{"separators": (",", ":")}, {"allow_nan": False}, {"skipkeys": True}]


def text():
    return "".join(pick(LETTERS) for _ in range(below(12)))


def value(depth):
    kind = below(7 if depth < 3 else 3)
    if kind < 3:
        return text() if kind == 0 else pick(SCALARS)
    items = [value(depth + 1) for _ in range(below(4))]
    if kind < 5:
        return items if kind == 3 else tuple(items)
    return {(text() if below(8) else pick([*SCALARS[:-1], (1,)])): item for item in items}


def outcome(function, argument, **options):
    try:
        return function(argument, **options)
    except (ValueError, TypeError) as error:
        return type(error).__name__, str(error), getattr(error, "__notes__", None)


for batch in range(4):
    results = []
    for _ in range(20):
        document = outcome(json.dumps, value(0), **pick(OPTIONS) | pick(OPTIONS))
        results.append(document)
        if isinstance(document, str):
            cut = below(len(document))
            damaged = document[:cut] + pick(["", "", *',:"\\]}[{-.e0 u']) + document[cut + 1 :]
            results += [outcome(json.loads, source) for source in (document, damaged, document[:cut])]
    print(batch, zlib.crc32(ascii(results).encode()))

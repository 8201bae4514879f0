"""Random lines and rows under random dialects."""

import csv
import zlib

state = 2026


def below(limit):
    global state
    state = state * 48271 % 2147483647
    return state % limit


def pick(items):
    return items[below(len(items))]


LETTERS = 'aab1 ,,;""\'\\\n\ré§'


class Lines(list):
    write = list.append


def text():
    return "".join(pick(LETTERS) for _ in range(below(7)))


def dialect():
    return {
        "delimiter": pick(",,,; §"),
        "quotechar": pick(['"', '"', "'", "é"]),
        "escapechar": pick([None, None, "\\"]),
        "doublequote": below(4) > 0,
        "skipinitialspace": below(4) == 0,
        "strict": below(4) == 0,
        "quoting": pick([0, 0, 0, 1, 2, 3, 4, 5]),
        "lineterminator": pick(["\r\n", "\n", "b!"]),
    }


def collect(into, action):
    try:
        action()
    except (csv.Error, ValueError) as error:
        into.append(str(error))
    return into


for batch in range(4):
    results = []
    for _ in range(30):
        options, rows, lines = dialect(), [], Lines()
        fields = [[pick([text(), text(), "", None, 7, 2.5]) for _ in range(below(4))] for _ in range(2)]
        results.append(collect(lines, lambda: csv.writer(lines, **options).writerows(fields)))
        for source in (lines, [text() + text() for _ in range(3)]):
            reader = csv.reader(source, **options)
            results.append((collect(rows, lambda: rows.extend(reader)), reader.line_num))
    print(batch, zlib.crc32(ascii(results).encode()))

"""Time builtin methods and native library functions against CPython, at a small and a large size.

    python sweep.py --montane BIN --cpython BIN [--numpy] [-k REGEX] [--top N]

Each line of sweep.txt is a statement, in which `$(a b c)` stands for each of its words in turn. It runs in a loop
inside a function, over those DATA that it names, which have n items. The slowest relative to CPython come first.
A ratio that is far lower at the large size than at the small one points to a cost that grows faster than CPython's.
With --numpy, the lines are those of sweep_numpy.txt, and CPython needs the real numpy.
"""

import argparse
import itertools
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

SIZES = (8, 5000)
ARRAY_SIZES = (16, 1_000_000)
FLOOR = 0.7

# Each may use those before it.
DATA = {
    "ints": "[i * 7919 % n for i in range(n)]",
    "ordered": "sorted(ints)",
    "floats": "[i / 3 for i in ints]",
    "items": "tuple(ints)",
    "span": "range(n)",
    "words": "[f'Word{i}' for i in ints]",
    "text": "' '.join(words)",
    "wide": "text.replace('o', 'ö')",
    "lines": "'\\n'.join(f'{word}\\tof the line, {word}' for word in words)",
    "data": "text.encode()",
    "buffer": "bytearray(data)",
    "view": "memoryview(data)",
    "packed": "array.array('q', ints)",
    "pairs": "list(zip(words, ints))",
    "table": "dict(pairs)",
    "records": "[{'name': name, 'id': i, 'score': i / 3, 'tags': ['a', 'b']} for name, i in pairs]",
    "members": "set(ints)",
    "frozen": "frozenset(ints)",
    "others": "set(range(n // 2, 2 * n))",
    "queue": "collections.deque(ints)",
    "counts": "collections.Counter(table)",
    "recent": "collections.OrderedDict(pairs)",
    "document": "json.dumps(records)",
    "big": "7 ** min(n, 4000)",
    "word": "'Word7'",
    "number": "7",
    "real": "0.375",
    "point": "0.5 + 0.25j",
    "price": "decimal.Decimal('12.50')",
    "share": "fractions.Fraction(3, 8)",
    "day": "datetime.date(2026, 3, 1)",
    "clock": "datetime.time(9, 30, tzinfo=datetime.UTC)",
    "moment": "datetime.datetime.combine(day, clock)",
    "delay": "datetime.timedelta(hours=36)",
    "pattern": "re.compile(r'(?P<stem>[A-Z]\\w+?)(\\d+)')",
    "found": "pattern.match(word)",
    "layout": "struct.Struct('<id')",
    "path": "pathlib.PurePosixPath('/data/reports/march.csv')",
    "Row": "collections.namedtuple('Row', 'name id')",
    "row": "Row(word, number)",
    "Job": "dataclasses.make_dataclass('Job', ['name', 'id'], frozen=True, order=True)",
    "job": "Job(word, number)",
    "Colour": "enum.Enum('Colour', 'RED GREEN')",
    "Right": "enum.Flag('Right', 'READ WRITE')",
    "cached": "functools.lru_cache(lambda *args: 0)",
    "np": "__import__('numpy')",
    "rng": "np.random.default_rng(0)",
    "legacy": "np.random.RandomState(0)",
    "x": "rng.random(n) + 0.5",
    "y": "rng.random(n)",
    "single": "x.astype('f4')",
    "k": "rng.integers(0, n, n)",
    "mask": "y < 0.5",
    "rising": "np.sort(x)",
    "grid": "x.reshape(int(n**0.5), -1)",
    "tall": "x.reshape(-1, 4)",
    "square": "grid[:300, :300].copy()",
    "symmetric": "square @ square.T + np.eye(len(square))",
    "item": "np.float64(1.5)",
}

PROGRAM = """
import array, base64, binascii, bisect, cmath, codecs, collections, copy, csv, dataclasses, datetime, decimal, enum
import fnmatch, fractions, functools, hashlib, heapq, hmac, io, itertools, json, math, operator, os, pathlib, random
import re, statistics, struct, textwrap, time, unicodedata, weakref, zlib
def measure(make, n):
    run, loops = make(n), 1
    run(loops)
    while (first := run(loops)) < 0.0003:
        loops *= 4
    return min(first, run(loops), run(loops)) / loops
for source, sizes in {jobs!r}:
    exec(source)
    print(*(measure(make, n) for n in sizes))
"""


def expand(line: str) -> list[str]:
    parts = [part.split() if odd % 2 else [part] for odd, part in enumerate(re.split(r"\$\((.*?)\)", line))]
    return ["".join(choice) for choice in itertools.product(*parts)]


def job_of(statement: str, sizes: tuple[int, ...]) -> tuple[str, tuple[int, ...]]:
    """The source of a function that times the statement, and the sizes that make a difference to it."""
    names, setup = set(re.findall(r"(?<![.\w])\w+", statement)), ""
    for name, value in reversed(DATA.items()):
        if name in names:
            names.update(re.findall(r"\w+", value))
            setup = f" {name} = {value}\n{setup}"
    loop = f" def run(loops):\n  start = time.perf_counter()\n  for _ in range(loops):\n   {statement}\n"
    source = f"def make(n):\n{setup}{loop}  return time.perf_counter() - start\n return run"
    return source, sizes if "n" in names else sizes[:1]


def times(binary: str, script: Path) -> list[list[float]]:
    output = subprocess.run([binary, script], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [[float(seconds) for seconds in line.split()] for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--montane", required=True)
    parser.add_argument("--cpython", required=True)
    parser.add_argument("--numpy", action="store_true")
    parser.add_argument("-k", default="", metavar="REGEX", help="time only the statements that match")
    parser.add_argument("--top", type=int, metavar="N", help="list only the N slowest")
    args = parser.parse_args()
    name, sizes = ("sweep_numpy.txt", ARRAY_SIZES) if args.numpy else ("sweep.txt", SIZES)
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    statements = [it for line in lines if line for it in expand(line) if re.search(args.k, it)]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "sweep_all.py")
        script.write_text(PROGRAM.format(jobs=[job_of(it, sizes) for it in statements]), encoding="utf-8")
        ours, theirs = times(args.montane, script), times(args.cpython, script)
    ratios = [[b / a for a, b in zip(*pair, strict=True)] for pair in zip(ours, theirs, strict=True)]
    print(f"{'speed-up, and nanoseconds, at n =':<64}", *(f"{size:>16}" for size in sizes))
    rows = sorted(zip(ratios, ours, statements, strict=True), key=lambda it: min(it[0]))
    for row, seconds, statement in rows[: args.top]:
        print(f"{statement:<64.64}", *(f"{ratio:6.2f}x {it * 1e9:8.0f}" for ratio, it in zip(row, seconds, strict=True)))
    print(f"{sum(min(row) < FLOOR for row in ratios)} of {len(ratios)} are under {FLOOR}x at some size")
    for column, size in enumerate(sizes):
        print(f"geometric mean at n = {size}: {geometric_mean(row[column] for row in ratios if row[column:]):.2f}x")


if __name__ == "__main__":
    main()

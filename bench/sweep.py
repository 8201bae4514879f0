"""Time builtin methods and native library functions against CPython, at a small and a large size.

    python sweep.py --montane BIN --cpython BIN [-k SUBSTRING] [--top N]

Each line of sweep.txt is a statement. It runs in a loop inside a function, over the data of SETUP with n items.
The slowest relative to CPython come first. A ratio that is far lower at the large size than at the small one points
to a cost that grows faster than CPython's.
"""

import argparse
import subprocess
import tempfile
import textwrap
from pathlib import Path

SIZES = (8, 5000)

SETUP = """
ints = [i * 7919 % n for i in range(n)]
ordered, floats, items = sorted(ints), [i / 3 for i in ints], tuple(ints)
words = [f"Word{i}" for i in ints]
text, wide = " ".join(words), " ".join(words).replace("o", "ö")
data, table, pairs = text.encode(), dict(zip(words, ints)), list(zip(words, ints))
members, others = set(ints), set(range(n // 2, 2 * n))
document, big = json.dumps(table), 7 ** min(n, 4000)
word, number, real = words[-1], ints[-1], floats[-1]
"""

PROGRAM = """
import base64, bisect, collections, copy, csv, datetime, decimal, functools, hashlib, heapq, io, itertools, json
import math, operator, random, re, struct, time
def measure(source, n):
    scope = dict(globals())
    exec(source, scope)
    run, loops = scope["make"](n), 1
    while run(loops) < 0.002:
        loops *= 4
    return min(run(loops) for _ in range(3)) / loops
for source in {sources!r}:
    print(*(measure(source, n) for n in {sizes!r}))
"""


def source_of(statement: str) -> str:
    loop = f"def run(loops):\n start = time.perf_counter()\n for _ in range(loops):\n  {statement}\n"
    body = f"{SETUP}{loop} return time.perf_counter() - start\nreturn run"
    return "def make(n):" + textwrap.indent(body, " ")


def times(binary: str, script: Path) -> list[list[float]]:
    output = subprocess.run([binary, script], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [[float(seconds) for seconds in line.split()] for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--montane", required=True)
    parser.add_argument("--cpython", required=True)
    parser.add_argument("-k", default="", metavar="SUBSTRING")
    parser.add_argument("--top", type=int, metavar="N", help="list only the N slowest")
    args = parser.parse_args()
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    statements = [line for line in lines if line and args.k in line]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "sweep_all.py")
        script.write_text(PROGRAM.format(sources=[source_of(it) for it in statements], sizes=SIZES), encoding="utf-8")
        ours, theirs = times(args.montane, script), times(args.cpython, script)
    ratios = [[b / a for a, b in zip(*pair, strict=True)] for pair in zip(ours, theirs, strict=True)]
    print(f"{'speed-up at n =':<64}", *(f"{size:>7}" for size in SIZES))
    for row, statement in sorted(zip(ratios, statements, strict=True), key=lambda it: min(it[0]))[: args.top]:
        print(f"{statement:<64.64}", *(f"{ratio:6.2f}x" for ratio in row))
    print(f"{sum(min(row) < 0.7 for row in ratios)} of {len(ratios)} are under 0.7x at some size")


if __name__ == "__main__":
    main()

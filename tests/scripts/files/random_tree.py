"""Seeded random operations on a tree of files, with their results and their errors."""

import os
from pathlib import Path

state = 7


def below(bound):
    global state
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return (state >> 33) % bound


def name():
    return "/".join("abc"[below(3)] for _ in range(1 + below(3) // 2 + below(2)))


def write(path, mode):
    with open(path, mode) as f:
        return f.write("é" * below(4) + "\n"), f.tell()


OPERATIONS = [
    lambda p: write(p, "w"),
    lambda p: write(p, "a"),
    lambda p: write(p, "x"),
    lambda p: Path(p).write_bytes(b"bytes"),
    lambda p: Path(p).read_text(),
    lambda p: Path(p).touch(),
    lambda p: os.truncate(p, 0),
    os.mkdir,
    os.mkdir,
    lambda p: Path(p).mkdir(exist_ok=True),
    os.rmdir,
    os.remove,
    lambda p: os.rename(p, name()),
    lambda p: sorted(os.listdir(p)),
    lambda p: (os.path.exists(p), os.path.isdir(p), os.path.isfile(p) and os.path.getsize(p)),
    lambda p: sorted((e.path, e.is_dir()) for e in os.scandir(p)),
    lambda p: sorted((top, sorted(dirs), sorted(files)) for top, dirs, files in os.walk(p)),
    lambda p: sorted(map(str, Path().glob(["*/", "**", "**/b", "*/[ab]", "a/*", "**/*/", "*/../a"][below(7)]))),
]

for _ in range(300):
    index, path = below(len(OPERATIONS)), name()
    try:
        print(index, path, OPERATIONS[index](path))
    except OSError as error:
        print(index, path, type(error).__name__, error)

"""Seeded random reads, writes and seeks on files and in-memory streams."""

import io

state = 1


def below(bound):
    global state
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return (state >> 33) % bound


def pick(*choices):
    return choices[below(len(choices))]


def text(length):
    return "".join(pick("a", "b", "é", "€", "\n", "\r", "\r\n") for _ in range(length))


def attempt(action, *args):
    try:
        return action(*args)
    except (OSError, ValueError, StopIteration) as error:
        return f"{type(error).__name__}: {error}"


def random_access(stream, make):
    for _ in range(10):
        name, *args = pick(
            ("read", below(6)), ("read",), ("readline",), ("readline", below(4)), ("readlines",), ("__next__",),
            ("write", make(below(5))), ("seek", below(20)), ("seek", 0, 2), ("tell",), ("truncate", below(20)),
        )  # fmt: skip
        yield name, attempt(getattr(stream, name), *args)
        stream.flush()


def some_bytes(length):
    return text(length).encode()


for mode in "rb", "wb", "ab", "rb+", "wb+", "ab+":
    for buffering in 0, 4, -1:
        with open("f", "wb") as f:
            f.write(some_bytes(12))
        with open("f", mode, buffering) as f:
            print(mode, list(random_access(f, some_bytes)))
        with open("f", "rb") as f:
            print(f.read())

for newline in None, "", "\n", "\r", "\r\n":
    print(list(random_access(io.BytesIO(some_bytes(12)), some_bytes)))
    stream = io.StringIO(text(12), newline)
    print(list(random_access(stream, text)), repr(stream.getvalue()), stream.newlines)
    for encoding in "utf-8", "utf-16", "utf-8-sig", "cp1252":
        with open("f", "w", encoding=encoding, newline=newline) as f:
            f.write(text(12))
        with open("f", "a", encoding=encoding, newline=newline) as f:
            f.writelines([text(3), text(3)])
        with open("f", encoding=encoding, newline=newline) as f:
            f._CHUNK_SIZE = pick(1, 3, 7, 8192)
            marks, pieces = [], []
            while not pieces or pieces[-1]:
                marks.append(f.tell())
                pieces.append(pick(f.readline, f.read)(pick(1, 2, 9)))
            for index, mark in enumerate(marks):
                assert f.seek(mark) == mark and f.read() == "".join(pieces[index:])
            f.seek(0)
            print(encoding, pieces, list(f), f.newlines)

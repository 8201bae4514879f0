"""What an open file is, its errors, and how it outlives its name."""

import io
import os


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


with open("f", "w", encoding="utf-8") as f:
    print("one", 2, sep="-", file=f)
    print(f, f.buffer, f.buffer.raw, f.mode, f.name, f.readable(), f.writable(), f.seekable(), f.isatty())
    print(isinstance(f, io.TextIOWrapper), isinstance(f, io.TextIOBase), isinstance(f.buffer, io.BufferedIOBase))
    show(f.read)
    show(lambda: f.write(b"bytes"))
    show(lambda: f.write("\ud800"))
for action in f.read, f.flush, f.tell, f.fileno, f.__enter__, f.buffer.raw.tell, lambda: f.write(""):
    show(action)
for mode in "", "rw", "rr", "q", "rbt", "+", 1:
    show(lambda: open("f", mode))
show(lambda: open("f", "rb", encoding="utf-8"))
show(lambda: open("f", newline="x"))
show(lambda: open("f", encoding="no-such"))
show(lambda: open("f", buffering=0))
show(lambda: open(None))
show(lambda: open("missing"))
show(lambda: open(b"missing"))
show(lambda: open(""))
show(lambda: open("."))
show(lambda: open("f/below"))
show(lambda: open("a\0b"))

with open("f") as f:
    print(repr(next(f)))
    show(f.tell)
    show(lambda: f.seek(1, 1))
    show(lambda: f.write("x"))

with open("bad", "wb") as f:
    f.write(b"ok\n\xff\n")
show(lambda: open("bad", encoding="utf-8").read())
show(lambda: open("bad", encoding="utf-8", errors="replace").readlines())
show(lambda: open("bad", encoding="latin-1").read())

with open("log", "w+") as f:
    f.write("a")
    f.flush()
    os.rename("log", "log.1")
    f.write("b")
    f.flush()
    print(open("log.1").read())
    os.remove("log.1")
    f.write("c")
    f.seek(0)
    print(f.read(), sorted(os.listdir()))

number = os.open("n", os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
print(os.write(number, b"hello"), os.lseek(number, 1, os.SEEK_SET), os.read(number, 3), os.fstat(number).st_size)
with os.fdopen(number, "rb") as f:
    print(f.read(), f.fileno() == number, oct(os.stat("n").st_mode))
show(lambda: os.close(number))


class Chunks(io.RawIOBase):
    def __init__(self, *chunks):
        self.chunks = list(chunks)

    def readable(self):
        return True

    def readinto(self, buffer):
        chunk = self.chunks.pop(0) if self.chunks else b""
        buffer[: len(chunk)] = chunk
        return len(chunk)


print(list(io.TextIOWrapper(io.BufferedReader(Chunks(b"a\r", b"\n\xc3", b"\xa9\rb")), "utf-8")))

os.close(os.open("secret", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
before = os.umask(0o027)
open("masked", "w").close()
os.mkdir("folder")
print([oct(os.stat(name).st_mode) for name in ("secret", "masked", "folder")], os.umask(before))

with open("rows", "w+") as f:
    f.write("a\nb\n")
    f.seek(0)
    for line in f:
        f.write(line.upper())
print(open("rows").read().split())

for ending in b"end", "é".encode(), b"\xff":
    with open("long", "wb") as f:
        f.write(b"0123456789abcde\r\n" * 1200 + ending)
    lines = []
    show(lambda: lines.extend(open("long", encoding="utf-8")))
    print(len(lines), sorted(set(lines)))

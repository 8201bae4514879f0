"""Many small writes, and reads at random."""

import csv
import hashlib
import random
import tempfile
from pathlib import Path


def digest(data):
    return hashlib.md5(data).hexdigest()[:12], len(data)


for encoding, newline in [("utf-8", None), ("utf-8-sig", ""), ("latin-1", "\n"), ("utf-16", None), ("utf-8", "\r\n")]:
    with open("text", "w", encoding=encoding, newline=newline, buffering=64) as file:
        counts = [file.write(piece) for piece in ["plain\n", "é", "", "x" * 100, "é\n"] * 4]
        print(1, 2.5, file=file)
        csv.writer(file).writerows([n, "ß"] for n in range(5))
    print(encoding, sum(counts), digest(Path("text").read_bytes()))

for encoding, text in ("ascii", "é"), ("utf-8", "\ud800"):
    with open("text", "w", encoding=encoding) as file:
        file.write("a"), file.write("b")
        try:
            file.write(text)
        except UnicodeEncodeError as error:
            print(error.reason, file.write("c"))
    try:
        file.write("d")
    except ValueError as error:
        print(error, Path("text").read_text())

files = [open(f"part{n}", mode) for n, mode in enumerate(["wb", "ab", "w+b"])]
for n in range(30):
    files[n % 3].write(bytes([n]))
print([file.tell() for file in files])
files[2].seek(2), files[2].write(b"ab"), files[2].write(b"c")
print(files[2].read(2), files[2].write(b"!"), files[2].truncate(9), files[2].seek(0), files[2].read())
for file in files:
    file.close()
print([Path(f"part{n}").read_bytes() for n in range(2)])

with tempfile.TemporaryFile("w+", dir=".") as scratch:
    for n in range(5):
        scratch.write(f"{n}é\n")
    scratch.seek(0)
    print(scratch.readline(), scratch.seek(0, 2), scratch.write("end"), scratch.seek(0), scratch.read())

random.seed(1)
Path("records").write_bytes(random.randbytes(3000))
with open("records", "rb", buffering=16) as reader, open("records", "r+b", buffering=0) as writer:
    seen = []
    for n in range(60):
        reader.seek(random.randrange(3100))
        seen += [reader.read(5), b"%d" % reader.tell(), reader.peek()[:1], reader.read(1)]
        if n % 20 == 19:
            reader.seek(0), writer.seek(2000), writer.write(b"new%d" % n)
            print(reader.seek(2000), reader.read(5), reader.seek(-3, 1), reader.read(3))
    print(digest(b"".join(seen)), reader.seek(2990), len(reader.read()), reader.seek(2995), len(reader.read(9)))

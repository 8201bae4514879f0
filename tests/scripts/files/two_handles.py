"""Handles of one file keep their own positions, and see one another's changes."""

import io
import os
from pathlib import Path

path = Path("shared")


def write(file, data):
    file.write(data)
    file.flush()


with open(path, "w") as first, open(path, "w") as second:
    write(first, "aaaaaa")
    write(second, "bb")
    write(first, "c")
    write(second, "d")
    print(path.read_text(), first.tell(), second.tell())

with open(path, "wb") as plain, open(path, "ab") as appending:
    write(plain, b"12")
    write(appending, b"AAAA")
    write(plain, b"3")
    write(appending, b"B")
    print(path.read_bytes(), plain.tell(), appending.tell())

for replacement in "", "a much longer text":
    with open(path, "w") as file:
        write(file, "abc")
        path.write_text(replacement)
        write(file, "XY")
    print(path.read_bytes())

with open(path, "wb") as file:
    write(file, b"abcd")
    open(path, "w").close()
    write(file, b"e")
    os.truncate(path, 2)
    write(file, b"f")
print(path.read_bytes())

with open(path, "wb", buffering=0) as writer, open(path, "rb", buffering=0) as reader:
    writer.write(b"one")
    print(reader.read())
    writer.write(b"two")
    print(reader.read(), reader.seek(0, 2))
    os.rename(path, "moved")
    writer.write(b"three")
    os.remove("moved")
    writer.write(b"four")
    print(reader.read(), os.listdir())


class Shouting(Path):
    def open(self, mode="r", **options):
        print("open", mode)
        return super().open(mode, **options)


print(Shouting(path).write_text("text"), Shouting(path).read_text(), Shouting(path).write_bytes(b"b"))
print(Shouting(path).read_bytes())
for owner in Path, io:
    real, owner.open = owner.open, lambda *args, **options: io.StringIO("mocked")
    print(Path("missing").read_text())
    owner.open = real
